//! The manual and the modules keep up with the binary.

use std::{fs, path::PathBuf};

use genpeer::{diagnostic::Rule, settings::side};

use crate::{common::*, schema::accepts, support::*};

pub fn pages() -> Vec<(PathBuf, String)> {
    let docs = walkdir::WalkDir::new(repository("docs"))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([repository("README.md")]);
    pages
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn page(name: &str) -> String {
    fs::read_to_string(repository(name)).unwrap()
}

/// The fenced blocks of one language, in all pages.
fn examples(language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    let blocks = |text: &str| {
        text.split(&opening)
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    pages().iter().flat_map(|(_, text)| blocks(text)).collect()
}

#[test]
fn the_config_examples_load() {
    let configs: Vec<String> = examples("json")
        .into_iter()
        .filter(|text| text.contains("\"hubs\""))
        .collect();
    assert!(!configs.is_empty());
    for config in configs {
        assert!(accepts("config", &config), "{config}");
        assert!(links(&orders("").with(CONFIG, config)).contains(&"orders-transit-uks".to_owned()));
    }
}

#[test]
fn the_yaml_examples_load() {
    for (name, kind) in [
        (OVERRIDES, "overrides"),
        (MODULE_OVERRIDES, "module-overrides"),
    ] {
        let files: Vec<String> = examples("yaml")
            .into_iter()
            .filter(|text| text.starts_with(&format!("# {name}\n")))
            .collect();
        assert!(!files.is_empty(), "{name}");
        for text in files {
            assert!(accepts(kind, &text), "{text}");
            let document: serde_json::Value = serde_yaml::from_str(&text).unwrap();
            let labels = ["vnets", "networks"]
                .into_iter()
                .filter_map(|key| document[key].as_object())
                .flat_map(|map| map.keys());
            let labels: std::collections::BTreeSet<&str> =
                labels.map(String::as_str).chain(["orders"]).collect();
            let code = labels
                .iter()
                .map(|label| managed(label, "").replace(&format!("= \"{label}\""), "= var.name"));
            unit(&code.collect::<String>())
                .with(&format!("unit/{name}"), &text)
                .run("unit", &["--dry-run"])
                .exits(0);
        }
    }
}

#[test]
fn the_example_blocks_peer() {
    let code = examples("hcl")
        .into_iter()
        .find(|text| text.contains("module \"warehouse\""))
        .unwrap();
    assert_eq!(
        links(&unit(&code)),
        [
            "orders-directory-uks",
            "orders-transit-uks",
            "warehouse-directory-uks"
        ]
    );
}

#[test]
fn every_rule_has_a_section() {
    for rule in Rule::ALL {
        assert!(
            page("docs/lint.md").contains(&format!("\n### {}\n", rule.id())),
            "{}",
            rule.id()
        );
    }
}

#[test]
fn every_side_key_is_in_the_manual_and_in_both_of_the_modules_types() {
    let variables = page("modules/network_peering/variables.tf");
    for variable in ["vnet_hub", "vnet_spoke"] {
        let declaration = variables
            .split(&format!("variable \"{variable}\""))
            .nth(1)
            .unwrap();
        let keys = declaration
            .split_once("optional(object({\n")
            .unwrap()
            .1
            .split("})")
            .next()
            .unwrap();
        let mut declared: Vec<&str> = keys
            .lines()
            .filter_map(|line| Some(line.split_once('=')?.0.trim()))
            .collect();
        let mut known: Vec<&str> = side::KEYS.iter().map(|key| key.name).collect();
        declared.sort_unstable();
        known.sort_unstable();
        assert_eq!(declared, known, "{variable}");
    }
    for key in side::KEYS {
        let name = format!("`{}`", key.name);
        assert!(page("docs/overrides.md").contains(&name), "{name}");
    }
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    for (path, text) in pages() {
        let name = path.strip_prefix(repository("")).unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || page("README.md").contains(&format!("({name})")),
            "{name}"
        );
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.parent().unwrap().join(file)
            };
            assert!(target.exists(), "{name}: {link}");
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(['`', '.', '\'', ','], "")
            };
            let has_anchor = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(anchor.is_empty() || has_anchor(), "{name}: {link}");
        }
    }
}
