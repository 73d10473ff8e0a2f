//! `peer-providers.tf`.

use super::hcl::Block;
use crate::{model::Unit, settings::Value};

const FEATURES: &str = "features";

pub fn blocks(unit: &Unit) -> Vec<Block> {
    let blocks = unit.providers.iter().map(|provider| {
        let mut block = Block::labelled("provider", "azurerm")
            .with("alias", Value::text(&provider.alias))
            .with("subscription_id", Value::text(&*provider.subscription));
        for (name, value) in provider
            .arguments
            .iter()
            .filter(|(name, _)| *name != FEATURES)
        {
            block.set(name, value.clone());
        }
        block.nest(match provider.arguments.get(FEATURES) {
            Some(Value::Object(entries)) => nested(FEATURES, entries),
            _ => Block::new(FEATURES),
        });
        block
    });
    blocks.collect()
}

/// `features` and the objects in it are blocks, not arguments.
fn nested(name: &str, entries: &[(String, Value)]) -> Block {
    let mut block = Block::new(name);
    for (name, value) in entries {
        match value {
            Value::Object(entries) => block.nest(nested(name, entries)),
            _ => block.set(name, value.clone()),
        }
    }
    block
}
