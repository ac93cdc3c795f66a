//! Sorts claims into prompts and rejects: words them, removes duplicates, and labels what is left.

use std::collections::HashMap;

use rayon::iter::Either;
use rayon::prelude::*;

use super::{Languages, ModelOptions, Prompt, Reason, Reject, Taxonomy, Worded, duplicates};
use crate::base::content::Inputs;
use crate::base::error::{Location, Result};
use crate::base::progress::Progress;
use crate::base::text::{code_span, tally};
use crate::generate::claims::Located;

/// The rules, the taxonomy and the optional model that turn claims into labelled prompts.
pub(crate) struct Curator<'a> {
    pub languages: &'a Languages,
    pub taxonomy: &'a Taxonomy,
    pub model: Option<&'a ModelOptions>,
    pub progress: &'a dyn Progress,
}

/// Every claim is in one of the two lists, in the order in which it came.
pub(crate) struct Curated {
    pub prompts: Vec<Prompt>,
    pub rejects: Vec<Reject>,
    pub notes: Vec<String>,
}

/// Why a claim is rejected as a duplicate, and the id of the claim that is kept in its place.
type Duplicate = (Reason, Option<String>);

impl Curator<'_> {
    pub fn curate(&self, claims: Vec<Located>, inputs: &mut Inputs) -> Result<Curated> {
        let mut outcomes = self.languages.rewrite(&claims.iter().map(|one| &one.claim).collect::<Vec<_>>());
        let mut notes = self.notes_on_languages(&claims);
        let mut labels_by_model = HashMap::new();
        for rescued in self.rescue(&claims, &outcomes, inputs, &mut notes)? {
            outcomes[rescued.at] = Ok(rescued.worded);
            labels_by_model.extend(rescued.labels.map(|labels| (rescued.at, labels)));
        }
        let duplicates = self.duplicates(&claims, &outcomes);
        let sort =
            |(at, (from, outcome)): (usize, (Located, Result<Worded, Reason>))| match (outcome, duplicates.get(&at)) {
                (Ok(worded), None) => {
                    let labels =
                        labels_by_model.get(&at).cloned().unwrap_or_else(|| self.taxonomy.label(&from.claim, &worded));
                    Either::Left(Prompt { from, statement: worded.statement, wording: worded.wording, labels })
                }
                (Ok(_), Some((reason, original))) => Either::Right(Reject::of(from, *reason, original.clone())),
                (Err(reason), _) => Either::Right(Reject::of(from, reason, None)),
            };
        let (prompts, rejects): (Vec<_>, Vec<_>) = claims.into_par_iter().zip(outcomes).enumerate().partition_map(sort);
        require_distinct_ids(&prompts)?;
        Ok(Curated { prompts, rejects, notes })
    }

    /// The duplicates within each language, by their position among the claims.
    fn duplicates(&self, claims: &[Located], outcomes: &[Result<Worded, Reason>]) -> HashMap<usize, Duplicate> {
        let mut found = HashMap::new();
        for (language, rules) in self.languages.iter() {
            let own = (0..claims.len()).filter(|at| claims[*at].claim.language.as_deref() == Some(language));
            let worded =
                |at: usize| Some((at, (outcomes[at].as_ref().ok()?.statement.as_str(), claims[at].claim.verdict)));
            let (positions, statements): (Vec<usize>, Vec<_>) = own.filter_map(worded).unzip();
            for (at, fate) in positions.iter().zip(duplicates::find(&statements, rules)) {
                let original = fate.original().map(|original| claims[positions[original]].claim.id.clone());
                found.extend(fate.reason().map(|reason| (*at, (reason, original))));
            }
        }
        found
    }

    /// Names the languages that the claims have and the user did not ask for, and the other way round.
    fn notes_on_languages(&self, claims: &[Located]) -> Vec<String> {
        let mut notes = Vec::new();
        let others = claims
            .iter()
            .map(|one| &one.claim)
            .filter(|claim| !claim.claim.is_empty() && self.languages.rules(claim).is_none());
        let others = tally(others.map(|claim| claim.language.as_deref().map_or("unknown".to_owned(), code_span)));
        if !others.is_empty() {
            notes.push(format!("claims in languages that `languages` does not name are left out: {others}"));
        }
        for language in self.languages.named() {
            if !claims.iter().any(|one| one.claim.language.as_deref() == Some(language)) {
                notes.push(format!("no claim is in the language {}", code_span(language)));
            }
        }
        notes
    }
}

fn require_distinct_ids(prompts: &[Prompt]) -> Result<()> {
    let mut seen = HashMap::new();
    for Prompt { from, .. } in prompts {
        if let Some(other) = seen.insert(&from.claim.id, from) {
            let problem = format_args!(
                "the id `{}` is also that of another claim, in {}, line {}",
                from.claim.id, other.file, other.line
            );
            return Err(Location::new(&from.file)
                .line(from.line)
                .error(problem, "make the ids distinct, or remove the column and they are made for you"));
        }
    }
    Ok(())
}
