//! What an isolate's thread does.

use super::error::catch;
use super::{Call, CaughtPanic, IsolateError};
use crate::collector::with_runtime;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

/// Nearly every call gives the collector cause to trace the heap again. So after each collection the
/// thread rests for this many times as long as it worked, which keeps it to a tenth of a core.
const REST_PER_WORK: u32 = 9;

struct Worker<T> {
    queue: Receiver<Call<T>>,
    /// The time spent between calls on the collection that is under way.
    worked: Duration,
    rests_until: Instant,
    /// The first that no reply was for.
    stray_panic: Option<CaughtPanic>,
}

/// Runs calls until the `Isolate` is gone and the queue is empty.
pub(super) fn serve<T>(
    make: impl FnOnce() -> T,
    queue: Receiver<Call<T>>,
) -> Result<(), IsolateError> {
    let mut value = catch(make);
    let mut worker = Worker {
        queue,
        worked: Duration::ZERO,
        rests_until: Instant::now(),
        stray_panic: None,
    };
    while let Some(call) = worker.next_call() {
        // The call catches its own panic, but then drops a result that nobody waits for.
        worker.guarded(|| call(value.as_mut().map_err(|panic| &*panic)));
    }
    let dropped = value.map(|value| worker.guarded(|| drop(value)));
    worker.guarded(crate::collect);
    dropped.map_err(IsolateError::NotMade)?;
    (worker.stray_panic).map_or(Ok(()), |panic| Err(IsolateError::Panicked(panic)))
}

impl<T> Worker<T> {
    fn guarded<R>(&mut self, work: impl FnOnce() -> R) -> Option<R> {
        let mut panic = match catch(work) {
            Ok(result) => return Some(result),
            Err(panic) => Some(panic),
        };
        if self.stray_panic.is_none() {
            self.stray_panic = panic.take();
        }
        // Even the `Drop` of a payload may panic, and the thread must outlive that.
        while panic.is_some() {
            panic = catch(|| drop(panic)).err();
        }
        None
    }

    /// Collects, a slice at a time, while there is no call to run.
    fn next_call(&mut self) -> Option<Call<T>> {
        let rest = self.rests_until.saturating_duration_since(Instant::now());
        if let Ok(call) = self.queue.recv_timeout(rest) {
            return Some(call);
        }
        while with_runtime(|runtime| runtime.is_automatic()) {
            match self.queue.try_recv() {
                Err(TryRecvError::Empty) => {}
                call => return call.ok(),
            }
            let start = Instant::now();
            let work_remains = self.guarded(|| crate::step(Duration::ZERO));
            self.worked += start.elapsed();
            if work_remains != Some(true) {
                self.rests_until =
                    Instant::now() + std::mem::take(&mut self.worked) * REST_PER_WORK;
                break;
            }
        }
        self.queue.recv().ok()
    }
}
