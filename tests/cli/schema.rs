//! The schemas accept and refuse what the parser does.

use std::fs;

use serde_json::Value;

use crate::{common::*, support::*};

fn schema(kind: &str) -> Value {
    Estate::empty().run("", &["schema", kind]).exits(0).json()
}

/// Reads YAML as an editor does, apart from genpeer's own reader.
pub fn accepts(kind: &str, text: &str) -> bool {
    let mut document: serde_yaml::Value = serde_yaml::from_str(text).unwrap();
    document.apply_merge().unwrap();
    jsonschema::validator_for(&schema(kind))
        .unwrap()
        .is_valid(&serde_json::to_value(document).unwrap())
}

#[test]
fn every_key_has_a_description() {
    fn check(schema: &Value, seen: &mut usize) {
        let closed = schema["additionalProperties"] == false;
        for (key, property) in schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|_| closed)
        {
            assert!(
                property["description"]
                    .as_str()
                    .is_some_and(|text| text.ends_with('.')),
                "{key}"
            );
            *seen += 1;
        }
        for child in schema
            .as_object()
            .into_iter()
            .flat_map(|object| object.values())
            .chain(schema.as_array().into_iter().flatten())
        {
            check(child, seen);
        }
    }
    for kind in ["config", "overrides", "module-overrides"] {
        let (schema, mut seen) = (schema(kind), 0);
        assert!(jsonschema::meta::is_valid(&schema), "{kind}");
        check(&schema, &mut seen);
        assert!(seen > 3, "{kind}");
    }
}

#[test]
fn the_fixtures_are_accepted() {
    let fixtures = walkdir::WalkDir::new(repository("fixtures"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let mut checked = 0;
    for path in fixtures.chain([repository("peering_config.example.json")]) {
        let kind = match path.file_name().unwrap().to_str().unwrap() {
            CONFIG | "peering_config.example.json" => "config",
            OVERRIDES => "overrides",
            MODULE_OVERRIDES => "module-overrides",
            _ => continue,
        };
        assert!(
            accepts(kind, &fs::read_to_string(&path).unwrap()),
            "{}",
            path.display()
        );
        checked += 1;
    }
    assert!(checked > 4);
}

#[test]
fn the_schemas_and_the_parser_agree() {
    let link = |entry: &str| format!("vnets: {{ orders: {{ transit-uks: {entry} }} }}");
    let config = |old: &str, new: &str| Estate::new().read(CONFIG).replacen(old, new, 1);
    let overrides = [
        (true, String::new()),
        (true, link("null")),
        (
            true,
            link("{ hub: { name: 1.10, allow_forwarded_traffic: No }, spoke: , exclude: false }"),
        ),
        (
            true,
            format!(
                "x-quiet: &quiet {{ allow_forwarded_traffic: false }}\n{}",
                link("{ hub: { <<: *quiet } }")
            ),
        ),
        (false, "vnet: {}".into()),
        (false, link("{ exlude: true }")),
        (false, link("{ exclude: maybe }")),
        (false, link("{ hub: { name: null } }")),
        (false, link("{ hub: { allow_forwarded_trafic: true } }")),
        (false, link("{ hub: { local_subnet_names: web } }")),
        (false, link("{ options: { name: x } }")),
        (
            false,
            "networks: { orders: { address_space: [10.0.0.0] } }".into(),
        ),
        (false, "networks: { orders: { subscription_id: x } }".into()),
    ];
    let modules = [
        (
            true,
            "modules: { orders: { version: 1.10, inputs: { a: [1, { _raw: var.b }] } } }".into(),
        ),
        (false, "module: {}".into()),
        (false, "modules: { orders: { input: {} } }".into()),
        (
            false,
            "modules: { orders: { inputs: { a: { _raw: x, b: 1 } } } }".into(),
        ),
    ];
    let configs = [
        (
            true,
            config(
                "{",
                "{ \"$schema\": \"config.schema.json\", \"max_peerings_per_vnet\": 1000,",
            ),
        ),
        (
            true,
            config(
                &format!("\"{IDENTITY}\""),
                &format!("{{ \"id\": \"{IDENTITY}\" }}"),
            ),
        ),
        (false, config("\"hubs\"", "\"hub\"")),
        (false, config("\"resource_group\"", "\"resourceGroup\"")),
        (false, config(IDENTITY, "2222")),
        (false, config("resource_provider_registrations", "alias")),
        (false, config("{", "{ \"max_peerings_per_vnet\": \"500\",")),
    ];
    for (kind, path, cases) in [
        ("overrides", format!("unit/{OVERRIDES}"), &overrides[..]),
        (
            "module-overrides",
            format!("unit/{MODULE_OVERRIDES}"),
            &modules,
        ),
        ("config", CONFIG.to_owned(), &configs),
    ] {
        for (valid, text) in cases {
            let run = orders("").with(&path, text).run("unit", &["--dry-run"]);
            assert_eq!(
                (accepts(kind, text), run.code == 0),
                (*valid, *valid),
                "{text}\n{run}"
            );
        }
    }
}
