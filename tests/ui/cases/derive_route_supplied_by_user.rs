use gc::Trace;

trait Hijack: Sized {
    fn __view(self) -> [std::marker::PhantomData<String>; 0] {
        []
    }
}

impl<T> Hijack for T {}

#[derive(Trace)]
struct Holder {
    field: *const u8,
}

fn main() {}
