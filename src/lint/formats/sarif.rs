//! SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::diagnostic::{Finding, Place, Rule};

const PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// `complete` is false if some unit could not be read, so that its old alerts are not taken as mended.
pub fn report(findings: &[Finding], complete: bool) -> String {
    let rules = Rule::ALL
        .iter()
        .map(|rule| json!({ "id": rule.id(), "shortDescription": { "text": rule.summary() } }));
    crate::render::json(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "genpeer", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } },
            "invocations": [{ "executionSuccessful": complete }],
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    }))
}

fn result(finding: &Finding) -> Value {
    let Finding {
        diagnostic,
        rule,
        severity,
        ..
    } = finding;
    let Place {
        file, line, column, ..
    } = &finding.place();
    json!({
        "ruleId": rule.id(),
        "level": severity.name(),
        "message": { "text": diagnostic.full_message() },
        "locations": [{
            "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(file, PATH).to_string() },
                "region": { "startLine": line, "startColumn": column },
            },
        }],
    })
}
