use crate::{
    diagnostic::Diagnostic,
    syntax::{self, Locator, text},
};

/// Why the text is not HCL, and where.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Unclosed(usize, &'static str),
    Expected(usize, &'static str),
    /// A character that Terraform takes only in comments and strings.
    Stray(usize, char),
    NotUtf8(usize),
    TooDeep(usize),
}

impl Fault {
    pub fn explain(self, locator: &Locator<'_>) -> Diagnostic {
        let (Self::Unclosed(at, _)
        | Self::Expected(at, _)
        | Self::Stray(at, _)
        | Self::NotUtf8(at)
        | Self::TooDeep(at)) = self;
        let place = locator.place(at);
        match self {
            _ if text::is_conflict_marker(&locator.bytes()[locator.line_start(place.line)..]) => {
                syntax::merge_conflict(&locator.at(place.line, 1))
            }
            Self::Stray(_, character) => {
                let remedy = match character {
                    '\r' => "save the file with LF or CRLF line ends",
                    '\0' => "save the file as UTF-8",
                    '\'' | '`' | '\u{2018}'..='\u{201F}' => {
                        "write strings in straight double quotes"
                    }
                    '!'..='~' => "remove it",
                    _ => "remove it; it may be invisible, or look like a space",
                };
                let shown = if character.is_ascii_graphic() {
                    format!("`{character}`")
                } else {
                    format!("U+{:04X}", u32::from(character))
                };
                Diagnostic::new(
                    &place,
                    format!("Terraform does not allow the character {shown} here"),
                )
                .help(remedy)
            }
            Self::Unclosed(_, what) => {
                Diagnostic::new(&place, format!("this {what} is never closed")).help("close it")
            }
            Self::Expected(_, what) => Diagnostic::new(&place, format!("expected {what} here"))
                .help("correct the syntax; `terraform fmt` says more"),
            Self::NotUtf8(_) => Diagnostic::new(
                &place,
                "this is not UTF-8, which Terraform allows only in comments",
            )
            .help("save the file as UTF-8"),
            Self::TooDeep(_) => syntax::too_deep(&place),
        }
    }
}
