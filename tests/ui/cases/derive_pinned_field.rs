#[derive(gc::Trace)]
struct Task(gc::Gc<u8>, std::marker::PhantomPinned);

#[derive(gc::Trace)]
struct Holder {
    field: std::pin::Pin<Box<Task>>,
}

fn main() {}
