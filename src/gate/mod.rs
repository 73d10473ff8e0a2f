//! The commands that stop a change before it reaches Azure.

pub mod check_plan;
pub mod guard;
mod report;
