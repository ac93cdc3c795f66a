//! Puts items to a model, scores its responses, and checks the judge. It reads datasets and never a generator, and
//! knows a benchmark only as a [`scorer::Scoring`]. Imports `dataset`, `net` and `base`.

mod agreement;
mod ask;
mod batch_id;
pub(crate) mod items;
pub(crate) mod judge;
pub(crate) mod metric;
pub(crate) mod response;
pub(crate) mod score;
pub(crate) mod scorer;
pub(crate) mod stats;
pub(crate) mod verdict;

pub use agreement::{Agreement, AgreementOptions, Measure, agreement};
pub use ask::{AskOptions, Asked, BatchFiles, Reply, Request, ask, ask_function, write_batch, write_responses};
pub use items::Source;
pub use judge::JudgeOptions;
pub use score::{Figure, ScoreOptions, Scores, SheetOptions, SummaryOptions, Twin};
