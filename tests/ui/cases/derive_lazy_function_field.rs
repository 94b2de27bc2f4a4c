#[derive(gc::Trace)]
struct Holder {
    field: std::cell::LazyCell<u8, Box<dyn FnOnce() -> u8>>,
}

fn main() {}
