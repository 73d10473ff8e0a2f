//! `genpeer drift`: how Azure differs from the estate.

mod comparison;
mod report;

use std::path::PathBuf;

use self::comparison::Drift;
use crate::{
    deployed::{self, Matching},
    diagnostic::{Diagnostic, Exit, Finding, Result, log},
    lint,
    load::{self, Context},
    write,
};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum DriftFormat {
    #[default]
    Text,
    Json,
}

pub fn run(context: &Context, dumps: &[PathBuf], format: DriftFormat) -> Result<Exit> {
    let loaded = load::surrounding_estates(context)?;
    let deployed = deployed::dump::read(dumps)?;
    let exit = lint::check_model(&loaded);
    if exit != Exit::Done {
        return Ok(exit);
    }
    let mut drift = Drift::default();
    // Any failure that is left is outside the current folder.
    let understood = loaded.failures.is_empty()
        && !loaded
            .units()
            .flat_map(|unit| &unit.findings)
            .any(Finding::is_error);
    if !understood {
        log::warning(&Diagnostic::general(
            "peerings that no unit accounts for were not sought: `genpeer lint` fails elsewhere in the estate",
        ));
    }
    for estate in loaded.estates.iter().filter(|estate| {
        estate
            .units
            .iter()
            .any(|unit| loaded.is_selected(&unit.dir.path))
    }) {
        let matching = Matching::new(estate, &deployed);
        drift.add_links(&matching, |unit| loaded.is_selected(&unit.dir.path));
        if understood {
            drift.add_unaccounted(&matching);
        }
    }
    log::warnings(report::warnings(&drift));
    write::stdout(&match format {
        DriftFormat::Text => report::text(&drift),
        DriftFormat::Json => report::json(&drift),
    })?;
    Ok(Exit::Differences.when(!drift.differences.is_empty()))
}
