//! A copy of the heap's shape, and the views into it.

use super::capture::capture;
use super::names::{Label, Labels, TypeNames, WordMap};
use crate::ObjectId;
use crate::collector::Serial;
use crate::heap::{Generation, Hiding, RootInfo};
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

/// Copies the shape of this thread's heap: every live object, uncollected garbage included.
///
/// What cannot be looked at now, such as a mutably borrowed cell, has no edges, and the handles in it
/// count as roots.
///
/// # Panics
///
/// If a hand-written `trace` does, or if there is no memory for an object's edges.
///
/// # Examples
///
/// ```
/// let names: Vec<_> = ["a", "b"].map(|name| gc::Gc::new(name.to_owned())).into();
/// let table = gc::inspect::snapshot().to_string();
/// assert!(table.contains("String"));
/// ```
#[must_use]
pub fn snapshot() -> Snapshot {
    capture(None)
}

/// The heap as a graph, at one moment. Made by [`snapshot`]. It holds no handle.
///
/// `Display` gives a table of types, the largest first.
#[doc = example!("assert_eq!(snapshot.objects().len(), 2);")]
#[derive(Clone)]
pub struct Snapshot {
    pub(super) nodes: Vec<Node>,
    pub(super) links: Vec<Link>,
    pub(super) labels: Labels,
    pub(super) indices: WordMap<ObjectId, NodeIndex>,
    /// Each place where a handle may hide, and the objects that have it.
    pub(super) hidings: HashMap<Hiding, Vec<NodeIndex>>,
    /// The reachable objects, nearest to the roots first.
    pub(super) reached: Vec<NodeIndex>,
}

pub(super) type NodeIndex = usize;

#[derive(Clone)]
pub(super) struct Node {
    pub id: ObjectId,
    pub serial: Serial,
    pub type_name: &'static str,
    pub own_bytes: usize,
    pub owned_bytes: usize,
    pub generation: Generation,
    pub is_entry: bool,
    pub handles: u32,
    pub roots: Box<[RootInfo]>,
    pub edges_in: u32,
    pub links: Range<usize>,
    pub is_reachable: bool,
    /// The last step of a shortest path to it. A root has none.
    pub reached_by: Option<(NodeIndex, Label)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Link {
    pub target: NodeIndex,
    pub label: Label,
}

/// A handle inside an object.
#[doc = example!("assert_eq!(object.edges().next().unwrap().name, None);")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Edge<'a> {
    /// The field that holds it, such as `layout.children`. `None` outside any derived type.
    pub name: Option<&'a str>,
    /// The object that it points at.
    pub target: ObjectId,
}

/// One object of a [`Snapshot`].
#[doc = example!("assert!(object.is_reachable() && object.edges().len() == 1);")]
#[derive(Clone, Copy)]
pub struct ObjectInfo<'a> {
    snapshot: &'a Snapshot,
    pub(super) index: NodeIndex,
}

impl Snapshot {
    pub(super) fn info(&self, index: NodeIndex) -> ObjectInfo<'_> {
        let snapshot = self;
        ObjectInfo { snapshot, index }
    }

    pub(super) fn garbage(&self) -> impl Iterator<Item = NodeIndex> {
        (0..self.nodes.len()).filter(|&index| !self.nodes[index].is_reachable)
    }

    pub(super) fn type_names(&self) -> TypeNames {
        TypeNames::new(self.nodes.iter().map(|node| node.type_name))
    }

    /// Every object, in no particular order.
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Gc::new(5);
    /// assert_eq!(gc::inspect::snapshot().objects().len(), 1);
    /// ```
    pub fn objects(
        &self,
    ) -> impl ExactSizeIterator<Item = ObjectInfo<'_>> + DoubleEndedIterator + Clone {
        (0..self.nodes.len()).map(|index| self.info(index))
    }

    /// The object with this id, if it was alive.
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Gc::new(5);
    /// assert!(gc::inspect::snapshot().object(gc::Gc::id(&five)).is_some());
    /// ```
    #[must_use]
    pub fn object(&self, id: ObjectId) -> Option<ObjectInfo<'_>> {
        self.indices.get(&id).map(|&index| self.info(index))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.objects()).finish()
    }
}

impl<'a> ObjectInfo<'a> {
    fn node(&self) -> &'a Node {
        &self.snapshot.nodes[self.index]
    }

    pub(super) fn links(&self) -> &'a [Link] {
        &self.snapshot.links[self.node().links.clone()]
    }

    pub(super) fn bytes(&self) -> usize {
        self.own_bytes().saturating_add(self.owned_bytes())
    }

    pub(super) fn is_root(&self) -> bool {
        self.root_count() > 0 || !self.roots().is_empty()
    }

    /// Its id.
    #[doc = example!("assert_eq!(object.id(), Gc::id(Root::as_gc(&list)));")]
    #[must_use]
    pub fn id(&self) -> ObjectId {
        self.node().id
    }

    /// The name of the type that it was made with, as [`std::any::type_name`] gives it.
    #[doc = example!("assert!(object.type_name().contains(\"Vec\"));")]
    #[must_use]
    pub fn type_name(&self) -> &'static str {
        self.node().type_name
    }

    /// The size of its header and value.
    #[doc = example!("assert!(object.own_bytes() >= 16 + size_of::<Vec<u8>>());")]
    #[must_use]
    pub fn own_bytes(&self) -> usize {
        self.node().own_bytes
    }

    /// The size of the buffers that its value owns, and of its [`ExternalBytes`](crate::ExternalBytes).
    #[doc = example!("assert_eq!(object.owned_bytes(), size_of::<Gc<i32>>());")]
    #[must_use]
    pub fn owned_bytes(&self) -> usize {
        self.node().owned_bytes
    }

    /// Its generation.
    #[doc = example!("assert_eq!(object.generation(), Generation::Young);")]
    #[must_use]
    pub fn generation(&self) -> Generation {
        self.node().generation
    }

    /// How many of its handles are outside the heap, [`Root`](crate::Root)s included.
    #[doc = example!("assert_eq!(object.root_count(), 1);")]
    #[must_use]
    pub fn root_count(&self) -> usize {
        let node = self.node();
        // A `WeakMap` outside the heap does not keep an entry alive by itself.
        let is_owned_entry = node.is_entry && node.edges_in > 0;
        let held_inside = if is_owned_entry { 2 } else { node.edges_in };
        node.handles.saturating_sub(held_inside) as usize
    }

    /// The [`Root`](crate::Root)s that hold it, one for each name and place.
    #[doc = example!("assert_eq!(object.roots()[0].name.as_deref(), Some(\"list\"));")]
    #[must_use]
    pub fn roots(&self) -> &'a [RootInfo] {
        &self.node().roots
    }

    /// Whether a root reaches it. If none does, it is garbage that is not yet collected.
    #[doc = example!("assert!(object.is_reachable());")]
    #[must_use]
    pub fn is_reachable(&self) -> bool {
        self.node().is_reachable
    }

    /// The handles in it, and an edge to each [`WeakMap`](crate::WeakMap) entry whose key it is.
    #[doc = example!("assert_eq!(object.edges().next().unwrap().target, Gc::id(&list[0]));")]
    pub fn edges(
        &self,
    ) -> impl ExactSizeIterator<Item = Edge<'a>> + DoubleEndedIterator + Clone + use<'a> {
        let snapshot = self.snapshot;
        self.links().iter().map(|link| Edge {
            name: snapshot.labels.name(link.label),
            target: snapshot.nodes[link.target].id,
        })
    }
}

impl fmt::Debug for ObjectInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObjectInfo")
            .field("id", &self.id())
            .field("type_name", &self.type_name())
            .field("own_bytes", &self.own_bytes())
            .field("owned_bytes", &self.owned_bytes())
            .field("generation", &self.generation())
            .field("root_count", &self.root_count())
            .field("edges", &self.edges().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
