use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, error::ErrorKind};

const EXAMPLES: &str = "\
Examples:
  genpeer init                       Start an estate in this folder
  genpeer --dry-run                  Print what the hook would write for this unit
  genpeer lint --format github       Check every unit, in CI
  az network vnet list | genpeer adopt -
                                     Take deployed peerings under management
  terraform show -json tfplan | genpeer check-plan -
                                     Refuse a plan that would cut a link

Exit codes:
  0   Done; warnings allowed
  1   Cannot work: a bad or missing config, an unreadable input, an I/O failure
  2   An overrides file is wrong, or another lint error
  3   Differences: from drift, from check-plan, or links that adopt could not take
  64  Wrong usage";

/// Writes the Terraform for Azure hub-and-spoke VNet peerings.
///
/// With no command, lints the unit in the current folder and writes its peerings.tf,
/// peer-providers.tf and override.tf. That is how Terragrunt runs it, as a hook.
#[derive(Parser)]
#[command(name = "genpeer", bin_name = "genpeer", version, after_help = EXAMPLES, verbatim_doc_comment)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub generate: GenerateArgs,

    /// Run as if started in DIR
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        help_heading = "Global options"
    )]
    pub directory: Option<PathBuf>,

    #[arg(
        long,
        value_name = "FILE",
        global = true,
        help_heading = "Global options"
    )]
    #[arg(
        help = "The hub table [default: $GENPEER_CONFIG, else the nearest peering_config.json above]"
    )]
    pub config: Option<PathBuf>,

    /// Say which inputs are used
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Global options")]
    pub verbose: u8,

    /// Log only errors, and the warning of rebuild mode
    #[arg(short, long, global = true, help_heading = "Global options")]
    pub quiet: bool,
}

#[derive(Args, Default, PartialEq)]
pub struct GenerateArgs {
    /// Print the files, and write nothing
    #[arg(long)]
    pub dry_run: bool,

    /// The folder that holds the unit's dotfiles, where this is Terragrunt's copy
    #[arg(long, value_name = "DIR")]
    pub unit: Option<PathBuf>,

    #[arg(
        long,
        value_name = "REF",
        help = "The version of the peering module; beats GENPEER_VERSION in .env"
    )]
    pub module_version: Option<String>,

    /// Rebuild mode: skip a link whose hub is not there, instead of failing
    #[arg(long)]
    pub no_fail_on_missing: bool,

    /// Replace a target file that genpeer did not write, unless it holds a network
    #[arg(long)]
    pub force: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check every unit under the folders, each alone and against each other
    Lint(LintArgs),
    /// Write overrides and import blocks from what Azure has deployed
    Adopt(AdoptArgs),
    /// Compare the model with what Azure has deployed
    Drift {
        /// Output of `az network vnet list` or the like; - for stdin
        #[arg(value_name = "DUMP", required = true)]
        dumps: Vec<PathBuf>,
        /// How to print the differences
        #[arg(long, value_enum, default_value_t)]
        format: DriftFormat,
    },
    /// Fail a Terraform plan that would cut connectivity
    CheckPlan(CheckPlanArgs),
    /// Show the estate's links, and the waves in which its units apply
    Graph {
        /// How to print the graph
        #[arg(long, value_enum, default_value_t)]
        format: GraphFormat,
    },
    /// Print the units that this one waits for, as JSON for Terragrunt
    Deps,
    /// Start an estate here: config, hook, modules and an example unit
    Init,
    /// Print the JSON Schema of a settings file, for editors
    Schema {
        /// Which file
        #[arg(value_enum)]
        file: SchemaKind,
    },
    /// Print a shell's completion script
    Completions {
        /// Which shell
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct LintArgs {
    /// Where to look for units [default: the current folder]
    #[arg(value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: LintFormat,
    /// Exit 2 on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Args)]
pub struct AdoptArgs {
    /// Output of `az network vnet list` or the like; - for stdin
    #[arg(value_name = "DUMP", required = true)]
    pub dumps: Vec<PathBuf>,
    /// Print the files, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Replace an overrides file that says otherwise, and keep the old one as a .bak
    #[arg(long)]
    pub overwrite: bool,
}

#[derive(Args)]
pub struct CheckPlanArgs {
    /// Output of `terraform show -json PLAN`; - for stdin
    pub file: PathBuf,
    /// Fail any create, update or delete, of any resource; imports and moves pass
    #[arg(long)]
    pub empty: bool,
    /// Accept the change to a resource, or to all of a module; repeatable
    #[arg(long, value_name = "ADDRESS")]
    pub allow: Vec<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum LintFormat {
    #[default]
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum DriftFormat {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum GraphFormat {
    #[default]
    Text,
    Json,
    Dot,
    Mermaid,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaKind {
    Config,
    Overrides,
    ModuleOverrides,
}

impl Cli {
    pub fn from_environment() -> Result<Self, clap::Error> {
        let cli = Self::try_parse()?;
        // Ignoring them would let `genpeer --dry-run adopt` write. clap's own switch for this refuses `-C` too.
        if cli.command.is_some() && cli.generate != GenerateArgs::default() {
            let message =
                "only -C, --config, -v and -q may come before a command; its own flags go after it";
            return Err(Self::command().error(ErrorKind::ArgumentConflict, message));
        }
        Ok(cli)
    }
}
