//! Reads the claims of a raw folder, in an order that does not depend on how the crawl went.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rayon::prelude::*;

use super::{Document, Findings, Reader, ReplyContent, Selectors};
use crate::base::content::{Inputs, sha256};
use crate::base::error::Result;
use crate::base::text::code_span;
use crate::generate::claims::raw::{Raw, Reply, Role};
use crate::generate::claims::source::Source;

pub(super) fn read(folder: &Path, reader: &Reader<'_>, findings: &mut Findings, inputs: &mut Inputs) -> Result<()> {
    let raw = Raw::read(folder)?;
    let replies = raw.current();
    let mut sources = BTreeMap::new();
    for reply in &replies {
        if !sources.contains_key(&reply.source) {
            let path = Some(raw.source_file(&reply.source)).filter(|path| path.is_file());
            sources.insert(&reply.source, path.map(|path| Source::parse(&inputs.read(&path)?)).transpose()?);
        }
    }
    let read = |reply: &Reply| {
        let named = reader.named.as_ref().or(sources[&reply.source].as_ref());
        let selectors = named.map_or(Selectors::Builtin(&reader.builtin), Selectors::Named);
        selectors.reply(reply, &raw.checked_body(reply)?)
    };
    let documents: Vec<ReplyContent> = replies.par_iter().map(read).collect::<Result<_>>()?;

    // A fact-check's own page outranks a list that quotes it, and a later reading an earlier one.
    let mut ranked: Vec<_> = replies.iter().zip(documents).collect();
    ranked.sort_by_key(|(reply, _)| reply.role == Role::Page);
    let (mut all, mut indices) = (Findings::default(), Vec::new());
    for (reply, document) in ranked {
        match document {
            ReplyContent::Read(document) => {
                // Only a page is expected to hold a claim, so a list that has no entry is not counted.
                if reply.role == Role::Page || document.empty > 0 || !document.found.is_empty() {
                    indices.extend(rating_indices(&document));
                    all.add(&reply.url, document);
                }
            }
            ReplyContent::PastLimit(error) | ReplyContent::InvalidJson(error) => {
                all.notes.push(format!("the reply from {} was left out ({})", code_span(&reply.url), error.problem()))
            }
        }
    }
    let distinct: BTreeMap<_, _> = all
        .found
        .into_iter()
        .zip(indices)
        .map(|((file, one), rating)| ((one.url.clone(), one.key(), rating), (file, one)))
        .collect();
    findings.found.extend(distinct.into_values());
    findings.pages_without += all.pages_without;
    findings.entries_without += all.entries_without;
    findings.notes.extend(all.notes);

    let mut contents: Vec<String> = replies.iter().map(|reply| format!("{} {:?}", reply.url, reply.sha256)).collect();
    contents.sort_unstable();
    inputs.0.insert(folder.display().to_string(), sha256(contents.join("\n").as_bytes()));
    Ok(())
}

/// For each claim, which of its ratings in this document it has, from 0. A page may rate one claim two ways.
fn rating_indices(document: &Document) -> Vec<usize> {
    let mut ratings: HashMap<String, HashMap<&str, usize>> = HashMap::new();
    let indices = document.found.iter().map(|one| {
        let known = ratings.entry(one.key()).or_default();
        let next = known.len();
        *known.entry(&one.rating).or_insert(next)
    });
    indices.collect()
}
