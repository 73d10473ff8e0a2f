//! What `lint` reports, a file for each format.

pub mod github;
pub mod json;
mod repository;
pub mod sarif;
pub mod text;

pub use repository::RepositoryPaths;
