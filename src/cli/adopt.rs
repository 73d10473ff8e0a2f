use std::path::PathBuf;

use clap::Args;

use crate::{
    adopt::{self, AdoptOptions},
    diagnostic::{Exit, Result},
    load::Context,
};

#[derive(Args)]
pub struct AdoptArgs {
    /// Output of `az network vnet list` or the like; - for stdin
    #[arg(value_name = "DUMP", required = true)]
    dumps: Vec<PathBuf>,
    /// Print the files, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace an overrides file that says otherwise, and keep the old one as a .bak
    #[arg(long)]
    overwrite: bool,
    /// Also write entries for the peerings that no link stands for
    #[arg(long)]
    all_links: bool,
    /// Output of `terragrunt state pull` in this unit: the peerings in it are moved, not imported
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
}

impl AdoptArgs {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let options = AdoptOptions {
            dry_run: self.dry_run,
            overwrite: self.overwrite,
            all_links: self.all_links,
            state: self.state,
        };
        adopt::run(context, &self.dumps, &options)
    }
}
