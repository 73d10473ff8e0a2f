//! `genpeer adopt`: overrides and imports for the peerings that are deployed.

mod decision;
mod existing;
mod imports_file;
mod overrides_file;
mod report;

use std::{collections::BTreeMap, path::PathBuf};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use self::{
    decision::{Adoption, Verdict},
    existing::Existing,
    report::Outcome,
};
use crate::{
    deployed::{self, Matching},
    diagnostic::{Diagnostic, Exit, Place, Result, count, log, printable},
    lint,
    load::{self, Context},
    model::{IMPORTS_FILE, paths},
    read, render,
    syntax::{limits, text},
    write::{self, Action, Change},
};

pub struct AdoptOptions {
    pub dry_run: bool,
    pub overwrite: bool,
}

/// What a run does in one unit.
struct Step<'a> {
    outcome: Outcome<'a>,
    changes: Vec<Change>,
    /// A diff, and the files of a dry run.
    printed: String,
    warnings: Vec<Diagnostic>,
}

pub fn run(context: &Context, dumps: &[PathBuf], options: &AdoptOptions) -> Result<Exit> {
    let loaded = load::surrounding_estates(context)?;
    let deployed = deployed::dump::read(dumps)?;
    let exit = lint::check_model(&loaded);
    if exit != Exit::Done {
        return Ok(exit);
    }
    if !loaded.failures.is_empty() {
        log::warning(&Diagnostic::general(
            "another unit may stand for the same peerings: `genpeer lint` fails elsewhere in the estate",
        ));
    }
    let adoptions: Vec<Adoption<'_>> = (loaded.estates.iter())
        .flat_map(|estate| {
            decision::adoptions(&Matching::new(estate, &deployed), |unit| {
                loaded.is_selected(&unit.dir.path)
            })
        })
        .collect();
    log::warnings(adoptions.iter().flat_map(|adoption| &adoption.warnings));

    let steps: Vec<Result<Step<'_>>> = adoptions
        .par_iter()
        .map(|adoption| step(context, adoption, options))
        .collect();
    let (mut outcomes, mut changes, mut printed) = (Vec::new(), Vec::new(), String::new());
    for step in steps {
        let step = step?;
        log::warnings(step.warnings);
        outcomes.push(step.outcome);
        changes.extend(step.changes);
        printed.push_str(&step.printed);
    }
    if !options.dry_run && !changes.is_empty() {
        write::apply(&changes)?;
        for change in &changes {
            tracing::debug!("changed {}", printable(&change.shown));
        }
        tracing::info!("changed {}", count(changes.len(), "file"));
    }
    write::stdout(&(printed + &report::report(&outcomes, options.dry_run)))?;
    Ok(Exit::Differences.when(!outcomes.iter().all(Outcome::is_complete)))
}

fn step<'a>(
    context: &Context,
    adoption: &'a Adoption<'a>,
    options: &AdoptOptions,
) -> Result<Step<'a>> {
    let dir = &adoption.unit.dir;
    let outcome = Outcome {
        adoption,
        folder: paths::relative(&context.here.path, &dir.path),
        held_back: false,
    };
    let mut step = Step {
        outcome,
        changes: Vec::new(),
        printed: String::new(),
        warnings: Vec::new(),
    };
    if adoption
        .decisions
        .iter()
        .all(|decision| matches!(decision.verdict, Verdict::Leave(_)))
    {
        return Ok(step);
    }
    let existing = Existing::read(dir, &context.here.path)?;
    let (folder, name) = (&existing.folder, existing.overrides_name);
    let place = Place::start_of(folder.shown(name));
    let old_text = || {
        let old = text::to_utf8(existing.overrides.clone().unwrap_or_default());
        report::printable_file(&String::from_utf8_lossy(&old))
    };
    let overrides = adoption
        .changes_overrides()
        .then(|| overrides_file::file(adoption));
    if overrides
        .as_ref()
        .is_some_and(|overrides| overrides.len() as u64 > limits::SETTINGS_BYTES)
    {
        let cause = format!(
            "this file would be larger than the limit of {} MiB",
            limits::SETTINGS_BYTES >> 20
        );
        return Err(Diagnostic::new(&place, cause)
            .help("move some of the unit's networks to another unit")
            .into());
    }
    // A file of that name that someone wrote is in the way only if there is something to import.
    let owns_imports = adoption.imports().next().is_some() || existing.has_generated_imports();
    let earlier = if owns_imports {
        existing.imports()?
    } else {
        BTreeMap::new()
    };
    let imports = imports_file::file(&adoption.imports_over(earlier));
    if options.dry_run {
        step.printed += &render::preview(&place.file, &overrides.clone().unwrap_or_else(old_text));
        step.printed.extend(
            imports
                .iter()
                .map(|imports| render::preview(&folder.shown(IMPORTS_FILE), imports)),
        );
        step.printed.push('\n');
    }

    let mut change = |name: &str, action| {
        step.changes.push(Change {
            path: dir.path.join(name),
            shown: folder.shown(name),
            action,
        })
    };
    // The overrides go before the imports, which without them would import peerings only to replace them.
    match (overrides, &existing.overrides) {
        (None, _) => {}
        (Some(new), None) => change(name, Action::Create(new.into_bytes())),
        (Some(new), Some(old)) if options.overwrite => {
            change(&existing.backup_name(), Action::Create(old.clone()));
            change(name, Action::Replace(new.into_bytes()));
            if existing.overrides_are_linked() {
                step.warnings.push(
                    Diagnostic::new(
                        &place,
                        "`--overwrite` replaces this symlink with a file of the unit's own",
                    )
                    .help("its target is left as it is, since other units may share it"),
                );
            }
        }
        (Some(new), Some(_)) => {
            step.printed += &report::diff(&place.file, &old_text(), &new);
            step.outcome.held_back = true;
            return Ok(step);
        }
    }
    match imports.map(String::into_bytes) {
        same if !owns_imports || same == existing.imports_file => {}
        imports => change(
            IMPORTS_FILE,
            imports.map_or(Action::Remove, Action::Replace),
        ),
    }
    if !step.changes.is_empty()
        && dir
            .path
            .iter()
            .any(|part| part == read::terragrunt::stack::FOLDER)
    {
        step.warnings.push(
            Diagnostic::new(
                &place,
                "this unit is generated by a stack, so what is written here may not last",
            )
            .help("copy the overrides and the imports to the unit's source"),
        );
    }
    Ok(step)
}
