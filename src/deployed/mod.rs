//! What Azure and Terraform have: dumps and plans, and how the model's links match them.

pub mod attributes;
pub mod dump;
mod matching;
pub mod plan;
mod raw;
mod service;
pub mod state;
mod table;
mod vnet;

pub use matching::{Defect, MatchedLink, MatchedUnit, Matching, Obstacle, UnknownLinks};
pub use service::AzureService;
pub use vnet::{ClassicPeering, Deployed, DeployedPeering, DeployedVnet};
