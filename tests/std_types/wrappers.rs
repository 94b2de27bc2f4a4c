//! Types with a fixed number of parts.

use crate::cycle::{Link, assert_leaf, assert_traced};
use gc::Trace;
use std::borrow::{Borrow, Cow};
use std::cmp::Reverse;
use std::io::{self, BufReader, BufWriter, Cursor, LineWriter, Read, Write};
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, ControlFlow};
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::task::Poll;

#[test]
fn boxes() {
    assert_traced(|link| Box::new(link()));
    assert_traced(|link| Box::pin(link()));
    assert_traced::<Box<[Link]>>(|link| Box::new([link(), link()]));
    assert_traced::<Box<dyn Trace>>(|link| Box::new(link()));
}

#[test]
fn every_variant_of_each_enum() {
    assert_traced(|link| [Some(link()), None]);
    assert_traced(|link| [Ok(link()), Err(link())]);
    assert_traced(|link| [ControlFlow::Break(link()), ControlFlow::Continue(link())]);
    assert_traced(|link| [Poll::Ready(link()), Poll::Pending]);
    assert_traced(|link| {
        [
            Bound::Included(link()),
            Bound::Excluded(link()),
            Bound::Unbounded,
        ]
    });
}

#[test]
fn an_owned_cow() {
    struct View;
    impl Borrow<View> for Link {
        fn borrow(&self) -> &View {
            &View
        }
    }
    impl ToOwned for View {
        type Owned = Link;

        fn to_owned(&self) -> Link {
            panic!("tracing copied a borrowed `Cow`");
        }
    }

    assert_traced(|link| [Cow::Owned(link()), Cow::Borrowed(&View)]);
}

#[test]
fn ranges_and_newtypes() {
    assert_traced(|link| (link()..link(), link()..=link()));
    assert_traced(|link| (link().., ..link(), ..=link(), ..));
    assert_traced(|link| (Reverse(link()), Wrapping(link()), Saturating(link())));
    assert_traced(|link| AssertUnwindSafe(link()));
}

#[test]
fn tuples_of_up_to_twelve() {
    macro_rules! each_length {
        ($($link:ident $($rest:ident)*)?) => {$(
            assert_traced(|$link| ($link(), $($rest(),)*));
            each_length!($($rest)*);
        )?};
    }
    each_length!(l l l l l l l l l l l l);
}

#[test]
fn readers_and_writers() {
    #[derive(Trace)]
    struct Stream(Link);
    impl Read for Stream {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Ok(0)
        }
    }
    impl Write for Stream {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    assert_traced(|link| Cursor::new(link()));
    assert_traced(|link| BufReader::new(Stream(link())));
    assert_traced(|link| BufWriter::new(Stream(link())));
    assert_traced(|link| LineWriter::new(Stream(link())));
}

#[test]
fn shared_owners_hold_what_is_send() {
    assert_leaf((
        Rc::<str>::from(""),
        Rc::new(std::cell::RefCell::new(vec![0_u8])),
    ));
    assert_leaf((
        Arc::new(String::new()),
        Rc::new(|| ()) as Rc<dyn Fn() + Send>,
    ));
    assert_leaf((mpsc::channel::<String>(), mpsc::sync_channel::<String>(1)));
    assert_leaf((std::rc::Weak::<Link>::new(), std::sync::Weak::<Link>::new()));
    assert_leaf(None::<&'static Link>);
}
