//! Memory: object headers, vtables and pages. Only this layer knows the header's bits.

mod block;
mod chain;
mod id;
mod object;
mod page;
mod side;
mod solo;
mod space;
mod state;
mod visitor;
mod vtable;

pub(crate) use block::Block;
pub use id::ObjectId;
pub(crate) use object::Object;
pub(crate) use side::{EntryLink, EntryTable, Finalizer, Origin, RootSite, Side};
pub(crate) use space::{Amount, Space};
pub(crate) use state::{Flags, SCRATCH_LIMIT};
pub(crate) use visitor::{FieldName, FieldSpan, Hiding, Visitor};
pub(crate) use vtable::Vtable;

/// The system allocator refused a request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory;

/// Pushes without aborting, since the collector is what runs when memory is short.
#[inline]
pub(crate) fn try_push<T>(list: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    #[cold]
    fn grow<T>(list: &mut Vec<T>) -> Result<(), OutOfMemory> {
        list.try_reserve(1).map_err(|_| OutOfMemory)
    }

    if list.len() == list.capacity() {
        grow(list)?;
    }
    // SAFETY: there is room for one more item, which is written before the length covers it.
    unsafe {
        list.as_mut_ptr().add(list.len()).write(item);
        list.set_len(list.len() + 1);
    }
    Ok(())
}
