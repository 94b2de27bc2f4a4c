//! Versions of a structure that share what did not change.

use super::*;
use std::cmp::Ordering;

type Tree = Option<Ptr<Entry>>;

#[derive(Trace, Clone)]
struct Entry {
    key: usize,
    value: usize,
    left: Tree,
    right: Tree,
}

/// The keys are random, so the tree needs no balancing.
fn insert(tree: &Tree, key: usize, value: usize) -> Tree {
    let Some(entry) = tree else {
        return Some(Ptr::new(Entry {
            key,
            value,
            left: None,
            right: None,
        }));
    };
    let (left, value, right) = match key.cmp(&entry.key) {
        Ordering::Less => (
            insert(&entry.left, key, value),
            entry.value,
            entry.right.clone(),
        ),
        Ordering::Equal => (entry.left.clone(), value, entry.right.clone()),
        Ordering::Greater => (
            entry.left.clone(),
            entry.value,
            insert(&entry.right, key, value),
        ),
    };
    Some(Ptr::new(Entry {
        key: entry.key,
        value,
        left,
        right,
    }))
}

fn get(tree: &Tree, key: usize) -> Option<usize> {
    let entry = tree.as_ref()?;
    match key.cmp(&entry.key) {
        Ordering::Less => get(&entry.left, key),
        Ordering::Equal => Some(entry.value),
        Ordering::Greater => get(&entry.right, key),
    }
}

pub fn map(scale: Scale) -> usize {
    let keys = 20_000 * scale;
    let mut versions = VecDeque::from([None]);
    let mut rng = Rng::new();
    let mut total = 0;
    for value in 0..40_000 * scale {
        versions.push_front(insert(&versions[0], rng.below(keys), value));
        versions.truncate(256);
        total += get(&versions[rng.below(versions.len())], rng.below(keys)).unwrap_or(0);
    }
    total
}

const LINES_PER_PAGE: usize = 32;
const PAGES_PER_CHAPTER: usize = 16;

type Page = Vec<Ptr<String>>;
type Chapter = Vec<Ptr<Page>>;
type Book = Vec<Ptr<Chapter>>;

pub fn undo_history(scale: Scale) -> usize {
    let line = |number| Ptr::new(format!("This is line {number} of its page."));
    let page = |_| Ptr::new((0..LINES_PER_PAGE).map(line).collect::<Page>());
    let chapter = |_| Ptr::new((0..PAGES_PER_CHAPTER).map(page).collect::<Chapter>());
    let mut book = Ptr::new((0..16).map(chapter).collect::<Book>());
    let (mut undo, mut redo) = (VecDeque::new(), Vec::new());
    let depth = 2_000 * scale;
    let mut rng = Rng::new();
    let mut total = 0;
    for _ in 0..40_000 * scale {
        match rng.below(10) {
            0 | 1 => redo.extend(
                undo.pop_front()
                    .map(|older| std::mem::replace(&mut book, older)),
            ),
            2 => {
                if let Some(newer) = redo.pop() {
                    undo.push_front(std::mem::replace(&mut book, newer));
                }
            }
            _ => {
                undo.push_front(book.clone());
                undo.truncate(depth);
                redo.clear();
                let chapters: &mut Book = Ptr::make_mut(&mut book);
                let chapter: &mut Chapter = edit(chapters, &mut rng);
                let page: &mut Page = edit(chapter, &mut rng);
                let line = edit(page, &mut rng);
                line.truncate(60);
                line.push_str(" More.");
                total += line.len();
            }
        }
    }
    total
}

/// One of the parts, copied first if a snapshot shares it.
fn edit<'a, T: Clone + Trace + 'static>(parts: &'a mut [Ptr<T>], rng: &mut Rng) -> &'a mut T {
    let at = rng.below(parts.len());
    Ptr::make_mut(&mut parts[at])
}
