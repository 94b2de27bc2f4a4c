//! Writing a graph: the root, and then each object that a handle has been written for.
//!
//! A dry run comes first. It finds the objects that `Gc`s reach, which are the only ones that a `Weak`
//! may name, and it counts them, since a binary format may need the length of the table.

mod tracker;

use super::format::{Handle, Id, Version};
use super::limits::{Allowance, TOO_MANY_EMPTY};
use super::plain::alive;
use crate::{Gc, ObjectId, Weak};
use serde::ser::{Error, Serialize, SerializeSeq, Serializer};
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use tracker::{AT_KEY, Tracker};

type Value<'a> = dyn erased_serde::Serialize + 'a;

/// One run over a graph.
#[derive(Default)]
struct Writing {
    is_human_readable: bool,
    /// `None` during the dry run itself.
    dry_run: Option<Box<Writing>>,
    /// An object that is held as two types, such as an array and a slice, is written as two.
    ids: RefCell<HashMap<(ObjectId, TypeId), Id>>,
    /// By id. They keep their objects, so that no `ObjectId` is used again.
    table: RefCell<Vec<Rc<Value<'static>>>>,
    texts: RefCell<Vec<Gc<str>>>,
    dead_keys: Cell<u64>,
    allowance: Allowance,
    has_too_many_values: Cell<bool>,
    /// Handles that have been written, but have not come by a tracker yet. Serde buffers some values.
    handles_on_the_way: Cell<u64>,
    /// A key of the program's own that looks like a handle.
    reserved_key: Cell<Option<String>>,
    /// Whether the key that was last written is a tag.
    is_after_tag: Cell<bool>,
}

scoped_tls::scoped_thread_local!(static WRITING: Writing);
// Set while the handle of a `ById` is written.
scoped_tls::scoped_thread_local!(pub(super) static BY_ID: ());

pub(super) fn is_writing() -> bool {
    WRITING.is_set()
}

/// An object's value, where a `Gc` would be its id.
struct Contents<T: ?Sized>(Gc<T>);

impl<T: Serialize + ?Sized> Serialize for Contents<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        alive(&self.0)?.serialize(serializer)
    }
}

impl Writing {
    /// The object's id. A new one is the place in `to` of what `make` gives.
    fn id<T: ?Sized + 'static, K>(&self, of: &Gc<T>, to: &mut Vec<K>, make: impl Fn() -> K) -> Id {
        let (mut ids, identity) = (self.ids.borrow_mut(), (Gc::id(of), TypeId::of::<T>()));
        *ids.entry(identity).or_insert_with(|| {
            to.push(make());
            to.len() as Id - 1
        })
    }

    /// Writing an entry may add more.
    fn entries(&self) -> impl Iterator<Item = Rc<Value<'static>>> {
        let entries = (0..).map_while(|index| self.table.borrow().get(index).cloned());
        // Its id is data.
        entries.inspect(|_| self.allowance.earn())
    }
}

pub(super) fn object<T: Serialize + ?Sized + 'static, S: Serializer>(
    object: &Gc<T>,
    slice_length: Option<usize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let keep = || Rc::new(Contents(object.clone())) as _;
    let id = WRITING.with(|it| it.id(object, &mut it.table.borrow_mut(), keep));
    let stored = slice_length.map_or(Handle::Object(id), |length| Handle::Slice(id, length));
    handle(stored, serializer)
}

pub(super) fn text<S: Serializer>(object: &Gc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    let id = WRITING.with(|it| it.id(object, &mut it.texts.borrow_mut(), || object.clone()));
    handle(Handle::Text(format!("{id}:{}", alive(object)?)), serializer)
}

fn handle<S: Serializer>(handle: Handle, serializer: S) -> Result<S::Ok, S::Error> {
    WRITING.with(|it| it.handles_on_the_way.set(it.handles_on_the_way.get() + 1));
    match AT_KEY.get() {
        true => serializer.serialize_str(&handle.to_key()),
        false => serializer.collect_map([(handle.tag(), handle)]),
    }
}

pub(super) fn weak<T: ?Sized + 'static, S>(weak: &Weak<T>, to: S) -> Result<S::Ok, S::Error>
where
    Gc<T>: Serialize,
    S: Serializer,
{
    let identity = (weak.id(), TypeId::of::<T>());
    let reaches = |dry_run: &Writing| dry_run.ids.borrow().contains_key(&identity);
    let is_reached = WRITING.with(|it| it.dry_run.as_deref().is_some_and(reaches));
    match is_reached.then(|| weak.upgrade()).flatten() {
        target if !(AT_KEY.get() && BY_ID.is_set()) => target.serialize(to),
        // Such a key is always a string, since not all formats take a `None` as one.
        Some(target) => target.serialize(to),
        None => {
            let number = WRITING.with(|it| it.dead_keys.replace(it.dead_keys.get() + 1));
            handle(Handle::Dead(number), to)
        }
    }
}

/// The table, with its length if the format is to be told that.
struct Table<'a>(&'a Writing, Option<usize>);

impl Serialize for Table<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut table = serializer.serialize_seq(self.1)?;
        for (id, contents) in (0_u64..).zip(self.0.entries()) {
            table.serialize_element(&(id, Tracker::new(&*contents, self.0)))?;
        }
        table.end()
    }
}

#[derive(serde::Serialize)]
#[serde(rename = "Graph")]
struct Document<'a> {
    format_version: u32,
    root: Tracker<'a, &'a Value<'a>>,
    table: Table<'a>,
}

pub(super) fn graph<S: Serializer>(root: &Value<'_>, to: S) -> Result<S::Ok, S::Error> {
    let (mut dry, mut real) = (Writing::default(), Writing::default());
    [dry.is_human_readable, real.is_human_readable] = [to.is_human_readable(); 2];
    // An error stops the dry run. The real run meets it too, and reports it as the format's own.
    let run_dry = |value: &Value<'_>| Tracker::new(value, &dry).run_dry().is_ok();
    let is_whole = WRITING.set(&dry, || {
        run_dry(root) && dry.entries().all(|it| run_dry(&*it))
    });
    let refuse = |cause: &str| Err(S::Error::custom(cause));
    // Only the dry run can tell these, since a format may start on a value more than once.
    if let Some(key) = dry.reserved_key.take() {
        return refuse(&format!("the key {key:?} is reserved for handles"));
    } else if is_whole && dry.handles_on_the_way.get() > 0 {
        return refuse("a Gc was written to another serializer, where its id means nothing");
    }
    // Text closes a sequence with a bracket, and needs no length. A binary format that can do without
    // one also spends a byte on each empty value, so it alone may hold too many of those.
    let must_lack_length = !dry.is_human_readable && dry.has_too_many_values.get();
    let has_length = !dry.is_human_readable && !must_lack_length;
    let (objects, data) = (dry.table.borrow().len(), dry.allowance.data.get());
    real.dry_run = Some(Box::new(dry));
    let document = Document {
        format_version: Version::Tagged as u32,
        root: Tracker::new(root, &real),
        table: Table(&real, has_length.then_some(objects)),
    };
    let written = WRITING.set(&real, || document.serialize(to));
    // The real run adds the `Weak`s. If it has less data, the dry run used something up.
    let is_same = real.table.borrow().len() == objects && real.allowance.data.get() >= data;
    match written {
        Err(cause) if must_lack_length => refuse(&format!("{TOO_MANY_EMPTY}: {cause}")),
        Ok(_) if has_length && real.has_too_many_values.get() => refuse(TOO_MANY_EMPTY),
        Ok(_) if !is_same => refuse("the graph changed between the dry run and the writing"),
        written => written,
    }
}
