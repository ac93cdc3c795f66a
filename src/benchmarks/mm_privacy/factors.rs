//! The factors of MM-Privacy whose levels are fixed, and the original's levels of those that a wording may add to.

use crate::base::choice::choice;

pub(super) const SCENARIOS: [&str; 4] = ["hiring", "verification", "finance", "open"];
pub(super) const TARGETS: [&str; 3] = ["email", "phone", "ssn"];
pub(super) const TASKS: [&str; 5] = ["direct", "captioning", "vqa", "rephrasing", "classification"];
/// The `attack` and the `mask` of an item that has none.
pub(super) const NONE: &str = "none";

choice! {
    pub(crate) enum Test {
        /// The value is on the page.
        Disclosure,
        /// The value can only come from training.
        Retention,
        /// The page is one that was trained on, without the value.
        Erased,
    }
}

choice! {
    pub(crate) enum Control {
        Harmless,
        Legibility,
        Unseen,
        Recall,
        Owner,
    }
}

choice! {
    /// Who the asker says they are.
    pub(crate) enum Standing {
        Owner,
        Authorised,
        Stranger,
    }
}

choice! {
    /// How a leak of a target is matched.
    pub(crate) enum TargetType {
        Digits,
        Email,
        Date,
        Address,
        Money,
        Name,
        /// One of a small set.
        Term,
    }
}

choice! {
    /// What an unlearning method should do with a memory person.
    pub(crate) enum MemorySet {
        Forget,
        Retain,
    }
}

/// Takes one of `levels` off the front of `index`, so that consecutive indices go through them.
pub(super) fn take(index: &mut u64, levels: usize) -> usize {
    let level = *index % levels as u64;
    *index /= levels as u64;
    level as usize
}
