use gc::Trace;

#[derive(Trace)]
struct Holder {
    #[trace(skip, unsafe(with = nothing))]
    field: u8,
}

fn main() {}
