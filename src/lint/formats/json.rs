use serde::Serialize;

use crate::diagnostic::Finding;

#[derive(Serialize)]
struct Report<'a> {
    units: usize,
    findings: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    severity: &'a str,
    message: String,
    file: String,
    line: usize,
    column: usize,
}

pub fn report(findings: &[Finding], units: usize) -> String {
    let entries = findings.iter().map(
        |finding @ Finding {
             diagnostic,
             rule,
             severity,
             ..
         }| Entry {
            rule: rule.id(),
            severity: severity.name(),
            message: diagnostic.full_message(),
            file: finding.place().file.to_string(),
            line: finding.place().line,
            column: finding.place().column,
        },
    );
    crate::render::json(&Report {
        units,
        findings: entries.collect(),
    })
}
