//! The path from a root to one object.

use super::capture::capture;
use super::names::{Label, TypeNames};
use super::snapshot::NodeIndex;
use super::{ObjectInfo, RootInfo, Snapshot};
use crate::{Gc, ObjectId};
use std::fmt;
use std::iter::successors;

/// `Display` shows this many steps at each end of a long path.
const STEPS_SHOWN: usize = 16;
const HIDING_HEADINGS: [&str; 2] = [
    "In what the first object reaches, where it would close a cycle, one may hide in:",
    "In other objects, one may hide in:",
];

/// Why an object is alive. Made by [`why_alive`] and [`Snapshot::why_alive`].
///
/// `Display` gives the path on one line, and then what is known of its start. If that is
/// [`Holder::OutsideHandles`], it lists the fields and closures in the heap that may hide one.
#[doc = example!("assert_eq!(why_alive(&list[0].clone()).steps.len(), 2);")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Retention {
    /// What holds the first object of the path.
    pub holder: Holder,
    /// The objects from there to the one that was asked about, which is the last.
    pub steps: Vec<Step>,
    hiding_places: String,
}

/// The start of a [`Retention`] path.
#[doc = example!("assert_eq!(why_alive(&Gc::new(1)).holder, Holder::OnlyThisHandle);")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Holder {
    /// A [`Root`](crate::Root).
    Root(RootInfo),
    /// This many handles that are outside the heap, or that tracing cannot see.
    OutsideHandles(usize),
    /// Nothing but the handle that was passed in.
    OnlyThisHandle,
    /// Nothing: the object is garbage that no collection has freed yet.
    Garbage,
    /// Nothing: the handle is [dead](Gc#dead-handles).
    Dead,
}

/// One object on a [`Retention`] path.
#[doc = example!("assert_eq!(why_alive(&list[0].clone()).steps[0].id, object.id());")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Step {
    /// Its id.
    pub id: ObjectId,
    /// Its type, as [`std::any::type_name`] gives it.
    pub type_name: &'static str,
    /// The field that leads to the next step. `None` on the last, and outside any derived type.
    pub field: Option<String>,
}

/// Finds a shortest path from a root to the object, without counting `handle` itself.
///
/// If `handle` is a field of another object, that edge is left out. Pass a clone to keep it.
///
/// # Panics
///
/// As for [`snapshot`](super::snapshot()).
///
/// # Examples
///
/// ```
/// use gc::{Gc, Root, Trace};
///
/// #[derive(Trace)]
/// struct App {
///     cache: Vec<Gc<String>>,
/// }
///
/// let page = Gc::new(String::from("page"));
/// let app = Root::named(Gc::new(App { cache: vec![page.clone()] }), "app");
///
/// let answer = gc::inspect::why_alive(&page).to_string();
/// assert_eq!(answer.lines().next(), Some("root \"app\" → App.cache → String"));
/// ```
#[must_use]
pub fn why_alive<T: ?Sized>(handle: &Gc<T>) -> Retention {
    let id = Gc::id(handle);
    let snapshot = capture(Some((std::ptr::from_ref(handle).addr(), id)));
    let mut retention = snapshot.why_alive(id).unwrap_or_else(|| Retention {
        holder: Holder::Dead,
        steps: vec![Step {
            id,
            type_name: std::any::type_name::<T>(),
            field: None,
        }],
        hiding_places: String::new(),
    });
    if retention.holder == Holder::Garbage {
        retention.holder = Holder::OnlyThisHandle;
    }
    retention
}

impl Snapshot {
    /// Finds a shortest path from a root to an object, for which the program needs no handle.
    ///
    /// It gives `None` if the snapshot has no object with that id.
    ///
    /// # Examples
    ///
    /// ```
    /// let list = gc::Root::named(gc::Gc::new(vec![gc::Gc::new(5_u8)]), "list");
    /// let snapshot = gc::inspect::snapshot();
    /// let five = snapshot.objects().find(|object| object.type_name() == "u8").unwrap();
    /// let answer = snapshot.why_alive(five.id()).unwrap().to_string();
    /// assert!(answer.starts_with("root \"list\" → Vec<Gc<u8>> → u8"));
    /// ```
    #[must_use]
    pub fn why_alive(&self, id: ObjectId) -> Option<Retention> {
        let mut retention = self.path_to(self.object(id)?.index);
        if let Holder::OutsideHandles(_) = retention.holder {
            let is_reached = self.reach_of(self.indices[&retention.steps[0].id]);
            retention.hiding_places =
                self.hiding_places(|index| is_reached[index], HIDING_HEADINGS);
        }
        Some(retention)
    }

    /// A shortest path from a root, with no hiding places.
    pub(super) fn path_to(&self, end: NodeIndex) -> Retention {
        let back = |&(index, _): &(NodeIndex, Label)| self.nodes[index].reached_by;
        let path = Vec::from_iter(successors(Some((end, Label::NONE)), back));
        let steps = path.iter().rev().map(|&(index, field)| Step {
            id: self.nodes[index].id,
            type_name: self.nodes[index].type_name,
            field: self.labels.name(field).map(String::from),
        });
        Retention {
            holder: self.info(path[path.len() - 1].0).holder(),
            steps: steps.collect(),
            hiding_places: String::new(),
        }
    }
}

impl ObjectInfo<'_> {
    /// What holds an object that starts a path. A `Root` with a name says most.
    fn holder(&self) -> Holder {
        match self.roots().iter().min_by_key(|root| root.name.is_none()) {
            Some(root) => Holder::Root(root.clone()),
            None if self.is_root() => Holder::OutsideHandles(self.root_count()),
            None => Holder::Garbage,
        }
    }

    /// Names all that holds it from outside the heap.
    pub(super) fn holder_titles(&self) -> Vec<String> {
        match self.roots() {
            [] if self.is_root() => vec![self.holder().title()],
            roots => (roots.iter().map(|root| Holder::Root(root.clone()).title())).collect(),
        }
    }
}

impl Holder {
    fn title(&self) -> String {
        match self {
            Holder::Root(root) => match &root.name {
                Some(name) => format!("root \"{name}\""),
                None => "root".into(),
            },
            Holder::OutsideHandles(1) => "1 handle outside the heap".into(),
            Holder::OutsideHandles(count) => format!("{count} handles outside the heap"),
            Holder::OnlyThisHandle => "this handle".into(),
            Holder::Garbage => "garbage that no collection has freed".into(),
            Holder::Dead => "a dead handle".into(),
        }
    }
}

impl Step {
    fn title(&self, names: &TypeNames) -> String {
        match &self.field {
            Some(field) => format!("{}.{field}", names.of(self.type_name)),
            None => names.of(self.type_name),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title(&TypeNames::default()))
    }
}

impl Retention {
    /// The holder and the steps, on one line.
    pub(super) fn path(&self, names: &TypeNames) -> String {
        if self.holder == Holder::Garbage {
            return self.holder.title();
        }
        let mut titles = Vec::from_iter(self.steps.iter().map(|step| step.title(names)));
        let left_out = STEPS_SHOWN..titles.len().saturating_sub(STEPS_SHOWN);
        if !left_out.is_empty() {
            titles.splice(left_out.clone(), [format!("({} more)", left_out.len())]);
        }
        titles.insert(0, self.holder.title());
        titles.join(" → ")
    }
}

impl fmt::Display for Retention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = TypeNames::new(self.steps.iter().map(|step| step.type_name));
        f.write_str(&self.path(&names))?;
        match &self.holder {
            Holder::Root(root) => write!(f, "\nThe root was made at {}.", root.location),
            Holder::OutsideHandles(_) => write!(
                f,
                "\nSuch handles hide in local variables, thread-locals, `#[trace(skip)]` fields, \
                 untraced closures, `Rc`s and mutably borrowed cells.{}",
                self.hiding_places
            ),
            Holder::OnlyThisHandle => {
                f.write_str("\nIt is the only thing that keeps the object alive.")
            }
            Holder::Garbage => Ok(()),
            Holder::Dead => f.write_str("\nThe object is not alive."),
        }
    }
}
