use super::*;

fn parsed(source: &str) -> Expr {
    Expr::parse(source)
}

/// What the methods for literals say of an expression.
fn literal(expr: &Expr) -> String {
    let joined = |parts: Vec<String>| parts.join(" ");
    let entry = |(key, value): &(String, Expr)| format!("{key}={}", literal(value));
    None.or_else(|| expr.is_null().then(|| "null".to_owned()))
        .or_else(|| Some(format!("bool:{}", expr.boolean()?)))
        .or_else(|| Some(format!("text:{}", expr.text()?)))
        .or_else(|| Some(format!("number:{}", expr.scalar()?)))
        .or_else(|| Some(format!("reference:{}", expr.reference()?)))
        .or_else(|| {
            Some(format!(
                "[{}]",
                joined(expr.items()?.iter().map(literal).collect())
            ))
        })
        .or_else(|| {
            Some(format!(
                "{{{}}}",
                joined(expr.entries()?.iter().map(entry).collect())
            ))
        })
        .unwrap_or_else(|| "computed".to_owned())
}

/// A unit's links depend on each of these staying as it is.
#[test]
fn literals_are_these_and_no_more() {
    for (source, expected) in [
        (r#"("${~ null ~}")"#, "null"),
        (r#""true""#, "bool:true"),
        (r#""${"uks"}""#, "text:uks"),
        (r#""e\u0301 $${a}""#, "text:e\u{301} ${a}"),
        ("(\n007 # A comment.\n)", "number:7"),
        ("18446744073709551616", "number:18446744073709551616"),
        (r#""${module.a}""#, "reference:module.a"),
        (
            r#"module . a [ "${b}" ].0"#,
            r#"reference:module.a["${b}"][0]"#,
        ),
        (
            "[\r\n\"a\", // A comment.\r\nb,\r\n]",
            "[text:a reference:b]",
        ),
        (
            "{ a.b = c.d, (e) : 1, f = 2, f = 3 }",
            "{a.b=reference:c.d e=number:1 f=number:2 f=number:3}",
        ),
        (r#""a${"b"}""#, "computed"),
        ("<<EOT\nuks\nEOT", "computed"),
        ("(module\n.a)", "computed"),
        ("(module).a", "computed"),
        ("module.a[b]", "computed"),
        ("[a, -1]", "computed"),
        ("{ 1 = 1 }", "computed"),
        ("1.0", "computed"),
        ("!true", "computed"),
    ] {
        assert_eq!(literal(&parsed(source)), expected, "{source}");
    }
}

#[test]
fn json_is_written_out_in_native_syntax() {
    let json = r#"{"a": {"k\"": ["x\\\n${f(\"}\")}$${", "${module.a}", 1.5, null]}}"#;
    let file = body("a.json", json.as_bytes(), &Wanted::FILE.all_attributes()).unwrap();
    let expr = file.get("a").unwrap();
    assert_eq!(
        expr.source(),
        r#"{ "k\"" = ["x\\\n${f("}")}$${", "${module.a}", 1.5, null] }"#
    );
    assert_eq!(
        literal(expr),
        "{k\"=[computed reference:module.a computed null]}"
    );
}

#[test]
fn a_closing_parenthesis_can_follow_a_heredoc() {
    assert_eq!(
        parsed("a ? b : <<EOT\nc\nEOT\r").source(),
        "a ? b : <<EOT\nc\nEOT\n"
    );
    assert_eq!(parsed(r#""<<EOT""#).source(), r#""<<EOT""#);
}

#[test]
fn an_instance_of_a_module_splits_into_label_and_key() {
    let split = |expr: Expr| {
        expr.module_instance()
            .map(|(label, key)| format!("{label} {}", key.source()))
    };
    assert_eq!(split(parsed("module.a[ f(b[0]) ]")).unwrap(), "a f(b[0])");
    assert_eq!(split(Expr::template("${module.a.0}")).unwrap(), "a 0");
    for other in ["module.a", "module.a[0].b", "local.a[0]", "module.a[*]"] {
        assert_eq!(split(parsed(other)), None, "{other}");
    }
}

#[test]
fn both_syntaxes_give_the_same_nested_blocks() {
    const WANTED: Wanted = Wanted::FILE.attributes(&["inputs"]).blocks(&[
        Wanted::block("resource", 2).blocks(&[Wanted::block("lifecycle", 0).all_attributes()]),
        Wanted::block("include", 0).attributes(&["path"]),
        Wanted::block("include", 1).attributes(&["path"]),
    ]);
    fn outline(block: &Block) -> String {
        let names = block.attributes.iter().map(|(name, _)| name.to_string());
        let inside: Vec<_> = names.chain(block.blocks.iter().map(outline)).collect();
        format!(
            "{}:{}:{}({})",
            block.kind,
            block.label,
            block.second_label,
            inside.join(" ")
        )
    }
    let native = "inputs = 1\nother = 2\nresource \"a\" b {\n lifecycle { x = 1 }\n y {}\n}\n\
        include { path = 1 }\ninclude c { path = 1 }\n";
    let json = r#"{"inputs": 1, "other": 2, "resource": {"a": [{"b": {"lifecycle": {"x": 1, "//": 0}}}]},
        "include": {"path": 1}, "include": {"c": {"path": 1}}}"#;
    for (name, text) in [("a.hcl", native), ("a.hcl.json", json)] {
        assert_eq!(
            outline(&body(name, text.as_bytes(), &WANTED).unwrap()),
            "::(inputs resource:a:b(lifecycle::(x)) include::(path) include:c:(path))"
        );
    }
}

/// In parentheses, a list goes to the parser.
#[test]
fn a_short_list_reads_as_the_parser_reads_it() {
    let pieces = [
        "\"a\"", "\"b,c\"", "\"\"", "\"", ",", ",", " ", "]", "[", "\"${a}\"", "\"\\n\"", "a",
    ];
    let (mut random, mut lists) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let inside: String = (0..random.usize(..5))
            .map(|_| random.choice(pieces).unwrap())
            .collect();
        let [bare, wrapped] = [format!("[{inside}]"), format!("([{inside}])")]
            .map(|source| literal(&parsed(&source)));
        assert_eq!(bare, wrapped, "[{inside}]");
        lists += usize::from(bare.contains("text:"));
    }
    assert!(lists > 100, "{lists}");
}

#[test]
fn a_repeated_argument_is_found_among_few_and_among_many() {
    for count in 1..30 {
        let names = (0..count).map(|number| format!("a{number} = 1\n"));
        let text = names.collect::<Vec<_>>().concat();
        let read = |text: &str| body("a.hcl", text.as_bytes(), &Wanted::FILE.all_attributes());
        assert_eq!(read(&text).unwrap().attributes.len(), count);
        let problem = read(&format!("{text}a0 = 2\n")).unwrap_err();
        assert_eq!(problem.message, "`a0` is set twice in one block");
    }
}

#[test]
fn what_is_read_without_the_parser_is_what_the_parser_gives() {
    let pieces = [
        "f(", ")", "[", "]", ",", " ", "\"a\"", "\"", "a", ".", "true", "null",
    ];
    let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
    let sources = (0..50_000).map(|round| {
        let chosen = (0..=round % 6).map(|_| pieces[random.usize(..pieces.len())]);
        chosen.collect::<String>()
    });
    let usual = [
        r#"["a", "b"]"#,
        r#"f(g(["a"]))"#,
        r#"f("a") + g("b")"#,
        r#"["a,", "b"]"#,
    ];
    for source in sources.chain(usual.map(String::from)) {
        if let Some(term) = super::lower::plain(&source) {
            let parsed = super::parse::expression(&source, super::lower::term).unwrap();
            assert_eq!(format!("{term:?}"), format!("{parsed:?}"), "{source}");
            compared += usize::from(source.contains(['(', '[']));
        }
    }
    assert!(compared > 100, "{compared}");
}
