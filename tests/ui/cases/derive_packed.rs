use gc::Trace;

#[derive(Trace)]
#[repr(C, packed(2))]
struct Packed(u8, gc::Gc<u8>);

fn main() {}
