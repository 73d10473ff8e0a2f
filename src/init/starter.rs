//! The files of a new estate. They are the repository's own, embedded when the binary is built.

/// Files that only make sense together: a module, a unit, or one file.
pub struct Part {
    /// With a final `/`, or empty for the estate's own folder.
    pub folder: &'static str,
    /// Each file's name and content.
    pub files: &'static [(&'static str, &'static str)],
}

impl Part {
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
        Part { folder: $folder, files: &[$(($name, embedded!($home, $folder, $name))),+] }
    };
}

macro_rules! single {
    ($name:literal, $path:literal) => {
        Part {
            folder: "",
            files: &[($name, embedded!($path))],
        }
    };
}

pub const CONFIG: Part = single!("peering_config.json", "peering_config.example.json");
pub const HOOK: Part = single!("hooks.hcl", "hooks.hcl.example");
pub const RETRY: Part = single!("retry.hcl", "docs/recipes/retry.hcl");
pub const STATE: Part = single!("state.hcl", "fixtures/starter/state.hcl");

pub const BOOTSTRAP: Part =
    folder!("", "modules/bootstrap/": "main.tf", "outputs.tf", "variables.tf", "versions.tf");
pub const NETWORK: Part =
    folder!("", "modules/network/": "main.tf", "outputs.tf", "variables.tf", "versions.tf");
pub const PEERING: Part = folder!(
    "", "modules/network_peering/":
    "identity.tf", "lookups.tf", "main.tf", "moved.tf", "outputs.tf", "rules.tf",
    "settings.tf", "sync.tf", "variables.tf", "versions.tf"
);
pub const UNMANAGED: Part =
    folder!("", "modules/network_unmanaged/": "outputs.tf", "variables.tf", "versions.tf");
pub const MODULES: [&Part; 4] = [&BOOTSTRAP, &NETWORK, &PEERING, &UNMANAGED];

pub const EXAMPLE: Part = folder!(
    "fixtures/starter/", "example/":
    ".peering_overrides.yml", "main.tf", "providers.tf", "terragrunt.hcl"
);
