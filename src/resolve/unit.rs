//! The one resolver: a unit's inputs to its model.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use super::{
    Blocks, Faults, Modules,
    assertions::{self, Linked},
    entries, labels,
    links::Linker,
    modules::Module,
    moves,
    network::{self, NetworkBlock, Surroundings},
    pins, providers,
    values::Values,
};
use crate::{
    diagnostic::{Diagnostic, Error, KnownNames, Result, Rule},
    eval::{
        Budget,
        terraform::{Given, ModuleDefinitions, ModuleScope},
    },
    model::{
        Address, Assertion, Config, Dir, Fact, Link, Marker, Network, NetworkKind, OverrideFile,
        Unit, link_label,
    },
    read::{terraform::TerraformFile, unit::Dotfiles},
};

/// What the command adds to a unit's inputs.
#[derive(Default)]
pub struct Request {
    pub module_version: Option<String>,
    pub force: bool,
    /// Whether files are to be generated, for which no link may stay unknown.
    pub generates: bool,
    /// Whether to go on, with a warning, where it cannot be told if or where a network peers.
    pub as_far_as_known: bool,
    /// Arguments of Terraform, whose `-var` and `-var-file` count.
    pub arguments: Vec<String>,
}

pub struct UnitInput<'a> {
    pub dir: Dir,
    /// The folder as it is shown.
    pub shown: String,
    pub files: &'a [Arc<TerraformFile>],
    pub modules: &'a Modules,
    /// What a variable is given, by its name.
    pub variables: &'a dyn Fn(&str) -> Option<Given>,
    pub budget: &'a Budget,
    pub dotfiles: Dotfiles,
    /// Set if some of the code could not be read, so that networks may come from where this says.
    pub unread: Option<Diagnostic>,
    /// The folder at an absolute path, if it may be a unit.
    pub find_folder: &'a dyn Fn(&Path) -> Option<Dir>,
}

pub fn unit(input: UnitInput<'_>, config: &Config, request: &Request) -> Result<Unit> {
    let UnitInput {
        dir,
        shown,
        files,
        modules,
        variables,
        budget,
        mut dotfiles,
        unread,
        find_folder,
    } = input;
    let mut faults = Faults {
        failures: modules.problems.clone(),
        findings: dotfiles
            .problems
            .drain(..)
            .map(|problem| Rule::InvalidOverrides.error(problem))
            .chain(
                dotfiles
                    .lint_problems
                    .drain(..)
                    .map(|problem| Rule::InvalidOverrides.lint_error(problem)),
            )
            .collect(),
        warnings: std::mem::take(&mut dotfiles.warnings),
        ..Faults::default()
    };
    let dir = Arc::new(dir);
    let blocks = Blocks::new(modules, files);
    let definitions =
        ModuleDefinitions::new(files.iter().map(|file| file.definitions.clone()).collect());
    let values = Values::new(ModuleScope::new(&definitions, variables, budget));
    let unit = Surroundings {
        dir: &dir,
        config,
        blocks: &blocks,
        dotfiles: &dotfiles,
        values: &values,
    };
    let found = network_blocks(&unit, unread.is_some(), &mut faults);
    let mut unknown_labels = check_names(&unit, &found, unread.is_some(), request, &mut faults);
    entries::check_written(&dotfiles.overrides.content, config, &mut faults);

    let (mut pairs, assertions) = connect(&unit, &found, find_folder, &mut faults);
    // An estate holds thousands of these.
    pairs.shrink_to_fit();
    labels::close_gaps(&mut pairs);
    let labels = labels::labels(&pairs, &blocks, &mut faults);

    let mut networks: Vec<_> = found
        .into_iter()
        .flat_map(|block| block.members)
        .map(|member| member.network)
        .collect();
    networks.shrink_to_fit();
    let has_networks = networks
        .iter()
        .any(|network| network.kind != NetworkKind::Unread);
    let has_providers = dotfiles
        .env
        .enabled
        .as_ref()
        .map_or(has_networks, |enabled| enabled.value);
    let providers = if has_providers {
        providers::to_generate(&unit, &networks, &mut faults)
    } else {
        Vec::new()
    };
    let version = request
        .module_version
        .clone()
        .or_else(|| Some(dotfiles.env.version.as_ref()?.value.clone()));
    let peering_marker = Marker {
        name: Marker::PEERING.to_owned(),
        version,
    };

    let mut pins = Vec::new();
    if let Some(modules) = &config.modules {
        let has_peerings = !labels.is_empty() || !assertions.is_empty();
        let marked = pins::marked(
            &blocks,
            &labels,
            &peering_marker,
            (has_peerings, has_providers),
        );
        let mut pinner = pins::Pinner {
            config,
            modules,
            overrides: &dotfiles.modules,
            blocks: &blocks,
            faults: &mut faults,
        };
        pins = pinner.pins(&marked, request.force);
        // The labels of a network that has no links for now cannot be told from mistakes.
        let idle: LazyCell<BTreeSet<&str>, _> = LazyCell::new(|| {
            let idle = networks
                .iter()
                .filter(|network| network.region.known().is_none());
            idle.map(|network| network.label()).collect()
        });
        let dormant = |key: &str| {
            key.match_indices('-')
                .any(|(end, _)| idle.contains(&key[..end]))
        };
        // A link to the network itself is dropped even where only evaluation shows it to be one.
        let to_itself: LazyCell<BTreeSet<String>, _> = LazyCell::new(|| {
            let label =
                |network: &Network| Some(link_label(network.label(), &network.hub.as_ref()?.name));
            networks
                .iter()
                .filter_map(|network| label(network))
                .collect()
        });
        pinner.check_keys(&marked, |key| {
            unread.is_some() || dormant(key) || to_itself.contains(key)
        });
    }

    if request.as_far_as_known {
        let undecided = networks
            .iter()
            .filter(|network| network.peers.is_unknown() || network.region.is_unknown());
        unknown_labels.extend(undecided.map(ToString::to_string));
        faults.warnings.append(&mut faults.unstated);
    }
    for diagnostic in faults.all() {
        diagnostic.name_unit(&shown);
    }
    if !dotfiles.overrides.incomplete {
        faults.failures.append(&mut faults.unstated);
    }
    Error::unless_empty(faults.failures)?;
    let written_moves = moves::written(&blocks);
    Ok(Unit {
        moves: moves::to_generate(&pairs, &written_moves, &assertions),
        written_moves,
        imported: blocks.imported,
        removals: blocks.removals,
        dir,
        shown,
        networks,
        pairs,
        overrides: dotfiles.overrides.content,
        peering_marker,
        assertions,
        providers,
        pins,
        override_files: override_files(files),
        holding_networks: modules.holding_networks.clone(),
        unread,
        unknown_labels,
        findings: faults.findings,
        warnings: faults.warnings,
        lint_failures: faults.lint_failures,
    })
}

/// Every network's links, and what Terraform is to confirm for them.
fn connect(
    unit: &Surroundings<'_>,
    found: &[NetworkBlock],
    find_folder: &dyn Fn(&Path) -> Option<Dir>,
    faults: &mut Faults,
) -> (Vec<Link>, Vec<Assertion>) {
    let mut linker = Linker::new(unit, found, find_folder, faults);
    let members = found.iter().flat_map(|block| &block.members);
    let links: Vec<Vec<Link>> = members.map(|member| linker.connect(member)).collect();
    let evaluated_hubs = linker.finish();
    let mut links = links.into_iter();
    let (mut pairs, mut assertions) = (Vec::new(), Vec::new());
    for block in found {
        let linked = block.members.iter().zip(&mut links).map(|(member, links)| {
            let mut relied_on = member.relied_on.clone();
            if evaluated_hubs.contains(&member.network.address) {
                relied_on.extend_from_slice(&member.identity);
            }
            Linked { links, relied_on }
        });
        let linked: Vec<Linked> = linked.collect();
        assertions.extend(assertions::of(block, &linked));
        pairs.extend(linked.into_iter().flat_map(|linked| linked.links));
    }
    (pairs, assertions)
}

fn override_files(files: &[Arc<TerraformFile>]) -> Vec<OverrideFile> {
    let overrides = files.iter().filter(|file| file.is_override);
    let overrides = overrides.map(|file| OverrideFile {
        name: file.name.clone(),
        bytes: file.bytes.clone(),
    });
    overrides.collect()
}

/// The network blocks by label, and where code is `unread`, those that only `networks` tells of.
fn network_blocks(unit: &Surroundings<'_>, unread: bool, faults: &mut Faults) -> Vec<NetworkBlock> {
    let mut found: BTreeMap<&str, NetworkBlock> = BTreeMap::new();
    for (label, module) in unit.blocks.modules.of_interest() {
        let kind = match module.marker.as_ref().map(|marker| &*marker.name) {
            Some(Marker::NETWORK) => NetworkKind::Managed,
            Some(Marker::UNMANAGED) => NetworkKind::Unmanaged,
            _ => {
                check_switch(module, unit.values, faults);
                continue;
            }
        };
        found.insert(
            label,
            network::block(
                unit,
                label,
                kind,
                (Some(&module.block), &module.block.place),
                faults,
            ),
        );
    }
    for (name, stated) in unit
        .dotfiles
        .overrides
        .content
        .networks
        .iter()
        .filter(|_| unread)
    {
        let label = name.split('[').next().unwrap_or(name);
        found.entry(label).or_insert_with(|| {
            network::block(
                unit,
                label,
                NetworkKind::Unread,
                (None, &stated.place),
                faults,
            )
        });
    }
    found.into_values().collect()
}

/// A block that lost its marker while `generate_peerings` is an expression would lose its links without a word.
fn check_switch(module: &Module, values: &Values<'_>, faults: &mut Faults) {
    let Some(switch) = module.computed_switch() else {
        return;
    };
    let instances = values.instances(&module.block);
    let flags: Vec<Fact<bool>> = instances
        .each
        .iter()
        .map(|instance| values.flag(switch, instance))
        .collect();
    if flags
        .iter()
        .any(|flag| flag.known().is_some_and(|on| on.value))
    {
        faults.lint_failures.push(module.vanishing_links());
    } else if flags.iter().any(Fact::is_unknown) {
        faults.warnings.push(
            module
                .vanishing_links()
                .note("its `generate_peerings` could not be worked out, and may be true"),
        );
    }
}

/// Reports the names in the overrides that are no network, and returns those of which that cannot be told.
fn check_names(
    unit: &Surroundings<'_>,
    found: &[NetworkBlock],
    unread: bool,
    request: &Request,
    faults: &mut Faults,
) -> Vec<String> {
    let overrides = &unit.dotfiles.overrides.content;
    let mut known: BTreeSet<String> = BTreeSet::new();
    for block in found {
        let networks = block.members.iter().map(|member| &member.network);
        let is_told = |network: &&Arc<Network>| {
            network.kind != NetworkKind::Unread
                || network.region.known().is_some()
                || network.peers.known().is_some_and(|peers| !peers.value)
        };
        known.extend(
            networks
                .filter(is_told)
                .flat_map(|network| [block.label.clone(), network.address.name()]),
        );
    }
    let linked = overrides
        .vnets
        .iter()
        .map(|(name, entry)| (name, &entry.place));
    let named = linked.chain(
        overrides
            .networks
            .iter()
            .map(|(name, entry)| (name, &entry.place)),
    );
    let labels = LazyCell::new(|| KnownNames::new("networks", known.iter().map(String::as_str)));
    let mut unknown = BTreeSet::new();
    for (name, place) in named.filter(|(name, _)| !known.contains(*name)) {
        let instance = Address::parse_name(name)
            .filter(|(address, rest)| rest.is_empty() && address.key.is_some());
        let block = instance.and_then(|(address, _)| {
            found
                .binary_search_by(|block| block.label.cmp(&address.label))
                .ok()
        });
        if let Some(Fact::Unknown(reason)) = block.map(|index| &found[index].instances.count) {
            let problem = Diagnostic::new(&reason.place, format!("cannot tell whether the block has the instance `{name}`, which is named at {place}")).note(&reason.value);
            if request.generates {
                faults.failures.push(
                    problem.help("make the keys known, or give that VNet a block of its own"),
                );
            } else {
                faults
                    .findings
                    .push(Rule::NotChecked.warning(problem.help("its hook still checks it")));
            }
        } else if !unread {
            let problem = Diagnostic::new(place, format!("`{name}` is no network of this unit"));
            faults
                .findings
                .push(Rule::UnknownModule.error(problem.among(name, &labels)));
            continue;
        }
        unknown.insert(name.clone());
    }
    unknown.into_iter().collect()
}
