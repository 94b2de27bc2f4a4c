//! A scraper: it parses a page, queries it, cleans it up, queries it again and drops it.

pub mod dom;
mod sink;

use super::*;
use dom::{Data, Node, child_before, deep_copy, insert, move_children, subtree};
use html5ever::tendril::TendrilSink;
use html5ever::{LocalName, local_name, parse_document};
use std::iter::successors;

const VISITS: usize = 4;

pub fn run(scale: Scale) -> usize {
    let page = crate::markup::page(400_000 * scale, Rng::new());
    let visit = |_| {
        let sink = sink::Sink(Node::new(Data::Document));
        let document = parse_document(sink, Default::default()).one(&*page);
        let before = query(&document);
        edit(&document);
        before + 3 * query(&document)
    };
    (0..VISITS).map(visit).sum()
}

fn select(root: &Ptr<Node>, tag: LocalName) -> impl Iterator<Item = Ptr<Node>> {
    subtree(root).filter(move |node| node.is(&tag))
}

fn text_length(root: &Ptr<Node>) -> usize {
    let length = |node: Ptr<Node>| match &node.data {
        Data::Text(text) => text.borrow().len(),
        _ => 0,
    };
    subtree(root).map(length).sum()
}

/// Matches `.lead a`, `li + li` and `h2`, and measures the text.
fn query(document: &Ptr<Node>) -> usize {
    let lead_links = select(document, local_name!("a"))
        .filter(|link| link.ancestors().any(|above| above.has_class("lead")));
    let later_items = select(document, local_name!("li")).filter(|item| {
        item.previous_sibling()
            .is_some_and(|before| before.is(&local_name!("li")))
    });
    let headings = select(document, local_name!("h2")).map(|heading| text_length(&heading));
    lead_links.count() + later_items.count() + headings.sum::<usize>() + text_length(document)
}

/// Removes comments and advertisements, unwraps spans, and repeats each heading below its article.
fn edit(document: &Ptr<Node>) {
    let is_clutter = |node: &Ptr<Node>| match &node.data {
        Data::Markup(text) => text.contains("figure"),
        _ => node.has_class("ad"),
    };
    for clutter in subtree(document).filter(is_clutter).collect::<Vec<_>>() {
        clutter.detach();
    }
    for span in select(document, local_name!("span")).collect::<Vec<_>>() {
        move_children(
            &span,
            &span.parent().expect("it is in the document"),
            Some(&span),
        );
        span.detach();
    }
    for heading in select(document, local_name!("h2")).collect::<Vec<_>>() {
        insert(
            &heading.parent().expect("it is in the document"),
            deep_copy(&heading),
            None,
        );
    }
}
