//! Picks our keys out of a `.env` that other tools share. Their lines are never parsed, so they cannot fail or leak.

use super::{Locator, text};
use crate::diagnostic::{Diagnostic, Located};

/// The values of `keys`, in that order.
pub fn parse<const N: usize>(
    file: &str,
    bytes: &[u8],
    keys: [&str; N],
    warnings: &mut Vec<Diagnostic>,
) -> Result<[Option<Located<String>>; N], Diagnostic> {
    let text = String::from_utf8_lossy(bytes);
    let locator = Locator::new(file, text.as_bytes());
    let mut values = [const { None::<Located<String>> }; N];
    let mut conflict = None;
    let mut foreign_value_end = 0;
    for (offset, raw) in text::lines(&text) {
        if raw.starts_with("<<<<<<<") || raw.starts_with(">>>>>>>") {
            conflict = raw.starts_with('<').then_some(offset);
        }
        if let Some(key) = appended_to_utf16(raw, &keys) {
            return Err(Diagnostic::new(
                &locator.place(offset),
                format!("`{key}` is in UTF-8, in a UTF-16 file"),
            )
            .help("save the file as UTF-8, and write this line again"));
        }
        // PowerShell's `>>` appends UTF-16 to a UTF-8 file, which puts a NUL beside each letter.
        let line = raw.replace('\0', "");
        let line = line.trim_start_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{FFFD}')
        });
        let line = line
            .strip_prefix("export")
            .filter(|rest| rest.starts_with([' ', '\t']))
            .map_or(line, str::trim_start);
        let key_end = line
            .find(|c: char| !(c.is_alphanumeric() || "_-.".contains(c)))
            .unwrap_or(line.len());
        let (key, rest) = line.split_at(key_end);
        let Some(index) = keys.iter().position(|ours| *ours == key) else {
            warnings.extend(
                keys.iter()
                    .find(|ours| ours.eq_ignore_ascii_case(key))
                    .map(|ours| {
                        Diagnostic::new(
                            &locator.place(offset),
                            format!("this line is ignored, because it is not spelled `{ours}`"),
                        )
                        .help("if it is meant for genpeer, write the key in capitals")
                    }),
            );
            if offset >= foreign_value_end && !key.is_empty() {
                foreign_value_end =
                    offset + raw.len() + spill(rest, &text[offset + raw.len()..]).unwrap_or(0);
            }
            continue;
        };
        let place = locator.place(offset);
        let refuse = |cause: &str, remedy: &str| {
            Diagnostic::new(&place, format!("`{key}` {cause}")).help(remedy)
        };
        if let Some(marker) = conflict {
            return Err(super::merge_conflict(&locator.place(marker)));
        }
        if offset < foreign_value_end {
            return Err(refuse(
                "is inside another key's quoted value",
                "if it is meant for genpeer, move it out",
            ));
        }
        if raw.contains('\0') {
            return Err(refuse(
                "is in UTF-16 without a BOM",
                "save the whole file as UTF-8",
            ));
        }
        let value = value(rest)
            .map_err(|cause| refuse(cause, &format!("write `{key}=value`, or `{key}='value'`")))?;
        match &values[index] {
            Some(first) if first.value != value => {
                return Err(refuse(
                    "is repeated with another value",
                    &format!("keep this or the one at {}", first.place),
                ));
            }
            _ => values[index] = Some(Located { value, place }),
        }
    }
    Ok(values)
}

/// The key that a shell's `>>` appended to a UTF-16 file, where each two of its letters read as one character.
fn appended_to_utf16<'k>(line: &str, keys: &[&'k str]) -> Option<&'k str> {
    if line.is_ascii() {
        return None;
    }
    let bytes: Vec<u8> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
    keys.iter()
        .copied()
        .filter(|key| memchr::memmem::find(&bytes, key.as_bytes()).is_some())
        .max_by_key(|key| key.len())
}

/// The value in what follows a key.
fn value(rest: &str) -> Result<String, &'static str> {
    const UNREADABLE: &str = "has no readable value";
    let written = rest
        .trim_start()
        .strip_prefix('=')
        .ok_or(UNREADABLE)?
        .trim();
    let parse = |written: &str| {
        let pair = dotenvy::from_read_iter(format!("KEY={written}").as_bytes()).next();
        pair.and_then(Result::ok)
            .map(|(_, value)| value)
            .ok_or(UNREADABLE)
    };
    // dotenvy would expand `$NAME` from the environment, and to nothing where it is unset.
    if !written.starts_with('\'') && parse(&written.replace('$', "\0"))?.contains('\0') {
        return Err("refers to a variable, and genpeer expands none");
    }
    parse(written)
}

/// How far into `following` a quoted value runs, if `rest` opens one that a later line closes in good form.
fn spill(rest: &str, following: &str) -> Option<usize> {
    let written = rest.trim_start().strip_prefix('=')?.trim_start();
    let quote = written.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    if written[1..].contains(quote) {
        return None;
    }
    let (inside, after) = following.split_once(quote)?;
    let opens_another = inside
        .trim_end_matches([' ', '\t'])
        .rsplit_once('\n')
        .is_some_and(|(_, last)| last.trim_start().starts_with('#') || last.ends_with('='));
    let after = after.trim_start_matches([' ', '\t']);
    (!opens_another && (after.is_empty() || after.starts_with(['\n', '\r', '#'])))
        .then_some(inside.len())
}
