//! `adopt --state`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    IMPORTS, adopt,
    azure::{directory, everything, legacy_link, link, orders, set, spoke, transit},
    common::{Estate, OVERRIDES, Run, Stderr, Stdout, unmanaged},
    imported, on_dump, orders_unit,
};

const TYPE: &str = "azurerm_virtual_network_peering";
const LINK: &str = "module.orders-transit-uks";

/// A deployed peering as `terraform show -json` has it at `address`, in which `T` stands for the
/// type.
fn stored(address: &str, peering: &Value) -> Value {
    let parts: Vec<&str> = peering["id"].as_str().unwrap().split('/').collect();
    json!({
        "address": address.replace('T', TYPE),
        "mode": "managed",
        "type": TYPE,
        "values": {
            "id": peering["id"],
            "name": parts[10],
            "resource_group_name": parts[4],
            "virtual_network_name": parts[8],
            "remote_virtual_network_id": peering["remoteVirtualNetwork"]["id"],
            "triggers": null,
        },
    })
}

fn with_state(estate: &Estate, dump: &Value, resources: &[Value]) -> Run {
    let state =
        json!({ "format_version": "1.0", "values": { "root_module": { "resources": resources } } });
    estate.write("state.json", state.to_string());
    on_dump(
        estate,
        ".",
        dump,
        &["adopt", "--overwrite", "--state", "state.json"],
    )
}

fn by_hand() -> [Value; 2] {
    let [hub, spoke] = legacy_link();
    [stored("T.down", &hub), stored("T.up", &spoke)]
}

#[test]
fn peerings_of_the_state_are_moved_and_their_blocks_named() {
    let ([hub, up], [down, _]) = (legacy_link(), link(&directory(), &orders()));
    let other = transit().peering("other", &spoke("other"));
    let state = [
        stored("T.down[\"orders\"]", &hub),
        stored("T.down[\"other\"]", &other),
        stored("module.net[0].T.up", &up),
        stored("T.dns", &down),
    ];
    let dump = everything(&[legacy_link(), link(&directory(), &orders())].concat());
    let estate = orders_unit();
    let run = with_state(&estate, &dump, &state).exits(0);
    assert_snapshot!(format!("{run}--- {IMPORTS}\n{}", estate.read(IMPORTS)));

    let written = estate.files();
    with_state(&estate, &dump, &state).exits(0);
    adopt(&estate, &dump).exits(0);
    assert_eq!(estate.files(), written);
}

#[test]
fn a_link_that_is_applied_needs_nothing() {
    let sides = link(&transit(), &orders());
    let overrides = "vnets:\n  orders:\n    directory-uks: { exclude: true }\n";
    let renamed = "moved {\n  from = module.old\n  to = module.orders\n}\n";
    for (module, index) in [(LINK, "[0]"), (LINK, ""), ("module.old-transit-uks", "[0]")] {
        let state = [("hub", &sides[0]), ("spoke", &sides[1])].map(|(role, side)| {
            let mut stored = stored(&format!("{module}.T.{role}{index}"), side);
            stored["values"]["triggers"] = json!({ "remote_address_space": "10.0.0.0/16" });
            stored
        });
        let estate = orders_unit()
            .with(OVERRIDES, overrides)
            .with("moved.tf", renamed);
        with_state(&estate, &everything(&sides), &state)
            .exits(0)
            .never_says("delete");
        assert_eq!(
            (&*estate.read(OVERRIDES), estate.has(IMPORTS)),
            (overrides, false)
        );
    }
}

#[test]
fn a_move_starts_where_the_units_own_moves_end() {
    let moved = format!("moved {{\n  from = {TYPE}.down\n  to = {TYPE}.renamed\n}}\n");
    let estate = orders_unit().with("moved.tf", moved);
    with_state(&estate, &everything(&legacy_link()), &by_hand()).exits(0);
    assert!(
        estate
            .read(IMPORTS)
            .contains(&format!("from = {TYPE}.renamed\n"))
    );
}

#[test]
fn the_name_is_spelled_as_the_state_has_it() {
    let [hub, spoke] = by_hand();
    let hub = hub
        .to_string()
        .replace("Transit2Orders", "transit2orders")
        .parse()
        .unwrap();
    let estate = orders_unit();
    with_state(&estate, &everything(&legacy_link()), &[hub, spoke]).exits(0);
    assert!(estate.read(OVERRIDES).contains("name: transit2orders\n"));
}

#[test]
fn what_a_move_would_replace_or_cannot_reach_is_left() {
    let [hub, up] = by_hand();
    let respelled = |from: &str, to: &str| vec![hub.to_string().replace(from, to).parse().unwrap()];
    let at = |address: &str| {
        set(
            hub.clone(),
            &json!({ "address": address.replace('T', TYPE) }),
        )
    };
    let stranger = stored(
        &format!("{LINK}.T.hub[0]"),
        &transit().peering("old", &spoke("old")),
    );
    let cases = [
        (
            respelled("net-uks", "NET-uks"),
            "group is `NET-uks` in the state and `net-uks` here",
        ),
        (
            respelled("transit-uks", "Transit-UKS"),
            "VNet is `Transit-UKS` in the state",
        ),
        (
            vec![set(hub.clone(), &json!({ "tainted": true }))],
            "is tainted",
        ),
        (vec![hub.clone(), at("T.again")], "both at"),
        (
            vec![at("module.orders-directory-uks.T.hub[0]")],
            "another link's",
        ),
        (vec![hub.clone(), stranger], "another peering at"),
    ];
    for (state, cause) in cases {
        let estate = orders_unit();
        with_state(
            &estate,
            &everything(&legacy_link()),
            &[state, vec![up.clone()]].concat(),
        )
        .exits(3)
        .says(Stdout, cause)
        .never_says("delete these");
        assert!(!estate.has(IMPORTS), "{cause}");
    }
}

#[test]
fn a_state_without_the_peerings_turns_earlier_moves_into_imports() {
    let (estate, dump) = (orders_unit(), everything(&legacy_link()));
    with_state(&estate, &dump, &by_hand()).exits(0);
    with_state(&estate, &dump, &[]).exits(0);
    assert_eq!(imported(&estate, ".").len(), 2);
}

#[test]
fn a_state_is_for_one_unit() {
    let estate = orders_unit().with("web/main.tf", unmanaged("web", ""));
    with_state(&estate, &everything(&legacy_link()), &by_hand())
        .exits(1)
        .says(Stderr, "there are 2 units here");
    assert!(!estate.has(OVERRIDES));
}

#[test]
fn a_link_that_the_state_has_and_the_dump_lacks_is_left() {
    let [down, up] = link(&directory(), &orders());
    let stranger = directory().peering("old", &spoke("old"));
    let own = "module.orders-directory-uks.T.hub[0]";
    let dump = everything(&legacy_link());
    for (address, peering) in [
        (own, &down),
        (own, &stranger),
        ("T.down", &down),
        ("T.up", &up),
    ] {
        let estate = orders_unit();
        let address = address.replace('T', TYPE);
        with_state(&estate, &dump, &[stored(&address, peering)])
            .exits(3)
            .says(
                Stdout,
                &format!("the state has the link, at `{address}`, and the dump does not"),
            );
        assert!(!estate.read(OVERRIDES).contains("exclude"), "{address}");
    }
    let estate = orders_unit();
    with_state(&estate, &dump, &[stored("T.old", &stranger)]).exits(0);
    assert!(estate.read(OVERRIDES).contains("exclude: true"));
}

#[test]
fn a_link_that_the_state_has_is_not_given_up_to_a_service() {
    let sides = [
        transit().peering("ANM_0123", &orders()),
        orders().peering("ANM_4567", &transit()),
    ];
    let held = stored(&format!("{LINK}.T.hub[0]"), &sides[0]);
    for (state, exit) in [(vec![held], 3), (vec![], 0)] {
        let state =
            json!({ "format_version": "1.0", "values": { "root_module": { "resources": state } } });
        let estate = orders_unit().with("state.json", state.to_string());
        let arguments = ["adopt", "--all-links", "--state", "state.json"];
        on_dump(&estate, ".", &everything(&sides), &arguments).exits(exit);
        assert_eq!(estate.read(OVERRIDES).contains("manage: none"), exit == 0);
    }
}
