//! The one layout of errors, warnings and findings, on stdout and on stderr.

use std::sync::OnceLock;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Note, Place, Rule, Severity, printable};

/// Quotes come cut to length, so the renderer is given room for the widest.
const WIDTH: usize = 2000;

static COLOURS: OnceLock<Colours> = OnceLock::new();

/// Which streams take colour.
#[derive(Clone, Copy, Default)]
pub struct Colours {
    pub stdout: bool,
    pub stderr: bool,
}

impl Colours {
    /// Sets the colours for the rest of the run. Until then there are none.
    pub fn choose(self) {
        COLOURS.get_or_init(|| self);
    }

    pub(super) fn chosen() -> Self {
        COLOURS.get().copied().unwrap_or_default()
    }
}

pub(super) fn lay_out(
    diagnostic: &Diagnostic,
    severity: Severity,
    rule: Option<Rule>,
    colour: bool,
) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut title = level.primary_title(&diagnostic.message);
    if let Some(rule) = rule {
        title = title.id(rule.id());
    }
    let mut group = Group::with_title(title);
    let mut notes: Vec<&Note> = diagnostic.notes.iter().collect();
    let mut quoted = None;
    if let Some(place) = &diagnostic.place {
        let path = printable(&place.file);
        if let Some(quote) = place.quote() {
            let excerpt = quote.excerpt();
            let column = excerpt.text[..excerpt.marked.start].chars().count() + 1;
            quoted = Some((place, column));
            let underline = AnnotationKind::Primary.span(excerpt.marked);
            let snippet = Snippet::source(excerpt.text)
                .path(path)
                .line_start(place.line);
            group = group.element(snippet.annotation(underline.label(take_suggestion(&mut notes))));
        } else {
            group = group.element(
                Origin::path(path)
                    .line(place.line)
                    .char_column(place.column),
            );
        }
    }
    let group = group.elements(notes.into_iter().map(|note| match note {
        Note::Detail(detail) => Level::NOTE.message(detail),
        Note::Remedy(remedy) | Note::Suggestion(remedy) => {
            Level::HELP.message(printable_lines(remedy))
        }
    }));
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let text = renderer.term_width(WIDTH).render(&[group]);
    match quoted {
        Some((place, column)) => with_true_column(&text, place, column),
        // With no line number the renderer leaves no margin, and the rest would not stand apart
        // from the title.
        None => text.replace('\n', "\n "),
    }
}

fn take_suggestion<'a>(notes: &mut Vec<&'a Note>) -> Option<&'a str> {
    let (index, suggestion) = notes
        .iter()
        .enumerate()
        .find_map(|(index, note)| match note {
            Note::Suggestion(suggestion) => Some((index, suggestion.as_str())),
            _ => None,
        })?;
    notes.remove(index);
    Some(suggestion)
}

fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// The renderer counts the column in the text that it is given, which lacks the start of a long
/// line.
fn with_true_column(text: &str, place: &Place, counted: usize) -> String {
    let (title, rest) = text.split_once('\n').unwrap_or_default();
    let position = |column| format!("{}:{}:{column}", printable(&place.file), place.line);
    format!(
        "{title}\n{}",
        rest.replacen(&position(counted), &position(place.column), 1)
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Quote;

    /// The place of the `|` in a line that is a file's third.
    fn at(line: &str) -> Place {
        let (before, after) = line.split_once('|').unwrap();
        let quote = Quote::setting(&[before, after].concat().into(), before.len());
        Place::new("o.yml", 3, before.chars().count() + 1).with_quote(quote)
    }

    fn unknown_hub(place: &Place) -> String {
        let problem =
            Diagnostic::new(place, "no such hub").known("hubs", "tarnsit", ["transit", "dns"]);
        lay_out(&problem, Severity::Error, Some(Rule::UnknownHub), false)
    }

    #[test]
    fn the_suggestion_labels_the_underline() {
        insta::assert_snapshot!(unknown_hub(&at("    |tarnsit:")), @r"
        error[unknown-hub]: no such hub
         --> o.yml:3:5
          |
        3 |     tarnsit:
          |     ^^^^^^^ did you mean `transit`?
          |
          = note: Known hubs: dns, transit
        ");
    }

    #[test]
    fn a_withheld_line_is_given_by_position() {
        let place = Place::new("main.tf", 3, 1).withheld_at(0);
        insta::assert_snapshot!(unknown_hub(&place), @r"
        error[unknown-hub]: no such hub
         --> main.tf:3:1
          = help: did you mean `transit`?
          = note: Known hubs: dns, transit
        ");
    }

    #[test]
    fn the_underline_stays_under_tabs_wide_and_control_characters() {
        insta::assert_snapshot!(unknown_hub(&at("{\t\x1b網: 1, |網絡: 2 }")), @r"
        error[unknown-hub]: no such hub
         --> o.yml:3:10
          |
        3 | {    ␛網: 1, 網絡: 2 }
          |              ^^^^ did you mean `transit`?
          |
          = note: Known hubs: dns, transit
        ");
    }

    #[test]
    fn a_cut_line_keeps_its_column() {
        let text = unknown_hub(&at(&format!("{0}|tarnsit, {0}", "a, ".repeat(5000))));
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines[1], " --> o.yml:3:15001");
        assert_eq!(lines[3].find("tarnsit"), lines[4].find('^'));
        assert!(text.len() < 500, "{text}");
    }

    #[test]
    fn no_line_can_steer_a_terminal_or_break_the_layout() {
        let alphabet: Vec<char> = "a :\"'#,\t\0\x1b\u{85}\u{9B}\u{200D}\u{202E}\u{301}é網😀"
            .chars()
            .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut part = || -> String {
                let length = random.choice([0, 1, 3, 150]).unwrap();
                (0..length)
                    .map(|_| alphabet[random.usize(..alphabet.len())])
                    .collect()
            };
            let place = at(&format!("{}|{}", part(), part()));
            let text = unknown_hub(&place);
            assert!(
                !text.contains(|c: char| c != '\n' && (c.is_control() || c == '\u{202E}')),
                "{text}"
            );
            assert_eq!(text.lines().count(), 7, "{text}");
            assert!(text.contains(&format!(" --> {place}\n")), "{text}");
        }
    }
}
