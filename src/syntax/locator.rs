use std::{
    cell::{Cell, OnceCell},
    sync::Arc,
};

use crate::diagnostic::Place;

/// Bytes between two entries of the index, whose size therefore does not depend on what the file holds.
const STRIDE: usize = 512;

/// A line and a column.
type Position = (usize, usize);

/// Turns byte offsets in one file into places. Its index is built only once an offset is asked for out of order.
pub struct Locator<'a> {
    file: Arc<str>,
    bytes: &'a [u8],
    furthest: Cell<(usize, Position)>,
    index: OnceCell<Vec<Position>>,
}

impl<'a> Locator<'a> {
    pub fn new(file: impl Into<Arc<str>>, bytes: &'a [u8]) -> Self {
        Self {
            file: file.into(),
            bytes,
            furthest: Cell::new((0, (1, 1))),
            index: OnceCell::new(),
        }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn place(&self, offset: usize) -> Place {
        let offset = offset.min(self.bytes.len());
        let (reached, position) = self.furthest.get();
        let (line, column) = if offset >= reached {
            let position = advance(position, &self.bytes[reached..offset]);
            self.furthest.set((offset, position));
            position
        } else {
            advance(
                self.index()[offset / STRIDE],
                &self.bytes[offset - offset % STRIDE..offset],
            )
        };
        self.at(line, column)
    }

    pub fn at(&self, line: usize, column: usize) -> Place {
        Place {
            file: self.file.clone(),
            line: line.max(1),
            column: column.max(1),
        }
    }

    /// The offset at which a line starts, counting lines from 1.
    pub fn line_start(&self, line: usize) -> usize {
        let Some(entry) = self
            .index()
            .partition_point(|(known, _)| *known < line)
            .checked_sub(1)
        else {
            return 0;
        };
        let start = entry * STRIDE;
        let newline =
            memchr::memchr_iter(b'\n', &self.bytes[start..]).nth(line - self.index()[entry].0 - 1);
        newline.map_or(self.bytes.len(), |at| start + at + 1)
    }

    fn index(&self) -> &[Position] {
        self.index.get_or_init(|| {
            let later = self
                .bytes
                .chunks_exact(STRIDE)
                .scan((1, 1), |position, chunk| {
                    *position = advance(*position, chunk);
                    Some(*position)
                });
            [(1, 1)].into_iter().chain(later).collect()
        })
    }
}

fn advance((line, column): Position, bytes: &[u8]) -> Position {
    let characters = |bytes: &[u8]| bytes.iter().filter(|&byte| byte & 0xC0 != 0x80).count();
    match memchr::memrchr(b'\n', bytes) {
        Some(last) => (
            line + memchr::memchr_iter(b'\n', bytes).count(),
            1 + characters(&bytes[last + 1..]),
        ),
        None => (line, column + characters(bytes)),
    }
}
