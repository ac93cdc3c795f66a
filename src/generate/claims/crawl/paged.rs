//! Routes that come a page at a time: a listing, WordPress's REST API, or another API.
//!
//! Listings and WordPress put the newest first, so a crawl stops at a page that holds only what a finished
//! crawl saw. One that was cut short takes its pages from the folder, as long as the first is unchanged.

use std::collections::{BTreeSet, HashSet};

use chrono::{NaiveDate, TimeDelta};
use serde_json::Value;
use url::Url;

use super::fetch::now;
use super::links::{self, Link, with_parameter};
use super::walk::{Answer, Halt, Walk};
use crate::base::error::Result;
use crate::generate::claims::raw::{Reply, Role};
use crate::generate::claims::read::{Document, FetchedPage, Shape, fetched_page};
use crate::generate::claims::source::{Route, RouteKind};

/// How many pages in a row may hold nothing new, where a token says that there are more.
const MOST_KNOWN: usize = 50;

/// What one page of a route holds.
struct ListPage {
    /// Its claims and links, to compare with another's.
    items: BTreeSet<String>,
    links: Vec<Url>,
    dates: Vec<NaiveDate>,
    next: Option<Url>,
}

impl Walk<'_> {
    /// `first` is the first page, if that has been fetched.
    pub(super) fn paged(&mut self, route: &Route, mut first: Option<(Reply, bool)>) -> Result<(), Halt> {
        let (start, since) = (route.url.0.to_string(), self.hosts.options.since);
        let [finished, mut unfinished] = self.raw.lists(&start);
        unfinished.truncate(unfinished.len().saturating_sub(usize::from(first.is_some())));
        let mut settled = HashSet::new();
        for reply in finished.iter().filter(|_| route.kind != RouteKind::Api) {
            settled.extend(self.items(route, reply)?);
        }
        let mut url = match since.filter(|_| route.kind == RouteKind::Wordpress && first.is_none()) {
            Some(day) => {
                with_parameter(&route.url.0, "after", Some(&format!("{}T23:59:59", day.pred_opt().unwrap_or(day))))
            }
            None => route.url.0.clone(),
        };
        let (unsettled, mut resumes, mut met) = (self.unsettled, false, HashSet::new());
        let mut known_in_a_row = 0;
        for number in 1.. {
            // Page tokens expire, so only a reply from the last day is reused.
            let is_fresh = |reply: &&Reply| reply.url == url.as_str() && now() - reply.fetched < TimeDelta::days(1);
            let earlier = match unfinished.iter().rfind(is_fresh) {
                Some(earlier) if !self.items(route, earlier)?.is_empty() => Some(earlier),
                _ => None,
            };
            let (reply, is_new) = match first.take().or(earlier.filter(|_| resumes).map(|reply| (reply.clone(), false)))
            {
                Some(page) => page,
                None => match self.ask(&url, Role::List)? {
                    Answer::Fetched { reply, is_new } => (*reply, is_new),
                    Answer::Absent(400 | 404) if number > 1 && route.token.is_none() && route.next.is_none() => break,
                    Answer::Absent(status) => {
                        let why = format!("addresses with status {status}");
                        if number > 1 {
                            self.gap(why, url.as_str())
                        } else {
                            self.miss(why, url.as_str())
                        }
                        return Ok(());
                    }
                    Answer::Missed => return Ok(()),
                },
            };
            let document = self.harvest(&reply, is_new)?;
            let mut current = self.list_page(route, &reply, &document)?;
            if let Some(earlier) = earlier.filter(|_| number == 1) {
                resumes = self.items(route, earlier)? == current.items;
            }
            // A numbered listing ends in an empty page, and an API in an empty list.
            let is_json = self.raw.body(&reply).is_some_and(|path| {
                Shape::of(&path).is_ok_and(|shape| matches!(shape, Shape::Feed | Shape::OtherJson))
            });
            let may_be_empty =
                if route.kind == RouteKind::Listing { route.next.is_none() } else { is_json && document.broken == 0 };
            if current.items.is_empty() && number > 1 && !may_be_empty {
                self.gap("pages of a list that hold no entry", url.as_str());
                return Ok(());
            }
            for url in current.links {
                let page = self.visit(&Link { url, date: None })?;
                current.dates.extend(page.iter().flat_map(|(_, document)| &document.found).filter_map(|one| one.date));
            }
            let was_followed =
                finished.iter().any(|reply| current.next.as_ref().is_some_and(|next| next.as_str() == reply.url));
            // `met` ends the walk on a server that ignores the page's number, and gives the same page for ever.
            let is_known =
                current.items.iter().all(|item| (was_followed && settled.contains(item)) || met.contains(item));
            let is_old = route.kind != RouteKind::Api
                && !current.dates.is_empty()
                && current.dates.iter().all(|date| Some(*date) < since);
            met.extend(current.items);
            known_in_a_row = if is_known { known_in_a_row + 1 } else { 0 };
            if known_in_a_row == MOST_KNOWN {
                self.gap("lists that give new tokens and no new entry", url.as_str());
                return Ok(());
            }
            match current.next {
                Some(next) if !is_old && (!is_known || route.token.is_some()) && self.is_first(&next) => url = next,
                _ => break,
            }
        }
        if self.unsettled == unsettled && since.is_none() {
            self.raw.finish(&start)?;
        }
        Ok(())
    }

    fn items(&mut self, route: &Route, reply: &Reply) -> Result<BTreeSet<String>> {
        let document = self.document(reply)?;
        Ok(self.list_page(route, reply, &document)?.items)
    }

    fn list_page(&self, route: &Route, reply: &Reply, document: &Document) -> Result<ListPage> {
        let address = Url::parse(reply.address()).unwrap_or_else(|_| route.url.0.clone());
        let (mut links, mut next) = (Vec::new(), None);
        if let Some(path) = self.raw.body(reply).filter(|_| route.kind == RouteKind::Listing)
            && let FetchedPage::Parsed(page) = fetched_page(&path, reply.charset.as_deref())?
        {
            links.extend(route.links.iter().flat_map(|css| links::in_page(&page, &css.0, &address)));
            next = route.next.as_ref().and_then(|css| links::in_page(&page, &css.0, &address).into_iter().next());
        }
        // Posts that hold no claim may have one on their page.
        let posts = document.links.iter().filter_map(|link| links::resolve(link, &address));
        let items = posts
            .clone()
            .chain(links.clone())
            .map(String::from)
            .chain(document.found.iter().map(|one| one.key()))
            .collect();
        links.extend(posts.filter(|_| self.job.source.records.is_none()));

        if let Some(name) = route.page.as_deref().or((route.kind == RouteKind::Wordpress).then_some("page")) {
            let number = address
                .query_pairs()
                .find(|(other, _)| other == name)
                .and_then(|(_, number)| number.parse::<u32>().ok());
            let value = match &route.token {
                Some(key) => match key.split('.').fold(&document.rest, |value, step| &value[step]) {
                    Value::Number(number) => Some(number.to_string()),
                    token => token.as_str().filter(|token| !token.is_empty()).map(str::to_owned),
                },
                None => Some(number.unwrap_or(1).saturating_add(1).to_string()),
            };
            next = next.or(value.map(|value| with_parameter(&address, name, Some(&value))));
        }
        Ok(ListPage { items, links, dates: document.found.iter().filter_map(|one| one.date).collect(), next })
    }
}
