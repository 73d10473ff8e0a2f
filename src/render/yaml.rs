//! YAML scalars.

use std::fmt::Write;

use crate::{settings::side::Setting, syntax};

/// Text that any YAML parser, of version 1.1 or 1.2, reads back as the same text, in a block or in
/// brackets.
pub fn text(text: &str) -> String {
    let is_keyword = syntax::boolean(text).is_some()
        || ["y", "n", "null"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./".contains(c);
    if text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.chars().all(is_plain)
        && !is_keyword
    {
        return text.to_owned();
    }
    // An instance such as `spoke["a"]` reads better without escapes.
    if text.contains('"') && text.chars().all(|c| c.is_ascii_graphic() && c != '\'') {
        return format!("'{text}'");
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            ' '..='~' => quoted.push(character),
            _ if character.is_alphanumeric() => quoted.push(character),
            _ => drop(write!(quoted, "\\U{:08X}", u32::from(character))),
        }
    }
    quoted + "\""
}

pub fn list<'a>(items: impl Iterator<Item = &'a String>) -> String {
    format!(
        "[{}]",
        items.map(|item| text(item)).collect::<Vec<_>>().join(", ")
    )
}

pub fn setting(setting: &Setting) -> String {
    match setting {
        Setting::Text(value) => text(value),
        Setting::Flag(flag) => flag.to_string(),
        Setting::List(items) => list(items.iter()),
    }
}
