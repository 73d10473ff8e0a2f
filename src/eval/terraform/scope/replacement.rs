//! The fingerprint of what could replace a resource though none of its known values changes.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{fingerprint::of_value, resource::ResourceBlock};
use crate::{
    diagnostic::Located,
    eval::{Value, terraform::Expansion},
    syntax::hcl::{
        Expr,
        term::{Accessor, Term},
    },
};

/// The arguments that genpeer has no other use for, and that replace a resource when they change.
const REPLACING: [&str; 4] = [
    "edge_zone",
    "replace_triggers_external_values",
    "sku",
    "virtual_wan_id",
];

impl ResourceBlock<'_> {
    /// The fingerprint of the arguments whose values are not all known, and of whatever else could
    /// replace or remove the resource without a known value changing. It is 0 unless asked for.
    pub fn fingerprint(
        &self,
        expansion: &Expansion,
        unknown: &[(Option<&Located<Expr>>, Value)],
    ) -> u64 {
        let scope = self.scope;
        if !scope.unit.wants_fingerprints {
            return 0;
        }
        let mut hasher = DefaultHasher::new();
        for (expr, value) in unknown {
            let of_expr = || Some(scope.fingerprint((*expr)?, self.instance));
            of_value(value).or_else(of_expr).hash(&mut hasher);
        }
        let triggers = self.layers.lifecycle().attribute("replace_triggered_by");
        let repeat = expansion
            .expr
            .as_ref()
            .filter(|_| expansion.uncertain().is_some());
        let replacing = REPLACING
            .iter()
            .filter_map(|name| self.layers.attribute(name));
        for expr in triggers.into_iter().chain(repeat).chain(replacing) {
            scope.fingerprint(expr, self.instance).hash(&mut hasher);
        }
        if scope.uncertain().is_some() {
            scope.hash_callers(&mut hasher);
        }
        hasher.finish()
    }

    /// Notes what a data source waits for: its `depends_on`, that of the calls which lead to it, and
    /// the resources that its arguments name.
    pub(super) fn note_deferral(&self) {
        let scope = self.scope;
        if !scope.unit.wants_fingerprints {
            return;
        }
        let add = |fingerprint: u64| {
            let all = &scope.unit.deferrals;
            all.set(all.get().wrapping_add(fingerprint));
        };
        let arguments = self.layers.0.iter().flat_map(|block| &block.attributes);
        for (name, expr) in arguments {
            match expr.term() {
                _ if name == "depends_on" => add(scope.fingerprint(expr, None)),
                // Only a resource's type has a `_` among the names that start a reference.
                Term::Reference(of, path) if of.contains('_') => {
                    let label = path.first().and_then(Accessor::name).unwrap_or_default();
                    add(scope.hashed(|hasher| scope.of_definition(&[of, label]).hash(hasher)));
                }
                _ => {}
            }
        }
        let mut below = scope.clone();
        while let Some((caller, call, _)) = below.caller() {
            if let Some(expr) = call.block.written("depends_on") {
                add(caller.fingerprint(expr, None));
            }
            below = caller;
        }
    }
}
