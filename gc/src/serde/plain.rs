//! Writing a handle outside a graph, as its value.

use super::limits::{MAX_DEPTH, Side, deeper, with_stack};
use crate::{Gc, ObjectId, Weak};
use serde::ser::{Error, Serialize, Serializer};
use std::any::type_name;
use std::cell::RefCell;
use std::collections::HashSet;

const ADVICE: &str = "wrap the value in `gc::serde::Graph`";

// The objects that are being written, one inside another.
scoped_tls::scoped_thread_local!(static PATH: RefCell<HashSet<ObjectId>>);

pub(super) fn alive<T: ?Sized, E: Error>(handle: &Gc<T>) -> Result<&T, E> {
    Gc::try_deref(handle).ok_or_else(|| {
        let name = type_name::<T>();
        E::custom(format!(
            "cannot serialize a dead Gc<{name}>: its cycle has been collected"
        ))
    })
}

pub(super) fn serialize<T: Serialize + ?Sized, S: Serializer>(
    handle: &Gc<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if !PATH.is_set() {
        return PATH.set(&RefCell::default(), || serialize(handle, serializer));
    }
    let (value, id, name) = (alive(handle)?, Gc::id(handle), type_name::<T>());
    let refusal = |finding| Error::custom(format!("cannot serialize a cycle{finding}: {ADVICE}"));
    if !PATH.with(|path| path.borrow_mut().insert(id)) {
        return Err(refusal(format!(", and a Gc<{name}> contains itself")));
    }
    scopeguard::defer!(PATH.with(|path| _ = path.borrow_mut().remove(&id)));
    let too_long = |_| format!(" or a long chain, and a Gc<{name}> is {MAX_DEPTH} handles deep");
    let _level = deeper(Side::Writer).map_err(too_long).map_err(refusal)?;
    with_stack(|| value.serialize(serializer))
}

pub(super) fn weak<T: ?Sized, S: Serializer>(weak: &Weak<T>, to: S) -> Result<S::Ok, S::Error> {
    match weak.strong_count() {
        0 => to.serialize_none(),
        _ => Err(Error::custom(format!(
            "cannot serialize a live Weak<{}>, which could only come back dead: {ADVICE}, or give \
             the field `#[serde(skip)]`",
            type_name::<T>()
        ))),
    }
}
