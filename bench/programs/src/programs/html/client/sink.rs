//! What html5ever calls to build the tree.

use super::*;
use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, ExpandedName, QualName};
use std::borrow::Cow;

/// Holds the document.
pub struct Sink(pub Ptr<Node>);

/// Text that follows text is joined to it.
fn add(parent: &Ptr<Node>, new: NodeOrText<Ptr<Node>>, next: Option<&Ptr<Node>>) {
    match new {
        NodeOrText::AppendNode(node) => insert(parent, node, next),
        NodeOrText::AppendText(more) => {
            match child_before(parent, next).as_ref().map(|node| &node.data) {
                Some(Data::Text(text)) => text.borrow_mut().push_str(&more),
                _ => insert(
                    parent,
                    Node::new(Data::Text(RefCell::new(more.into()))),
                    next,
                ),
            }
        }
    }
}

fn element(node: &Node) -> (&QualName, &RefCell<Vec<Attribute>>) {
    match &node.data {
        Data::Element(name, attributes) => (name, attributes),
        _ => panic!("the parser promised an element"),
    }
}

impl TreeSink for Sink {
    type Handle = Ptr<Node>;
    type Output = Ptr<Node>;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Ptr<Node> {
        self.0
    }

    /// The parser recovers, as a browser does.
    fn parse_error(&self, _message: Cow<'static, str>) {}

    /// It matters only to layout.
    fn set_quirks_mode(&self, _mode: QuirksMode) {}

    fn get_document(&self) -> Ptr<Node> {
        self.0.clone()
    }

    /// A template's contents are kept as its children.
    fn get_template_contents(&self, template: &Ptr<Node>) -> Ptr<Node> {
        template.clone()
    }

    fn same_node(&self, a: &Ptr<Node>, b: &Ptr<Node>) -> bool {
        Ptr::ptr_eq(a, b)
    }

    fn elem_name<'a>(&'a self, node: &'a Ptr<Node>) -> ExpandedName<'a> {
        element(node).0.expanded()
    }

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        _: ElementFlags,
    ) -> Ptr<Node> {
        Node::new(Data::Element(name, RefCell::new(attributes)))
    }

    fn create_comment(&self, text: StrTendril) -> Ptr<Node> {
        Node::new(Data::Markup(text.into()))
    }

    fn create_pi(&self, target: StrTendril, data: StrTendril) -> Ptr<Node> {
        Node::new(Data::Markup(format!("{target} {data}")))
    }

    fn append_doctype_to_document(&self, name: StrTendril, _: StrTendril, _: StrTendril) {
        insert(&self.0, Node::new(Data::Markup(name.into())), None);
    }

    fn append(&self, parent: &Ptr<Node>, child: NodeOrText<Ptr<Node>>) {
        add(parent, child, None);
    }

    fn append_before_sibling(&self, sibling: &Ptr<Node>, new: NodeOrText<Ptr<Node>>) {
        let parent = sibling.parent().expect("the parser promised a parent");
        add(&parent, new, Some(sibling));
    }

    fn append_based_on_parent_node(
        &self,
        table: &Ptr<Node>,
        otherwise: &Ptr<Node>,
        new: NodeOrText<Ptr<Node>>,
    ) {
        match table.parent() {
            Some(parent) => add(&parent, new, Some(table)),
            None => add(otherwise, new, None),
        }
    }

    fn add_attrs_if_missing(&self, node: &Ptr<Node>, mut more: Vec<Attribute>) {
        let mut attributes = element(node).1.borrow_mut();
        more.retain(|new| attributes.iter().all(|old| old.name != new.name));
        attributes.append(&mut more);
    }

    fn remove_from_parent(&self, node: &Ptr<Node>) {
        node.detach();
    }

    fn reparent_children(&self, node: &Ptr<Node>, new_parent: &Ptr<Node>) {
        move_children(node, new_parent, None);
    }
}
