//! The result of a call, on its way back to the caller.

use super::IsolateError;
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::thread::{self, ThreadId};

type Outcome<R> = Result<R, IsolateError>;

/// The result of [`Isolate::call`](super::Isolate::call): `.await` it on any executor, or [`wait`](Reply::wait).
///
/// On the isolate's own thread, both give [`IsolateError::WaitsForItself`] if the call has yet to run.
///
/// # Examples
///
/// ```
/// async fn length(text: &gc::Isolate<gc::Gc<str>>) -> Result<usize, gc::IsolateError> {
///     text.call(|text| text.len()).await
/// }
/// ```
#[derive(Debug)]
pub struct Reply<R> {
    mailbox: Arc<Mailbox<R>>,
    isolate: ThreadId,
}

#[derive(Debug)]
struct Mailbox<R> {
    state: Mutex<State<R>>,
    filled: Condvar,
}

#[derive(Debug)]
enum State<R> {
    /// With the waker of the task that last polled, if one has.
    Pending(Option<Waker>),
    Ready(Outcome<R>),
    Taken,
}

impl<R> Mailbox<R> {
    fn lock(&self) -> MutexGuard<'_, State<R>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<R> Reply<R> {
    /// Returns the function that answers it too.
    pub(super) fn awaiting(isolate: ThreadId) -> (Reply<R>, impl FnOnce(Outcome<R>)) {
        let mailbox = Arc::new(Mailbox {
            state: Mutex::new(State::Pending(None)),
            filled: Condvar::new(),
        });
        let reply = Reply {
            mailbox: mailbox.clone(),
            isolate,
        };
        (reply, move |outcome| {
            let before = std::mem::replace(&mut *mailbox.lock(), State::Ready(outcome));
            mailbox.filled.notify_one();
            if let State::Pending(Some(waker)) = before {
                waker.wake();
            }
        })
    }

    /// Blocks this thread until the call has run.
    ///
    /// # Errors
    ///
    /// If the call or `make` panicked, or if the isolate would wait for itself.
    pub fn wait(self) -> Result<R, IsolateError> {
        let mut state = self.mailbox.lock();
        loop {
            if let Poll::Ready(outcome) = self.take(&mut state, None) {
                return outcome;
            }
            state = (self.mailbox.filled.wait(state)).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn take(&self, state: &mut State<R>, waker: Option<Waker>) -> Poll<Outcome<R>> {
        match std::mem::replace(state, State::Taken) {
            State::Ready(outcome) => Poll::Ready(outcome),
            State::Taken => panic!("this Reply has already given its result"),
            State::Pending(_) if thread::current().id() == self.isolate => {
                Poll::Ready(Err(IsolateError::WaitsForItself))
            }
            State::Pending(_) => {
                *state = State::Pending(waker);
                Poll::Pending
            }
        }
    }
}

impl<R> Future for Reply<R> {
    type Output = Result<R, IsolateError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let waker = context.waker().clone();
        self.take(&mut self.mailbox.lock(), Some(waker))
    }
}
