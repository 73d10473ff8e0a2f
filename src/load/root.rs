//! From a folder to its units: one for each of its deployments.

use std::{cell::OnceCell, collections::BTreeMap, path::Path, rc::Rc, sync::Arc};

use super::{
    aliases,
    code::UnitCode,
    deployment::{self, Deployment},
    host::UnitHost,
    loader::Loader,
    source::UnitSource,
    tree::{TreeReader, UnitTree},
};
use crate::{
    diagnostic::{Diagnostic, Error, Result},
    eval::{Answer, Budget, Value, terraform::UnitScope},
    model::{Config, Dir, Marker, Unit, UnitId, paths},
    read::{
        self, Disk, Folder, PEERING_OVERRIDES,
        site::Site,
        terraform,
        terragrunt::{self, Files, Reader, Terragrunt, stack},
        unit::Dotfiles,
        variables::Variables,
    },
    resolve::{self, UnitInput},
    settings::module_overrides::ModuleOverrides,
};

/// Gives the outputs of the unit in a folder, to a deployment that depends on it.
pub type Outputs<'a> = &'a dyn Fn(&Path, &Deployment) -> Answer;

/// A folder that may be a root module.
pub struct RootFolder<'a> {
    loader: &'a Loader<'a>,
    pub site: &'a Site,
    pub config: Arc<Config>,
    /// Without it, a Terragrunt dependency's outputs are unknown.
    pub outputs: Option<Outputs<'a>>,
    /// Without Terragrunt, every deployment has the same code.
    plain_code: OnceCell<Result<Rc<UnitCode>, OpenError>>,
}

/// A root as it is read for one deployment.
pub struct Root<'a> {
    pub folder: &'a RootFolder<'a>,
    pub deployment: &'a Deployment,
    pub terragrunt: Option<&'a Terragrunt<'a>>,
    pub code: Rc<UnitCode>,
    reader: &'a Reader<'a>,
    budget: &'a Budget,
}

#[derive(Clone)]
pub struct OpenError {
    pub error: Error,
    /// Whether the folder's code is invalid, and is known to have no marker.
    pub is_without_markers: bool,
}

impl From<Error> for OpenError {
    fn from(error: Error) -> Self {
        Self {
            error,
            is_without_markers: false,
        }
    }
}

impl From<OpenError> for Error {
    fn from(open: OpenError) -> Self {
        open.error
    }
}

impl<'a> RootFolder<'a> {
    pub fn new(loader: &'a Loader<'a>, site: &'a Site, config: Arc<Config>) -> Self {
        Self {
            loader,
            site,
            config,
            outputs: None,
            plain_code: OnceCell::new(),
        }
    }

    pub fn has_terragrunt_file(&self) -> bool {
        terragrunt::config_name(&self.site.unit).is_some()
    }

    /// There is at least one.
    pub fn deployments(&self) -> Result<Vec<Deployment>> {
        if self.loader.context.choice.replaces_environments() {
            return Ok(vec![Deployment::default()]);
        }
        self.own_deployments()
    }

    /// Those that the folder has, whatever the command line says.
    pub fn own_deployments(&self) -> Result<Vec<Deployment>> {
        let declared = deployment::declared(&self.config, &self.site.unit.dir)?;
        if !declared.is_empty() {
            Ok(declared)
        } else if self.has_terragrunt_file() {
            Ok(vec![Deployment::default()])
        } else {
            deployment::found(self.loader, &self.site.unit, &self.code(None)?.module)
        }
    }

    /// Judges the overrides by all the `units` that came of `deployments`.
    pub fn reconcile<'u>(
        &self,
        deployments: &[Deployment],
        units: impl Iterator<Item = &'u mut Unit>,
    ) {
        if !self.loader.context.choice.replaces_environments() {
            let names = deployments.iter().filter_map(|one| one.name.as_deref());
            let mut units: Vec<_> = units.filter(|unit| unit.has_network).collect();
            resolve::reconcile(&mut units, &names.collect::<Vec<_>>());
        }
    }

    pub fn open<T>(
        &self,
        deployment: &Deployment,
        work: impl FnOnce(&Root<'_>) -> Result<T>,
    ) -> Result<T, OpenError> {
        let (loader, context) = (self.loader, self.loader.context);
        let variables = deployment
            .variables
            .iter()
            .map(|(name, text)| (&**name, &*text.value));
        // A hook has the real environment, whatever the config says that it should be.
        let environment = (!deployment.variables.is_empty() && !loader.in_hook)
            .then(|| context.environment.with(variables));
        let own_reader = environment
            .as_ref()
            .map(|environment| Reader::new(&context.disk, environment, loader.base));
        let reader = own_reader.as_ref().unwrap_or(&loader.terragrunt);
        let budget = &Budget::default();
        let outputs = self
            .outputs
            .map(|outputs| move |folder: &Path| outputs(folder, deployment));
        let terragrunt = reader
            .read(&self.site.unit, budget)
            .map_err(|error| self.invalid(error, None))?;
        let terragrunt = match (terragrunt, &outputs) {
            (Some(terragrunt), Some(outputs)) => Some(terragrunt.with_outputs(outputs)),
            (terragrunt, _) => terragrunt,
        };
        let terragrunt = terragrunt.as_ref();
        let code = self.code(terragrunt)?;
        Ok(work(&Root {
            folder: self,
            deployment,
            terragrunt,
            code,
            reader,
            budget,
        })?)
    }

    fn code(&self, terragrunt: Option<&Terragrunt<'_>>) -> Result<Rc<UnitCode>, OpenError> {
        let read = |source: UnitSource| {
            let code = UnitCode::read(self.loader, self.site, terragrunt, source.clone());
            code.map(Rc::new)
                .map_err(|error| self.invalid(error, source.folder()))
        };
        match terragrunt {
            Some(terragrunt) => read(UnitSource::of(self.loader, self.site, terragrunt)?),
            None => self
                .plain_code
                .get_or_init(|| read(UnitSource::None))
                .clone(),
        }
    }

    /// A marker needs a config. Under one, a Terragrunt file that is broken could bring any code.
    fn invalid(&self, error: Error, source: Option<&Folder>) -> OpenError {
        let is_in_terraform = |problem: &Diagnostic| {
            let name = problem
                .place
                .as_ref()
                .and_then(|place| place.file.rsplit('/').next());
            name.is_some_and(|name| crate::eval::terraform::split(name, true).is_some())
        };
        let may_have_markers = || {
            let mut folders = source.into_iter().chain([&self.site.unit]);
            (self.has_terragrunt_file() && !error.diagnostics().iter().all(is_in_terraform))
                || folders.any(|folder| terraform::may_mention(folder, &[Marker::NETWORK_START]))
        };
        OpenError {
            is_without_markers: !(self.config.exists() && may_have_markers()),
            error,
        }
    }
}

impl Root<'_> {
    /// The folders that hold the root module's files, the one that wins first.
    fn code_folders(&self) -> Vec<&Folder> {
        let site = self.folder.site;
        let source = self.code.source.folder().filter(|_| site.copy.is_none());
        [site.work()].into_iter().chain(source).collect()
    }

    /// `overrides` are those of its marker blocks, and so the same for every call.
    pub fn tree(&self, overrides: &ModuleOverrides) -> &UnitTree {
        self.code
            .tree
            .get_or_init(|| self.read_tree(overrides, Some(self.folder.site.work())))
    }

    /// The modules that it calls by their paths.
    pub fn local_tree(&self) -> UnitTree {
        self.read_tree(&ModuleOverrides::default(), None)
    }

    fn read_tree(&self, overrides: &ModuleOverrides, root: Option<&Folder>) -> UnitTree {
        let (loader, config) = (self.folder.loader, &*self.folder.config);
        TreeReader {
            loader,
            config,
            overrides,
            root,
        }
        .read(&self.code.module, &self.code_folders())
    }

    /// Why some of the root module's own code was not read.
    pub fn unread(&self, tree: &UnitTree) -> Option<&Diagnostic> {
        let vague = self
            .code
            .vague
            .as_ref()
            .filter(|_| !tree.modules.root().has_networks);
        self.code.unread.as_ref().or(vague)
    }

    pub fn id(&self) -> UnitId {
        UnitId {
            dir: self.folder.site.unit.dir.clone(),
            environment: self.deployment.name.clone(),
        }
    }

    pub fn dotfiles(&self, trial_overrides: Option<&str>) -> Result<Dotfiles> {
        let pins = self.folder.config.modules.is_some();
        read::unit::dotfiles(
            self.folder.site,
            self.code.source.folder(),
            pins,
            trial_overrides,
        )
    }

    /// Gives `work` the scope in which the unit's expressions have their values.
    pub fn evaluate<T>(
        &self,
        overrides: &ModuleOverrides,
        work: impl FnOnce(&UnitScope<'_>, &UnitHost<'_>) -> T,
    ) -> T {
        self.evaluate_with(self.given_arguments(), overrides, work)
    }

    /// The `--var` and `--var-file` that are meant for this deployment.
    fn given_arguments(&self) -> &[String] {
        let choice = &self.folder.loader.context.choice;
        if choice.includes(self.deployment.name.as_deref()) {
            &choice.arguments
        } else {
            &[]
        }
    }

    /// The values that the deployment gives the variables. What the command line changes is left
    /// out, since any other deployment may be given the same.
    pub fn variables(&self) -> BTreeMap<String, Value> {
        let with = |arguments| {
            let overrides = &ModuleOverrides::default();
            self.evaluate_with(arguments, overrides, |scope, _| scope.root().variables())
        };
        let mut own = with(&[]);
        if !self.given_arguments().is_empty() {
            let given = with(self.given_arguments());
            own.retain(|name, value| given.get(name) == Some(value));
        }
        own
    }

    fn evaluate_with<T>(
        &self,
        given: &[String],
        overrides: &ModuleOverrides,
        work: impl FnOnce(&UnitScope<'_>, &UnitHost<'_>) -> T,
    ) -> T {
        let RootFolder {
            loader,
            site,
            config,
            ..
        } = self.folder;
        let tree = self.tree(overrides);
        let arguments = [&self.deployment.arguments(), given].concat();
        let variables = Variables::new(self.reader, self.budget, site, self.terragrunt)
            .with_source(Ok(self.code.source.folder()))
            .with_doubtful_files(&self.deployment.doubtful_files)
            .with_arguments(&arguments);
        let host = UnitHost {
            variables,
            is_unread: self.unread(tree).is_some(),
            deployment: self.deployment,
            config,
            overrides,
            files: Files::new(self.reader, site.work(), self.budget),
            folders: self.code_folders(),
            tree,
            uncopied: self
                .terragrunt
                .filter(|_| site.copy.is_none() && !loader.in_hook),
        };
        let id = Arc::new(self.id());
        work(
            &UnitScope::new(
                &id,
                &tree.modules,
                &host,
                self.budget,
                loader.request.fingerprints,
            ),
            &host,
        )
    }

    /// Its dotfiles are read only if it `uses_genpeer`, since another tool's `.env` is no concern.
    pub fn resolve(&self, uses_genpeer: bool, trial_overrides: Option<&str>) -> Result<Unit> {
        let RootFolder {
            loader,
            site,
            config,
            ..
        } = self.folder;
        self.deployment.check_files(loader)?;
        let mut dotfiles = if uses_genpeer {
            self.dotfiles(trial_overrides)?
        } else {
            Dotfiles::default()
        };
        dotfiles.warnings.extend_from_slice(&self.code.warnings);
        let overrides = dotfiles.modules.clone();
        let mut unit = self.evaluate(&overrides, |scope, host| {
            let input = UnitInput {
                shown: scope
                    .id()
                    .name(paths::relative(&site.base, &site.unit.dir.path)),
                scope,
                may_be_mock: &|name| host.variables.may_be_mock(name),
                dotfiles,
                unread: self.unread(host.tree).cloned(),
                uses_genpeer,
                find_folder: &|path| unit_at(&site.unit.disk, path, &site.base),
            };
            resolve::unit(input, config, loader.request)
        })?;
        let var_files = self.deployment.var_files.iter();
        unit.var_files = var_files
            .map(|(path, _)| paths::relative(&site.base, path))
            .collect();
        unit.is_environment_declared = self.deployment.is_declared;
        unit.guard = self.terragrunt.and_then(Terragrunt::guard_hooks);
        aliases::check_real_path(loader.context, config, &unit)?;
        Ok(unit)
    }
}

/// The folder at a path, unless it has nothing that could build a VNet. That unit need not use
/// genpeer.
fn unit_at(disk: &Disk, path: &Path, base: &Path) -> Option<Dir> {
    let dir = Some(disk.named_dir(path)).filter(|dir| disk.is_dir(&dir.path))?;
    let is_bare = Folder::list(disk, dir.clone(), base).is_ok_and(|folder| {
        terragrunt::config_name(&folder).is_none()
            && !folder.has(stack::FILE)
            && !PEERING_OVERRIDES.is_in(&folder)
            && !terraform::has_code(&folder)
    });
    (!is_bare).then_some(dir)
}
