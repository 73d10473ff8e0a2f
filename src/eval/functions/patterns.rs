//! Regular expressions, in the part of the syntax that Go and the regex crate read alike.

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::Args;
use crate::eval::{Answer, SequenceKind, Type, Value};

const STEPS_TO_COMPILE: usize = 1000;
const COMPARISONS_PER_STEP: usize = 16;
/// Go refuses a pattern that repeats anything more often than this.
const MOST_REPEATS: usize = 1000;

pub fn regex(args: &Args<'_>) -> Answer {
    let text = args.text(1)?;
    let pattern = Pattern::new(&args.text(0)?, &text, args)?;
    let found = pattern.regex.captures(text.as_bytes());
    pattern.result(
        Some(&found.ok_or_else(|| args.refuse("finds no match"))?),
        args,
    )
}

pub fn regexall(args: &Args<'_>) -> Answer {
    let text = args.text(1)?;
    let pattern = Pattern::new(&args.text(0)?, &text, args)?;
    let element = Type::of(&pattern.result(None, args)?).kept();
    let results = pattern
        .matches(&text, args)
        .map(|found| pattern.result(Some(&found?), args));
    Ok(Value::sequence(
        SequenceKind::List(element),
        results.collect::<Answer<_>>()?,
    ))
}

pub fn replace(args: &Args<'_>) -> Answer {
    let (text, old, new) = (args.text(0)?, args.text(1)?, args.text(2)?);
    let Some(pattern) = old
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    else {
        let count = text.matches(&*old).count();
        args.budget
            .spend_on_text(count.saturating_mul(new.len().max(4)))?;
        return Ok(text.replace(&*old, &new).into());
    };
    let pattern = Pattern::new(pattern, &text, args)?;
    if !is_portable_replacement(&new) {
        return Err(args.unsure());
    }
    let (mut replaced, mut copied) = (Vec::new(), 0);
    let references = new.matches('$').count();
    for found in pattern.matches(&text, args) {
        let found = found?;
        let range = found.get(0).map(|whole| whole.range()).unwrap_or_default();
        args.budget
            .spend_on_text(new.len() + references.saturating_mul(range.len()))?;
        replaced.extend(text[copied..range.start].bytes());
        found.expand(new.as_bytes(), &mut replaced);
        copied = range.end;
    }
    replaced.extend(text[copied..].bytes());
    Ok((*String::from_utf8_lossy(&replaced)).into())
}

struct Pattern {
    regex: Regex,
    /// What one search may cost, in steps.
    search: usize,
}

impl Pattern {
    /// Without its Unicode tables, the crate matches as Go does only in ASCII. Its `\s` also takes
    /// a vertical tab.
    fn new(pattern: &str, text: &str, args: &Args<'_>) -> Answer<Self> {
        let is_plain = pattern.is_ascii() && text.is_ascii() && !text.contains('\x0B');
        let size = portable_size(pattern)
            .filter(|_| is_plain)
            .ok_or_else(|| args.unsure())?;
        let search = 1 + size.saturating_mul(text.len()) / COMPARISONS_PER_STEP;
        args.budget
            .spend((STEPS_TO_COMPILE + size).saturating_add(search))?;
        let regex = RegexBuilder::new(pattern)
            .unicode(false)
            .nest_limit(24)
            .build();
        let regex = regex.map_err(|_| args.unsure())?;
        Ok(Self { regex, search })
    }

    /// Each search may read all of the text.
    fn matches<'a>(
        &'a self,
        text: &'a str,
        args: &'a Args<'_>,
    ) -> impl Iterator<Item = Answer<Captures<'a>>> {
        let found = self.regex.captures_iter(text.as_bytes());
        found.map(|found| args.budget.spend(self.search).map(|()| found))
    }

    /// The match, or its groups. Without a match it has only the type of one.
    fn result(&self, found: Option<&Captures<'_>>, args: &Args<'_>) -> Answer {
        let group = |at: usize| match found.and_then(|found| found.get(at)) {
            Some(group) => (*String::from_utf8_lossy(group.as_bytes())).into(),
            None => Value::Null(Type::String),
        };
        let names: Vec<Option<&str>> = self.regex.capture_names().skip(1).collect();
        let groups = (1..=names.len()).map(group);
        match names.iter().flatten().count() {
            _ if names.is_empty() => Ok(group(0)),
            0 => Ok(Value::tuple(groups)),
            count if count == names.len() => {
                Ok(Value::object(names.into_iter().flatten().zip(groups)))
            }
            _ => Err(args.refuse("has groups both with and without names")),
        }
    }
}

/// A bound on the pattern's length with its repeats written out, if both dialects read it alike.
fn portable_size(pattern: &str) -> Option<usize> {
    let (mut rest, mut size) = (pattern.as_bytes(), pattern.len());
    let (mut in_class, mut previous, mut group_repeats, mut most_repeats) = (false, b'(', 1, 1);
    while let [first, after @ ..] = rest {
        let length = match (in_class, first, after) {
            (_, b'\\', [b'b' | b'B', b'{', ..] | [b'<' | b'>', ..]) => return None,
            (_, b'\\', [c, ..]) if c.is_ascii_punctuation() || b"dDsSwWnrtbBAz".contains(c) => 2,
            (true, b'[', [b':', name @ ..]) => {
                let letters = name.iter().take_while(|c| c.is_ascii_lowercase()).count();
                let is_known = NAMED_CLASSES
                    .split(' ')
                    .any(|known| known.as_bytes() == &name[..letters]);
                (is_known && name[letters..].starts_with(b":]")).then_some(letters + 4)?
            }
            (_, b'\\', _)
            | (true, b'[', _)
            | (false, b'[', [b']' | b':', ..] | [b'^', b']', ..])
            | (false, b'(', [b'?', b'P', b'<', b'0'..=b'9', ..]) => return None,
            (true, b'&' | b'-' | b'~', [second, ..]) if first == second => return None,
            (true, b']', _) | (false, b'[', _) => {
                in_class = !in_class;
                1
            }
            (false, b'(', [b'?', rest @ ..]) => 2 + group_opening(rest)?,
            (false, b'*' | b'+' | b'?' | b'{', _) => {
                let (length, repeats) = repetition(rest)?;
                match previous {
                    b'*' | b'+' | b'?' | b'{' | b'(' | b'|' | b'^' | b'$' => return None,
                    b')' => group_repeats = repeats.saturating_mul(group_repeats),
                    _ => (size, most_repeats) = (size + repeats, repeats.max(most_repeats)),
                }
                length
            }
            _ => 1,
        };
        previous = if in_class { b'[' } else { *first };
        rest = &rest[length..];
    }
    (group_repeats.saturating_mul(most_repeats) <= MOST_REPEATS).then(|| size * group_repeats)
}

const NAMED_CLASSES: &str = "alnum alpha blank digit lower punct space upper word xdigit";

/// The length of what follows `(?`.
fn group_opening(rest: &[u8]) -> Option<usize> {
    let (inside, is_name) = match rest.strip_prefix(b"P<") {
        Some(name) => (name, true),
        None => (rest, false),
    };
    let fits = |c: &&u8| {
        if is_name {
            c.is_ascii_alphanumeric() || **c == b'_'
        } else {
            b"ims".contains(c)
        }
    };
    let length = inside.iter().take_while(fits).count();
    let ends: &[u8] = if is_name { b">" } else { b":)" };
    ends.contains(inside.get(length)?)
        .then_some(rest.len() - inside.len() + length + 1)
}

/// The length of a quantifier with its `?`, and how often it writes out what it repeats.
fn repetition(text: &[u8]) -> Option<(usize, usize)> {
    let (length, repeats) = match text.strip_prefix(b"{") {
        None => (1, 1),
        Some(rest) => {
            let bounds = str::from_utf8(&rest[..memchr::memchr(b'}', rest)?]).ok()?;
            let numbers = bounds.strip_suffix(',').unwrap_or(bounds).split(',');
            let read = |digits: &str| {
                digits
                    .parse::<u16>()
                    .ok()
                    .filter(|n| n.to_string() == digits)
            };
            let most = numbers
                .map(read)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .max()?;
            (bounds.len() + 2, usize::from(most).max(1))
        }
    };
    Some((
        length + usize::from(text.get(length) == Some(&b'?')),
        repeats,
    ))
}

/// Go takes a malformed reference to a group as text, and `$01` as a name.
fn is_portable_replacement(text: &str) -> bool {
    text.split('$').skip(1).all(|after| {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let name = after.strip_prefix('{').unwrap_or(after);
        let end = name.find(|c| !is_word(c)).unwrap_or(name.len());
        let is_closed = !after.starts_with('{') || (end > 0 && name[end..].starts_with('}'));
        after.is_ascii() && is_closed && !(name.starts_with('0') && end > 1)
    })
}
