//! Nothing recurses over `Gc` edges.

use crate::support::*;
use gc::{Gc, Trace};

#[test]
fn a_long_list_is_collected_live_and_then_dropped() {
    on_small_stack(|| {
        let (head, _) = list(sized(2_000_000, 150));
        drop(head.clone());
        assert_eq!(gc::collect().objects_freed, 0);
        drop(head);
        assert_eq!(live(), 0);
    });
}

#[test]
fn a_long_ring_is_collected_live_and_then_dead() {
    on_small_stack(|| {
        let head = ring(sized(2_000_000, 150));
        drop(head.clone());
        assert_eq!(gc::collect().objects_freed, 0);
        drop(head);
        assert_eq!(gc::collect().objects_freed, sized(2_000_000, 150));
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
        let chain = (0..sized(1_000_000, 100)).fold(None, |next, _| {
            let reader = Gc::new(Reader {
                this: None.into(),
                next,
            });
            link(&reader.this, &reader);
            Some(reader)
        });
        drop(chain);
        let report = gc::collect();
        assert_eq!(report.objects_freed, sized(1_000_000, 100));
        assert!(report.objects_traced <= 4 * report.objects_freed as u64);
    });
}

#[test]
fn a_component_longer_than_a_scratch_number_is_found_whole() {
    on_small_stack(|| {
        manual();
        let drops = Counter::default();
        let actors: Vec<_> = (0..sized(600_000, 150)).map(|_| drops.actor()).collect();
        // An edge to an object far down the search's path, in either direction.
        link(
            &actors[sized(599_000, 145)].other,
            &actors[sized(590_000, 135)],
        );
        link(&actors[sized(590_000, 135)].other, &actors[10]);
        drop(join(actors));
        assert_eq!(
            (gc::collect().objects_freed, drops.get()),
            (sized(600_000, 150), sized(600_000, 150))
        );
    });
}

#[test]
fn a_long_chain_of_finalizers_runs_at_count_zero() {
    on_small_stack(|| {
        let finalized = Counter::default();
        let (head, _) = list(sized(50_000, 80));
        for node in std::iter::successors(Some(head), |node| node.next.borrow().clone()) {
            let finalized = gc::Untraced(finalized.clone());
            Gc::set_finalizer_with(&node, finalized, |_, finalized| finalized.bump());
        }
        assert_eq!((finalized.get(), live()), (sized(50_000, 80), 0));
    });
}

#[test]
fn deep_values_drop_before_the_outermost_drop_returns() {
    on_small_stack(|| {
        let (order, log) = shared();
        let head = (0..sized(1000, 100)).rev().fold(None, |next, depth| {
            let log = log.clone();
            let actor = actor(move |_| log.borrow_mut().push(depth));
            actor.next.replace(next);
            Some(actor)
        });
        drop(head);
        assert_eq!(*order.borrow(), Vec::from_iter(0..sized(1000, 100)));
    });
}
