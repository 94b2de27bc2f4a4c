//! The buffers that values own bring collections forward.

use gc::{Gc, Trace};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CString, OsString};
use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

pub const MIB: usize = 1 << 20;

type Chunk = [u8; MIB / 16];

/// Asserts that dead cycles do not pile up when each owns a value of a mebibyte or more. The
/// objects themselves are far too small and too few to start a collection.
#[track_caller]
pub fn assert_paced<T: Trace + 'static>(large_value: impl Fn() -> T) {
    #[derive(Trace)]
    struct Owner<T>(RefCell<Option<Gc<Self>>>, T);

    for _ in 0..80 {
        let owner = Gc::new(Owner(RefCell::new(None), large_value()));
        owner.0.replace(Some(owner.clone()));
        assert!(gc::stats().live_objects < 64, "the buffers went unseen");
    }
    gc::collect();
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn strings() {
    assert_paced(|| String::with_capacity(MIB));
    assert_paced(|| OsString::with_capacity(MIB));
    assert_paced(|| PathBuf::with_capacity(MIB));
    assert_paced(|| CString::new(vec![1; MIB]).unwrap());
    assert_paced(|| Cow::<str>::Owned(String::with_capacity(MIB)));
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn collections() {
    assert_paced(|| Vec::<u8>::with_capacity(MIB));
    assert_paced(|| VecDeque::<u8>::with_capacity(MIB));
    assert_paced(|| BinaryHeap::<u8>::with_capacity(MIB));
    assert_paced(|| HashSet::<Chunk>::with_capacity(16));
    assert_paced(|| HashMap::<u8, Chunk>::with_capacity(16));
    assert_paced(|| {
        (0..16)
            .map(|byte| [byte; MIB / 16])
            .collect::<LinkedList<Chunk>>()
    });
    assert_paced(|| {
        (0..=255)
            .map(|byte| [byte; MIB / 256])
            .collect::<BTreeSet<_>>()
    });
    assert_paced(|| {
        (0..=255)
            .map(|key| (key, [0_u8; MIB / 256]))
            .collect::<BTreeMap<u8, _>>()
    });
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn boxes_and_buffered_streams() {
    assert_paced(|| vec![0_u8; MIB].into_boxed_slice());
    assert_paced(|| BufReader::with_capacity(MIB, io::empty()));
    assert_paced(|| BufWriter::with_capacity(MIB, io::sink()));
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn buffers_inside_other_values() {
    let buffer = || Vec::<u8>::with_capacity(MIB);
    assert_paced(|| (1, [Some(RefCell::new(buffer()))]));
    assert_paced(|| Mutex::new(buffer()));
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn shared_payloads() {
    assert_paced(|| Rc::<[u8]>::from(vec![0; MIB]));
    assert_paced(|| Arc::<str>::from(" ".repeat(MIB)));
}

fn size_in_snapshot<T: Trace + 'static>(value: T) -> usize {
    let object = Gc::new(value);
    let snapshot = gc::inspect::snapshot();
    snapshot.object(Gc::id(&object)).unwrap().owned_bytes()
}

#[test]
fn each_owner_counts_its_part_of_a_shared_payload() {
    let payload = Rc::<[u8]>::from([0; 40]);
    assert_eq!(size_in_snapshot(payload.clone()), 20);
    assert_eq!(size_in_snapshot(payload), 40);
}

#[test]
#[cfg_attr(miri, ignore = "it opens files")]
fn dead_cycles_keep_few_files_open() {
    #[derive(Trace)]
    struct Owner(RefCell<Option<Gc<Self>>>, File);

    let open = || File::open(std::env::current_exe().unwrap()).unwrap();
    for _ in 0..2000 {
        let owner = Gc::new(Owner(RefCell::new(None), open()));
        owner.0.replace(Some(owner.clone()));
        assert!(gc::stats().live_objects < 200, "the files went unseen");
    }
    assert_eq!(size_in_snapshot(open()), 0);
}
