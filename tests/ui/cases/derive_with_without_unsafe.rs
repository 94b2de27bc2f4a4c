use gc::Trace;

#[derive(Trace)]
struct Holder {
    #[trace(with = nothing)]
    field: u8,
}

fn main() {}
