use gc::Trace;

#[derive(Trace)]
struct Holder {
    handle: std::mem::ManuallyDrop<gc::Gc<u8>>,
}

fn main() {}
