//! Objects in bulk, from one `git cat-file`. It gives them as they are stored, so no filter runs.

use std::{
    io::{self, BufRead, BufReader, Read, Take, Write},
    process::{Child, ChildStdin, ChildStdout, Stdio},
    thread,
};

use super::Git;

/// Every pipe holds this much, so a request of this size is written without waiting for git.
const PIPE_BYTES: usize = 512;
const BUFFER_BYTES: usize = 64 << 10;

type Answers = BufReader<ChildStdout>;

pub struct Batch {
    child: Child,
    requests: ChildStdin,
    answers: Answers,
}

impl Batch {
    pub fn start(git: &Git) -> io::Result<Self> {
        let mut child = git
            .command(&["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            child,
            requests,
            answers: BufReader::with_capacity(BUFFER_BYTES, answers),
        })
    }

    /// Hands each object's content to `take`, with its index in `ids`. The reader's limit is the
    /// object's size. An object that the repository lacks is skipped. After an error, every
    /// later call fails too.
    pub fn read(
        &mut self,
        ids: &[&str],
        mut take: impl FnMut(usize, &mut Take<&mut Answers>) -> io::Result<()>,
    ) -> io::Result<()> {
        let request: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        thread::scope(|scope| {
            let mut ask = || self.requests.write_all(request.as_bytes());
            if request.len() <= PIPE_BYTES {
                ask()?;
            } else {
                // If this fails, the answers end early, which is reported below.
                scope.spawn(ask);
            }
            let mut all = 0..ids.len();
            all.try_for_each(|index| answer(&mut self.answers, |content| take(index, content)))
                // Otherwise the thread above could wait for a git that waits for us.
                .inspect_err(|_| drop(self.child.kill()))
        })
    }
}

fn answer(
    answers: &mut Answers,
    take: impl FnOnce(&mut Take<&mut Answers>) -> io::Result<()>,
) -> io::Result<()> {
    let mut head = String::new();
    answers.read_line(&mut head)?;
    let last = head.split_ascii_whitespace().next_back();
    if last == Some("missing") {
        return Ok(());
    }
    let size = last.and_then(|size| size.parse().ok());
    let size = size.ok_or_else(|| io::Error::other("git could not read it"))?;
    let mut content = answers.by_ref().take(size);
    take(&mut content)?;
    io::copy(&mut content, &mut io::sink())?;
    // A line break follows each object, so this also fails if the content was cut short.
    answers.read_exact(&mut [0])
}

impl Drop for Batch {
    fn drop(&mut self) {
        // It only reads, and it may have ended already.
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
