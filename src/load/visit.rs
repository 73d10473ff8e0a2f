//! One folder of a walk.

use std::sync::Arc;

use super::{Context, configs::Configs, unit::Scanned};
use crate::{
    diagnostic::{Diagnostic, Error, Finding, Result, Rule},
    model::{Config, Dir, Unit},
    read::{
        site::Site,
        terragrunt::{self, stack},
    },
    resolve::Request,
};

/// What a folder turned out to be. Whether it is another's source is known only when all have been visited.
pub struct Visit {
    pub dir: Dir,
    /// The folders that serve it as sources.
    pub sources: Vec<Dir>,
    /// Warnings for the parts of a stack that are yet to be generated.
    pub ungenerated: Vec<Finding>,
    pub outcome: Outcome,
}

pub enum Outcome {
    NoUnit,
    Unit(Arc<Config>, Box<Unit>),
    Unreadable(Error),
    BadConfig(Error),
}

impl Visit {
    pub fn new(dir: &Dir, outcome: Outcome) -> Self {
        Self {
            dir: dir.clone(),
            sources: Vec::new(),
            ungenerated: Vec::new(),
            outcome,
        }
    }

    pub fn to(
        context: &Context,
        site: &Site,
        configs: &Configs<'_>,
        terragrunt: &terragrunt::Reader<'_>,
    ) -> Self {
        let mut visit = Self::new(&site.unit.dir, Outcome::NoUnit);
        visit.outcome = visit
            .look(context, site, configs, terragrunt)
            .unwrap_or_else(Outcome::Unreadable);
        visit
    }

    fn look(
        &mut self,
        context: &Context,
        site: &Site,
        configs: &Configs<'_>,
        terragrunt: &terragrunt::Reader<'_>,
    ) -> Result<Outcome> {
        let stack = stack::read(terragrunt, &site.unit)?;
        self.sources = stack.sources;
        self.ungenerated
            .extend(stack.ungenerated.iter().map(|label| {
                let cause = format!(
                    "`{}` has not been generated, so it was not checked",
                    label.value
                );
                Rule::NotChecked.warning(
                    Diagnostic::new(&label.place, cause)
                        .help("run `terragrunt stack generate` first"),
                )
            }));
        let budget = crate::eval::Budget::default();
        let terragrunt = terragrunt.read(&site.unit, &budget)?;
        let source = terragrunt
            .as_ref()
            .and_then(|terragrunt| Some(crate::read::unit::local_source(site, terragrunt)?.value));
        self.sources
            .extend(source.filter(|source| source.real != self.dir.real));

        let scanned = Scanned::read(context, site, terragrunt.as_ref())?;
        if !scanned.is_unit() {
            return Ok(Outcome::NoUnit);
        }
        let config = match configs.of(&site.unit) {
            Ok(config) => config,
            Err(error) => return Ok(Outcome::BadConfig(error)),
        };
        let unit = scanned.resolve(&config, &Request::default(), false)?;
        Ok(Outcome::Unit(config, Box::new(unit)))
    }
}
