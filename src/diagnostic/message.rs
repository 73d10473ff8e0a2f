use std::{borrow::Cow, fmt};

use super::Place;

/// Longer words are no typing mistakes, and edit distance is quadratic in their length.
const LONGEST_SUGGESTION: usize = 100;

/// A cause at a place, with notes that give the remedy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// `None` where the cause is in no file.
    pub place: Option<Place>,
    pub message: String,
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(place: &Place, message: impl AsRef<str>) -> Self {
        Self {
            place: Some(place.clone()),
            ..Self::general(message)
        }
    }

    /// A diagnostic about the run as a whole.
    pub fn general(message: impl AsRef<str>) -> Self {
        Self {
            place: None,
            message: printable(message.as_ref()).into_owned(),
            notes: Vec::new(),
        }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, remedy: impl fmt::Display) -> Self {
        self.note(format!("help: {remedy}"))
    }

    /// Suggests one of `known` if `word` is close to it, then lists them all as `Known <plural>: ...`.
    pub fn known<'a>(
        self,
        plural: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        self.listing(plural, word, known, |distance, name| {
            distance <= name.len().max(word.len()).div_ceil(3)
        })
    }

    /// As [`Self::known`], but suggests the nearest however far it is.
    pub fn nearest<'a>(
        self,
        plural: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        self.listing(plural, word, known, |_, _| true)
    }

    fn listing<'a>(
        mut self,
        plural: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
        is_close: impl Fn(usize, &str) -> bool,
    ) -> Self {
        let mut known: Vec<&str> = known.into_iter().collect();
        known.sort_unstable();
        known.dedup();
        if let Some((_, name)) =
            nearest(word, &known).filter(|(distance, name)| is_close(*distance, name))
        {
            self = self.help(format_args!("did you mean `{name}`?"));
        }
        let list = if known.is_empty() {
            "(none)".to_owned()
        } else {
            known.join(", ")
        };
        self.note(format!("Known {plural}: {list}"))
    }

    /// The message and its notes, for formats that carry the place apart.
    pub fn full_message(&self) -> String {
        self.notes
            .iter()
            .fold(self.message.clone(), |text, note| text + "\n" + note)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(place) = &self.place {
            write!(f, "\n --> {}", printable(&place.to_string()))?;
        }
        for note in &self.notes {
            for (index, line) in note.lines().enumerate() {
                write!(
                    f,
                    "\n  {} {}",
                    if index == 0 { '=' } else { ' ' },
                    printable(line)
                )?;
            }
        }
        Ok(())
    }
}

/// Escapes control characters, so that users' text cannot steer a terminal or start a line of its own.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| {
            if c.is_control() {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<(usize, &'a str)> {
    if word.len() > LONGEST_SUGGESTION {
        return None;
    }
    let word = word.to_lowercase();
    known
        .iter()
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), *name))
        .min()
}
