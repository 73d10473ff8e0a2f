use std::path::PathBuf;

use clap::Args;

use crate::{
    change::Allowed,
    diagnostic::{Exit, Result},
    gate::{check_plan, guard},
    load::Context,
};

#[derive(Args)]
pub struct CheckPlanArgs {
    /// Output of `terraform show -json PLAN`; - for stdin
    file: PathBuf,
    /// Fail any create, update or delete, of any resource; imports and moves pass
    #[arg(long)]
    empty: bool,
    /// Accept the change to a resource, or to all of a module; repeatable
    #[arg(long, value_name = "ADDRESS")]
    allow: Vec<String>,
}

impl CheckPlanArgs {
    pub fn run(self, context: &Context) -> Result<Exit> {
        check_plan::run(context, &self.file, self.empty, &self.allow)
    }
}

#[derive(Args)]
#[command(
    after_help = "GENPEER_ALLOW holds the addresses whose cuts are intended, as ADDRESS or UNIT:ADDRESS, with commas between."
)]
pub struct GuardArgs {
    /// The folder that holds the unit's dotfiles, where this is Terragrunt's copy
    #[arg(long, value_name = "DIR")]
    unit: Option<PathBuf>,
    /// Terraform's arguments, as in `apply -var a=b` or `apply PLAN`
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

impl GuardArgs {
    pub fn run(mut self, context: &Context) -> Result<Exit> {
        if self.arguments.is_empty() {
            self.arguments.push("apply".to_owned());
        }
        let list = context.environment.get("GENPEER_ALLOW").unwrap_or_default();
        let allowed = Allowed::listed(&list.to_string_lossy());
        guard::run(context, self.unit.as_deref(), self.arguments, &allowed)
    }
}
