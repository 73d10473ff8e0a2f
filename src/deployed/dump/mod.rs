//! Dumps of VNets and peerings, from `az`, Resource Graph, the REST API or PowerShell.

mod item;
mod merge;
mod pages;
mod raw;
mod records;

use std::path::PathBuf;

use item::DumpItem;
use pages::Pages;
use raw::RawJson;
use records::Records;

use crate::{
    deployed::{Deployed, vnet::Coverage},
    diagnostic::{Diagnostic, Result, printable},
    read::file,
    render::shell_word,
    syntax::{Locator, json},
};

pub fn read(paths: &[PathBuf]) -> Result<Deployed> {
    read_with_progress(paths, |_| {})
}

/// Tells `starting` the position of each dump before it is read.
pub fn read_with_progress(paths: &[PathBuf], starting: impl Fn(usize)) -> Result<Deployed> {
    let mut reader = DumpReader::default();
    for (index, path) in paths.iter().enumerate() {
        starting(index);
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
pub struct DumpReader {
    records: Records,
    pages: Pages,
}

impl DumpReader {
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
        self.records.allow_for(utf8.len());
        json::each_document(&locator, |document| {
            self.document(RawJson::new(document), &locator, Coverage::Whole)
        })
    }

    pub fn finish(self) -> Result<Deployed, Diagnostic> {
        self.pages.finish()?;
        merge::join(self.records.deployed)
    }

    /// Takes in a list, a page or an item. Only one item is held at a time.
    fn document<'a>(
        &mut self,
        document: RawJson<'a>,
        locator: &'a Locator<'a>,
        coverage: Coverage,
    ) -> Result<(), Diagnostic> {
        document.flattened().try_for_each(|value| {
            let item = DumpItem::new(value, locator)?;
            match pages::items(&item) {
                Some((wrapper, items)) => {
                    let coverage = self.pages.add(&item, wrapper, items)?;
                    self.document(items, locator, coverage)
                }
                None => self.records.add(&item, coverage),
            }
        })
    }
}
