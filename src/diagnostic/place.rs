use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

use super::{Quote, printable};

/// A position in an input. Lines and columns count from 1, and columns count characters.
///
/// Two places are equal if their positions are, whether or not they can be quoted.
#[derive(Clone)]
pub struct Place {
    /// The path as it is shown to the user.
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
    text: PlaceText,
}

/// What a place keeps of its file.
#[derive(Clone)]
enum PlaceText {
    Nothing,
    /// The offset alone, since the line may hold a secret.
    Withheld(usize),
    Quoted(Quote),
}

impl Place {
    /// A place that is given by its position alone, as any line that may hold a secret must be.
    pub fn new(file: impl Into<Arc<str>>, line: usize, column: usize) -> Self {
        Self {
            file: file.into(),
            line,
            column,
            text: PlaceText::Nothing,
        }
    }

    /// Stands for the file as a whole.
    pub fn start_of(file: impl Into<Arc<str>>) -> Self {
        Self::new(file, 1, 1)
    }

    pub fn with_quote(self, quote: Option<Quote>) -> Self {
        Self {
            text: quote.map_or(PlaceText::Nothing, PlaceText::Quoted),
            ..self
        }
    }

    /// Keeps the place's offset, for a reader that later finds its line fit to be quoted.
    pub fn withheld_at(self, offset: usize) -> Self {
        Self {
            text: PlaceText::Withheld(offset),
            ..self
        }
    }

    /// Lets messages show what `quote` takes from the offset that was withheld.
    pub fn disclose(&mut self, quote: impl FnOnce(usize) -> Option<Quote>) {
        if let PlaceText::Withheld(offset) = self.text {
            self.text = quote(offset).map_or(PlaceText::Nothing, PlaceText::Quoted);
        }
    }

    /// The text that messages may show.
    pub(super) fn quote(&self) -> Option<&Quote> {
        match &self.text {
            PlaceText::Quoted(quote) => Some(quote),
            PlaceText::Nothing | PlaceText::Withheld(_) => None,
        }
    }

    /// The column after what a message underlines, or after one character where nothing is quoted.
    pub fn end_column(&self) -> usize {
        let width = self
            .quote()
            .map_or(0, |quote| quote.marked().chars().count());
        self.column + width.max(1)
    }

    fn position(&self) -> (&str, usize, usize) {
        (&self.file, self.line, self.column)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.position() == other.position()
    }
}

impl Eq for Place {}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Place {
    fn cmp(&self, other: &Self) -> Ordering {
        self.position().cmp(&other.position())
    }
}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.position().hash(state);
    }
}

/// Written by hand so that it never shows the text of a line.
impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}

/// A value and where it was written. Equality looks at the value alone.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub place: Place,
}

impl<T> Located<T> {
    pub fn new(value: T, place: &Place) -> Self {
        Self {
            value,
            place: place.clone(),
        }
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Located<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}
