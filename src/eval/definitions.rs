use std::cell::RefCell;

use foldhash::HashMap;

use super::{Answer, Value};

/// The values of named definitions such as locals, each worked out when it is first needed.
#[derive(Debug)]
pub struct Definitions<T = Value>(RefCell<HashMap<Box<str>, Option<T>>>);

impl<T> Default for Definitions<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Definitions<T> {
    /// Runs `work` once for a name. It may ask for other names, and gets `None` for one that is
    /// still being worked out.
    pub fn get(&self, name: &str, work: impl FnOnce() -> T) -> Option<T> {
        if let Some(known) = self.0.borrow().get(name) {
            return known.clone();
        }
        self.0.borrow_mut().insert(name.into(), None);
        let value = work();
        if let Some(slot) = self.0.borrow_mut().get_mut(name) {
            *slot = Some(value.clone());
        }
        Some(value)
    }
}

impl Definitions {
    /// The value of `ROOT.NAME`. One that fails or depends on itself is unknown, since a `try`
    /// around a reference does not catch what goes wrong in the definition.
    pub fn value(&self, root: &str, name: &str, work: impl FnOnce() -> Answer) -> Value {
        self.get(name, || work().unwrap_or_else(Value::from))
            .unwrap_or_else(|| Value::unknown(format!("`{root}.{name}` depends on itself")))
    }
}
