//! A small event loop whose tasks and listeners capture the windows that own them.
//!
//! With `Rc`, each capture would be a `Weak` to upgrade, or a leak. Here a window that is closed
//! half way through a download is collected, and its task is cancelled.

#![forbid(unsafe_code)]

use gc::{Closure, Gc, OnceClosure, Trace, TracedFuture, closure, future, once};
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

type Listener = Closure<dyn Fn(char)>;

#[derive(Trace, Default)]
struct Window {
    title: &'static str,
    percent: Cell<u32>,
    on_key: RefCell<Vec<Listener>>,
    on_loaded: RefCell<Option<OnceClosure<(u32,), ()>>>,
    tasks: RefCell<Vec<TracedFuture<()>>>,
}

/// Says when it drops, to show that a cancelled task still cleans up.
struct Connection<'a>(&'a Window);

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        println!(
            "{}: disconnected at {}%",
            self.0.title,
            self.0.percent.get()
        );
    }
}

async fn download(window: &Window) {
    let connection = Connection(window);
    while window.percent.get() < 100 {
        next_frame().await;
        window.percent.set(window.percent.get() + 25);
    }
    drop(connection);
    if let Some(on_loaded) = window.on_loaded.take() {
        on_loaded.call((4096,));
    }
}

async fn next_frame() {
    let mut frames = [Poll::Pending].into_iter();
    poll_fn(|_| frames.next().unwrap_or(Poll::Ready(()))).await;
}

fn open(title: &'static str) -> Gc<Window> {
    let window = Gc::new(Window {
        title,
        ..Window::default()
    });

    let echo = closure!([window, mut typed = String::new()], |key: char| {
        typed.push(key);
        println!("{}: typed {typed:?}", window.title);
    });
    window.on_key.borrow_mut().push(echo);

    let report = once!([window], |bytes: u32| println!(
        "{}: {bytes} bytes",
        window.title
    ));
    window.on_loaded.replace(Some(report));

    let task = future!([window], async { download(window).await });
    window.tasks.borrow_mut().push(task);
    window
}

/// Gives a key to the listeners, and polls every task. No cell is borrowed while they run, so they
/// may add listeners and tasks of their own.
fn run_frame(window: &Window, key: char) {
    let listeners = window.on_key.borrow().clone();
    for listener in listeners {
        listener(key);
    }

    // Each task is polled in every frame, so none needs waking.
    let mut context = Context::from_waker(Waker::noop());
    let mut tasks = window.tasks.take();
    tasks.retain_mut(|task| Pin::new(task).poll(&mut context).is_pending());
    window.tasks.borrow_mut().append(&mut tasks);
}

fn main() {
    let mut windows = vec![open("mail"), open("news")];
    for key in "hello".chars() {
        for window in &windows {
            run_frame(window, key);
        }
        if key == 'e' {
            println!("closing news");
            windows.pop();
            gc::collect(); // An ordinary program would leave this to the next allocations.
        }
    }
    assert_eq!(windows[0].percent.get(), 100);

    drop(windows);
    gc::collect();
    assert_eq!(gc::stats().live_objects, 0);
}
