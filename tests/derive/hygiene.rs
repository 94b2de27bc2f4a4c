//! No name in the user's scope changes what the expansion means.

use crate::cycle::{Link, assert_traced};
use gc::{Trace, Untraced};
use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod shadowing {
    struct Result;
    struct Option;
    struct Some;
    struct Trace;
    struct Tracer;
    struct Drop;
    struct Send;
    struct Sized;
    struct Copy;
    struct u8;
    struct bool;
    struct usize;
    mod core {}
    mod std {}
    mod gc {}
    const tracer: i8 = 0;
    const value: i8 = 0;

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

#[test]
fn a_users_trait_that_takes_over_a_probe_never_runs() {
    // By value, these win over every fallback of the real probes.
    trait Hijack: Sized {
        fn __drop(self) -> [std::marker::PhantomData<()>; 0] {
            panic!("a probe ran");
        }
    }
    impl<T> Hijack for T {}
    #[derive(Trace)]
    struct Holder(Result<Link, u8>);

    assert_traced(|link| Holder(Ok(link())));
}

#[test]
fn no_code_of_a_foreign_field_or_key_is_called() {
    thread_local! {
        static CALLS: Cell<usize> = const { Cell::new(0) };
    }
    fn called() {
        CALLS.set(CALLS.get() + 1);
    }

    #[derive(PartialEq, Eq)]
    struct Foreign(String);
    #[expect(dead_code, clippy::unused_self)]
    impl Foreign {
        fn trace(&self, _: &mut gc::Tracer) {
            called();
        }

        fn __view(&self) {
            called();
        }
    }
    impl Deref for Foreign {
        type Target = String;

        fn deref(&self) -> &String {
            called();
            &self.0
        }
    }
    impl Hash for Foreign {
        fn hash<H: Hasher>(&self, _: &mut H) {
            called();
        }
    }
    #[derive(Trace)]
    struct Holder(Foreign, Untraced<Foreign>, HashMap<Foreign, Link>);

    assert_traced(|link| {
        let foreign = || Foreign(String::new());
        let map = HashMap::from([(foreign(), link())]);
        assert_ne!(CALLS.take(), 0);
        Holder(foreign(), Untraced(foreign()), map)
    });
    assert_eq!(CALLS.get(), 0);
}

#[test]
fn a_users_type_with_the_name_of_a_std_wrapper() {
    #[derive(Trace)]
    struct Box<T>(T, Link);
    #[derive(Trace)]
    struct Holder(Box<u8>);

    assert_traced(|link| Holder(Box(0, link())));
}

#[test]
fn a_users_methods_do_not_replace_those_of_the_walk() {
    #[allow(dead_code, reason = "the test is that nothing calls them")]
    trait Impostor: Sized {
        fn __enter<A, B>(&self, _: A, _: B) {
            panic!("a user's code ran inside `trace`");
        }

        fn __field<A, B, C, D>(self, _: A, _: B, _: C, _: D) {
            panic!("a user's code ran inside `trace`");
        }
    }

    impl<T> Impostor for T {}

    #[derive(gc::Trace, Default)]
    struct Ring(std::cell::OnceCell<gc::Gc<Ring>>);

    let ring = gc::Gc::<Ring>::default();
    ring.0.get_or_init(|| ring.clone());
    drop(ring);
    assert_eq!(gc::collect().objects_freed, 1);
}
