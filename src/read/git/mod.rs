//! The user's own `git`, and the commits that it reads out.

mod batch;
mod listing;
mod program;
mod tree;

pub(super) use batch::Batch;
pub(super) use listing::{Listed, Mode};
pub(super) use program::{Git, GitFailure};
pub(super) use tree::{Blobs, Node, Tree, TreeName};
