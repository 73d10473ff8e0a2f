//! Graphviz.

use std::collections::HashSet;

use super::{
    kind::{LinkKind, Traits},
    picture::{Picture, Shape},
};
use crate::{diagnostic::printable, settings::overrides::Manage};

const PREAMBLE: &str = r##"digraph estate {
  graph [rankdir=LR, ranksep=2.5, nodesep=0.08, splines=polyline, newrank=true, fontname="Helvetica", fontsize=18]
  node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica", fontsize=10, width=2.4, height=0.36]
  edge [dir=none, color="#8c959f"]"##;

pub fn draw(picture: &Picture<'_>) -> String {
    let mut lines = vec![PREAMBLE.to_owned()];
    let mut on_the_left: HashSet<usize> = HashSet::new();
    for (index, (region, members)) in picture.regions.iter().enumerate() {
        lines.push(format!("  subgraph cluster_{index} {{"));
        lines.push(format!(
            r##"    graph [label="{}", style="rounded,filled", fillcolor="#f6f8fa", color="#d0d7de"]"##,
            text(region)
        ));
        for &id in members {
            let node = &picture.nodes[id];
            let look = match node.shape {
                Shape::Hub => {
                    r##", shape=box3d, style=filled, fillcolor="#0a3069", fontcolor=white, fontsize=14, height=0.9"##
                }
                Shape::Unmanaged => r##", style="rounded,filled,dashed", fillcolor="#fff8c5""##,
                Shape::Outside => r##", shape=note, style=filled, fillcolor="#eaeef2""##,
                Shape::Managed => "",
            };
            lines.push(format!(
                r#"    n{id} [label="{}\n{}"{look}]"#,
                text(&node.title),
                text(&node.caption)
            ));
        }
        lines.push("  }".to_owned());
        // With a region's hubs on both sides of its spokes, their fans of edges do not cross.
        on_the_left.extend(
            members
                .iter()
                .filter(|&&id| picture.nodes[id].shape == Shape::Hub)
                .skip(1)
                .step_by(2),
        );
    }
    for edge in &picture.edges {
        let (left, right) = if on_the_left.contains(&edge.hub) {
            (edge.hub, edge.spoke)
        } else {
            (edge.spoke, edge.hub)
        };
        lines.push(format!(
            "  n{left}:e -> n{right}:w{}",
            edge_look(edge.traits)
        ));
    }
    let mut legend = "dark: hub     dashed: unmanaged network     red: gateway link".to_owned();
    if picture
        .edges
        .iter()
        .any(|edge| edge.traits.kind != LinkKind::Default || edge.traits.manage != Manage::Both)
    {
        legend += r"\nblue: included hub     green: direct link     dashed line: our side only     dotted line: not ours";
    }
    lines.push(format!(r#"  graph [label="{legend}", fontsize=12]"#));
    lines.join("\n") + "\n}\n"
}

fn edge_look(traits: Traits) -> String {
    let colour = match traits.kind {
        _ if traits.gateway => Some(r##"color="#cf222e", penwidth=2"##),
        LinkKind::Included => Some(r##"color="#0969da""##),
        LinkKind::Direct => Some(r##"color="#1a7f37""##),
        LinkKind::Default => None,
    };
    let line = match traits.manage {
        Manage::Both => None,
        Manage::Spoke => Some("style=dashed"),
        Manage::None => Some("style=dotted"),
    };
    // A link that crosses the picture must not pull its ends out of their columns.
    let loose = (traits.kind != LinkKind::Default).then_some("constraint=false");
    let parts: Vec<&str> = [colour, line, loose].into_iter().flatten().collect();
    if parts.is_empty() {
        String::new()
    } else {
        format!(
            r#" [{}, tooltip="{}"]"#,
            parts.join(", "),
            traits.words().join(", ")
        )
    }
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn text(text: &str) -> String {
    printable(text)
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
