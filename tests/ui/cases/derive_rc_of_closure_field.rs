#[derive(gc::Trace)]
struct Holder {
    field: std::rc::Rc<dyn Fn()>,
}

fn main() {}
