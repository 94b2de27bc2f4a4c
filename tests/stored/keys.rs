//! Handles as the keys of sets and maps.

use crate::formats::{ALL, Format, assert_heap_is_empty, each, size};
use crate::models::keyed_by;
use crate::support::on_small_stack;
use gc::{ById, Gc, Trace, Weak};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};

#[derive(Trace, Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Term {
    symbol: Gc<u8>,
    parts: BTreeSet<Gc<Term>>,
}

fn term<const N: usize>(symbol: u8, parts: [&Gc<Term>; N]) -> Gc<Term> {
    let parts = parts.into_iter().cloned().collect();
    Gc::new(Term {
        symbol: Gc::new(symbol),
        parts,
    })
}

#[derive(Trace, Serialize, Deserialize, Debug, PartialEq)]
struct Index {
    set: HashSet<Gc<Term>>,
    map: BTreeMap<Gc<Term>, Gc<Term>>,
    counts: HashMap<Gc<u8>, u8>,
    pairs: HashSet<(u8, Gc<Term>)>,
    slices: BTreeSet<Gc<[Gc<Term>]>>,
}

#[test]
fn keys_that_are_not_on_a_cycle_are_read_however_deep_they_look() {
    gc::configure(|config| config.stress = true);
    for format in each(ALL) {
        let (a, b) = (term(1, []), term(2, []));
        let (ab, ba) = (term(0, [&a, &b]), term(0, [&term(2, [&a]), &b]));
        let index = Gc::new(Index {
            set: [ab.clone(), ba.clone(), a.clone()].into(),
            map: [(ba.clone(), a.clone()), (ab.clone(), b.clone())].into(),
            counts: [(a.symbol.clone(), 1), (b.symbol.clone(), 2)].into(),
            pairs: [(1, ab.clone()), (1, ba.clone())].into(),
            slices: [[a.clone(), b].into(), [ab.clone()].into()].into(),
        });
        let copy = format.copy(&index);
        assert_eq!(copy, index);
        assert!(Gc::ptr_eq(copy.set.get(&a).unwrap(), &copy.map[&ba]));

        let heap = format.copy(&BinaryHeap::from([ab.clone(), a.clone(), ba]));
        assert_eq!((heap.len(), heap.peek()), (3, Some(&a)));
    }
    assert_heap_is_empty();
}

/// It is compared by its number alone.
#[derive(Trace, Serialize, Deserialize, Default)]
struct Peer {
    number: u32,
    peers: RefCell<BTreeSet<Gc<Peer>>>,
    parent: RefCell<Weak<Peer>>,
}

keyed_by!(Peer, |peer| peer.number);

fn peer(number: u32) -> Gc<Peer> {
    Gc::new(Peer {
        number,
        ..Peer::default()
    })
}

fn clique(size: u32) -> Gc<Peer> {
    let all = BTreeSet::from_iter((0..size).map(peer));
    for member in &all {
        member.peers.replace(all.clone());
    }
    all.first().unwrap().clone()
}

#[test]
fn a_deep_tree_of_sets_with_weak_parents_is_read_from_any_node_on_a_small_stack() {
    on_small_stack(|| {
        let mut spine = vec![peer(0)];
        for level in 0..size(10_000) as u32 {
            let children = [peer(2 * level + 1), peer(2 * level + 2)];
            for child in &children {
                child.parent.replace(Gc::downgrade(&spine[level as usize]));
            }
            spine[level as usize].peers.replace(children.clone().into());
            spine.push(children[1].clone());
        }
        for format in each(&[Format::Json, Format::Bincode]) {
            let [leaf, root] = format.copy(&[spine[size(10_000)].clone(), spine[0].clone()]);
            let below = |node: &Gc<Peer>| node.peers.borrow().last().cloned();
            let path = Vec::from_iter(std::iter::successors(Some(root), below));
            assert!(path.len() == spine.len() && Gc::ptr_eq(&path[size(10_000)], &leaf));
        }
    });
}

#[test]
fn every_member_of_a_clique_has_all_the_others() {
    for (format, members) in each(ALL).flat_map(|format| [(format, 1), (format, 4)]) {
        let copy = format.copy(&clique(members));
        for peer in &*copy.peers.borrow() {
            let peers = peer.peers.borrow();
            assert!(peers.iter().map(|peer| peer.number).eq(0..members));
            assert!(Gc::ptr_eq(peers.first().unwrap(), &copy));
        }
    }
    assert_heap_is_empty();
}

#[derive(Trace, Deserialize)]
struct PeerById {
    #[allow(dead_code)]
    number: u32,
    peers: HashSet<ById<Gc<PeerById>>>,
    #[allow(dead_code)]
    parent: Weak<PeerById>,
}

#[test]
fn a_document_still_opens_once_its_keys_are_by_id() {
    for format in each(ALL).filter(|format| *format != Format::NamedRon) {
        let copy: Gc<PeerById> = format.convert(&clique(3)).unwrap();
        assert_eq!(copy.peers.len(), 3);
        assert!(
            copy.peers
                .iter()
                .all(|peer| peer.0.peers.contains(&ById(copy.clone())))
        );
    }
}

#[derive(Trace, Serialize, Deserialize, Default)]
struct Maps {
    objects: HashMap<ById<Gc<RefCell<Maps>>>, u8>,
    slices: BTreeMap<ById<Gc<[u8]>>, u8>,
    texts: BTreeMap<ById<Gc<str>>, u8>,
    weaks: BTreeMap<ById<Weak<RefCell<Maps>>>, u8>,
}

#[test]
fn by_id_keys_of_every_kind_work_on_a_cycle() {
    for format in each(ALL) {
        let maps = Gc::new(RefCell::new(Maps::default()));
        let dead = || ById(Gc::downgrade(&Gc::new(RefCell::default())));
        maps.replace(Maps {
            objects: [(ById(maps.clone()), 1)].into(),
            slices: [(ById([7].into()), 2), (ById([7].into()), 2)].into(),
            texts: [(ById("same".into()), 3), (ById("same".into()), 3)].into(),
            weaks: [(ById(Gc::downgrade(&maps)), 4), (dead(), 5), (dead(), 5)].into(),
        });
        let copy = format.copy(&maps);
        let read = copy.borrow();
        assert_eq!(read.objects[&ById(copy.clone())], 1);
        assert_eq!(
            Vec::from_iter(read.slices.keys().map(|key| key.0[0])),
            [7, 7]
        );
        assert_eq!(
            Vec::from_iter(read.texts.keys().map(|key| &*key.0)),
            ["same"; 2]
        );
        assert_eq!(read.weaks[&ById(Gc::downgrade(&copy))], 4);
        assert_eq!(read.weaks.len(), 3);
    }
    assert_heap_is_empty();
}

#[test]
fn by_id_keys_work_inside_a_tagged_variant() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Scores { of: BTreeMap<ById<Gc<u8>>, Gc<u8>> },
    }

    for format in each(&[Format::Json, Format::Cbor, Format::Toml]) {
        let seven = Gc::new(7);
        let of = [(ById(seven.clone()), seven)].into();
        let Tagged::Scores { of } = format.copy(&Tagged::Scores { of });
        let (ById(key), value) = of.first_key_value().unwrap();
        assert!(**key == 7 && Gc::ptr_eq(key, value));
    }
}
