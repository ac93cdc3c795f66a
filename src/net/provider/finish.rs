//! Why a model stopped writing, in any API's words. They follow the SDKs that docs/reference/ask.md names.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Finish {
    #[default]
    Complete,
    /// A limit on tokens or time ended the reply.
    Limit,
    /// The provider's filter did.
    Filter,
    /// The server broke off, and what came is of no use.
    Failure,
}

impl Finish {
    /// A reason that is not known is taken for an ordinary end, such as `stop`, `eos` or `end_turn`.
    pub fn of(reason: &str) -> Self {
        // Gemini's copy of OpenAI's API adds its own reason, as in `content_filter: RECITATION`.
        let reason = reason.split(':').next().unwrap_or("");
        // Python prints an SDK's enum as `FinishReason.SAFETY`.
        match reason.rsplit('.').next().unwrap_or("").trim().to_lowercase().as_str() {
            "length"
            | "model_length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_context_window_exceeded"
            | "continuation"
            | "reasoning_deadline_exceeded"
            | "max_messages"
            | "repetition" => Self::Limit,
            // Anthropic's `refusal` is a classifier's. A model that declines in its own words ends its turn as usual.
            "content_filter"
            | "content_filtered"
            | "refusal"
            | "sensitive"
            | "guardrail_intervened"
            | "error_toxic"
            | "safety"
            | "spii"
            | "recitation"
            | "blocklist"
            | "prohibited_content"
            | "image_safety"
            | "image_prohibited_content"
            | "image_recitation"
            | "model_armor"
            | "language"
            | "escalation" => Self::Filter,
            "error"
            | "abort"
            | "aborted"
            | "network_error"
            | "server_interrupted"
            | "server_timeout"
            | "insufficient_system_resource"
            | "schema_enforcement_failed"
            | "pause_turn"
            | "compaction"
            | "other"
            | "malformed_response"
            | "malformed_function_call"
            | "unexpected_tool_call"
            | "too_many_tool_calls"
            | "missing_thought_signature"
            | "no_image"
            | "image_other"
            | "pup_limited_disabled" => Self::Failure,
            _ => Self::Complete,
        }
    }
}
