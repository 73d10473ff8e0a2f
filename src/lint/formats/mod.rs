//! What `lint` reports, a file for each format.

pub mod github;
pub mod json;
pub mod sarif;
pub mod text;
