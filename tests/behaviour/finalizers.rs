//! Finalizers run once, before `Drop`, with everything intact.

use crate::support::*;
use gc::{Gc, Untraced};

#[test]
fn a_finalizer_reads_its_whole_cycle() {
    with_each_collection(|collect| {
        let (sums, log) = shared();
        let mut member = ring(4);
        for _ in 0..4 {
            Gc::set_finalizer_with(&member, log.clone(), |start, log| {
                let cycle = std::iter::successors(Some(start), |node| Some(follow(&node.next)));
                log.borrow_mut()
                    .push(cycle.take(4).map(|node| node.value).sum::<usize>());
            });
            member = follow(&member.next);
        }
        drop(member);
        collect();
        assert_eq!((sums.take(), live()), (vec![6; 4], 0));
    });
}

#[test]
fn reviving_spares_only_what_is_reachable_again() {
    let (home, runs) = (node(0), Counter::default());
    let revived = ring(3);
    link(&revived.other, &ring(2));
    link(&ring(4).other, &revived);
    let data = (home.clone(), Untraced(runs.clone()));
    Gc::set_finalizer_with(&revived, data, |revived, (new_home, finalizer_runs)| {
        finalizer_runs.bump();
        // That leaves the rest of its ring unreachable.
        revived.next.replace(Some(revived.clone()));
        new_home.next.replace(Some(revived));
    });
    drop(revived);

    assert_eq!((gc::collect().objects_freed, live()), (6, 4));
    assert_eq!(follow(&follow(&home.next).other).value, 1);
    drop(home);
    assert_eq!((gc::collect().objects_freed, runs.get(), live()), (3, 1, 0));
}

#[test]
fn at_count_zero_it_runs_before_drop_and_may_revive() {
    let (drops, (revived, store)) = (Counter::default(), shared());
    let actor = drops.actor();
    let weak = Gc::downgrade(&actor);
    Gc::set_finalizer_with(&actor, Untraced(store), |actor, store| {
        store.borrow_mut().push(actor)
    });
    drop(actor);
    assert_eq!((drops.get(), weak.strong_count(), live()), (0, 1, 1));
    revived.take();
    assert_eq!((drops.get(), live()), (1, 0));
}

#[test]
fn a_cycle_that_a_finalizer_makes_is_collected() {
    let lone = node(0);
    Gc::set_finalizer(&lone, |lone| link(&lone.next, &lone));
    drop(lone);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn a_second_one_replaces_it_and_moving_out_cancels_it() {
    let (runs, log) = shared();
    let number = Gc::new(1);
    Gc::set_finalizer(&number, |_| unreachable!("replaced"));
    Gc::set_finalizer_with(&number, log, |number, log| log.borrow_mut().push(*number));
    drop(number);
    assert_eq!(runs.take(), [1]);

    let (number, captured) = (Gc::new(2), node(0));
    Gc::set_finalizer_with(&number, captured, |_, captured| {
        unreachable!("cancelled, with {captured:?}")
    });
    assert_eq!((Gc::into_inner(number), live()), (Some(2), 0));
}

fn breed(runs: Counter, ring_length: usize, children: usize) {
    let parent = if ring_length == 0 {
        node(0)
    } else {
        ring(ring_length)
    };
    Gc::set_finalizer_with(&parent, Untraced(runs), move |_, Untraced(runs)| {
        runs.bump();
        if runs.get() < 20_000 {
            (0..children).for_each(|_| breed(runs.clone(), ring_length, children));
        }
    });
}

#[test]
#[cfg_attr(miri, ignore = "it has to pass a budget of 1,024 finalizers")]
fn finalizers_that_keep_making_finalizers_let_every_call_return() {
    for (ring_length, children) in [(0, 1), (0, 2), (2, 2)] {
        let runs = Counter::default();
        breed(runs.clone(), ring_length, children);
        gc::collect();
        assert!((1..10_000).contains(&runs.get()), "{}", runs.get());
        while live() > 0 {
            let before = runs.get();
            gc::collect();
            assert!(runs.get() > before);
        }
        assert!(runs.get() >= 20_000);
    }
}

#[test]
fn a_finalizer_that_sets_itself_again_runs_once_a_collection() {
    fn arm(node: &Gc<Node>, runs: Counter) {
        Gc::set_finalizer_with(node, Untraced(runs), |node, Untraced(runs)| {
            runs.bump();
            if runs.get() < 3 {
                arm(&node, runs);
            }
        });
    }

    let runs = Counter::default();
    arm(&ring(2), runs.clone());
    assert_eq!(
        [(); 3].map(|()| (gc::collect().objects_freed, runs.get())),
        [(0, 1), (0, 2), (2, 3)]
    );
}

#[test]
fn a_finalizer_is_not_given_an_object_that_another_has_lent() {
    let (loans, store) = shared();
    let runs = Counter::default();
    let first = ring(2);
    for member in [follow(&first.next), first] {
        let data = Untraced((store.clone(), runs.clone()));
        Gc::set_finalizer_with(&member, data, |member, Untraced((store, runs))| {
            runs.bump();
            if let Some(mut neighbour) = member.next.take() {
                // The loan could last for ever, through `Box::leak`.
                if Gc::get_mut(&mut neighbour).is_some() {
                    store.borrow_mut().push(neighbour);
                }
            }
        });
    }
    gc::collect();
    assert_eq!((runs.get(), loans.borrow().len()), (1, 1));
    drop(loans.take());
    assert_eq!(runs.get(), 2);
}

#[test]
fn a_finalizer_never_sees_a_str_that_is_not_text() {
    let text: Gc<str> = Gc::from("text");
    Gc::set_finalizer(&text, |_| unreachable!("the text is broken"));
    let mut bytes = Gc::<[u8]>::from(text);
    Gc::get_mut(&mut bytes).unwrap()[0] = 0xff;
    assert_mentions(&panic_message(|| drop(bytes)), &["UTF-8"]);
    assert_eq!(live(), 0);
}

#[test]
#[cfg_attr(miri, ignore = "it has to pass a budget of 1,024 finalizers")]
fn a_pool_whose_finalizers_set_themselves_again_stays_bounded_with_no_candidate() {
    const POOL: usize = 3000;
    type Pool = std::rc::Rc<std::cell::RefCell<Vec<Gc<u64>>>>;

    fn arm(item: &Gc<u64>, pool: &Pool) {
        let pool = std::rc::Rc::downgrade(pool);
        Gc::set_finalizer_with(item, pool, |item, pool| {
            if let Some(pool) = pool.upgrade() {
                arm(&item, &pool);
                pool.borrow_mut().push(item);
            }
        });
    }

    for automatic in [true, false] {
        gc::configure(|config| config.automatic = automatic);
        let pool = Pool::default();
        let take = |_| {
            let spare = pool.borrow_mut().pop();
            spare.unwrap_or_else(|| {
                let item = Gc::new(0);
                arm(&item, &pool);
                item
            })
        };
        for _ in 0..20 {
            drop(Gc::new(Vec::from_iter((0..POOL).map(take))));
            assert_eq!((pool.borrow().len(), live()), (POOL, POOL));
        }
    }
}
