use super::printable;

/// Longer words are no typing mistakes, and edit distance is quadratic in their length.
const LONGEST_NAME: usize = 100;
/// How many names a message lists.
const LISTED: usize = 20;
/// How many names a word is compared with in each of the two orders. Smaller sets are searched
/// whole.
const COMPARED: usize = 32;

/// The names that a mistyped word could have been. Once it is built, the work and the text for each
/// word are bounded, so a caller with many words builds it once.
pub struct KnownNames<'a> {
    /// Each name after its lower-case letters, sorted by those.
    by_start: Vec<(String, &'a str)>,
    /// Indexes into `by_start`, sorted by the letters read backwards.
    by_end: Vec<usize>,
    listing: String,
}

impl<'a> KnownNames<'a> {
    pub fn new(plural: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<&str> = names.into_iter().collect();
        names.sort_unstable();
        names.dedup();
        let mut by_start: Vec<_> = names
            .iter()
            .filter_map(|name| Some((letters(name)?, *name)))
            .collect();
        by_start.sort_unstable();
        let mut by_end: Vec<usize> = (0..by_start.len()).collect();
        let backwards = |index: usize| by_start[index].0.bytes().rev();
        by_end.sort_by(|&a, &b| backwards(a).cmp(backwards(b)));
        Self {
            listing: format!("Known {plural}: {}", list(&names)),
            by_start,
            by_end,
        }
    }

    pub(super) fn listing(&self) -> &str {
        &self.listing
    }

    /// The nearest name, if it differs in no more than a third of its letters.
    pub(super) fn close_to(&self, word: &str) -> Option<&'a str> {
        let (distance, name) = self.search(word)?;
        (distance <= name.len().max(word.len()).div_ceil(3)).then_some(name)
    }

    pub(super) fn nearest_to(&self, word: &str) -> Option<&'a str> {
        self.search(word).map(|(_, name)| name)
    }

    /// A slip leaves a word's start or its end whole, so the name that was meant sorts near it in
    /// one of the orders.
    fn search(&self, word: &str) -> Option<(usize, &'a str)> {
        let word = letters(word)?;
        let around = |at: usize| {
            let end = (at + COMPARED / 2).max(COMPARED).min(self.by_start.len());
            end.saturating_sub(COMPARED)..end
        };
        let by_start = self.by_start.partition_point(|(name, _)| *name < word);
        let by_end = self
            .by_end
            .partition_point(|&index| self.by_start[index].0.bytes().rev().lt(word.bytes().rev()));
        let mut candidates: Vec<usize> = around(by_start).collect();
        candidates.extend(&self.by_end[around(by_end)]);
        candidates.sort_unstable();
        candidates.dedup();
        let distances = candidates.into_iter().map(|index| {
            let (letters, name) = &self.by_start[index];
            (strsim::osa_distance(&word, letters), *name)
        });
        distances.min()
    }
}

fn letters(name: &str) -> Option<String> {
    (name.len() <= LONGEST_NAME).then(|| name.to_lowercase())
}

fn list(names: &[&str]) -> String {
    let shortened = |name: &&str| match name.char_indices().nth(LONGEST_NAME) {
        Some((cut, _)) => format!("{}...", printable(&name[..cut])),
        None => printable(name).into_owned(),
    };
    let listed: Vec<String> = names.iter().take(LISTED).map(shortened).collect();
    match (listed.len(), names.len() - listed.len()) {
        (0, _) => "(none)".to_owned(),
        (_, 0) => listed.join(", "),
        (_, more) => format!("{} and {more} more", listed.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_name_counts_as_a_slip() {
        let hubs = KnownNames::new("hubs", ["transit-uks", "Directory-UKS", "transit-uks"]);
        assert_eq!(hubs.listing(), "Known hubs: Directory-UKS, transit-uks");
        assert_eq!(hubs.close_to("DIRECTROY-uks"), Some("Directory-UKS"));
        assert_eq!(hubs.close_to("trunk"), None);
        assert_eq!(hubs.nearest_to("trunk"), Some("transit-uks"));
        assert_eq!(hubs.nearest_to(&"t".repeat(LONGEST_NAME + 1)), None);
    }

    #[test]
    fn no_names_give_no_suggestion() {
        let none = KnownNames::new("hubs", []);
        assert_eq!(none.listing(), "Known hubs: (none)");
        assert_eq!(none.nearest_to("transit"), None);
    }

    #[test]
    fn a_slip_at_either_end_is_found_among_thousands() {
        let names: Vec<String> = (0..5000).map(|n| format!("spoke-{n:04}-net")).collect();
        let known = KnownNames::new("networks", names.iter().map(String::as_str));
        for word in ["psoke-3141-net", "spoke-3141-ent", "spoke3141-net"] {
            assert_eq!(known.close_to(word), Some("spoke-3141-net"), "{word}");
        }
        assert!(known.listing().ends_with("spoke-0019-net and 4980 more"));
    }

    #[test]
    fn a_name_can_neither_fill_the_list_nor_start_a_line() {
        let long = "é".repeat(5000);
        assert_eq!(
            KnownNames::new("hubs", ["a\nb", &long]).listing(),
            format!("Known hubs: a\\nb, {}...", "é".repeat(LONGEST_NAME))
        );
    }
}
