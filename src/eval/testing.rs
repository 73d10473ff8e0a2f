//! What the evaluator's unit tests share.

use super::{Answer, Failure};
use crate::{
    diagnostic::{Located, Place},
    syntax::hcl::Expr,
};

pub fn located(source: &str) -> Located<Expr> {
    Located::new(Expr::parse(source), &Place::start_of("test.tf"))
}

/// JSON, or `?` and why something is unknown, or `!` and the error.
pub fn shown(answer: Answer) -> String {
    match answer.and_then(|value| value.to_json()) {
        Ok(json) => json,
        Err(Failure::Unknown(why)) => format!("? {}", why.text()),
        Err(Failure::Error(why)) => format!("! {}", why.text()),
    }
}
