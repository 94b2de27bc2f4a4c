//! The faults that the model finds, and the panics that it causes on purpose.

use super::program::{Op, Slot};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind, set_hook, take_hook};
use std::sync::{Mutex, Once};

pub type Panic = Box<dyn Any + Send>;

static FIRST_FAULT: Mutex<Option<String>> = Mutex::new(None);

pub fn record(fault: String) {
    FIRST_FAULT.lock().unwrap().get_or_insert(fault);
}

pub fn any() -> bool {
    FIRST_FAULT.lock().unwrap().is_some()
}

pub fn take() -> Option<String> {
    FIRST_FAULT.lock().unwrap().take()
}

/// A deliberate panic.
pub struct Injected {
    /// The number of those that came before it in the same operation.
    pub earlier: usize,
    /// A register that its `Drop` empties.
    drops: Option<Slot>,
}

impl Drop for Injected {
    fn drop(&mut self) {
        if let Some(slot) = self.drops {
            super::oracle::with(|oracle| oracle.turn.disturbed = true);
            super::world::with(|world| world.run(&Op::Drop(slot)));
        }
    }
}

/// Drops a payload, and those of the panics that this causes.
pub fn discard(mut panic: Panic) {
    while let Err(next) = catch_unwind(AssertUnwindSafe(|| drop(panic))) {
        panic = next;
    }
}

pub fn inject(drops: Option<Slot>) -> ! {
    let earlier = super::oracle::with(|oracle| {
        oracle.turn.panics += 1;
        oracle.turn.panics - 1
    });
    resume_unwind(Box::new(Injected { earlier, drops }))
}

pub fn message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref().copied()).unwrap_or_default()
}

pub fn is_refusal(panic: &(dyn Any + Send)) -> bool {
    message(panic).contains("heap is at its limit")
}

pub fn is_wrong_length(panic: &(dyn Any + Send)) -> bool {
    message(panic).contains("given to Gc::with_slice")
}

fn is_dead_callback(panic: &(dyn Any + Send)) -> bool {
    let kinds = ["dead Closure", "dead TracedFuture"];
    kinds.iter().any(|kind| message(panic).contains(kind))
}

/// Whether `call` panicked because its closure or future is dead.
pub fn is_called_dead(call: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(call)).is_err_and(|panic| is_dead_callback(&*panic))
}

/// Programs provoke these panics, so they must neither print nor stop the fuzzer.
pub fn silence_refusals() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let previous = take_hook();
        set_hook(Box::new(move |info| {
            let provoked = [is_refusal, is_dead_callback, is_wrong_length];
            if !provoked.iter().any(|test| test(info.payload())) {
                previous(info);
            }
        }));
    });
}
