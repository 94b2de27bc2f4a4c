#[derive(gc::Trace)]
struct Signal<T>(T);

struct Foreign;

fn main() {
    gc::Gc::new(Signal(Foreign));
}
