use gc::Trace;

struct Key(gc::Gc<u8>);

#[derive(Trace)]
struct Holder {
    field: std::collections::BTreeMap<Key, gc::Gc<u8>>,
}

fn main() {}
