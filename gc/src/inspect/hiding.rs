//! Telling a user where a handle may hide.

use super::Snapshot;
use super::names::TypeNames;
use super::snapshot::NodeIndex;
use crate::heap::{FieldName, Hiding};
use std::collections::BTreeSet;
use std::fmt;

/// Descriptions of the places in a heap that tracing cannot see into, each once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct HidingPlaces {
    /// In the objects under discussion.
    near: BTreeSet<String>,
    /// Only in others.
    far: BTreeSet<String>,
}

impl Snapshot {
    /// Like `type_names`, with the types that hiding places name too.
    pub(super) fn type_and_owner_names(&self) -> TypeNames {
        let owners = self.hidings.keys().filter_map(|place| match *place {
            Hiding::SkippedField(field) => Some(field.owner),
            Hiding::Opaque { holder, .. } => holder.map(|field| field.owner),
            Hiding::SkippedType(name) | Hiding::Acyclic(name) => Some(name),
            Hiding::Await(_) => None,
        });
        TypeNames::new(self.nodes.iter().map(|node| node.type_name).chain(owners))
    }

    pub(super) fn hiding_places(&self, is_near: impl Fn(NodeIndex) -> bool) -> HidingPlaces {
        let names = self.type_and_owner_names();
        let mut places = HidingPlaces::default();
        for (place, objects) in &self.hidings {
            let group = match objects.iter().copied().any(&is_near) {
                true => &mut places.near,
                false => &mut places.far,
            };
            group.extend(describe(*place, &names));
        }
        places.far.retain(|place| !places.near.contains(place));
        places
    }
}

impl HidingPlaces {
    /// Writes each group that is not empty under its heading, starting on a new line.
    pub fn write(&self, out: &mut impl fmt::Write, near: &str, far: &str) -> fmt::Result {
        write_list(out, near, &self.near)?;
        write_list(out, far, &self.far)
    }
}

pub(super) fn write_list(
    out: &mut impl fmt::Write,
    heading: &str,
    items: &BTreeSet<String>,
) -> fmt::Result {
    if !items.is_empty() {
        write!(out, "\n{heading}")?;
    }
    items.iter().try_for_each(|item| write!(out, "\n  {item}"))
}

fn describe(place: Hiding, names: &TypeNames) -> Option<String> {
    let field = |FieldName { owner, field }| format!("{}.{field}", names.of(owner));
    Some(match place {
        Hiding::SkippedField(name) => format!("{}, which is skipped", field(name)),
        Hiding::SkippedType(name) => format!("{}, whose fields are all skipped", names.of(name)),
        Hiding::Opaque { type_name, holder } => {
            let within = holder.map(|name| format!("{}, in its ", field(name)));
            let (within, name) = (within.unwrap_or_default(), names.of(type_name));
            format!("{within}{name}, whose contents are not traced")
        }
        Hiding::Await(name) => format!("the {name}, in a variable kept across an await"),
        // Its handles are traced like any others.
        Hiding::Acyclic(_) => return None,
    })
}
