#[derive(gc::Trace)]
struct Holder {
    field: std::iter::Peekable<std::vec::IntoIter<gc::Gc<u8>>>,
}

fn main() {}
