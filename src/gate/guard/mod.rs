//! `genpeer guard`: stops an apply or a destroy that would cut a link.
//!
//! It has Terraform plan what is about to be done, since only a plan knows what modules, providers
//! and Azure make of the code. All it says goes to stderr, as a hook's stdout can join Terragrunt's.

mod arguments;
mod engine;
mod features;
mod scope;

use std::path::PathBuf;

pub use self::features::FeatureFlags;
use self::{arguments::Arguments, engine::Engine};
use super::{
    consent::{Consent, Invocation},
    report,
};
use crate::{
    change::Review,
    deployed::plan::Plan,
    diagnostic::{Diagnostic, Exit, Located, Result, count, log},
    eval::Budget,
    load::Context,
    read::{
        site::Site,
        terragrunt::{FeatureSource, Reader, WorkspaceChange},
        variables::arguments::Assignment,
    },
    syntax::Locator,
};

/// What the hook, or the user, tells the guard.
pub struct Request {
    /// `--unit`.
    pub unit: Option<PathBuf>,
    /// `None` if the hook does not pass them.
    pub features: Option<FeatureFlags>,
    /// The folder in which Terragrunt was started.
    pub started_in: Option<PathBuf>,
    pub allow: Vec<String>,
    /// Terraform's arguments.
    pub words: Vec<String>,
}

pub fn run(context: &Context, request: Request) -> Result<Exit> {
    let mut arguments = Arguments::typed(&request.words, &context.choice.arguments)?;
    let site = arguments.site(context, request.unit.as_deref())?;
    let mut reader = Reader::new(&context.disk, &context.environment, &site.base).for_unit_here();
    reader.features = match request.features {
        Some(FeatureFlags(values)) => FeatureSource::Given(values),
        None if context.environment.hook_command().is_some() => FeatureSource::Withheld,
        None => FeatureSource::Environment,
    };
    let budget = Budget::default();
    let terragrunt = reader.read(&site.unit, &budget);
    let readable = terragrunt.as_ref().ok().and_then(Option::as_ref);
    let started_in = request.started_in.as_deref();
    arguments.complete(&context.environment, readable, started_in);
    let invocation = Invocation {
        assignments: Assignment::among(&arguments.variables()),
        started_in,
    };
    let Some(consent) = Consent::read(context, &site, &request.allow, &invocation)? else {
        return Ok(Exit::Findings);
    };
    // This is the way through for a Terragrunt file that genpeer cannot read, too.
    if consent.allows_everything() {
        return Ok(Exit::Done);
    }
    let terragrunt = terragrunt?;
    if arguments.changes_nothing() {
        return Ok(Exit::Done);
    }
    let workspace = terragrunt.and_then(|unit| unit.workspace_after_guard(arguments.command));
    let engine = Engine::new(&context.environment, arguments.directory())?;
    match plan_json(engine, &arguments, &site, workspace)? {
        Some(json) => judge(&json, &consent, &arguments),
        None => Ok(Exit::Done),
    }
}

/// The JSON of what is about to be done, unless it cannot touch a link. The engine's files are gone
/// when this returns.
fn plan_json(
    mut engine: Engine,
    arguments: &Arguments,
    site: &Site,
    workspace: Option<Located<WorkspaceChange>>,
) -> Result<Option<Vec<u8>>> {
    if let Some(file) = arguments.saved_plan() {
        return engine.show(file.as_ref(), arguments).map(Some);
    }
    let imports = scope::imports(site.work());
    if let Some(change) = workspace {
        let existing = engine.workspaces()?;
        match &change.value {
            WorkspaceChange::Selects(name) if existing.contains(name) => engine.use_workspace(name),
            // A workspace that is yet to be made has no links.
            WorkspaceChange::Selects(_) if !imports => return Ok(None),
            WorkspaceChange::Unknown if existing.len() < 2 => {}
            _ => {
                let cause = "this hook runs after the guard, and may select a workspace that the guard cannot plan in";
                let remedy =
                    "move it to a file that is included before `hooks.hcl`, or apply a saved plan";
                return Err(Diagnostic::new(&change.place, cause).help(remedy).into());
            }
        }
    }
    if !imports
        && engine
            .resources(arguments)?
            .is_some_and(|list| !scope::has_network(&list))
    {
        return Ok(None);
    }
    let file = engine.plan(&arguments.for_plan()?)?;
    file.map(|file| engine.show(&file, arguments)).transpose()
}

fn judge(json: &[u8], consent: &Consent, arguments: &Arguments) -> Result<Exit> {
    let plan = Plan::parse(&Locator::new("<plan>", json))?;
    // A saved plan does not say that it is a destroy, but shows it by leaving nothing.
    let destroys_all =
        arguments.destroys_all() || (arguments.saved_plan().is_some() && plan.destroys_all());
    let mut refusals = consent.refusals();
    for mut change in Review::new(&plan, false).changes() {
        refusals.judge(&mut change);
        log::warnings(&change.warnings);
        if destroys_all {
            // Advice on how to keep one link is of no use to someone who asked to destroy them all.
            change.remedies.clear();
        }
        if change.is_refused() {
            log::error(&report::refusal(&change, &consent.unit).into());
        }
    }
    if refusals.count == 0 {
        return Ok(Exit::Done);
    }
    let summary = Diagnostic::general(format!(
        "the {} was stopped before it began, with {} refused",
        arguments.command,
        count(refusals.count, "change")
    ));
    let remedies = refusals.guard_remedies(destroys_all);
    log::error(&remedies.into_iter().fold(summary, Diagnostic::help).into());
    Ok(Exit::Differences)
}
