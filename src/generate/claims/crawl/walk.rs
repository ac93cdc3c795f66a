//! Takes a source's routes in turn, and keeps count of what they give and what they miss.

use std::collections::{BTreeMap, HashSet};

use url::Url;

use super::fetch::{MOST_REDIRECTS, Miss, Outcome, Request};
use super::hosts::Hosts;
use super::links::{self, Link};
use super::{Crawled, Job};
use crate::base::error::{Error, Result};
use crate::base::text::number;
use crate::generate::claims::raw::{Raw, Reply, Role};
use crate::generate::claims::read::{Document, ReplyContent, Selectors, Shape};
use crate::generate::claims::source::{Route, RouteKind, Source};

/// A route is given up after this many pages in a row with no claim.
const MOST_BARREN: usize = 50;
/// The same for a whole site, which has other pages too, and for a source that has already given claims.
const MOST_BARREN_IN_A_SITE: usize = 500;
const MOST_REFUSALS: usize = 3;
const MOST_FAILURES: usize = 10;

/// Why a route ends early.
pub(super) enum Halt {
    /// Too many pages in a row held no claim. The next route is tried.
    Barren,
    Limit,
    /// The source cannot go on, for this reason.
    Failure(String),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// What [`Walk::ask`] got from an address.
pub(super) enum Answer {
    /// `is_new` says whether the body differs from the one that the folder held.
    Fetched { reply: Box<Reply>, is_new: bool },
    /// The server says, with this status, that there is no such page. The caller decides whether that is a fault.
    Absent(u16),
    /// It gave nothing for another reason, which is already in the report.
    Missed,
}

pub(super) struct Walk<'a> {
    pub job: &'a Job,
    pub route: &'a Route,
    pub raw: &'a Raw,
    pub hosts: &'a Hosts<'a>,
    selectors: Selectors<'a>,
    report: Crawled,
    seen: HashSet<String>,
    claims: HashSet<String>,
    /// Whether the source has a claim, from this crawl or an earlier one.
    has_claims: bool,
    /// Pages that should hold claims and were read, and those of them that count against the limit.
    pages: u64,
    new_pages: u64,
    /// For each reason, how many addresses and the first of them.
    missed: BTreeMap<String, (usize, String)>,
    /// How many addresses another crawl should ask again.
    pub unsettled: usize,
    /// How many lists could not be read, so that what they lead to is unknown.
    gaps: usize,
    /// How many pages in a row held no claim, were refused, and failed.
    pub barren: usize,
    refusals: usize,
    failures: usize,
}

impl<'a> Walk<'a> {
    pub fn new(job: &'a Job, builtin: &'a [Source], raw: &'a Raw, hosts: &'a Hosts<'a>) -> Self {
        let selectors = if job.file.is_some() { Selectors::Named(&job.source) } else { Selectors::Builtin(builtin) };
        let report = Crawled { source: job.name.trim_end_matches('/').to_owned(), ..Crawled::default() };
        Self {
            job,
            route: &job.source.routes[0],
            raw,
            hosts,
            selectors,
            report,
            seen: HashSet::new(),
            claims: HashSet::new(),
            has_claims: false,
            pages: 0,
            new_pages: 0,
            missed: BTreeMap::new(),
            unsettled: 0,
            gaps: 0,
            barren: 0,
            refusals: 0,
            failures: 0,
        }
    }

    pub fn all(mut self) -> Result<Crawled> {
        for (at, route) in self.job.source.routes.iter().enumerate() {
            // A fallback is only for routes that were read and held no claim, never for getting around a refusal.
            if at > 0 && route.fallback {
                if self.has_claims || self.unsettled > 0 || (self.pages == 0 && self.missed.is_empty()) {
                    continue;
                }
                self.hosts
                    .progress
                    .note(&format!("{} has given no claim, so its {} route is tried", self.report.source, route.kind));
            }
            (self.route, self.barren) = (route, 0);
            match self.follow_route() {
                Ok(()) => continue,
                Err(Halt::Barren) => {
                    self.report.notes.push(format!(
                        "the {} route was given up after {} pages in a row with no claim",
                        route.kind, self.barren
                    ));
                    continue;
                }
                Err(Halt::Limit) => {
                    self.report.notes.push("stopped at the limit; the same command goes on from there".to_owned())
                }
                Err(Halt::Failure(why)) => self.report.failure = Some(why),
                Err(Halt::Error(error)) => return Err(error),
            }
            break;
        }
        let missed =
            self.missed.iter().map(|(why, (count, first))| format!("{why}: {}, such as {first}", number(*count)));
        self.report.notes.extend(missed);
        if !self.has_claims && self.report.failure.is_none() {
            self.report.failure = match self.pages {
                0 if self.hosts.options.since.is_some() && self.missed.is_empty() => None,
                0 if self.missed.is_empty() => {
                    Some("its lists lead to no page, so its layout has probably changed".to_owned())
                }
                0 => Some("no page could be fetched".to_owned()),
                pages => Some(format!(
                    "no claim was found in {pages} pages, so the site's layout has probably changed, or it has no ClaimReview"
                )),
            };
        }
        if self.gaps > 0 {
            self.report.failure.get_or_insert(
                "a list could not be read, so what it leads to is missing; the same command tries again".to_owned(),
            );
        }
        if self.has_claims && self.claims.is_empty() && self.new_pages > 2 {
            self.report.notes.push(format!(
                "no claim was found in {} new pages, so the site's layout has probably changed",
                self.new_pages
            ));
        }
        Ok(Crawled { claims: self.claims.len() as u64, ..self.report })
    }

    fn follow_route(&mut self) -> Result<(), Halt> {
        let url = &self.route.url.0;
        match self.route.kind {
            RouteKind::Site => self.site(url),
            RouteKind::Listing | RouteKind::Wordpress | RouteKind::Api => self.paged(self.route, None),
            RouteKind::Sitemap | RouteKind::Rss => self.list(url, 0),
            RouteKind::File => {
                let before = self.raw.last(url.as_str());
                self.fetch(url, Role::File)?.map_or(Ok(()), |(reply, is_new)| self.file(&reply, is_new, before))
            }
        }
    }

    /// Counts a file's claims. Only a file's last version is read, so if this one has none, the reply `before` it is
    /// recorded again.
    pub fn file(&mut self, reply: &Reply, is_new: bool, before: Option<Reply>) -> Result<(), Halt> {
        let is_empty = self.harvest(reply, is_new)?.found.is_empty();
        Ok(before.filter(|_| is_empty).map_or(Ok(()), |before| self.raw.record(before))?)
    }

    /// Notes a list that should have led further.
    pub fn gap(&mut self, why: impl Into<String>, url: &str) {
        (self.gaps, self.unsettled) = (self.gaps + 1, self.unsettled + 1);
        self.miss(why, url);
    }

    /// Counts `url` in the report, under the reason `why`.
    pub fn miss(&mut self, why: impl Into<String>, url: &str) {
        self.missed.entry(why.into()).or_insert((0, url.to_owned())).0 += 1;
    }

    /// Whether this crawl has not met `url` before.
    pub fn is_first(&mut self, url: &Url) -> bool {
        self.seen.insert(url.to_string())
    }

    /// Requests `url`, and records the result in the folder and the report.
    pub fn ask(&mut self, url: &Url, role: Role) -> Result<Answer, Halt> {
        if self.hosts.options.limit.is_some_and(|limit| self.new_pages >= limit) {
            return Err(Halt::Limit);
        }
        let last = self.raw.last(url.as_str());
        let request = Request {
            url,
            role,
            name: &self.job.name,
            source: &self.job.source,
            route: self.route,
            last: last.as_ref(),
        };
        let miss = match request.send(self.hosts, self.raw) {
            Outcome::Replied(reply) => {
                let is_new = last.is_none_or(|last| last.sha256 != reply.sha256);
                *(if is_new { &mut self.report.fetched } else { &mut self.report.kept }) += 1;
                self.new_pages += u64::from(role == Role::Page);
                (self.refusals, self.failures) = (0, 0);
                self.hosts.progress.advance(1);
                self.seen.insert(reply.address().to_owned());
                self.raw.record(reply.clone())?;
                return Ok(Answer::Fetched { reply: Box::new(reply), is_new });
            }
            Outcome::Missed(miss) => miss,
            Outcome::NotStored(error) => return Err(error.into()),
        };
        // A page that also failed in an earlier crawl does not count towards giving up on the site.
        let failed_before = last.as_ref().is_some_and(Reply::is_unsettled);
        if let Miss::Refused(_) | Miss::Failed(_) = miss {
            self.unsettled += 1;
            self.gaps += usize::from(role != Role::Page);
            if role == Role::Page && !failed_before {
                self.raw.record(request.reply(if let Miss::Refused(status) = miss { status } else { 0 }))?;
            }
        }
        let why = match miss {
            Miss::Gone(status) => {
                if role == Role::Page && matches!(status, 404 | 410) {
                    self.raw.record(request.reply(status))?;
                }
                return Ok(Answer::Absent(status));
            }
            Miss::Down(why) => return Err(Halt::Failure(why)),
            Miss::Stopped => return Err(Halt::Failure("it was interrupted".to_owned())),
            Miss::Elsewhere => "addresses that lead off the source's hosts".to_owned(),
            Miss::Disallowed => "addresses that robots.txt disallows".to_owned(),
            Miss::Loop => format!("addresses with more than {MOST_REDIRECTS} redirects"),
            Miss::TooLarge(most) => format!("replies larger than {} MiB", most >> 20),
            Miss::Refused(status) => {
                self.refusals += usize::from(!failed_before);
                format!("addresses refused with status {status}, which is not worked around")
            }
            Miss::Failed(why) => {
                self.failures += usize::from(!failed_before);
                format!("addresses that failed ({why}), and that the next crawl asks again")
            }
        };
        self.miss(why, url.as_str());
        match (self.refusals, self.failures) {
            (MOST_REFUSALS, _) => Err(Halt::Failure(format!(
                "the site refused {MOST_REFUSALS} requests in a row; ask its publisher for access"
            ))),
            (_, MOST_FAILURES) => {
                Err(Halt::Failure(format!("{MOST_FAILURES} requests in a row failed; try again later")))
            }
            _ => Ok(Answer::Missed),
        }
    }

    /// As [`Self::ask`], for an address that should be there. Gives the reply and whether it is new.
    pub fn fetch(&mut self, url: &Url, role: Role) -> Result<Option<(Reply, bool)>, Halt> {
        match self.ask(url, role)? {
            Answer::Fetched { reply, is_new } => return Ok(Some((*reply, is_new))),
            Answer::Absent(status) => self.miss(format!("addresses with status {status}"), url.as_str()),
            Answer::Missed => {}
        }
        Ok(None)
    }

    /// The claims of a page or a feed, without counting them.
    pub fn document(&mut self, reply: &Reply) -> Result<Document> {
        let Some(path) = self.raw.body(reply) else { return Ok(Document::default()) };
        Ok(match self.selectors.reply(reply, &path)? {
            ReplyContent::Read(document) => document,
            ReplyContent::PastLimit(error) => {
                self.miss(format!("pages that are not read ({})", error.problem()), &reply.url);
                Document::default()
            }
            ReplyContent::InvalidJson(_) => {
                self.miss("replies that are not valid JSON", &reply.url);
                Document { broken: 1, ..Document::default() }
            }
        })
    }

    /// The claims of a reply, which join the count.
    pub fn harvest(&mut self, reply: &Reply, is_new: bool) -> Result<Document, Halt> {
        let document = self.document(reply)?;
        let has_claims = !document.found.is_empty();
        self.has_claims |= has_claims;
        self.pages += u64::from(reply.role != Role::List || has_claims || document.empty > 0);
        if is_new {
            self.claims.extend(document.found.iter().map(|one| one.key()));
            self.new_pages += u64::from(reply.role != Role::Page && has_claims && self.route.kind != RouteKind::Site);
        }
        if has_claims || (is_new && reply.role == Role::Page) {
            self.barren = if has_claims { 0 } else { self.barren + 1 };
        }
        let most =
            if self.route.kind == RouteKind::Site || self.has_claims { MOST_BARREN_IN_A_SITE } else { MOST_BARREN };
        if self.barren >= most { Err(Halt::Barren) } else { Ok(document) }
    }

    /// The page at `link`, from the folder unless its list says that it has changed since.
    pub fn visit(&mut self, link: &Link) -> Result<Option<(Reply, Document)>, Halt> {
        let is_wanted = self.route.follow.as_ref().is_none_or(|follow| follow.0.is_match(link.url.as_str()));
        let is_old = link.date.is_some() && link.date < self.hosts.options.since;
        if !is_wanted || !self.is_first(&link.url) || is_old {
            return Ok(None);
        }
        let is_current =
            |last: &Reply| !last.is_unsettled() && link.date.is_none_or(|date| date <= last.fetched.date_naive());
        let (reply, is_new) = match self.raw.last(link.url.as_str()).filter(is_current) {
            Some(last) => {
                self.report.kept += 1;
                // A stored page is parsed only to learn whether the source has any claim, or for its dates.
                if self.has_claims && self.hosts.options.since.is_none() {
                    return Ok(Some((last, Document::default())));
                }
                (last, false)
            }
            None => match self.fetch(&link.url, Role::Page)? {
                Some(fetched) => fetched,
                None => return Ok(None),
            },
        };
        let document = self.harvest(&reply, is_new)?;
        Ok(Some((reply, document)))
    }

    /// Fetches a sitemap or a news feed, and all that it leads to.
    pub fn list(&mut self, url: &Url, depth: usize) -> Result<(), Halt> {
        if !self.is_first(url) {
            return Ok(());
        }
        self.fetch(url, Role::List)?.map_or(Ok(()), |(reply, _)| self.listed(&reply, url, depth))
    }

    /// Visits the pages and the further sitemaps of a sitemap or news feed that has been fetched.
    pub fn listed(&mut self, reply: &Reply, url: &Url, depth: usize) -> Result<(), Halt> {
        const DEEPEST: usize = 3;
        let Some(path) = self.raw.body(reply) else { return Ok(()) };
        let links = match Shape::of(&path)? {
            Shape::Rss => links::in_rss(&path, url).map(|pages| [pages, Vec::new()]),
            Shape::Page => Err("it is a page".to_owned()),
            _ => links::in_sitemap(&path, url),
        };
        let [pages, sitemaps] = links.unwrap_or_else(|why| {
            self.miss(format!("sitemaps or feeds that cannot be read ({why})"), url.as_str());
            Default::default()
        });
        // Given the address of a section, take only that section's pages. Given that of a list, take all of them.
        let section = (depth > 0 && self.route.kind == RouteKind::Site).then(|| self.section()).flatten();
        for link in pages.iter().filter(|link| section.as_ref().is_none_or(|path| link.url.path().starts_with(path))) {
            self.visit(link)?;
        }
        for link in &sitemaps {
            if depth >= DEEPEST {
                self.miss(format!("sitemaps more than {DEEPEST} indexes deep"), link.url.as_str());
                continue;
            }
            let is_wanted = self.route.sitemaps.as_ref().is_none_or(|wanted| wanted.0.is_match(link.url.as_str()));
            if is_wanted && (link.date.is_none() || link.date >= self.hosts.options.since) {
                self.list(&link.url, depth + 1)?;
            }
        }
        Ok(())
    }
}
