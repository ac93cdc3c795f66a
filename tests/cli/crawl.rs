//! `crawl` against invented sites on loopback.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::scratch::{Scratch, finish, json_lines, text};
use crate::server::{Reply, Request, Server, status};

const CRAWL: &str = "crawl site.toml --delay 0";

fn ok(body: impl Into<String>) -> Reply {
    Reply::Whole(200, "", body.into())
}

fn bare(status: u16) -> Reply {
    Reply::Whole(status, "", String::new())
}

fn claim(name: &str) -> String {
    format!("The mayor of Tarnwick sold bridge {name} to a foreign bank.")
}

fn page(name: &str) -> Reply {
    let review =
        json!({"@type": "ClaimReview", "claimReviewed": claim(name), "reviewRating": {"alternateName": "False"}});
    ok(format!("<html><script type=\"application/ld+json\">{review}</script></html>"))
}

/// Page `n` last changed in the year 2020 + n.
fn sitemap(pages: usize) -> Reply {
    let entries: String =
        (0..pages).map(|n| format!("<url><loc>/checks/{n}</loc><lastmod>202{n}-01-01</lastmod></url>")).collect();
    ok(format!("<?xml version=\"1.0\"?><urlset>{entries}</urlset>"))
}

/// A site of `pages` fact-checks with no robots.txt, but for what `special` answers.
fn site(pages: usize, special: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> (Scratch, Server) {
    let server = Server::new(move |request| {
        special(request).unwrap_or_else(|| match request.path.strip_prefix("/checks/") {
            Some(name) => page(name),
            None if request.path == "/sitemap.xml" => sitemap(pages),
            None => bare(404),
        })
    });
    (with_source(&server, "kind = \"sitemap\"\nurl = \"URL/sitemap.xml\""), server)
}

fn with_source(server: &Server, route: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("site.toml", format!("hosts = [\"127.0.0.1\"]\n[[routes]]\n{}", route.replace("URL", &server.url)));
    scratch
}

fn claims(scratch: &Scratch) -> Vec<String> {
    json_lines(&scratch.ok("claims raw").stdout).iter().map(|row| text(row, "claim").to_owned()).collect()
}

fn asked(server: &Server, path: &str) -> usize {
    server.requests().iter().filter(|request| request.path.starts_with(path)).count()
}

#[test]
fn a_second_crawl_asks_conditionally_and_fetches_only_what_is_new() {
    let grown = Arc::new(AtomicBool::new(false));
    let has_grown = Arc::clone(&grown);
    let (scratch, server) = site(0, move |request| match (request.path.as_str(), sitemap(2)) {
        ("/sitemap.xml", _) if has_grown.load(SeqCst) => Some(sitemap(3)),
        ("/sitemap.xml", _) if request.headers.get("if-none-match").is_some_and(|tag| tag == "\"a\"") => {
            Some(bare(304))
        }
        ("/sitemap.xml", Reply::Whole(_, _, body)) => Some(Reply::Whole(200, "etag: \"a\"\r\n", body)),
        _ => None,
    });
    scratch.ok(CRAWL);
    assert!(scratch.ok(CRAWL).stderr.contains("0 replies fetched"));
    assert!(server.requests().last().unwrap().headers.contains_key("if-none-match"));
    grown.store(true, SeqCst);
    scratch.ok(CRAWL);
    assert_eq!((asked(&server, "/checks/"), claims(&scratch)), (3, ["0", "1", "2"].map(claim).to_vec()));
    assert!(server.requests().iter().all(|request| request.headers["user-agent"].starts_with("privforge/")));

    let requests = server.requests().len();
    assert!(!scratch.ok("build semsi").stderr.contains("invented"));
    assert_eq!((scratch.rows("generated/semsi/v1", "items/full").len(), server.requests().len()), (3, requests));
}

#[test]
fn robots_txt_decides_what_is_fetched_and_how_fast() {
    let robots = "User-agent: *\nDisallow: /\n\nUser-agent: privforge\nDisallow: /checks/\nAllow: /checks/1$\nAllow: /checks/*2\nCrawl-delay: 0.3";
    let (scratch, server) = site(3, move |request| (request.path == "/robots.txt").then(|| ok(robots)));
    assert!(scratch.ok(CRAWL).stderr.contains("robots.txt disallows: 1"));
    assert_eq!(claims(&scratch), ["1", "2"].map(claim));
    let requests = server.requests();
    assert!(requests[3].at - requests[1].at >= Duration::from_millis(500));

    let (scratch, server) = site(3, |request| (request.path == "/robots.txt").then(|| bare(500)));
    scratch.refuses(&format!("{CRAWL} --retries 0"), &["robots.txt", "nothing may be fetched"]);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn passing_faults_are_tried_again_and_lasting_ones_reported() {
    let tries = [(); 3].map(|()| AtomicUsize::new(0));
    let (scratch, server) = site(6, move |request| {
        let n: usize = request.path.strip_prefix("/checks/")?.parse().ok()?;
        match n {
            0..=2 if tries[n].fetch_add(1, SeqCst) > 0 => None,
            0 => Some(Reply::Whole(429, "retry-after: 1\r\n", String::new())),
            1 => Some(Reply::Stall),
            2 => Some(Reply::Cut),
            3 => Some(bare(500)),
            4 => Some(Reply::Moved("/checks/4".to_owned())),
            _ => Some(bare(403)),
        }
    });
    let said = scratch.ok(&format!("{CRAWL} --timeout 1 --retries 1")).stderr;
    assert!(
        ["status 500", "more than 5 redirects", "refused with status 403"].iter().all(|words| said.contains(words)),
        "{said}"
    );
    assert_eq!(claims(&scratch), ["0", "1", "2"].map(claim));
    assert_eq!([3, 4, 5].map(|n| asked(&server, &format!("/checks/{n}"))), [2, 6, 1]);
    let waited: Vec<_> =
        server.requests().iter().filter(|request| request.path == "/checks/0").map(|request| request.at).collect();
    assert!(waited[1] - waited[0] >= Duration::from_secs(1));
}

#[test]
fn neither_a_link_nor_a_redirect_leaves_the_hosts() {
    let other = Server::new(|_| page("elsewhere"));
    let away = other.url.clone();
    let (scratch, _server) = site(0, move |request| match request.path.as_str() {
        "/sitemap.xml" => Some(ok(format!(
            "<urlset><url><loc>{away}/a</loc></url><url><loc>/moved</loc></url><url><loc>/checks/0</loc></url></urlset>"
        ))),
        "/moved" => Some(Reply::Moved(format!("{away}/b"))),
        _ => None,
    });
    assert!(scratch.ok(CRAWL).stderr.contains("off the source's hosts: 2"));
    assert_eq!((other.requests().len(), claims(&scratch).len()), (0, 1));
}

#[test]
fn a_killed_crawl_goes_on_where_it_was() {
    let stalled = AtomicBool::new(false);
    let (scratch, server) =
        site(5, move |request| (request.path == "/checks/2" && !stalled.swap(true, SeqCst)).then_some(Reply::Stall));
    let mut child = scratch.command(CRAWL).stderr(Stdio::null()).spawn().unwrap();
    while asked(&server, "/checks/2") == 0 && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(claims(&scratch).len(), 2);
    scratch.ok(CRAWL);
    assert_eq!((claims(&scratch).len(), asked(&server, "/checks/")), (5, 6));
}

#[test]
fn limit_and_since_take_the_newest() {
    let (scratch, _server) = site(6, |_| None);
    scratch.ok(&format!("{CRAWL} --limit 2"));
    assert_eq!(claims(&scratch), ["4", "5"].map(claim));
    scratch.ok(&format!("{CRAWL} --since 2023-01-01"));
    assert_eq!(claims(&scratch), ["3", "4", "5"].map(claim));
}

#[test]
fn pages_without_claims_point_to_a_changed_layout() {
    let (scratch, _server) =
        site(3, |request| request.path.starts_with("/checks/").then(|| ok("<html><p>News</p></html>")));
    scratch.refuses(CRAWL, &["3 pages", "layout has probably changed"]);
}

#[test]
fn a_bare_address_leads_through_links_and_feeds() {
    let (scratch, server) = site(0, |request| match request.path.as_str() {
        "/" => Some(ok(
            "<html><link rel=alternate type=application/rss+xml href=/feed><a href=/checks/a>a</a><a href='/?page=2'>more</a></html>",
        )),
        "/?page=2" => Some(ok("<html><a href=/checks/b>b</a></html>")),
        "/feed" => Some(ok("<rss version=\"2.0\"><channel><item><link>/checks/c</link></item></channel></rss>")),
        _ => None,
    });
    scratch.ok(&format!("crawl {} --delay 0", server.url));
    assert_eq!(claims(&scratch), ["a", "b", "c"].map(claim));
}

#[test]
fn a_copy_of_the_politifact_source_reads_wordpress_in_bulk() {
    let post = |n: usize| {
        json!({"date": "2026-03-01T10:00:00", "link": format!("https://checks.example/{n}/"), "class_list": ["personalities-ida-quill"],
            "excerpt": {"rendered": format!("<p>{}</p>", claim(&n.to_string()))}, "content": {"rendered": "<p>We rate this claim Mostly False.</p>"}})
    };
    let server = Server::new(move |request| match request.path.split_once("per_page=100") {
        Some((_, "")) => status(200, json!([post(0), post(1)])),
        Some((_, "&page=2")) => status(200, json!([post(2)])),
        _ => bare(400),
    });
    let scratch = Scratch::new();
    let source =
        include_str!("../../content/sources/politifact.toml").replace("https://www.politifact.com", &server.url);
    scratch.write("site.toml", source.replace("\"www.politifact.com\", \"politifact.com\"", "\"127.0.0.1\""));
    scratch.ok(CRAWL);
    let rows = json_lines(&scratch.ok("claims raw").stdout);
    let expected = json!([claim("2"), "mostly-false", "Ida Quill", "2026-03-01"]);
    assert_eq!(
        (rows.len(), &crate::scratch::columns(&rows, &["claim", "verdict", "claimant", "date"])[2]),
        (3, &expected)
    );
}

#[test]
fn an_api_key_is_sent_and_never_written() {
    const KEY: &str = "sesame-0123456789";
    let entry = |name: &str| json!({"text": claim(name), "claimReview": [{"url": format!("https://checks.example/{name}"), "textualRating": "False"}]});
    let server = Server::new(move |request| match request.path.as_str() {
        path if !path.contains(KEY) => bare(404),
        path if path.contains("pageToken=next") => {
            status(200, json!({"claims": [entry("b")], "echo": Value::from(path)}))
        }
        _ => status(200, json!({"claims": [entry("a")], "nextPageToken": "next"})),
    });
    let scratch = with_source(
        &server,
        "kind = \"api\"\nurl = \"URL/search?query=eels\"\npage = \"pageToken\"\ntoken = \"nextPageToken\"\nkey_env = \"CHECKS_KEY\"",
    );
    scratch.refuses(CRAWL, &["CHECKS_KEY is not set"]);
    let said = finish(scratch.command(CRAWL).env("CHECKS_KEY", KEY)).stderr;
    assert_eq!(claims(&scratch), ["a", "b"].map(claim));
    assert!(
        !said.contains(KEY) && scratch.files("raw").values().all(|bytes| !String::from_utf8_lossy(bytes).contains(KEY))
    );
}

#[test]
fn a_broken_page_of_a_list_fails_the_crawl_and_is_asked_for_again() {
    let broken = AtomicBool::new(true);
    let listing =
        |name: &str, next: &str| Some(ok(format!("<html><h2><a href=/checks/{name}>x</a></h2>{next}</html>")));
    let (_, server) = site(0, move |request| match request.path.as_str() {
        "/list" => listing("a", "<a rel=next href=/list2>older</a>"),
        "/list2" if broken.swap(false, SeqCst) => Some(ok("<html>Back soon</html>")),
        "/list2" => listing("b", ""),
        _ => None,
    });
    let scratch =
        with_source(&server, "kind = \"listing\"\nurl = \"URL/list\"\nlinks = \"h2 a\"\nnext = \"a[rel=next]\"");
    scratch.refuses(CRAWL, &["/list2", "a list could not be read"]);
    scratch.ok(CRAWL);
    assert_eq!(claims(&scratch), ["a", "b"].map(claim));
}

#[test]
fn pages_that_were_refused_do_not_bar_the_way_to_the_rest() {
    let (scratch, _server) =
        site(5, |request| ["/checks/3", "/checks/2", "/checks/1"].contains(&&*request.path).then(|| bare(403)));
    scratch.refuses(CRAWL, &["refused 3 requests in a row"]);
    scratch.ok(CRAWL);
    assert_eq!(claims(&scratch), ["0", "4"].map(claim));
}

#[test]
fn a_feed_file_outlasts_a_reply_that_is_none() {
    let feed = json!([{"@type": "ClaimReview", "claimReviewed": claim("a")}]);
    let server =
        Server::new(
            move |request| if request.number == 1 { status(200, feed.clone()) } else { ok("<html>Back soon</html>") },
        );
    let scratch = with_source(&server, "kind = \"file\"\nurl = \"URL/feed.json\"");
    scratch.ok(CRAWL);
    scratch.refuses(CRAWL, &["no claim was found"]);
    assert_eq!(claims(&scratch), [claim("a")]);
}

#[test]
fn a_sitemap_may_be_plain_text_or_have_an_ampersand_in_cdata() {
    let (scratch, server) = site(0, |request| {
        let base = format!("http://{}", request.headers["host"]);
        match request.path.as_str() {
            "/sitemap.xml" => {
                Some(ok("<sitemapindex><sitemap><loc><![CDATA[/list?a=1&b=2]]></loc></sitemap></sitemapindex>"))
            }
            "/list?a=1&b=2" => Some(ok(format!("\u{feff}{base}/checks/0\r\n\r\n{base}/checks/1\r\n"))),
            _ => None,
        }
    });
    scratch.ok(CRAWL);
    assert_eq!((claims(&scratch), asked(&server, "/list")), (vec![claim("0"), claim("1")], 1));
}
