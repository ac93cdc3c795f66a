use super::*;
use crate::base::content::Inputs;
use crate::base::error::Location;
use crate::base::seed::Seed;
use crate::generate::locale::Pack;
use crate::generate::page::display::{Rect, Text};

const SETTING: TextStyle = TextStyle { role: FontRole::Sans, size: 10.0, align: Align::Start, anchor: Anchor::Middle };

fn fonts() -> Fonts {
    let mut inputs = Inputs::default();
    let pack = Pack::load("en_US", &Location::new("test"), &mut inputs).unwrap();
    Fonts::load(&pack.folder, &pack.settings, &mut inputs).unwrap()
}

fn set(text: &str, width: f32, height: f32) -> Result<Text, Unprintable> {
    fonts().fit(text, SETTING, Rect::new(0.0, 0.0, width, height))
}

fn glyph_ids(text: &str) -> Vec<u16> {
    fonts().shape(text, FontRole::Sans).unwrap().glyphs.iter().map(|shaped| shaped.glyph.id).collect()
}

#[test]
fn arabic_letters_join() {
    // Three of one letter take its initial, medial and final forms, none of which is the one it has alone.
    let mut forms = [glyph_ids("ههه"), glyph_ids("ه")].concat();
    forms.sort_unstable();
    forms.dedup();
    assert_eq!(forms.len(), 4);
}

#[test]
fn a_devanagari_conjunct_is_one_glyph_unless_a_joiner_parts_it() {
    assert_eq!(glyph_ids("क्ष").len(), 1);
    assert!(glyph_ids("क्\u{200d}ष").len() > 1);
}

#[test]
fn words_keep_their_logical_order_and_a_phone_number_reads_left_to_right() {
    let text = set("رقم الهاتف (212) 555-0100", 300.0, 20.0).unwrap();
    let words: Vec<_> = text.lines[0].iter().map(|word| (word.text.as_str(), word.glyphs[0].x)).collect();
    assert_eq!(words.iter().map(|(text, _)| *text).collect::<Vec<_>>(), ["رقم", "الهاتف", "(212)", "555-0100"]);
    assert!(words[2].1 < words[3].1 && words[3].1 < words[1].1 && words[1].1 < words[0].1, "{words:?}");
    assert_eq!(text.lines[0][2].glyphs.iter().map(|glyph| glyph.id).collect::<Vec<_>>(), glyph_ids("(212)"));
}

#[test]
fn a_character_that_no_font_has_is_named() {
    assert_eq!(set("Ann 中", 100.0, 20.0).unwrap_err(), Unprintable::NoGlyph('中'));
}

#[test]
fn long_text_wraps_where_there_is_height_and_shrinks_where_there_is_none() {
    let text = "Northumberland Crossing Boulevard";
    let (wrapped, shrunk) = (set(text, 120.0, 30.0).unwrap(), set(text, 120.0, 11.0).unwrap());
    assert_eq!((wrapped.lines.len(), wrapped.size), (2, 10.0));
    assert!(shrunk.lines.len() == 1 && shrunk.size < 8.0);
    assert_eq!(set(&text.repeat(9), 120.0, 11.0).unwrap_err(), Unprintable::NoRoom);
}

#[test]
fn whatever_is_set_is_whole_and_inside_its_box() {
    let (fonts, pieces) =
        (fonts(), ["Åg", "jW", "x@y.example", " ", " ", "-", "مرحبا", "हिन्दी", "12", "\u{200d}", "(", "Qy"]);
    let mut fitted = 0;
    for case in 0..600 {
        let mut random = Seed::new(case).stream("box");
        let source =
            crate::base::text::squeeze(&(0..random.int(1, 14)).map(|_| *random.pick(&pieces)).collect::<String>());
        let rect = Rect::new(10.0, 10.0, random.real(8.0, 200.0) as f32, random.real(5.0, 40.0) as f32);
        let setting = TextStyle {
            role: *random.pick(&[FontRole::Sans, FontRole::Signature]),
            align: *random.pick(&[Align::Start, Align::End]),
            ..SETTING
        };
        let Ok(text) = fonts.fit(&source, setting, rect) else { continue };
        fitted += 1;
        assert_eq!(
            text.lines.iter().flatten().map(|word| word.text.as_str()).collect::<String>(),
            source.replace(' ', "")
        );
        for glyph in text.lines.iter().flatten().flat_map(|word| &word.glyphs) {
            // Measured on the bitmap, at 8 pixels to the point.
            let bitmap = fonts.bitmap(glyph.face, glyph.id, text.size * 8.0, 0);
            let (left, top) = (glyph.x + bitmap.left as f32 / 8.0, glyph.y + bitmap.top as f32 / 8.0);
            let (columns, rows) = bitmap.covered.iter().fold((0, 0), |(w, h), (x, y, _)| (w.max(x + 1), h.max(y + 1)));
            let (width, height) = (f32::from(columns) / 8.0, f32::from(rows) / 8.0);
            let room = rect.inset(-0.2, -0.2);
            assert!(
                left >= room.x && top >= room.y && left + width <= room.right() && top + height <= room.bottom(),
                "{source:?} in {rect:?}"
            );
        }
    }
    assert!(fitted > 400, "only {fitted} cases fitted");
}

#[test]
fn thai_wraps_between_its_words_and_does_not_shrink() {
    let mut inputs = Inputs::default();
    let pack = Pack::load("th_TH", &Location::new("test"), &mut inputs).unwrap();
    let (fonts, words) =
        (Fonts::load(&pack.folder, &pack.settings, &mut inputs).unwrap(), ["ข้อมูล", "ของ", "ลูกค้า", "เป็น", "ความลับ"]);
    let text = words.concat().repeat(3);
    let lines = super::fit::wrap(&text, &fonts.shape(&text, FontRole::Sans).unwrap(), 8.0, false);
    assert!(lines.len() > 3);
    assert!(
        lines.iter().all(|line| words.iter().chain(&["ลับ"]).any(|word| text[line.start..].starts_with(word))),
        "{lines:?}"
    );
}
