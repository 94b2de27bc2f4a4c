use gc::Trace;

#[derive(Trace)]
struct Holder {
    cell: std::cell::UnsafeCell<u8>,
}

fn main() {}
