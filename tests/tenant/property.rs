//! For any tenant, the estate holds exactly what is deployed.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    DUMP,
    azure::vnet,
    common::{CONFIG, Estate, OVERRIDES, seeds},
    contents, imports, init,
    random::Tenant,
};

#[test]
fn the_estate_is_clean_and_imports_each_sound_peering_once() {
    for seed in seeds(40) {
        println!("GENPEER_TEST_SEED={seed}");
        let mut rng = Rng::with_seed(seed);
        let mut tenant = Tenant::random(&mut rng);
        let named = (0..rng.usize(..8).saturating_sub(4)).filter_map(|_| rng.choice(&tenant.sound));
        let named: Vec<String> = named
            .map(|peering| format!("--hub={}", peering.rsplitn(3, '/').last().unwrap()))
            .collect();
        let named: Vec<&str> = named.iter().map(String::as_str).collect();
        let dump = tenant.dump();
        let (estate, run) = init(&json!(dump), &named);
        let code = if tenant.broken.is_empty() { 0 } else { 3 };
        let run = run.exits(code);

        estate
            .run("", &["lint", "--deny-warnings"])
            .exits(0)
            .never_says("warning:");
        tenant.sound.sort();
        assert_eq!(imports(&estate), tenant.sound);
        let drift = estate
            .run("", &["drift", "--strict", "--format", "json", DUMP])
            .exits(code);
        let broken = tenant
            .broken
            .iter()
            .map(|ends| ends.each_ref().map(|end| end.id().to_lowercase()).into());
        assert_eq!(
            differing(&estate, &drift.json()),
            broken.collect(),
            "{drift}"
        );

        let (again, report) = from_scattered(&mut rng, dump, &named);
        assert_eq!(report, run.stdout);
        let without_dumps = |estate| {
            contents(estate)
                .into_iter()
                .filter(|(path, _)| !path.starts_with("dump"))
        };
        assert_eq!(
            without_dumps(&again).collect::<Vec<_>>(),
            without_dumps(&estate).collect::<Vec<_>>()
        );
    }
}

/// Runs on the same VNets and peerings in another order and in several files, some of them twice.
fn from_scattered(rng: &mut Rng, mut vnets: Vec<Value>, more: &[&str]) -> (Estate, String) {
    vnets.extend_from_within(..2);
    rng.shuffle(&mut vnets);
    for vnet in &mut vnets {
        rng.shuffle(vnet["virtualNetworkPeerings"].as_array_mut().unwrap());
    }
    let (first, second) = vnets.split_at(rng.usize(..vnets.len()));
    let estate = Estate::empty()
        .with("dump-a.json", json!(first).to_string())
        .with("dump-b.json", json!(second).to_string());
    let run = estate.run(
        "",
        &[&["init", "--from", "dump-b.json", "dump-a.json"], more].concat(),
    );
    (estate, run.stdout)
}

/// The IDs of the two VNets of each link that `drift` reports.
fn differing(estate: &Estate, drift: &Value) -> BTreeSet<BTreeSet<String>> {
    let differences = drift["differences"].as_array().unwrap().iter();
    let links = differences.map(|difference| {
        let [unit, label, hub] =
            ["unit", "network", "hub"].map(|key| difference[key].as_str().unwrap());
        ends(estate, unit, label, hub)
            .map(|id| id.to_lowercase())
            .into()
    });
    links.collect()
}

/// Reads a link's two VNets from the estate's files, without genpeer's help.
fn ends(estate: &Estate, unit: &str, label: &str, hub: &str) -> [String; 2] {
    let id = |parts: [&Value; 3]| {
        let [subscription, group, name] = parts.map(|part| part.as_str().unwrap());
        vnet(subscription, group, name, "").id()
    };
    let networks: Value = hcl::from_str(&estate.read(&format!("{unit}/main.tf"))).unwrap();
    let network = &networks["module"][label];
    let own = id(["subscription_id", "resource_group_name", "vnet_name"].map(|key| &network[key]));
    let overrides: Value =
        serde_yaml::from_str(&estate.read(&format!("{unit}/{OVERRIDES}"))).unwrap();
    if let Some(far) = overrides["vnets"][label][hub]["vnet"].as_str() {
        return [own, far.to_owned()];
    }
    let config: Value = serde_json::from_str(&estate.read(CONFIG)).unwrap();
    let own_region = &config["hubs"][network["peer_region"].as_str().unwrap()];
    let regions = [own_region]
        .into_iter()
        .chain(config["hubs"].as_object().unwrap().values());
    let mut aliases = regions.flat_map(|region| region.as_object().unwrap());
    let far = aliases.find_map(|(alias, hubs)| {
        let mut hubs = hubs.as_array().unwrap().iter();
        let entry = hubs.find(|entry| entry["name"].as_str().unwrap().eq_ignore_ascii_case(hub))?;
        Some(id([
            &config["subscriptions"][alias],
            &entry["resource_group"],
            &entry["name"],
        ]))
    });
    [own, far.unwrap()]
}
