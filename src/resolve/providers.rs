//! Each network's provider, and the provider aliases to generate.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use super::{
    Blocks, Faults,
    blocks::ProviderBlock,
    context::UnitContext,
    entries,
    facts::Facts,
    values::{BlockInstance, Instances},
};
use crate::{
    azure::{self, SubscriptionId},
    diagnostic::{Diagnostic, Located},
    model::{Config, Fact, Known, Link, Network, NetworkKind, Origin, Provider, Repeat, Target},
    render::assertions,
    settings::overrides::Manage,
    syntax::hcl::ProviderRef,
};

const DEFAULT: &str = "azurerm";

/// The provider of a network's own side, and its subscription.
pub fn of_network(
    facts: &mut Facts<'_>,
    unit: &UnitContext<'_>,
    instances: &Instances,
) -> (String, Fact<String>) {
    let stated = facts
        .stated
        .subscription_id
        .as_ref()
        .map(|id| Located::new(id.0.clone(), &id.place));
    let mapped = mapped_provider(facts);
    let alias = mapped
        .as_ref()
        .and_then(|mapped| mapped.address.strip_prefix("azurerm."));
    let mut own = facts.text("subscription_id");
    if matches!(own, Fact::Absent) && facts.block.is_some() {
        let configured = unit
            .config
            .providers
            .iter()
            .find(|provider| alias == Some(&provider.alias));
        own = match configured.zip(mapped.as_ref()) {
            Some((provider, mapped)) => {
                Fact::literal(provider.subscription.to_string(), &mapped.place)
            }
            None => declared_subscription(alias, unit),
        };
    }
    let agree = |own: &String, stated: &String| azure::same(own, stated);
    let subscription = facts.with_stated(
        own,
        "subscription_id",
        stated.as_ref(),
        agree,
        String::clone,
    );
    let provider = mapped
        .map(|mapped| in_link_block(&mapped, instances))
        .or_else(|| {
            let id = unit.unless_mock(subscription.clone());
            let id = id.known().filter(|id| id.origin != Origin::Provider)?;
            let provider = unit.config.provider_of(&SubscriptionId::new(id))?;
            Some(format!("{DEFAULT}.{}", provider.alias))
        });
    (provider.unwrap_or_else(|| DEFAULT.to_owned()), subscription)
}

/// Stops at a link that 0.1 may have applied through the default provider, because its network's
/// `subscription_id` is computed. The alias may have other credentials, so the user is to choose.
pub fn check_unchanged(unit: &UnitContext<'_>, links: &[Link], faults: &mut Faults) {
    let generated = links.iter().filter(|link| link.is_generated());
    let mut networks: Vec<&Network> = generated.map(|link| &*link.network).collect();
    networks.dedup();
    // Units with environments are newer than 0.1.
    for network in networks
        .into_iter()
        .filter(|_| unit.id.environment.is_none())
    {
        let module = unit.blocks.modules.by_label.get(network.label());
        let is_chosen = || {
            network.provider == DEFAULT
                || module.is_some_and(|module| module.block.get("providers").is_some())
        };
        let Some(id) = network
            .subscription
            .known()
            .filter(|id| id.is_computed() && !is_chosen())
        else {
            continue;
        };
        // The peering module refuses a provider of another subscription, so that was never applied.
        if declared_subscription(None, unit).is(id) == Some(false) {
            continue;
        }
        let alias = &network.provider;
        let cause = format!(
            "the subscription of `{network}` is that of `{alias}`, but genpeer 0.1 gave its links `{DEFAULT}`"
        );
        faults.unstated.push(
            Diagnostic::new(&id.place, cause)
                .help(format_args!("to keep `{DEFAULT}`, add `providers = {{ azurerm = azurerm }}` to the block"))
                .help(format_args!("to use `{alias}`, name it there instead, or state `subscription_id` under `networks`")),
        );
    }
}

/// What the block's `providers` gives for `azurerm`.
fn mapped_provider(facts: &mut Facts<'_>) -> Option<Located<ProviderRef>> {
    let map = facts.argument("providers")?;
    let address = ProviderRef::in_map(map, DEFAULT);
    if address.is_err() {
        facts.faults.failures.push(
            Diagnostic::new(
                &map.place,
                format!("cannot read the `providers` of `{}`", facts.address.label),
            )
            .help("write it like `providers = { azurerm = azurerm.alias }`"),
        );
    }
    Some(Located::new(address.ok()??, &map.place))
}

/// A network's provider as its links' blocks must write it. They repeat by the same keys, but their
/// `each.value` is not the network's.
fn in_link_block(provider: &ProviderRef, instances: &Instances) -> String {
    let Some(key) = &provider.key else {
        return provider.address.clone();
    };
    let link_key = if instances.repeat == Repeat::Count {
        "count.index"
    } else {
        "each.key"
    };
    let mut hcl = key.source().into_owned();
    if hcl != link_key && key.scalar().is_none() {
        hcl = assertions::in_instance(&(instances.repeat, instances.hcl.clone()), &hcl, link_key);
    }
    format!("{}[{hcl}]", provider.address)
}

/// The subscription of one of the unit's own provider blocks.
fn declared_subscription(alias: Option<&str>, unit: &UnitContext<'_>) -> Fact<String> {
    let blocks = || declared(unit.blocks, alias);
    let written = blocks()
        .filter_map(|own| own.block.get("subscription_id"))
        .next_back();
    let id = match written.map(|expr| unit.values.text(expr, &BlockInstance::default())) {
        None | Some(Fact::Absent) if blocks().next().is_some() => unit.values.given_subscription(),
        id => id.unwrap_or_default(),
    };
    match unit.unless_mock(id) {
        Fact::Known(id) if azure::is_guid(&id) => Fact::Known(Known {
            origin: Origin::Provider,
            ..id
        }),
        // With an empty text, the provider takes its subscription from the environment.
        Fact::Known(id) => Fact::unknown("its provider's `subscription_id` is no GUID", &id.place),
        other => other,
    }
}

/// The blocks that make up one provider configuration, overrides last.
fn declared<'a>(
    blocks: &'a Blocks<'a>,
    alias: Option<&'a str>,
) -> impl DoubleEndedIterator<Item = &'a ProviderBlock<'a>> {
    let kept = blocks
        .providers
        .iter()
        .filter(|own| own.target != Some(Target::Providers));
    kept.filter(move |own| own.block.text("alias") == alias)
}

/// The alias of a far VNet's provider. Terraform's state holds it, so this rule never changes.
pub fn far_alias(subscription: &SubscriptionId, config: &Config) -> String {
    let made = || format!("genpeer_{}", subscription.normalised().replace('-', "_"));
    config
        .provider_of(subscription)
        .map_or_else(made, |provider| provider.alias.clone())
}

/// Whether the unit gets the file of providers.
pub fn are_wanted(unit: &UnitContext<'_>, networks: &[Arc<Network>]) -> bool {
    match &unit.dotfiles.env.enabled {
        Some(enabled) => enabled.value,
        None => networks
            .iter()
            .any(|network| network.kind != NetworkKind::Unread),
    }
}

/// Every alias of the config and of the unit's far VNets, used or not, since Terraform needs one to
/// destroy the last peering that used it; but not those that the unit declares itself.
pub fn to_generate(
    unit: &UnitContext<'_>,
    networks: &[Arc<Network>],
    faults: &mut Faults,
) -> Vec<Arc<Provider>> {
    let (config, blocks) = (unit.config, unit.blocks);
    let mut all: BTreeMap<Cow<'_, str>, Arc<Provider>> = config
        .providers
        .iter()
        .map(|provider| (Cow::from(&provider.alias), provider.clone()))
        .collect();
    let overrides = &unit.dotfiles.overrides.content;
    let has_far_vnets = overrides
        .vnets
        .values()
        .flat_map(|entries| &entries.0)
        .any(|(_, entry)| entry.vnet.is_some());
    let far = networks
        .iter()
        .filter(|_| has_far_vnets)
        .flat_map(|network| entries::of(&network.address, overrides).into_values())
        .filter(|entry| entry.settings.manage() == Manage::Both);
    for entry in far {
        let Some(id) = entry
            .settings
            .vnet
            .as_ref()
            .and_then(|vnet| vnet.0.as_ref())
        else {
            continue;
        };
        let alias = far_alias(&id.subscription, config);
        all.entry(alias.clone().into()).or_insert_with(|| {
            Arc::new(Provider {
                alias,
                subscription: id.subscription.normalised(),
                arguments: config.provider_arguments.clone(),
                place: entry.place.clone(),
            })
        });
    }
    let wanted = all.into_values().filter(|provider| {
        let own = || declared(blocks, Some(&provider.alias));
        let subscription = own()
            .filter_map(|own| own.block.get("subscription_id"))
            .next_back();
        if let Some(id) = subscription.filter(|id| {
            id.text()
                .is_some_and(|id| !azure::same(id, &provider.subscription))
        }) {
            let cause = format!(
                "the alias `{}` has another subscription here than at {}",
                provider.alias, provider.place
            );
            faults.failures.push(
                Diagnostic::new(&id.place, cause).help("make the two agree, or rename this alias"),
            );
        }
        own().all(|own| own.is_override)
    });
    wanted.collect()
}
