//! Random programs, checked against an oracle that knows only the contract.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer or a different run.

mod machine;
mod regressions;

use machine::milestones::Milestone;
use machine::{INSTRUCTION_BYTES, Program};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::cell::RefCell;
use std::collections::BTreeMap;

const CASES: u32 = 400;
const LONGEST_PROGRAM: usize = if cfg!(miri) { 12 } else { 160 };

fn config() -> Config {
    let mut config = Config::default();
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = if cfg!(miri) { 3 } else { CASES };
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config.failure_persistence = None;
    config.max_shrink_iters = 20_000;
    config
}

#[test]
fn random_programs_keep_the_contract() {
    let instruction = any::<[u8; INSTRUCTION_BYTES]>;
    let programs = (instruction(), vec(instruction(), 0..LONGEST_PROGRAM));
    let decode =
        |(header, ops): (_, Vec<_>)| Program::decode([vec![header], ops].concat().as_flattened());
    let reached = RefCell::new(BTreeMap::<Milestone, u32>::new());
    let outcome = TestRunner::new(config()).run(&programs, |bytes| {
        for milestone in machine::run(decode(bytes)).map_err(TestCaseError::fail)? {
            *reached.borrow_mut().entry(milestone).or_default() += 1;
        }
        Ok(())
    });
    match outcome {
        Ok(()) => {}
        Err(TestError::Fail(fault, bytes)) => panic!("{fault}\n{}", decode(bytes)),
        Err(TestError::Abort(reason)) => panic!("{reason}"),
    }
    let reached = reached.into_inner();
    println!("programs that reached each milestone: {reached:?}");
    for milestone in [
        Milestone::FinalizerInAnAllocation,
        Milestone::AutomaticLookFreesTheOld,
        Milestone::YoungCollectionDuringASweep,
        Milestone::CollectionInAnUpgrade,
    ] {
        let is_short = config().cases < CASES || cfg!(miri);
        assert!(
            is_short || reached.contains_key(&milestone),
            "no program reached {milestone:?}"
        );
    }
}
