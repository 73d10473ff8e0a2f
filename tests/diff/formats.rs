use crate::{
    common::{CONFIG, Estate},
    support::{APP, APP_OVERRIDES, committed, entry, network, uncommitted},
};

/// A run's output, without the commit's ID.
fn report(estate: &Estate, format: &str) -> String {
    let commit = estate.git(&["rev-parse", "--short=7", "HEAD"]);
    let run = estate.run("", &["diff", "--format", format]);
    run.to_string().replace(&commit, "[BASE]")
}

#[test]
fn each_format_gives_the_changes_and_their_remedies() {
    let estate = uncommitted("")
        .with(APP_OVERRIDES, entry("{ hub: { name: Transit2Orders } }"))
        .with("apps/old/main.tf", network("old", "old", "10.2.0.0/16"))
        .with("apps/pay/main.tf", network("pay", "pay", "10.3.0.0/16"))
        .with("apps/web/main.tf", network("web", "web", "10.4.0.0/16"))
        .committed()
        .with(
            "apps/old/.peering_overrides.yml",
            entry("{ exclude: true }").replace("orders", "old"),
        )
        .with("apps/new/main.tf", network("new", "new", "10.5.0.0/16"));
    estate.remove(APP_OVERRIDES);
    estate.edit("apps/pay/main.tf", "/16", "/17");
    estate.edit("apps/web/main.tf", "\"uksouth\"", "data.x.site.location");
    for format in ["text", "json", "markdown"] {
        insta::assert_snapshot!(format, report(&estate, format));
    }
}

#[test]
fn markdown_stays_short_when_a_thousand_units_change() {
    let estate = uncommitted("");
    for unit in 0..1000 {
        let label = format!("app{unit}");
        estate.write(
            &format!("apps/{label}/main.tf"),
            network(&label, "apps", "10.1.0.0/16"),
        );
    }
    estate.commit();
    estate.edit(CONFIG, "\"net\"", "\"other\"");
    let alike = report(&estate, "markdown");
    assert!(
        alike.contains("1001 links to `transit`") && alike.len() < 4000,
        "{alike}"
    );

    estate.edit(CONFIG, "\"other\"", "\"net\"");
    for unit in 0..1000 {
        let far = format!(
            "/subscriptions/{}/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v{unit}",
            crate::common::APPS
        );
        let overrides = format!("vnets:\n  app{unit}:\n    far{unit}: {{ vnet: {far} }}\n");
        estate.write(&format!("apps/app{unit}/.peering_overrides.yml"), overrides);
    }
    let unlike = report(&estate, "markdown");
    assert!(
        unlike.contains("990 more changes") && unlike.len() < 4000,
        "{unlike}"
    );
}

#[test]
fn text_of_the_users_stays_text_in_markdown() {
    let estate = committed();
    for folder in ["1 ```\n# <img src=x>", "2", "3", "4 `@team` [x](y) <b>|"] {
        estate.write(&format!("{folder}/main.tf"), estate.read(APP));
    }
    insta::assert_snapshot!(report(&estate, "markdown"));
}
