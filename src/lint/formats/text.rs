use crate::{
    diagnostic::{Finding, count},
    lint::Escapes,
};

pub fn report(findings: &[Finding], units: usize, unreadable: usize, escapes: &Escapes) -> String {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let mut lines: Vec<String> = (findings.iter())
        .map(|finding| finding.for_stdout() + "\n")
        .collect();
    let warnings = count(findings.len() - errors, "warning");
    lines.push(format!(
        "Checked {}: {}, {warnings}.",
        count(units, "unit"),
        count(errors, "error")
    ));
    if unreadable > 0 {
        lines.push(format!(
            "{} could not be read.",
            count(unreadable, "folder")
        ));
    }
    lines.push(format!(
        "{} escaped a rule because a value was an expression.",
        count(escapes.computed, "network")
    ));
    if escapes.no_address_space > 0 {
        let networks = count(escapes.no_address_space, "network");
        lines.push(format!(
            "{networks} escaped `address-overlap` for want of an `address_space` under `networks`."
        ));
    }
    lines.join("\n") + "\n"
}
