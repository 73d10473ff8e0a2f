//! What a managed network takes from the block that its `bootstrap` names: its region, group and location.

use super::{facts::Facts, network::Surroundings, values::Instance};
use crate::{
    diagnostic::Diagnostic,
    model::{Bootstrap, Fact},
    syntax::hcl::Expr,
};

/// X in `module.X`.
pub fn bootstrap_label(expr: &Expr) -> Option<&str> {
    expr.reference()?
        .strip_prefix("module.")
        .filter(|label| !label.contains(['.', '[']))
}

fn argument(facts: &Facts<'_>, unit: &Surroundings<'_>, name: &str) -> Fact<String> {
    let block = facts
        .argument("bootstrap")
        .and_then(|expr| unit.blocks.modules.get(bootstrap_label(expr)?));
    block
        .and_then(|module| module.block.get(name))
        .map_or(Fact::Absent, |expr| {
            facts.values.text(expr, &Instance::default())
        })
}

pub fn placement(facts: &Facts<'_>, unit: &Surroundings<'_>) -> Bootstrap {
    Bootstrap {
        group: argument(facts, unit, "resource_group_name"),
        location: argument(facts, unit, "location"),
    }
}

/// The region, with the HCL that gives it where it is evaluated.
pub fn region(facts: &mut Facts<'_>, unit: &Surroundings<'_>) -> (Fact<String>, Option<String>) {
    let Some(expr) = facts.argument("bootstrap") else {
        return (Fact::Absent, None);
    };
    let unknown = || {
        Fact::unknown(
            "its `bootstrap` is no block that is labelled `bs_REGION` or sets `region`",
            &expr.place,
        )
    };
    let Some(label) = bootstrap_label(expr) else {
        return (unknown(), None);
    };
    let configured = |region: &str| unit.config.regions.contains_key(region);
    let region = argument(facts, unit, "region");
    let Some(named) = label
        .strip_prefix("bs_")
        .filter(|region| configured(region))
    else {
        return (
            if matches!(region, Fact::Absent) {
                unknown()
            } else {
                region
            },
            None,
        );
    };
    if let Some(region) = region
        .known()
        .filter(|region| region.value != named && configured(region))
    {
        let problem = Diagnostic::new(
            &region.place,
            format!(
                "`{label}` is named for region `{named}`, but sets `{}`",
                region.value
            ),
        )
        .help(format_args!(
            "`{}` could peer in either: make the label and `region` agree",
            facts.address.label
        ));
        facts.faults.failures.push(problem);
    }
    (Fact::literal(named.to_owned(), &expr.place), None)
}
