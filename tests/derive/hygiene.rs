//! No name in the user's scope changes what the expansion means.

use crate::cycle::{Link, assert_traced};
use gc::Trace;
use std::ops::Deref;

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod shadowing {
    struct Result;
    struct Option;
    struct Some;
    struct Trace;
    struct Tracer;
    struct Drop;
    struct bool;
    struct usize;
    mod core {}
    mod std {}
    mod gc {}
    const tracer: u8 = 0;
    const value: u8 = 0;

    #[derive(::gc::Trace)]
    pub struct Node<T> {
        pub tracer: T,
        pub value: T,
    }
}

#[no_implicit_prelude]
mod without_prelude {
    #[derive(::gc::Trace)]
    pub struct Node<T>(pub T);
}

#[test]
fn local_items_with_well_known_names() {
    assert_traced(|link| shadowing::Node {
        tracer: link(),
        value: link(),
    });
    assert_traced(|link| without_prelude::Node(link()));
}

#[test]
fn an_inherent_method_named_trace_is_not_called() {
    #[derive(Trace)]
    struct Logger(Link);
    impl Logger {
        #[expect(dead_code)]
        fn trace(&self, _: &mut gc::Tracer) {
            panic!("{:p} was asked to log", &self.0);
        }
    }
    #[derive(Trace)]
    struct Service(Logger);

    assert_traced(|link| Service(Logger(link())));
}

#[test]
fn a_users_deref_is_not_called() {
    #[derive(Trace)]
    struct Smart(Link);
    impl Deref for Smart {
        type Target = Link;

        fn deref(&self) -> &Link {
            panic!("tracing went through `Deref`");
        }
    }
    #[derive(Trace)]
    struct Holder(Smart);

    assert_traced(|link| Holder(Smart(link())));
}

#[test]
fn a_type_that_a_macro_defines() {
    macro_rules! define {
        ($(#[$attribute:meta])* $name:ident, $field:ident: $ty:ty) => {
            $(#[$attribute])*
            struct $name {
                $field: $ty,
                own: Link,
            }
        };
    }
    define!(#[derive(Trace)] Made, given: Link);

    assert_traced(|link| Made {
        given: link(),
        own: link(),
    });
}
