//! The provider aliases to generate.

use std::sync::Arc;

use super::{Blocks, Faults};
use crate::{
    azure,
    diagnostic::Diagnostic,
    model::{Config, Provider, Target},
};

/// Every alias of the config, used or not, since Terraform needs one to destroy the last peering that used it; but
/// not those that the unit declares itself.
pub fn providers(config: &Config, blocks: &Blocks, faults: &mut Faults) -> Vec<Arc<Provider>> {
    let mut wanted = Vec::new();
    for provider in &config.providers {
        let own = || {
            let kept = blocks
                .providers
                .iter()
                .filter(|own| own.target != Some(Target::Providers));
            kept.filter(|own| own.block.text("alias") == Some(&provider.alias))
        };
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
        if own().all(|own| own.is_override) {
            wanted.push(provider.clone());
        }
    }
    wanted
}
