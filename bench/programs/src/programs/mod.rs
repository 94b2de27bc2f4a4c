//! The programs, and what several of them share.

pub mod algebra;
pub mod callbacks;
pub mod containers;
pub mod documents;
pub mod graphs;
pub mod html;
pub mod inference;
pub mod interpreter;
pub mod lists;
pub mod memory;
pub mod persistent;
pub mod queues;
pub mod servers;
pub mod tables;
pub mod weak;
pub mod worlds;

use super::*;
use crate::Scale;
use crate::random::Rng;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::hint::black_box;

#[derive(Trace, Default)]
struct Node {
    number: usize,
    next: RefCell<Option<Ptr<Node>>>,
}

fn node(number: usize) -> Ptr<Node> {
    Ptr::new(Node {
        number,
        ..Node::default()
    })
}

fn ring(number: usize) -> Ptr<Node> {
    let first = node(number);
    let second = Ptr::new(Node {
        number,
        next: RefCell::new(Some(first.clone())),
    });
    first.next.replace(Some(second));
    first
}

/// Drops a ring, which on `Rc` must be broken first.
fn let_go(ring: Ptr<Node>) {
    if !COLLECTS {
        ring.next.take();
    }
}
