//! `format` and `formatlist`, with the verbs and flags that names and addresses are made with.

use super::{Args, strings};
use crate::eval::{Answer, Number, Value};

pub fn format(args: &Args<'_>) -> Answer {
    let values: Vec<&Value> = args[1..].iter().collect();
    fill(&args.text(0)?, &values, args).map(Value::from)
}

pub fn formatlist(args: &Args<'_>) -> Answer {
    let (pattern, values) = (args.text(0)?, &args[1..]);
    let mut lengths = values
        .iter()
        .filter_map(|value| Some(value.as_sequence().ok()?.len()));
    let length = lengths.next().unwrap_or(1);
    if lengths.any(|other| other != length) {
        return Err(args.refuse("is given lists of different lengths"));
    }
    if values.iter().any(Value::is_null) {
        return Err(args.unsure());
    }
    let line = |at: usize| {
        args.budget.spend(values.len())?;
        let row = values
            .iter()
            .map(|value| value.as_sequence().map_or(value, |items| &items[at]));
        fill(&pattern, &row.collect::<Vec<_>>(), args)
    };
    Ok(Value::strings(
        (0..length).map(line).collect::<Answer<Vec<_>>>()?,
    ))
}

fn fill(mut pattern: &str, values: &[&Value], args: &Args<'_>) -> Answer<String> {
    args.budget.spend_on_text(pattern.len())?;
    let (mut text, mut next, mut used) = (String::new(), 0, 0);
    while let Some((before, after)) = pattern.split_once('%') {
        args.budget.spend(1)?;
        text.push_str(before);
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            pattern = after;
            continue;
        }
        let verb;
        (verb, pattern) = Verb::parse(after).ok_or_else(|| args.unsure())?;
        let at = verb.position.unwrap_or(next);
        let value = values
            .get(at)
            .ok_or_else(|| args.refuse("has too few values"))?;
        args.budget.spend(value.size())?;
        args.budget
            .spend_on_text(verb.width + verb.precision.unwrap_or(0))?;
        text.push_str(&verb.apply(value, args)?);
        next = at + 1;
        used = used.max(next);
    }
    if used < values.len() {
        return Err(args.refuse("has too many values").uncertain());
    }
    Ok(text + pattern)
}

/// What follows a `%`.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    /// The verb, and the rest of the pattern.
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let end = text.find(|c: char| c.is_ascii_alphabetic())?;
        let number = |digits: &str| {
            let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit());
            digits
                .parse::<u16>()
                .ok()
                .filter(|_| is_plain)
                .map(usize::from)
        };
        let (rest, position) = match text[..end].split_once('[') {
            Some((rest, position)) if !position.starts_with('0') => {
                (rest, Some(number(position.strip_suffix(']')?)? - 1))
            }
            _ => (&text[..end], None),
        };
        let (rest, precision) = match rest.split_once('.') {
            Some((rest, precision)) => (rest, Some(number(precision)?)),
            None => (rest, None),
        };
        let width = rest.trim_start_matches(['0', '#', '-', '+', ' ']);
        let verb = Self {
            flags: &rest[..rest.len() - width.len()],
            width: if width.is_empty() { 0 } else { number(width)? },
            precision,
            position,
            letter: text[end..].chars().next()?,
        };
        Some((verb, &text[end + 1..]))
    }

    fn apply(&self, value: &Value, args: &Args<'_>) -> Answer<String> {
        let text = match (self.letter, self.flags, self.precision) {
            _ if value.is_null() => None,
            ('s', "" | "-" | "0", None) => Some(value.to_text()?.to_string()),
            ('s', "" | "-", Some(length @ 1..)) => {
                let text = value.to_text()?;
                args.budget.spend(text.len())?;
                Some(
                    strings::characters(&text)?
                        .into_iter()
                        .take(length)
                        .collect(),
                )
            }
            ('q', "" | "-", None) => Some(Value::String(value.to_text()?).to_json()?),
            ('t', "", None) if self.width == 0 => Some(value.to_bool()?.to_string()),
            ('v', "#", None) => Some(value.to_json()?),
            ('v', "" | "-", None) => match value {
                Value::String(text) => Some(text.to_string()),
                // Large and small numbers get an exponent.
                Value::Number(number) => {
                    let is_short = |whole: &i128| whole.abs() < 1_000_000;
                    number
                        .whole()
                        .filter(is_short)
                        .map(|whole| whole.to_string())
                }
                _ => Some(value.to_json()?),
            },
            ('d' | 'b' | 'o' | 'x' | 'X', "" | "-" | "0", None) => self.whole(value.to_number()?),
            ('f', "" | "-" | "0", decimals) => fixed(value.to_number()?, decimals.unwrap_or(6)),
            _ => None,
        };
        self.pad(text.ok_or_else(|| args.unsure())?, args)
    }

    fn whole(&self, number: Number) -> Option<String> {
        let whole = number.whole()?;
        let (sign, size) = (if whole < 0 { "-" } else { "" }, whole.unsigned_abs());
        Some(match self.letter {
            'b' => format!("{sign}{size:b}"),
            'o' => format!("{sign}{size:o}"),
            'x' => format!("{sign}{size:x}"),
            'X' => format!("{sign}{size:X}"),
            _ => whole.to_string(),
        })
    }

    fn pad(&self, mut text: String, args: &Args<'_>) -> Answer<String> {
        if self.width == 0 {
            return Ok(text);
        }
        args.budget.spend(text.len())?;
        let missing = self.width.saturating_sub(strings::characters(&text)?.len());
        let after_sign = usize::from(self.letter != 's' && text.starts_with('-'));
        match self.flags {
            "-" => text.push_str(&" ".repeat(missing)),
            "0" => text.insert_str(after_sign, &"0".repeat(missing)),
            _ => text.insert_str(0, &" ".repeat(missing)),
        }
        Ok(text)
    }
}

/// A number with so many decimals, if that needs no rounding.
fn fixed(number: Number, decimals: usize) -> Option<String> {
    /// Far behind the point, a binary fraction stops looking like the decimal one.
    const FAITHFUL: usize = 12;
    let text = number.to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let point = if decimals == 0 { "" } else { "." };
    (fraction.len()..=FAITHFUL)
        .contains(&decimals)
        .then(|| format!("{whole}{point}{fraction:0<decimals$}"))
}
