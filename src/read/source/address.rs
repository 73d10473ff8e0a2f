//! The spellings of a source that Terragrunt takes.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use percent_encoding::percent_decode_str;

use super::{
    remote::{Remote, STRAY_PARAMETER},
    secrets,
};

/// The hosts whose repositories are `HOST/OWNER/NAME`, and need no `git::`.
const FORGES: [&str; 3] = ["github.com/", "gitlab.com/", "bitbucket.org/"];

pub enum SourceAddress {
    /// An absolute path, which may need cleaning.
    Local(PathBuf),
    /// `folder` is clean and relative, and `.` for the repository's top.
    Git { remote: Box<Remote>, folder: String },
    /// A git source that must not reach git.
    Refused { name: String, reason: &'static str },
    /// A registry, a bucket or an archive, by its name.
    Other(String),
}

/// `ROOT//FOLDER?QUERY`.
pub struct Parts<'a> {
    pub root: &'a str,
    pub folder: &'a str,
    query: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(source: &'a str) -> Self {
        let (path, query) = source.split_once('?').unwrap_or((source, ""));
        let start = path.find("://").map_or(0, |at| at + 3);
        let (root, folder) = match path[start..].find("//") {
            Some(at) => (&path[..start + at], &path[start + at + 2..]),
            None => (path, ""),
        };
        Self {
            root,
            folder: folder.trim_start_matches('/'),
            query,
        }
    }
}

impl SourceAddress {
    /// A relative path starts at `unit`.
    pub fn parse(source: &str, unit: &Path) -> Self {
        // `cas::` before a repository only tells Terragrunt to keep the clone in its store.
        let cloned = source
            .strip_prefix("cas::")
            .filter(|rest| rest.starts_with("git::"));
        let source = cloned.unwrap_or(source);
        let (getter, rest) = split_getter(source);
        let parts = Parts::of(rest);
        let git = |url: &str, inner: &str| {
            Self::git(url, &[inner, parts.folder], parts.query).unwrap_or_else(|reason| {
                let name = secrets::without(source);
                Self::Refused { name, reason }
            })
        };
        let path = local_path(parts.root).map(|path| unit.join(path));
        match (getter, path) {
            ("" | "file", Some(path)) => Self::Local(path.join(parts.folder)),
            ("git", Some(_)) if parts.root.starts_with("file://") => git(parts.root, ""),
            ("git", Some(path)) => git(&file_url(&path), ""),
            ("" | "git", None) => match git_url(parts.root, getter == "git") {
                Some((url, inner)) => git(&url, inner),
                None => Self::Other(secrets::without(source)),
            },
            _ => Self::Other(secrets::without(source)),
        }
    }

    fn git(url: &str, folders: &[&str], query: &str) -> Result<Self, &'static str> {
        if folders
            .iter()
            .any(|folder| secrets::stray_parameter(folder).is_some())
        {
            return Err(STRAY_PARAMETER);
        }
        let remote = Box::new(Remote::new(url, query)?);
        let folder = inside(&folders.join("/"))?;
        Ok(Self::Git { remote, folder })
    }
}

/// A folder of a repository as a clean, relative path. The error is the reason for a refusal.
pub fn inside(folder: &str) -> Result<String, &'static str> {
    let folder = Path::new(&format!("./{folder}")).clean();
    if folder.starts_with("..") {
        return Err("its folder lies outside the repository");
    }
    Ok(folder.to_string_lossy().replace('\\', "/"))
}

/// Whether a local source means the same folder wherever it is written.
pub fn is_absolute(source: &str) -> bool {
    source.contains("file://") || Path::new(source).has_root()
}

/// Whether a source names no path on this machine, not even that of a repository.
pub fn is_remote(source: &str) -> bool {
    let (_, address) = split_getter(source.trim_start_matches("cas::"));
    local_path(Parts::of(address).root).is_none()
}

/// The way to get a source that it forces, such as the `git` of `git::URL`, and the rest.
fn split_getter(source: &str) -> (&str, &str) {
    let is_getter = |(getter, _): &(&str, &str)| getter.chars().all(char::is_alphanumeric);
    let forced = source.split_once("::").filter(is_getter);
    forced.unwrap_or(("", source))
}

fn local_path(root: &str) -> Option<PathBuf> {
    if let Some(path) = root.strip_prefix("file://") {
        return Some(percent_decode_str(path).decode_utf8_lossy().as_ref().into());
    }
    let is_host = root.split_once('/').is_some_and(|(first, _)| {
        FORGES.iter().any(|forge| root.starts_with(forge))
            || first.ends_with(".amazonaws.com")
            || first.ends_with(".googleapis.com")
    });
    let is_path = root.starts_with('.') || Path::new(root).has_root();
    (is_path || !(root.contains(':') || is_host)).then(|| root.into())
}

fn file_url(path: &Path) -> String {
    let path = path.clean().to_string_lossy().replace('%', "%25");
    format!(
        "file:///{}",
        path.replace('\\', "/").trim_start_matches('/')
    )
}

/// The URL of a repository, and the folder in it that a forge's shorthand goes on to name.
fn git_url(root: &str, forced: bool) -> Option<(String, &str)> {
    let url = root.split_once("://");
    let scheme = url.map(|(scheme, _)| scheme.to_ascii_lowercase());
    let shorthand = match (scheme.as_deref(), url) {
        (Some("http" | "https"), Some((_, rest))) if !forced => rest,
        _ => root,
    };
    if FORGES.iter().any(|forge| shorthand.starts_with(forge)) {
        let end = shorthand.match_indices('/').nth(2);
        let (repository, inner) = shorthand.split_at(end.map_or(shorthand.len(), |(at, _)| at));
        let repository = repository.strip_suffix(".git").unwrap_or(repository);
        return Some((format!("https://{repository}.git"), inner));
    }
    if let Some(scheme) = scheme {
        return (forced || scheme == "ssh" || scheme == "git").then(|| (root.to_owned(), ""));
    }
    match root.split_once(':') {
        Some((login, path)) if login.starts_with("git@") || (forced && is_login(login, path)) => {
            Some((
                format!("ssh://{login}/{}", path.trim_start_matches('/')),
                "",
            ))
        }
        _ => forced.then(|| (root.to_owned(), "")),
    }
}

/// Whether the text around a colon is `USER@HOST:PATH`, and not `USER:PASSWORD@HOST` or
/// `HELPER::ADDRESS`.
fn is_login(login: &str, path: &str) -> bool {
    login.contains('@') && !path.starts_with(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> String {
        match SourceAddress::parse(source, Path::new("/estate/unit")) {
            SourceAddress::Local(path) => format!("local {}", path.clean().display()),
            SourceAddress::Git { remote, folder } => {
                format!("{} as {}", remote.url, remote.name.of(&folder))
            }
            SourceAddress::Refused { name, .. } => format!("refused {name}"),
            SourceAddress::Other(name) => format!("other {name}"),
        }
    }

    #[test]
    fn each_spelling_of_a_repository_gives_its_url_and_name() {
        for (source, url, name) in [
            (
                "git::https://example.com/c.git//spoke?ref=v1",
                "https://example.com/c.git",
                "example.com/c.git//spoke?ref=v1",
            ),
            (
                "git::ssh://git@example.com:22/c.git//a/../b/?depth=1",
                "ssh://git@example.com:22/c.git",
                "example.com:22/c.git//b",
            ),
            (
                "ssh://git@example.com/c.git//.",
                "ssh://git@example.com/c.git",
                "example.com/c.git",
            ),
            (
                "git@example.com:o/c.git//s?ref=a%2Fb",
                "ssh://git@example.com/o/c.git",
                "example.com/o/c.git//s?ref=a/b",
            ),
            (
                "git::git@ssh.dev.azure.com:v3/o/p/c//s",
                "ssh://git@ssh.dev.azure.com/v3/o/p/c",
                "ssh.dev.azure.com/v3/o/p/c//s",
            ),
            (
                "git::https://o@dev.azure.com/o/p%20q/_git/c//s",
                "https://o@dev.azure.com/o/p%20q/_git/c",
                "dev.azure.com/o/p%20q/_git/c//s",
            ),
            (
                "github.com/o/c?ref=net@1",
                "https://github.com/o/c.git",
                "github.com/o/c.git?ref=net@1",
            ),
            (
                "https://github.com/o/c.git/a//b",
                "https://github.com/o/c.git",
                "github.com/o/c.git//a/b",
            ),
            (
                "git::https://gitlab.com/o/g/c.git//s",
                "https://gitlab.com/o/g/c.git",
                "gitlab.com/o/g/c.git//s",
            ),
            (
                "git::file:///srv/c.git//s?ref=",
                "file:///srv/c.git",
                "file:///srv/c.git//s",
            ),
            ("cas::git::file:///c//s", "file:///c", "file:///c//s"),
            ("git::../c//s", "file:///estate/c", "file:///estate/c//s"),
            (
                "git::https://me:pw@example.com/c?token=t&sshkey=k&ref=a&ref=b",
                "https://me:pw@example.com/c?token=t",
                "example.com/c?ref=a",
            ),
        ] {
            assert_eq!(read(source), format!("{url} as {name}"));
        }
    }

    #[test]
    fn other_sources_are_local_or_out_of_reach() {
        for (source, expected) in [
            ("../modules//spoke?ref=v1", "local /estate/modules/spoke"),
            ("modules/spoke", "local /estate/unit/modules/spoke"),
            ("/srv/a:b///spoke", "local /srv/a:b/spoke"),
            ("file:///srv/a%20b//spoke", "local /srv/a b/spoke"),
            (
                "tfr:///o/n/azurerm?version=1",
                "other tfr:///o/n/azurerm?version=1",
            ),
            (
                "https://me:pw@example.com/m.zip?sig=s",
                "other https://example.com/m.zip",
            ),
            ("b.s3.amazonaws.com/m.zip", "other b.s3.amazonaws.com/m.zip"),
            ("ext::true", "other ext::true"),
        ] {
            assert_eq!(read(source), expected);
        }
    }

    #[test]
    fn what_git_could_take_for_more_than_a_repository_and_a_ref_is_refused() {
        for source in [
            "git::ext::true",
            "git::ext::true x://y",
            "git::helper://example.com/c",
            "git::ssh://-option/c",
            "git::ssh://%2doption@example.com/c",
            "git@-option:c",
            "git::https://example.com/c%0a",
            "git::https://me:pass/word@example.com/c",
            "git::https://example.com/c//a/../..",
            "git::https://example.com/c?ref=--option",
            "git::https://example.com/c?ref=%2Bmain",
            "git::https://example.com/c?ref=main:other",
            "git::https://example.com/c?ref=refs/*",
            "git::https://example.com/c?ref=main~1",
            "git::https://example.com/c?ref=v1;token=pass",
            "git::https://example.com/c?ref=v1;pass",
            "git::https://example.com/c?ref=v1?token=pass",
            "git::https://example.com/c?ref=v1#token=pass",
            "git::https://example.com/c?ref=v1,token=pass",
            "git::https://example.com/c?ref=v1%26token%3Dpass",
            "git::https://example.com/c?depth=1;token=pass",
            "git::https://example.com/c//spoke&token=pass",
        ] {
            let read = read(source);
            assert!(
                read.starts_with("refused") && !read.contains("pass"),
                "{source}: {read}"
            );
        }
    }
}
