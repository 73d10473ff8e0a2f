use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::{
    cli::{AdoptArgs, log},
    compare::{
        Matching,
        adopt::{self, Adoption},
    },
    load::{self, Context},
    paths,
    read::{
        self,
        adopted::{Existing, IMPORTS_FILE},
    },
    render::{self, adoption::Outcome},
    report::{Exit, Result, count},
    syntax::text,
    write::{self, Action, Change},
};

/// What a run does in one unit.
struct Step<'a> {
    outcome: Outcome<'a>,
    changes: Vec<Change>,
    /// A diff, and the files of a dry run.
    printed: String,
}

pub fn run(context: &Context, args: &AdoptArgs) -> Result<Exit> {
    let loaded = load::surrounding_estates(context)?;
    let deployed = read::dump::read(&args.dumps)?;
    let exit = super::check_model(&loaded);
    if exit != Exit::Done {
        return Ok(exit);
    }
    let adoptions: Vec<Adoption<'_>> = (loaded.estates.iter())
        .flat_map(|estate| {
            adopt::adoptions(&Matching::new(estate, &deployed), |unit| loaded.is_selected(&unit.dir.path))
        })
        .collect();
    log::warnings(adoptions.iter().flat_map(|adoption| &adoption.warnings));

    let steps: Vec<Result<Step<'_>>> = adoptions.par_iter().map(|adoption| step(context, adoption, args)).collect();
    let (mut outcomes, mut changes, mut printed) = (Vec::new(), Vec::new(), String::new());
    for step in steps {
        let step = step?;
        outcomes.push(step.outcome);
        changes.extend(step.changes);
        printed.push_str(&step.printed);
    }
    if !args.dry_run && !changes.is_empty() {
        write::apply(&changes)?;
        for change in &changes {
            tracing::debug!("changed {}", change.shown);
        }
        tracing::info!("changed {}", count(changes.len(), "file"));
    }
    write::stdout(&(printed + &render::adoption::report(&outcomes, args.dry_run)))?;
    Ok(Exit::Differences.when(outcomes.iter().any(|outcome| outcome.held_back || !outcome.adoption.is_complete())))
}

fn step<'a>(context: &Context, adoption: &'a Adoption<'a>, args: &AdoptArgs) -> Result<Step<'a>> {
    let dir = &adoption.unit.dir;
    let outcome = Outcome { adoption, folder: paths::relative(&context.here.path, &dir.path), held_back: false };
    let mut step = Step { outcome, changes: Vec::new(), printed: String::new() };
    if adoption.decisions.iter().all(|decision| decision.verdict.entry().is_none()) {
        return Ok(step);
    }
    let existing = Existing::read(dir, &context.here.path)?;
    let (folder, name) = (&existing.folder, existing.overrides_name);
    let overrides = render::overrides_yaml::file(adoption);
    let imports = render::imports::file(&adoption.imports_over(existing.imports()?));
    if args.dry_run {
        step.printed += &render::preview(&folder.shown(name), &overrides);
        step.printed.extend(imports.iter().map(|imports| render::preview(&folder.shown(IMPORTS_FILE), imports)));
        step.printed.push('\n');
    }

    let mut change =
        |name: &str, action| step.changes.push(Change { path: dir.path.join(name), shown: folder.shown(name), action });
    // The overrides go before the imports, which without them would import peerings only to replace them.
    match &existing.overrides {
        None => change(name, Action::Create(overrides.into_bytes())),
        Some(_) if !adoption.changes_overrides() => {}
        Some(old) if args.overwrite => {
            change(&existing.backup_name(), Action::Create(old.clone()));
            change(name, Action::Replace(overrides.into_bytes()));
        }
        Some(old) => {
            let old = text::to_utf8(old.clone());
            step.printed += &render::adoption::diff(&folder.shown(name), &String::from_utf8_lossy(&old), &overrides);
            step.outcome.held_back = true;
            return Ok(step);
        }
    }
    match imports.map(String::into_bytes) {
        same if same == existing.imports_file => {}
        imports => change(IMPORTS_FILE, imports.map_or(Action::Remove, Action::Replace)),
    }
    Ok(step)
}
