//! The one resolver: a unit's inputs to its model.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Blocks, Faults,
    facts::{Facts, bootstrap_label},
    links, moves,
    network::{self, Peering},
    pins::{Marked, Pinner},
    providers,
};
use crate::{
    diagnostic::{Diagnostic, Error, Place, Result, Rule},
    model::{Config, Dir, Marker, Network, NetworkKind, Target, Unit},
    read::unit::Dotfiles,
    settings::overrides::Stated,
};

/// What the command line adds to a unit's inputs.
#[derive(Default)]
pub struct Request {
    pub module_version: Option<String>,
    pub force: bool,
}

/// How much of a unit's code was read.
pub enum Sight {
    Whole,
    /// Networks may come from where this place says.
    Partial(Place),
}

pub struct UnitInput {
    pub dir: Dir,
    pub blocks: Blocks,
    pub dotfiles: Dotfiles,
    pub sight: Sight,
}

pub fn unit(mut input: UnitInput, config: &Config, request: &Request) -> Result<Unit> {
    let mut faults = Faults {
        failures: std::mem::take(&mut input.blocks.problems),
        ..Faults::default()
    };
    faults.findings.extend(
        input
            .dotfiles
            .problems
            .drain(..)
            .map(|problem| Rule::InvalidOverrides.error(problem)),
    );
    faults.warnings.append(&mut input.dotfiles.warnings);
    let UnitInput {
        blocks, dotfiles, ..
    } = &input;

    let networks = networks(&input, config, &mut faults);
    check_labels(&input, &networks, &mut faults);
    let seen = || {
        networks
            .iter()
            .filter(|network| network.kind != NetworkKind::Unseen)
    };
    let labels = links::labels(seen(), blocks, &mut faults);
    let has_providers = dotfiles
        .env
        .enabled
        .as_ref()
        .map_or(seen().next().is_some(), |enabled| enabled.value);
    let providers = if has_providers {
        providers::providers(config, blocks, &mut faults)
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
        let marked = marked(blocks, &labels, &peering_marker, has_providers);
        let mut pinner = Pinner {
            config,
            modules,
            overrides: &dotfiles.modules,
            blocks,
            faults: &mut faults,
        };
        pins = pinner.pins(&marked, request.force);
        // The labels of a network that has no links for now cannot be told from mistakes.
        let dormant = |key: &str| {
            let mut idle = networks.iter().filter(|network| network.region.is_none());
            idle.any(|network| {
                key.strip_prefix(&network.label)
                    .is_some_and(|rest| rest.starts_with('-'))
            })
        };
        pinner.check_keys(&marked, |key| {
            matches!(input.sight, Sight::Partial(_)) || dormant(key)
        });
    }

    if !dotfiles.overrides.incomplete {
        faults.failures.append(&mut faults.unstated);
    }
    Error::unless_empty(faults.failures)?;
    Ok(Unit {
        moves: moves::moves(seen(), blocks),
        dir: input.dir,
        networks,
        overrides: input.dotfiles.overrides.content,
        peering_marker,
        providers,
        pins,
        holding_networks: input.blocks.holding_networks,
        in_sight: matches!(input.sight, Sight::Whole),
        findings: faults.findings,
        warnings: faults.warnings,
    })
}

fn networks(input: &UnitInput, config: &Config, faults: &mut Faults) -> Vec<Network> {
    let UnitInput {
        dir,
        blocks,
        dotfiles,
        sight,
    } = input;
    let overrides = &dotfiles.overrides.content;
    let mut found = BTreeMap::new();
    if let Sight::Partial(_) = sight {
        found.extend(
            overrides
                .networks
                .iter()
                .map(|(label, stated)| (label, (NetworkKind::Unseen, None, &stated.place))),
        );
    }
    for (label, module) in &blocks.modules {
        let kind = match module.marker.as_ref().map(|marker| &*marker.name) {
            Some(Marker::NETWORK) => NetworkKind::Managed,
            Some(Marker::UNMANAGED) => NetworkKind::Unmanaged,
            _ => continue,
        };
        found.insert(label, (kind, Some(&module.block), &module.block.place));
    }

    let switched_off = dotfiles
        .env
        .enabled
        .as_ref()
        .filter(|enabled| !enabled.value);
    let nothing_stated = Stated::default();
    let networks = found.into_iter().map(|(label, (kind, block, place))| {
        let stated = overrides.networks.get(label).map_or(&nothing_stated, |stated| &stated.value);
        let mut facts = Facts { label, place, block, stated, faults };
        let mut network = network::network(&mut facts, kind, blocks, config, dir);
        let peering = if let Some(switch) = switched_off {
            // Nothing is generated, so what cannot be known is no fault.
            let would = network::peering(&mut Facts { faults: &mut Faults::default(), ..facts }, kind, blocks, config);
            if !matches!(would, Peering::No { .. }) {
                faults.warnings.push(
                    Diagnostic::new(&switch.place, format!("`GENPEER` is false, so `{label}` gets no links"))
                        .help("remove the line to peer it; to remove links that are applied, exclude them instead"),
                );
            }
            Peering::No { outright: true }
        } else {
            network::peering(&mut facts, kind, blocks, config)
        };
        links::connect(&mut network, peering, overrides.vnets.get(label), (config, dir), faults);
        network
    });
    // `collect` would leave room for four, in every unit of an estate.
    let mut all = Vec::with_capacity(networks.len());
    all.extend(networks);
    all
}

/// Reports the labels in the overrides that are no network, or that they cannot be checked.
fn check_labels(input: &UnitInput, networks: &[Network], faults: &mut Faults) {
    if let Sight::Partial(place) = &input.sight {
        faults.findings.push(Rule::NotChecked.warning(
            Diagnostic::new(place, "this unit's `.tf` files are out of sight, so its networks were not checked").help(
                "its hook still checks them; for `deps`, `graph`, `adopt` and `drift`, state them under `networks`",
            ),
        ));
        return;
    }
    let overrides = &input.dotfiles.overrides.content;
    let known: BTreeSet<&str> = networks.iter().map(|network| &*network.label).collect();
    let linked = overrides
        .vnets
        .iter()
        .map(|(label, entry)| (label, &entry.place));
    for (label, place) in linked.chain(
        overrides
            .networks
            .iter()
            .map(|(label, entry)| (label, &entry.place)),
    ) {
        if !known.contains(label.as_str()) {
            let problem = Diagnostic::new(place, format!("`{label}` is no network of this unit"));
            faults
                .findings
                .push(Rule::UnknownModule.error(problem.known(
                    "networks",
                    label,
                    known.iter().copied(),
                )));
        }
    }
}

/// The marker blocks that Terraform will see, once the generated files have replaced those of the same names.
fn marked<'a>(
    blocks: &'a Blocks,
    links: &'a BTreeMap<String, &Place>,
    peering: &'a Marker,
    has_providers: bool,
) -> BTreeMap<&'a str, Marked<'a>> {
    let networks = blocks.modules.values().filter(|module| module.is_network());
    let bootstraps: BTreeSet<&str> = networks
        .filter_map(|module| bootstrap_label(module.block.get("bootstrap")?))
        .collect();
    let kept = blocks
        .modules
        .iter()
        .filter(|(_, module)| match module.target {
            Some(Target::Peerings) => links.is_empty(),
            Some(Target::Providers) => !has_providers,
            _ => true,
        });
    let written = kept.filter_map(|(label, module)| {
        let is_bootstrap = bootstraps.contains(label.as_str());
        Some((
            &**label,
            Marked {
                marker: module.marker.as_ref()?,
                place: &module.block.place,
                is_bootstrap,
            },
        ))
    });
    written
        .chain(links.iter().map(|(label, place)| {
            (
                &**label,
                Marked {
                    marker: peering,
                    place,
                    is_bootstrap: false,
                },
            )
        }))
        .collect()
}
