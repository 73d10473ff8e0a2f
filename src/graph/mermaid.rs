//! Mermaid.

use super::picture::{Picture, Shape};
use crate::settings::overrides::Manage;

pub fn draw(picture: &Picture<'_>) -> String {
    let mut lines = vec!["flowchart LR".to_owned()];
    for (index, (region, members)) in picture.regions.iter().enumerate() {
        lines.push(format!("  subgraph r{index}[\"{}\"]", text(region)));
        for &id in members {
            let node = &picture.nodes[id];
            let label = format!("\"{}<br>{}\"", text(&node.title), text(&node.caption));
            lines.push(match node.shape {
                Shape::Hub => format!("    n{id}{{{{{label}}}}}:::hub"),
                Shape::Unmanaged => format!("    n{id}({label}):::unmanaged"),
                Shape::Outside => format!("    n{id}[/{label}/]"),
                Shape::Managed => format!("    n{id}({label})"),
            });
        }
        lines.push("  end".to_owned());
    }
    for edge in &picture.edges {
        let arrow = match (edge.traits.manage, edge.traits.gateway) {
            (Manage::Both, true) => "==>",
            (Manage::Both, false) => "-->",
            _ => "-.->",
        };
        let words = edge.traits.words().join(", ");
        let label = if words.is_empty() {
            words
        } else {
            format!("|{words}|")
        };
        lines.push(format!("  n{} {arrow}{label} n{}", edge.spoke, edge.hub));
    }
    lines.push("  classDef hub fill:#0a3069,color:#fff".to_owned());
    lines.push("  classDef unmanaged stroke-dasharray:4 3".to_owned());
    lines.join("\n") + "\n"
}

/// A label may hold HTML and Markdown, so all but the plainest characters become entity codes.
fn text(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " _-./()".contains(c);
    text.chars()
        .map(|c| {
            if is_plain(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        })
        .collect()
}
