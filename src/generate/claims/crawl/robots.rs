//! What a robots.txt allows, by RFC 9309.

use std::time::Duration;

use robotxt::Robots;
use url::{Position, Url};

use crate::base::text::regex;

/// One host's robots.txt, as it applies to this program.
pub(super) struct RobotsTxt {
    rules: Robots,
    /// As they are written, since some sites give a relative address.
    pub sitemaps: Vec<String>,
}

impl RobotsTxt {
    pub fn parse(bytes: &[u8], agent: &str) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let sitemaps = regex!(r"(?imR)^\s*sitemap\s*:[ \t]*([^\s#]+)").captures_iter(&text);
        Self { rules: Robots::parse(bytes, agent), sitemaps: sitemaps.map(|found| found[1].to_owned()).collect() }
    }

    pub fn crawl_delay(&self) -> Option<Duration> {
        self.rules.crawl_delay()
    }

    /// A rule may spell a literal `*` or `$`, and the `:` and `/` of a query, with percent signs or without (figures 4
    /// and 6 of the RFC). The library takes these for different paths, so the longest match of any spelling decides.
    pub fn allows(&self, url: &Url) -> bool {
        let (path, query) = (url.path(), &url[Position::AfterPath..Position::AfterQuery]);
        if path == "/robots.txt" {
            return true;
        }
        let encoded_query = query.replace(':', "%3A").replace('/', "%2F");
        let plain_query = regex!("(?i)%2F").replace_all(&regex!("(?i)%3A").replace_all(query, ":"), "/").into_owned();
        let spellings = [query, &encoded_query, &plain_query].map(|query| format!("{path}{query}"));
        let escaped = spellings[0].replace('*', "%2A").replace('$', "%24");
        let matches = spellings.iter().chain([&escaped]).filter_map(|spelling| self.rules.matching_rule(spelling));
        match matches.max_by_key(|rule| (rule.pattern().len(), rule.is_allow())) {
            Some(rule) => rule.is_allow(),
            None => self.rules.is_allowed(&spellings[0]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(robots: &str, agent: &str, path: &str) -> bool {
        RobotsTxt::parse(robots.as_bytes(), agent).allows(&Url::parse(&format!("http://example.com{path}")).unwrap())
    }

    #[test]
    fn the_simple_example_of_section_5_1() {
        let robots = "User-Agent: *\nDisallow: *.gif$\nDisallow: /example/\nAllow: /publications/\n\n\
            User-Agent: foobot\nDisallow:/\nAllow:/example/page.html\nAllow:/example/allowed.gif\n\n\
            User-Agent: barbot\nUser-Agent: bazbot\nDisallow: /example/page.html\n\nUser-Agent: quxbot\n";
        let paths = ["/example/page.html", "/example/allowed.gif", "/a.gif", "/publications/a"];
        for (agent, expected) in [
            ("other", [false, false, false, true]),
            ("FooBot", [true, true, false, false]),
            ("barbot", [false, true, true, true]),
            ("bazbot", [false, true, true, true]),
            ("quxbot", [true, true, true, true]),
        ] {
            assert_eq!(paths.map(|path| allows(robots, agent, path)), expected, "{agent}");
        }
    }

    #[test]
    fn the_longest_match_wins_as_in_section_5_2() {
        let robots = "User-Agent: foobot\nAllow: /example/page/\nDisallow: /example/page/disallowed.gif\n";
        assert!(allows(robots, "foobot", "/example/page/a.gif"));
        assert!(!allows(robots, "foobot", "/example/page/disallowed.gif"));
        assert!(allows("User-agent: *\nDisallow: /a\nAllow: /a", "foobot", "/a"));
    }

    #[test]
    fn groups_for_one_agent_are_combined() {
        let robots =
            "user-agent: ExampleBot\ndisallow: /foo\ndisallow: /bar\n\nuser-agent: ExampleBot\ndisallow: /baz\n";
        assert_eq!(["/foo", "/baz", "/qux"].map(|path| allows(robots, "examplebot", path)), [false, false, true]);
        assert!(!allows("User-agent: *\nDisallow: /\n\nUser-agent: *\nDisallow:\n", "foobot", "/a"));
        assert!(!allows("\u{feff}User-agent: *\rDisallow: / # all\r", "foobot", "/a"));
        assert!(allows("User-agent: foo\nDisallow: /\n", "foobot", "/a"));
    }

    #[test]
    fn a_rule_covers_each_spelling_of_its_path_as_in_figures_4_to_6() {
        for (rule, path) in [
            ("/foo/bar?baz=quz", "/foo/bar?baz=quz"),
            ("/foo/bar?baz=https://foo.bar", "/foo/bar?baz=https%3A%2F%2Ffoo.bar"),
            ("/foo/bar?baz=https%3A%2F%2Ffoo.bar", "/foo/bar?baz=https://foo.bar"),
            ("/foo/bar/ツ", "/foo/bar/%E3%83%84"),
            ("/foo/bar/%E3%83%84", "/foo/bar/ツ"),
            ("/foo/bar/%62%61%7A", "/foo/bar/baz"),
            ("/%70rivate/", "/private/a"),
            ("/private/", "/%70rivate/a"),
            ("/this/path/exactly$", "/this/path/exactly"),
            ("/this/*/exactly", "/this/long/path/exactly"),
            ("/path/file-with-a-%2A.html", "/path/file-with-a-*.html"),
            ("/path/foo-%24", "/path/foo-$"),
        ] {
            assert!(!allows(&format!("User-agent: *\nDisallow: {rule}"), "foobot", path), "{rule}");
            assert!(allows(&format!("User-agent: *\nDisallow: /\nAllow: {rule}"), "foobot", path), "{rule}");
        }
        for (rule, path) in [("/a%2Fb", "/a/b"), ("/a$", "/ab"), ("/a-%2A", "/a-b"), ("/", "/robots.txt")] {
            assert!(allows(&format!("User-agent: *\nDisallow: {rule}"), "foobot", path), "{rule}");
        }
    }
}
