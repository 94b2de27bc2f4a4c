use gc::Trace;

struct Foreign;

#[derive(Trace)]
struct Holder {
    field: Vec<(Foreign, gc::Gc<u8>)>,
}

fn main() {}
