//! No shape of a plan or a state takes more than four times its size.

#![cfg(target_os = "linux")]

use std::{fs, process::Command};

use crate::{Applied, common::repository};

const BYTES: usize = 2 << 20;
/// What the program takes with no input: its heap, and the stack of a second thread.
const BASE_BYTES: usize = 4 << 20;

/// Items to put before those of a list or an object.
fn many(item: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for number in 0.. {
        if text.len() >= BYTES {
            break;
        }
        text.extend([&item(number), ","]);
    }
    text
}

/// Runs the binary on `text` with `filler` after the first `anchor`, under a cap on memory.
fn capped(text: &str, anchor: &str, filler: &str, arguments: &str) -> Option<i32> {
    assert!(text.contains(anchor), "{anchor}");
    let text = text.replacen(anchor, &format!("{anchor}{filler}"), 1);
    let unit = Applied::new().file("state.json", &text);
    let script = format!(
        "ulimit -d {}; exec \"$0\" {arguments} >/dev/null 2>&1",
        (4 * text.len() + BASE_BYTES) >> 10
    );
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_genpeer")]);
    command
        .current_dir(unit.0.path("apps/orders"))
        .env("TG_CTX_TF_PATH", "../../terraform");
    command.status().unwrap().code()
}

#[test]
fn a_state() {
    let state = fs::read_to_string(repository("tests/guard/state.json")).unwrap();
    let bare = r#"{"attributes":{"resource_group_name":0,"virtual_network_name":0,"remote_virtual_network_id":0}}"#;
    let cases = [
        (
            "\"local_subnet_names\":[",
            many(|_| "\"a\"".into()) + "\"a\"",
            0,
        ),
        ("\"address_space\":[", many(|_| "[]".into()), 0),
        ("\"triggers\":{", many(|n| format!("\"{n}\":0")), 0),
        (
            "\"sensitive_attributes\":[",
            many(|_| "[]".into()) + "[]",
            0,
        ),
        (
            "\"instances\":[",
            many(|n| format!("{{\"index_key\":{n},{}", &bare[1..])),
            0,
        ),
        ("\"resources\": [", many(|_| "0".into()), 1),
    ];
    for (anchor, filler, code) in cases {
        assert_eq!(
            capped(&state, anchor, &filler, "guard"),
            Some(code),
            "{anchor}"
        );
    }
}

#[test]
fn a_plan() {
    let plan = fs::read_to_string(repository("tests/adoption/plans/rename.json")).unwrap();
    let change =
        |n| format!(r#"{{"address":"a.{n}","type":"a","change":{{"actions":["create"]}}}}"#);
    let cases = [
        ("\"local_subnet_names\":[", many(|_| "\"a\"".into()), 3),
        ("\"before_sensitive\":{", many(|n| format!("\"{n}\":[]")), 3),
        ("\"replace_paths\":[", many(|n| format!("[\"{n}\"]")), 3),
        ("\"resource_changes\": [", many(change), 3),
        ("\"before\":{", many(|n| format!("\"allow_{n}\":true")), 1),
        ("\"actions\":[", many(|_| "\"\"".into()), 1),
    ];
    for (anchor, filler, code) in cases {
        assert_eq!(
            capped(&plan, anchor, &filler, "check-plan --empty state.json"),
            Some(code),
            "{anchor}"
        );
    }
}
