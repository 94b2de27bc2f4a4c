//! An object's value, for a writer to come back to when it no longer knows the type.

use crate::{Gc, ObjectId};
use serde::ser::{Error, Serialize, Serializer};
use std::any::{TypeId, type_name};
use std::rc::Rc;

/// An object that is held as two types, such as an array and a slice, is written as two.
pub(super) type Identity = (ObjectId, TypeId);

pub(super) fn identity<T: ?Sized + 'static>(handle: &Gc<T>) -> Identity {
    (Gc::id(handle), TypeId::of::<T>())
}

/// It keeps the object, so that its `ObjectId` is not reused.
pub(super) type Contents = Rc<dyn erased_serde::Serialize>;

pub(super) fn contents<T: Serialize + ?Sized + 'static>(handle: &Gc<T>) -> Contents {
    struct Value<T: ?Sized>(Gc<T>);

    impl<T: Serialize + ?Sized> Serialize for Value<T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            super::write::track_keys(alive(&self.0)?, serializer)
        }
    }

    Rc::new(Value(handle.clone()))
}

pub(super) fn alive<T: ?Sized, E: Error>(handle: &Gc<T>) -> Result<&T, E> {
    Gc::try_deref(handle).ok_or_else(|| {
        let name = type_name::<T>();
        E::custom(format!(
            "cannot serialize a dead Gc<{name}>: its cycle has been collected"
        ))
    })
}
