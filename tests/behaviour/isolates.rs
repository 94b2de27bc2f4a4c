//! A heap that other threads call.

use crate::support::*;
use gc::{Gc, Isolate, IsolateError, Reply, Trace};
use static_assertions::assert_impl_all;
use std::pin::pin;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Duration;

assert_impl_all!(Isolate<Gc<u8>>: Send, Sync);
assert_impl_all!(Reply<std::cell::Cell<u8>>: Send, Sync, Unpin);
assert_impl_all!(IsolateError: std::error::Error, Send, Sync);

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Signal(mpsc::Sender<()>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

fn signal() -> (Waker, mpsc::Receiver<()>) {
    let (sender, woken) = mpsc::channel();
    (Arc::new(Signal(sender)).into(), woken)
}

fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, (waker, woken)) = (pin!(future), signal());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => woken.recv_timeout(PATIENCE).unwrap(),
        }
    }
}

/// Keeps the isolate busy until the result is dropped.
fn hold_up<T: 'static>(isolate: &Isolate<T>) -> mpsc::Sender<()> {
    let (gate, opened) = mpsc::channel();
    isolate.call(move |_| _ = opened.recv());
    gate
}

/// A cycle that says when it is freed.
fn watched_cycle() -> (impl FnOnce() -> Gc<Actor> + Send, mpsc::Receiver<()>) {
    let (sender, freed) = mpsc::channel();
    (move || join([actor(move |_| _ = sender.send(()))]), freed)
}

#[derive(Trace, Debug)]
struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("the bomb");
    }
}

#[test]
fn many_callers_each_see_their_calls_run_in_order() {
    let calls = sized(500, 5);
    let isolate = Isolate::spawn(|| [(); 8].map(|()| ring(1)));
    thread::scope(|scope| {
        for caller in 0..8 {
            let isolate = &isolate;
            scope.spawn(move || {
                let swap = |value| {
                    isolate
                        .call(move |nodes| std::mem::replace(&mut nodes[caller], node(value)).value)
                };
                for (before, reply) in Vec::from_iter((1..=calls).map(swap))
                    .into_iter()
                    .enumerate()
                {
                    let result = if caller % 2 == 0 {
                        reply.wait()
                    } else {
                        block_on(reply)
                    };
                    assert_eq!(result.unwrap(), before);
                }
            });
        }
    });
    isolate.join().unwrap();
}

#[test]
fn the_task_that_polled_last_is_woken() {
    let isolate = Isolate::spawn(|| 5);
    let gate = hold_up(&isolate);
    let mut reply = pin!(isolate.call(|five| *five));
    let [(first, first_woken), (last, last_woken)] = [signal(), signal()];
    for waker in [&first, &last] {
        assert!(
            reply
                .as_mut()
                .poll(&mut Context::from_waker(waker))
                .is_pending()
        );
    }
    drop(gate);
    last_woken.recv_timeout(PATIENCE).unwrap();
    assert!(first_woken.try_recv().is_err());
    assert_eq!(block_on(reply).unwrap(), 5);
}

#[test]
fn a_panic_ends_one_call() {
    let isolate = Isolate::spawn(|| 0);
    let failed = isolate.call(|number| {
        *number += 1;
        std::panic::panic_any(7_u8)
    });
    let Err::<(), _>(IsolateError::Panicked(panic)) = failed.wait() else {
        panic!("the call did not panic");
    };
    assert_eq!(panic.into_payload().downcast_ref(), Some(&7_u8));
    assert_eq!(isolate.call(|number| *number).wait().unwrap(), 1);
    isolate.join().unwrap();
}

#[test]
fn a_panic_in_make_fails_every_call_and_the_join() {
    let isolate = Isolate::<u8>::spawn(|| panic!("no {}", "script".to_owned()));
    let bomb = Bomb;
    let errors = [
        isolate.call(move |_| drop(bomb)).wait(),
        block_on(isolate.call(|_| ())),
        isolate.join(),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert_eq!(error.to_string(), "making the isolate panicked: no script");
    }
}

#[test]
fn a_panic_in_the_values_drop_comes_from_join_and_the_heap_is_still_collected() {
    let (cycle, freed) = watched_cycle();
    let error = Isolate::spawn(|| (Bomb, cycle())).join().unwrap_err();
    assert_eq!(error.to_string(), "the isolate panicked: the bomb");
    freed.try_recv().unwrap();
}

#[test]
fn a_call_runs_though_its_reply_is_dropped_and_whatever_its_result_does() {
    struct ThrowsBomb;

    impl Drop for ThrowsBomb {
        fn drop(&mut self) {
            std::panic::panic_any(Bomb);
        }
    }

    let isolate = Isolate::spawn(|| 0);
    let gate = hold_up(&isolate);
    drop(isolate.call(|_| Bomb));
    drop(isolate.call(|_| ThrowsBomb));
    drop(isolate.call(|number| *number += 1));
    drop(gate);
    assert_eq!(isolate.call(|number| *number).wait().unwrap(), 1);
    assert_mentions(&isolate.join().unwrap_err().to_string(), &["the bomb"]);
}

#[test]
fn an_isolate_that_waits_for_itself_gets_an_error() {
    let shared = Arc::new(Mutex::new(Some(Isolate::spawn(|| 0))));
    let own = shared.clone();
    let reply = (shared.lock().unwrap().as_ref().unwrap()).call(move |_| {
        let isolate = own.lock().unwrap().take().unwrap();
        let add = || isolate.call(|number| *number += 1);
        let (waited, awaited, total) = (add().wait(), block_on(add()), isolate.call(|sum| *sum));
        ([waited, awaited, isolate.join()], total)
    });
    let (errors, total) = block_on(reply).unwrap();
    for error in errors {
        assert!(matches!(error, Err(IsolateError::WaitsForItself)));
    }
    assert_eq!(total.wait().unwrap(), 2);
}

#[test]
fn a_dropped_isolate_finishes_its_queue_and_collects() {
    let (cycle, freed) = watched_cycle();
    let isolate = Isolate::spawn(|| {
        gc::configure(|config| config.collect_at_exit = false);
        cycle()
    });
    let (gate, reply) = (hold_up(&isolate), isolate.call(|_| live()));
    drop(isolate);
    drop(gate);
    assert_eq!(reply.wait().unwrap(), 1);
    freed.recv_timeout(PATIENCE).unwrap();
}

#[test]
fn garbage_goes_between_calls_unless_collection_is_suspended() {
    let (cycle, freed) = watched_cycle();
    let isolate = Isolate::spawn(|| Some(gc::suspend()));
    isolate.call(|_| drop(cycle())).wait().unwrap();
    assert!(freed.recv_timeout(Duration::from_millis(50)).is_err());
    isolate.call(|suspension| *suspension = None);
    freed.recv_timeout(PATIENCE).unwrap();
}

#[test]
fn the_builder_names_the_thread() {
    let builder = thread::Builder::new().name("scripts".into());
    let isolate = Isolate::spawn_with(builder, thread::current).unwrap();
    let thread = isolate.call(|thread| thread.clone()).wait().unwrap();
    assert_eq!(thread.name(), Some("scripts"));
    isolate.join().unwrap();
}

#[test]
#[cfg(all(debug_assertions, target_os = "linux", not(miri)))]
fn a_handle_that_drops_on_another_thread_aborts() {
    const IN_CHILD: &str = "GC_TEST_SENDS_A_HANDLE";
    struct Smuggled(#[expect(dead_code, reason = "it is only dropped")] Gc<Node>);
    // SAFETY: it is not safe. The process aborts before the handle touches the wrong heap.
    unsafe impl Send for Smuggled {}

    if let Ok(shape) = std::env::var(IN_CHILD) {
        let smuggled = Smuggled(if shape == "node" { node(0) } else { ring(2) });
        return thread::spawn(|| drop(smuggled)).join().unwrap();
    }
    for shape in ["node", "ring"] {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.arg("a_handle_that_drops_on_another_thread");
        let output = child.env(IN_CHILD, shape).output().unwrap();
        assert_eq!(output.status.code(), None);
        assert_mentions(
            &String::from_utf8_lossy(&output.stderr),
            &["unsafe impl Send", "Isolate"],
        );
    }
}
