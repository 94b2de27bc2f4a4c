//! What to do when code does not return.

/// Calls its function when it drops, and so after a panic too.
pub(crate) struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0();
    }
}

/// For a fault after which the heap cannot be trusted to unwind.
#[cold]
pub(crate) fn abort_with(message: &str) -> ! {
    // Not `eprintln!`, whose output a test harness would swallow.
    _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("gc: {message}\n"));
    std::process::abort()
}
