//! `claims` on invented pages, feeds and tables.

use serde_json::{Value, json};

use crate::scratch::{Scratch, columns, json_lines};

fn read(name: &str, contents: &str, flags: &str, names: &[&str]) -> Value {
    let scratch = Scratch::new();
    scratch.write(name, contents);
    columns(&json_lines(&scratch.ok(&format!("claims {name} {flags}")).stdout), names)
}

#[test]
fn json_ld_is_read_beside_a_broken_block_and_the_rating_text_decides() {
    let page = r#"<html><script type="application/ld+json">{"@type": "ClaimReview", </script>
        <script type="application/ld+json">{"@graph": [{"type": "ClaimReview", "claimReviewed": "Eels &amp; trout are one fish",
        "datePublished": "2021-03-04T10:00:00Z", "itemReviewed": {"author": {"name": "Ida Quill"}},
        "reviewRating": {"ratingValue": 4, "bestRating": 6, "alternateName": "Falso"}}]};</script></html>"#;
    assert_eq!(
        read("page.html", page, "", &["claim", "claimant", "verdict", "verdict_text", "date"]),
        json!([["Eels & trout are one fish", "Ida Quill", "false", "Falso", "2021-03-04"]])
    );
}

#[test]
fn microdata_is_read_and_a_plain_article_has_no_claim() {
    let page = r#"<div itemscope itemtype="http://schema.org/ClaimReview"><p itemprop="claimReviewed">The ferry <b>sank</b></p>
        <div itemprop="reviewRating" itemscope itemtype="http://schema.org/Rating"><meta itemprop="alternateName" content="Mostly True"></div></div>"#;
    assert_eq!(read("page.html", page, "", &["claim", "verdict"]), json!([["The ferry sank", "mostly-true"]]));
    let article = "<html><h1 class=entry-title>Fenn Distorts Ferry Figures</h1></html>";
    assert_eq!(read("page.html", article, "", &["claim"]), json!([]));
    assert_eq!(
        read("page.html", article, "--source factcheck-org", &["claim", "headline"]),
        json!([["Fenn Distorts Ferry Figures", true]])
    );
}

#[test]
fn a_feed_loses_no_claim_to_an_odd_entry() {
    let review = |claim: &str| json!({"@type": "ClaimReview", "claimReviewed": claim, "reviewRating": {"alternateName": "Four ghosts"}});
    let feed = json!({"@type": "DataFeed", "dataFeedElement": [{"item": [review("a b")]}, {}, {"item": null}, {"item": review("c d")}]});
    assert_eq!(
        read("feed.json", &feed.to_string(), "", &["claim", "verdict"]),
        json!([["a b", "other"], ["c d", "other"]])
    );
}

#[test]
fn flags_name_the_columns_that_are_not_usual() {
    let table = "Aussage;Urteil\nDie Fähre sank.;Falsch\n";
    assert_eq!(
        read("t.csv", table, "--column claim=Aussage --column verdict=urteil", &["verdict"]),
        json!([["false"]])
    );
    assert_eq!(
        read("t.csv", "true,The ferry sank.\n", "--header rating,claim", &["claim", "verdict"]),
        json!([["The ferry sank.", "true"]])
    );
    let scratch = Scratch::new();
    scratch.write("t.csv", table);
    scratch.refuses("claims t.csv", &["no `claim` column", "Aussage"]);
    scratch.refuses("claims t.csv --column clam=Aussage", &["did you mean `claim`"]);
}

#[test]
fn a_verdict_corrected_to_other_stays_and_an_unknown_rating_is_read_again() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "claim,verdict,verdict_text\nThe ferry sank.,other,False\nEels fly.,other,Four ghosts\n");
    scratch.write("own.toml", "false = [\"Four ghosts\"]\n");
    let claims = json_lines(&scratch.ok("claims t.csv --verdicts own.toml").stdout);
    assert_eq!(columns(&claims, &["verdict"]), json!([["other"], ["false"]]));
}

#[test]
fn a_corrected_verdict_is_kept_however_a_spreadsheet_spells_it() {
    let table = "claim,verdict,verdict_text\nThe ferry sank.,TRUE,Pants on Fire\nEels fly.,Half True,False\n";
    assert_eq!(read("t.csv", table, "", &["verdict"]), json!([["true"], ["half-true"]]));
}

#[test]
fn a_speaker_fused_to_the_claim_is_parted_from_it() {
    let table = "url,claim\nhttps://c.example/2021/ida-quill-fenn/a/,Ida Quill-Fenn-The ferry sank.\nhttps://c.example/2021/posts/b/,Anti-eel nets work.\n";
    assert_eq!(
        read("t.csv", table, "", &["claimant", "claim"]),
        json!([["Ida Quill-Fenn", "The ferry sank."], [null, "Anti-eel nets work."]])
    );
}

#[test]
fn a_mistyped_date_is_reported_and_loses_no_row() {
    let scratch = Scratch::new();
    let row = |n: usize| format!("Tarnwick has {n} eels.,{n} May {}\n", if n == 3 { "0200" } else { "2020" });
    scratch.write("claims.csv", format!("claim,date\n{}", (1..=20).map(row).collect::<String>()));
    let run = scratch.ok("claims claims.csv");
    assert!(run.stderr.contains("cannot be read are null: 1, from line 4"));
    assert_eq!(columns(&json_lines(&run.stdout)[1..3], &["date"]), json!([["2020-05-02"], [null]]));
}

#[test]
fn written_claims_read_back_the_same() {
    let scratch = Scratch::new();
    let first = scratch.ok("claims sample").stdout;
    for name in ["c.jsonl", "c.csv", "c.parquet"] {
        scratch.ok(&format!("claims sample --out {name}"));
        assert_eq!(scratch.ok(&format!("claims {name}")).stdout, first, "{name}");
    }
}

#[test]
fn an_ambiguous_date_on_a_page_is_null_and_reported() {
    let scratch = Scratch::new();
    for (name, date) in [("a", "03/04/2020"), ("b", "31/01/2020"), ("c", "")] {
        let review = json!({"claimReviewed": format!("Claim {name}"), "datePublished": date});
        scratch.write(&format!("pages/{name}.html"), format!("<script type='application/ld+json'>{review}</script>"));
    }
    let run = scratch.ok("claims pages");
    assert_eq!(columns(&json_lines(&run.stdout), &["date"]), json!([[null], ["2020-01-31"], [null]]));
    assert!(run.stderr.contains("cannot be read, and are null: 1"), "{}", run.stderr);
}

#[test]
fn tags_in_a_list_keep_their_commas_as_python_writes_it_too() {
    let table = "claim\ttags\nA\t['Quill, Ida', 'tax']\nB\t[\"Quill, Ida\", \"tax\"]\n";
    assert_eq!(read("t.tsv", table, "", &["tags"]), json!([[["Quill, Ida", "tax"]], [["Quill, Ida", "tax"]]]));
}

#[test]
fn claim_review_is_read_however_a_page_wraps_or_breaks_it() {
    let script = |json: &str| format!("<html><script type=\"application/ld+json\">{json}</script>");
    let review = |claim: &str| {
        format!(r#"{{"@type": "ClaimReview", "claimReviewed": {claim}, "reviewRating": {{"name": "False"}}}}"#)
    };
    let plain = review(r#""The \"old\" ferry sank""#);
    let rdfa = r#"<div vocab="https://schema.org/" typeof="ClaimReview"><p property="schema:claimReviewed">The "old" ferry
        sank</p><p property="reviewRating" typeof="Rating"><span property="alternateName">False</span></p></div>"#;
    for (name, page) in [
        ("cdata.html", script(&format!("//<![CDATA[\n{plain}\n//]]>"))),
        ("object.html", script(&review(r#"{"@type": "Claim", "name": "Title", "text": "The \"old\" ferry sank"}"#))),
        ("quotes.html", script(&review(r#""The "old" ferry sank""#))),
        ("banner.txt", format!("Warning: no cache in index.php on line 3\n<!DOCTYPE html>{}", script(&plain))),
        ("rdfa.html", rdfa.to_owned()),
    ] {
        assert_eq!(
            read(name, &page, "", &["claim", "verdict"]),
            json!([["The \"old\" ferry sank", "false"]]),
            "{name}"
        );
    }
}

#[test]
fn a_page_is_decoded_as_it_declares_and_a_bad_one_does_not_stop_its_folder() {
    let scratch = Scratch::new();
    let page =
        "<meta charset=Shift_JIS><p itemscope itemtype=ClaimReview><b itemprop=claimReviewed>市長が橋を売った</b>";
    scratch.write("pages/a.html", "<div>".repeat(20_000));
    scratch.write("pages/b.html", encoding_rs::SHIFT_JIS.encode(page).0);
    let run = scratch.ok("claims pages");
    assert_eq!(columns(&json_lines(&run.stdout), &["claim", "language"]), json!([["市長が橋を売った", "ja"]]));
    assert!(run.stderr.contains("a.html` was left out"), "{}", run.stderr);
    scratch.refuses("claims pages/a.html", &["limit"]);
}

#[test]
fn your_vocabulary_reads_a_column_called_verdict_too() {
    let scratch = Scratch::new();
    scratch.write("c.csv", "claim,verdict\nThe mayor sold the old bridge to a bank.,half-true\n");
    scratch.write("strict.toml", "false = ['half true']\nhalf-true = []\n");
    assert_eq!(json_lines(&scratch.ok("claims c.csv --verdicts strict.toml").stdout)[0]["verdict"], "false");
}
