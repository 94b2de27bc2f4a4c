use gc::Trace;

fn nothing(_: &u8, _: &mut gc::Tracer) {}

#[derive(Trace)]
struct Holder {
    #[trace(unsafe(with = nothing))]
    field: Box<u8>,
}

fn main() {}
