//! Dumps that are refused.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    DUMP,
    azure::{Vnet, directory, legacy_link, orders, set, transit, without},
    common::CONNECTIVITY,
    dump_formats::{appended, nested},
    orders_unit, titled,
};

/// What is said of each dump. Both commands must stop with exit 1, the same words and no change.
fn refusals<T: AsRef<[u8]>>(dumps: impl IntoIterator<Item = (&'static str, T)>) -> String {
    titled(dumps.into_iter().map(|(title, dump)| {
        let estate = orders_unit().with(DUMP, dump);
        let before = estate.files();
        let run = estate.run(".", &["adopt", DUMP]).exits(1);
        assert_eq!(run, estate.run(".", &["drift", DUMP]));
        assert_eq!((&*run.stdout, estate.files()), ("", before));
        (title, run.stderr)
    }))
}

fn hub_side() -> Value {
    legacy_link()[0].clone()
}

#[test]
fn files_that_are_no_dump() {
    assert_snapshot!(refusals([
        ("empty", String::new()),
        ("cut short", "[{\"id\": ".into()),
        (
            "a table",
            "Name    ResourceGroup\n------  -------------\n".into()
        ),
        ("a warning after it", "[]\nWARNING: upgrade az\n".into()),
        ("names only", "[\"orders\"]".into()),
        (
            "an error from Azure",
            "{\"error\": {\"code\": \"AuthorizationFailed\"}}".into()
        ),
        (
            "another resource",
            json!([{ "id": transit().id() + "/subnets/a" }]).to_string()
        ),
        ("too deep", "[".repeat(1000)),
    ]));
}

#[test]
fn peerings_that_are_not_whole() {
    let changed = |changes: Value| appended(&[set(hub_side(), &changes)]);
    let lacking = |key| appended(&[without(hub_side(), key)]);
    let shallow = json!({ "virtualNetworkPeerings": ["Microsoft.Azure.Commands.Network.Models.PSVirtualNetworkPeering"] });
    assert_snapshot!(refusals([
        ("no access flag", lacking("allowVirtualNetworkAccess")),
        ("no forwarding flag", lacking("allowForwardedTraffic")),
        ("no transit flag", lacking("allowGatewayTransit")),
        ("no gateway flag", lacking("useRemoteGateways")),
        ("no remote VNet", lacking("remoteVirtualNetwork")),
        (
            "a flag as text",
            changed(json!({ "useRemoteGateways": "False" }))
        ),
        ("another name", changed(json!({ "name": "other" }))),
        (
            "numbers for subnets",
            changed(json!({ "localSubnetNames": [1] }))
        ),
        (
            "no prefix",
            changed(json!({ "remoteAddressSpace": { "addressPrefixes": "System.String[]" } }))
        ),
        (
            "a repeated key",
            changed(json!({ "UseRemoteGateways": true }))
        ),
        (
            "PowerShell without -Depth",
            appended(&[set(transit().listed(&[]), &shallow)])
        ),
    ]));
}

#[test]
fn contradictions() {
    let twice = |changes: Value| appended(&[hub_side(), set(hub_side(), &changes)]);
    let holding = |item: Value| {
        appended(&[set(
            orders().listed(&[]),
            &json!({ "virtualNetworkPeerings": [item] }),
        )])
    };
    let grown = Vnet {
        space: vec!["10.0.0.0/8".into()],
        ..transit()
    };
    assert_snapshot!(refusals([
        (
            "two flags",
            twice(json!({ "allowForwardedTraffic": false }))
        ),
        (
            "two states",
            twice(json!({ "peeringState": "Disconnected" }))
        ),
        (
            "two sync levels",
            twice(json!({ "peeringSyncLevel": "LocalNotInSync" }))
        ),
        (
            "two baselines",
            twice(json!({ "remoteAddressSpace": { "addressPrefixes": ["10.0.0.0/8"] } }))
        ),
        (
            "two names",
            appended(&[hub_side(), transit().peering("other", &orders())])
        ),
        (
            "two remotes",
            appended(&[
                hub_side(),
                transit().peering("transit2orders", &directory())
            ])
        ),
        (
            "two spaces",
            appended(&[transit().listed(&[]), grown.listed(&[])])
        ),
        (
            "there and not there",
            appended(&[transit().listed(&[hub_side()]), transit().listed(&[])])
        ),
        ("under another VNet", holding(hub_side())),
        ("a VNet as a peering", holding(transit().listed(&[]))),
    ]));
}

#[test]
fn missing_pages() {
    let [hub, other] = [transit(), directory()].map(|vnet| nested(&vnet.listed(&[])));
    let next = format!("https://example.com/subscriptions/{CONNECTIVITY}/providers/x?$skiptoken=1");
    let first = json!({ "value": [hub], "nextLink": next });
    let graph = |total: usize, token: Value| json!({ "data": [hub], "total_records": total, "skip_token": token });
    let more = format!(
        "https://example.com{}/virtualNetworkPeerings?$skiptoken=1",
        transit().id()
    );
    let neighbour = Vnet {
        name: "neighbour".into(),
        ..transit()
    }
    .peering("a", &orders());
    let documents = [
        ("the last REST page", vec![first.clone()]),
        (
            "then another subscription",
            vec![first.clone(), json!({ "value": [other] })],
        ),
        (
            "then another wrapper",
            vec![first.clone(), json!({ "data": [hub] }), json!([hub])],
        ),
        ("out of order", vec![json!({ "value": [hub] }), first]),
        (
            "then another VNet's peerings",
            vec![
                json!({ "value": [hub_side()], "nextLink": more }),
                json!({ "value": [neighbour] }),
            ],
        ),
        ("the last Graph page", vec![graph(2, "x".into())]),
        (
            "a Graph page between",
            vec![graph(3, "x".into()), graph(3, Value::Null)],
        ),
        (
            "a short query, then a whole one",
            vec![graph(2, Value::Null), graph(1, Value::Null)],
        ),
        (
            "a whole query, then a short one",
            vec![graph(1, Value::Null), graph(2, Value::Null)],
        ),
    ];
    assert_snapshot!(refusals(
        documents.map(|(title, documents)| (title, appended(&documents)))
    ));
}
