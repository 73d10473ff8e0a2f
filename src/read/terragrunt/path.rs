//! Paths in Terragrunt's files: text, and the few functions whose value needs no Terragrunt.

use std::path::Path;

use crate::{model::Dir, model::paths, read::Disk, syntax::hcl::Expr};

pub struct Scope<'a> {
    pub unit: &'a Path,
    /// The folder of the file that holds the expression.
    pub included_from: &'a Path,
}

impl<'a> Scope<'a> {
    pub fn of(unit: &'a Path) -> Self {
        Self {
            unit,
            included_from: unit,
        }
    }

    /// The folder that a `source` names, if it is a local one.
    pub fn source(&self, source: &Expr) -> Option<Dir> {
        let text = self.text(source)?;
        let path = self.unit.join(&text);
        let is_path = text.starts_with('.')
            || Path::new(&text).is_absolute()
            || (!text.contains(':') && path.is_dir());
        is_path.then(|| Disk::default().named_dir(&path))
    }

    pub fn text(&self, expr: &Expr) -> Option<String> {
        match expr.text() {
            Some(text) => Some(text.to_owned()),
            None => self.evaluate(&expr.source()),
        }
    }

    /// A string or a call. The scanner has held `written` to the nesting limit.
    fn evaluate(&self, written: &str) -> Option<String> {
        let written = written.trim();
        if let Some(template) = written.strip_prefix('"') {
            return self.template(template.strip_suffix('"')?);
        }
        let (function, argument) = written.strip_suffix(')')?.split_once('(')?;
        let argument = if argument.trim().is_empty() {
            None
        } else {
            Some(self.evaluate(argument)?)
        };
        let path = match (function.trim(), argument.as_deref()) {
            ("get_terragrunt_dir", None) => self.unit.to_owned(),
            ("get_parent_terragrunt_dir", None) if self.included_from != self.unit => {
                self.included_from.to_owned()
            }
            ("path_relative_to_include", None) if self.included_from != self.unit => {
                return Some(paths::relative(self.included_from, self.unit));
            }
            ("get_repo_root", None) => self
                .unit
                .ancestors()
                .find(|above| above.join(".git").exists())?
                .to_owned(),
            ("find_in_parent_folders", name) => {
                let mut candidates = self
                    .unit
                    .ancestors()
                    .skip(1)
                    .map(|above| above.join(name.unwrap_or(super::CONFIG)));
                candidates.find(|path| path.exists())?
            }
            ("dirname", Some(path)) => Path::new(path).parent()?.to_owned(),
            _ => return None,
        };
        path.into_os_string().into_string().ok()
    }

    fn template(&self, mut rest: &str) -> Option<String> {
        let literal =
            |text: &'_ str| (!text.contains(['"', '\\', '$', '%'])).then(|| text.to_owned());
        let mut value = String::new();
        while let Some((before, inside)) = rest.split_once("${") {
            let (call, after) = inside.split_once('}')?;
            value.extend([literal(before)?, self.evaluate(call)?]);
            rest = after;
        }
        Some(value + &literal(rest)?)
    }
}
