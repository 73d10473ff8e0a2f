//! The files of a new estate. They are the repository's own, embedded when the binary is built.

/// Files that only make sense together: a module, a unit, or one file.
pub struct StarterPart {
    /// With a final `/`, or empty for the estate's own folder.
    pub folder: &'static str,
    /// Each file's name and content.
    pub files: &'static [(&'static str, &'static str)],
}

impl StarterPart {
    /// What a report calls it.
    pub fn name(&self) -> &'static str {
        match self.files {
            [(only, _)] if self.folder.is_empty() => only,
            _ => self.folder,
        }
    }

    pub fn content(&self, name: &str) -> Option<&'static str> {
        let mut files = self.files.iter();
        files.find_map(|(known, content)| (*known == name).then_some(*content))
    }
}

macro_rules! embedded {
    ($($path:literal),+) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $($path),+))
    };
}

macro_rules! folder {
    ($home:literal, $folder:literal: $($name:literal),+) => {
        StarterPart { folder: $folder, files: &[$(($name, embedded!($home, $folder, $name))),+] }
    };
}

macro_rules! single {
    ($name:literal, $path:literal) => {
        StarterPart {
            folder: "",
            files: &[($name, embedded!($path))],
        }
    };
}

pub const CONFIG: StarterPart = single!("peering_config.json", "peering_config.example.json");
pub const HOOK: StarterPart = single!("hooks.hcl", "hooks.hcl.example");
pub const RETRY: StarterPart = single!("retry.hcl", "docs/recipes/retry.hcl");
pub const STATE: StarterPart = single!("state.hcl", "fixtures/starter/state.hcl");

pub const BOOTSTRAP: StarterPart =
    folder!("", "modules/bootstrap/": "main.tf", "outputs.tf", "variables.tf", "versions.tf");
pub const NETWORK: StarterPart =
    folder!("", "modules/network/": "main.tf", "outputs.tf", "variables.tf", "versions.tf");
pub const PEERING: StarterPart = folder!(
    "", "modules/network_peering/":
    "identity.tf", "lookups.tf", "main.tf", "moved.tf", "outputs.tf", "rules.tf",
    "settings.tf", "sync.tf", "variables.tf", "versions.tf"
);
pub const UNMANAGED: StarterPart =
    folder!("", "modules/network_unmanaged/": "outputs.tf", "variables.tf", "versions.tf");
pub const MODULES: [&StarterPart; 4] = [&BOOTSTRAP, &NETWORK, &PEERING, &UNMANAGED];

pub const EXAMPLE: StarterPart = folder!(
    "fixtures/starter/", "example/":
    ".peering_overrides.yml", "main.tf", "providers.tf", "terragrunt.hcl"
);
