use crate::{
    diagnostic::{Exit, Result},
    render,
    settings::{config::ConfigFile, module_overrides::ModuleOverrides, overrides::Overrides},
    syntax::decode::{Decode, Dialect},
    write,
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SchemaKind {
    Config,
    Overrides,
    ModuleOverrides,
}

pub fn run(kind: SchemaKind) -> Result<Exit> {
    let (title, mut schema) = match kind {
        SchemaKind::Config => ("peering_config.json", ConfigFile::schema(Dialect::Json)),
        SchemaKind::Overrides => (".peering_overrides.yml", Overrides::schema(Dialect::Yaml)),
        SchemaKind::ModuleOverrides => (
            ".module_overrides.yml",
            ModuleOverrides::schema(Dialect::Yaml),
        ),
    };
    // Draft 7 is the newest that the common editors support in full.
    schema.insert(
        "$schema".to_owned(),
        schemars::consts::meta_schemas::DRAFT07.into(),
    );
    schema.insert("title".to_owned(), title.into());
    write::stdout(&render::json(&schema))?;
    Ok(Exit::Done)
}
