use gc::Trace;

#[derive(Trace)]
#[trace(bound = "")]
#[trace(bound = "")]
struct Node(u8);

fn main() {}
