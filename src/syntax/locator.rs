use std::{
    cell::{Cell, OnceCell},
    sync::Arc,
};

use super::argument_line;
use crate::diagnostic::{Place, Quote};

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
    quoting: Quoting,
}

/// What a file's places keep of its text.
enum Quoting {
    Nothing,
    /// The lines of arguments, which stay out of messages until [`Place::allow_quoting`].
    Arguments,
    EveryLine(Arc<str>),
}

impl<'a> Locator<'a> {
    pub fn new(file: impl Into<Arc<str>>, bytes: &'a [u8]) -> Self {
        let file = file.into();
        let is_terraform = matches!(file.rsplit_once('.'), Some((_, "tf" | "tofu")));
        Self {
            file,
            bytes,
            furthest: Cell::new((0, (1, 1))),
            index: OnceCell::new(),
            quoting: if is_terraform {
                Quoting::Arguments
            } else {
                Quoting::Nothing
            },
        }
    }

    /// Lets messages quote any line, for a YAML file that has no use for secrets.
    pub fn quoting_every_line(self) -> Self {
        let text = str::from_utf8(self.bytes);
        Self {
            quoting: text.map_or(Quoting::Nothing, |text| Quoting::EveryLine(text.into())),
            ..self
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
        self.at(line, column).with_quote(match &self.quoting {
            Quoting::Nothing => None,
            Quoting::Arguments => argument_line::quote(self.bytes, offset),
            Quoting::EveryLine(text) => Quote::setting(text, offset),
        })
    }

    /// A place that is never quoted.
    pub fn at(&self, line: usize, column: usize) -> Place {
        Place::new(self.file.clone(), line.max(1), column.max(1))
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
