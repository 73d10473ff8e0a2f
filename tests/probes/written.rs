//! How the probes print a value. An unknown is `{"?": REASON}`.

use genpeer::eval::Value;
use serde_json::json;

/// JSON as text, so that numbers keep their digits.
pub fn written(value: &Value) -> String {
    match value {
        Value::Sequence(items) => format!("[{}]", joined(items.iter().map(written))),
        Value::Mapping(mapping) => {
            let entries = mapping.known_entries().iter();
            let entries =
                entries.map(|(key, value)| format!("{}:{}", json!(**key), written(value)));
            let rest = mapping
                .rest()
                .map(|why| format!(r#""?":{}"#, json!(why.text())));
            format!("{{{}}}", joined(entries.chain(rest)))
        }
        _ => value
            .to_json()
            .unwrap_or_else(|failure| json!({"?": failure.into_reason().text()}).to_string()),
    }
}

pub fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(",")
}
