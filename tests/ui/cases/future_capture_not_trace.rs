use gc::future;

#[derive(Clone)]
struct Foreign(std::rc::Rc<u8>);

fn main() {
    let foreign = Foreign(1.into());
    let _ = future!([n = 1, foreign] async { *n + *foreign.0 });
}
