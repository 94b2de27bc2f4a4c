use gc::closure;

#[derive(Clone)]
struct Foreign(std::rc::Rc<u8>);

fn main() {
    let foreign = Foreign(1.into());
    let _ = closure!([n = 1, mut other = foreign] || *n + *other.0);
}
