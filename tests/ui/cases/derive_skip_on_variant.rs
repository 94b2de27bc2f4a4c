use gc::Trace;

#[derive(Trace)]
enum Event {
    #[trace(skip)]
    Key(u8),
}

fn main() {}
