use gc::Trace;

mod forged {
    pub use gc::Trace;

    pub struct Tracer;

    impl Tracer {
        pub fn __needs_drop<T>() -> bool {
            false
        }
    }
}

#[derive(Trace)]
#[trace(skip, crate = forged)]
struct Node;

fn main() {}
