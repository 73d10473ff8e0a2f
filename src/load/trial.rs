use super::{Context, code::UnitCode, loader::Loader, source::UnitSource, unit};
use crate::{
    diagnostic::Result,
    eval::Budget,
    model::{Dir, Unit},
    read::{Folder, site::Site, terragrunt::stack},
    resolve::Request,
};

/// Tells what would come of writing overrides into units' folders, before they are written.
pub struct OverridesTrial<'a> {
    loader: Loader<'a>,
    undotted: stack::UndottedFolders,
}

impl<'a> OverridesTrial<'a> {
    pub fn new(context: &'a Context, request: &'a Request) -> Self {
        Self {
            loader: Loader::new(context, &context.here.path, request),
            undotted: stack::UndottedFolders::default(),
        }
    }

    /// The unit in `dir` as it is resolved with these overrides in place of its own.
    pub fn resolve(&self, dir: &Dir, overrides: &str) -> Result<Unit> {
        let (loader, context) = (&self.loader, self.loader.context);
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

    /// Whether a stack generates `dir`, so that what is written there may not last.
    pub fn is_generated(&self, dir: &Dir) -> bool {
        // A stack that cannot be read was reported when the estate was loaded, if it is of that
        // estate.
        dir.path.iter().any(|part| part == stack::FOLDER)
            || matches!(self.undotted.holds(&self.loader.terragrunt, dir), Ok(true))
    }
}
