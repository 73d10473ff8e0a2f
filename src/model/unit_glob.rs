//! Globs of units, such as `apps/*/prod` and `**@prod`.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use globset::{Glob, GlobBuilder, GlobMatcher};

/// `FOLDER` or `FOLDER@ENVIRONMENT`, where each part is a glob. One without `@` matches every
/// environment.
#[derive(Debug)]
pub struct UnitGlob {
    glob: Glob,
    is_literal: bool,
    matcher: OnceLock<GlobMatcher>,
}

impl UnitGlob {
    /// The error says why the text is no glob, in words that can follow a colon.
    pub fn parse(text: &str) -> Result<Self, String> {
        // A shell's completion writes a folder as `./apps/orders/`.
        let pattern = match text {
            "./" => ".",
            _ => text.trim_start_matches("./").trim_end_matches('/'),
        };
        if pattern.is_empty() || pattern.starts_with(['/', '!']) || pattern.contains('\\') {
            return Err("it is empty, starts with `/` or `!`, or holds a `\\`".to_owned());
        }
        // `**` spans folders only where it stands alone.
        let pattern = pattern.replace("**@", "**/*@");
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
        Ok(Self {
            glob: glob.map_err(|error| error.kind().to_string())?,
            is_literal: !pattern.contains(['*', '?', '[', '{']),
            matcher: OnceLock::new(),
        })
    }

    /// `folder` is the unit's folder, relative to the config.
    pub fn matches(&self, folder: &str, environment: Option<&str>) -> bool {
        let environment = environment.filter(|_| self.glob.glob().contains('@'));
        // A folder's own name may hold an `@` too.
        self.matches_text(folder)
            || environment.is_some_and(|name| self.matches_text(&format!("{folder}@{name}")))
    }

    fn matches_text(&self, text: &str) -> bool {
        // Most name one unit or source, and compiling them would be a tenth of a hook's work.
        if self.is_literal {
            return self.glob.glob() == text;
        }
        let matcher = self.matcher.get_or_init(|| self.glob.compile_matcher());
        matcher.is_match(text)
    }

    /// Pieces of text that the name of every matching unit holds.
    fn words(&self) -> impl Iterator<Item = &str> {
        let pattern = self.glob.glob();
        let (head, rest) = pattern.split_once(['[', '{']).unwrap_or((pattern, ""));
        let tail = rest.rsplit_once([']', '}']).map_or("", |(_, tail)| tail);
        let words = [head, tail]
            .into_iter()
            .flat_map(|part| part.split(['*', '?', '/']));
        words.filter(|word| !word.is_empty())
    }
}

/// Many globs. A unit is tried only against those whose rarest word its name holds, since an estate
/// may have a glob for each of thousands of units, and one regex for them all takes gigabytes.
#[derive(Debug, Default)]
pub struct UnitGlobs {
    globs: Vec<UnitGlob>,
    /// Finds each glob's rarest word. A glob without a word has the empty one, which every name
    /// holds. A few globs are simply all tried.
    words: Option<AhoCorasick>,
}

impl UnitGlobs {
    pub fn new(globs: Vec<UnitGlob>) -> Self {
        const FEW: usize = 2;
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for word in globs.iter().flat_map(UnitGlob::words) {
            *uses.entry(word).or_default() += 1;
        }
        let rarest = globs.iter().map(|glob| {
            glob.words()
                .min_by_key(|word| uses[word])
                .unwrap_or_default()
        });
        let words = (globs.len() > FEW)
            .then(|| AhoCorasick::new(rarest).ok())
            .flatten();
        Self { globs, words }
    }

    /// The positions of the globs that match a unit, in order.
    pub fn matching(&self, folder: &str, environment: Option<&str>) -> Vec<usize> {
        let mut found: Vec<usize> = match &self.words {
            Some(words) => words
                .find_overlapping_iter(&[folder, "@", environment.unwrap_or_default()].concat())
                .map(|word| word.pattern().as_usize())
                .collect(),
            None => (0..self.globs.len()).collect(),
        };
        found.sort_unstable();
        found.dedup();
        found.retain(|&index| self.globs[index].matches(folder, environment));
        found
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    pub fn is_match(&self, folder: &str, environment: Option<&str>) -> bool {
        !self.matching(folder, environment).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::{UnitGlob, UnitGlobs};

    #[test]
    fn a_set_finds_the_globs_that_match_a_folder_and_its_environment() {
        let texts = [
            "apps/*",
            "apps/*@prod",
            "**@prod",
            "apps/**@{dev,test}",
            "*prod",
            "**",
            "{apps,web}/[a-c]*",
            "libs/@team/*",
            "./apps/a/",
            "*/*@*",
        ];
        let globs = UnitGlobs::new(texts.map(|text| UnitGlob::parse(text).unwrap()).into());
        for (folder, environment, expected) in [
            ("apps/a", None, "apps/* ** {apps,web}/[a-c]* ./apps/a/"),
            (
                "apps/x",
                Some("prod"),
                "apps/* apps/*@prod **@prod ** */*@*",
            ),
            ("apps/x/y", Some("dev"), "apps/**@{dev,test} **"),
            ("apps/x/y", Some("preprod"), "**"),
            (".", Some("prod"), "**@prod **"),
            ("libs/@team/x", None, "** libs/@team/*"),
        ] {
            let found = globs.matching(folder, environment).into_iter();
            let found: Vec<&str> = found.map(|index| texts[index]).collect();
            assert_eq!(found.join(" "), expected, "{folder} in {environment:?}");
        }
    }
}
