use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};

use super::{
    addresses::AddressesArgs,
    adopt::AdoptArgs,
    diff::DiffArgs,
    drift::DriftArgs,
    gate::{CheckPlanArgs, GuardArgs},
    graph::GraphArgs,
    hook::HookArgs,
    init::InitArgs,
    lint::LintArgs,
    reach::ReachArgs,
    schema::SchemaKind,
    show::ShowArgs,
};
use crate::read::source::SourceMap;

const EXAMPLES: &str = "\
Examples:
  genpeer graph                      List the VNets and links of this repository
  genpeer diff origin/main           Say what this branch does to them
  genpeer init                       Start an estate in this folder
  genpeer init --from *.json         Start one from the output of az network vnet list
  genpeer --dry-run                  Print what the hook would write for this unit
  genpeer --env prod                 Write the links of one environment, before terraform init
  genpeer lint --format github       Check every unit, in CI
  az network vnet list | genpeer adopt -
                                     Take deployed peerings under management
  terraform show -json tfplan | genpeer check-plan -
                                     Refuse a plan that would cut a link

Exit codes:
  0   Done; warnings allowed
  1   Cannot work: a bad or missing config, an unreadable input, or a value that cannot be told
  2   An overrides file is wrong, or another lint error
  3   A cut (diff, guard, check-plan), a difference (drift, --check), a link that was not adopted, or no free range
  64  Wrong usage";

/// Shows, checks and writes the Azure VNet peerings of a Terraform, OpenTofu or Terragrunt repository.
///
/// With no command, lints the unit in the current folder and writes its peerings.tf,
/// peer-providers.tf and override.tf. Terragrunt runs it as a hook; without Terragrunt,
/// run it before terraform init.
#[derive(Parser)]
#[command(name = "genpeer", bin_name = "genpeer", version, after_help = EXAMPLES, verbatim_doc_comment)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub hook: HookArgs,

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

    /// First download the sources and modules from git and the public registry
    #[arg(long, global = true, help_heading = "Global options")]
    pub fetch: bool,

    /// Read the repository FROM at TO, as Terragrunt does; repeatable [default: $TG_SOURCE_MAP]
    #[arg(
        long,
        value_name = "FROM=TO",
        global = true,
        help_heading = "Global options"
    )]
    #[allow(clippy::doc_markdown, reason = "the comment is the flag's help")]
    source_map: Vec<String>,

    /// Report or write only this environment of the roots that have several [default: $GENPEER_ENV]
    #[arg(
        long,
        value_name = "NAME",
        global = true,
        help_heading = "Global options"
    )]
    #[allow(clippy::doc_markdown, reason = "the comment is the flag's help")]
    pub env: Option<String>,

    /// A file of variables, as in Terraform; repeatable
    #[arg(
        long,
        value_name = "FILE",
        global = true,
        help_heading = "Global options"
    )]
    var_file: Vec<String>,

    /// A variable, as in Terraform; repeatable
    #[arg(
        long,
        value_name = "NAME=VALUE",
        global = true,
        help_heading = "Global options"
    )]
    var: Vec<String>,

    /// Say which inputs are used
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Global options")]
    pub verbose: u8,

    /// Log only errors, and the warning of rebuild mode
    #[arg(short, long, global = true, help_heading = "Global options")]
    pub quiet: bool,
}

// Deferred, so that a hook does not build the arguments of every command.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Check every unit under the folders, each alone and against each other
    Lint(LintArgs),
    /// Print each network and its links, and where every value comes from
    Show(ShowArgs),
    /// Write overrides and import blocks from what Azure has deployed
    Adopt(AdoptArgs),
    /// Compare the code with what Azure has deployed
    Drift(DriftArgs),
    /// Say what the working tree does to the links of an earlier commit
    Diff(DiffArgs),
    /// Fail a Terraform plan that would cut connectivity
    CheckPlan(CheckPlanArgs),
    /// Plan an apply or a destroy, and stop it if it would cut a link
    Guard(GuardArgs),
    /// Draw the VNets and links, and list the waves in which the units apply
    Graph(GraphArgs),
    /// List the address ranges in use, or print the next free one
    Addresses(AddressesArgs),
    /// Say how two VNets are joined
    Reach(ReachArgs),
    /// Print the units that this one waits for, as JSON for Terragrunt
    Deps,
    /// Start an estate here, from an example or from what Azure has deployed
    Init(InitArgs),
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

impl Cli {
    pub fn from_arguments() -> Result<Self, clap::Error> {
        let cli = Self::try_parse()?;
        // Ignoring them would let `genpeer --dry-run adopt` write. clap's own switch for this
        // refuses `-C` too.
        if cli.command.is_some() && cli.hook != HookArgs::default() {
            let message =
                "only the global options may come before a command; its own flags go after it";
            return Err(Self::command().error(ErrorKind::ArgumentConflict, message));
        }
        // clap would quote the value, which may hold credentials.
        if cli.source_map().is_none() {
            let message = "each --source-map takes one FROM=TO";
            return Err(Self::command().error(ErrorKind::ValueValidation, message));
        }
        if cli
            .variables()
            .iter()
            .any(|(flag, value)| *flag == "var" && !value.contains('='))
        {
            return Err(Self::command().error(
                ErrorKind::ValueValidation,
                "each --var takes one NAME=VALUE",
            ));
        }
        Ok(cli)
    }

    /// Each `--var-file` and `--var` with its value. The last one wins, and clap keeps neither
    /// their order nor those on both sides of a command.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        if self.var_file.is_empty() && self.var.is_empty() {
            return Vec::new();
        }
        let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let mut words = words.take_while(|word| word != "--");
        let mut found = Vec::new();
        while let Some(word) = words.next() {
            let (name, value) = word
                .split_once('=')
                .map_or((&*word, None), |(name, value)| (name, Some(value)));
            if let Some(flag) = ["var", "var-file"]
                .into_iter()
                .find(|flag| name.strip_prefix("--") == Some(flag))
            {
                found.extend(
                    value
                        .map(str::to_owned)
                        .or_else(|| words.next())
                        .map(|value| (flag, value)),
                );
            }
        }
        found
    }

    pub fn source_map(&self) -> Option<SourceMap> {
        SourceMap::parse(self.source_map.iter().map(String::as_str))
    }
}
