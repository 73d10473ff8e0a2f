//! Says diagnostics on stderr.

use std::borrow::Borrow;

use super::{Diagnostic, Error, Finding};

/// The target of warnings that `-q` does not silence.
pub const ALWAYS: &str = "always";

pub fn error(error: &Error) {
    let Error::Input(problems) = error else {
        return tracing::error!("{error}");
    };
    for problem in problems {
        tracing::error!("{problem}");
    }
}

/// Logs findings, and returns whether any is an error.
pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> bool {
    findings.into_iter().fold(false, |any, finding| {
        if finding.is_error() {
            tracing::error!(rule = finding.rule.id(), "{}", finding.diagnostic);
        } else {
            tracing::warn!(rule = finding.rule.id(), "{}", finding.diagnostic);
        }
        any || finding.is_error()
    })
}

pub fn warning(warning: &Diagnostic) {
    tracing::warn!("{warning}");
}

pub fn warnings(warnings: impl IntoIterator<Item = impl Borrow<Diagnostic>>) {
    for each in warnings {
        warning(each.borrow());
    }
}
