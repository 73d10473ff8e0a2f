//! One folder of a walk.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    dependency,
    deployment::Deployment,
    loader::Loader,
    root::{OpenError, Root, RootFolder},
    tree::{self, UnitTree},
};
use crate::{
    diagnostic::{Diagnostic, Error, Finding, Place, Result, Rule},
    eval::terraform::Module,
    model::{self, Config, Dir, Resources, Unit, UnitId, paths},
    read::{
        Folder, MODULE_OVERRIDES, PEERING_OVERRIDES,
        site::Site,
        terraform,
        terragrunt::{self, stack},
    },
    settings::module_overrides::ModuleOverrides,
};

/// The folders under which code is kept for others to call or copy.
const LIBRARIES: [&str; 4] = ["_modules", "example", "examples", "modules"];

/// What a folder turned out to be. Whether it only serves other folders is known once all have been
/// visited.
#[derive(Default)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are independent of each other"
)]
pub struct Visit {
    pub dir: Dir,
    /// The real paths of the folders that serve it, each with how.
    pub served_by: Vec<(PathBuf, Service)>,
    /// Whether it was named on the command line.
    is_named: bool,
    /// Whether it calls itself. Its callers may then all be dropped as its modules, with nobody
    /// left to report that.
    is_recursive: bool,
    has_terragrunt_file: bool,
    /// Whether it has overrides or markers that no source brought.
    has_own_networks: bool,
    /// Whether it is plain Terraform, and has generated files or should have.
    pub generates: bool,
    /// Warnings for the parts of a stack that are yet to be generated, or that genpeer does not
    /// follow.
    pub ungenerated: Vec<Finding>,
    /// Set if `--var-file` stands for one of its environments, and so leaves the others out.
    pub left_out: Option<Diagnostic>,
    /// Why it, or one of its environments, could not be read.
    pub failure: Option<Error>,
    pub config: Option<Arc<Config>>,
    /// One for each environment, until the estate takes them.
    pub units: Vec<Unit>,
}

/// A way in which one folder serves another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Service {
    /// A stack makes units from it.
    Template,
    /// It is a Terragrunt `source`, or a module whose markers its caller reports.
    Source,
    /// A module block calls it.
    Module,
    /// A unit below it includes its `terragrunt.hcl`.
    Root,
}

/// Why a root is read as a unit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Interest {
    /// It has markers or overrides, or runs the hook on code that could not be read.
    UsesGenpeer,
    /// Its own code has a network, or may have.
    HandWritten,
}

impl Visit {
    pub fn failed(dir: Dir, error: Error) -> Self {
        Self {
            dir,
            failure: Some(error),
            ..Self::default()
        }
    }

    pub fn to(loader: &Loader<'_>, site: &Site, is_named: bool) -> Self {
        let folder = &site.unit;
        let mut visit = Self {
            dir: folder.dir.clone(),
            is_named,
            has_terragrunt_file: terragrunt::config_name(folder).is_some(),
            has_own_networks: has_overrides(folder),
            ..Self::default()
        };
        if let Err(error) = visit.look(loader, site) {
            visit.failure = Some(error);
        }
        visit
    }

    /// Whether the folder is no unit, given the ways in which it `serves` others.
    pub fn only_serves(&self, serves: impl Fn(Service) -> bool) -> bool {
        let is_plain = !self.has_terragrunt_file;
        let is_module = serves(Service::Module) && !self.is_recursive;
        serves(Service::Template)
            || (serves(Service::Source) && is_plain)
            || (is_module && is_plain && !self.has_own_networks && !self.is_named)
            || (serves(Service::Root) && !self.has_own_networks)
    }

    fn look(&mut self, loader: &Loader<'_>, site: &Site) -> Result<()> {
        self.note_stack(stack::read(&loader.terragrunt, &site.unit)?);
        if !(self.has_terragrunt_file || self.has_own_networks || terraform::has_code(&site.unit)) {
            return Ok(());
        }
        let config = loader.configs.or_default(&site.unit)?;
        if config.ignores(&self.dir) || self.is_library_module(loader, &config) {
            return Ok(());
        }
        self.config = Some(config.clone());
        let outputs =
            |path: &Path, dependent: &Deployment| dependency::outputs(loader, path, dependent, 0);
        let mut folder = RootFolder::new(loader, site, config);
        folder.outputs = Some(&outputs);
        // A plain folder's var files are looked for only once it is known to be a unit.
        let mut plain_interest = None;
        if !self.has_terragrunt_file {
            let whole = Deployment::default();
            match folder.open(&whole, |root| self.interest(loader, root)) {
                Ok(None) => return Ok(()),
                Ok(interest) => plain_interest = interest,
                Err(error) => return self.note_invalid(&folder, &whole, error),
            }
        }
        let deployments = folder.deployments()?;
        if loader.context.choice.replaces_environments()
            && folder.own_deployments().is_ok_and(|own| own.len() > 1)
        {
            let name = folder.config.folder(&self.dir);
            let cause =
                format!("`--var-file` without `--env` leaves out the environments of `{name}`");
            self.left_out = Some(Diagnostic::general(cause));
        }
        self.units.reserve_exact(deployments.len());
        for deployment in &deployments {
            let unit = folder.open(deployment, |root| {
                let interest = plain_interest
                    .map_or_else(|| self.interest(loader, root), |known| Ok(Some(known)))?;
                interest
                    .map(|interest| self.resolve(root, interest))
                    .transpose()
            });
            match unit {
                Ok(unit) => self.units.extend(unit),
                Err(mut error) => {
                    // An environment that was not asked for fails no run, but is missed in the graph.
                    error.is_without_markers |=
                        !loader.context.choice.includes(deployment.name.as_deref());
                    let failure = self.note_invalid(&folder, deployment, error).err();
                    self.failure = self.failure.take().or(failure);
                }
            }
        }
        folder.reconcile(&deployments, self.units.iter_mut());
        Ok(())
    }

    fn is_in_library(&self, config: &Config) -> bool {
        let folder = config.folder(&self.dir);
        !self.is_named
            && !self.has_terragrunt_file
            && folder.split('/').any(|name| LIBRARIES.contains(&name))
    }

    /// Whether the folder is sure to be no unit. Its code is then read as that of a child module,
    /// so that the units that call it need not read it again.
    fn is_library_module(&mut self, loader: &Loader<'_>, config: &Config) -> bool {
        if self.has_own_networks || !self.is_in_library(config) {
            return false;
        }
        let (disk, tofu) = (
            &loader.context.disk,
            loader.context.environment.reads_tofu_files(),
        );
        let shared = loader.sources.get(disk, &self.dir, loader.base);
        let Ok((module, shared)) = shared.and_then(|shared| Ok((shared.module(tofu)?, shared)))
        else {
            return false;
        };
        self.note_calls(loader, &module, &shared.files.folder);
        !module.calls.has_markers()
    }

    fn note_calls(&mut self, loader: &Loader<'_>, module: &Module, folder: &Folder) {
        let sources = module
            .calls
            .sources
            .iter()
            .filter_map(|source| source.text.as_ref());
        let local = sources.filter(|text| tree::is_local(text));
        let called =
            local.filter_map(|text| loader.sources.local_folder(&folder.disk, &folder.dir, text));
        let others = called.filter(|dir| *dir != self.dir);
        self.served_by
            .extend(others.map(|dir| (dir.real, Service::Module)));
    }

    fn note_services(&mut self, loader: &Loader<'_>, root: &Root<'_>) {
        let (folder, source) = (&root.folder.site.unit, root.code.source.folder());
        let included = root
            .terragrunt
            .iter()
            .flat_map(|terragrunt| terragrunt.included_files());
        let roots =
            included.filter(|file| file.file_name().is_some_and(terragrunt::is_config_name));
        // One that is included from elsewhere may well be applied itself, as Terragrunt would.
        let is_above =
            |root: &PathBuf| folder.dir.real.starts_with(root) || folder.dir.path.starts_with(root);
        let roots = roots
            .filter_map(|file| Some(file.parent()?.to_owned()))
            .filter(is_above);
        self.served_by
            .extend(roots.map(|root| (root, Service::Root)));
        self.served_by
            .extend(source.map(|source| (source.dir.real.clone(), Service::Source)));
        // A source's own calls are noted when its folder is visited.
        if source.is_none() {
            self.note_calls(loader, &root.code.module, folder);
        }
    }

    /// Whether a module below the root has a network's marker. The root reports that, so the module
    /// is not to be taken for a unit.
    fn note_nested_markers(&mut self, tree: &UnitTree) -> bool {
        let children = tree.modules.searched().into_iter().skip(1);
        let marked = children.filter(|&at| tree.modules.node(at).module.calls.has_networks());
        let before = self.served_by.len();
        self.served_by.extend(marked.map(|at| {
            (
                tree.folders[at].files.folder.dir.real.clone(),
                Service::Source,
            )
        }));
        self.served_by.len() > before
    }

    /// `None` if the folder is no unit.
    fn interest(&mut self, loader: &Loader<'_>, root: &Root<'_>) -> Result<Option<Interest>> {
        self.note_services(loader, root);
        let (folder, config, code) = (&root.folder.site.unit, &root.folder.config, &root.code);
        let (module, has_markers) = (&code.module, code.module.calls.has_markers());
        self.generates = !self.has_terragrunt_file
            && (has_markers || code.targets.values().any(|old| model::is_generated(old)));
        let has_own_modules = || {
            module
                .files
                .iter()
                .any(|file| folder.has(&file.name) && !file.modules.is_empty())
        };
        self.has_own_networks |= has_markers && has_own_modules();
        let source = root
            .terragrunt
            .and_then(|terragrunt| terragrunt.source().ok()?);
        let is_ignored = source.is_some_and(|source| config.ignores_source(&source));
        // Code that was not read may hold networks, and does for all that genpeer knows if the hook
        // runs on it.
        let is_unread = !is_ignored && (code.unread.is_some() || code.vague.is_some());
        let runs_hook = || {
            root.terragrunt
                .is_some_and(|terragrunt| terragrunt.runs_hook().unwrap_or(true))
        };
        if has_markers || has_overrides(folder) || (is_unread && config.exists() && runs_hook()) {
            if has_markers || is_unread {
                loader.configs.of(folder)?;
            }
            return Ok(Some(Interest::UsesGenpeer));
        }
        if is_ignored || self.is_in_library(config) {
            return Ok(None);
        }
        let is_root = self.has_terragrunt_file || self.is_named || module.looks_like_root();
        if !(is_root && (is_unread || module.names_azure())) {
            // A root may leave even its provider to a module that it calls.
            let local = root.local_tree();
            if !(is_root && local.modules.names_azure()) {
                return Ok(self
                    .note_nested_markers(&local)
                    .then_some(Interest::HandWritten));
            }
        }
        let tree = root.tree(&ModuleOverrides::default());
        self.is_recursive = tree.recursive.contains(&self.dir);
        let top = tree.modules.root();
        let is_of_interest = self.note_nested_markers(tree)
            || top.has_networks
            || root.unread(tree).is_some()
            || tree.modules.unread().next().is_some()
            || (top.has_groups && loader.request.fingerprints);
        Ok(is_of_interest.then_some(Interest::HandWritten))
    }

    fn resolve(&mut self, root: &Root<'_>, interest: Interest) -> Result<Unit> {
        let unit = root.resolve(interest == Interest::UsesGenpeer, None);
        if let Some(tree) = root
            .code
            .tree
            .get()
            .filter(|_| interest == Interest::UsesGenpeer)
        {
            self.note_nested_markers(tree);
        }
        unit
    }

    /// Invalid code fails the run where genpeer writes links. Elsewhere it is only not checked.
    fn note_invalid(
        &mut self,
        folder: &RootFolder<'_>,
        deployment: &Deployment,
        open: OpenError,
    ) -> Result<()> {
        let Site {
            unit: own, base, ..
        } = folder.site;
        if !open.is_without_markers || (has_overrides(own) && deployment.name.is_none()) {
            return Err(open.error);
        }
        let may_be_root = self.has_terragrunt_file
            || self.is_named
            || (!self.is_in_library(&folder.config)
                && terraform::may_mention(own, &["azurerm", "azapi"])
                && terraform::may_mention(own, &["provider", "backend", "cloud"]));
        if may_be_root {
            let id = UnitId {
                dir: self.dir.clone(),
                environment: deployment.name.clone(),
            };
            let shown = id.name(paths::relative(base, &self.dir.path));
            let problem = Diagnostic::new(
                &Place::start_of(&*shown),
                format!("`{shown}` is invalid, so it was not checked"),
            );
            let resources = Resources {
                unread: vec![problem.caused_by(&open.error)],
                is_invalid: true,
                ..Resources::default()
            };
            self.units.push(Unit {
                id: Arc::new(id),
                shown,
                resources,
                ..Unit::default()
            });
        }
        Ok(())
    }

    fn note_stack(&mut self, stack: stack::Stack) {
        self.served_by.extend(
            stack
                .sources
                .into_iter()
                .map(|dir| (dir.real, Service::Template)),
        );
        let ungenerated = stack.ungenerated.iter().map(|label| {
            let cause = format!(
                "`{}` has not been generated, so it was not checked",
                label.value
            );
            Diagnostic::new(&label.place, cause).help("run `terragrunt stack generate` first")
        });
        let unfollowed = stack.unfollowed.iter().map(|kind| {
            let cause = format!(
                "genpeer does not follow a stack's `{}`, so what it adds was not checked",
                kind.value
            );
            Diagnostic::new(&kind.place, cause).help("each unit's hook still checks that unit")
        });
        self.ungenerated.extend(
            ungenerated
                .chain(unfollowed)
                .map(|problem| Rule::NotChecked.warning(problem)),
        );
    }
}

fn has_overrides(folder: &Folder) -> bool {
    PEERING_OVERRIDES.is_in(folder) || MODULE_OVERRIDES.is_in(folder)
}
