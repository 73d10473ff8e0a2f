//! A hash of all that an unknown value depends on. If it is the same at two commits, then no edit
//! between them can have changed the value, even though the value cannot be told.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    mem,
};

use super::ModuleScope;
use crate::{
    diagnostic::Located,
    eval::{
        Answer, Value,
        terraform::{Call, GivenValue, Instance, Layers},
    },
    model::NamedInput,
    syntax::hcl::{
        Block, Expr,
        term::{Accessor, Term},
    },
};

/// The levels of the budget that the frames between a reference and its definition count for.
const LEVELS: usize = 4;

/// The providers whose data sources read files or run programs.
const READING_PROVIDERS: [&str; 5] = ["archive_", "external", "local_", "sops_", "template_"];

impl ModuleScope<'_> {
    /// The fingerprint of an expression. It is 0 unless asked for.
    pub fn fingerprint_if_wanted(&self, expr: &Located<Expr>, instance: Option<&Instance>) -> u64 {
        self.hashed_if_wanted(|hasher| self.hash_expr(expr, instance, hasher))
    }

    /// The fingerprint of all that a call gives its module. It is 0 unless asked for.
    pub fn fingerprint_of_call(&self, call: &Call) -> u64 {
        self.hashed_if_wanted(|hasher| self.hash_call(call, hasher))
    }

    /// The same for every call at or below this module whose code was not read.
    pub(super) fn fingerprint_of_unread_calls(&self) -> u64 {
        self.hashed_if_wanted(|hasher| self.hash_unread_calls(hasher))
    }

    /// Notes that a value depends on something which no fingerprint covers.
    pub(super) fn note_uncovered_input(&self) {
        self.unit.has_uncovered_inputs.set(true);
    }

    pub(super) fn note_named_input(&self, input: impl FnOnce() -> NamedInput) {
        if self.unit.wants_fingerprints {
            self.unit.named_inputs.borrow_mut().push(input());
        }
    }

    fn hashed_if_wanted(&self, hash: impl FnOnce(&mut DefaultHasher)) -> u64 {
        if self.unit.wants_fingerprints {
            self.hashed(hash)
        } else {
            0
        }
    }

    fn hash_call(&self, call: &Call, hasher: &mut DefaultHasher) {
        self.hash_block(&call.block, hasher);
        let subscription = self.subscription_through(call, None);
        subscription.map_err(|gap| gap.fingerprint).hash(hasher);
    }

    fn hash_unread_calls(&self, hasher: &mut DefaultHasher) {
        let calls = self.module().calls.by_label.values();
        for call in calls.filter(|call| self.tree().has_unread(self.node().child(call))) {
            call.block.label.hash(hasher);
            if self.node().child(call).position().is_none() {
                self.hash_call(call, hasher);
                continue;
            }
            self.hash_repeat(&call.block, hasher);
            let below = self.budget().nested(LEVELS, || {
                for child in self.children(call)? {
                    self.budget().spend(1)?;
                    child.hash_unread_calls(hasher);
                }
                Ok(())
            });
            if below.is_err() {
                self.note_uncovered_input();
            }
        }
    }

    pub(super) fn fingerprint(&self, expr: &Located<Expr>, instance: Option<&Instance>) -> u64 {
        self.hashed(|hasher| self.hash_expr(expr, instance, hasher))
    }

    pub(super) fn hashed(&self, hash: impl FnOnce(&mut DefaultHasher)) -> u64 {
        let mut hasher = DefaultHasher::new();
        // What is read for a fingerprint is no origin of the value that is being worked out.
        self.recording(|| {
            hash(&mut hasher);
            Value::NULL
        });
        hasher.finish()
    }

    /// The `for_each` and `count` of the calls that lead here.
    pub(super) fn hash_callers(&self, hasher: &mut DefaultHasher) {
        if let Some((caller, call, _)) = self.caller() {
            caller.hash_repeat(&call.block, hasher);
            caller.hash_callers(hasher);
        }
    }

    fn hash_repeat(&self, block: &Block, hasher: &mut DefaultHasher) {
        if let Some(expr) = self.expand(&Layers(vec![block])).expr {
            self.hash_expr(&expr, None, hasher);
        }
    }

    fn hash_expr(
        &self,
        expr: &Located<Expr>,
        instance: Option<&Instance>,
        hasher: &mut DefaultHasher,
    ) {
        let mut waiting = vec![expr.term()];
        while let Some(term) = waiting.pop() {
            if self.budget().spend(1).is_err() {
                return self.note_uncovered_input();
            }
            mem::discriminant(term).hash(hasher);
            match term {
                Term::Unreadable(_) => {
                    self.note_uncovered_input();
                    expr.source().hash(hasher);
                }
                Term::Bool(value) => value.hash(hasher),
                Term::Number(text) | Term::DottedKey(text) => text.hash(hasher),
                Term::Text(text) => text.hash(hasher),
                Term::Binary(operator, _) => mem::discriminant(operator).hash(hasher),
                Term::Traversal(_, path) => hash_path(path, hasher),
                Term::For(each) => (
                    &each.key_name,
                    &each.value_name,
                    each.key.is_some(),
                    each.groups,
                )
                    .hash(hasher),
                Term::Call(call) => {
                    (&call.name, call.expands).hash(hasher);
                    if call.name.starts_with("file") || &*call.name == "templatefile" {
                        self.note_uncovered_input();
                    }
                }
                Term::Reference(root, path) => {
                    let names = path.iter().map_while(Accessor::name);
                    let names: Vec<&str> = [&**root].into_iter().chain(names).collect();
                    if let ["data", "terraform_remote_state", ref rest @ ..] = names[..] {
                        self.note_named_input(|| {
                            NamedInput::Output(rest.get(2).map(|&name| name.to_owned()))
                        });
                    }
                    root.hash(hasher);
                    hash_path(path, hasher);
                    self.of_reference(&names, instance).hash(hasher);
                }
                _ => {}
            }
            let parts = term.parts();
            parts.len().hash(hasher);
            waiting.extend(parts);
        }
    }

    /// The value's own fingerprint where it has one, and else that of its definition.
    fn of_reference(&self, path: &[&str], instance: Option<&Instance>) -> u64 {
        let found = match (path, instance) {
            ([root @ ("each" | "count"), name, ..], Some(instance)) => {
                instance.get(root, name).map(|value| (value, 2))
            }
            _ => self.lookup(path).ok(),
        };
        let value = found.and_then(|(value, taken)| {
            let mut rest = path[taken..].iter();
            rest.try_fold(value, |value, &key| value.index(&key.into()))
                .ok()
        });
        if let Some(fingerprint) = value
            .filter(|value| self.budget().spend(value.size()).is_ok())
            .as_ref()
            .and_then(of_value)
        {
            return fingerprint;
        }
        let length = match path {
            ["each", ..] => {
                return instance
                    .and_then(|one| one.for_each.as_ref())
                    .map_or(0, |expr| self.fingerprint(expr, None));
            }
            ["data" | "module", _, _, ..] => 3,
            [_, _, ..] => 2,
            _ => return 0,
        };
        self.of_definition(&path[..length])
    }

    pub(super) fn of_definition(&self, path: &[&str]) -> u64 {
        let work = || {
            let mut hasher = DefaultHasher::new();
            // What the module does not define, such as a loop's variable, adds nothing.
            _ = self.hash_definition(path, &mut hasher);
            hasher.finish()
        };
        let known = self.budget().nested(LEVELS, || {
            Ok(self.instance.fingerprints.get(&path.join("."), work))
        });
        if known.is_err() || self.module().is_in_doubt {
            self.note_uncovered_input();
        }
        known.ok().flatten().unwrap_or_default()
    }

    fn hash_definition(&self, path: &[&str], hasher: &mut DefaultHasher) -> Answer<()> {
        match *path {
            ["local", name] => self.hash_expr(self.module().local(name)?, None, hasher),
            ["module", label, ref rest @ ..] => {
                self.hash_outputs(label, rest.first().copied(), hasher)?;
            }
            _ => {
                let layers = self.module().block(&path.join("."))?;
                layers
                    .0
                    .iter()
                    .for_each(|block| self.hash_block(block, hasher));
                match *path {
                    ["var", name] => self.hash_given(name, hasher),
                    ["data", of, _]
                        if READING_PROVIDERS.iter().any(|start| of.starts_with(start)) =>
                    {
                        self.note_uncovered_input();
                    }
                    ["data", of, _] | [of, _] if of.starts_with("az") => {
                        let subscription = self.subscription(of, &layers, None).value;
                        subscription.map_err(|gap| gap.fingerprint).hash(hasher);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn hash_block(&self, block: &Block, hasher: &mut DefaultHasher) {
        let mut attributes: Vec<_> = block.attributes.iter().collect();
        attributes.sort_by_key(|(name, _)| name);
        for (name, expr) in attributes {
            name.hash(hasher);
            self.hash_expr(expr, None, hasher);
        }
        for nested in &block.blocks {
            (nested.kind, &nested.label).hash(hasher);
            self.hash_block(nested, hasher);
        }
    }

    fn hash_given(&self, name: &str, hasher: &mut DefaultHasher) {
        if let Some((caller, call, instance)) = self.caller() {
            if let Some(argument) = call.block.written(name) {
                caller.hash_expr(argument, instance, hasher);
            }
            return caller.hash_repeat(&call.block, hasher);
        }
        let fingerprint = match self.given(name).map(|given| given.value) {
            None => Some(0),
            Some(GivenValue::Text(text)) => Some(of_text(&text)),
            Some(GivenValue::Json(value) | GivenValue::Value(value)) => of_value(&value),
        };
        if fingerprint.is_none() {
            self.note_uncovered_input();
        }
        fingerprint.hash(hasher);
    }

    /// One output of a call's module, or all of them; or the call itself, if its code is not read.
    fn hash_outputs(
        &self,
        label: &str,
        output: Option<&str>,
        hasher: &mut DefaultHasher,
    ) -> Answer<()> {
        let Some(call) = self.module().calls.by_label.get(label) else {
            return Ok(());
        };
        if self.node().child(call).position().is_none() || call.is_network() {
            self.hash_call(call, hasher);
            return Ok(());
        }
        self.hash_repeat(&call.block, hasher);
        for child in self.children(call)? {
            let names = child.module().labels("output");
            // After a repeated block's name comes a key, and no output.
            let output = output.filter(|output| {
                names.contains(output) && child.caller().is_some_and(|(.., one)| one.is_none())
            });
            for name in names
                .iter()
                .filter(|name| output.is_none_or(|output| output == **name))
            {
                child.of_definition(&["output", name]).hash(hasher);
            }
        }
        Ok(())
    }
}

fn hash_path(path: &[Accessor], hasher: &mut DefaultHasher) {
    path.len().hash(hasher);
    for access in path {
        mem::discriminant(access).hash(hasher);
        match access {
            Accessor::Attribute(name) => name.hash(hasher),
            Accessor::Index(_) => {}
            Accessor::Splat(each) => hash_path(each, hasher),
        }
    }
}

/// `None` unless each part of the value is known or has a fingerprint of its own.
pub(super) fn of_value(value: &Value) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    match value {
        Value::Partial(text) => {
            for segment in text.segments() {
                match segment {
                    Ok(text) => text.hash(&mut hasher),
                    Err(gap) => gap.fingerprint?.hash(&mut hasher),
                }
            }
        }
        Value::Sequence(items) => {
            let items: Option<Vec<u64>> = items.iter().map(of_value).collect();
            items?.hash(&mut hasher);
        }
        Value::Mapping(mapping) => {
            for (key, value) in mapping.entries().ok()? {
                (key, of_value(value)?).hash(&mut hasher);
            }
        }
        _ => value.to_json().ok()?.hash(&mut hasher),
    }
    Some(hasher.finish())
}

pub(super) fn of_text(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
