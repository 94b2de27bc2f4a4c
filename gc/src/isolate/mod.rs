//! A heap on a thread of its own, to which other threads send work.
//!
//! A heap that moved between threads would be unsound, since safe code can leave a handle in a
//! thread-local. So the heap stays, and the work goes to it.

#![forbid(unsafe_code)]

mod error;
mod reply;
mod worker;

pub use error::{CaughtPanic, IsolateError};
pub use reply::Reply;

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::{fmt, io};

/// It gets the value, or the panic that kept the value from being made.
type Call<T> = Box<dyn FnOnce(Result<&mut T, &CaughtPanic>) + Send>;

/// A thread that owns a `T`, such as an interpreter, and runs calls on it for any other thread.
///
/// It is `Send` and `Sync` even if `T` holds handles. Between calls, the thread does the collector's
/// work, unless automatic collection is off or suspended there. Dropping an `Isolate` does what
/// [`join`](Isolate::join) does, without waiting.
///
/// # Examples
///
/// ```
/// use gc::{Gc, Isolate};
///
/// let names = Isolate::spawn(Vec::<Gc<str>>::new);
/// std::thread::scope(|scope| {
///     scope.spawn(|| names.call(|names| names.push(Gc::from("Ada"))));
/// });
/// assert_eq!(names.call(|names| names[0].to_string()).wait()?, "Ada");
/// # Ok::<(), gc::IsolateError>(())
/// ```
pub struct Isolate<T> {
    calls: Sender<Call<T>>,
    thread: JoinHandle<Result<(), IsolateError>>,
}

impl<T: 'static> Isolate<T> {
    /// Starts a thread, which calls `make` for its value. If that panics, every call gives an error.
    ///
    /// # Panics
    ///
    /// If no thread can be started.
    pub fn spawn(make: impl FnOnce() -> T + Send + 'static) -> Isolate<T> {
        let builder = thread::Builder::new().name("isolate".into());
        Isolate::spawn_with(builder, make).expect("cannot start a thread for an Isolate")
    }

    /// Like [`spawn`](Isolate::spawn), with the thread's name and stack size taken from `builder`.
    ///
    /// # Errors
    ///
    /// If no thread can be started, as on a target that has none.
    pub fn spawn_with(
        builder: thread::Builder,
        make: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<Isolate<T>> {
        let (calls, queue) = mpsc::channel();
        let thread = builder.spawn(move || worker::serve(make, queue))?;
        Ok(Isolate { calls, thread })
    }

    /// Queues `f` to run on the value, and returns at once.
    ///
    /// Calls run one at a time, in order, whether or not the [`Reply`] is kept. A panic ends that call
    /// alone, and leaves the value as `f` left it. No handle is `Send`, so none can go in or come out.
    pub fn call<R: Send + 'static>(
        &self,
        f: impl FnOnce(&mut T) -> R + Send + 'static,
    ) -> Reply<R> {
        let (reply, answer) = Reply::awaiting(self.thread.thread().id());
        let call: Call<T> = Box::new(move |value| match value {
            Ok(value) => answer(error::catch(|| f(value)).map_err(IsolateError::Panicked)),
            Err(panic) => answer(Err(IsolateError::NotMade(panic.copy()))),
        });
        (self.calls.send(call)).expect("the thread serves until the Isolate is gone");
        reply
    }

    /// Finishes the queued calls, drops the value, collects, and waits for the thread to end.
    ///
    /// # Errors
    ///
    /// With the first panic that no [`Reply`] was for: one in `make`, or in a `Drop` or a finalizer
    /// outside a call. On the isolate's own thread, it gives [`IsolateError::WaitsForItself`].
    pub fn join(self) -> Result<(), IsolateError> {
        drop(self.calls);
        if self.thread.thread().id() == thread::current().id() {
            return Err(IsolateError::WaitsForItself);
        }
        (self.thread.join())
            .unwrap_or_else(|payload| Err(IsolateError::Panicked(CaughtPanic::new(payload))))
    }
}

impl<T> fmt::Debug for Isolate<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Isolate")
            .field(self.thread.thread())
            .finish()
    }
}
