//! Seeded mutations of valid files. No reader may panic, and each is held to what a plainer parser says.

use fastrand::Rng;
use genpeer::{
    deployed::dump::DumpReader,
    diagnostic::Diagnostic,
    read::terraform::BLOCKS,
    syntax::{
        Locator, dotenv,
        hcl::blocks,
        text,
        tree::{Kind, Node},
        yaml,
    },
};

use crate::{
    generator::Generator,
    samples::{self, Input, pick, seeds},
    scanner::{our_outline, their_outline},
};

const PIECES: &[&str] = &[
    "{", "}", "[", "]", "(", ")", "\"", "'", "\\", "\n", "\r", "\t", " ", "#", "//", "/*", "*/",
    "${", "%{", "$", "<<", "<<EOT\n", "\nEOT\n", "=", ":", ": ", ",", "- ", "? ", "&a ", "*a", "!",
    "|", "---\n", "null", "0", "1e9", "é", "\u{FEFF}", "\u{2028}", "\0", "\\u", "<<<<<<< ",
];

fn mutate(rng: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let range = start..bytes.len().min(start + pick(rng, &[0, 0, 1, 1, 4, 40]));
        let new = match rng.u8(..16) {
            0 => vec![rng.u8(..)],
            1..4 => Vec::new(),
            4..7 => bytes[rng.usize(..=bytes.len())..]
                .iter()
                .copied()
                .take(rng.usize(..40))
                .collect(),
            _ => pick(rng, PIECES).into(),
        };
        bytes.splice(range, new);
    }
    if rng.u8(..16) == 0 {
        bytes.truncate(rng.usize(..=bytes.len()));
    }
    bytes
}

/// Runs `check` on mutations of what `sample` gives. A refusal must lie in the file and give a remedy.
fn fuzz(
    rounds: u64,
    sample: impl Fn(&mut Rng) -> String,
    check: fn(&[u8]) -> Result<(), Diagnostic>,
) {
    let mut outcomes = [0, 0];
    for seed in seeds(rounds) {
        let rng = &mut Rng::with_seed(seed);
        let sample = sample(rng);
        let bytes = mutate(rng, &sample);
        let context = || format!("seed {seed}:\n{}", String::from_utf8_lossy(&bytes));
        let outcome =
            std::panic::catch_unwind(|| check(&bytes)).unwrap_or_else(|_| panic!("{}", context()));
        outcomes[usize::from(outcome.is_ok())] += 1;
        if let Err(problem) = outcome {
            let lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r')).count();
            assert!(
                problem.place.as_ref().unwrap().line <= lines && !problem.notes.is_empty(),
                "{problem}\n{}",
                context()
            );
        }
    }
    assert!(
        !outcomes.contains(&0),
        "the mutations are all refused, or all accepted: {outcomes:?}"
    );
}

#[test]
fn terraform() {
    let sample = |rng: &mut Rng| Generator(rng.fork()).file();
    fuzz(4000, sample, |bytes| {
        let found = blocks("main.tf", bytes, BLOCKS)?;
        // The parser takes some files that Terraform refuses, so only what both take is compared. Unlike
        // Terraform, it also ends no heredoc at a line that is indented with U+2028.
        if let Some(body) = str::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\u{2028}'))
            .and_then(|text| hcl::parse(text).ok())
        {
            assert_eq!(our_outline(&found), their_outline(&body));
        }
        Ok(())
    });
}

#[test]
fn terraform_json() {
    let sample = |_: &mut Rng| {
        Input::TerraformJson.edited(
            "\"uks\"",
            r#"["${a.b[\"c\"]}", "$${é}", "${\"${(1)}\"}", {"a": 1}]"#,
        )
    };
    fuzz(5000, sample, |bytes| {
        blocks("main.tf.json", bytes, BLOCKS).map(drop)
    });
}

/// Whether the tree has the shape and the strings of the YAML crate's own value.
fn same(ours: &Node<'_>, theirs: &serde_yaml::Value) -> bool {
    use serde_yaml::Value;
    let all = |ours: &[Node<'_>], theirs: Vec<&Value>| {
        ours.len() == theirs.len()
            && ours
                .iter()
                .zip(theirs)
                .all(|(ours, theirs)| same(ours, theirs))
    };
    match (&ours.kind, theirs) {
        (Kind::Null, Value::Null) | (Kind::Scalar(..), Value::Bool(_) | Value::Number(_)) => true,
        (Kind::Scalar(ours, _), Value::String(theirs)) => ours == theirs,
        (Kind::List(ours), Value::Sequence(theirs)) => all(ours, theirs.iter().collect()),
        (Kind::Map(ours), Value::Mapping(theirs)) => {
            theirs.keys().any(|key| key.as_str() == Some("<<"))
                || all(ours, theirs.values().collect())
        }
        _ => false,
    }
}

#[test]
fn yaml() {
    let anchors = "x-a: &a { n: 1.10, t: 'é' }\nx-b: &b\n  <<: *a\n  l: [True, \"x\", ~]\nx-c: { <<: [*b, *a] }\n";
    let sample = |rng: &mut Rng| {
        pick(rng, &["", anchors]).to_owned()
            + &pick(rng, &[Input::Overrides, Input::ModuleOverrides]).sample()
    };
    fuzz(5000, sample, |bytes| {
        let (bytes, mut problems) = (text::to_utf8(bytes.to_vec()), Vec::new());
        let root = yaml::parse(&Locator::new("file", &bytes), &mut problems)?;
        if let (Ok(theirs), []) = (serde_yaml::from_slice(&bytes), problems.as_slice()) {
            assert!(same(&root, &theirs), "{root:?} is not {theirs:?}");
        }
        problems.pop().map_or(Ok(()), Err)
    });
}

#[test]
fn dotenv() {
    let sample = |_: &mut Rng| {
        "export OURS=\"hunter2\" # note\nB='hunter2\nhunter2'\nC=hunter2 é\nD=\"hunter2".to_owned()
    };
    fuzz(10_000, sample, |foreign| {
        let bytes = [foreign, b"\nGENPEER=off\n", foreign].concat();
        match dotenv::parse("file", &bytes, ["GENPEER"], &mut Vec::new()) {
            Ok([value]) => assert_eq!(value.unwrap().value, "off"),
            Err(problem) => assert!(
                ["inside another", "conflict"]
                    .iter()
                    .any(|cause| problem.message.contains(cause))
            ),
        }
        // The same lines as ours.
        let parsed = dotenv::parse("file", foreign, ["OURS"], &mut Vec::new()).map(drop);
        parsed.inspect_err(|problem| assert!(!problem.to_string().contains("hunter2")))
    });
}

#[test]
fn dumps() {
    let [hub, spoke] = [0, 1].map(|index| samples::dump()[index].clone());
    let forms = [
        Input::Dump.sample(),
        format!("{{\"value\":[{hub}],\"nextLink\":\"next\"}}\n{{\"value\":[]}}[{spoke}]"),
        format!(
            "{{\"data\":[{hub},{spoke}],\"total_records\":2}}{}",
            hub["virtualNetworkPeerings"][0]
        ),
    ];
    fuzz(
        5000,
        |rng| forms[rng.usize(..forms.len())].clone(),
        |bytes| {
            let mut reader = DumpReader::default();
            let outcome = reader
                .add("file", bytes)
                .and_then(|()| reader.finish().map(drop));
            let plain = String::from_utf8_lossy(bytes).replace('\u{FEFF}', " ");
            let mut documents =
                serde_json::Deserializer::from_str(&plain).into_iter::<serde::de::IgnoredAny>();
            assert!(
                outcome.is_err() || documents.all(|document| document.is_ok()),
                "it is not JSON"
            );
            outcome
        },
    );
}
