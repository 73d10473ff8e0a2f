//! Bytes that are no valid text stop the run where they would be read, and a message shows any
//! encoding alike.

use crate::{
    common::Stderr,
    doubtful::refusals,
    samples::{
        Input::{Config, Dump, ModuleOverrides, Overrides, Plan},
        latin1, unit, utf16, utf16_with_bom,
    },
};

#[test]
fn refused() {
    let mut cut_short = utf16_with_bom(&Config.sample());
    cut_short.pop();
    let (start, end) = ("{\"hubs\": \"é", "\"}");
    let config = [
        (
            "Latin-1 in a name",
            latin1(&Config.edited("net-REGION", "réseau-REGION")),
        ),
        (
            "a no-break space in Latin-1",
            latin1(&Config.edited(" \"hubs", "\u{A0}\"hubs")),
        ),
        ("UTF-16 that is cut short", cut_short),
        (
            "UTF-16 with half a character",
            [utf16_with_bom(start), vec![0x00, 0xD8], utf16(end)].concat(),
        ),
    ];
    let overrides = [(
        "Latin-1 in a label",
        latin1(&Overrides.edited("orders", "ordérs")),
    )];
    let modules = [(
        "Latin-1 in an input",
        latin1(&ModuleOverrides.edited(" 🦀", "")),
    )];
    let without_bom = [("UTF-16 without a BOM", utf16("{}"))];
    let not_text = refusals(Config, without_bom.clone());
    for input in [Overrides, ModuleOverrides, Dump, Plan] {
        let said = refusals(input, without_bom.clone()).replace("[invalid-overrides]", "");
        assert_eq!(said.replace(input.file(), Config.file()), not_text);
    }
    insta::assert_snapshot!(
        not_text
            + &refusals(Config, config)
            + &refusals(Overrides, overrides)
            + &refusals(ModuleOverrides, modules)
    );
}

#[test]
fn a_damaged_name_in_a_plan_or_an_earlier_import() {
    for (old, new) in [
        ("orders", "ordérs"),
        ("\"after\": {", "\"after\": { \"name\": \"é\","),
    ] {
        Plan.run(latin1(&Plan.edited(old, new)))
            .exits(1)
            .says(Stderr, "not valid Unicode");
    }
    let estate = unit().with(Dump.file(), Dump.sample());
    estate.run("", &["adopt", Dump.file()]).exits(0);
    let imports = "peering-imports.tf";
    estate.write(
        imports,
        latin1(&estate.read(imports).replace("orders-rg", "ordérs-rg")),
    );
    estate
        .run("", &["adopt", Dump.file()])
        .exits(1)
        .says(Stderr, "save the file as UTF-8");
}

#[test]
fn a_line_is_quoted_alike_however_the_file_is_saved() {
    let text = Overrides.edited("spoke:", "spóke:");
    let clean = Overrides
        .run(&text)
        .exits(2)
        .says(Stderr, "\n7 |       spóke:\n");
    let windows = text.replace('\n', "\r\n");
    for form in [
        utf16_with_bom(&windows),
        format!("\u{FEFF}{windows}").into(),
        text.replace('\n', "\r").into(),
    ] {
        assert_eq!(Overrides.run(form), clean);
    }
    let broken = Config.edited("\"none\"", "\"none\",");
    assert_eq!(
        Config.run(broken.replace('\n', "\r")),
        Config.run(broken).exits(1)
    );
}
