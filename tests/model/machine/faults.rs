//! The faults that the model finds, and the panics that it causes on purpose.

use std::any::Any;
use std::panic::{resume_unwind, set_hook, take_hook};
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

/// A deliberate panic. It holds the number of those that came before it in the same operation.
pub struct Injected(pub usize);

pub fn inject() -> ! {
    let earlier = super::oracle::with(|oracle| {
        oracle.turn.panics += 1;
        oracle.turn.panics - 1
    });
    resume_unwind(Box::new(Injected(earlier)))
}

pub fn message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref().copied()).unwrap_or_default()
}

pub fn is_refusal(panic: &(dyn Any + Send)) -> bool {
    message(panic).contains("heap is at its limit")
}

/// A panic at `max_bytes` is expected, so it must neither print nor stop the fuzzer.
pub fn silence_refusals() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let previous = take_hook();
        set_hook(Box::new(move |info| {
            if !is_refusal(info.payload()) {
                previous(info);
            }
        }));
    });
}
