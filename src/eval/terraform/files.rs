//! What a module's files define. Units that share a file share its record.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::resource;
use crate::{
    diagnostic::{Located, Place},
    eval::{Answer, Failure, Reason},
    syntax::hcl::{self, Block, Expr, Wanted},
};

const BLOCKS: &[Wanted] = &[
    Wanted::block("variable", 1).attributes(&[
        "type",
        "default",
        "nullable",
        "sensitive",
        "ephemeral",
    ]),
    Wanted::block("locals", 0).all_attributes(),
    resource::BLOCK,
];

/// One file, which is scanned only once something is looked up in it.
#[derive(Debug)]
pub struct FileDefinitions {
    shown: Box<str>,
    bytes: Arc<[u8]>,
    is_override: bool,
    names: OnceLock<Answer<NameIndex>>,
}

/// A name has several definitions where it is overridden, or in a file that Terraform refuses.
#[derive(Debug, Default)]
struct NameIndex {
    locals: HashMap<String, Vec<Located<Expr>>>,
    /// Variables and resources, by their address.
    blocks: HashMap<String, Vec<Block>>,
}

impl FileDefinitions {
    pub fn new(shown: &str, bytes: Arc<[u8]>, is_override: bool) -> Self {
        Self {
            shown: shown.into(),
            bytes,
            is_override,
            names: OnceLock::new(),
        }
    }

    /// Stands for a file that could override any definition.
    pub fn unknown() -> Self {
        let failure = Failure::unknown("code that was not read may override it");
        Self {
            names: Err(failure).into(),
            ..Self::new("", Arc::default(), true)
        }
    }

    fn names(&self) -> Answer<&NameIndex> {
        self.names
            .get_or_init(|| self.scan())
            .as_ref()
            .map_err(Clone::clone)
    }

    fn scan(&self) -> Answer<NameIndex> {
        let blocks = hcl::blocks(&self.shown, &self.bytes, BLOCKS).map_err(|problem| {
            let place = problem
                .place
                .clone()
                .unwrap_or_else(|| Place::start_of(&*self.shown));
            Failure::Unknown(Reason::new("a file of the module is malformed").at(&place))
        })?;
        let mut names = NameIndex::default();
        for block in blocks {
            let address = match block.kind {
                "variable" => format!("var.{}", block.label),
                "locals" => {
                    for (name, expr) in block.attributes {
                        names
                            .locals
                            .entry(name.into_owned())
                            .or_default()
                            .push(expr);
                    }
                    continue;
                }
                _ if resource::is_followed(&block.label) => {
                    format!("{}.{}", block.label, block.second_label)
                }
                _ => continue,
            };
            names.blocks.entry(address).or_default().push(block);
        }
        Ok(names)
    }
}

/// A module's files. Nothing is merged ahead of a lookup, so it costs nothing to make one.
#[derive(Clone, Debug, Default)]
pub struct ModuleDefinitions(Vec<Arc<FileDefinitions>>);

impl ModuleDefinitions {
    /// Takes the files in the order of their names, which is that in which overrides apply.
    pub fn new(files: Vec<Arc<FileDefinitions>>) -> Self {
        Self(files)
    }

    pub(super) fn local(&self, name: &str) -> Answer<&Located<Expr>> {
        let layers = self.layers(&format!("local.{name}"), |names| names.locals.get(name))?;
        Ok(layers[layers.len() - 1])
    }

    pub(super) fn block(&self, address: &str) -> Answer<Layers<'_>> {
        self.layers(address, |names| names.blocks.get(address))
            .map(Layers)
    }

    /// The one definition of an address, followed by its overrides.
    fn layers<'a, T>(
        &'a self,
        address: &str,
        find: impl Fn(&'a NameIndex) -> Option<&'a Vec<T>>,
    ) -> Answer<Vec<&'a T>> {
        let (mut layers, mut overrides) = (Vec::new(), Vec::new());
        for file in &self.0 {
            let list = if file.is_override {
                &mut overrides
            } else {
                &mut layers
            };
            list.extend(find(file.names()?).into_iter().flatten());
        }
        match layers.len() {
            0 => Err(Failure::unknown(format!(
                "the module does not define `{address}`"
            ))),
            1 => Ok(layers.into_iter().chain(overrides).collect()),
            _ => Err(Failure::unknown(format!(
                "the module defines `{address}` twice"
            ))),
        }
    }
}

/// A block, followed by those that override it.
pub(super) struct Layers<'a>(pub Vec<&'a Block>);

impl<'a> Layers<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a Located<Expr>> {
        self.0.iter().rev().find_map(|block| block.written(name))
    }
}
