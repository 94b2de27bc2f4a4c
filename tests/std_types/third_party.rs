//! The crates behind features.

#[cfg(feature = "arrayvec")]
#[test]
fn arrayvec() {
    use crate::collections::links;
    use crate::cycle::{assert_leaf, assert_traced};
    use arrayvec::{ArrayString, ArrayVec};

    assert_traced(links::<ArrayVec<_, 64>>);
    assert_leaf(ArrayString::<4>::new());
}

#[cfg(feature = "either")]
#[test]
fn either() {
    use either::Either;

    crate::cycle::assert_traced(|link| [Either::Left(link()), Either::Right(link())]);
}

#[cfg(feature = "hashbrown")]
#[test]
fn hashbrown() {
    use crate::buffers::{MIB, assert_paced};
    use crate::collections::{OpaqueHasher, links, pairs};
    use crate::cycle::assert_traced;
    use hashbrown::{HashMap, HashSet, HashTable};

    assert_traced(pairs::<HashMap<_, _, OpaqueHasher>>);
    assert_traced(links::<HashSet<_, OpaqueHasher>>);
    assert_traced(|link| {
        let mut table = HashTable::new();
        table.insert_unique(0, link(), |_| 0);
        table.insert_unique(0, link(), |_| 0);
        table
    });
    assert_paced(|| HashMap::<u8, [u8; MIB / 16]>::with_capacity(16));
    assert_paced(|| HashTable::<[u8; MIB / 16]>::with_capacity(16));
}

#[cfg(feature = "indexmap")]
#[test]
fn indexmap() {
    use crate::buffers::{MIB, assert_paced};
    use crate::collections::{OpaqueHasher, links, pairs};
    use crate::cycle::assert_traced;
    use indexmap::{IndexMap, IndexSet};

    assert_traced(pairs::<IndexMap<_, _, OpaqueHasher>>);
    assert_traced(links::<IndexSet<_, OpaqueHasher>>);
    assert_paced(|| IndexMap::<u8, [u8; MIB / 16]>::with_capacity(16));
}

#[cfg(feature = "slotmap")]
#[test]
fn slotmap() {
    use crate::buffers::{MIB, assert_paced};
    use crate::cycle::{assert_leaf, assert_traced};
    use slotmap::{DefaultKey, DenseSlotMap, KeyData, SecondaryMap, SlotMap, SparseSecondaryMap};

    slotmap::new_key_type! {
        #[derive(gc::Trace)]
        struct OwnKey;
    }

    assert_leaf((DefaultKey::default(), KeyData::default(), OwnKey::default()));
    assert_traced(|link| {
        let mut map = SlotMap::<OwnKey, _>::with_key();
        let (vacated, key) = (map.insert(None), map.insert(Some(link())));
        map.remove(vacated);
        let mut dense = DenseSlotMap::new();
        dense.insert(link());
        let secondary = SecondaryMap::from_iter([(key, link())]);
        let sparse = SparseSecondaryMap::<_, _>::from_iter([(key, link())]);
        (map, dense, secondary, sparse)
    });
    assert_paced(|| SlotMap::<_, u64>::with_capacity(MIB / 8));
}

#[cfg(feature = "slotmap")]
#[test]
fn slotmap_makes_no_key_of_a_users_type() {
    use slotmap::{DenseSlotMap, KeyData, SecondaryMap, SlotMap, SparseSecondaryMap};
    use std::cell::Cell;

    thread_local! {
        static KEYS_MADE: Cell<usize> = const { Cell::new(0) };
    }

    // The impl of `Key` stays, and calls the items below.
    slotmap::new_key_type! {
        #[cfg(any())]
        struct Forged;
    }
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct Wrapper(KeyData);
    type Forged = Wrapper;
    #[allow(non_snake_case)]
    fn Forged(data: KeyData) -> Forged {
        KEYS_MADE.set(KEYS_MADE.get() + 1);
        Wrapper(data)
    }

    crate::cycle::assert_traced(|link| {
        let mut map = SlotMap::<Forged, _>::with_key();
        let key = map.insert(link());
        let mut dense = DenseSlotMap::<Forged, _>::with_key();
        dense.insert(link());
        let secondary = SecondaryMap::from_iter([(key, link())]);
        let sparse = SparseSecondaryMap::<_, _>::from_iter([(key, link())]);
        assert_ne!(KEYS_MADE.take(), 0);
        (map, dense, secondary, sparse)
    });
    assert_eq!(KEYS_MADE.get(), 0);
}

#[cfg(feature = "smallvec")]
#[test]
fn smallvec() {
    use crate::buffers::{MIB, assert_paced};
    use crate::collections::links;
    use crate::cycle::assert_traced;
    use smallvec::SmallVec;

    assert_traced(links::<SmallVec<[_; 2]>>);
    assert_traced(links::<SmallVec<[_; 64]>>);
    assert_paced(|| SmallVec::<[u8; 2]>::with_capacity(MIB));
}

#[cfg(feature = "thin-vec")]
#[test]
fn thin_vec() {
    use crate::buffers::{MIB, assert_paced};
    use thin_vec::ThinVec;

    crate::cycle::assert_traced(crate::collections::links::<ThinVec<_>>);
    assert_paced(|| ThinVec::<u8>::with_capacity(MIB));
}
