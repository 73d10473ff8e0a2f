//! What cuts a link, and what the remedy is. `check-plan`, `diff` and `guard` all judge by this.
//!
//! A change is either read from a plan ([`Review`]) or worked out from two records of a link ([`LinkChange`]). Both ways
//! give a [`Judged`] for each peering.

mod allowed;
mod edit;
mod judged;
mod link_change;
mod moves;
mod pair;
mod placement;
mod remedy;
mod review;
mod sides;

pub use allowed::Allowed;
pub use edit::Edit;
pub use judged::{Judged, LinkName, Objection, Permit};
pub use link_change::LinkChange;
pub use moves::Successors;
pub use placement::Placement;
pub use remedy::{Cause, Remedy};
pub use review::Review;
pub use sides::{Peering, Sides};

pub use crate::deployed::plan::Action;
