use gc::Trace;

#[derive(Trace)]
struct Holder {
    cell: std::cell::UnsafeCell<gc::Gc<u8>>,
}

fn main() {}
