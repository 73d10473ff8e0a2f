//! What `guard` says. It is all on stderr, since a hook's stdout can join Terragrunt's.

use std::collections::BTreeSet;

use crate::{
    change::{Action, Allowed, Judged},
    diagnostic::{Diagnostic, Exit, count, log},
    model::Address,
    render::shell_word,
};

/// How many warnings are told, and how many addresses go into the line that allows them.
const MOST_WARNINGS: usize = 5;
const MOST_ADDRESSES: usize = 50;

pub struct Verdicts<'a> {
    allowed: &'a Allowed,
    /// The unit's folder, relative to the config.
    unit: String,
    refused: usize,
    /// What `GENPEER_ALLOW` lacks.
    wanted: BTreeSet<String>,
    warnings: Vec<Diagnostic>,
    has_more_warnings: bool,
    /// Whether an update was refused. The provider saves the values of one that failed, so the
    /// state may be wrong.
    has_refused_update: bool,
}

impl<'a> Verdicts<'a> {
    pub fn new(allowed: &'a Allowed, unit: String) -> Self {
        Self {
            allowed,
            unit,
            refused: 0,
            wanted: BTreeSet::new(),
            warnings: Vec::new(),
            has_more_warnings: false,
            has_refused_update: false,
        }
    }

    /// Reports a change if it is refused.
    pub fn take(&mut self, mut change: Judged) {
        self.allowed.permit(Some(&self.unit), &mut change);
        log::warnings(&change.warnings);
        let Some(objection) = change.objection.filter(|_| change.is_refused()) else {
            return;
        };
        self.refused += 1;
        self.has_refused_update |= change.action == Action::Update;
        let address = format!("{}:{}", self.unit, change.address);
        let mut problem = match &change.link {
            Some(link) => {
                let (role, network) = (link.role.name(), link.network.name());
                Diagnostic::general(format!(
                    "the {role} side of `{network}` to `{}`: {}",
                    link.hub,
                    objection.text()
                ))
                .note(format!("{} {address}", change.action_words()))
            }
            None => Diagnostic::general(format!(
                "{} {address}: {}",
                change.action_words(),
                objection.text()
            )),
        };
        problem = change
            .edits
            .iter()
            .fold(problem, |problem, edit| problem.note(edit.to_string()));
        log::error(
            &change
                .help()
                .into_iter()
                .fold(problem, Diagnostic::help)
                .into(),
        );
        if change.permit.is_none() && self.wanted.len() < MOST_ADDRESSES {
            // A link's two sides go together, so its block is what to allow.
            let block = Address::parse(&change.address).filter(|_| change.link.is_some());
            let block = block.map(|(module, _)| format!("{}:{module}", self.unit));
            self.wanted.insert(block.unwrap_or(address));
        }
    }

    /// Notes why something may be cut although no verdict says so.
    pub fn warn(&mut self, warning: Diagnostic) {
        if self
            .warnings
            .iter()
            .any(|known| known.message == warning.message)
        {
            return;
        }
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(warning);
        } else {
            self.has_more_warnings = true;
        }
    }

    pub fn finish(self, is_saved_plan: bool) -> Exit {
        let mut warnings = self.warnings.into_iter();
        if let Some(first) = warnings.next() {
            let others = warnings.map(|warning| format!("also, {}", warning.message));
            let others = others.chain(
                self.has_more_warnings
                    .then(|| "and there is more".to_owned()),
            );
            let mut warning = others.fold(first, Diagnostic::note);
            warning
                .message
                .push_str(", so this apply may cut a link unnoticed");
            log::warning(&warning.help("a saved plan is judged whole: `terragrunt plan -out=tfplan`, then `terragrunt apply tfplan`"));
        }
        if self.refused > 0 {
            let mut summary = Diagnostic::general(format!(
                "the apply was stopped before it began, with {} refused",
                count(self.refused, "change")
            ));
            if self.has_refused_update && !is_saved_plan {
                summary = summary.help(
                    "if Azure differs from the state, as after a failed apply, run `terragrunt apply -refresh-only`",
                );
            }
            if !self.wanted.is_empty() {
                let wanted = Vec::from_iter(self.wanted).join(",");
                summary = summary.help(format_args!(
                    "if this is intended, run it again with GENPEER_ALLOW={}",
                    shell_word(&wanted)
                ));
            }
            log::error(&summary.into());
        }
        Exit::Differences.when(self.refused > 0)
    }
}
