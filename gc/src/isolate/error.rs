//! Why an isolate has no result to give.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

/// Why a call on an [`Isolate`](super::Isolate), or its `join`, has no result.
///
/// # Examples
///
/// ```
/// let isolate = gc::Isolate::<u8>::spawn(|| panic!("no script"));
/// let error = isolate.call(|_| ()).wait().unwrap_err();
/// assert!(matches!(error, gc::IsolateError::NotMade(_)));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum IsolateError {
    /// The call panicked. From `join`, it was a `Drop` or a finalizer.
    Panicked(CaughtPanic),
    /// `make` panicked, so no call can run. `join` gets its payload, and each call a copy of its message.
    NotMade(CaughtPanic),
    /// The isolate's own thread waited for it, which could never end. The queued calls still run.
    WaitsForItself,
}

impl fmt::Display for IsolateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panicked(panic) => write!(f, "the isolate panicked: {}", panic.message),
            Self::NotMade(panic) => write!(f, "making the isolate panicked: {}", panic.message),
            Self::WaitsForItself => f.write_str("an isolate cannot wait for itself"),
        }
    }
}

impl std::error::Error for IsolateError {}

/// A panic that was caught on an isolate's thread.
///
/// # Examples
///
/// ```
/// let reply = gc::Isolate::spawn(|| 1).call(|number| assert!(*number == 2, "not two"));
/// let Err(gc::IsolateError::Panicked(panic)) = reply.wait() else { unreachable!() };
/// assert_eq!(panic.message(), "not two");
/// ```
#[derive(Debug)]
pub struct CaughtPanic {
    message: String,
    /// The lock is never taken. It makes the error `Sync`, as `anyhow` and its like require.
    payload: Mutex<Box<dyn Any + Send>>,
}

impl CaughtPanic {
    pub(super) fn new(payload: Box<dyn Any + Send>) -> CaughtPanic {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        CaughtPanic {
            message: text.unwrap_or("(not text)").into(),
            payload: Mutex::new(payload),
        }
    }

    pub(super) fn copy(&self) -> CaughtPanic {
        CaughtPanic::new(Box::new(self.message.clone()))
    }

    /// The panic's message, or `(not text)` if its payload is of another type.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The payload, for [`std::panic::resume_unwind`].
    #[must_use]
    pub fn into_payload(self) -> Box<dyn Any + Send> {
        (self.payload.into_inner()).unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, CaughtPanic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(CaughtPanic::new)
}
