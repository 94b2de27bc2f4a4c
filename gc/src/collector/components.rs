//! The search for strongly connected components: path-based, without recursion, and resumable.
//!
//! Every candidate is held. It is `TANGLED` until it is visited, and `MARKED` once its component
//! is known.

use super::Heap;
use super::pile::Pile;
use super::region::Region;
use super::tally::trace;
use crate::heap::{Flags, Object, OutOfMemory, SCRATCH_LIMIT};
use std::mem;

/// An object whose edges are being followed.
#[derive(Clone, Copy)]
struct Frame {
    /// Its index in `path`.
    position: usize,
    /// The length of `edges` below its own.
    edges_below: usize,
}

pub(super) struct Components {
    /// An object with one of these flags is another search's candidate.
    foreign: Flags,
    /// Holds the objects until the search ends. From then on, `found` does.
    candidates: Pile<Object>,
    next_candidate: usize,
    /// Visited objects whose component is not known yet. A scratch number hints at the index.
    path: Pile<Object>,
    /// The indices in `path` at which a component may start.
    starts: Pile<usize>,
    frames: Pile<Frame>,
    edges: Pile<Object>,
    /// The index in `path` of a finished component that is on its way to `found`.
    closing: Option<usize>,
    /// Sinks first, so popping gives sources first.
    found: Pile<Object>,
    sizes: Pile<usize>,
}

impl Components {
    pub const fn new() -> Components {
        Components {
            foreign: Flags::NONE,
            candidates: Pile::new(),
            next_candidate: 0,
            path: Pile::new(),
            starts: Pile::new(),
            frames: Pile::new(),
            edges: Pile::new(),
            closing: None,
            found: Pile::new(),
            sizes: Pile::new(),
        }
    }

    pub fn begin(&mut self, foreign: Flags) {
        self.foreign = foreign;
    }

    /// Takes over a held, tangled object.
    pub fn add(&mut self, object: Object) -> Result<(), OutOfMemory> {
        self.candidates.push(object)
    }

    /// Searches until the region's work reaches `limit`, and says whether the search has ended.
    pub fn search(&mut self, region: &mut Region, limit: u64) -> Result<bool, OutOfMemory> {
        while region.effort.work() < limit {
            region.effort.steps += 1;
            if let Some(start) = self.closing {
                self.close_one(start)?;
            } else if let Some(frame) = self.frames.peek(0) {
                self.advance(frame, region)?;
            } else if let Some(object) = self.candidates.get(self.next_candidate) {
                self.next_candidate += 1;
                if object.has(Flags::TANGLED) {
                    self.visit(object, region)?;
                }
            } else {
                (self.candidates, self.next_candidate) = (Pile::new(), 0);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_unplaced(&self, object: Object) -> bool {
        object.flags() & (Flags::HELD | Flags::MARKED | self.foreign) == Flags::HELD
    }

    fn visit(&mut self, object: Object, region: &mut Region) -> Result<(), OutOfMemory> {
        let position = self.path.len();
        object.clear(Flags::TANGLED);
        object.set_scratch(position as u32);
        self.path.push(object)?;
        self.starts.push(position)?;
        self.frames.push(Frame {
            position,
            edges_below: self.edges.len(),
        })?;
        if object.is_traceable() {
            // SAFETY: checked just above.
            unsafe { trace(object, &mut region.visitor) }?;
            region.effort.traced += 1;
            region.effort.steps += region.visitor.edges.len() as u64;
        }
        while let Some(target) = region.visitor.edges.pop() {
            if self.is_unplaced(target) {
                self.edges.push(target)?;
            }
        }
        Ok(())
    }

    fn advance(&mut self, frame: Frame, region: &mut Region) -> Result<(), OutOfMemory> {
        let edge = if self.edges.len() > frame.edges_below {
            self.edges.pop()
        } else {
            None
        };
        match edge {
            Some(target) if target.has(Flags::TANGLED) => self.visit(target, region)?,
            Some(target) if target.has(Flags::MARKED) => {}
            Some(target) => {
                let position = self.position_of(target);
                if self.starts.peek(0).is_some_and(|start| start > position) {
                    // One start a step, so that closing a long ring can span slices.
                    self.starts.pop();
                    self.edges.push(target)?;
                }
            }
            None => {
                self.frames.pop();
                if self.starts.peek(0) == Some(frame.position) {
                    self.starts.pop();
                    self.sizes.push(self.path.len() - frame.position)?;
                    self.closing = Some(frame.position);
                }
            }
        }
        Ok(())
    }

    fn position_of(&self, object: Object) -> usize {
        (object.scratch() as usize..self.path.len())
            .step_by(SCRATCH_LIMIT as usize)
            .find(|&position| self.path.get(position) == Some(object))
            .expect("a visited object with no component is on the path")
    }

    fn close_one(&mut self, start: usize) -> Result<(), OutOfMemory> {
        if let Some(object) = self.path.pop() {
            object.set(Flags::MARKED);
            self.found.push(object)?;
        }
        if self.path.len() == start {
            self.closing = None;
        }
        Ok(())
    }

    /// The size of the next component: one that no other points at.
    pub fn next_size(&self) -> Option<usize> {
        self.sizes.peek(0)
    }

    /// One object of the next component.
    pub fn peek(&self, index: usize) -> Option<Object> {
        self.found
            .peek(index)
            .filter(|_| self.next_size().is_some_and(|size| index < size))
    }

    /// Hands over the first object of the next component.
    pub fn take_one(&mut self) -> Result<Option<Object>, OutOfMemory> {
        if let Some(size @ 2..) = self.sizes.pop() {
            self.sizes.push(size - 1)?;
        }
        Ok(self.found.pop())
    }

    /// Hands over the next component, and says whether there was one.
    pub fn take_next(&mut self, into: &mut Vec<Object>) -> Result<bool, OutOfMemory> {
        let Some(size) = self.sizes.pop() else {
            return Ok(false);
        };
        into.try_reserve(size).map_err(|_| OutOfMemory)?;
        into.extend(self.found.drain().take(size));
        Ok(true)
    }

    /// Makes a suspect of every object that it still holds.
    pub fn abandon(&mut self, heap: &Heap) {
        let Components {
            candidates, found, ..
        } = mem::replace(self, Components::new());
        let mut held = if candidates.is_empty() {
            found
        } else {
            candidates
        };
        for object in held.drain() {
            // SAFETY: that list holds them, and the others have been dropped.
            unsafe { heap.let_go(object) };
        }
    }
}
