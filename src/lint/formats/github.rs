//! GitHub Actions workflow commands, which become annotations.

use crate::diagnostic::{Finding, Place};

pub fn report(findings: &[Finding]) -> String {
    let commands = findings.iter().map(
        |finding @ Finding {
             diagnostic,
             rule,
             severity,
             ..
         }| {
            let Place {
                file, line, column, ..
            } = &finding.place();
            let file = data(file).replace(':', "%3A").replace(',', "%2C");
            let message = data(&diagnostic.full_message());
            format!(
                "::{} file={file},line={line},col={column},title={}::{message}\n",
                severity.name(),
                rule.id()
            )
        },
    );
    commands.collect::<Vec<_>>().concat()
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}
