//! Every ordinary form of a file gives exactly the clean result.

use crate::{
    common::Stdout,
    samples::{
        self,
        Input::{
            self, Config, Dump, Env, ModuleOverrides, Overrides, Plan, Terraform, TerraformJson,
        },
        latin1, unit, utf16, utf16_with_bom,
    },
};

#[track_caller]
pub fn assert_clean<T: AsRef<[u8]>>(input: Input, forms: impl IntoIterator<Item = T>) {
    let clean = input.clean();
    for form in forms {
        assert_eq!(
            input.run(&form),
            clean,
            "{input:?}:\n{}",
            form.as_ref().escape_ascii()
        );
    }
}

fn encodings(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let big_endian = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    [
        format!("\u{FEFF}{text}").into(),
        utf16(&windows),
        big_endian,
        windows.into(),
    ]
}

#[test]
fn line_ends_and_blank_lines() {
    for input in samples::ALL {
        let text = input.sample();
        assert_clean(
            input,
            [
                text.replace('\n', "\r\n"),
                text.trim_end().to_owned(),
                format!("\n  \n{text}\n\n"),
            ],
        );
    }
    for input in [Config, Overrides, ModuleOverrides, Env, Dump, Plan] {
        assert_clean(input, [input.sample().replace('\n', "\r")]);
    }
}

#[test]
fn byte_order_marks_and_utf16() {
    for input in [Config, Overrides, ModuleOverrides, Env, Dump, Plan] {
        assert_clean(input, encodings(&input.sample()));
    }
}

#[test]
fn a_windows_code_page_where_nothing_is_read() {
    assert_clean(Dump, [latin1(&Dump.sample())]);
    assert_clean(
        Plan,
        [latin1(
            &Plan.edited("{", "{ \"variables\": { \"owner\": \"Zoë\" },"),
        )],
    );
    assert_clean(
        Overrides,
        [latin1(&format!(
            "# Zoë\nx-owner: Zoë\n{}",
            Overrides.sample()
        ))],
    );
}

#[test]
fn exports_on_standard_input() {
    let estate = unit();
    for (input, args) in [
        (Dump, &["adopt", "--dry-run", "-"][..]),
        (Plan, &["check-plan", "-"]),
    ] {
        let clean = input.clean();
        for form in encodings(&input.sample()) {
            assert_eq!(estate.finish(&mut estate.command("", args), &form), clean);
        }
    }
}

#[test]
fn json_in_any_layout() {
    for input in [Config, Dump, Plan, TerraformJson] {
        let value: serde_json::Value = serde_json::from_str(&input.sample()).unwrap();
        let escaped = input
            .sample()
            .replace('/', "\\/")
            .replace('a', "\\u0061")
            .replace("f\\u0061lse", "false");
        assert_clean(
            input,
            [
                value.to_string(),
                input.sample().replace("  ", "\t"),
                escaped,
            ],
        );
    }
}

#[test]
fn appended_dumps_keep_their_byte_order_marks() {
    let [hub, spoke] = [0, 1].map(|index| format!("\u{FEFF}[{}]\r\n", samples::dump()[index]));
    let joined = hub + &spoke;
    assert_clean(
        Dump,
        [
            utf16(&joined),
            joined.replace(['\u{FEFF}', '\r', '\n'], "").into(),
            joined.into(),
        ],
    );
}

#[test]
fn a_file_that_says_nothing_is_as_none() {
    let none = unit()
        .run("", &["--dry-run"])
        .exits(0)
        .says(Stdout, "orders-transit-uks");
    for input in [Overrides, ModuleOverrides, Env, Terraform] {
        for text in [
            "",
            "\n",
            "  \r\n",
            "# only a comment",
            "\u{FEFF}",
            "\u{FEFF}# a comment\r\n",
        ] {
            assert_eq!(input.run(text), none, "{input:?}: {text:?}");
        }
    }
    for input in [Overrides, ModuleOverrides] {
        for text in [
            "---\n",
            "---\n# a comment\n...\n",
            "{}",
            "null",
            "x-unused: 1",
        ] {
            assert_eq!(input.run(text), none, "{input:?}: {text:?}");
        }
        assert_eq!(input.run(utf16_with_bom("")), none);
    }
}

#[test]
fn yaml_with_document_marks_and_comments() {
    for input in [Overrides, ModuleOverrides] {
        let text = input.sample();
        assert_clean(
            input,
            [
                format!("---\n{text}"),
                format!("# é\n--- # start\n{text}...\n"),
                format!("%YAML 1.1\n---\n{text}"),
                format!("{text}---\n"),
                format!("# =======\n{text}# <<<<<<< no conflict\n"),
                text.replace("  ", "    "),
                text.replace(": true", ":\ttrue\t# why"),
                text.replace("orders:", "\"orders\":  "),
                format!("{}{text}", "# left open: [ {\n".repeat(200)),
                format!(
                    "x-texts:\n{}{text}",
                    "  - \"[\"\n  - it's [{}]\n  - { a: 'it''s [ ]' }\n".repeat(200)
                ),
            ],
        );
    }
}

#[test]
fn yaml_booleans_in_any_spelling() {
    for input in [Overrides, ModuleOverrides] {
        let words = [
            ("yes", "No"),
            ("On", "OFF"),
            ("True", "FALSE"),
            ("tRuE", "no"),
        ];
        assert_clean(
            input,
            words.map(|(yes, no)| input.sample().replace("true", yes).replace("false", no)),
        );
    }
}

#[test]
fn yaml_anchors_and_merges() {
    let link = |anchors: &str, hub: &str, spoke: &str| {
        format!(
            "{anchors}\nvnets: {{ orders: {{ transit-uks: {{ hub: {hub}, spoke: {spoke} }} }} }}\n"
        )
    };
    let closed = "x-closed: &closed { allow_forwarded_traffic: false }";
    let (hub, spoke) = (
        "{ <<: *closed, name: Transit2Orders }",
        "{ use_remote_gateways: true, <<: *closed }",
    );
    assert_clean(
        Overrides,
        [
            link(closed, hub, spoke),
            link(
                &format!(
                    "{closed}\nx-a: &a {{ <<: *closed }}\nx-b: &b {{ <<: *a, use_remote_gateways: on }}"
                ),
                hub,
                "*b",
            ),
            // A mapping's own key wins, then the earlier of those merged.
            link(
                &format!(
                    "{closed}\nx-open: &open {{ allow_forwarded_traffic: true, name: other }}"
                ),
                "{ name: Transit2Orders, <<: [*closed, *open] }",
                spoke,
            ),
            link(
                &format!(
                    "# x-old: &closed {{}}\n{closed} # was &closed\nx-url: a?b=1&closed&closed"
                ),
                hub,
                spoke,
            ),
            link(
                &format!("x-a: &unused 1\nx-b: &unused 2\n{closed}"),
                hub,
                spoke,
            ),
        ],
    );
    assert_clean(
        ModuleOverrides,
        [format!(
            "x-v: &v 1.10\n{}",
            ModuleOverrides.edited("1.10", "*v")
        )],
    );
}

#[test]
fn our_lines_in_any_dotenv_style() {
    let lines = [
        "export GENPEER_VERSION = \"v1.2.3\" # note",
        "export\tGENPEER_VERSION='v1.2.3'",
        "  GENPEER_VERSION= v1.2.3  ",
        "GENPEER_VERSION=v1.2.3 # it's $5",
        "GENPEER_VERSION=v1.2.3\nGENPEER_VERSION=\"v1.2.3\"",
        "# GENPEER_VERSION=old\nGENPEER_VERSION=v1.2.3\nGENPEER=YES",
        "A=1\n\u{FEFF}GENPEER_VERSION=v1.2.3",
    ];
    assert_clean(Env, lines);
}

#[test]
fn a_damaged_version_gets_a_warning() {
    let run = Env.run(latin1("GENPEER_VERSION=vé")).exits(0);
    run.says(
        crate::common::Stderr,
        "warning: `GENPEER_VERSION` is not valid Unicode",
    );
}

#[test]
fn other_tools_lines_never_hide_ours() {
    let lines = [
        "BARE",
        "SPACED=two words",
        "OPEN=\"never closed",
        "OPEN='never closed",
        "APOSTROPHE=it's",
        "SLASH=C:\\temp\\",
        "EXPANDED=${UNSET:?no} $(date)",
        "KEY=\"-----BEGIN-----\nabc\n-----END-----\"",
        "=======",
        "[section]",
        "GENPEER_OTHER=false\nMY_GENPEER=false\nGENPEER.x=?",
        "NAME=Zoë\0",
        "<<<<<<< HEAD\nA=1\n=======\nA=2\n>>>>>>> theirs",
    ];
    assert_clean(
        Env,
        lines.map(|line| latin1(&format!("{line}\n{}{line}\n", Env.sample()))),
    );
}

#[test]
fn a_generated_file_stays_ours_when_an_editor_has_saved_it() {
    let estate = unit();
    estate.run("", &[]).exits(0);
    let clean = estate.files();
    for name in ["peerings.tf", "peer-providers.tf", "override.tf"] {
        let text = estate.read(name);
        for form in encodings(&text)
            .into_iter()
            .chain(["\r\n", "\r"].map(|end| text.replace('\n', end).into()))
        {
            estate.write(name, form);
            estate.run("", &[]).exits(0);
            assert_eq!(estate.files(), clean);
        }
    }
}

#[test]
fn paths_with_spaces_and_accents() {
    for input in samples::ALL {
        let home = "réseau privé/équipe (été) & 100%";
        let estate = crate::common::Estate::empty();
        for (path, content) in unit().with(input.file(), input.sample()).files() {
            estate.write(
                &format!("{home}/{}", path.file_name().unwrap().display()),
                content,
            );
        }
        assert_eq!(
            estate.run("", &[&["-C", home], input.args()].concat()),
            input.clean()
        );
    }
}
