//! `override.tf`.

use std::path::Path;

use super::hcl::HclBlock;
use crate::{
    model::{Config, ModuleSource, Unit, paths},
    settings::HclValue,
};

pub fn blocks(unit: &Unit, config: &Config, folder: &Path) -> Vec<HclBlock> {
    let blocks = unit.pins.iter().map(|pin| {
        let mut block = HclBlock::labelled("module", &pin.label);
        match pin.source.as_deref() {
            Some(ModuleSource::Local(path)) => {
                let way = paths::relative(folder, &path_clean::clean(config.dir.real.join(path)));
                block.set("source", HclValue::Text(local_source(&way)));
            }
            Some(ModuleSource::Remote { source, version }) => {
                block.set("source", HclValue::text(source));
                if let Some(version) = version {
                    block.set("version", HclValue::text(version));
                }
            }
            None => {}
        }
        pin.inputs.iter().fold(block, |block, (name, value)| {
            block.with(name, value.clone())
        })
    });
    blocks.collect()
}

/// Terraform takes a source as local only if it starts with `./` or `../`.
fn local_source(way: &str) -> String {
    match way {
        "." | ".." => format!("{way}/"),
        _ if way.starts_with("../") || Path::new(way).is_absolute() => way.to_owned(),
        _ => format!("./{way}"),
    }
}
