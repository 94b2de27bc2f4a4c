//! The path from a root to one object.

use super::capture::{Ignored, capture};
use super::hiding::HidingPlaces;
use super::names::{Label, TypeNames, short_type_name};
use super::reach::ReachedBy;
use super::snapshot::NodeIndex;
use super::{RootInfo, Snapshot};
use crate::{Gc, ObjectId};
use std::fmt;

/// `Display` shows this many steps at each end of a long path.
const STEPS_SHOWN: usize = 16;

/// Why an object is alive. Made by [`why_alive`].
///
/// `Display` gives the path on one line, and then what is known of its start. If that is
/// [`Holder::OutsideHandles`], it lists the fields and closures in the heap that may hide one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Retention {
    /// What holds the first object of the path.
    pub holder: Holder,
    /// The objects from there to the one that was asked about, which is the last.
    pub steps: Vec<Step>,
    places: HidingPlaces,
}

/// The start of a [`Retention`] path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Holder {
    /// A [`Root`](crate::Root).
    Root(RootInfo),
    /// This many handles that are outside the heap, or that tracing cannot see.
    OutsideHandles(usize),
    /// Nothing but the handle that was passed in.
    OnlyThisHandle,
    /// Nothing: the handle is [dead](Gc#dead-handles).
    Dead,
}

/// One object on a [`Retention`] path.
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
    let snapshot = capture(Some(Ignored {
        address: std::ptr::from_ref(handle).addr(),
        target: id,
    }));
    let Some(object) = snapshot.object(id) else {
        let step = Step {
            id,
            type_name: std::any::type_name::<T>(),
            field: None,
        };
        return Retention {
            holder: Holder::Dead,
            steps: vec![step],
            places: HidingPlaces::default(),
        };
    };
    let mut retention = snapshot.path_to(object.index);
    if let Holder::OutsideHandles(_) = retention.holder {
        let is_reached = snapshot.reach_of(snapshot.indices[&retention.steps[0].id]);
        retention.places = snapshot.hiding_places(|index| is_reached[index.0]);
    }
    retention
}

impl Snapshot {
    /// A shortest path from a root, with no hiding places. Garbage has `Holder::OnlyThisHandle`.
    pub(super) fn path_to(&self, end: NodeIndex) -> Retention {
        let (mut object, mut steps, mut field) = (self.info(end), Vec::new(), Label::NONE);
        let holder = loop {
            let name = self.labels.name(field).map(String::from);
            steps.push(Step {
                id: object.id(),
                type_name: object.type_name(),
                field: name,
            });
            match self.node(object.index).reached_by {
                None => break Holder::OnlyThisHandle,
                Some(ReachedBy::Edge { from, label }) => (object, field) = (self.info(from), label),
                Some(ReachedBy::BeingARoot) => {
                    let named_first = object.roots().iter().min_by_key(|root| root.name.is_none());
                    break named_first
                        .cloned()
                        .map_or(Holder::OutsideHandles(object.root_count()), Holder::Root);
                }
            }
        };
        steps.reverse();
        Retention {
            holder,
            steps,
            places: HidingPlaces::default(),
        }
    }
}

pub(super) fn outside_handles(count: usize) -> String {
    format!(
        "{count} handle{} outside the heap",
        if count == 1 { "" } else { "s" }
    )
}

impl Step {
    fn write(&self, f: &mut fmt::Formatter<'_>, type_name: &str) -> fmt::Result {
        f.write_str(type_name)?;
        self.field
            .iter()
            .try_for_each(|field| write!(f, ".{field}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &short_type_name(self.type_name))
    }
}

impl Retention {
    pub(super) fn write_path(&self, f: &mut fmt::Formatter<'_>, names: &TypeNames) -> fmt::Result {
        f.write_str(&match &self.holder {
            Holder::Root(root) => root.title(),
            Holder::OutsideHandles(count) => outside_handles(*count),
            Holder::OnlyThisHandle => "this handle".into(),
            Holder::Dead => "a dead handle".into(),
        })?;
        let left_out = STEPS_SHOWN..self.steps.len().saturating_sub(STEPS_SHOWN);
        for (index, step) in self.steps.iter().enumerate() {
            if !left_out.contains(&index) {
                f.write_str(" → ")?;
                step.write(f, &names.of(step.type_name))?;
            } else if index == left_out.start {
                write!(f, " → ({} more)", left_out.len())?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Retention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = TypeNames::new(self.steps.iter().map(|step| step.type_name));
        self.write_path(f, &names)?;
        match &self.holder {
            Holder::Root(root) => write!(f, "\nThe root was made at {}.", root.location),
            Holder::OutsideHandles(_) => {
                f.write_str(
                    "\nSuch handles hide in local variables, thread-locals, `#[trace(skip)]` fields, \
                     untraced closures, `Rc`s and mutably borrowed cells.",
                )?;
                self.places.write(
                    f,
                    "In what the first object reaches, where it would close a cycle, one may hide in:",
                    "In other objects, one may hide in:",
                )
            }
            Holder::OnlyThisHandle => {
                f.write_str("\nIt is the only thing that keeps the object alive.")
            }
            Holder::Dead => f.write_str("\nThe object is not alive."),
        }
    }
}
