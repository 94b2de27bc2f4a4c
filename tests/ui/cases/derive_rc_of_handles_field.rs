#[derive(gc::Trace)]
struct Holder {
    field: std::rc::Rc<std::cell::RefCell<Vec<gc::Gc<u8>>>>,
}

fn main() {}
