//! Dumps of VNets and peerings, from `az`, Resource Graph, the REST API or PowerShell.

mod item;
mod merge;
mod pages;

use std::path::PathBuf;

use item::Item;
use pages::Pages;

use crate::read::file;
use crate::{
    deployed::Deployed,
    diagnostic::{Diagnostic, Result, printable},
    render::shell_word,
    settings::side,
    syntax::{
        Locator, json,
        tree::{Kind, Node},
    },
};

pub fn read(paths: &[PathBuf]) -> Result<Deployed> {
    let mut reader = Reader::default();
    for path in paths {
        let (shown, bytes) = file::export(path)?;
        reader.add(&shown, &bytes)?;
    }
    Ok(reader.finish()?)
}

/// The `az` command that dumps a subscription.
pub fn command(subscription: &str) -> String {
    let file = shell_word(&format!("vnets-{subscription}.json"));
    printable(&format!(
        "az network vnet list --subscription {} --output json > {file}",
        shell_word(subscription)
    ))
    .into_owned()
}

/// Takes in files one by one, since a page may be continued in a later one.
#[derive(Default)]
pub struct Reader {
    deployed: Deployed,
    pages: Pages,
}

impl Reader {
    pub fn add(&mut self, shown: &str, utf8: &[u8]) -> Result<(), Diagnostic> {
        let locator = Locator::new(shown, utf8);
        // The tables and the YAML of `az` and PowerShell start like this.
        if utf8
            .trim_ascii_start()
            .first()
            .is_some_and(|first| first.is_ascii_alphabetic() || *first == b'-')
        {
            let remedy = "give `az` the flag `--output json`, or pipe PowerShell's result to `ConvertTo-Json -Depth 10`";
            return Err(
                Diagnostic::new(&locator.at(1, 1), "this is not a dump in JSON").help(remedy),
            );
        }
        json::each_document(&locator, is_needed, |document| {
            self.document(&document, &locator)
        })
    }

    pub fn finish(self) -> Result<Deployed, Diagnostic> {
        self.pages.finish()?;
        merge::check_lists(&self.deployed)?;
        Ok(self.deployed)
    }

    fn document(&mut self, node: &Node<'_>, locator: &Locator<'_>) -> Result<(), Diagnostic> {
        if let Kind::List(nodes) = &node.kind {
            return nodes
                .iter()
                .try_for_each(|node| self.document(node, locator));
        }
        let item = Item::new(node, locator)?;
        match pages::items(node).filter(|_| node.get("id").is_none()) {
            Some((wrapper, nodes)) => {
                self.pages.add(item, wrapper, nodes)?;
                nodes
                    .iter()
                    .try_for_each(|node| self.document(node, locator))
            }
            None => merge::add(&mut self.deployed, item),
        }
    }
}

/// Most of a real dump is subnets, tags and the like, which are skipped unbuilt.
fn is_needed(key: &str) -> bool {
    let properties = side::KEYS.iter().filter_map(|side_key| side_key.property);
    item::KEYS
        .iter()
        .chain(pages::KEYS)
        .copied()
        .chain(properties)
        .any(|needed| needed.eq_ignore_ascii_case(key))
}
