//! Random valid configurations, full of text that looks like syntax.

use fastrand::Rng;

use crate::samples::pick;

const DECOY: &str = "module \"decoy\" {\n  source = \"git::https://NETWORK_MODULE\"\n}";
const NOISE: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "#",
    "//",
    "/* ",
    "<<EOT",
    "=",
    "'",
    "é🦀",
    " ",
    "$ ",
    "% ",
    "source = 1",
    "uks",
];
const NAMES: &[&str] = &[
    "source",
    "name",
    "count",
    "alias",
    "from",
    "to",
    "address_space",
    "sources",
    "my-source",
    "module",
    "é",
];

pub struct Generator(pub Rng);

impl Generator {
    pub fn file(&mut self) -> String {
        let text = self.several(6, |this| {
            let (kind, labels) = pick(
                &mut this.0,
                &[
                    ("module", 1),
                    ("module", 1),
                    ("provider", 1),
                    ("moved", 0),
                    ("modules", 2),
                ],
            );
            this.filler() + &this.block(kind, labels, 3)
        });
        if self.0.bool() {
            text.replace('\n', "\r\n")
        } else {
            text
        }
    }

    fn block(&mut self, kind: &str, labels: usize, depth: usize) -> String {
        let label = |this: &mut Self| {
            [
                this.gap(),
                pick(&mut this.0, &[" a", "\"b-1\"", "\"é {\"", " module"]),
            ]
            .concat()
        };
        let header = [
            kind.to_owned(),
            (0..labels).map(|_| label(self)).collect(),
            self.gap().to_owned(),
        ]
        .concat();
        let mut names = NAMES.to_vec();
        self.0.shuffle(&mut names);
        let body = match self.0.u8(..8) {
            0 => String::new(),
            1 => format!(" {} = {} ", names[0], self.expression(1)),
            _ => {
                let items = self.several(6, |this| match (this.0.u8(..6), names.pop().unwrap()) {
                    (0, _) if depth > 0 => this.block("module", 1, depth - 1),
                    (1, name) => format!("{name} = {}", this.heredoc(depth)),
                    (_, name) => {
                        format!(
                            "{name}{}={}{}{}",
                            this.gap(),
                            this.gap(),
                            this.expression(depth),
                            this.line_end()
                        )
                    }
                });
                [self.line_end(), self.filler(), items].concat()
            }
        };
        format!("{header}{{{body}}}{}", self.line_end())
    }

    fn expression(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.0.bool()) else {
            let atoms = [
                "true",
                "false",
                "null",
                "7",
                "1.5",
                "2e3",
                "var.a",
                "module.b[0].c",
                "module.b[\"}\"]",
                "a[*].b",
            ];
            return if self.0.bool() {
                pick(&mut self.0, &atoms).to_owned()
            } else {
                format!("\"{}\"", self.text())
            };
        };
        let (a, b) = (self.expression(depth), self.expression(depth));
        match self.0.u8(..11) {
            0 => format!("[{a}, {b}]"),
            1 => format!("[{}{a},{}{b},\n]", self.filler(), self.line_end()),
            2 => format!("{{ source = {a}, \"b\" : {b} }}"),
            3 => format!(
                "{{\nsource = {a}{}{}module = {b}\n}}",
                self.line_end(),
                self.filler()
            ),
            4 => format!("({}{a}\n)", self.filler()),
            5 => format!("f({}, {a})", self.heredoc(depth)),
            6 => format!(
                "({a}) {} ({b})",
                pick(
                    &mut self.0,
                    &["==", "!=", "<", "<=", ">=", "/", "*", "%", "&&"]
                )
            ),
            7 => format!("a ? ({a}) : ({b})"),
            8 => format!("[for k in ({a}) : ({b}) if k < 1]"),
            9 => format!("\"{}${{ {a} }}{}\"", self.text(), self.text()),
            _ => format!("\"%{{ if {a} }}{}%{{~ endif ~}}\"", self.text()),
        }
    }

    fn heredoc(&mut self, depth: usize) -> String {
        // The parser runs past the end of an empty heredoc.
        let lines = self.noise()
            + "a\n"
            + &self.several(4, |this| match this.0.u8(..5) {
                0 => format!("{DECOY}\n"),
                1 => format!("${{ {} }}\n", this.expression(depth)),
                2 => pick(
                    &mut this.0,
                    &["EOT2\n", "not EOT\n", "\"\\\n", "$${\n", "\n"],
                )
                .to_owned(),
                _ => this.noise() + "\n",
            });
        if self.0.bool() {
            format!("<<EOT\n{lines}EOT\n")
        } else {
            format!("<<-EOT\n{lines}  EOT\n")
        }
    }

    /// The inside of a quoted string that interpolates nothing.
    fn text(&mut self) -> String {
        let escapes = [
            "\\\"",
            "\\\\",
            "\\n",
            "\\t",
            "\\u00e9",
            "\\U0001F980",
            "$${",
            "%%{",
        ];
        self.several(4, |this| {
            let pieces = if this.0.bool() { NOISE } else { &escapes };
            pick(&mut this.0, pieces).to_owned()
        })
    }

    fn noise(&mut self) -> String {
        self.several(4, |this| pick(&mut this.0, NOISE).to_owned())
    }

    fn gap(&mut self) -> &'static str {
        pick(&mut self.0, &["", " ", " ", "\t", " /* \" { */ "])
    }

    fn line_end(&mut self) -> String {
        match self.0.u8(..4) {
            0 => format!(" # \"{}\n", self.noise()),
            1 => format!(" // {}\n", self.noise()),
            _ => "\n".to_owned(),
        }
    }

    fn filler(&mut self) -> String {
        if self.0.u8(..4) == 0 {
            format!("/*\n{DECOY}\n{} **/\n", self.noise())
        } else {
            self.line_end()
        }
    }

    fn several(&mut self, most: usize, mut one: impl FnMut(&mut Self) -> String) -> String {
        (0..self.0.usize(..=most)).map(|_| one(self)).collect()
    }
}
