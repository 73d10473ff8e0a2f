//! Paged results. A page that is missing would make deployed links look absent.

use std::collections::BTreeMap;

use super::item::Item;
use crate::{
    report::{Diagnostic, Place},
    syntax::tree::{Kind, Node},
};

const REST: &str = "value";
const GRAPH: &str = "data";
const NEXT: [&str; 4] = ["nextLink", "skip_token", "skipToken", "$skipToken"];
const TOTAL: [&str; 2] = ["total_records", "totalRecords"];

pub const KEYS: &[&str] = &[REST, GRAPH, NEXT[0], NEXT[1], NEXT[2], NEXT[3], TOTAL[0], TOTAL[1]];

/// A page's wrapper key and its items.
pub fn items<'a>(node: &'a Node<'a>) -> Option<(&'static str, &'a [Node<'a>])> {
    [REST, GRAPH].into_iter().find_map(|wrapper| match &node.get(wrapper)?.kind {
        Kind::List(items) => Some((wrapper, items.as_slice())),
        _ => None,
    })
}

#[derive(Default)]
pub struct Pages {
    /// The pages that announce another, by wrapper and, for REST, subscription.
    open: BTreeMap<(&'static str, Option<String>), Place>,
    /// The most rows that a Resource Graph page says there are.
    announced: Option<(usize, Place)>,
    rows: usize,
}

impl Pages {
    pub fn add(&mut self, page: Item<'_>, wrapper: &'static str, items: &[Node<'_>]) {
        let next = NEXT.iter().find_map(|key| page.value(key)).filter(|next| next.text() != Some(""));
        let mut subscription = None;
        if wrapper == REST {
            let first_id = items.first().and_then(|item| item.get("id"));
            subscription = first_id.into_iter().chain(next).find_map(|node| subscription_in(node.text()?));
        } else {
            self.rows += items.len();
            let total = TOTAL.iter().find_map(|key| match &page.value(key)?.kind {
                Kind::Scalar(total, _) => total.parse().ok(),
                _ => None,
            });
            self.announced = self.announced.take().max(total.map(|total| (total, page.place())));
        }
        self.open.remove(&(wrapper, None));
        let series = (wrapper, subscription);
        self.open.remove(&series);
        self.open.extend(next.map(|_| (series, page.place())));
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        let (place, cause) = match (self.open.into_values().min(), self.announced) {
            (Some(place), _) => (place, "this page announces another, which no later document holds".to_owned()),
            (None, Some((total, place))) if total > self.rows => {
                (place, format!("the query found {total} rows, but the dump holds {}", self.rows))
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::new(&place, cause)
            .help("append every page in order, or dump with `az network vnet list`, which fetches them all"))
    }
}

/// The subscription in an ID or a URL.
fn subscription_in(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    Some(text.split_once("/subscriptions/")?.1.split(['/', '?']).next()?.to_owned())
}
