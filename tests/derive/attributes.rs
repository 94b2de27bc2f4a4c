//! `skip`, `bound` and `crate`.

use crate::Opaque;
use crate::cycle::{Link, assert_leaf, assert_traced, assert_untraced};
use gc::Trace;
use std::marker::PhantomData;

#[test]
fn skip_on_a_field() {
    #[derive(Trace)]
    struct Named {
        traced: Option<Link>,
        #[trace(skip)]
        _skipped: Option<Link>,
    }

    assert_traced(|link| Named {
        traced: Some(link()),
        _skipped: None,
    });
    assert_untraced(|link| Named {
        traced: None,
        _skipped: Some(link()),
    });
}

#[test]
fn skip_in_a_tuple_variant_keeps_the_other_positions() {
    #[derive(Trace)]
    enum Event {
        Input(#[trace(skip)] Opaque, Link, #[trace(skip)] Opaque, Link),
    }

    assert_traced(|link| Event::Input(Opaque, link(), Opaque, link()));
}

#[test]
fn skip_on_a_whole_type() {
    #[derive(Trace)]
    #[trace(skip)]
    struct Foreign<T> {
        _value: T,
    }
    #[derive(Trace)]
    #[trace(skip)]
    union Bits {
        _integer: u32,
        _float: f32,
    }
    #[derive(Trace)]
    #[trace(skip)]
    #[repr(C, packed)]
    struct Packed(u8, u32);

    assert_untraced(|link| Foreign { _value: link() });
    assert_leaf((
        Foreign { _value: Opaque },
        Bits { _integer: 1 },
        Packed(1, 2),
    ));
}

#[test]
fn bound_replaces_the_inferred_bounds() {
    #[derive(Trace)]
    struct Id<T>(PhantomData<T>);
    #[derive(Trace)]
    #[trace(bound = "V: Trace")]
    struct Entry<K, V>(Id<K>, V);
    #[derive(Trace)]
    #[trace(bound = "")]
    struct Ids<K>(Vec<Id<K>>);

    assert_traced(|link| Entry(Id::<Opaque>(PhantomData), link()));
    assert_leaf(Ids(vec![Id::<Opaque>(PhantomData)]));
}

#[test]
fn crate_needs_only_trace_and_tracer() {
    mod runtime {
        pub use gc::{Trace, Tracer};
    }
    #[derive(Trace)]
    #[trace(crate = runtime, bound = "T: runtime::Trace")]
    struct Explicit<T>(T);
    #[derive(Trace)]
    #[trace(crate = runtime)]
    struct Inferred<T>(T);

    assert_traced(|link| Explicit(Inferred(link())));
}

#[test]
fn an_rc_of_a_skipped_type_needs_no_attribute() {
    use std::cell::RefCell;
    use std::rc::Rc;

    #[derive(Trace)]
    #[trace(skip)]
    struct Source(Opaque);
    #[derive(Trace)]
    #[allow(clippy::vec_box, reason = "each wrapper is under test")]
    struct Span(
        Rc<Source>,
        RefCell<Vec<Box<Option<Rc<Source>>>>>,
        Option<Rc<RefCell<Source>>>,
        Link,
    );

    assert_traced(|link| Span(Rc::new(Source(Opaque)), RefCell::default(), None, link()));
}

#[deny(deprecated)]
#[allow(dead_code)]
mod deprecations {
    #[derive(gc::Trace)]
    #[deprecated]
    struct Old(String);

    #[derive(gc::Trace)]
    enum Parts {
        #[deprecated]
        Variant(String),
        Field {
            #[deprecated]
            field: String,
        },
    }

    #[derive(gc::Trace)]
    struct User(#[allow(deprecated)] Old);

    #[derive(gc::Trace)]
    #[trace(skip)]
    #[deprecated]
    struct OldAndSkipped;
}
