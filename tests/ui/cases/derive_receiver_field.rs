#[derive(gc::Trace)]
struct Holder {
    field: std::sync::mpsc::Receiver<gc::Gc<u8>>,
}

fn main() {}
