//! Pacing sees the buffers that values own. They are reserved but not touched, so they cost little.

use crate::support::*;
use gc::{ExternalBytes, Gc, Trace};
use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

const MIB: usize = 1 << 20;

#[derive(Trace)]
struct Owner<B> {
    this: Link<Owner<B>>,
    buffer: RefCell<Option<B>>,
    /// Counts the owners that exist.
    alive: std::rc::Rc<()>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Filled {
    AtOnce,
    AfterAllocation,
    WhenOld,
}

/// The most dead cycles with a buffer that there are at once, of 3,000, beside 100,000 live objects.
fn most_garbage<B: Trace + 'static>(buffer: fn() -> B, filled: Filled, window: usize) -> usize {
    let run = move || {
        let _graph = ring(100_000);
        let alive = std::rc::Rc::new(());
        let (mut recent, mut most) = (VecDeque::new(), 0);
        for _ in 0..3000 {
            let first = (filled == Filled::AtOnce).then(buffer);
            let owner = Gc::new(Owner {
                this: None.into(),
                buffer: first.into(),
                alive: alive.clone(),
            });
            link(&owner.this, &owner);
            if filled == Filled::AfterAllocation {
                owner.buffer.replace(Some(buffer()));
            }
            recent.push_back(owner.clone());
            drop(owner);
            if filled == Filled::WhenOld {
                gc::collect_young();
            }
            if recent.len() > window {
                recent
                    .pop_front()
                    .unwrap()
                    .buffer
                    .borrow_mut()
                    .get_or_insert_with(buffer);
            }
            most = most.max(std::rc::Rc::strong_count(&alive) - 1 - recent.len());
        }
        most
    };
    std::thread::spawn(run).join().unwrap()
}

fn megabyte() -> Vec<u8> {
    Vec::with_capacity(MIB)
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn buffers_of_each_kind_bring_collections_sooner() {
    let most = [
        most_garbage(megabyte, Filled::AtOnce, 0),
        most_garbage(|| String::with_capacity(MIB), Filled::AtOnce, 0),
        most_garbage(|| vec![0_u8; MIB].into_boxed_slice(), Filled::AtOnce, 0),
        most_garbage(
            || HashMap::<u64, [u8; 4096]>::with_capacity(256),
            Filled::AtOnce,
            0,
        ),
        most_garbage(|| ExternalBytes::new(MIB), Filled::AtOnce, 0),
    ];
    assert!(most.iter().all(|&cycles| cycles < 24), "{most:?}");
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn buffers_that_allocation_cannot_see_level_off() {
    let most = [
        most_garbage(megabyte, Filled::AfterAllocation, 0),
        most_garbage(|| vec![megabyte()], Filled::AtOnce, 0),
        most_garbage(megabyte, Filled::AtOnce, 20),
        most_garbage(megabyte, Filled::AfterAllocation, 20),
        most_garbage(megabyte, Filled::WhenOld, 20),
    ];
    assert!(most.iter().all(|&cycles| cycles < 200), "{most:?}");
}
