//! The tree. A node owns its first child and its next sibling, and its other links lead back.

use super::*;
use html5ever::{Attribute, LocalName, QualName};

#[derive(Trace, Clone)]
#[trace(skip)]
pub enum Data {
    Document,
    Element(QualName, RefCell<Vec<Attribute>>),
    Text(RefCell<String>),
    /// A comment, a doctype or a processing instruction.
    Markup(String),
}

#[derive(Trace)]
pub struct Node {
    pub data: Data,
    parent: RefCell<Option<BackLink>>,
    previous_sibling: RefCell<Option<BackLink>>,
    next_sibling: RefCell<Option<Ptr<Node>>>,
    first_child: RefCell<Option<Ptr<Node>>>,
    last_child: RefCell<Option<BackLink>>,
}

impl Node {
    pub fn new(data: Data) -> Ptr<Node> {
        Ptr::new(Node {
            data,
            parent: RefCell::default(),
            previous_sibling: RefCell::default(),
            next_sibling: RefCell::default(),
            first_child: RefCell::default(),
            last_child: RefCell::default(),
        })
    }

    pub fn parent(&self) -> Option<Ptr<Node>> {
        follow(self.parent.borrow().as_ref()?)
    }

    pub fn previous_sibling(&self) -> Option<Ptr<Node>> {
        follow(self.previous_sibling.borrow().as_ref()?)
    }

    pub fn next_sibling(&self) -> Option<Ptr<Node>> {
        self.next_sibling.borrow().clone()
    }

    pub fn first_child(&self) -> Option<Ptr<Node>> {
        self.first_child.borrow().clone()
    }

    pub fn last_child(&self) -> Option<Ptr<Node>> {
        follow(self.last_child.borrow().as_ref()?)
    }

    pub fn ancestors(&self) -> impl Iterator<Item = Ptr<Node>> {
        successors(self.parent(), |node| node.parent())
    }

    pub fn is(&self, tag: &LocalName) -> bool {
        matches!(&self.data, Data::Element(name, _) if name.local == *tag)
    }

    pub fn has_class(&self, class: &str) -> bool {
        let Data::Element(_, attributes) = &self.data else {
            return false;
        };
        attributes.borrow().iter().any(|attribute| {
            attribute.name.local == local_name!("class")
                && attribute.value.split(' ').any(|word| word == class)
        })
    }

    pub fn detach(&self) {
        let Some(parent) = self.parent.take().as_ref().and_then(follow) else {
            return;
        };
        let previous = self.previous_sibling.take().as_ref().and_then(follow);
        parent.join(previous.as_ref(), self.next_sibling.take());
    }

    /// Makes two of its children neighbours. `None` stands for an end of the list.
    fn join(&self, left: Option<&Ptr<Node>>, right: Option<Ptr<Node>>) {
        let back = right
            .as_ref()
            .map_or(&self.last_child, |right| &right.previous_sibling);
        back.replace(left.map(link_back));
        left.map_or(&self.first_child, |left| &left.next_sibling)
            .replace(right);
    }
}

/// Moves `child` into `parent`, in front of `next` or else at the end.
pub fn insert(parent: &Ptr<Node>, child: Ptr<Node>, next: Option<&Ptr<Node>>) {
    child.detach();
    child.parent.replace(Some(link_back(parent)));
    let previous = child_before(parent, next);
    parent.join(Some(&child), next.cloned());
    parent.join(previous.as_ref(), Some(child));
}

pub fn child_before(parent: &Node, next: Option<&Ptr<Node>>) -> Option<Ptr<Node>> {
    next.map_or_else(|| parent.last_child(), |next| next.previous_sibling())
}

pub fn move_children(from: &Node, into: &Ptr<Node>, next: Option<&Ptr<Node>>) {
    while let Some(child) = from.first_child() {
        insert(into, child, next);
    }
}

/// A node and all below it, in document order.
pub fn subtree(root: &Ptr<Node>) -> impl Iterator<Item = Ptr<Node>> {
    successors(Some(root.clone()), move |node| {
        node.first_child().or_else(|| {
            let mut node = node.clone();
            while !Ptr::ptr_eq(&node, root) {
                if let Some(next) = node.next_sibling() {
                    return Some(next);
                }
                node = node.parent()?;
            }
            None
        })
    })
}

pub fn deep_copy(node: &Node) -> Ptr<Node> {
    let copy = Node::new(node.data.clone());
    for child in successors(node.first_child(), |child| child.next_sibling()) {
        insert(&copy, deep_copy(&child), None);
    }
    copy
}
