//! GitHub Actions workflow commands, which become annotations.

use percent_encoding::percent_encode_byte;

use super::RepositoryPaths;
use crate::diagnostic::Finding;

pub fn report(findings: &[Finding], paths: &mut RepositoryPaths<'_>) -> String {
    let commands = findings.iter().map(|finding| {
        let place = finding.place();
        format!(
            "::{} file={},line={},col={},title={}::{}\n",
            finding.severity.name(),
            escaped(paths.of(&place.file), "%:,"),
            place.line,
            place.column,
            finding.rule.id(),
            escaped(&finding.diagnostic.full_message(), "%"),
        )
    });
    commands.collect::<Vec<_>>().concat()
}

/// Escapes `special` and every control character. GitHub restores only line breaks among the
/// latter, but the others would steer the terminal of whoever reads the log.
fn escaped(text: &str, special: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || special.contains(character) {
            escaped.extend(
                character
                    .encode_utf8(&mut [0; 4])
                    .bytes()
                    .map(percent_encode_byte),
            );
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_control_and_special_characters_are_escaped() {
        assert_eq!(
            super::escaped("é:,%\r\n\t\x1b\u{9B}", "%,"),
            "é:%2C%25%0D%0A%09%1B%C2%9B"
        );
    }
}
