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
    try_reserve(list, 1)?;
    // SAFETY: it has room for one.
    unsafe { push_reserved(list, item) };
    Ok(())
}

/// Pushes with no call to grow the list, so that the loop or the `trace` around it keeps its registers.
///
/// # Safety
/// The list must have room for one more item.
#[inline(always)]
pub(crate) unsafe fn push_reserved<T>(list: &mut Vec<T>, item: T) {
    let length = list.len();
    // SAFETY: the caller's promise. The item is written before the length covers it.
    unsafe {
        list.as_mut_ptr().add(length).write(item);
        list.set_len(length + 1);
    }
}
