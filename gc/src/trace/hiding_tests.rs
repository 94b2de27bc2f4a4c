//! Named tracing reports each place where a handle may hide.

use crate::heap::{FieldName, Hiding, Visitor};
use crate::{Gc, Trace, Tracer, Untraced};
use std::any::{Any, type_name};
use std::rc::Rc;

type Handle = Option<Gc<u8>>;

fn hidings(value: &impl Trace) -> Vec<Hiding> {
    let mut visitor = Visitor::new();
    value.trace(Tracer::wrap(&mut visitor));
    assert_eq!(visitor.hidings, []);
    value.__trace_named(Tracer::wrap(&mut visitor));
    visitor.hidings
}

fn field_of<T>(field: &'static str) -> FieldName {
    let owner = type_name::<T>();
    FieldName { owner, field }
}

fn opaque<T: ?Sized>(holder: Option<FieldName>) -> Hiding {
    let type_name = type_name::<T>();
    Hiding::Opaque { type_name, holder }
}

#[test]
#[allow(dead_code)]
fn skipped_fields_and_types_that_are_not_send() {
    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    enum Event {
        Sent(#[trace(skip)] String),
        Kept(u8, #[trace(skip)] *const u8),
    }
    #[derive(crate::Trace)]
    #[trace(skip, crate = crate)]
    struct Whole<T>(T);

    assert_eq!(hidings(&Event::Sent(String::new())), []);
    assert_eq!(
        hidings(&Event::Kept(0, std::ptr::null())),
        [Hiding::SkippedField(field_of::<Event>("Kept.1"))]
    );
    assert_eq!(
        hidings(&(Whole(String::new()), Whole(Handle::None))),
        [Hiding::SkippedType(type_name::<Whole<Handle>>())]
    );
}

#[test]
fn opaque_owners_by_the_nearest_field_and_once() {
    #[derive(crate::Trace, Clone, Default)]
    #[trace(crate = crate)]
    struct Inner {
        text: Rc<str>,
        shared: Rc<Handle>,
    }
    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    struct Outer(Vec<Inner>);

    assert_eq!(
        hidings(&(Rc::new(Handle::None), Outer(vec![Inner::default(); 5]))),
        [
            opaque::<Rc<Handle>>(None),
            opaque::<Rc<Handle>>(Some(field_of::<Inner>("shared"))),
        ]
    );
}

#[test]
fn untraced_values_and_trait_objects_that_are_not_send() {
    #[derive(crate::Trace)]
    #[trace(crate = crate)]
    struct Holder(
        Untraced<String>,
        Untraced<Handle>,
        Box<dyn Any + Send>,
        Box<dyn Any>,
    );

    let holder = Holder(
        Untraced::default(),
        Untraced(None),
        Box::new(0),
        Box::new(0),
    );
    assert_eq!(
        hidings(&holder),
        [
            opaque::<Untraced<Handle>>(Some(field_of::<Holder>("1"))),
            opaque::<dyn Any>(Some(field_of::<Holder>("3"))),
        ]
    );
}

#[test]
fn acyclic_types_that_can_hold_a_handle() {
    #[derive(crate::Trace)]
    #[trace(acyclic, crate = crate)]
    struct Marked<T>(T);

    assert_eq!(
        hidings(&(Marked(Rc::new(0)), Marked(Handle::None))),
        [Hiding::Acyclic(type_name::<Marked<Handle>>())]
    );
}
