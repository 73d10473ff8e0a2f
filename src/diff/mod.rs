//! `genpeer diff`: what the working tree does to the links of an earlier commit.

mod formats;
mod inputs;
mod links;
mod pairing;
mod report;
mod unseen;
mod versions;
mod vnets;

use rayon::prelude::*;

use self::{
    inputs::ChangedInputs,
    pairing::UnitPair,
    report::{Comparison, UnitChange},
    versions::Versions,
    vnets::Vnets,
};
use crate::{
    change::Allowed,
    diagnostic::{Diagnostic, Exit, Result, log},
    lint,
    load::Context,
    write,
};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum DiffFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

pub fn run(context: &Context, base: &str, allow: &[String], format: DiffFormat) -> Result<Exit> {
    let versions = Versions::load(context, base)?;
    let exit = lint::check_model(&versions.after);
    if exit != Exit::Done {
        return Ok(exit);
    }
    // The comparison reads more files than the loader, and those are no inputs.
    let caveats = unseen::caveats(&versions);
    let allowed = Allowed::new(allow);
    let mut comparison = Comparison {
        commit: versions.commit.clone(),
        changes: changes(&versions, &allowed),
        caveats,
    };
    comparison.changes.sort();
    log::warnings(&comparison.caveats);
    log::warnings(comparison.warning());
    log::warnings(
        allowed
            .unused()
            .map(|address| Diagnostic::general(format!("`--allow {address}` matches no change"))),
    );
    write::stdout(&match format {
        DiffFormat::Text => formats::text::report(&comparison),
        DiffFormat::Json => formats::json::report(&comparison),
        DiffFormat::Markdown => formats::markdown::report(&comparison),
    })?;

    Ok(Exit::Differences.when(comparison.refused() > 0))
}

fn changes(versions: &Versions, allowed: &Allowed) -> Vec<UnitChange> {
    let (pairs, mut changes) = unseen::set_apart(versions, pairing::pairs(versions));
    let vnets = Vnets::new(versions, &pairs);
    let compare = |pair| links::compare(pair, &vnets);
    let compared: Vec<_> = pairs.par_iter().map(compare).collect();

    let in_doubt = compared.iter().filter(|unit| unit.doubt.is_some());
    let in_doubt: Vec<&UnitPair<'_>> = in_doubt.map(|unit| unit.pair).collect();
    let inputs = ChangedInputs::new(versions);
    let edited = inputs.among(&in_doubt);
    for unit in &compared {
        if let Some(doubt) = unit
            .doubt
            .as_ref()
            .filter(|_| edited.contains(&*unit.pair.name))
        {
            changes.push(UnitChange::unknown(&unit.pair.name, doubt.clone()));
        }
    }
    changes.extend(unseen::stacks(versions, &pairs, &inputs));
    changes.extend(inputs.mapped_refs(&pairs));
    changes.extend(links::report(compared, allowed));
    changes
}
