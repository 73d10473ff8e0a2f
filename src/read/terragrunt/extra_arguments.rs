//! The `extra_arguments` blocks that apply to a command.

use super::frame::Frame;
use crate::{
    diagnostic::Place,
    eval::{Answer, Failure, Reason, Value},
    syntax::hcl::{Block, term::Term},
};

/// Stands for the unknown end of an argument. No real argument can hold it.
pub const UNKNOWN_TEXT: char = '\0';

pub struct ExtraArguments {
    pub place: Place,
    /// Why the block may not apply after all.
    pub why_unknown: Option<Reason>,
    pub arguments: Vec<String>,
    /// Why one of the arguments ends in [`UNKNOWN_TEXT`].
    pub unknown_argument: Option<Reason>,
    /// This and the files are null where they are not set.
    pub env_vars: Value,
    pub required_var_files: Value,
    pub optional_var_files: Value,
}

impl Frame<'_> {
    /// In the order in which Terragrunt passes them.
    pub fn extra_arguments(self, command: &str) -> Answer<Vec<ExtraArguments>> {
        let (blocks, why_unknown) = self.merged_blocks("extra_arguments");
        why_unknown.map_or(Ok(()), Err)?;
        let blocks = blocks.into_iter();
        Ok(blocks
            .filter_map(|(frame, block)| frame.for_command(block, command))
            .collect())
    }

    fn for_command(self, block: &Block, command: &str) -> Option<ExtraArguments> {
        let commands = self.value(block, "commands");
        let is_it = |name: &Value| matches!(name, Value::String(name) if **name == *command);
        let why_unknown = match commands.as_sequence() {
            Ok(names) if names.iter().any(is_it) => None,
            Ok(_) => Some(commands.first_unknown()?.clone()),
            Err(failure) => Some(failure.into_reason()),
        };
        let (arguments, unknown_argument) = self.words(block);
        Some(ExtraArguments {
            place: block.place.clone(),
            why_unknown,
            arguments,
            unknown_argument,
            env_vars: self.value(block, "env_vars"),
            required_var_files: self.value(block, "required_var_files"),
            optional_var_files: self.value(block, "optional_var_files"),
        })
    }

    /// An unknown argument keeps its literal start, which often shows that it sets no variable.
    fn words(self, block: &Block) -> (Vec<String>, Option<Reason>) {
        let value = self.value(block, "arguments");
        let items = match &value {
            Value::Null(_) => &[][..],
            Value::Sequence(items) => items,
            other => {
                let why = other.as_sequence().err().map(Failure::into_reason);
                return (vec![UNKNOWN_TEXT.into()], why);
            }
        };
        let start = |at: usize| {
            let Term::Tuple(terms) = block.written("arguments")?.term() else {
                return None;
            };
            match terms.get(at)? {
                Term::Template(parts) => match parts.first()? {
                    Term::Text(text) => Some(&**text),
                    _ => None,
                },
                _ => None,
            }
        };
        let mut why = None;
        let word = |(at, item): (usize, &Value)| match item.to_text() {
            Ok(text) => text.to_string(),
            Err(failure) => {
                why.get_or_insert(failure.into_reason());
                format!("{}{UNKNOWN_TEXT}", start(at).unwrap_or_default())
            }
        };
        (items.iter().enumerate().map(word).collect(), why)
    }
}
