//! What the installed peering module makes of a link.

use super::installed::InstalledModule;
use crate::{
    azure,
    change::{Peering, Placement},
    deployed::attributes::{Attributes, GROUP, Held, REMOTE_ID, VNET_NAME},
    eval::{Reason, Value, terraform::ModuleScope},
    model::{Address, Fact, InstanceKey, Link, NetworkKind, Role},
    settings::side::{self, KeyKind, Options, Setting, SideKey},
    syntax::hcl::Block,
};

/// A link's inputs, as `peerings.tf` gives them. `others` are the names of the inputs that the user
/// adds.
pub fn input(link: &Link, spoke: &Placement, others: &[&str], name: &str) -> Option<Value> {
    let unknown = || Reason::new("only Terraform knows it");
    let text = |text: Option<&str>| text.map_or_else(|| Value::Unknown(unknown()), Value::from);
    let vnet = |role: Role, [subscription, group, name]: [Option<&str>; 3]| {
        let own = link.side(role).0.iter();
        let mut overrides: Vec<_> = own
            .map(|(key, setting)| (key.name, value(setting)))
            .collect();
        if role == Role::Spoke
            && link.network.kind == NetworkKind::Unmanaged
            && link.side(role).get(side::NAME).is_none()
        {
            let name = match &link.network.name_override {
                Fact::Absent => Value::NULL,
                name => text(name.text()),
            };
            overrides.push((side::NAME.name, name));
        }
        let entries = [
            ("subscription_id", text(subscription)),
            ("resource_group_name", text(group)),
            ("vnet_name", text(name)),
            ("override", Value::object(overrides)),
        ];
        Value::open_object(entries, Some(unknown()))
    };
    let hub = &link.hub.id;
    match name {
        _ if others.contains(&name) => Some(Value::Unknown(unknown())),
        "vnet_hub" => Some(vnet(
            Role::Hub,
            [&*hub.subscription, &*hub.group, &*hub.name].map(Some),
        )),
        "vnet_spoke" => Some(vnet(
            Role::Spoke,
            [&spoke.subscription, &spoke.group, &spoke.name].map(Option::as_deref),
        )),
        "options" => {
            let set = Options::keys().filter_map(|key| Some((key.name, value(link.option(key)?))));
            let set: Vec<_> = set.collect();
            (!set.is_empty()).then(|| Value::object(set))
        }
        "manage" => (!link.manages(Role::Hub)).then(|| link.manage().name().into()),
        _ => None,
    }
}

fn value(setting: &Setting) -> Value {
    match setting {
        Setting::Text(text) => text.as_str().into(),
        Setting::Flag(flag) => Value::Bool(*flag),
        Setting::List(items) => Value::strings(items.iter().map(String::as_str)),
    }
}

/// One side, on its way from what genpeer's module would make of it to what the installed one will.
pub struct Correction<'a> {
    pub link: &'a Link,
    pub role: Role,
    pub before: &'a Attributes,
    pub after: &'a mut Peering,
    /// The attributes that genpeer's module would change, and of which it cannot be told whether
    /// this one does.
    pub untold: Vec<&'static str>,
}

impl Correction<'_> {
    /// For a module that cannot be read. Any module is expected to take the keys that say so.
    pub fn unread(&mut self) {
        if !self
            .after
            .address
            .ends_with(&format!(".{}[0]", self.role.name()))
        {
            for key in keys().filter(|key| !key.any_module) {
                self.mark_unknown(key.name);
            }
            self.ignore_spelling();
        }
    }

    pub fn evaluate(&mut self, module: &InstalledModule, scope: &ModuleScope<'_>) {
        if !module.keeps_spelling {
            self.ignore_spelling();
        }
        let address = self.after.address.clone();
        let inside = Address::parse(&address).map_or("", |(_, rest)| rest.trim_start_matches('.'));
        let Some(block) = module.resource(inside) else {
            return keys().for_each(|key| self.unknown(key));
        };
        let key = inside
            .find('[')
            .and_then(|at| InstanceKey::parse(&inside[at..]));
        let instances = block
            .get("for_each")
            .and_then(|each| scope.for_each(each).ok());
        let instance = instances
            .iter()
            .flatten()
            .find(|instance| key.as_ref().is_some_and(|(key, _)| *key == instance.key));
        let evaluated = |name: &str| {
            let expr = block.get(name);
            expr.map_or(Value::NULL, |expr| scope.evaluate(expr, instance).value)
        };
        for key in keys() {
            match setting(key, &evaluated(key.name)) {
                Some(setting) => self.after.attributes.set(key.name, Held::Value(setting)),
                None => self.unknown(key),
            }
        }
        for name in [GROUP, VNET_NAME] {
            if let Ok(text) = evaluated(name).to_text() {
                self.after
                    .attributes
                    .set(name, Held::Value(Setting::Text(text.to_string())));
            }
        }
        for name in keys()
            .map(|key| key.name)
            .chain([GROUP, VNET_NAME, REMOTE_ID])
        {
            if ignores(block, name) {
                self.after.attributes.forget(name);
                self.untold.retain(|untold| *untold != name);
            }
        }
    }

    fn unknown(&mut self, key: &'static SideKey) {
        if !(key.any_module && self.link.written(self.role, key).is_some()) {
            self.mark_unknown(key.name);
        }
    }

    /// Leaves an attribute out of the judgement.
    pub fn mark_unknown(&mut self, name: &'static str) {
        if crate::change::would_cut(self.before, &self.after.attributes, name) {
            self.untold.push(name);
        }
        self.after.attributes.forget(name);
    }

    /// Another module may take the remote ID from Azure, in a letter case of its own.
    fn ignore_spelling(&mut self) {
        let ids = self
            .before
            .text(REMOTE_ID)
            .zip(self.after.attributes.text(REMOTE_ID));
        if ids.is_some_and(|(old, new)| azure::same(old, new)) {
            self.after.attributes.forget(REMOTE_ID);
        }
    }
}

pub fn keys() -> impl Iterator<Item = &'static SideKey> {
    side::KEYS
        .iter()
        .copied()
        .filter(|key| key.property.is_some())
}

/// An argument's value as the provider takes it.
fn setting(key: &SideKey, value: &Value) -> Option<Setting> {
    Some(match key.kind {
        // The provider forwards no traffic by default, where genpeer's module does.
        _ if value.is_null() && key == side::FORWARDED => Setting::Flag(false),
        _ if value.is_null() => key.default(false)?,
        KeyKind::Flag { .. } => Setting::Flag(value.to_bool().ok()?),
        KeyKind::Subnets => Setting::List(
            value
                .to_texts()
                .ok()?
                .iter()
                .map(ToString::to_string)
                .collect(),
        ),
        _ => Setting::Text(value.to_text().ok()?.to_string()),
    })
}

fn ignores(resource: &Block, name: &str) -> bool {
    let mut lists = resource
        .nested("lifecycle")
        .filter_map(|rules| rules.get("ignore_changes"));
    lists.any(|list| {
        let source = list.source();
        let mut words = source.split(|c: char| !(c.is_alphanumeric() || c == '_'));
        words.any(|word| word == name || word == "all")
    })
}
