//! The model, or a plan, against what is deployed. Nothing here touches the disk.

pub mod adopt;
pub mod drift;
mod finder;
mod matching;
pub mod plan;

pub use matching::{Matching, Obstacle};
