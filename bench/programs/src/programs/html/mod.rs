//! A client of html5ever, compiled once for each kind of link that leads back through the tree.

use super::*;

#[path = "."]
mod weak_links {
    use super::*;
    use client::dom::Node;

    pub mod client;

    type BackLink = Weak<Node>;

    fn link_back(to: &Ptr<Node>) -> BackLink {
        Ptr::downgrade(to)
    }

    fn follow(link: &BackLink) -> Option<Ptr<Node>> {
        link.upgrade()
    }
}

#[path = "."]
mod strong_links {
    use super::*;
    use client::dom::Node;

    pub mod client;

    type BackLink = Ptr<Node>;

    fn link_back(to: &Ptr<Node>) -> BackLink {
        to.clone()
    }

    fn follow(link: &BackLink) -> Option<Ptr<Node>> {
        Some(link.clone())
    }
}

pub fn weak(scale: Scale) -> usize {
    weak_links::client::run(scale)
}

pub fn strong(scale: Scale) -> usize {
    if COLLECTS {
        strong_links::client::run(scale)
    } else {
        weak(scale)
    }
}
