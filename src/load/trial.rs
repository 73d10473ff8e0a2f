use super::{Context, code::UnitCode, loader::Loader, source::UnitSource, unit};
use crate::{
    diagnostic::{Place, Result},
    eval::Budget,
    model::{Dir, Unit},
    read::{Folder, site::Site, terragrunt::stack},
    resolve::Request,
};

/// Tells what would come of writing overrides into units' folders, before they are written.
pub struct OverridesTrial<'a>(Loader<'a>);

impl<'a> OverridesTrial<'a> {
    pub fn new(context: &'a Context, request: &'a Request) -> Self {
        Self(Loader::new(context, &context.here.path, request))
    }

    /// The unit in `dir` as it is resolved with these overrides in place of its own.
    pub fn resolve(&self, dir: &Dir, overrides: &str) -> Result<Unit> {
        let (loader, context) = (&self.0, self.0.context);
        let base = &context.here.path;
        let site = Site::own(Folder::list(&context.disk, dir.clone(), base)?, base);
        let config = loader.configs.of(&site.unit)?;
        let budget = Budget::default();
        let terragrunt = loader.terragrunt.read(&site.unit, &budget)?;
        let terragrunt = terragrunt.as_ref();
        let source = terragrunt.map(|terragrunt| UnitSource::of(loader, &site, terragrunt));
        let code = UnitCode::read(
            loader,
            &site,
            terragrunt,
            source.transpose()?.unwrap_or_default(),
        )?;
        unit::resolved(
            loader,
            &site,
            (terragrunt, &budget),
            &code,
            &config,
            Some(overrides),
        )
    }

    /// The block of a stack that generates `dir` among hand-written folders, with `no_dot_terragrunt_stack`.
    pub fn undotted_origin(&self, dir: &Dir) -> Result<Option<Place>> {
        stack::undotted_origin(&self.0.terragrunt, dir)
    }
}
