//! Large cyclic structures: documents whose elements point at their parents.

use super::Workload;
use crate::heap::Mutator;

// 1 + 4 + 16 + 64 + 256 + 1,024 = 1,365 elements.
const CHILDREN: u64 = 4;
const DEPTH: u32 = 5;

pub struct Dom {
    pub documents: usize,
}

impl Workload for Dom {
    const BATCH: usize = 1;

    fn operations(&self) -> usize {
        self.documents
    }

    fn operate<M: Mutator>(&mut self, mutator: &mut M, index: usize) -> u64 {
        let document = mutator.element(index as u64, None);
        populate(mutator, &document, DEPTH);
        total::<M>(&document)
    }
}

fn populate<M: Mutator>(mutator: &M, parent: &M::Element, depth: u32) {
    if let Some(below) = depth.checked_sub(1) {
        for value in 0..CHILDREN {
            populate(mutator, &mutator.element(value, Some(parent)), below);
        }
    }
}

fn total<M: Mutator>(element: &M::Element) -> u64 {
    M::read_element(element, |value, children| {
        value + children.iter().map(total::<M>).sum::<u64>()
    })
}
