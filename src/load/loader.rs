use std::path::Path;

use super::{Context, code::SharedSources, configs::Configs};
use crate::{read::terragrunt, resolve::Request};

/// What the units of one run share, so that no config, included file or source is read twice.
pub struct Loader<'a> {
    pub context: &'a Context,
    pub request: &'a Request,
    pub configs: Configs<'a>,
    pub terragrunt: terragrunt::Reader,
    pub sources: SharedSources,
}

impl<'a> Loader<'a> {
    /// Paths are shown relative to `base`.
    pub fn new(context: &'a Context, base: &'a Path, request: &'a Request) -> Self {
        Self {
            context,
            request,
            configs: Configs::new(context, base),
            terragrunt: terragrunt::Reader::default(),
            sources: SharedSources::default(),
        }
    }
}
