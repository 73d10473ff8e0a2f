use std::path::PathBuf;

use clap::Args;

use crate::{
    diagnostic::{Exit, Result},
    gate::check_plan,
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
    pub fn run(self) -> Result<Exit> {
        check_plan::run(&self.file, self.empty, &self.allow)
    }
}
