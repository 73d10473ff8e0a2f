//! What Terraform would make of the generated files, worked out with an HCL parser and none of genpeer's own code.

use std::collections::BTreeMap;

use hcl::eval::{Context, Evaluate, FuncArgs, FuncDef, ParamType};
use serde_json::{Value, json};

use crate::{azure::set, common::Estate};

/// Runs the hook in `folder`, and gives each link's hub side and spoke side by its label: their overrides over the
/// module's defaults. Names have no default here.
pub fn links(estate: &Estate, folder: &str) -> BTreeMap<String, [Value; 2]> {
    estate.run(folder, &[]).exits(0);
    let mut context = Context::new();
    let variadic = || FuncDef::builder().variadic_param(ParamType::Any);
    context.declare_func("merge", variadic().build(merge));
    context.declare_func("try", variadic().build(|args| Ok(args[0].clone())));
    let networks = blocks(estate, &format!("{folder}/main.tf"));
    let outputs = networks.iter().map(|block| {
        (
            block.labels[0].as_str(),
            hcl::value!({ peering = { override = {} } }),
        )
    });
    context.declare_var("module", outputs.collect::<hcl::Value>());

    let links = blocks(estate, &format!("{folder}/peerings.tf"))
        .into_iter()
        .map(|block| {
            let input = |key: &str| {
                let attribute = block
                    .body
                    .attributes()
                    .find(|attribute| attribute.key() == key);
                attribute.map_or(json!({}), |found| {
                    json!(found.expr.evaluate(&context).unwrap())
                })
            };
            let options = input("options");
            let option =
                |key: &str, default: bool| options.get(key).cloned().unwrap_or(default.into());
            let side = |key: &str, uses_gateway: Value| {
                let defaults = json!({
                    "use_remote_gateways": uses_gateway,
                    "allow_virtual_network_access": option("allow_virtual_network_access", true),
                    "allow_forwarded_traffic": option("allow_forwarded_traffic", true),
                    "peer_complete_virtual_networks_enabled": true,
                    "only_ipv6_peering_enabled": false,
                    "local_subnet_names": [],
                    "remote_subnet_names": [],
                });
                set(defaults, input(key).get("override").unwrap_or(&json!({})))
            };
            let (hub, spoke) = (
                side("vnet_hub", false.into()),
                side("vnet_spoke", option("use_remote_gateways", false)),
            );
            let sides = [(&hub, &spoke), (&spoke, &hub)].map(|(own, other)| {
                set(
                    json!({ "allow_gateway_transit": other["use_remote_gateways"] }),
                    own,
                )
            });
            (block.labels[0].as_str().to_owned(), sides)
        });
    links.collect()
}

/// From address to ID.
pub fn imports(estate: &Estate, folder: &str) -> BTreeMap<String, String> {
    let imports = blocks(estate, &format!("{folder}/{}", crate::IMPORTS))
        .into_iter()
        .map(|block| {
            let text = |key: &str| {
                block
                    .body
                    .attributes()
                    .find(|found| found.key() == key)
                    .unwrap()
                    .expr
                    .to_string()
            };
            (text("to"), text("id").trim_matches('"').to_owned())
        });
    imports.collect()
}

fn blocks(estate: &Estate, path: &str) -> Vec<hcl::Block> {
    if estate.has(path) {
        hcl::parse(&estate.read(path))
            .unwrap()
            .into_blocks()
            .collect()
    } else {
        Vec::new()
    }
}

#[allow(clippy::unnecessary_wraps, reason = "the signature is hcl-rs's")]
fn merge(args: FuncArgs) -> Result<hcl::Value, String> {
    Ok(args
        .into_values()
        .iter()
        .filter_map(hcl::Value::as_object)
        .flat_map(Clone::clone)
        .collect())
}
