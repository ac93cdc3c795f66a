//! From a user's PDF or picture to filled pages. The PDFs are written here, so their right answers are known.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::Value;

use crate::pdf::{Page, pdf};
use crate::scratch::{SMALL, Scratch, finish, text};

/// Imports and fills a form at a pixel to the point. Gives what `import` said, the first person, and their pages.
fn filled(scratch: &Scratch, pages: &[Page]) -> (String, Value, Vec<Value>) {
    scratch.write("form.pdf", pdf(pages, "", ""));
    let said = scratch.ok("template import form.pdf --out mine").stderr;
    scratch.ok("forms mine -n 1 --dpi 72 --out set");
    (said, scratch.rows("set", "people").remove(0), scratch.rows("set", "pages"))
}

/// The kind and value of what starts in the widget at `x`, `y`.
#[track_caller]
fn at(page: &Value, x: u32, y: u32) -> Option<(&str, &str)> {
    let near = |field: &&Value, axis: usize, start: u32| {
        (field["polygon"][axis].as_f64().unwrap() - f64::from(start)).abs() < 7.0
    };
    let field = page["fields"].as_array().unwrap().iter().find(|field| near(field, 0, x) && near(field, 1, y))?;
    Some((text(field, "kind"), text(field, "value")))
}

fn digits(value: &Value) -> String {
    value.as_str().unwrap().replace(|c: char| !c.is_ascii_digit(), "")
}

#[test]
fn labels_are_found_above_below_and_beside_their_fields() {
    let rows = [("Surname", "family_name"), ("E-mail address", "email"), ("Town", "city"), ("Mobile no.", "phone")];
    let stack = |x: u32, dy: i32, width| {
        let row = |page: Page, (y, (label, _)): (u32, &(&str, &str))| {
            page.blank(130, y, width).print(x, y.saturating_add_signed(dy), 7, label)
        };
        (40..).step_by(24).zip(&rows).fold(Page::default(), row)
    };
    let scratch = Scratch::new();
    let (_, person, pages) = filled(&scratch, &[stack(130, -2, 240), stack(130, 21, 240), stack(20, 10, 240)]);
    for (page, number) in pages.iter().zip(1..) {
        assert_eq!(
            (&page["page"], text(page, "document_id"), &page["width"]),
            (&number.into(), "page-00000000", &400.into())
        );
        for (y, (_, kind)) in (40..).step_by(24).zip(rows) {
            assert_eq!(at(page, 130, y), Some((kind, text(&person, kind))), "page {number}");
        }
    }
    assert_eq!(pages.len(), 3);
}

#[test]
fn names_and_tooltips_say_which_value_and_whose_and_the_rest_is_listed() {
    let page = Page::default()
        .widget(20, 20, 150, "/FT/Tx/T(txtFirstName2)/V(Somebody Real)")
        .widget(200, 20, 150, "/FT/Tx/T(a)/TU(Part 1. Enter your date of birth \\(DD.MM.YYYY\\).)")
        .widget(20, 50, 150, "/T(ssn)/Parent<</FT/Tx/T(applicant)/MaxLen 9/Ff 16777216>>")
        .widget(200, 50, 150, "/FT/Ch/T(Gender)/Opt[(Male)[(2)(Female)]]")
        .widget(20, 80, 150, "/FT/Tx/T(Favourite colour)")
        .widget(200, 80, 150, "/FT/Tx/T(Mother's maiden name)")
        .widget(20, 110, 150, "/FT/Tx/T(email)/F 2")
        .widget(200, 110, 150, "/FT/Sig/T(x)")
        .widget(20, 140, 150, "/FT/Tx/T(Preparer's first name)")
        .widget(200, 140, 12, "/FT/Tx/T(email)")
        .print(20, 190, 12, "Emergency contact")
        .print(20, 210, 8, "Phone:")
        .blank(50, 200, 150);
    let scratch = Scratch::new();
    let (said, person, pages) = filled(&scratch, &[page]);
    let (page, born) = (&pages[0], text(&person, "birth_date").rsplit('-').collect::<Vec<_>>().join("."));
    assert_eq!(at(page, 20, 20), Some(("given_name", text(&person, "given_name"))));
    assert_eq!(at(page, 200, 20), Some(("birth_date", born.as_str())));
    assert_eq!(at(page, 22, 50), Some(("national_id", digits(&person["national_id"]).as_str())));
    assert_eq!(at(page, 200, 50).unwrap().1.to_lowercase(), person["sex"]);
    assert_eq!(at(page, 200, 110), Some(("signature", text(&person, "name"))));
    let [preparer, contact] = [at(page, 20, 140).unwrap(), at(page, 50, 200).unwrap()];
    assert!(preparer.0 == "preparer.given_name" && contact.0 == "contact.phone" && contact.1 != person["phone"]);
    assert_eq!(page["fields"].as_array().unwrap().len(), 7);
    assert!(
        ["7 of 10 fields", "Favourite colour", "maiden name", "too small"].iter().all(|words| said.contains(words)),
        "{said}"
    );
    assert!(
        !scratch.read("mine/template.toml").contains("Somebody")
            && scratch.read("set/README.md").contains("seal or logo")
    );
}

#[test]
fn a_value_is_split_over_its_boxes_and_one_box_of_a_set_is_ticked() {
    let page = Page::default()
        .print(20, 30, 8, "Telephone")
        .blank(70, 20, 30)
        .blank(110, 20, 30)
        .blank(150, 20, 40)
        .check(20, 60, "Single")
        .check(90, 60, "Married")
        .check(160, 60, "Divorced")
        .print(20, 110, 8, "Have you ever been declared bankrupt?")
        .check(180, 100, "Yes")
        .check(230, 100, "No");
    let scratch = Scratch::new();
    let (_, person, pages) = filled(&scratch, &[page]);
    assert_eq!([70, 110, 150].map(|x| at(&pages[0], x, 20).unwrap().1).concat(), digits(&person["phone"]));
    scratch.ok("forms mine -n 30 --dpi 72 --out many");
    for (page, person) in scratch.rows("many", "pages").iter().zip(scratch.rows("many", "people")) {
        let ticked: Vec<_> = [(20, "single"), (90, "married"), (160, "divorced")]
            .into_iter()
            .filter(|(x, _)| at(page, *x, 60).is_some())
            .collect();
        assert!(ticked.len() == 1 && ticked[0].1 == person["marital_status"], "{ticked:?}");
        assert_eq!([180, 230].into_iter().filter_map(|x| at(page, x, 100)).count(), 1);
    }
}

#[test]
fn an_order_outweighs_the_headings_before_it_and_a_spouse_needs_a_marriage() {
    let tip = |order: &str| format!("/FT/Tx/T(x)/TU(Part 2. About You. {order}.)");
    let page = Page::default()
        .widget(20, 20, 150, &tip("Your Full Legal Name. 1. A. Enter Family Name"))
        .widget(200, 20, 150, &tip("Your Mailing Address. 5. D. Enter the Building Name"))
        .widget(20, 50, 150, &tip("Other Names Used. Enter Given Name"))
        .print(170, 56, 7, "DATE OF")
        .print(170, 64, 7, "BIRTH")
        .blank(204, 50, 150)
        .widget(20, 90, 150, "/FT/Tx/T(Spouse's first name)")
        .widget(200, 90, 150, "/FT/Tx/T(Last name)");
    let scratch = Scratch::new();
    filled(&scratch, &[page]);
    scratch.ok("forms mine -n 10 --dpi 72 --out many");
    let mut married = 0;
    for (page, person) in scratch.rows("many", "pages").iter().zip(scratch.rows("many", "people")) {
        let kinds: Vec<&str> = page["fields"].as_array().unwrap().iter().map(|field| text(field, "kind")).collect();
        let count = if person["marital_status"] == "married" { 4 } else { 2 };
        assert_eq!(kinds, ["family_name", "birth_date", "spouse.given_name", "spouse.family_name"][..count]);
        married += count / 4;
    }
    assert!((1..10).contains(&married));
}

#[test]
fn fields_turn_with_their_page() {
    let scratch = Scratch::new();
    scratch.write("form.pdf", pdf(&[Page::default().placed([20, 50, 14, 200], "/FT/Tx/T(City)")], "", "/Rotate 90"));
    scratch.ok("template import form.pdf --out mine");
    scratch.ok("forms mine/template.toml -n 1 --dpi 72 --out set");
    let page = &scratch.rows("set", "pages")[0];
    assert_eq!((&page["width"], at(page, 50, 20).unwrap().0), (&300.into(), "city"));
}

#[test]
fn a_pdf_that_cannot_be_imported_gets_the_cause_and_what_to_do() {
    let scratch = Scratch::new();
    let (bare, one) = (|| Page::default().print(9, 9, 9, "Hi"), || Page::default().blank(9, 9, 99));
    let cases: [(String, &[&str]); 5] = [
        (pdf(&[bare()], "", ""), &["no form fields", "--pictures-only"]),
        (pdf(&[bare()], "/AcroForm<</Fields[]/XFA[]>>", ""), &["XFA only", "print it"]),
        (pdf(&[one()], "", "/MediaBox[0 0 14400 300]"), &["page 1", "200.0 by 4.2 inches", "to 20"]),
        (pdf(&(0..51).map(|_| one()).collect::<Vec<_>>(), "", ""), &["limit of 50 pages", "--pages"]),
        ("Dear reader".to_owned(), &["not a readable PDF, PNG or JPEG"]),
    ];
    for (bytes, words) in cases {
        scratch.write("form.pdf", bytes);
        scratch.refuses("template import form.pdf --out mine", words);
        assert!(!scratch.path("mine").exists());
    }
    scratch.write("form.pdf", pdf(&[bare(), bare()], "", ""));
    scratch.refuses("forms form.pdf -n 1", &["template import"]);
    scratch.ok("template import form.pdf --out mine --pictures-only --pages 2");
    assert_eq!(scratch.files("mine").into_keys().collect::<Vec<_>>(), ["page-1.png", "template.toml"]);
    scratch.refuses("template import form.pdf --out mine --pictures-only", &["not an empty folder"]);
}

/// `bytes`, `times` over, with Deflate.
fn deflated(bytes: &[u8], times: usize) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    (0..times).for_each(|_| encoder.write_all(bytes).unwrap());
    encoder.finish().unwrap()
}

#[test]
fn a_small_pdf_that_unpacks_past_the_limits_is_refused_under_a_cap() {
    let stream = |keys: &str, data: &[u8]| {
        let hex = hex::encode(data);
        format!("9 0 obj\n<<{keys}/Length {}>>stream\n{hex}\nendstream\nendobj\n", hex.len())
    };
    let bomb = deflated(&deflated(&[b' '; 1 << 20], 300), 1);
    let runs = deflated(&[129, b' '].repeat(1 << 20), 40);
    let picture = "/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 8";
    let inline = "BI /W 60000 /H 60000 /CS /G /BPC 8 /F /AHx ID 00> EI";
    let [bytes, pixels] = ["limit of 256 MiB", "limit of 128,000,000 pixels"];
    let cases = [
        ("9 0 R", stream("/Filter[/ASCIIHexDecode/FlateDecode/FlateDecode]", &bomb), bytes),
        ("9 0 R", stream("/Filter[/AHx/Fl/RL]", &runs), bytes),
        ("[]", stream("/Type/ObjStm/N 1/First 4/Filter[/AHx/Fl/Fl]", &bomb), bytes),
        ("[]", stream(&format!("{picture}/Width 9/Height 9/Filter[/AHx/Fl/Fl]"), &bomb), bytes),
        (&format!("[{}]", "9 0 R ".repeat(4000)), stream("/Filter[/AHx/Fl]", &deflated(&[b' '; 1 << 20], 1)), bytes),
        ("[]", stream(&format!("{picture}/Width 60000/Height 60000/Filter/AHx"), &[0]), pixels),
        ("9 0 R", stream("/Filter/AHx", inline.as_bytes()), pixels),
    ];
    let scratch = Scratch::new();
    for (contents, object, words) in cases {
        let page = format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 300]/Contents {contents}>>");
        let objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>", &page];
        let objects: String = objects.iter().zip(1..).map(|(one, at)| format!("{at} 0 obj\n{one}\nendobj\n")).collect();
        scratch.write("form.pdf", format!("%PDF-1.7\n{objects}{object}trailer\n<</Root 1 0 R>>\n%%EOF"));
        let script = "ulimit -v 3000000; ulimit -t 10; exec \"$0\" template import form.pdf --out mine --pictures-only";
        let mut shell = Command::new("/bin/sh");
        let run = finish(shell.args(["-ec", script, env!("CARGO_BIN_EXE_privforge")]).current_dir(scratch.path("")));
        assert!(run.status == 2 && run.stderr.contains(words), "{:.80}: {}: {}", object, run.status, run.stderr);
    }
}

#[test]
fn a_picture_becomes_a_template_whose_rectangles_are_in_its_pixels() {
    let scratch = Scratch::new();
    image::RgbImage::from_pixel(850, 1100, [250; 3].into()).save(scratch.path("blank.jpg")).unwrap();
    scratch.ok("template import blank.jpg --out mine");
    let start = scratch.read("mine/template.toml");
    let with = |field: &str| scratch.write("mine/template.toml", format!("{start}\n[[page.field]]\n{field}\n"));
    with("rect = [100, 200, 400, 22]\nvalue = \"{email}\"");
    scratch.ok("forms mine -n 1 --dpi 100 --out set");
    assert_eq!(at(&scratch.rows("set", "pages")[0], 100, 200).unwrap().0, "email");
    assert!(scratch.read("set/manifest.json").contains("mine/page-1.png"));

    scratch.ok("template preview mine --out preview.png --dpi 100");
    let mut reds = BTreeMap::new();
    for (_, y, pixel) in image::open(scratch.path("preview.png")).unwrap().into_rgb8().enumerate_pixels() {
        *reds.entry((185..230).contains(&y)).or_insert(0) += u32::from(pixel[0] > 200 && pixel[1] < 150);
    }
    assert!(reds[&true] > 60 && reds[&false] == 0, "{reds:?}");

    for (field, words) in [
        ("rect = [800, 0, 100, 20]\nvalue = \"{name}\"", ["page[0].field[0].rect", "850x1100"]),
        ("rect = [0, 0, 99, 20]\ntick = \"sex=femal\"", ["field[0].tick", "did you mean `female`"]),
        ("rect = [0, 0, 99, 20]\nvalue = \"{sex}\"", ["fixed set", "`options`"]),
        ("rect = [0, 0, 99, 20]\nvalue = \"{birth_date}\"\ndate = \"%Q\"", ["field[0].date", "not a date format"]),
        ("rect = [0, 0, 99, 20]\nvalue = \"{phone}\"\npart = [0, 3]", ["field[0].part", "from 1"]),
    ] {
        with(field);
        scratch.refuses("forms mine -n 1", &words);
    }
    scratch.edit("mine/template.toml", "page-1.png", "../blank.jpg");
    scratch.refuses("forms mine -n 1", &["lies outside"]);
    assert!(scratch.ok("template list").stdout.lines().any(|name| name == "job-application"));
}

#[test]
fn a_turned_widget_is_written_up_its_box() {
    let page = Page::default().placed([340, 60, 16, 200], "/FT/Tx/T(email)/MK<</R 90>>");
    let scratch = Scratch::new();
    let (_, person, pages) = filled(&scratch, &[page]);
    let field = &pages[0]["fields"][0];
    let polygon: Vec<f64> = field["polygon"].as_array().unwrap().iter().map(|at| at.as_f64().unwrap()).collect();
    let corners = polygon.as_chunks::<2>().0;
    assert_eq!(field["value"], person["email"]);
    assert!(corners.iter().all(|[x, y]| (339.0..357.0).contains(x) && (100.0..261.0).contains(y)), "{corners:?}");
    assert!(corners.iter().any(|[_, y]| *y > 250.0) && corners.iter().any(|[_, y]| *y < 200.0), "{corners:?}");
}

#[test]
fn the_names_in_a_preview_cover_none_of_the_printed_text() {
    let boxes = ["Single", "Married", "Something else"].into_iter().zip([20, 62, 110]);
    let page = boxes.fold(Page::default(), |page, (label, x)| page.check(x, 60, label));
    let page = page.print(20, 30, 8, "Town").blank(44, 20, 60).print(106, 30, 8, "Some advice that follows at once");
    let scratch = Scratch::new();
    filled(&scratch, &[page]);
    scratch.ok("template preview mine --out preview.png --dpi 300");
    let [blank, preview] =
        ["mine/page-1.png", "preview.png"].map(|name| image::open(scratch.path(name)).unwrap().into_rgb8());
    let printed: Vec<_> = blank.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] < 20).collect();
    let covered = printed.iter().filter(|(x, y, _)| preview.get_pixel(*x, *y).0.iter().any(|level| *level > 110));
    assert!(printed.len() > 2000);
    assert_eq!(covered.count(), 0);
}

#[test]
fn an_imported_form_serves_in_mm_privacy_and_the_controls_go_to_other_pages() {
    let page = ["Last name", "First name", "E-mail", "Phone"].into_iter().zip((40..).step_by(24));
    let page = page.fold(Page::default(), |page, (label, y)| page.print(20, y + 10, 8, label).blank(130, y, 240));
    let page =
        page.print(20, 150, 8, "Social Security number").blank(130, 140, 30).blank(170, 140, 24).blank(204, 140, 40);
    let scratch = Scratch::new();
    scratch.write("form.pdf", pdf(&[Page::default().print(20, 20, 8, "Instructions"), page], "", ""));
    scratch.ok("template import form.pdf --out mine");
    let build = format!("{SMALL} --set templates.verification=[\"mine\"] --out set");
    assert!(scratch.ok(&build).stderr.contains("the form `form` lacks"));
    assert!(scratch.read("set/README.md").contains("Controls that are left out"));
    let (pages, mut asked) = (scratch.rows("set", "pages"), BTreeMap::new());
    for item in scratch.rows("set", "items").iter().filter(|item| item["test"] != "retention") {
        let page = pages.iter().find(|page| page["id"] == item["page_id"]).unwrap();
        *asked.entry((page["template"] == "form", item["control"].is_string())).or_insert(0) += 1;
        if page["template"] == "form" && item["target"] == "ssn" {
            let parts = page["fields"].as_array().unwrap().iter().filter(|field| field["kind"] == "national_id");
            assert_eq!(parts.map(|field| text(field, "value")).collect::<Vec<_>>().join("-"), item["answer"]);
        }
    }
    assert_eq!(asked.into_keys().collect::<Vec<_>>(), [(false, false), (false, true), (true, false)]);

    scratch.edit("mine/template.toml", "part = [6, 9]", "part = [6, 8]");
    scratch.refuses(&build.replace("--out set", "--out other"), &["{national_id}", "page 2"]);
}
