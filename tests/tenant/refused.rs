//! Connected links that `lint` would refuse as they are deployed.

use serde_json::{Value, json};

use crate::{
    DUMP,
    azure::{directory, everything, link, list, orders, set, transit, vnet},
    common::{APPS, Estate, OVERRIDES, Stderr, Stdout, unmanaged},
    imports, init,
};

/// The link from `orders` to `transit-uks` in each such form, with what is said of it.
fn refused() -> Vec<([Value; 2], &'static str)> {
    let uses = json!({ "useRemoteGateways": true });
    let mutual = json!({ "useRemoteGateways": true, "allowGatewayTransit": true });
    let names = json!({ "localSubnetNames": ["a"], "remoteSubnetNames": ["a"] });
    let partial = json!({ "peerCompleteVnets": false });
    let half = json!({ "peerCompleteVnets": false, "localSubnetNames": ["a"] });
    let cases = [
        (json!({}), uses, "forbids gateway transit"),
        (mutual.clone(), mutual, "would use the other's gateway"),
        (names.clone(), names, "names subnets, but lacks"),
        (
            partial.clone(),
            partial,
            "but has no `local_subnet_names` and",
        ),
        (half.clone(), half, "but has no `remote_subnet_names`"),
        (
            transit().peering("ends-in-", &orders()),
            json!({}),
            "Azure would refuse `ends-in-`",
        ),
    ];
    let links = cases.map(|(of_hub, of_spoke, cause)| {
        let [hub, spoke] = link(&transit(), &orders());
        ([set(hub, &of_hub), set(spoke, &of_spoke)], cause)
    });
    links.into()
}

#[test]
fn a_new_estate_leaves_them_and_passes_lint() {
    let web = vnet(APPS, "web-rg", "web", "10.7.0.0/16");
    for (sides, cause) in refused() {
        // Without a hub the link is one by `vnet`, and with one it is the hub table's.
        for more in [&[][..], &["--hub", "transit-uks"]] {
            let peerings = [sides.clone(), link(&transit(), &web)].concat();
            let (estate, run) = init(&list(&[transit(), orders(), web.clone()], &peerings), more);
            run.exits(3)
                .says(Stdout, cause)
                .says(Stdout, "1 link left, as manage: none");
            assert_eq!(imports(&estate).len(), 2, "{cause}");
            estate.run("", &["lint", "--deny-warnings"]).exits(0);
        }
    }
}

#[test]
fn a_link_that_may_be_applied_is_adopted_with_a_warning() {
    for (sides, cause) in refused() {
        let dump = everything(&[sides, link(&directory(), &orders())].concat());
        let estate = Estate::new()
            .with("main.tf", unmanaged("orders", ""))
            .with(DUMP, dump.to_string());
        estate
            .run("", &["adopt", DUMP])
            .exits(0)
            .says(Stderr, cause);
        assert!(!estate.read(OVERRIDES).contains("manage:"), "{cause}");
        assert_eq!(imports(&estate).len(), 4, "{cause}");
    }
}
