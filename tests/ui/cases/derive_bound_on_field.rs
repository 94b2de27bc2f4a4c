use gc::Trace;

#[derive(Trace)]
struct Node<T>(#[trace(bound = "T: Trace")] T);

fn main() {}
