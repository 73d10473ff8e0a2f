//! The files of a new estate. They are the repository's own, embedded when the binary is built.

/// Files that only make sense together: a module, a unit, or one file.
pub struct Part {
    /// With a final `/`, or empty for the estate's own folder.
    pub folder: &'static str,
    /// Each file's name and content.
    pub files: &'static [(&'static str, &'static str)],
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

pub const PARTS: &[Part] = &[
    Part {
        folder: "",
        files: &[(
            "peering_config.json",
            embedded!("peering_config.example.json"),
        )],
    },
    Part {
        folder: "",
        files: &[("hooks.hcl", embedded!("hooks.hcl.example"))],
    },
    folder!("", "modules/bootstrap/": "main.tf", "outputs.tf", "variables.tf", "versions.tf"),
    folder!("", "modules/network/": "main.tf", "outputs.tf", "variables.tf", "versions.tf"),
    folder!("", "modules/network_peering/": "identity.tf", "lookups.tf", "main.tf", "moved.tf", "outputs.tf", "rules.tf", "settings.tf", "sync.tf", "variables.tf", "versions.tf"),
    folder!("", "modules/network_unmanaged/": "outputs.tf", "variables.tf", "versions.tf"),
    folder!("fixtures/starter/", "example/": ".peering_overrides.yml", "main.tf", "providers.tf", "terragrunt.hcl"),
];
