//! One line on a terminal that says how far a run is, and is gone when the run ends.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
};

pub struct Progress {
    is_shown: bool,
    /// Of the line that stands there now.
    width: Cell<usize>,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            is_shown: io::stderr().is_terminal() && tracing::enabled!(tracing::Level::INFO),
            width: Cell::new(0),
        }
    }

    pub fn show(&self, step: &str) {
        let width = self.width.replace(step.len());
        if self.is_shown && width + step.len() > 0 {
            // Spaces rub out the last line on any terminal, and a run must not fail over its
            // progress.
            drop(write!(io::stderr(), "\r{:width$}\r{step}", ""));
        }
    }

    pub fn clear(&self) {
        self.show("");
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
