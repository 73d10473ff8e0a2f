//! What becomes of the VNets in a unit's state. Azure deletes a VNet's peerings with it.

use foldhash::HashMap;

use super::{installed::InstalledModule, outlook::Outlook};
use crate::{
    azure::{self, VnetId},
    change::{Action, Cause, Judged, Placement},
    deployed::{
        attributes::GROUP,
        state::{State, StateGroup, VNET_TYPE},
    },
    diagnostic::{Located, Place},
    eval::{Budget, Evaluator, NoNames, Value},
    model::{Address, Fact, Network, NetworkKind, Origin, Repeat},
    resolve, settings,
    syntax::hcl::Expr,
};

#[derive(Default)]
pub struct VnetFates<'a> {
    /// Why each VNet that is deleted is.
    deleted: HashMap<VnetId, Cause>,
    /// The resource groups that are deleted, with their addresses after every move.
    groups: Vec<(&'a StateGroup, String)>,
    /// Where each managed network's VNet will be, as far as that can be told.
    placements: HashMap<Address, Placement>,
    /// How many VNets of the state each module has.
    built: HashMap<Address, usize>,
    /// The verdicts on the hubs among those that are deleted.
    pub hubs: Vec<Judged>,
}

impl<'a> VnetFates<'a> {
    pub fn of(state: &'a State, outlook: &Outlook<'_>) -> Self {
        let mut fates = Self {
            groups: deleted_groups(state, outlook),
            ..Self::default()
        };
        let live = || state.vnets.iter().filter(|vnet| !vnet.object.is_deposed);
        let module_of = |address: &str| Address::parse(address).map(|(module, _)| module);
        for vnet in live() {
            if let Some(module) = module_of(&outlook.follow(&vnet.object.address())) {
                *fates.built.entry(module).or_default() += 1;
            }
        }
        for vnet in live() {
            let address = outlook.follow(&vnet.object.address());
            let with_group = fates.with_group(&vnet.id);
            let is_forgotten = outlook.forgets(&address);
            if is_forgotten && with_group.is_none() {
                continue;
            }
            let module = module_of(&address);
            let network = module.as_ref().and_then(|module| outlook.network(module));
            let mut cause = if is_forgotten {
                None
            } else if outlook.has_lost_block(&address)
                || network.is_some_and(|network| network.kind == NetworkKind::Unmanaged)
            {
                Some(Cause::VnetDestroyed)
            } else {
                let forced = outlook.forced(&address, vnet.object.is_tainted);
                forced.map(|cause| {
                    let why = if cause == Cause::Tainted {
                        "it is tainted"
                    } else {
                        "`-replace` names it"
                    };
                    Cause::VnetReplaced(Some(why.to_owned()))
                })
            };
            // A module of the user's own may build more VNets than the one that peers.
            if let Some((module, network)) = module.zip(network).filter(|(module, network)| {
                network.kind == NetworkKind::Managed
                    && (fates.built.get(module) == Some(&1)
                        || network.name.is(&vnet.id.name) == Some(true))
            }) {
                let before = Placement::in_state(vnet);
                let after = placement(network, &address, &before, outlook);
                cause = cause.or_else(|| Some(Cause::VnetReplaced(Some(after.replaces(&before)?))));
                fates.placements.insert(module, after);
            }
            let Some(cause) = cause.or(with_group) else {
                continue;
            };
            if outlook.config.is_hub(&vnet.id)
                || network.is_some_and(|network| network.hub.is_some())
            {
                let action = if cause == Cause::VnetDestroyed {
                    Action::Destroy
                } else {
                    Action::Replace
                };
                fates
                    .hubs
                    .push(Judged::hub_vnet(&address, action, Some(cause.clone())));
            }
            fates.deleted.insert(vnet.id.clone(), cause);
        }
        fates
    }

    /// Why one of these VNets is deleted, if one is.
    pub fn cause(&self, vnets: impl IntoIterator<Item = VnetId>) -> Option<Cause> {
        vnets.into_iter().find_map(|id| {
            self.deleted
                .get(&id)
                .cloned()
                .or_else(|| self.with_group(&id))
        })
    }

    fn with_group(&self, vnet: &VnetId) -> Option<Cause> {
        let (_, address) = self.groups.iter().find(|(group, _)| group.holds(vnet))?;
        Some(Cause::GroupDeleted(address.clone()))
    }

    /// Whether Terraform is to create a network's VNet, which leaves the ID that its peerings need
    /// unknown.
    pub fn is_created(&self, network: &Network, outlook: &Outlook<'_>) -> bool {
        let is_listed = network.repeat == Repeat::Once || network.address.key.is_some();
        is_listed
            && !self.built.contains_key(&network.address)
            && outlook
                .installed
                .get(network.label())
                .is_some_and(|module| module.builds(VNET_TYPE))
            && !outlook.unit.takes_in(&network.address, VNET_TYPE)
    }

    pub fn placement(&self, network: &Network) -> Placement {
        let known = self.placements.get(&network.address);
        known.cloned().unwrap_or_else(|| Placement::of(network))
    }
}

fn deleted_groups<'a>(state: &'a State, outlook: &Outlook<'_>) -> Vec<(&'a StateGroup, String)> {
    let live = state.groups.iter().filter(|group| !group.object.is_deposed);
    let moved = live.map(|group| (group, outlook.follow(&group.object.address())));
    let deleted = moved.filter(|(group, address)| {
        !outlook.forgets(address)
            && (outlook.has_lost_block(address)
                || outlook.forced(address, group.object.is_tainted).is_some())
    });
    deleted.collect()
}

/// Where the installed modules put the VNet at `address`.
fn placement(
    network: &Network,
    address: &str,
    before: &Placement,
    outlook: &Outlook<'_>,
) -> Placement {
    let mut usual = Placement::of(network);
    let Some(module) = outlook.installed.get(network.label()) else {
        return usual;
    };
    let inside = Address::parse(address).map_or("", |(_, rest)| rest.trim_start_matches('.'));
    let inputs = |name: &str| match name {
        "vnet_name" | "name" => argument(outlook, network.label(), name, &network.name),
        GROUP => argument(outlook, network.label(), name, &network.group),
        "bootstrap" => bootstrap(network, outlook)
            .or_else(|| argument(outlook, network.label(), name, &Fact::Absent)),
        _ => argument(outlook, network.label(), name, &Fact::Absent),
    };
    let [name, group, location] = module.with_inputs(inputs, |scope| {
        ["name", GROUP, "location"].map(|name| {
            let expr = module.resource(inside)?.get(name)?;
            Some(scope.evaluate(expr, None).value.to_text().ok()?.to_string())
        })
    });
    // Where the module's code does not tell, the usual meaning of its inputs holds only if it
    // agrees with the state.
    let plain = |text: &str| text.replace(' ', "");
    let agreed = |usual: Option<String>, before: &Option<String>| {
        usual.filter(|usual| {
            before
                .as_ref()
                .is_some_and(|before| azure::same(&plain(usual), &plain(before)))
        })
    };
    usual.is_stated[1] = network
        .group
        .known()
        .is_some_and(|group| group.origin == Origin::Stated);
    Placement {
        name: name.or_else(|| agreed(usual.name.clone(), &before.name)),
        group: group.or_else(|| agreed(usual.group.clone(), &before.group)),
        location: location.or_else(|| agreed(usual.location.clone(), &before.location)),
        ..usual
    }
}

/// An argument of a top-level block, if it is set. `fact` is what the loader knows of it.
fn argument(outlook: &Outlook<'_>, label: &str, name: &str, fact: &Fact<String>) -> Option<Value> {
    let evaluate = |expr: &Located<Expr>| Evaluator::new(&NoNames, &Budget::default()).value(expr);
    if let Some(pinned) = outlook.unit.pin(label).and_then(|pin| pin.inputs.get(name)) {
        return Some(match pinned {
            settings::HclValue::Text(text) => Value::from(text.as_str()),
            settings::HclValue::Raw(hcl) => {
                evaluate(&Located::new(Expr::parse(hcl), &Place::start_of(label)))
            }
            _ => Value::unknown("the module overrides set it"),
        });
    }
    let expr = outlook.declared.module(label)?.get(name)?;
    Some(fact.text().map_or_else(|| evaluate(expr), Value::from))
}

/// The outputs of the block that a network's `bootstrap` names.
fn bootstrap(network: &Network, outlook: &Outlook<'_>) -> Option<Value> {
    let label =
        resolve::bootstrap_label(outlook.declared.module(network.label())?.get("bootstrap")?)?;
    let module: &InstalledModule = outlook.installed.get(label)?;
    let inputs = |name: &str| {
        let fact = match name {
            GROUP => &network.bootstrap.group,
            "location" => &network.bootstrap.location,
            _ => &Fact::Absent,
        };
        argument(outlook, label, name, fact)
    };
    Some(module.with_inputs(inputs, |scope| {
        Value::object(module.outputs().filter_map(|output| {
            Some((
                output.label.as_str(),
                scope.evaluate(output.get("value")?, None).value,
            ))
        }))
    }))
}
