//! Where `moved` blocks take what was at an address.

use foldhash::{HashMap, HashSet};

use crate::model::Move;

/// The `moved` blocks of one module.
pub struct Moves<'a>(HashMap<&'a str, &'a str>);

impl<'a> Moves<'a> {
    pub fn new(moves: impl IntoIterator<Item = &'a Move>) -> Self {
        Self(
            moves
                .into_iter()
                .map(|Move { from, to }| (&**from, &**to))
                .collect(),
        )
    }

    /// The address that a resource or a module has after all the moves.
    pub fn follow(&self, address: &str) -> String {
        let mut address = address.to_owned();
        // Terraform refuses a cycle, and makes each move once.
        let mut made = HashSet::default();
        while let Some((from, to)) = self.next_move(&address, &made) {
            made.insert(from);
            address = [to, &address[from.len()..]].concat();
        }
        address
    }

    fn next_move(&self, address: &str, made: &HashSet<&str>) -> Option<(&'a str, &'a str)> {
        let ends = address.match_indices(['.', '[']).map(|(at, _)| at);
        ends.chain([address.len()]).rev().find_map(|end| {
            let (&from, &to) = self.0.get_key_value(&address[..end])?;
            // A move with a key at either end is of one instance, and one without is of all.
            let is_other_instance = to.ends_with(']') && address[end..].starts_with('[');
            (!is_other_instance && !made.contains(from)).then_some((from, to))
        })
    }
}
