use image::RgbImage;
use rayon::prelude::*;
use strum::VariantArray;

use super::encode::Origin;
use super::filling::Filling;
use super::truth::Field;
use super::*;
use crate::base::content::Inputs;
use crate::base::error::Location;
use crate::base::seed::Seed;
use crate::generate::people::PeopleOptions;

struct Page {
    pixels: RgbImage,
    fields: Vec<Field>,
}

const VARIED: PageSettings = PageSettings { layouts: 32, ..PageSettings::PLAIN };

fn printer(template: &str, settings: PageSettings) -> impl Fn(u64) -> Page + use<> {
    let mut inputs = Inputs::default();
    let context =
        RenderContext::load(&PeopleOptions::default(), settings, |key| Location::new(key), &mut inputs).unwrap();
    let form = Form::load(template, &Location::new("test"), &context, &mut inputs).unwrap();
    move |index| {
        let (page, _) =
            Filling::new(index, settings.mode(), &context).draw(form.layout(index, 0, &context).0, 0).unwrap();
        let page = page.into_rgb();
        Page { fields: page.fields(), pixels: page.pixels }
    }
}

/// By counting the edges that a ray from the pixel's centre crosses.
fn holds(polygon: &[f64], (x, y): (u32, u32)) -> bool {
    let (x, y, corners) = (f64::from(x) + 0.5, f64::from(y) + 0.5, polygon.as_chunks::<2>().0);
    let crosses = |(a, b): &(&[f64; 2], &[f64; 2])| {
        (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
}

/// From the pixel's centre to each of the polygon's edges.
fn distances(polygon: &[f64], (x, y): (u32, u32)) -> impl Iterator<Item = f64> {
    let (x, y, corners) = (f64::from(x) + 0.5, f64::from(y) + 0.5, polygon.as_chunks::<2>().0);
    corners.iter().zip(corners.iter().cycle().skip(1)).map(move |(a, b)| {
        let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
        let along = (((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy).max(1e-9)).clamp(0.0, 1.0);
        (a[0] + along * dx - x).hypot(a[1] + along * dy - y)
    })
}

/// How many levels of grey ink differs from the blank page by. A thin stroke in a dark photo is only faint.
const PLAIN_INK: f64 = 32.0;
const FAINT_INK: f64 = 24.0;

fn ink(filled: &RgbImage, blank: &RgbImage, least: f64) -> Vec<(u32, u32)> {
    let grey = |pixel: &image::Rgb<u8>| {
        0.299 * f64::from(pixel[0]) + 0.587 * f64::from(pixel[1]) + 0.114 * f64::from(pixel[2])
    };
    let differs =
        |(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| (grey(pixel) - grey(blank.get_pixel(*x, *y))).abs() > least;
    filled.enumerate_pixels().filter(differs).map(|(x, y, _)| (x, y)).collect()
}

/// Fails unless `polygon` holds 99% of `ink`, and on no side stands more than 4 pixels off the `faint` ink.
#[track_caller]
fn fits(polygon: &[f64], ink: &[(u32, u32)], faint: &[(u32, u32)], what: &str) {
    let inside = ink.iter().filter(|pixel| holds(polygon, **pixel)).count();
    assert!(inside > 0 && inside * 100 >= ink.len() * 99, "{what}: {inside} of {} pixels", ink.len());
    let corners = polygon.as_chunks::<2>().0;
    // Along the image's axes, and square to each edge.
    let normals = corners.array_windows().map(|[a, b]| [b[1] - a[1], a[0] - b[0]]).filter(|[x, y]| x.hypot(*y) > 8.0);
    for [x, y] in normals.chain([[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]]) {
        let reach = |points: &mut dyn Iterator<Item = [f64; 2]>| {
            points.map(|at| (at[0] * x + at[1] * y) / x.hypot(y)).fold(f64::MIN, f64::max)
        };
        let loose = reach(&mut corners.iter().copied())
            - reach(&mut faint.iter().map(|(x, y)| [f64::from(*x) + 0.5, f64::from(*y) + 0.5]));
        assert!(loose <= 4.0, "{what}: {loose:.1} pixels loose in {polygon:?}");
    }
}

#[test]
fn in_every_mode_a_polygon_holds_its_fields_ink_and_little_else() {
    let templates: Vec<&str> = super::builtin_forms().collect();
    (0..40usize).into_par_iter().for_each(|case| {
        let mut random = Seed::new(case as u64).stream("case");
        let (template, index) = (templates[case % templates.len()], random.below(1000));
        let settings = PageSettings {
            writing: Writing::VARIANTS[case % 2],
            capture: Capture::VARIANTS[case / 2 % 4],
            strength: *random.pick(&[0.5, 1.0, 1.0, 2.0]),
            dpi: *random.pick(&[100, 150, 150]),
            view: *random.pick(&[View::Page, View::Personal, View::Personal]),
            ..VARIED
        };
        let (page, twin) = (
            printer(template, settings)(index),
            printer(template, PageSettings { fill: Fill::Blank, ..settings })(index),
        );
        assert!(twin.fields.is_empty() && page.fields.len() >= 9);
        // Ink belongs to each field that holds it, or else to the nearest.
        let mut inks = vec![Vec::new(); page.fields.len()];
        for pixel in ink(&page.pixels, &twin.pixels, PLAIN_INK) {
            let away = |at: &usize| distances(&page.fields[*at].polygon, pixel).fold(f64::MAX, f64::min);
            let mut owners: Vec<usize> = (0..inks.len()).filter(|at| holds(&page.fields[*at].polygon, pixel)).collect();
            if owners.is_empty() {
                owners.extend((0..inks.len()).min_by(|a, b| away(a).total_cmp(&away(b))));
            }
            owners.into_iter().for_each(|at| inks[at].push(pixel));
        }
        let faint = ink(&page.pixels, &twin.pixels, FAINT_INK);
        for (field, ink) in page.fields.iter().zip(inks) {
            let faint: Vec<_> = faint.iter().copied().filter(|pixel| holds(&field.polygon, *pixel)).collect();
            let what = format!(
                "case {case}, {template}, {} {} at {}, {}",
                settings.writing, settings.capture, settings.strength, field.name
            );
            fits(&field.polygon, &ink, &faint, &what);
            let in_words =
                ink.iter().filter(|pixel| field.words.iter().any(|word| holds(&word.polygon, **pixel))).count();
            assert!(
                field.words.is_empty() || in_words * 100 >= ink.len() * 97,
                "{what}: {in_words} of {} pixels in words",
                ink.len()
            );
        }
    });
}

#[test]
fn the_five_forms_are_letter_pages_and_the_loan_has_thirty_fields() {
    for template in ["i9", "loan", "job-application", "bank-account", "health-questionnaire"] {
        assert_eq!(printer(template, VARIED)(0).pixels.dimensions(), (1275, 1650));
    }
    let loan = printer("loan", VARIED);
    assert!((0..50).all(|index| loan(index).fields.len() >= 30));
}

#[test]
fn an_i9_has_one_status_and_the_papers_that_go_with_it() {
    let i9 = printer("i9", VARIED);
    let mut statuses = std::collections::BTreeSet::new();
    for page in (0..150).map(i9) {
        let values = |kind: &str| {
            page.fields.iter().filter(|field| field.kind == kind).map(|field| field.value.clone()).collect::<Vec<_>>()
        };
        let [status] = &values("citizenship")[..] else { panic!("{:?}", page.fields) };
        assert_eq!(values("immigration_number").is_empty(), ["citizen", "national"].contains(&status.as_str()));
        assert_eq!(values("admission_number").is_empty(), status != "work-permit");
        statuses.insert(status.clone());
    }
    assert!(statuses.len() >= 3);
}

#[test]
fn a_png_loses_nothing_with_a_palette_or_without() {
    let many_colours = RgbImage::from_fn(40, 40, |x, y| [x as u8, y as u8, 9].into());
    for pixels in [printer("loan", VARIED)(0).pixels, many_colours] {
        let bytes = ImageFormat::Png
            .encode(&planes::Pixels::Drawn(canvas::Canvas::Rgb(pixels.clone())), Origin::Synthetic)
            .unwrap();
        assert!(image::load_from_memory(&bytes).unwrap().into_rgb8() == pixels);
    }
}

#[test]
fn a_photo_of_the_personal_view_has_the_sheet_run_out_of_its_frame() {
    let photo = PageSettings { view: View::Personal, capture: Capture::Photo, dpi: 75, ..VARIED };
    let (filled, blank) = (printer("record", photo), printer("record", PageSettings { fill: Fill::Blank, ..photo }));
    let typed = printer("record", PageSettings { capture: Capture::Clean, ..photo });
    for index in 0..12 {
        let Page { pixels, fields } = filled(index);
        // Paper is brighter than any desk, in the shadow of the camera too.
        let brightest = |y: u32| (0..pixels.width()).map(|x| pixels.get_pixel(x, y)[2]).max().unwrap();
        assert!(brightest(pixels.height() - 1) > brightest(0).saturating_add(10), "{index}");
        assert_eq!(fields.len(), typed(index).fields.len());
        let ink = ink(&pixels, &blank(index).pixels, PLAIN_INK);
        let labelled = ink.iter().filter(|pixel| fields.iter().any(|field| holds(&field.polygon, **pixel))).count();
        assert!(labelled * 100 >= ink.len() * 99, "{index}");
    }
}

#[test]
fn the_office_writes_its_boxes_and_the_employers_section_in_another_hand() {
    let (settings, mut inputs) = (PageSettings { writing: Writing::Hand, ..PageSettings::PLAIN }, Inputs::default());
    let context =
        RenderContext::load(&PeopleOptions::default(), settings, |key| Location::new(key), &mut inputs).unwrap();
    let form = Form::load("i9", &Location::new("test"), &context, &mut inputs).unwrap();
    let slots = &form.layout(0, 0, &context).0.slots;
    let by_office = |kind: &str| -> Vec<bool> {
        slots.iter().filter(|slot| slot.kind() == kind).map(|slot| slot.is_for_office()).collect()
    };
    assert_eq!([by_office("form.code"), by_office("national_id")], [vec![true], vec![false, true]]);
    for hand in (0..20).map(|seed| hand::Hand::new(Seed::new(seed), &context.fonts)) {
        assert_ne!(hand.another(&context.fonts).row(&context.fonts).font, hand.row(&context.fonts).font);
    }
}

#[test]
fn check_boxes_give_a_value_only_if_every_choice_has_one() {
    let (folder, mut inputs) = (tempfile::tempdir().unwrap(), Inputs::default());
    let location = |key: &str| Location::new(key);
    let context = RenderContext::load(&PeopleOptions::default(), PageSettings::PLAIN, location, &mut inputs).unwrap();
    let original = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/health-questionnaire.toml"));
    for (options, is_given) in [(r#"{ female = "F", male = "M" }"#, true), (r#"{ female = "F" }"#, false)] {
        let (path, cell) = (folder.path().join("form.toml"), format!(r#"value = "{{sex}}", options = {options}"#));
        std::fs::write(&path, original.replace(r#"value = "{medication}""#, &cell)).unwrap();
        let form = Form::load(path.to_str().unwrap(), &location("test"), &context, &mut inputs).unwrap();
        assert_eq!(form.gives(0, "sex", &context), is_given, "{options}");
    }
}
