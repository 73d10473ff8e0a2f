use std::path::PathBuf;

use clap::{ArgGroup, Args};

use crate::{
    diagnostic::{Exit, Result},
    init,
    load::Context,
};

#[derive(Args)]
#[command(group(ArgGroup::new("mode").args(["from", "upgrade"])))]
pub struct InitArgs {
    /// Write a whole estate for what is deployed, from the output of `az network vnet list`; - for
    /// stdin
    #[arg(long, value_name = "DUMP", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Take this VNet as a hub, and pick no others: its name, GROUP/NAME or ID; repeatable
    #[arg(
        long,
        value_name = "VNET",
        requires = "from",
        conflicts_with = "upgrade"
    )]
    hub: Vec<String>,
    /// Bring the modules and the hook that `init` wrote up to this version
    #[arg(long)]
    upgrade: bool,
    /// Print the report, and write nothing
    #[arg(long, requires = "mode")]
    dry_run: bool,
}

impl InitArgs {
    pub fn run(self, context: &Context) -> Result<Exit> {
        if self.upgrade {
            init::upgrade::run(context, self.dry_run)
        } else if self.from.is_empty() {
            init::from_example::run(context)
        } else {
            init::from_dumps::run(context, &self.from, &self.hub, self.dry_run)
        }
    }
}
