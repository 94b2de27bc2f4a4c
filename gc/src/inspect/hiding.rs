//! Telling a user where a handle may hide.

use super::Snapshot;
use super::names::TypeNames;
use super::snapshot::NodeIndex;
use crate::heap::{FieldName, Hiding};
use std::collections::BTreeSet;
use std::fmt::Display;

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

    /// Describes the places that tracing cannot see into, each once. Those in the objects under
    /// discussion go under the first heading, and those that are only in others under the second.
    pub(super) fn hiding_places(
        &self,
        is_near: impl Fn(NodeIndex) -> bool,
        [near_heading, far_heading]: [&str; 2],
    ) -> String {
        let names = self.type_and_owner_names();
        let (mut near, mut far) = (BTreeSet::new(), BTreeSet::new());
        for (&place, objects) in &self.hidings {
            match objects.iter().copied().any(&is_near) {
                true => near.extend(describe(place, &names)),
                false => far.extend(describe(place, &names)),
            }
        }
        list(near_heading, &near) + &list(far_heading, far.difference(&near))
    }
}

/// The items under their heading, starting on a new line. It is empty if there are none.
pub(super) fn list(heading: &str, items: impl IntoIterator<Item: Display>) -> String {
    let lines = String::from_iter(items.into_iter().map(|item| format!("\n  {item}")));
    match lines.is_empty() {
        true => lines,
        false => format!("\n{heading}{lines}"),
    }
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
