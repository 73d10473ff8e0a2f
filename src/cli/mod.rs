//! The command line, and where messages go.

mod args;
pub mod log;
mod run;
mod schema;

pub use run::run;

pub use args::{
    AdoptArgs, CheckPlanArgs, Cli, Command, DriftFormat, GenerateArgs, GraphFormat, LintArgs,
    LintFormat, SchemaKind,
};
