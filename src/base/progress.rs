//! How a long job reports its progress.

use super::error::{Error, Result};

/// Hears how far a job has come. Calls may come from any thread; `()` ignores them.
pub trait Progress: Sync {
    /// The job, or its next stage, will make `rows` rows. A crawl cannot know how many, and gives 0.
    fn start(&self, rows: u64) {
        let _ = rows;
    }

    /// `rows` more are done.
    fn advance(&self, rows: u64) {
        let _ = rows;
    }

    /// Why the job may seem to stand still, such as a wait that a server has asked for.
    fn note(&self, text: &str) {
        let _ = text;
    }

    /// Whether the user wants the job to end early. [`ask`](crate::ask) then starts no more requests, and
    /// returns once those under way are recorded. A build or an export fails with [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

/// Reports that `rows` more are done, and fails if the job is to stop there.
pub(crate) fn advance_unless_cancelled(progress: &dyn Progress, rows: u64) -> Result<()> {
    progress.advance(rows);
    if progress.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}
