//! Symbolic algebra on immutable formulas, whose parts are shared.

use super::*;
use std::thread;

#[derive(Trace)]
enum Formula {
    Constant(usize),
    Variable,
    Sum(Ptr<Formula>, Ptr<Formula>),
    Product(Ptr<Formula>, Ptr<Formula>),
}

use Formula::{Constant, Product, Sum, Variable};

fn sum(left: Ptr<Formula>, right: Ptr<Formula>) -> Ptr<Formula> {
    match (&*left, &*right) {
        (Constant(0), _) => right,
        (_, Constant(0)) => left,
        (Constant(a), Constant(b)) => Ptr::new(Constant(a.wrapping_add(*b))),
        _ => Ptr::new(Sum(left, right)),
    }
}

fn product(left: Ptr<Formula>, right: Ptr<Formula>) -> Ptr<Formula> {
    match (&*left, &*right) {
        (Constant(0), _) | (_, Constant(1)) => left,
        (_, Constant(0)) | (Constant(1), _) => right,
        _ => Ptr::new(Product(left, right)),
    }
}

fn invent(rng: &mut Rng, depth: usize) -> Ptr<Formula> {
    if depth == 0 {
        return Ptr::new(if rng.one_in(3) {
            Constant(2 + rng.below(8))
        } else {
            Variable
        });
    }
    let combine = if rng.one_in(2) { sum } else { product };
    combine(invent(rng, depth - 1), invent(rng, depth - 1))
}

fn derive(formula: &Formula) -> Ptr<Formula> {
    match formula {
        Constant(_) => Ptr::new(Constant(0)),
        Variable => Ptr::new(Constant(1)),
        Sum(a, b) => sum(derive(a), derive(b)),
        Product(a, b) => sum(product(derive(a), b.clone()), product(a.clone(), derive(b))),
    }
}

fn evaluate(formula: &Formula, at: usize) -> usize {
    match formula {
        Constant(value) => *value,
        Variable => at,
        Sum(a, b) => evaluate(a, at).wrapping_add(evaluate(b, at)),
        Product(a, b) => evaluate(a, at).wrapping_mul(evaluate(b, at)),
    }
}

/// Each formula and its first two derivatives are kept in a notebook, and evaluated at the end.
fn work_through(seeds: impl Iterator<Item = usize>) -> Vec<usize> {
    let page = |seed| {
        let formula = invent(&mut Rng::with_seed(seed), 5);
        let slope = derive(&formula);
        [derive(&slope), slope, formula]
    };
    let notebook: Vec<_> = seeds.map(page).collect();
    let result = |page: &[Ptr<Formula>; 3]| page.iter().map(|f| evaluate(f, 3) % 100_003).sum();
    notebook.iter().map(result).collect()
}

pub fn derivatives(scale: Scale) -> usize {
    let size = 200 * scale;
    (0..4)
        .flat_map(|round| work_through(round * size..(round + 1) * size))
        .sum()
}

/// A thread is started for each stage of each batch. Only plain numbers pass between them.
pub fn pipeline(scale: Scale) -> usize {
    let stage = |seeds: Vec<usize>| {
        let worker = thread::spawn(|| work_through(seeds.into_iter()));
        worker.join().expect("no stage panics")
    };
    let batch = |number: usize| stage(stage(stage((number * 10..).take(10).collect())));
    (0..20 * scale).flat_map(batch).sum()
}
