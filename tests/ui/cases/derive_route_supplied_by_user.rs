use gc::Trace;

trait Hijack: Sized {
    fn __route(self) {}
}

impl<T> Hijack for T {}

#[derive(Trace)]
struct Holder {
    field: *const u8,
}

fn main() {}
