//! Nothing recurses over `Gc` edges.

use crate::support::*;
use gc::{Gc, Trace};

#[test]
fn a_long_list_is_collected_live_and_then_dropped() {
    on_small_stack(|| {
        let (head, _) = list(2_000_000);
        drop(head.clone());
        assert_eq!(gc::collect().objects_freed, 0);
        drop(head);
        assert_eq!(live(), 0);
    });
}

#[test]
fn a_long_ring_is_collected_live_and_then_dead() {
    on_small_stack(|| {
        let head = ring(2_000_000);
        drop(head.clone());
        assert_eq!(gc::collect().objects_freed, 0);
        drop(head);
        assert_eq!(gc::collect().objects_freed, 2_000_000);
    });
}

#[derive(Trace)]
struct Reader {
    this: Link<Reader>,
    next: Option<Gc<Reader>>,
}

impl Drop for Reader {
    fn drop(&mut self) {
        assert!(self.next.iter().all(|next| next.this.borrow().is_some()));
    }
}

#[test]
fn a_chain_of_a_million_cycles_is_swept_in_order_with_linear_work() {
    on_small_stack(|| {
        manual();
        let chain = (0..1_000_000).fold(None, |next, _| {
            let reader = Gc::new(Reader {
                this: None.into(),
                next,
            });
            link(&reader.this, &reader);
            Some(reader)
        });
        drop(chain);
        let report = gc::collect();
        assert_eq!(report.objects_freed, 1_000_000);
        assert!(report.objects_traced <= 4_000_000);
    });
}

#[test]
fn a_component_longer_than_a_scratch_number_is_found_whole() {
    on_small_stack(|| {
        manual();
        let drops = Counter::default();
        let actors: Vec<_> = (0..600_000).map(|_| drops.actor()).collect();
        // An edge to an object far down the search's path, in either direction.
        link(&actors[599_000].other, &actors[590_000]);
        link(&actors[590_000].other, &actors[10]);
        drop(join(actors));
        assert_eq!(
            (gc::collect().objects_freed, drops.get()),
            (600_000, 600_000)
        );
    });
}

#[test]
fn a_long_chain_of_finalizers_runs_at_count_zero() {
    on_small_stack(|| {
        let finalized = Counter::default();
        let (head, _) = list(50_000);
        for node in std::iter::successors(Some(head), |node| node.next.borrow().clone()) {
            let finalized = gc::Untraced(finalized.clone());
            Gc::set_finalizer_with(&node, finalized, |_, finalized| finalized.bump());
        }
        assert_eq!((finalized.get(), live()), (50_000, 0));
    });
}

#[test]
fn deep_values_drop_before_the_outermost_drop_returns() {
    on_small_stack(|| {
        let (order, log) = shared();
        let head = (0..1000).rev().fold(None, |next, depth| {
            let log = log.clone();
            let actor = actor(move |_| log.borrow_mut().push(depth));
            actor.next.replace(next);
            Some(actor)
        });
        drop(head);
        assert_eq!(*order.borrow(), Vec::from_iter(0..1000));
    });
}
