//! Checks the hub table and fills in `REGION`.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use super::source;
use crate::{
    azure::{self, Name, VnetId},
    diagnostic::{Diagnostic, Error, Located, Result},
    model::{Config, Dir, Hub, Marker, Provider},
    settings::config::{ConfigFile, HubEntry},
    syntax::hcl,
};

const AZURE_PEERING_LIMIT: usize = 500;

/// `locate` gives the folder at an absolute path.
pub fn config(
    content: ConfigFile,
    dir: Dir,
    file: Arc<str>,
    locate: impl Fn(&Path) -> Dir,
) -> Result<Config> {
    let mut problems = Vec::new();
    let providers = providers(&content, &mut problems);
    let mut regions: BTreeMap<String, Vec<Hub>> = BTreeMap::new();
    for (region, aliases) in &content.hubs.value {
        let hubs = regions.entry(region.clone()).or_default();
        for (alias, entries) in aliases {
            let Some(provider) = providers.iter().find(|provider| provider.alias == *alias) else {
                let problem = Diagnostic::new(
                    &entries.place,
                    format!("`{alias}` is not in `subscriptions`"),
                );
                problems.push(problem.known(
                    "aliases",
                    alias,
                    providers.iter().map(|provider| &*provider.alias),
                ));
                continue;
            };
            let locate = |unit: &str| locate(&dir.path.join(unit));
            hubs.extend(
                entries
                    .iter()
                    .map(|entry| hub(entry, region, provider, locate, &mut problems)),
            );
        }
        hubs.sort_by_cached_key(|hub| (hub.name().to_lowercase(), hub.place.clone()));
        for pair in hubs
            .windows(2)
            .filter(|pair| azure::same(pair[0].name(), pair[1].name()))
        {
            problems.push(
                Diagnostic::new(
                    &pair[1].place,
                    format!("region `{region}` has two hubs named `{}`", pair[1].name()),
                )
                .help(format_args!(
                    "overrides tell hubs apart by name: remove this or the one at {}",
                    pair[0].place
                )),
            );
        }
    }
    for (marker, entry) in content.modules.iter().flatten() {
        if !Marker::is_name(marker) {
            problems.push(
                Diagnostic::new(&entry.place, format!("`{marker}` cannot be a marker"))
                    .help("use capitals, digits and `_`, as in `NETWORK_MODULE`"),
            );
        }
        problems.extend(source::pinned(&entry.source, entry.version.as_ref()).err());
    }
    Error::unless_empty(problems)?;
    share_units(&mut regions);
    Ok(Config {
        dir,
        file,
        providers,
        regions: regions
            .into_iter()
            .map(|(region, hubs)| (region, hubs.into_iter().map(Arc::new).collect()))
            .collect(),
        modules: content.modules,
        max_peerings: content
            .max_peerings_per_vnet
            .map_or(AZURE_PEERING_LIMIT, usize::from),
    })
}

fn providers(content: &ConfigFile, problems: &mut Vec<Diagnostic>) -> Vec<Arc<Provider>> {
    let providers = content.subscriptions.iter().map(|(alias, entry)| {
        if !hcl::is_identifier(alias) {
            problems.push(
                Diagnostic::new(
                    &entry.place,
                    format!("`{alias}` cannot be a provider alias"),
                )
                .help("use letters, digits, `_` and `-`, and start with a letter or `_`"),
            );
        }
        let arguments = content.provider.0.0.iter().chain(&entry.0.provider.0.0);
        Arc::new(Provider {
            alias: alias.clone(),
            subscription: entry.0.id.0.clone(),
            arguments: arguments
                .map(|(name, value)| (name.clone(), value.value.clone()))
                .collect(),
            place: entry.place.clone(),
        })
    });
    providers.collect()
}

fn hub(
    entry: &Located<HubEntry>,
    region: &str,
    provider: &Provider,
    locate: impl Fn(&str) -> Dir,
    problems: &mut Vec<Diagnostic>,
) -> Hub {
    let region = entry.hub_region.as_deref().unwrap_or(region);
    let mut checked = |written: &Located<String>, kind: Name| {
        let name = written.replace("REGION", region);
        if !kind.allows(&name) {
            problems.push(
                Diagnostic::new(
                    &written.place,
                    format!("Azure would refuse the name `{name}`"),
                )
                .help(kind.rule()),
            );
        }
        name
    };
    let id = VnetId {
        subscription: provider.subscription.clone(),
        group: checked(&entry.resource_group, Name::ResourceGroup),
        name: checked(&entry.name, Name::Vnet),
    };
    if let Some(unit) = entry
        .unit
        .as_ref()
        .filter(|unit| unit.is_empty() || Path::new(&unit.value).has_root())
    {
        problems.push(
            Diagnostic::new(
                &unit.place,
                "`unit` must be a folder, relative to the config",
            )
            .help("write it like `platform/transit/REGION`"),
        );
    }
    Hub {
        key: id.key(),
        id,
        alias: provider.alias.clone(),
        region: region.to_owned(),
        unit: entry
            .unit
            .as_ref()
            .map(|unit| locate(&unit.replace("REGION", region))),
        options: entry.options.clone(),
        place: entry.place.clone(),
    }
}

/// A VNet has one builder, so a `unit` in one of its entries holds for those that name none.
fn share_units(regions: &mut BTreeMap<String, Vec<Hub>>) {
    let units: BTreeMap<String, Dir> = regions
        .values()
        .flatten()
        .filter_map(|hub| Some((hub.key.clone(), hub.unit.clone()?)))
        .collect();
    for hub in regions
        .values_mut()
        .flatten()
        .filter(|hub| hub.unit.is_none())
    {
        hub.unit = units.get(&hub.key).cloned();
    }
}
