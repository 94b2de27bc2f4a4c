use gc::Trace;

struct Smart(gc::Gc<u8>);

impl std::ops::Deref for Smart {
    type Target = gc::Gc<u8>;

    fn deref(&self) -> &gc::Gc<u8> {
        &self.0
    }
}

#[derive(Trace)]
struct Holder(Smart);

fn main() {}
