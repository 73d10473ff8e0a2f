use clap::Args;

use crate::{
    diagnostic::{Exit, Result},
    graph::{self, GraphFormat},
    load::Context,
};

#[derive(Args)]
pub struct GraphArgs {
    /// How to print the graph
    #[arg(long, value_enum, default_value_t)]
    format: GraphFormat,
}

impl GraphArgs {
    pub fn run(self, context: &Context) -> Result<Exit> {
        graph::run(context, self.format)
    }
}
