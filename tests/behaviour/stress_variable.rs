//! `GC_STRESS`. The variable is read once, so each value gets a process of its own.

use crate::support::*;
use std::process::Command;

#[test]
#[ignore = "the next test runs it"]
fn print_each_threads_behaviour() {
    let observe = || {
        drop(ring(2));
        let _next = node(0);
        (live() == 1, gc::config().stress)
    };
    let (first, second) = (observe(), std::thread::spawn(observe).join().unwrap());
    gc::configure(|config| config.stress = false);
    gc::collect();
    println!("{:?}", [first, second, observe()]);
}

#[test]
#[cfg_attr(miri, ignore = "it starts processes")]
fn the_variable_turns_on_stress_for_every_thread_only_with_the_feature() {
    for value in [Some("1"), Some("0"), Some(""), None] {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["print_each_threads_behaviour", "--ignored", "--nocapture"])
            .env_remove("GC_STRESS")
            .envs(value.map(|value| ("GC_STRESS", value)))
            .output()
            .unwrap();
        let is_on = cfg!(feature = "env") && value == Some("1");
        let expected = format!("{:?}", [(is_on, is_on), (is_on, is_on), (false, false)]);
        assert_mentions(&String::from_utf8(output.stdout).unwrap(), &[&expected]);
    }
}
