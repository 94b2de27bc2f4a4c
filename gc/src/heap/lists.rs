//! Growing a list without aborting, since the collector is what runs when memory is short.

/// The system allocator refused a request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory;

pub(crate) type Fallible<T = ()> = Result<T, OutOfMemory>;

#[inline(always)]
pub(crate) fn try_reserve<T>(list: &mut Vec<T>, more: usize) -> Fallible {
    #[cold]
    fn grow<T>(list: &mut Vec<T>, more: usize) -> Fallible {
        list.try_reserve(more).map_err(|_| OutOfMemory)
    }

    match list.capacity() - list.len() < more {
        true => grow(list, more),
        false => Ok(()),
    }
}

#[inline(always)]
pub(crate) fn try_push<T>(list: &mut Vec<T>, item: T) -> Fallible {
    // SAFETY: it has room for one.
    unsafe { Appender::new(list, 1)?.push(item) };
    Ok(())
}

/// Pushes into room that was reserved once, and keeps the length in a register meanwhile.
pub(crate) struct Appender<'a, T> {
    start: *mut T,
    length: usize,
    list: &'a mut Vec<T>,
}

impl<'a, T> Appender<'a, T> {
    #[inline(always)]
    pub fn new(list: &'a mut Vec<T>, room: usize) -> Fallible<Self> {
        try_reserve(list, room)?;
        Ok(Appender {
            start: list.as_mut_ptr(),
            length: list.len(),
            list,
        })
    }

    /// # Safety
    /// It may be called as many times as there was room asked for.
    #[inline(always)]
    pub unsafe fn push(&mut self, item: T) {
        // SAFETY: the caller's promise.
        unsafe { self.start.add(self.length).write(item) };
        self.length += 1;
    }
}

impl<T> Drop for Appender<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `push` has written each item up to there.
        unsafe { self.list.set_len(self.length) };
    }
}
