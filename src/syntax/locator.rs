use std::{cell::OnceCell, sync::Arc};

use crate::report::Place;

/// Turns byte offsets in one file into places. Its index is built on first use.
pub struct Locator<'a> {
    file: Arc<str>,
    bytes: &'a [u8],
    index: OnceCell<Index>,
}

struct Index {
    newlines: Vec<usize>,
    /// UTF-8 continuation bytes, so that a column costs a binary search even in a file of one line.
    continuations: Vec<usize>,
}

impl<'a> Locator<'a> {
    pub fn new(file: impl Into<Arc<str>>, bytes: &'a [u8]) -> Self {
        Self { file: file.into(), bytes, index: OnceCell::new() }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn place(&self, offset: usize) -> Place {
        let Index { newlines, continuations } = self.index();
        let line = newlines.partition_point(|&newline| newline < offset);
        let start = line.checked_sub(1).map_or(0, |previous| newlines[previous] + 1);
        let before = |end: usize| continuations.partition_point(|&byte| byte < end);
        self.at(line + 1, offset - start - (before(offset) - before(start)) + 1)
    }

    pub fn at(&self, line: usize, column: usize) -> Place {
        Place { file: self.file.clone(), line: line.max(1), column: column.max(1) }
    }

    /// The offset at which a line starts, counting lines from 1.
    pub fn line_start(&self, line: usize) -> usize {
        line.checked_sub(2).map_or(0, |index| self.index().newlines.get(index).map_or(self.bytes.len(), |at| at + 1))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index {
            newlines: memchr::memchr_iter(b'\n', self.bytes).collect(),
            continuations: if self.bytes.is_ascii() {
                Vec::new()
            } else {
                (0..self.bytes.len()).filter(|&at| self.bytes[at] & 0xC0 == 0x80).collect()
            },
        })
    }
}
