use gc::Trace;

#[derive(Trace)]
struct Holder {
    #[trace(acyclic)]
    field: u8,
}

fn main() {}
