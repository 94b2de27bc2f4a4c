//! Tasks on tokio's multi-threaded runtime run Lox scripts, in one interpreter that they all share.
//!
//! A task may move to another thread at each `.await`, so it cannot hold the VM. It holds an `Isolate`.

#![allow(
    dead_code,
    unused_imports,
    reason = "only the `lox` command uses some of the VM"
)]

mod code;
mod compiler;
mod error;
mod fields;
mod heap;
mod object;
mod scanner;
mod strings;
mod value;
mod vm;

use gc::Isolate;
use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use tokio::task::JoinSet;
use vm::Vm;

type Error = Box<dyn std::error::Error + Send + Sync>;

const VISITORS: usize = 100;

/// Each visit leaves a dead cycle behind.
const SITE: &str = "
    class Visit {}
    var visits = 0;
    fun visit() {
        var record = Visit();
        record.itself = record;
        visits = visits + 1;
        print visits;
    }";

/// What the VM has printed since it was last asked.
#[derive(Clone, Default)]
struct Printed(Rc<RefCell<Vec<u8>>>);

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// It is not `Send`, and never leaves the isolate's thread.
struct Interpreter {
    vm: Vm<Printed>,
    printed: Printed,
}

impl Interpreter {
    fn new() -> Interpreter {
        let printed = Printed::default();
        let vm = Vm::new(printed.clone()).expect("the heap has no limit");
        Interpreter { vm, printed }
    }

    fn run(&mut self, script: &str) -> Result<String, Error> {
        let result = self.vm.interpret(script.as_bytes());
        let printed = self.printed.0.take();
        result?;
        Ok(String::from_utf8(printed)?)
    }
}

/// Returns what the script prints.
async fn run(lox: &Isolate<Interpreter>, script: &'static str) -> Result<String, Error> {
    lox.call(|interpreter| interpreter.run(script)).await?
}

/// Returns what each visitor was told.
async fn serve_visitors() -> Result<Vec<String>, Error> {
    let lox = Arc::new(Isolate::spawn(Interpreter::new));
    run(&lox, SITE).await?;
    let mut visitors = JoinSet::new();
    for _ in 0..VISITORS {
        let lox = lox.clone();
        visitors.spawn(async move { run(&lox, "visit();").await });
    }
    visitors.join_all().await.into_iter().collect()
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    for answer in serve_visitors().await? {
        print!("You are visitor {answer}");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn each_visitor_gets_a_number_of_its_own() {
    let mut answers = serve_visitors().await.unwrap();
    answers.sort_by_key(|answer| answer.trim().parse::<usize>().unwrap());
    assert_eq!(
        answers,
        Vec::from_iter((1..=VISITORS).map(|number| format!("{number}\n")))
    );
}
