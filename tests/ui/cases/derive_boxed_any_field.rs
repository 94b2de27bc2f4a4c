#[derive(gc::Trace)]
struct Holder {
    field: Box<dyn std::any::Any>,
}

fn main() {}
