//! What the reader makes of a dump, beyond the peerings' settings.

use genpeer::{
    azure::VnetId,
    deployed::{AzureService, Deployed, DeployedVnet, dump::DumpReader},
    diagnostic::Diagnostic,
    syntax::text,
};
use serde_json::{Value, json};

use crate::azure::{Vnet, directory, legacy_link, orders, set, spoke, transit};

fn try_read(bytes: Vec<u8>) -> Result<Deployed, Diagnostic> {
    let mut reader = DumpReader::default();
    reader.add("dump.json", &text::to_utf8(bytes))?;
    reader.finish()
}

fn read(documents: &[&Value]) -> Deployed {
    let text: String = documents.iter().map(ToString::to_string).collect();
    try_read(text.into_bytes()).unwrap()
}

fn refusal(bytes: Vec<u8>) -> String {
    try_read(bytes).err().unwrap().to_string()
}

fn find<'a>(deployed: &'a Deployed, vnet: &Vnet) -> &'a DeployedVnet {
    let (id, _) = VnetId::parse(&vnet.id()).unwrap();
    deployed.vnets.get(&id).unwrap()
}

#[test]
fn only_a_list_in_one_piece_proves_absence() {
    let [a, b] = [orders(), directory()].map(|far| transit().peering(&far.name, &far));
    let next = format!(
        "https://example.com{}/virtualNetworkPeerings?skiptoken=1",
        transit().id()
    );
    let (first, last) = (
        json!({ "value": [a], "nextLink": next }),
        json!({ "value": [b] }),
    );
    let rows = [&a, &b].map(|row| json!({ "data": [row], "total_records": 2 }));
    let listed = transit().listed(&[a.clone(), b.clone()]);
    let in_pages = json!({ "value": [listed], "nextLink": "https://example.com/more" });
    for (documents, is_covered) in [
        (&[&last][..], true),
        (&[&first, &last], false),
        (&[&first, &last, &last], false),
        (&[&rows[0], &rows[1]], false),
        (&[&first, &last, &json!([a, b])], true),
        // A VNet's own entry has all its peerings, whichever page it is on.
        (&[&in_pages, &json!({ "value": [listed] })], true),
    ] {
        let deployed = read(documents);
        assert_eq!(
            find(&deployed, &transit()).is_covered(),
            is_covered,
            "{documents:?}"
        );
    }
}

#[test]
fn a_classic_peering_is_kept_apart() {
    let classic = spoke("old")
        .id()
        .replace("Microsoft.Network", "microsoft.classicnetwork");
    let peering = set(
        transit().peering("old", &orders()),
        &json!({ "remoteVirtualNetwork": { "id": classic } }),
    );
    let deployed = read(&[&peering, &peering, &json!({ "id": classic })]);
    let found: Vec<_> = deployed
        .classic
        .iter()
        .map(|found| (&*found.name, &found.remote))
        .collect();
    assert_eq!(found, [("old", &classic)]);
    assert_eq!(
        (
            deployed.vnets.len(),
            find(&deployed, &transit()).peerings.len()
        ),
        (1, 0)
    );
}

#[test]
fn subnets_and_tags_tell_what_a_vnet_is_for() {
    let workers = spoke("workers-vnet");
    let gateway = json!({ "Subnets": [{ "Id": transit().id() + "/subnets/gatewaysubnet" }], "Location": "UK South" });
    let firewall = json!({ "properties": { "subnets": [0, { "name": "AzureFirewallSubnet" }] } });
    let tagged = json!({ "tags": { "application": "databricks" } });
    let deployed = read(&[
        &set(transit().listed(&[]), &gateway),
        &set(orders().listed(&[]), &firewall),
        &set(workers.listed(&[]), &tagged),
    ]);
    let facts = [transit(), orders(), workers].map(|vnet| {
        let vnet = find(&deployed, &vnet);
        (
            vnet.location.as_deref(),
            vnet.has_gateway,
            vnet.has_firewall,
            vnet.service,
        )
    });
    let expected = [
        (Some("uksouth"), true, false, None),
        (None, false, true, None),
        (None, false, false, Some(AzureService::Databricks)),
    ];
    assert_eq!(facts, expected);
}

#[test]
fn the_spelling_does_not_depend_on_the_order() {
    let capital = Vnet {
        group: "Net-UKS".into(),
        ..transit()
    };
    let shouted = Vnet {
        group: "NET-UKS".into(),
        ..transit()
    };
    let mut documents = [
        transit().listed(&[]),
        capital.listed(&[]),
        orders().peering("a", &shouted),
    ];
    for _ in 0..3 {
        documents.rotate_left(1);
        assert_eq!(
            &*find(&read(&documents.each_ref()), &transit()).id.group,
            "Net-UKS"
        );
    }
}

#[test]
fn a_byte_of_a_windows_code_page_counts_only_in_a_name() {
    let in_code_page = |changes: Value| {
        let text = set(legacy_link()[0].clone(), &changes).to_string();
        text.bytes()
            .map(|byte| if byte == b'~' { 0xE9 } else { byte })
            .collect()
    };
    let tagged = try_read(in_code_page(json!({ "tags": { "~quipe": "R~seau" } }))).unwrap();
    assert_eq!(find(&tagged, &transit()).peerings.len(), 1);
    let damaged = Vnet {
        group: "r~seau".into(),
        ..transit()
    };
    for (key, value) in [
        (
            "id",
            damaged.peering("Transit2Orders", &orders())["id"].take(),
        ),
        ("name", json!("Transit2Ord~rs")),
        ("remoteVirtualNetwork", json!({ "id": damaged.id() })),
        ("localSubnetNames", json!(["caf~"])),
    ] {
        let said = refusal(in_code_page(json!({ key: value })));
        assert!(
            said.contains(&format!("`{key}` holds a character that is not valid")),
            "{said}"
        );
    }
}

#[test]
fn lists_that_would_take_many_times_their_size_are_refused() {
    let with_subnets = |names: usize| {
        set(
            legacy_link()[0].clone(),
            &json!({ "localSubnetNames": "a ".repeat(names) }),
        )
    };
    read(&[&with_subnets(10_000)]);
    assert!(
        refusal(with_subnets(10_001).to_string().into()).contains("the limit of 10000 entries")
    );
    assert!(
        refusal(with_subnets(10_000).to_string().repeat(12).into())
            .contains("more entries than Azure")
    );
}
