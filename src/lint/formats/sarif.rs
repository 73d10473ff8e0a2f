//! SARIF 2.1.0, with the properties that GitHub's code scanning requires.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::RepositoryPaths;
use crate::diagnostic::{Finding, Rule};

const PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// `complete` is false if some unit could not be read, so that its old alerts are not taken as
/// mended.
pub fn report(findings: &[Finding], complete: bool, paths: &mut RepositoryPaths<'_>) -> String {
    let rules: Value = Rule::ALL.iter().copied().map(rule).collect();
    let results: Value = findings
        .iter()
        .map(|finding| result(finding, paths))
        .collect();
    crate::render::json(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "genpeer", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": complete }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    }))
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.description() },
        "help": { "text": rule.remedy() },
    })
}

fn result(finding: &Finding, paths: &mut RepositoryPaths<'_>) -> Value {
    let place = finding.place();
    json!({
        "ruleId": finding.rule.id(),
        "level": finding.severity.name(),
        "message": { "text": finding.diagnostic.full_message() },
        "locations": [{
            "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(paths.of(&place.file), PATH).to_string() },
                "region": {
                    "startLine": place.line,
                    "startColumn": place.column,
                    "endLine": place.line,
                    "endColumn": place.end_column(),
                },
            },
        }],
    })
}
