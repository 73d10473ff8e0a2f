//! The limits on evaluation. Past one, a value is unknown and says which.

use std::cell::Cell;

use super::{Answer, Failure, Value, value::BYTES_PER_STEP};

/// Steps for one unit. A step is one term evaluated, or one unit of size that a function handles.
const STEPS: usize = 1_000_000;
/// Terms and definitions that may wait on each other. A debug build fits this into 2 MiB of stack.
const DEPTH: usize = 400;
/// The size of one value: one for each element, and one for every [`BYTES_PER_STEP`] of text.
pub(super) const VALUE_SIZE: usize = 250_000;
/// Levels of nesting in one value.
pub(super) const VALUE_DEPTH: usize = 64;

/// What is left of the limits. Every evaluation for one unit shares one, through every scope.
#[derive(Debug)]
pub struct Budget {
    steps: Cell<usize>,
    /// The steps that are granted once these have run out.
    reserve: Cell<usize>,
    depth: Cell<usize>,
    /// The greatest depth within the current [`Self::measure`].
    deepest: Cell<usize>,
    refusals: Cell<usize>,
}

/// The steps that some work took, and how many levels deeper it went.
#[derive(Clone, Copy)]
pub struct Cost {
    pub steps: usize,
    pub levels: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            steps: Cell::new(STEPS),
            reserve: Cell::new(STEPS / 8),
            depth: Cell::new(0),
            deepest: Cell::new(0),
            refusals: Cell::new(0),
        }
    }
}

impl Budget {
    pub fn spend(&self, steps: usize) -> Answer<()> {
        self.steps.set(self.steps.get().saturating_sub(steps));
        if self.steps.get() == 0 {
            return Err(self.refuse(format!("evaluation passed the limit of {STEPS} steps")));
        }
        Ok(())
    }

    /// Pays for a text that is about to be made or read.
    pub fn spend_on_text(&self, bytes: usize) -> Answer<()> {
        self.check_size(bytes / BYTES_PER_STEP)?;
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Runs `work` some levels deeper. A scope uses it where it recurses without an evaluator.
    pub fn nested<T>(&self, levels: usize, work: impl FnOnce() -> Answer<T>) -> Answer<T> {
        self.enter(levels)?;
        let answer = work();
        self.leave(levels);
        answer
    }

    /// How often a limit was met. A value that was worked out while this rose depends on what else
    /// the unit evaluated, and is not one to keep for other units.
    pub fn refusals(&self) -> usize {
        self.refusals.get()
    }

    /// Runs `work`, and tells what it cost. That means nothing if it met a limit.
    pub fn measure<T>(&self, work: impl FnOnce() -> T) -> (T, Cost) {
        let (steps, depth) = (self.steps.get(), self.depth.get());
        let outer = self.deepest.replace(depth);
        let result = work();
        let cost = Cost {
            steps: steps.saturating_sub(self.steps.get()),
            levels: self.deepest.replace(outer.max(self.deepest.get())) - depth,
        };
        (result, cost)
    }

    /// Pays for work that another unit did, unless doing it here could meet a limit.
    pub fn pay(&self, cost: Cost) -> Option<()> {
        let fits = cost.steps < self.steps.get() && self.depth.get() + cost.levels <= DEPTH;
        fits.then(|| self.steps.set(self.steps.get() - cost.steps))?;
        self.deepest
            .update(|most| most.max(self.depth.get() + cost.levels));
        Some(())
    }

    pub(super) fn enter(&self, levels: usize) -> Answer<()> {
        self.spend(1)?;
        if self.depth.get() + levels > DEPTH {
            return Err(self.refuse(format!("evaluation passed the limit of {DEPTH} levels")));
        }
        self.depth.set(self.depth.get() + levels);
        self.deepest.update(|most| most.max(self.depth.get()));
        Ok(())
    }

    pub(super) fn leave(&self, levels: usize) {
        self.depth.set(self.depth.get() - levels);
    }

    /// Lets other definitions go on after one has used up the steps. Each grant is half the last,
    /// so that the total stays bounded.
    pub(super) fn recover(&self) {
        if self.steps.get() == 0 {
            self.steps.set(self.reserve.replace(self.reserve.get() / 2));
        }
    }

    pub(super) fn check_size(&self, size: usize) -> Answer<()> {
        if size > VALUE_SIZE {
            let megabytes = VALUE_SIZE * BYTES_PER_STEP / 1_000_000;
            return Err(self.refuse(format!(
                "a value passed the limit of {VALUE_SIZE} elements or {megabytes} MB of text"
            )));
        }
        Ok(())
    }

    pub(super) fn check(&self, value: Value) -> Answer {
        self.check_size(value.size())?;
        if value.depth() > VALUE_DEPTH {
            return Err(self.refuse(format!("a value passed the limit of {VALUE_DEPTH} levels")));
        }
        Ok(value)
    }

    fn refuse(&self, why: String) -> Failure {
        self.refusals.set(self.refusals.get() + 1);
        Failure::unknown(why)
    }
}
