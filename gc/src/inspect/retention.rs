//! The path from a root to one object.

use super::RootInfo;
use super::capture::{Ignored, capture};
use super::names::{Label, short_type_name};
use super::reach::ReachedBy;
use crate::{Gc, ObjectId};
use std::fmt;

/// `Display` shows this many steps at each end of a long path.
const STEPS_SHOWN: usize = 16;

/// Why an object is alive. Made by [`why_alive`].
///
/// `Display` gives the path on one line, and then what is known of its start.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Retention {
    /// What holds the first object of the path.
    pub holder: Holder,
    /// The objects from there to the one that was asked about, which is the last.
    pub steps: Vec<Step>,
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
    let Some(mut object) = snapshot.object(id) else {
        let step = Step {
            id,
            type_name: std::any::type_name::<T>(),
            field: None,
        };
        return Retention {
            holder: Holder::Dead,
            steps: vec![step],
        };
    };
    let (mut steps, mut field) = (Vec::new(), Label::NONE);
    let holder = loop {
        let name = snapshot.labels.name(field).map(String::from);
        steps.push(Step {
            id: object.id(),
            type_name: object.type_name(),
            field: name,
        });
        match snapshot.node(object.index).reached_by {
            None => break Holder::OnlyThisHandle,
            Some(ReachedBy::Edge { from, label }) => (object, field) = (snapshot.info(from), label),
            Some(ReachedBy::BeingARoot) => {
                let named_first = object.roots().iter().min_by_key(|root| root.name.is_none());
                break named_first
                    .cloned()
                    .map_or(Holder::OutsideHandles(object.root_count()), Holder::Root);
            }
        }
    };
    steps.reverse();
    Retention { holder, steps }
}

pub(super) fn outside_handles(count: usize) -> String {
    format!(
        "{count} handle{} outside the heap",
        if count == 1 { "" } else { "s" }
    )
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&short_type_name(self.type_name))?;
        self.field
            .iter()
            .try_for_each(|field| write!(f, ".{field}"))
    }
}

impl fmt::Display for Retention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (start, remark) = match &self.holder {
            Holder::Root(root) => (
                root.title(),
                format!("The root was made at {}.", root.location),
            ),
            Holder::OutsideHandles(count) => (
                outside_handles(*count),
                "Such handles hide in local variables, thread-locals, `#[trace(skip)]` fields, \
                 untraced closures, `Rc`s and mutably borrowed cells."
                    .into(),
            ),
            Holder::OnlyThisHandle => (
                "this handle".into(),
                "It is the only thing that keeps the object alive.".into(),
            ),
            Holder::Dead => ("a dead handle".into(), "The object is not alive.".into()),
        };
        f.write_str(&start)?;
        let left_out = STEPS_SHOWN..self.steps.len().saturating_sub(STEPS_SHOWN);
        for (index, step) in self.steps.iter().enumerate() {
            if !left_out.contains(&index) {
                write!(f, " → {step}")?;
            } else if index == left_out.start {
                write!(f, " → ({} more)", left_out.len())?;
            }
        }
        write!(f, "\n{remark}")
    }
}
