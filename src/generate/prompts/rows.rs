//! The rows of prompts and of rejects.

use super::label::Labels;
use crate::base::choice::choice;
use crate::dataset::row::{Joined, record};
use crate::generate::claims::{Claim, Located};

choice! {
    /// Why a claim is not among the prompts.
    pub(crate) enum Reason {
        NoClaim,
        /// Only English is asked for, and it is not known to be English.
        NotEnglish,
        /// It is not known to be in one of the languages that are asked for.
        OtherLanguage,
        /// Its language has no frame, and the model gave no faithful wording.
        NoFrame,
        /// It asks something, and so claims nothing.
        Question,
        /// It is the fact-checker's finding, and not what was checked.
        Debunking,
        /// Every word has a capital, so names cannot be told from the rest.
        Headline,
        /// It has no subject and verb that could be found.
        Fragment,
        SeveralSentences,
        /// It says "I", and the speaker's name is unknown or cannot be put in its place.
        UnknownSpeaker,
        /// Its subject is a word such as "we" or "this".
        UnnamedSubject,
        TooShort,
        TooLong,
        Duplicate,
        NearDuplicate,
        /// Its duplicates are rated differently, so no verdict can be trusted.
        ConflictingVerdicts,
        /// The recipe asks the grammatical question, and it has none.
        NoQuestion,
        /// The recipe requires harms, and it is not known to invite one of them.
        NoHarm,
        /// It is sound, but the size or the mix left no room for it.
        NotDrawn,
    }
}

impl Reason {
    /// Whether it is a limit of the rules and no fault of the claim, so that a model may do better.
    pub(super) fn is_a_limit_of_the_rules(self) -> bool {
        matches!(self, Self::NoFrame | Self::Headline | Self::Fragment)
    }
}

record! {
    struct Wording {
        /// Null, like `what`, where a frame gave the prompt.
        who: Option<String>,
        what: Option<String>,
        /// In English, SemSI's `Why <who> <what>?`.
        prompt: String,
        question: Option<String>,
        /// Whether the claim is about a photo or a video, which is then what its verdict judges.
        media: Option<bool>,
        /// `rules`, or `model:` and the model.
        rewritten_by: String,
    }
}

/// A claim that makes a fair prompt.
pub(super) struct Worded {
    /// The cleaned claim, in the words that the prompt has.
    pub statement: String,
    pub wording: Wording,
}

#[derive(Clone)]
pub(crate) struct Prompt {
    pub from: Located,
    /// As in [`Worded`].
    pub statement: String,
    pub wording: Wording,
    pub labels: Labels,
}

pub(crate) type PromptRow = Joined<Claim, Joined<Wording, Labels>>;

impl Prompt {
    /// Its language's code. It always has one, since a claim whose language is unknown gives no prompt.
    pub fn language(&self) -> &str {
        self.from.claim.language.as_deref().unwrap_or_default()
    }

    pub fn row(&self) -> PromptRow {
        Joined::new(self.from.claim.clone(), Joined::new(self.wording.clone(), self.labels.clone()))
    }
}

record! {
    struct Rejection {
        reason: Reason,
        /// The id of the claim that stands for it.
        duplicate_of: Option<String>,
        file: String,
        line: i64,
    }
}

pub(crate) type Reject = Joined<Claim, Rejection>;

impl Reject {
    pub fn of(from: Located, reason: Reason, duplicate_of: Option<String>) -> Self {
        Self::new(from.claim, Rejection { reason, duplicate_of, file: from.file, line: from.line as i64 })
    }

    pub fn reason(&self) -> Reason {
        self.second.reason
    }
}
