//! Makes an estate a git repository.

use std::process::Command;

use super::Estate;

impl Estate {
    /// Runs git here, apart from the user's settings and from any repository that the tests run in.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut command = Command::new("git");
        command
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_ALLOW_PROTOCOL", "file")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(["-c", "maintenance.auto=false"])
            .args(args)
            .current_dir(self.path(""));
        let run = self.finish(&mut command, b"").exits(0);
        run.stdout.trim_end().to_owned()
    }

    /// Commits everything. The first commit starts the branch `main`.
    pub fn commit(&self) {
        if !self.has(".git") {
            self.git(&["init", "--initial-branch=main"]);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=change"]);
    }
}
