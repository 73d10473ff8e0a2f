//! `peer-providers.tf`.

use super::hcl::HclBlock;
use crate::{model::Unit, settings::HclValue};

const FEATURES: &str = "features";

pub fn blocks(unit: &Unit) -> Vec<HclBlock> {
    let blocks = unit.providers.iter().map(|provider| {
        let mut block = HclBlock::labelled("provider", "azurerm")
            .with("alias", HclValue::text(&provider.alias))
            .with("subscription_id", HclValue::text(&*provider.subscription));
        for (name, value) in provider
            .arguments
            .iter()
            .filter(|(name, _)| *name != FEATURES)
        {
            block.set(name, value.clone());
        }
        block.nest(match provider.arguments.get(FEATURES) {
            Some(HclValue::Object(entries)) => nested(FEATURES, entries),
            _ => HclBlock::new(FEATURES),
        });
        block
    });
    blocks.collect()
}

/// `features` and the objects in it are blocks, not arguments.
fn nested(name: &str, entries: &[(String, HclValue)]) -> HclBlock {
    let mut block = HclBlock::new(name);
    for (name, value) in entries {
        match value {
            HclValue::Object(entries) => block.nest(nested(name, entries)),
            _ => block.set(name, value.clone()),
        }
    }
    block
}
