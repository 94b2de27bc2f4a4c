//! Sets whose keys lead back to them, or are ordered through a `Weak`.

#![allow(clippy::mutable_key_type, reason = "no key is compared by its cells")]

use crate::formats::{ALL, Format, assert_heap_is_empty, each, size};
use crate::models::keyed_by;
use gc::{ById, Gc, Trace, Weak};
use serde::{Deserialize, Deserializer, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};

#[derive(Trace, Serialize, Deserialize, Default)]
struct Town {
    name: Name,
    roads: RefCell<HashSet<Gc<Town>>>,
    tours: RefCell<HashSet<Gc<Tour>>>,
}

keyed_by!(Town, |town| town.name.0.clone());

type Route = BTreeSet<Gc<Town>>;
type Tour = BTreeSet<Gc<Route>>;

/// Counts how often it is read.
#[derive(Trace, Serialize, Default)]
#[serde(transparent)]
struct Name(String);

thread_local! {
    static READS: Cell<usize> = const { Cell::new(0) };
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        READS.set(READS.get() + 1);
        String::deserialize(deserializer).map(Name)
    }
}

fn ring(length: usize) -> Vec<Gc<Town>> {
    let town = |number| {
        Gc::new(Town {
            name: Name(format!("town {number}")),
            ..Town::default()
        })
    };
    let towns = Vec::from_iter((0..length).map(town));
    for (from, to) in towns.iter().zip(towns.iter().cycle().skip(1)) {
        from.roads.borrow_mut().insert(to.clone());
        to.roads.borrow_mut().insert(from.clone());
    }
    towns
}

#[test]
fn towns_that_are_hashed_by_name_find_one_another() {
    gc::configure(|config| config.stress = true);
    for format in each(ALL) {
        let (towns, all): (Vec<Gc<Town>>, HashSet<Gc<Town>>) = {
            let towns = ring(3);
            format.convert(&(&towns, &towns)).unwrap()
        };
        for town in &towns {
            let roads = town.roads.borrow();
            assert!(roads.len() == 2 && all.contains(town));
            for other in towns.iter().filter(|other| *other != town) {
                assert!(Gc::ptr_eq(roads.get(other).unwrap(), other));
            }
        }
    }
    assert_heap_is_empty();
}

#[test]
fn each_town_of_a_long_ring_is_read_four_times() {
    let length = size(3000);
    Format::Bincode.copy(&ring(length)[0]);
    assert_eq!(READS.get(), 4 * length);
}

#[test]
fn keys_may_look_at_sets_that_are_on_the_same_cycle() {
    for format in each(ALL) {
        let towns = ring(3);
        let route =
            |stops: &[usize]| Gc::new(Route::from_iter(stops.iter().map(|&at| towns[at].clone())));
        let tours = [
            Gc::new(Tour::from([route(&[0, 1]), route(&[0, 2])])),
            Gc::new(Tour::from([route(&[0, 1]), route(&[1, 2]), route(&[2])])),
        ];
        towns[0].tours.replace(tours.clone().into());
        let copy = format.copy(&towns[0]);
        assert_eq!(copy.tours.borrow().len(), 2);
        assert!(tours.iter().all(|tour| copy.tours.borrow().contains(tour)));
    }
}

#[derive(Trace, Serialize, Deserialize, Default)]
struct Team {
    rank: u8,
    rivals: RefCell<BTreeSet<Rival>>,
    fans: RefCell<BTreeSet<Gc<Rival>>>,
}

#[derive(Trace, Serialize, Deserialize)]
struct Rival(Weak<Team>);

keyed_by!(Rival, |rival| rival.0.upgrade().map(|team| team.rank));

#[test]
fn keys_that_are_ordered_through_a_weak_all_come_back() {
    for format in each(ALL) {
        let teams = [3, 1, 2].map(|rank| {
            Gc::new(Team {
                rank,
                ..Team::default()
            })
        });
        let rivals = || teams.iter().map(|team| Rival(Gc::downgrade(team)));
        teams[0].rivals.replace(rivals().collect());
        teams
            .iter()
            .for_each(|team| *team.fans.borrow_mut() = rivals().map(Gc::new).collect());

        let (in_root, teams) = format.copy(&(BTreeSet::from_iter(rivals()), teams.clone()));
        let rank = |rival: &Rival| rival.0.upgrade().unwrap().rank;
        assert!(in_root.iter().map(rank).eq(1..=3));
        assert!(teams[0].rivals.borrow().iter().map(rank).eq(1..=3));
        for team in &teams {
            assert!(team.fans.borrow().iter().map(|fan| rank(fan)).eq(1..=3));
        }
    }
    assert_heap_is_empty();
}

#[test]
fn a_key_may_insist_that_its_weak_is_alive() {
    #[derive(Trace, Serialize, Deserialize, Default)]
    struct Parent(u8, RefCell<BTreeSet<Gc<Child>>>);

    #[derive(Trace, Serialize, Deserialize)]
    struct Child(u8, Weak<Parent>);

    keyed_by!(Child, |child| (child.1.upgrade().unwrap().0, child.0));

    let parent = Gc::new(Parent::default());
    let child = |number| Gc::new(Child(number, Gc::downgrade(&parent)));
    parent.1.replace((0..3).map(child).collect());
    assert_eq!(Format::Json.copy(&parent).1.borrow().len(), 3);
}

#[test]
fn a_set_of_dead_weaks_keeps_its_size() {
    let targets = [1_u8, 2, 3].map(Gc::new);
    let set = HashSet::from(targets.each_ref().map(|it| ById(Gc::downgrade(it))));
    for format in each(&[Format::Json, Format::Bincode]) {
        let (_first, copy) = format.copy(&(targets[0].clone(), set.clone()));
        assert_eq!(copy.len(), 3);
        assert_eq!(copy.iter().filter_map(|weak| weak.upgrade()).count(), 1);
    }
}

#[test]
fn a_key_that_panics_on_a_cycle_is_an_error() {
    #[derive(Trace, Deserialize)]
    struct List(Option<Gc<List>>);

    keyed_by!(List, |list| {
        let mut rest = std::iter::successors(Some(list), |list| list.0.as_deref());
        assert!(rest.nth(9).is_none(), "it never ends");
        list.0.is_some()
    });

    let document = Format::Json.version_1([0], [(0, 0)]);
    Format::Json.assert_refused(
        Format::Json.read::<HashSet<Gc<List>>>(&document),
        "follows a cycle",
    );
    assert_heap_is_empty();
}

thread_local! {
    static KEPT: RefCell<Vec<Gc<Sign>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Trace, Serialize, Deserialize)]
struct Sign(Gc<Town>);

/// A handle that is kept outside the graph could be lending a town's first value.
#[test]
fn no_value_is_replaced_while_a_handle_outside_the_graph_leads_to_it() {
    #[derive(Deserialize)]
    #[serde(from = "Gc<Sign>")]
    struct Keeper;

    impl From<Gc<Sign>> for Keeper {
        fn from(sign: Gc<Sign>) -> Keeper {
            KEPT.with_borrow_mut(|kept| kept.push(sign));
            Keeper
        }
    }

    let outcome = Format::Json.convert::<Keeper>(&Gc::new(Sign(ring(2).remove(0))));
    Format::Json.assert_refused(outcome, "kept outside the graph");
    assert!(KEPT.take()[0].0.roads.borrow().is_empty());
    assert_heap_is_empty();
}

/// Its handles are traced, but its body may be borrowing through them.
#[test]
fn no_value_is_replaced_while_a_suspended_future_leads_to_it() {
    #[derive(Trace, Serialize, Deserialize)]
    struct Peer {
        name: String,
        peers: RefCell<HashSet<Gc<Peer>>>,
        watch: RefCell<Option<Watch>>,
    }
    keyed_by!(Peer, |peer| peer.name.clone());

    #[derive(Trace, Serialize, Deserialize)]
    #[serde(from = "Gc<Peer>")]
    struct Watch(Gc<Peer>, #[serde(skip)] Option<gc::TracedFuture<()>>);

    impl From<Gc<Peer>> for Watch {
        fn from(peer: Gc<Peer>) -> Watch {
            let mut task = gc::future!([peer], async {
                let name = Gc::try_deref(peer).map(|peer| peer.name.as_str());
                std::future::pending::<()>().await;
                assert_ne!(name, Some(""));
            });
            let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
            assert!(std::pin::Pin::new(&mut task).poll(context).is_pending());
            Watch(peer, Some(task))
        }
    }

    let document = r#"{"format_version": 1, "root": 0, "table": [
        [0, {"name": "first", "peers": [0], "watch": 0}]
    ]}"#;
    let outcome = Format::Json.read::<Gc<Peer>>(document.as_bytes());
    Format::Json.assert_refused(outcome, "suspended future");
    assert_heap_is_empty();
}
