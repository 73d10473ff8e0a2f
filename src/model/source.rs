//! Markers, and the real module sources that replace them.

use std::{collections::BTreeMap, fmt, path::PathBuf, sync::Arc};

use crate::settings::HclValue;

/// A module source of the form `git::https://NAME` or `git::https://NAME?ref=X`.
#[derive(Clone, Debug)]
pub struct Marker {
    pub name: String,
    pub version: Option<String>,
}

impl Marker {
    pub const NETWORK: &str = "NETWORK_MODULE";
    pub const UNMANAGED: &str = "NETWORK_UNMANAGED_MODULE";
    /// What the sources of both kinds of network start with.
    pub const NETWORK_START: &str = "git::https://NETWORK_";
    pub const PEERING: &str = "PEERING_MODULE";
    pub const BOOTSTRAP: &str = "BOOTSTRAP_MODULE";

    /// The scanner's regex finds the block and its `source`. One more for this would add a tenth
    /// to a hook's run.
    pub fn parse(source: &str) -> Option<Self> {
        let rest = source.strip_prefix("git::https://")?;
        let (name, version) = rest
            .split_once("?ref=")
            .map_or((rest, None), |(name, version)| (name, Some(version)));
        let is_marker = Self::is_name(name) && version != Some("");
        is_marker.then(|| Self {
            name: name.to_owned(),
            version: version.map(str::to_owned),
        })
    }

    pub fn is_name(text: &str) -> bool {
        !text.is_empty()
            && text
                .bytes()
                .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    }

    pub fn is_network(&self) -> bool {
        self.name == Self::NETWORK || self.name == Self::UNMANAGED
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "git::https://{}", self.name)?;
        self.version
            .iter()
            .try_for_each(|version| write!(f, "?ref={version}"))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum ModuleSource {
    /// Relative to the config.
    Local(PathBuf),
    /// A git source has its version in `source`; only a registry source has one beside it.
    Remote {
        source: String,
        version: Option<String>,
    },
}

/// One block of `override.tf`.
#[derive(Debug)]
pub struct Pin {
    pub label: String,
    /// `None` where a hand-written override file gives it.
    pub source: Option<Arc<ModuleSource>>,
    pub inputs: BTreeMap<String, HclValue>,
}
