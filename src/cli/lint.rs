use std::path::PathBuf;

use clap::Args;

use crate::{
    diagnostic::{Exit, Result},
    lint::{self, LintFormat},
    load::Context,
};

#[derive(Args)]
pub struct LintArgs {
    /// Where to look for units [default: the current folder]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: LintFormat,
    /// Exit 2 on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

impl LintArgs {
    pub fn run(self, context: &Context) -> Result<Exit> {
        lint::run(context, &self.folders, self.format, self.deny_warnings)
    }
}
