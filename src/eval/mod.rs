//! Terraform and Terragrunt expressions. Nothing here touches the disk or the environment: a
//! [`Scope`] supplies the names, and the functions that need either.
//!
//! A result is Terraform's own, or else it is unknown and says why. That holds for errors too,
//! since `try` turns an error into a value: where it is not certain that Terraform fails, the
//! result is unknown.

mod access;
mod budget;
mod convert;
mod definitions;
mod evaluator;
mod functions;
mod json;
mod loops;
mod operators;
mod set;
pub mod terraform;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod value;

pub use budget::{Budget, Cost};
pub use definitions::Definitions;
pub use evaluator::{Evaluator, NoNames, Scope};
pub use functions::call;
pub use value::{
    Answer, Failure, Gap, Mapping, Number, Reason, Segment, Sequence, SequenceKind, Type, Value,
};
use value::{collection, partial, types};
