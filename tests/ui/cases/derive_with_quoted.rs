use gc::Trace;

#[derive(Trace)]
struct Holder {
    #[trace(unsafe(with = "nothing"))]
    field: u8,
}

fn main() {}
