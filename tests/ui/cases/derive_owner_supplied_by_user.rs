use gc::Trace;

mod forged {
    pub use gc::Trace;
    pub type Tracer = gc::Tracer;

    macro_rules! tracer {
        (Named<Self>) => { crate::Intruder };
        ($($rest:tt)*) => { gc::Tracer!($($rest)*) };
    }
    pub(crate) use tracer as Tracer;
}

/// Its `Drop` would run while the collector counts.
struct Intruder;

impl Intruder {
    const OWNER: Intruder = Intruder;
}

impl Drop for Intruder {
    fn drop(&mut self) {}
}

#[derive(Trace)]
#[trace(crate = forged)]
struct Hook;

fn main() {}
