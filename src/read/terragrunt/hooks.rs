//! Whether a unit runs genpeer.

use std::path::Path;

use super::frame::Frame;
use crate::{
    eval::{Answer, Failure, Reason, Value},
    syntax::hcl::Block,
};

const PROGRAM: &str = "genpeer";
/// Programs whose arguments name another.
const LAUNCHERS: [&str; 8] = [
    "bash",
    "cmd",
    "dash",
    "env",
    "powershell",
    "pwsh",
    "sh",
    "zsh",
];

impl Frame<'_> {
    pub fn runs_hook(self) -> Answer<bool> {
        let (blocks, mut doubt) = self.merged_blocks("before_hook");
        for (frame, block) in blocks {
            match frame.is_genpeer_hook(block) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(failure) => doubt = doubt.or(Some(failure)),
            }
        }
        doubt.map_or(Ok(false), Err)
    }

    fn is_genpeer_hook(self, block: &Block) -> Answer<bool> {
        let is_on = self.flag(block, "if", true);
        let Some(execute) = block.get("execute").filter(|_| is_on != Ok(false)) else {
            return Ok(false);
        };
        let found = match runs_genpeer(&self.evaluator().value(execute)) {
            Err(_) if names_genpeer(&execute.source()) => true,
            Ok(false) if block.label.contains(PROGRAM) => {
                let why = Reason::new("a hook is named after genpeer, but runs another program");
                return Err(Failure::Unknown(why.at(&block.place)));
            }
            found => found?,
        };
        if found { is_on } else { Ok(false) }
    }
}

fn runs_genpeer(execute: &Value) -> Answer<bool> {
    let words = execute.as_sequence().map_err(Failure::uncertain)?;
    let mut known = words.iter().filter_map(|word| word.to_text().ok());
    if known.any(|word| names_genpeer(&word)) {
        return Ok(true);
    }
    let program = words.first().map(Value::to_text).transpose()?;
    let stem = program
        .as_deref()
        .and_then(|path| Path::new(path).file_stem());
    if stem.is_some_and(|stem| LAUNCHERS.iter().any(|launcher| stem == *launcher)) {
        execute.known()?;
    }
    Ok(false)
}

/// Whether the last part of any word or path in a command line holds the program's name.
fn names_genpeer(text: &str) -> bool {
    let mut names = text
        .split_whitespace()
        .filter_map(|word| word.rsplit(['/', '\\']).next());
    names.any(|name| name.contains(PROGRAM))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(words: &[&str]) -> Option<bool> {
        let word = |word: &&str| {
            if *word == "?" {
                Value::unknown("why")
            } else {
                (*word).into()
            }
        };
        runs_genpeer(&Value::tuple(words.iter().map(word))).ok()
    }

    #[test]
    fn the_program_is_found_however_it_is_started() {
        assert_eq!(runs(&["genpeer", "--unit", "?"]), Some(true));
        assert_eq!(runs(&["C:\\tools\\genpeer.exe"]), Some(true));
        assert_eq!(
            runs(&["sh", "-c", "cd . && /opt/bin/genpeer -v"]),
            Some(true)
        );
        assert_eq!(
            runs(&["tflint", "--chdir", "/src/genpeer/app", "?"]),
            Some(false)
        );
        assert_eq!(runs(&["/bin/sh", "-c", "?"]), None);
        assert_eq!(runs(&["?"]), None);
    }
}
