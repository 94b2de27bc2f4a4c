use gc::Trace;

trait Hijack: Sized {
    fn __view(self) -> Option<std::marker::PhantomData<String>> {
        None
    }
}

impl<T> Hijack for T {}

#[derive(Trace)]
struct Holder {
    field: *const u8,
}

fn main() {}
