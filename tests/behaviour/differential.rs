//! The same random acyclic programs, on `Rc` and on `Gc`, give the same results and drop order.

use crate::support::sized;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Each picks among the handles that the program holds.
#[derive(Clone, Copy, Debug)]
struct Picks(usize, usize);

#[derive(Clone, Copy, Debug)]
enum Op {
    New,
    NewCyclic,
    Clone,
    Drop,
    Adopt,
    Disown,
    Downgrade,
    Upgrade,
    CloneWeak,
    DropWeak,
    TryUnwrap,
    IntoInner,
    UnwrapOrClone,
    GetMut,
    MakeMut,
    ThroughRaw,
    Compare,
    CompareValues,
    CompareFloats,
    Collect,
}

const OPS: &[Op] = {
    use Op::*;
    &[
        New,
        New,
        NewCyclic,
        Clone,
        Clone,
        Drop,
        Drop,
        Adopt,
        Adopt,
        Adopt,
        Disown,
        Downgrade,
        Upgrade,
        CloneWeak,
        DropWeak,
        TryUnwrap,
        IntoInner,
        UnwrapOrClone,
        GetMut,
        MakeMut,
        ThroughRaw,
        Compare,
        CompareValues,
        CompareValues,
        CompareFloats,
        Collect,
    ]
};

macro_rules! interpreter {
    ($module:ident, $Strong:path, $Weak:path $(, #[$skip:meta])?) => {
        mod $module {
            use super::{Op, Picks};
            use std::cell::RefCell;
            use std::cmp::Ordering;
            use {$Strong as Strong, $Weak as Weak};

            thread_local!(static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

            fn log(event: impl std::fmt::Debug) {
                LOG.with_borrow_mut(|log| log.push(format!("{event:?}")));
            }

            /// A child has a lower rank than its parent, so there are no cycles.
            #[derive(gc::Trace, Debug)]
            $(#[$skip])?
            struct Item {
                rank: usize,
                edits: usize,
                this: Weak<Item>,
                children: RefCell<Vec<Strong<Item>>>,
            }

            impl Clone for Item {
                fn clone(&self) -> Item {
                    log(("clone", self.rank));
                    Item { this: self.this.clone(), children: self.children.clone(), ..*self }
                }
            }

            // Each comparison is logged, so that one which `Rc` skips or makes must be skipped or made.
            impl PartialEq for Item {
                fn eq(&self, other: &Item) -> bool {
                    log(("eq", self.rank, other.rank));
                    self.edits == other.edits && self.children == other.children
                }
            }

            impl Eq for Item {}

            impl PartialOrd for Item {
                fn partial_cmp(&self, other: &Item) -> Option<Ordering> {
                    Some(self.cmp(other))
                }

                fn lt(&self, other: &Item) -> bool {
                    log("lt");
                    self.cmp(other).is_lt()
                }
            }

            impl Ord for Item {
                fn cmp(&self, other: &Item) -> Ordering {
                    log(("cmp", self.rank, other.rank));
                    self.edits.cmp(&other.edits).then_with(|| self.children.cmp(&other.children))
                }
            }

            fn compare<T: PartialOrd + ?Sized>(a: &Strong<T>, b: &Strong<T>) {
                log([a == b, a != b, a < b, a <= b, a > b, a >= b]);
                log(a.partial_cmp(b));
            }

            impl Drop for Item {
                fn drop(&mut self) {
                    log(("drop", self.rank, self.edits, self.this.strong_count(), self.this.weak_count()));
                }
            }

            fn apply(op: Op, Picks(a, b): Picks, rank: usize, strong: &mut Vec<Strong<Item>>, weak: &mut Vec<Weak<Item>>) -> Option<()> {
                let item = |this| Item { rank, edits: 0, this, children: RefCell::default() };
                let (first, second) = (a.checked_rem(strong.len()), b.checked_rem(strong.len()));
                let some_weak = a.checked_rem(weak.len());
                match op {
                    Op::New => strong.push(Strong::new(item(Weak::new()))),
                    Op::NewCyclic => strong.push(Strong::new_cyclic(|this| {
                        log((this.strong_count(), this.weak_count(), this.upgrade().is_some()));
                        item(this.clone())
                    })),
                    Op::Clone => strong.push(strong[first?].clone()),
                    Op::Drop => drop(strong.remove(first?)),
                    Op::Adopt if strong[first?].rank > strong[second?].rank => {
                        let parent = strong[first?].clone();
                        parent.children.borrow_mut().push(strong.remove(second?));
                    }
                    Op::Adopt => {}
                    Op::Disown => {
                        let child = strong[first?].children.borrow_mut().pop();
                        strong.extend(child);
                    }
                    Op::Downgrade => weak.push(Strong::downgrade(&strong[first?])),
                    Op::Upgrade => strong.extend(weak[some_weak?].upgrade()),
                    Op::CloneWeak => weak.push(weak[some_weak?].clone()),
                    Op::DropWeak => drop(weak.remove(some_weak?)),
                    Op::TryUnwrap => log(Strong::try_unwrap(strong.remove(first?))),
                    Op::IntoInner => log(Strong::into_inner(strong.remove(first?))),
                    Op::UnwrapOrClone => log(Strong::unwrap_or_clone(strong.remove(first?))),
                    Op::GetMut => log(Strong::get_mut(&mut strong[first?]).map(|item| item.edits += 1)),
                    Op::MakeMut => Strong::make_mut(&mut strong[first?]).edits += 1,
                    Op::ThroughRaw => {
                        let raw = Strong::into_raw(strong.remove(first?));
                        // SAFETY: three counts are owned in all, and each is given up once.
                        unsafe {
                            Strong::increment_strong_count(raw);
                            Strong::increment_strong_count(raw);
                            strong.extend([Strong::from_raw(raw), Strong::from_raw(raw)]);
                            Strong::decrement_strong_count(raw);
                            weak.push(Weak::from_raw(Strong::downgrade(&strong[0]).into_raw()));
                        }
                    }
                    Op::CompareValues => {
                        compare(&strong[first?], &strong[second?]);
                        log(strong[first?].cmp(&strong[second?]));
                    }
                    Op::CompareFloats => {
                        let floats = [f64::NAN, 0.0, -0.0, 1.0].map(Strong::new);
                        compare(&floats[a % 4], &floats[b % 4]);
                        let slices = floats.map(|float| Strong::<[f64]>::from([*float]));
                        compare(&slices[a % 4], &slices[b % 4]);
                    }
                    Op::Compare => {
                        log(Strong::ptr_eq(&strong[first?], &strong[second?]));
                        log(weak[some_weak?].ptr_eq(&strong[second?].this));
                    }
                    Op::Collect if b % 2 == 0 => log(gc::collect().objects_freed),
                    Op::Collect => log(gc::collect_young().objects_freed),
                }
                Some(())
            }

            pub fn run(program: &[(Op, Picks)]) -> Vec<String> {
                let (mut strong, mut weak) = (Vec::new(), Vec::new());
                for (rank, &(op, picks)) in program.iter().enumerate() {
                    apply(op, picks, rank, &mut strong, &mut weak);
                    log(Vec::from_iter(strong.iter().map(|each| (Strong::strong_count(each), Strong::weak_count(each)))));
                    log(Vec::from_iter(weak.iter().map(|each| (each.strong_count(), each.weak_count()))));
                }
                drop(strong);
                LOG.take()
            }
        }
    };
}

interpreter!(on_rc, std::rc::Rc, std::rc::Weak, #[trace(skip)]);
interpreter!(on_gc, gc::Gc, gc::Weak);

fn program() -> impl Strategy<Value = Vec<(Op, Picks)>> {
    let picks = (0..64_usize, 0..64_usize).prop_map(|(a, b)| Picks(a, b));
    prop::collection::vec(
        (prop::sample::select(OPS), picks),
        sized(0, 15)..sized(120, 20),
    )
}

proptest! {
    #![proptest_config(Config { cases: sized(500, 2) as u32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn gc_behaves_as_rc_does(program in program(), stress: bool) {
        gc::configure(|config| config.stress = stress);
        prop_assert_eq!(on_gc::run(&program), on_rc::run(&program));
        prop_assert_eq!(gc::stats().live_objects, 0);
    }
}
