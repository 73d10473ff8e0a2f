//! Resources and data sources of the kinds that genpeer follows. What a block is given is known,
//! and so is its ID, as far as the parts of that are.

use std::sync::Arc;

use super::{DEFINITION_LEVELS, Evaluated, ModuleScope};
use crate::{
    diagnostic::Located,
    eval::{
        Answer, Failure, Gap, Reason, Segment, Type, Value,
        terraform::{Instance, Layers, ResourceKind},
    },
    model::UnitId,
    syntax::hcl::{Expr, term::Term},
};

/// The data sources that tell a provider's subscription.
const SUBSCRIPTIONS: [&str; 3] = [
    "azapi_client_config",
    "azurerm_client_config",
    "azurerm_subscription",
];

/// The arguments that are also attributes of the same value, wherever a block has them.
const GIVEN: [&str; 10] = [
    "address_prefix",
    "address_space",
    "body",
    "location",
    "name",
    "parent_id",
    "remote_virtual_network_id",
    "resource_group_name",
    "virtual_hub_id",
    "virtual_network_name",
];

pub(super) fn is_followed(of: &str) -> bool {
    of == ResourceKind::AZAPI
        || SUBSCRIPTIONS.contains(&of)
        || ResourceKind::of_azurerm(of).is_some()
}

/// One instance of a resource block or a data source, or one that stands for them all.
pub struct ResourceBlock<'a> {
    pub scope: &'a ModuleScope<'a>,
    pub layers: &'a Layers<'a>,
    pub instance: Option<&'a Instance>,
    /// Its whole address.
    pub address: String,
}

impl<'a> ModuleScope<'a> {
    /// The resource block at an address such as `TYPE.NAME`.
    pub fn resource_block(&self, address: &str) -> Answer<Layers<'a>> {
        self.module().block(address)
    }

    /// One object, or a tuple or an object of them if the block has instances.
    pub(super) fn resource(&self, address: &str) -> Answer {
        self.definition(address, || {
            let layers = &self.module().block(address)?;
            self.budget().nested(DEFINITION_LEVELS, || {
                let expansion = self.expand(layers);
                expansion.collect(|_, instance| {
                    let whole = self.address(&[address, &expansion.key_of(instance)].concat());
                    ResourceBlock {
                        scope: self,
                        layers,
                        instance,
                        address: whole,
                    }
                    .attributes(address)
                })
            })
        })
    }

    /// The value of an expression that must give one name or GUID.
    pub(super) fn name(&self, expr: &Located<Expr>, instance: Option<&Instance>) -> Segment {
        let value = self.value(expr, instance);
        if let Value::Partial(text) = &value
            && let [Err(gap)] = text.segments()
            && gap.is_name
        {
            return Err(gap.clone());
        }
        value.to_text().or_else(|failure| {
            self.name_gap(
                &failure.into_reason().at(&expr.place),
                Some((expr, instance)),
            )
        })
    }

    /// A name that is unknown, and that an expression gives if any does.
    pub(super) fn name_gap(
        &self,
        why: &Reason,
        given: Option<(&Located<Expr>, Option<&Instance>)>,
    ) -> Segment {
        let fingerprint = || match given {
            Some((expr, instance)) => self.fingerprint(expr, instance),
            None => super::fingerprint::of_text(why.text()),
        };
        Err(Gap {
            why: why.clone(),
            is_name: true,
            fingerprint: self.unit.wants_fingerprints.then(fingerprint),
        })
    }
}

impl<'a> ResourceBlock<'a> {
    pub fn is_azapi(&self) -> bool {
        self.type_name() == ResourceKind::AZAPI
    }

    /// `None` if it is an azapi resource of a type that genpeer does not follow.
    pub fn kind(&self) -> Answer<Option<ResourceKind>> {
        let Some(expr) = self.layers.attribute("type").filter(|_| self.is_azapi()) else {
            return Ok(ResourceKind::of_azurerm(self.type_name()));
        };
        let of = self.scope.value(expr, self.instance);
        if let Value::Partial(text) = &of
            && let Ok(provider) = &text.segments()[0]
            && !provider.eq_ignore_ascii_case("Microsoft.Network")
        {
            return Ok(None);
        }
        Ok(ResourceKind::of_azapi(&of.to_text()?))
    }

    /// An argument with its value. An azapi `body` is an object even where it is written as JSON.
    pub fn argument(&self, name: &str) -> Option<(&'a Located<Expr>, Evaluated)> {
        let expr = self.layers.attribute(name)?;
        let scope = self.scope;
        let body = || match expr.term() {
            // Encoding would make all of it unknown for one ID that is.
            Term::Call(call) if &*call.name == "jsonencode" && call.arguments.len() == 1 => {
                scope.term(&call.arguments[0], &expr.place, self.instance)
            }
            _ => match scope.value(expr, self.instance) {
                Value::String(json) => {
                    Value::from_json(&json, scope.budget()).unwrap_or_else(Value::from)
                }
                body => body,
            },
        };
        let evaluated = if name == "body" {
            scope.recording(body)
        } else {
            scope.evaluate(expr, self.instance)
        };
        Some((expr, evaluated))
    }

    pub fn subscription(&self) -> Located<Segment> {
        self.scope
            .subscription(self.type_name(), self.layers, self.instance)
    }

    /// The unit and address by which a reference names this very resource.
    pub fn builder(&self) -> Option<(Arc<UnitId>, String)> {
        let is_resource = self.layers.0[0].kind == "resource";
        is_resource.then(|| (self.scope.unit.id.clone(), self.address.clone()))
    }

    fn type_name(&self) -> &str {
        &self.layers.0[0].label
    }

    /// The object that a reference to it gives, where `own` is what the code calls it.
    fn attributes(&self, own: &str) -> Answer {
        self.scope
            .budget()
            .spend(GIVEN.len() + self.address.len() / 16)?;
        let rest = Reason::new(format!("only Azure knows the other attributes of `{own}`"));
        if SUBSCRIPTIONS.contains(&self.type_name()) {
            return Ok(Value::open_object(self.of_subscription(), Some(rest)));
        }
        let Some(kind) = self.kind()? else {
            return Err(Failure::unknown(format!("only Terraform knows `{own}`")));
        };
        if self.builder().is_none() {
            self.note_deferral();
        }
        let mut entries = Vec::new();
        for name in GIVEN {
            if let Some(expr) = self.layers.attribute(name) {
                entries.push((
                    name,
                    self.given(own, name, expr).unwrap_or_else(Value::from),
                ));
            }
        }
        if matches!(
            kind,
            ResourceKind::Group | ResourceKind::Vnet | ResourceKind::VirtualHub
        ) {
            let name = self.part(own, "name");
            let id = self
                .parent(own, kind)
                .map(|parent| id(kind, parent, name.clone()));
            let builder = self.builder().filter(|_| kind != ResourceKind::Group);
            entries.extend(id.map(|id| ("id", Value::from_segments(id, builder.clone()))));
            entries.push(("name", Value::from_segments(vec![name], builder)));
        }
        Ok(Value::open_object(entries, Some(rest)))
    }

    fn of_subscription(&self) -> Vec<(&'static str, Value)> {
        let guid = match self.layers.attribute("subscription_id") {
            Some(expr) if !self.scope.value(expr, self.instance).is_null() => {
                self.scope.name(expr, self.instance)
            }
            _ => self.subscription().value,
        };
        let id = Value::from_segments(subscription_id(guid.clone()), None);
        let mut entries = vec![("subscription_id", Value::from_segments(vec![guid], None))];
        match self.type_name() {
            "azurerm_subscription" => entries.push(("id", id)),
            "azapi_client_config" => entries.push(("subscription_resource_id", id)),
            _ => {}
        }
        entries
    }

    /// The ID of the subscription or resource group that it is in.
    fn parent(&self, own: &str, kind: ResourceKind) -> Option<Vec<Segment>> {
        Some(match (self.layers.attribute("parent_id"), kind) {
            (Some(parent), _) => self.scope.value(parent, self.instance).segments()?,
            (None, ResourceKind::Group) => subscription_id(self.subscription().value),
            (None, _) => group_id(
                self.subscription().value,
                self.part(own, "resource_group_name"),
            ),
        })
    }

    /// An argument that is a part of the ID.
    fn part(&self, own: &str, name: &str) -> Segment {
        let expr = self.layers.attribute(name);
        match (expr, self.check_not_ignored(own, name)) {
            (Some(expr), Ok(())) => self.scope.name(expr, self.instance),
            (Some(expr), Err(failure)) => self
                .scope
                .name_gap(&failure.into_reason(), Some((expr, self.instance))),
            (None, _) => self
                .scope
                .name_gap(&Reason::new(format!("`{own}` does not set `{name}`")), None),
        }
    }

    fn given(&self, own: &str, name: &str, expr: &Located<Expr>) -> Answer {
        self.check_not_ignored(own, name)?;
        let (value, budget) = (self.scope.value(expr, self.instance), self.scope.budget());
        match name {
            _ if value.is_null() => Err(Failure::unknown(format!("`{own}` does not set `{name}`"))),
            "address_space" => value.convert(&Type::Set(Type::String.into()), budget),
            "body" => Ok(value),
            // The azurerm provider stores `UK South` as `uksouth`.
            "location" if !self.is_azapi() => {
                Ok(value.to_text()?.replace(' ', "").to_lowercase().into())
            }
            _ => value.convert(&Type::String, budget),
        }
    }

    /// An attribute whose changes are ignored has the value of the state, whatever is written.
    fn check_not_ignored(&self, own: &str, name: &str) -> Answer<()> {
        let lifecycle = self.layers.lifecycle();
        let mut ignored = lifecycle
            .0
            .iter()
            .filter_map(|block| block.get("ignore_changes"));
        if ignored.any(|list| may_name(list.term(), name)) {
            return Err(Failure::unknown(format!(
                "`{own}` ignores changes to `{name}`"
            )));
        }
        Ok(())
    }
}

fn words(text: &str) -> impl Iterator<Item = Segment> {
    text.split('/').map(|word| Ok(word.into()))
}

fn subscription_id(guid: Segment) -> Vec<Segment> {
    words("/subscriptions").chain([guid]).collect()
}

pub(super) fn group_id(subscription: Segment, group: Segment) -> Vec<Segment> {
    id(ResourceKind::Group, subscription_id(subscription), group)
}

/// The ID of a resource group, a VNet or a virtual hub, given that of what it is in.
pub(super) fn id(kind: ResourceKind, mut parent: Vec<Segment>, name: Segment) -> Vec<Segment> {
    match kind {
        ResourceKind::Group => parent.extend(words("resourceGroups")),
        _ => parent.extend(words("providers").chain(words(kind.azure_type()))),
    }
    parent.push(name);
    parent
}

/// Whether `ignore_changes` may cover an attribute.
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
