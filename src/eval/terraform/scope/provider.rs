//! The subscription that a resource is in, which is that of its provider.

use super::ModuleScope;
use crate::{
    azure,
    diagnostic::{Located, Place},
    eval::{
        Answer, Failure, Reason, Segment, Value,
        terraform::{Call, Instance, Layers},
    },
    syntax::hcl::ProviderRef,
};

/// A provider as code names it, with the value of the key of OpenTofu's `azurerm.by_env[KEY]`.
struct Provider {
    written: ProviderRef,
    key: Option<Value>,
}

impl Provider {
    fn default_of(name: &str) -> Self {
        Self {
            written: ProviderRef::default_of(name),
            key: None,
        }
    }
}

impl ModuleScope<'_> {
    /// The subscription of a resource's `provider`, or of the default provider for its type.
    pub(super) fn subscription(
        &self,
        of: &str,
        block: &Layers<'_>,
        instance: Option<&Instance>,
    ) -> Located<Segment> {
        let provider = match block.attribute("provider") {
            Some(expr) => ProviderRef::of(expr)
                .map(|written| self.provider(written, &expr.place, instance))
                .map_err(|_| unreadable(&expr.place)),
            None => Ok(Provider::default_of(of.split('_').next().unwrap_or(of))),
        };
        self.subscription_or_gap(provider, block.place())
    }

    /// The subscription that a call gives the resources of its module by default.
    pub(super) fn subscription_through(&self, call: &Call, instance: Option<&Instance>) -> Segment {
        let provider = self.passed(call, Provider::default_of("azurerm"), instance);
        self.subscription_or_gap(provider, &call.block.place).value
    }

    /// The subscription that a provider has from outside the code.
    pub fn given_subscription(&self, alias: Option<&str>) -> Option<Located<Value>> {
        let given = self.unit.host.subscription(alias)?;
        if given.known().is_err() {
            self.note_uncovered_input();
        }
        Some(given)
    }

    fn subscription_or_gap(&self, provider: Answer<Provider>, place: &Place) -> Located<Segment> {
        let found = provider.and_then(|provider| self.subscription_of(provider));
        found.unwrap_or_else(|failure| {
            Located::new(self.name_gap(&failure.into_reason(), None), place)
        })
    }

    fn provider(
        &self,
        written: ProviderRef,
        place: &Place,
        instance: Option<&Instance>,
    ) -> Provider {
        let key = written.key.as_ref();
        Provider {
            key: key.map(|key| self.term(key.term(), place, instance)),
            written,
        }
    }

    /// Which of this module's providers a call passes as one of its module's.
    fn passed(
        &self,
        call: &Call,
        wanted: Provider,
        instance: Option<&Instance>,
    ) -> Answer<Provider> {
        let Some(map) = call.block.get("providers") else {
            return Ok(wanted);
        };
        let entry = ProviderRef::in_map(map, &wanted.written.address);
        let entry = entry.map_err(|_| unreadable(&map.place))?;
        Ok(entry.map_or(wanted, |passed| self.provider(passed, &map.place, instance)))
    }

    fn subscription_of(&self, provider: Provider) -> Answer<Located<Segment>> {
        self.module().check_certain()?;
        let alias = provider.written.alias();
        let block = self.module().provider(provider.written.name(), alias);
        let written = block
            .as_ref()
            .and_then(|block| block.attribute("subscription_id"));
        if let Some((caller, call, instance)) = self.caller().filter(|_| written.is_none()) {
            // A block without a subscription may only mark the place of one that is passed in.
            if block.is_some() && call.block.get("providers").is_none() {
                return Err(Failure::unknown(
                    "its module has a provider of its own, with no `subscription_id`",
                ));
            }
            return caller.subscription_of(caller.passed(call, provider, instance)?);
        }
        let mut instance = None;
        if let Some((block, key)) = block.as_ref().zip(provider.key.as_ref()) {
            let expansion = self.expand(block);
            let at = expansion.position(&key.to_text()?);
            let at =
                at.ok_or_else(|| Failure::unknown("the instance of its provider cannot be told"))?;
            instance.clone_from(&expansion.each()[at]);
        }
        let written = written.filter(|expr| !self.value(expr, instance.as_ref()).is_null());
        let id = if let Some(expr) = written {
            Located::new(self.name(expr, instance.as_ref()), &expr.place)
        } else {
            // The config stands in for the aliases that genpeer generates.
            let given = self.given_subscription(alias.filter(|_| block.is_none()));
            let given = given.filter(|_| block.is_some() || alias.is_some());
            let given = given.ok_or_else(|| unset_subscription(&provider.written))?;
            Located::new(Ok(given.to_text()?), &given.place)
        };
        if id.as_ref().is_ok_and(|id| !azure::is_guid(id)) {
            // With an empty text, the provider takes its subscription from the environment.
            let why = Reason::new("its provider's `subscription_id` is no GUID");
            return Err(Failure::Unknown(why.at(&id.place)));
        }
        Ok(id)
    }
}

fn unset_subscription(ProviderRef { address, .. }: &ProviderRef) -> Failure {
    Failure::unknown(format!(
        "the provider `{address}` sets no `subscription_id`"
    ))
}

fn unreadable(place: &Place) -> Failure {
    Failure::Unknown(Reason::new("genpeer cannot read which provider is meant").at(place))
}
