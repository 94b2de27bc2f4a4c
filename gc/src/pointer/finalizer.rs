//! Functions that run before an object dies.

use super::construct::with_address;
use super::enrol::enrol_data;
use super::gc::assert_still_text;
use crate::collector::with_heap;
use crate::heap::{Finalize, Object, Visitor};
use crate::{Gc, Trace, Tracer};

impl<T: ?Sized + 'static> Gc<T> {
    /// Has `finalizer` called once, when the object is about to die and before any `Drop`.
    ///
    /// The object, its whole cycle and all that they reach are then intact, unless another
    /// finalizer has broken the cycle. The finalizer may store the handle that it is given, which
    /// keeps the object alive. It must be `Send`, so that it hides no handle from the collector.
    ///
    /// A second call replaces the finalizer, and moving the value out cancels it. On a handle into a
    /// [dead](Gc#dead-handles) cycle, it is dropped without being called.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// let file = Gc::new(String::from("notes.txt"));
    /// Gc::set_finalizer(&file, move |file| sender.send(format!("closing {file}")).unwrap());
    /// drop(file);
    /// assert_eq!(receiver.recv().unwrap(), "closing notes.txt");
    /// ```
    pub fn set_finalizer(
        this: &Self,
        finalizer: impl FnOnce(Gc<T>) + Send + 'static, // Pass other captures to `set_finalizer_with`.
    ) {
        Gc::set_finalizer_with(this, (), |object, ()| finalizer(object));
    }

    /// Like [`Gc::set_finalizer`], and gives the finalizer `data`, which may hold handles.
    ///
    /// Until then `data` is traced as part of the object. So it may lead to the object's owner, or to
    /// the object itself, which then dies as a cycle does.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// let pool = Gc::new(std::cell::RefCell::new(Vec::new()));
    /// let buffer = Gc::new([0_u8; 64]);
    /// Gc::set_finalizer_with(&buffer, pool.clone(), |buffer, pool| pool.borrow_mut().push(buffer));
    /// drop(buffer);
    /// assert_eq!(pool.borrow().len(), 1);
    /// ```
    pub fn set_finalizer_with<D: Trace + 'static>(
        this: &Self,
        data: D,
        finalizer: impl FnOnce(Gc<T>, D) + Send + 'static, // Pass other captures as `data`.
    ) {
        let (object, data) = (Gc::object(this), Data { finalizer: data });
        if object.is_alive() && enrol_data(object, &data) {
            with_heap(|heap| heap.watch(object));
        }
        if object.takes_attachments() {
            let action = Box::new((Gc::as_ptr(this), data, finalizer));
            // SAFETY: checked just above, and the pointer is to this object's value.
            with_heap(|heap| unsafe { heap.set_finalizer(object, action) });
        }
    }
}

/// Snapshots call an edge by the name of this field.
#[derive(Trace)]
#[trace(crate = crate)]
struct Data<D> {
    finalizer: D,
}

impl<T: ?Sized + 'static, D: Trace, F: FnOnce(Gc<T>, D)> Finalize for (*const T, Data<D>, F) {
    unsafe fn run(self: Box<Self>, object: Object) {
        let (pointer, data, finalizer) = *self;
        // SAFETY: the caller's promise. The address has changed if `make_mut` has moved the value.
        let handle = unsafe { Gc::adopt(with_address(pointer, object.value())) };
        assert_still_text(&handle);
        finalizer(handle, data.finalizer);
    }

    fn trace_data(&self, visitor: &mut Visitor) {
        self.1.trace(Tracer::wrap(visitor));
    }

    fn enrol_data(&self, object: Object) -> bool {
        enrol_data(object, &self.1)
    }
}
