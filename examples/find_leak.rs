//! A forgotten cache keeps closed documents alive. A diff shows the leak, and `why_alive` its cause.
//!
//! `cargo run --example find_leak [-- FILE.dot]`

#![forbid(unsafe_code)]

use gc::inspect::{snapshot, why_alive};
use gc::{Gc, Root, Trace};
use std::cell::RefCell;
use std::fs::File;

#[derive(Trace, Default)]
struct Editor {
    open: RefCell<Vec<Gc<Document>>>,
    search: Gc<Search>,
}

#[derive(Trace, Default)]
struct Search {
    cache: RefCell<Vec<Gc<Paragraph>>>,
}

#[derive(Trace, Default)]
struct Document {
    paragraphs: RefCell<Vec<Gc<Paragraph>>>,
}

#[derive(Trace)]
struct Paragraph {
    document: Gc<Document>,
    text: String,
}

impl Editor {
    fn open(&self, text: &str) -> Gc<Document> {
        let document = Gc::new(Document::default());
        let paragraph = |line: &str| {
            Gc::new(Paragraph {
                document: document.clone(),
                text: line.into(),
            })
        };
        let paragraphs = text.lines().map(paragraph).collect();
        document.paragraphs.replace(paragraphs);
        self.open.borrow_mut().push(document.clone());
        document
    }

    fn find(&self, word: &str) {
        for document in self.open.borrow().iter() {
            let paragraphs = document.paragraphs.borrow();
            let hits = paragraphs.iter().filter(|p| p.text.contains(word));
            self.search.cache.borrow_mut().extend(hits.cloned());
        }
    }

    /// The bug: it leaves the search cache as it is.
    fn close_all(&self) {
        self.open.borrow_mut().clear();
    }
}

fn main() -> std::io::Result<()> {
    let editor = Root::named(Gc::new(Editor::default()), "editor");
    let before = snapshot();

    let report = Gc::downgrade(&editor.open("Annual report\nSales are up"));
    editor.open("Shopping list");
    editor.find("Sales");
    editor.close_all();

    // The shopping list is garbage that is not yet collected. The picture draws it dashed.
    if let Some(path) = std::env::args_os().nth(1) {
        snapshot().write_dot(File::create(path)?)?;
    }

    gc::collect();
    println!("Every document is closed, but the heap has grown:");
    println!("{}\n", snapshot().since(&before));

    let answer = why_alive(&report.upgrade().expect("the report has leaked"));
    println!("{answer}\n");
    let fields = answer.steps.iter().filter_map(|step| step.field.as_deref());
    assert!(fields.eq(["search", "cache", "document"]));

    editor.search.cache.borrow_mut().clear();
    let freed = gc::collect().objects_freed;
    println!("Clearing the cache frees {freed} objects.");
    assert!(report.upgrade().is_none());
    Ok(())
}
