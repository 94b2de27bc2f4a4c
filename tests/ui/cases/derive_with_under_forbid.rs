#![forbid(unsafe_code)]

use gc::Trace;

fn nothing(_: &u8, _: &mut gc::Tracer) {}

#[derive(Trace)]
struct Holder {
    #[trace(unsafe(with = nothing))]
    field: u8,
}

fn main() {}
