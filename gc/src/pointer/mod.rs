//! The handles and guards that users hold.

mod callback;
mod construct;
mod conversions;
mod debug;
mod delegate;
mod enrol;
mod equality;
mod external;
mod finalizer;
mod gc;
mod identity;
mod partial_slice;
mod placeholder;
mod raw;
#[cfg(feature = "serde")]
mod reading;
mod recursion;
#[cfg(feature = "serde")]
mod refill;
mod root;
mod unique;
mod unsize;
mod vtables;
mod weak;
mod weak_map;
mod with_slice;

pub use callback::{Closure, OnceClosure, TracedFuture, expansion};
pub use construct::AllocError;
pub use external::ExternalBytes;
pub use gc::Gc;
pub use identity::ById;
#[cfg(feature = "serde")]
pub(crate) use placeholder::Placeholder;
#[cfg(feature = "serde")]
pub(crate) use refill::{Held, Refill, handles_to, refill_all};
pub use root::Root;
pub use unsize::Unsizing;
pub use weak::Weak;
pub use weak_map::WeakMap;
pub use with_slice::WithSlice;
