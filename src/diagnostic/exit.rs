use std::process::ExitCode;

/// How a run ends. The variants are in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Usage,
    Failed,
    Findings,
    Differences,
    Done,
}

impl Exit {
    /// The outcome that wins when both apply.
    pub fn and(self, other: Self) -> Self {
        self.min(other)
    }

    /// `self` if `applies`, else [`Exit::Done`].
    pub fn when(self, applies: bool) -> Self {
        if applies { self } else { Self::Done }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Failed => 1,
            Exit::Findings => 2,
            Exit::Differences => 3,
            // EX_USAGE, because clap's own 2 would be read as bad overrides.
            Exit::Usage => 64,
        })
    }
}
