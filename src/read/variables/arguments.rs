//! Terraform's command line.

use crate::read::terragrunt::UNKNOWN_TEXT;

/// The options that take the next argument as their value, unless they have one after `=`.
const VALUE_OPTIONS: [&str; 19] = [
    "backup",
    "config",
    "deprecation",
    "exclude",
    "exclude-file",
    "generate-config-out",
    "invoke",
    "json-into",
    "lock-timeout",
    "out",
    "parallelism",
    "provider",
    "replace",
    "state",
    "state-out",
    "target",
    "target-file",
    "var",
    "var-file",
];

#[derive(Debug, Default, PartialEq)]
pub struct TerraformArguments {
    /// From `-var` and `-var-file`, of which the last wins.
    pub assignments: Vec<Assignment>,
    /// The addresses of `-replace`.
    pub replaced: Vec<String>,
    /// The addresses of `-target`.
    pub targets: Vec<String>,
    /// The addresses of OpenTofu's `-exclude`.
    pub excluded: Vec<String>,
    /// Whether OpenTofu's `-target-file` or `-exclude-file` holds more of those.
    pub has_target_file: bool,
    /// Set by `-destroy`, and by the command of that name.
    pub destroys: bool,
    pub is_refresh_only: bool,
    /// From `-state`.
    pub state_file: Option<String>,
    /// The last argument that is no option, which for `apply` is a saved plan.
    pub plan_file: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Assignment {
    Variable {
        name: String,
        text: String,
    },
    File(String),
    /// An argument that could be either.
    Unknown,
}

impl TerraformArguments {
    /// Reads arguments, of which the first may be the command `apply`, `destroy` or `plan`.
    pub fn parse<S: AsRef<str>>(words: &[S]) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter().map(AsRef::as_ref).peekable();
        words.next_if(|word| word.starts_with("-chdir="));
        let command = words.next_if(|word| matches!(*word, "apply" | "destroy" | "plan"));
        parsed.destroys = command == Some("destroy");
        while let Some(word) = words.next() {
            let option = word.strip_prefix("--").or(word.strip_prefix('-'));
            let (name, value) = match option.map(|option| option.split_once('=').ok_or(option)) {
                Some(Ok((name, value))) => (name, Some(value)),
                Some(Err(name)) if VALUE_OPTIONS.contains(&name) => (name, words.next()),
                Some(Err(name)) => (name, None),
                None if word.starts_with(UNKNOWN_TEXT) => (word, None),
                None => {
                    parsed.plan_file = Some(word.to_owned());
                    continue;
                }
            };
            parsed.take(name, value);
        }
        parsed
    }

    fn take(&mut self, name: &str, value: Option<&str>) {
        let is_on = !matches!(value, Some("0" | "f" | "F" | "false" | "False" | "FALSE"));
        let text = value.map(str::to_owned);
        match name {
            "var" => self.assignments.extend(value.map(Assignment::variable)),
            "var-file" => self.assignments.extend(text.map(Assignment::File)),
            "replace" => self.replaced.extend(text),
            "target" => self.targets.extend(text),
            "exclude" => self.excluded.extend(text),
            "target-file" | "exclude-file" => self.has_target_file = true,
            "state" => self.state_file = text,
            "destroy" => self.destroys = is_on,
            "refresh-only" => self.is_refresh_only = is_on,
            _ if name.contains(UNKNOWN_TEXT) => self.assignments.push(Assignment::Unknown),
            _ => {}
        }
    }
}

impl Assignment {
    fn variable(pair: &str) -> Self {
        pair.split_once('=')
            .map_or(Self::Unknown, |(name, text)| Self::Variable {
                name: name.to_owned(),
                text: text.to_owned(),
            })
    }
}

/// The arguments in a `TF_CLI_ARGS` variable, unless Terraform may split them otherwise.
pub fn split(text: &str) -> Option<Vec<String>> {
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            // Terraform drops a backslash where a shell would keep it.
            (None | Some('"'), '\\') => {
                _ = characters.next().filter(|next| "\" \\".contains(*next))?;
            }
            (None, '"' | '\'') => quote = Some(character),
            (None, '#' | '&' | '(' | ')' | ';' | '<' | '>' | '`' | '|') => return None,
            _ => {}
        }
    }
    shlex::split(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> TerraformArguments {
        TerraformArguments::parse(&line.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn every_spelling_of_an_option_is_read() {
        for line in [
            "-var=a=b=c -var-file=f",
            "--var a=b=c --var-file f",
            "-var a=b=c --var-file=f",
        ] {
            let expected = [Assignment::variable("a=b=c"), Assignment::File("f".into())];
            assert_eq!(parse(line).assignments, expected);
        }
        let parsed = parse("apply -replace a -target=b -lock-timeout 5m -auto-approve");
        assert_eq!(
            (parsed.replaced, parsed.targets),
            (vec!["a".into()], vec!["b".into()])
        );
        assert_eq!(parsed.plan_file, None);
    }

    #[test]
    fn the_plan_file_is_neither_the_command_nor_a_value() {
        assert_eq!(parse("apply -input=false plan").plan_file.unwrap(), "plan");
        let parsed = parse("apply -state x.tfstate");
        assert_eq!(
            (parsed.plan_file, parsed.state_file),
            (None, Some("x.tfstate".into()))
        );
    }

    #[test]
    fn destroying_can_be_switched_off_again() {
        assert!(parse("destroy").destroys && parse("apply --destroy").destroys);
        assert!(!parse("apply -destroy -destroy=false").destroys);
    }

    #[test]
    fn a_partly_unknown_argument_matters_only_if_it_could_set_a_variable() {
        assert_eq!(parse("-lock-timeout=\0 -parallelism \0").assignments, []);
        for line in ["\0", "-va\0", "-var=\0", "-var a\0"] {
            assert_eq!(parse(line).assignments, [Assignment::Unknown]);
        }
    }

    #[test]
    fn text_is_split_only_where_a_shell_and_terraform_agree() {
        let words = split(r#"-var 'a=["(x)"]' -replace="m[\"k\"]""#).unwrap();
        assert_eq!(words, ["-var", r#"a=["(x)"]"#, r#"-replace=m["k"]"#]);
        for text in [r#"-var "a=x\y""#, "-var a=b;c", "# -var a=b", "-var 'a"] {
            assert_eq!(split(text), None, "{text}");
        }
    }
}
