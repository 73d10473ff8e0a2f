//! The modules that `init` installed. A user's own may name a peering or place a VNet otherwise
//! than genpeer's do, so what they make of their inputs is evaluated, never assumed.

use std::{cell::OnceCell, path::Path, sync::Arc};

use foldhash::HashMap;
use serde::Deserialize;

use crate::{
    change::Moves,
    eval::{
        Budget, Value,
        terraform::{FileDefinitions, Given, GivenValue, ModuleDefinitions, ModuleScope},
    },
    load::Context,
    model::Move,
    read::{Folder, terraform},
    syntax::{
        hcl::{self, Block, Wanted},
        limits,
    },
};

const BLOCKS: &[Wanted] = &[
    Wanted::block("resource", 2)
        .all_attributes()
        .blocks(&[Wanted::block("lifecycle", 0).attributes(&["ignore_changes"])]),
    Wanted::block("output", 1).attributes(&["value"]),
    Wanted::block("moved", 0).attributes(&["from", "to"]),
];

pub struct Installed<'a> {
    context: &'a Context,
    /// Each top-level module's folder, by its label.
    folders: HashMap<String, String>,
    /// By folder. Each is read when it is first needed.
    modules: HashMap<String, OnceCell<Option<InstalledModule>>>,
}

#[derive(Default)]
pub struct InstalledModule {
    definitions: ModuleDefinitions,
    blocks: Vec<Block>,
    moves: Vec<Move>,
    /// Whether it spells a peering's remote ID as genpeer's module does.
    pub keeps_spelling: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<ManifestEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ManifestEntry {
    key: String,
    dir: String,
}

impl<'a> Installed<'a> {
    pub fn new(context: &'a Context) -> Self {
        let data = context
            .environment
            .setting("TF_DATA_DIR")
            .map_or(Path::new(".terraform"), Path::new);
        let path = context.here.path.join(data).join("modules/modules.json");
        let bytes = context
            .disk
            .read(&path, "modules.json", limits::TERRAFORM_BYTES);
        let manifest = bytes
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok());
        let entries = manifest.into_iter().flat_map(|manifest| manifest.modules);
        let folders: HashMap<_, _> = entries.map(|entry| (entry.key, entry.dir)).collect();
        Self {
            context,
            modules: folders
                .values()
                .map(|folder| (folder.clone(), OnceCell::new()))
                .collect(),
            folders,
        }
    }

    /// The code of a top-level block, if it can be read.
    pub fn get(&self, label: &str) -> Option<&InstalledModule> {
        let folder = self.folders.get(label)?;
        self.modules
            .get(folder)?
            .get_or_init(|| self.read(folder))
            .as_ref()
    }

    fn read(&self, folder: &str) -> Option<InstalledModule> {
        let Context {
            here,
            disk,
            environment,
            ..
        } = self.context;
        let folder =
            Folder::list(disk, disk.named_dir(&here.path.join(folder)), &here.path).ok()?;
        let (mut module, mut files) = (InstalledModule::default(), Vec::new());
        for name in folder.files() {
            let Some((_, ending)) = terraform::split(name, environment.reads_tofu_files()) else {
                continue;
            };
            // Such files change what the others say, and are too rare in a module to be worth
            // following.
            if terraform::is_override(name) || ending.starts_with(".tofu") {
                return None;
            }
            let (shown, bytes) = (
                folder.shown(name),
                folder.read(name, limits::TERRAFORM_BYTES).ok()?,
            );
            module
                .blocks
                .extend(hcl::blocks(&shown, &bytes, BLOCKS).ok()?);
            module.keeps_spelling |=
                memchr::memmem::find(&bytes, b"adopted_remote_vnet_id").is_some();
            files.push(Arc::new(FileDefinitions::new(&shown, bytes.into(), false)));
        }
        let moves = module.blocks.iter().filter(|block| block.kind == "moved");
        module.moves = moves.filter_map(Move::of).collect();
        module.definitions = ModuleDefinitions::new(files);
        Some(module)
    }
}

impl InstalledModule {
    /// Where the module's own `moved` blocks take an address inside it.
    pub fn follow(&self, address: &str) -> String {
        Moves::new(&self.moves).follow(address)
    }

    /// The block of `TYPE.NAME`, with or without a key.
    pub fn resource(&self, address: &str) -> Option<&Block> {
        let (kind, name) = address.split('[').next()?.split_once('.')?;
        let is_it = |block: &&Block| {
            block.kind == "resource" && block.label == kind && block.second_label == name
        };
        self.blocks.iter().find(is_it)
    }

    /// Whether it is sure to have no block for an address inside it.
    pub fn lacks(&self, address: &str) -> bool {
        !address.starts_with("module.") && self.resource(address).is_none()
    }

    /// Whether it always makes a resource of this type.
    pub fn builds(&self, kind: &str) -> bool {
        self.blocks.iter().any(|block| {
            block.kind == "resource" && block.label == kind && block.get("count").is_none()
        })
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.kind == "output")
    }

    /// Runs `work` on the module with these inputs.
    pub fn with_inputs<T>(
        &self,
        inputs: impl Fn(&str) -> Option<Value>,
        work: impl FnOnce(&ModuleScope<'_>) -> T,
    ) -> T {
        let given = |name: &str| {
            Some(Given {
                value: GivenValue::Value(inputs(name)?),
                origin: String::new(),
            })
        };
        work(&ModuleScope::new(
            &self.definitions,
            &given,
            &Budget::default(),
        ))
    }
}
