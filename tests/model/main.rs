//! Random programs, checked against an oracle that knows only the contract.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer or a different run.

mod machine;
mod regressions;

use machine::{INSTRUCTION_BYTES, Program};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

fn config() -> Config {
    let mut config = Config::default();
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 400;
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
    let programs = (instruction(), vec(instruction(), 0..160));
    let decode =
        |(header, ops): (_, Vec<_>)| Program::decode([vec![header], ops].concat().as_flattened());
    let outcome = TestRunner::new(config()).run(&programs, |bytes| {
        machine::run(decode(bytes)).map_err(TestCaseError::fail)
    });
    match outcome {
        Ok(()) => {}
        Err(TestError::Fail(fault, bytes)) => panic!("{fault}\n{}", decode(bytes)),
        Err(TestError::Abort(reason)) => panic!("{reason}"),
    }
}
