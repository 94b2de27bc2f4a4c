use gc::Trace;

#[derive(Trace)]
#[trace(crate = "gc")]
struct Node(u8);

fn main() {}
