struct Node;

impl gc::Trace for Node {
    fn trace(&self, _: &mut gc::Tracer) {}
}

fn main() {}
