use serde::Serialize;

use crate::diagnostic::Finding;

#[derive(Serialize)]
struct Report<'a> {
    units: usize,
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: &'a str,
    message: String,
    file: String,
    line: usize,
    column: usize,
}

pub fn report(findings: &[Finding], units: usize) -> String {
    let entries = findings.iter().map(|finding| {
        let place = finding.place();
        JsonFinding {
            rule: finding.rule.id(),
            severity: finding.severity.name(),
            message: finding.diagnostic.full_message(),
            file: place.file.to_string(),
            line: place.line,
            column: place.column,
        }
    });
    crate::render::json(&Report {
        units,
        findings: entries.collect(),
    })
}
