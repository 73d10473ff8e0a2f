use super::{Diagnostic, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// What a lint rule found. Findings sort by place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub rule: Rule,
    pub severity: Severity,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Rule {
    pub fn error(self, diagnostic: Diagnostic) -> Finding {
        Finding {
            diagnostic,
            rule: self,
            severity: Severity::Error,
        }
    }

    pub fn warning(self, diagnostic: Diagnostic) -> Finding {
        Finding {
            diagnostic,
            rule: self,
            severity: Severity::Warning,
        }
    }
}
