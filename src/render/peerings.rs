//! `peerings.tf`.

use super::hcl::{self, Block};
use crate::{
    model::{LinkRef, NetworkKind, Repeat, Role, Unit},
    settings::{
        Value,
        side::{self, Options, Side},
    },
};

pub fn blocks(unit: &Unit, rebuild: bool) -> Vec<Block> {
    let mut links: Vec<LinkRef<'_>> = unit
        .links()
        .filter(|link| link.network.kind != NetworkKind::Unseen)
        .collect();
    links.sort_by_cached_key(|link| link.label());
    let moves = unit.moves.iter().map(|link| {
        Block::new("moved")
            .with("from", Value::raw(&link.from))
            .with("to", Value::raw(&link.to))
    });
    links
        .into_iter()
        .map(|link| block(link, rebuild))
        .chain(moves)
        .collect()
}

fn block(link: LinkRef<'_>, rebuild: bool) -> Block {
    let label = &link.network.label;
    let mut block = Block::labelled("module", &link.label())
        .with("source", Value::text(link.unit.peering_marker.to_string()));
    let instance = match link.network.repeat {
        Repeat::Once => format!("module.{label}"),
        Repeat::ForEach => {
            block.set("for_each", Value::raw(format_args!("module.{label}")));
            "each.value".to_owned()
        }
        Repeat::Count(_) => {
            block.set("count", Value::raw(format_args!("length(module.{label})")));
            format!("module.{label}[count.index]")
        }
    };
    block.set("vnet_hub", hub(link, rebuild));
    block.set("vnet_spoke", spoke(link, &format!("{instance}.peering")));
    let options: Vec<_> = Options::keys()
        .filter_map(|key| {
            Some((
                key.name.to_owned(),
                Value::from(&link.link.option(key)?.value),
            ))
        })
        .collect();
    if !options.is_empty() {
        block.set("options", Value::Object(options));
    }
    let providers = [
        ("azurerm.spoke", Value::raw(&link.network.provider)),
        (
            "azurerm.hub",
            Value::raw(format_args!("azurerm.{}", link.hub().alias)),
        ),
    ];
    block.with(
        "providers",
        Value::Raw(hcl::object(
            providers
                .iter()
                .map(|(key, value)| ((*key).to_owned(), value)),
            1,
        )),
    )
}

fn hub(link: LinkRef<'_>, rebuild: bool) -> Value {
    let id = &link.hub().id;
    let entries = [
        ("subscription_id", Some(Value::text(&id.subscription))),
        ("resource_group_name", Some(Value::text(&id.group))),
        ("vnet_name", Some(Value::text(&id.name))),
        (
            "fail_if_not_found",
            Some(Value::raw(
                !rebuild && link.network.kind == NetworkKind::Managed,
            )),
        ),
        ("override", overrides(link.link.side(Role::Hub))),
    ];
    Value::Object(
        entries
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect(),
    )
}

fn spoke(link: LinkRef<'_>, output: &str) -> Value {
    let side = link.link.side(Role::Spoke);
    let Some(mut settings) = overrides(side) else {
        return Value::raw(output);
    };
    if link.network.kind == NetworkKind::Unmanaged && side.get(side::NAME).is_none() {
        // merge() is shallow, and would drop the name that the network's own output carries.
        settings = Value::raw(format_args!(
            "merge(try({output}.override, null), {})",
            hcl::value(&settings, 2)
        ));
    }
    Value::raw(format_args!(
        "merge({output}, {})",
        hcl::value(&Value::Object(vec![("override".to_owned(), settings)]), 1)
    ))
}

fn overrides(side: &Side) -> Option<Value> {
    let entries = side
        .0
        .iter()
        .map(|(key, setting)| (key.name.to_owned(), Value::from(&setting.value)));
    (!side.is_empty()).then(|| Value::Object(entries.collect()))
}
