use gc::Trace;

#[derive(Trace)]
struct Holder {
    root: gc::Root<u8>,
}

fn main() {}
