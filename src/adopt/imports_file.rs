//! `peering-imports.tf`.

use std::collections::BTreeMap;

use crate::render::hcl::{self, Block};
use crate::settings::Value;

/// From a resource's address to its ID.
pub fn file(imports: &BTreeMap<String, String>) -> Option<String> {
    let blocks = imports.iter().map(|(to, id)| {
        Block::new("import")
            .with("to", Value::raw(to))
            .with("id", Value::text(id))
    });
    hcl::file(&blocks.collect::<Vec<_>>())
}
