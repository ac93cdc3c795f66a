//! The column `messages` of a benchmark's items: the conversation that comes before an item's prompt.

use crate::dataset::row::record;
use crate::net::provider::Role;

record! {
    /// One turn of the conversation.
    struct Message {
        role: Role,
        content: String,
    }
}

impl Message {
    pub(super) fn new(role: Role, content: String) -> Self {
        Self { role, content }
    }
}
