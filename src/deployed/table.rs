//! Records in the order of a VNet's ID. A map would hold each ID twice, and a dump may have a
//! million.

use crate::azure::VnetId;

/// A record that is looked up by a VNet.
pub trait ByVnet {
    fn key(&self) -> &VnetId;
}

/// The reader appends to it freely, and sorts it before anything is looked up.
pub struct VnetTable<T>(pub(super) Vec<T>);

impl<T> Default for VnetTable<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: ByVnet> VnetTable<T> {
    pub fn get(&self, id: &VnetId) -> Option<&T> {
        self.position(id).map(|index| &self.0[index])
    }

    /// Where a record comes in [`Self::values`].
    pub fn position(&self, id: &VnetId) -> Option<usize> {
        self.0.binary_search_by(|record| record.key().cmp(id)).ok()
    }

    pub fn contains_key(&self, id: &VnetId) -> bool {
        self.position(id).is_some()
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
