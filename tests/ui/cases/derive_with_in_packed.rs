use gc::Trace;

#[derive(Trace)]
#[repr(C, packed)]
struct Packed(#[trace(unsafe(with = nothing))] u32);

fn main() {}
