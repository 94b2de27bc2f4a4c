//! Nodes whose links the derive reaches through a type that is not `Trace`.

use super::nodes::{Body, Node};
use super::oracle::NodeId;
use gc::{Trace, Tracer};
use std::collections::BTreeMap;

/// `Send`, and not `Trace`. The box is for a sanitizer to watch.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Tag(Box<NodeId>);

impl Tag {
    fn new(id: NodeId) -> Tag {
        Tag(Box::new(id))
    }
}

/// Its body is the value of a foreign key.
#[derive(Trace)]
pub struct Keyed {
    tag: Tag,
    bodies: Vec<BTreeMap<Tag, Body>>,
}

impl Keyed {
    pub fn new(id: NodeId) -> Keyed {
        let bodies = vec![BTreeMap::from([(Tag::new(id), Body::new(id))])];
        Keyed {
            tag: Tag::new(id),
            bodies,
        }
    }
}

impl Node for Keyed {
    fn id(&self) -> NodeId {
        *self.tag.0
    }

    fn body(&self) -> Option<&Body> {
        self.bodies[0].get(&self.tag)
    }
}

/// Neither `Send` nor `Trace`.
struct Container(Body);

/// Its body is traced by a function.
#[derive(Trace)]
pub struct Contained(#[trace(unsafe(with = trace_container))] Container);

fn trace_container(container: &Container, tracer: &mut Tracer) {
    container.0.trace(tracer);
}

impl Contained {
    pub fn new(id: NodeId) -> Contained {
        Contained(Container(Body::new(id)))
    }
}

impl Node for Contained {
    fn id(&self) -> NodeId {
        self.0.0.id()
    }

    fn body(&self) -> Option<&Body> {
        Some(&self.0.0)
    }
}
