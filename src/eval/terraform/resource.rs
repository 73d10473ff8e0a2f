//! The attributes of resource groups and VNets that their blocks decide.

use super::{Instance, ModuleScope, files::Layers};
use crate::{
    eval::{Answer, Failure, Reason, Type, Value},
    model::InstanceKey,
    syntax::hcl::{Wanted, term::Term},
};

const GROUP: &str = "azurerm_resource_group";
const VNET: &str = "azurerm_virtual_network";
const GROUP_ATTRIBUTES: &[&str] = &["name", "location"];
const VNET_ATTRIBUTES: &[&str] = &["name", "location", "resource_group_name", "address_space"];

pub const BLOCK: Wanted = Wanted::block("resource", 2)
    .attributes(&[
        "name",
        "location",
        "resource_group_name",
        "address_space",
        "count",
        "for_each",
    ])
    .blocks(&[Wanted::block("lifecycle", 0).attributes(&["ignore_changes", "enabled"])]);

pub fn is_followed(kind: &str) -> bool {
    kind == GROUP || kind == VNET
}

pub struct FollowedResource<'a> {
    pub address: &'a str,
    pub layers: Layers<'a>,
    pub scope: &'a ModuleScope<'a>,
}

impl FollowedResource<'_> {
    /// One object, or a tuple or an object of them if the block has instances.
    pub fn value(&self) -> Answer {
        let lifecycles = self
            .layers
            .0
            .iter()
            .flat_map(|block| block.nested("lifecycle"));
        let lifecycle = Layers(lifecycles.collect());
        if let Some(enabled) = lifecycle.attribute("enabled")
            && !self.scope.value(enabled, None).to_bool()?
        {
            return Ok(Value::Null(Type::Unsure));
        }
        let one = |instance: Option<&Instance>| self.instance(&lifecycle, instance);
        match (
            self.layers.attribute("count"),
            self.layers.attribute("for_each"),
        ) {
            (None, None) => one(None),
            (Some(count), _) => {
                let instances = self.scope.count(count).map_err(Failure::Unknown)?;
                let values = instances.iter().map(|instance| one(Some(instance)));
                Ok(Value::tuple(values.collect::<Answer<Vec<_>>>()?))
            }
            (_, Some(for_each)) => {
                let mut entries = Vec::new();
                for instance in self.scope.for_each(for_each).map_err(Failure::Unknown)? {
                    if let InstanceKey::Text(key) = &instance.key {
                        entries.push((key.clone(), one(Some(&instance))?));
                    }
                }
                Ok(Value::object(entries))
            }
        }
    }

    fn instance(&self, lifecycle: &Layers<'_>, instance: Option<&Instance>) -> Answer {
        let names = if self.layers.0[0].label == GROUP {
            GROUP_ATTRIBUTES
        } else {
            VNET_ATTRIBUTES
        };
        self.scope.budget.spend(names.len())?;
        let entries = names.iter().map(|&name| {
            let value = self.attribute(name, lifecycle, instance);
            (name, value.unwrap_or_else(Value::from))
        });
        let rest = format!(
            "only Azure knows the other attributes of `{}`",
            self.address
        );
        Ok(Value::open_object(entries, Some(Reason::new(rest))))
    }

    fn attribute(&self, name: &str, lifecycle: &Layers<'_>, instance: Option<&Instance>) -> Answer {
        let unknown = |why| Failure::unknown(format!("`{}` {why} `{name}`", self.address));
        let mut ignored = lifecycle
            .0
            .iter()
            .filter_map(|block| block.get("ignore_changes"));
        if ignored.any(|list| may_name(list.term(), name)) {
            return Err(unknown("ignores changes to"));
        }
        let value = self
            .layers
            .attribute(name)
            .map(|expr| self.scope.value(expr, instance));
        let value = value
            .filter(|value| !value.is_null())
            .ok_or_else(|| unknown("does not set"))?;
        match name {
            "address_space" => value.convert(&Type::Set(Type::String.into()), self.scope.budget),
            // The provider stores `UK South` as `uksouth`.
            "location" => Ok(value.to_text()?.replace(' ', "").to_lowercase().into()),
            _ => value.to_text().map(Value::String),
        }
    }
}

/// Whether `ignore_changes` may cover an attribute, whose value is then the state's.
fn may_name(list: &Term, name: &str) -> bool {
    let Term::Tuple(items) = list else {
        return true;
    };
    items.iter().any(|item| match item {
        Term::Reference(root, _) => **root == *name,
        Term::Text(address) => address.starts_with(name) || **address == *"*",
        _ => true,
    })
}
