use std::path::PathBuf;

use clap::Args;

use crate::{
    diagnostic::{Exit, Result},
    load::Context,
    show::{self, ShowFormat},
};

#[derive(Args)]
pub struct ShowArgs {
    /// Where to look for units [default: the current folder]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// How to print the networks
    #[arg(long, value_enum, default_value_t)]
    format: ShowFormat,
}

impl ShowArgs {
    pub fn run(self, context: &Context) -> Result<Exit> {
        show::run(context, &self.folders, self.format)
    }
}
