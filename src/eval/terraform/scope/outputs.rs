//! What `module.NAME` gives. One output is worked out at a time, so two modules may use each
//! other's.

use std::rc::Rc;

use super::{DEFINITION_LEVELS, ModuleInstance, ModuleScope};
use crate::{
    eval::{
        Answer, Failure, Reason, Value,
        terraform::{Call, Child, Expansion, Instance, Layers, ResourceKind},
    },
    model::Repeat,
};

/// What a module instance costs of the budget, which thereby bounds their memory.
const INSTANCE_STEPS: usize = 20;

type Children = Rc<(Expansion, Vec<Rc<ModuleInstance>>)>;

impl ModuleScope<'_> {
    /// The instances of the module that a block calls, or one that stands for them all. There are
    /// none if its code is not at hand.
    pub fn children(&self, call: &Call) -> Answer<Vec<Self>> {
        let children = self.expand_call(call)?;
        Ok(children.1.iter().map(|child| self.within(child)).collect())
    }

    /// The value of `module.LABEL` or of a part of it, and how many names of `path` that took.
    pub(super) fn outputs(&self, label: &str, path: &[&str]) -> Answer<(Value, usize)> {
        self.module().check_certain()?;
        let call = self.module().calls.by_label.get(label);
        let call = call.ok_or_else(|| {
            Failure::unknown(format!("the module does not define `module.{label}`"))
        })?;
        let whole =
            |work: &dyn Fn() -> Answer| Ok((self.definition(&format!("module.{label}"), work)?, 0));
        if call.is_network() {
            let expansion = || self.expand(&Layers(vec![&call.block]));
            return whole(&|| {
                let expansion = expansion();
                expansion
                    .collect(|_, instance| Ok(self.network_outputs(call, &expansion, instance)))
            });
        }
        match self.node().child(call) {
            Child::Read(_) | Child::Unsearched(_) => {}
            Child::Unread(problem) => return Err(Failure::unknown(&*problem.message)),
            Child::Skipped => {
                return Err(Failure::unknown(format!(
                    "only Terraform knows the outputs of `module.{label}`"
                )));
            }
        }
        let children = self.expand_call(call)?;
        let (expansion, instances) = &*children;
        let spelled = match (expansion.repeat, path) {
            (Repeat::Once, [name, ..])
                if expansion.instances.as_ref().is_ok_and(|all| all.len() == 1) =>
            {
                Some((0, name, 1))
            }
            (Repeat::Count | Repeat::ForEach, [key, name, ..]) => {
                expansion.position(key).map(|at| (at, name, 2))
            }
            _ => None,
        };
        match spelled {
            Some((at, name, taken)) => Ok((self.within(&instances[at]).output(name)?, taken)),
            None => whole(&|| expansion.collect(|at, _| self.within(&instances[at]).all_outputs())),
        }
    }

    fn within(&self, instance: &Rc<ModuleInstance>) -> Self {
        Self {
            unit: self.unit,
            instance: instance.clone(),
        }
    }

    fn expand_call(&self, call: &Call) -> Answer<Children> {
        let label = &call.block.label;
        let expand = || {
            let mut expansion = self.expand(&Layers(vec![&call.block]));
            let address_steps = self.address(label).len() / 16;
            let steps = expansion.each().len() * (INSTANCE_STEPS + address_steps);
            if let Err(failure) = self.budget().spend(steps) {
                expansion.instances = Err(failure.into_reason().at(&call.block.place));
            }
            let node = self.node().child(call).position();
            let each = node.into_iter().flat_map(|node| {
                let (each, expansion) = (expansion.each().iter(), &expansion);
                each.map(move |instance| self.add_child(node, label, expansion, instance.as_ref()))
            });
            let instances = each.collect();
            Rc::new((expansion, instances))
        };
        let children = self.budget().nested(DEFINITION_LEVELS, || {
            Ok(self.instance.children.get(label, expand))
        })?;
        children.ok_or_else(|| {
            Failure::unknown(format!(
                "the instances of `module.{label}` depend on themselves"
            ))
        })
    }

    /// Every output of the module, as an object.
    pub fn all_outputs(&self) -> Answer {
        let names = self.module().labels("output");
        self.budget().spend(names.len())?;
        let outputs = names
            .into_iter()
            .map(|name| (name, self.output(name).unwrap_or_else(Value::from)));
        Ok(Value::object(outputs))
    }

    fn output(&self, name: &str) -> Answer {
        let address = format!("output.{name}");
        self.definition(&address, || {
            let block = self.module().block(&address)?;
            let unknown = |why: &str| {
                Failure::Unknown(
                    Reason::new(format!("the output `{name}` {why}")).at(block.place()),
                )
            };
            for secret in ["sensitive", "ephemeral"] {
                let flag = block
                    .attribute(secret)
                    .map(|flag| self.value(flag, None).to_bool());
                if flag.is_some_and(|flag| flag != Ok(false)) {
                    return Err(unknown(&format!("is {secret}")));
                }
            }
            let expr = block
                .attribute("value")
                .ok_or_else(|| unknown("has no value"))?;
            Ok(self.value(expr, None))
        })
    }

    /// The outputs by which code names a marker's VNet. The marker stands for its module's code.
    fn network_outputs(
        &self,
        call: &Call,
        expansion: &Expansion,
        instance: Option<&Instance>,
    ) -> Value {
        let label = &call.block.label;
        let address = self.address(&format!("module.{label}{}", expansion.key_of(instance)));
        let rest = Reason::new(format!(
            "only Terraform knows the outputs of `module.{label}`"
        ));
        let name_of = |names: &[&str]| {
            let expr = names.iter().find_map(|name| call.block.get(name));
            expr.map_or_else(
                || self.name_gap(&rest, None),
                |expr| self.name(expr, instance),
            )
        };
        let (name, group) = (
            name_of(&["vnet_name", "name"]),
            name_of(&["resource_group_name"]),
        );
        let subscription = match call.block.get("subscription_id") {
            Some(expr) => self.name(expr, instance),
            None => self.subscription_through(call, instance),
        };
        let builder = Some((self.unit.id.clone(), address));
        let id = super::resource::id(
            ResourceKind::Vnet,
            super::resource::group_id(subscription, group.clone()),
            name.clone(),
        );
        let id = Value::from_segments(id, builder.clone());
        let side = [
            (
                "resource_group_name",
                Value::from_segments(vec![group], None),
            ),
            ("vnet_id", id.clone()),
            ("vnet_name", Value::from_segments(vec![name], builder)),
        ];
        let side = Value::open_object(side, Some(rest.clone()));
        Value::open_object([("peering", side), ("vnet_id", id)], Some(rest))
    }
}
