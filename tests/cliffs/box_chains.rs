//! One value owns a long chain, which its `Drop` takes apart in a loop.

use crate::meter::*;
use crate::support::*;
use gc::{Gc, Trace};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};

/// Declares a module that tests a chain whose links hold one another as `$next`.
macro_rules! chain {
    ($name:ident, $next:ty, $wrap:expr, $take:expr) => {
        mod $name {
            use super::*;

            #[derive(Trace, Default)]
            pub struct Chain(Option<Gc<Looped<Chain>>>, $next);

            impl Drop for Chain {
                fn drop(&mut self) {
                    let take: fn(&mut $next) -> Option<Chain> = $take;
                    let mut next = take(&mut self.1);
                    while let Some(mut link) = next {
                        next = take(&mut link.1);
                    }
                }
            }

            /// An object whose only cycle goes through the far end of its chain.
            pub fn owner(links: usize) -> Gc<Looped<Chain>> {
                let owner = looped(Chain::default());
                let end = Chain(owner.this.take(), Default::default());
                let chain = (0..links).fold(end, |next, _| Chain(None, $wrap(next)));
                owner.contents.replace(chain);
                owner
            }

            #[test]
            fn is_traced_to_its_end_at_any_depth() {
                with_each_collection(|collect| {
                    for links in (14..=18).chain(30..=35).chain(62..=67).chain([5000]) {
                        let owner = touched(owner(links));
                        collect();
                        assert_eq!(live(), 1);
                        drop(owner);
                        collect();
                        assert_eq!(live(), 0, "{links} links");
                    }
                });
            }
        }
    };
}

fn boxed<T>(next: T) -> Option<Box<T>> {
    Some(Box::new(next))
}

chain!(of_boxes, Option<Box<Chain>>, boxed, |next| Some(
    *next.take()?
));
chain!(
    of_boxes_in_cells,
    RefCell<Option<Box<Chain>>>,
    |next| RefCell::new(boxed(next)),
    |next| Some(*next.take()?)
);
chain!(of_vecs, Vec<Chain>, |next| vec![next], Vec::pop);
chain!(
    of_deques,
    VecDeque<Chain>,
    |next| VecDeque::from([next]),
    VecDeque::pop_back
);
chain!(of_hash_maps, HashMap<(), Chain>, |next| HashMap::from([((), next)]), |next| next.remove(&()));
chain!(of_btree_maps, BTreeMap<(), Chain>, |next| BTreeMap::from([((), next)]), |next| next.remove(&()));

#[test]
fn a_million_links_are_collected_automatically() {
    on_small_stack(|| {
        let weak = Gc::downgrade(&of_boxes::owner(1_000_000));
        Longest::default().churn_until(|| weak.strong_count() == 0);
    });
}

#[test]
fn a_snapshot_follows_a_long_chain() {
    on_small_stack(|| {
        let owner = of_boxes::owner(50_000);
        let snapshot = gc::inspect::snapshot();
        let bytes = snapshot.object(Gc::id(&owner)).unwrap().owned_bytes();
        assert_eq!(bytes, 50_000 * size_of::<of_boxes::Chain>());
    });
}

#[test]
fn a_chain_that_can_hold_no_handle_does_not_overflow_the_stack() {
    #[derive(Trace)]
    struct Text(String, Option<Box<Text>>);

    impl Drop for Text {
        fn drop(&mut self) {
            while let Some(mut next) = self.1.take() {
                self.1 = next.1.take();
            }
        }
    }

    with_each_collection(|collect| {
        let chain = (0..50_000).fold(None, |next, _| boxed(Text(String::new(), next)));
        let owner = looped(chain);
        assert!(gc::inspect::snapshot().object(Gc::id(&owner)).is_some());
        drop(owner);
        collect();
        assert_eq!(live(), 0);
    });
}
