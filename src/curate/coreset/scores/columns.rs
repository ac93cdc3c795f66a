//! Tells from a table's column names which hold scores, and whether they are models or one model's metrics.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::base::text::words;
use crate::curate::vocabulary::builtin_vocabulary;

/// `content/vocabularies/score-columns.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Vocabulary {
    not_scores: Vec<String>,
    metrics: Vec<String>,
}

struct Names {
    not_scores: Regex,
    metrics: Regex,
}

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let vocabulary: Vocabulary = builtin_vocabulary("score-columns");
    let any = |list: &[String]| Regex::new(&format!("^(?:{})$", list.join("|"))).expect("the patterns are built in");
    Names { not_scores: any(&vocabulary.not_scores), metrics: any(&vocabulary.metrics) }
});

/// Whether a column of numbers with this name may hold scores, as `n_tokens` and `target` do not.
pub(super) fn may_be_score(header: &str) -> bool {
    !NAMES.not_scores.is_match(&words(header))
}

/// The metrics among `numeric`, if a table with no column of models holds one model's scores; `None` if it is wide.
///
/// `numeric` are the columns that may be scores, and `headers` are all. `listed` is the first cell of the column
/// `metrics`, in which lm-evaluation-harness lists them.
pub(super) fn metrics_of_one_model<'a>(numeric: &[&'a str], headers: &[String], listed: &str) -> Option<Vec<&'a str>> {
    let those = |test: &dyn Fn(&str) -> bool| numeric.iter().copied().filter(|name| test(name)).collect::<Vec<_>>();
    let listed: Vec<String> = serde_json::from_str(listed).unwrap_or_default();
    if listed.iter().any(|metric| headers.contains(metric)) {
        return Some(those(&|name| listed.iter().any(|metric| metric == name)));
    }
    let known = those(&|name| NAMES.metrics.is_match(&words(name)));
    let has = |name: &str| headers.iter().any(|header| header == name);
    let is_harness_log = has("doc_id") && (has("filter") || has("filtered_resps"));
    (is_harness_log || 2 * known.len() > numeric.len()).then_some(known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_targets_are_no_scores_but_models_with_such_words_are() {
        let others = ["n_tokens", "Completion Tokens", "target", "latency_ms", "Unnamed: 0", "__index_level_0__", ""];
        assert_eq!(others.into_iter().find(|name| may_be_score(name)), None);
        let scores = ["time-llm-7b", "01-ai/Yi-34B-200K", "tokens-lm", "exact_match", "模型"];
        assert_eq!(scores.into_iter().find(|name| !may_be_score(name)), None);
    }

    #[test]
    fn a_table_is_one_models_if_it_lists_its_metrics_or_mostly_has_known_ones() {
        let of = |numeric: &[&'static str], listed| {
            let headers: Vec<String> = numeric.iter().map(ToString::to_string).collect();
            metrics_of_one_model(numeric, &headers, listed)
        };
        assert_eq!(of(&["acc", "acc_norm", "year"], ""), Some(vec!["acc", "acc_norm"]));
        assert_eq!(of(&["own", "year"], r#"["own"]"#), Some(vec!["own"]));
        assert_eq!(of(&["gpt-4", "llama", "score"], ""), None);
    }
}
