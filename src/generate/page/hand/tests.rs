use super::*;
use crate::base::content::Inputs;
use crate::base::error::Location;
use crate::generate::locale::Pack;
use crate::generate::page::display::Item;
use crate::generate::page::raster::Page;

const TYPED: TextStyle = TextStyle { role: FontRole::Sans, size: 9.0, align: Align::Start, anchor: Anchor::Middle };

fn fonts(handwriting: &str) -> Fonts {
    let mut inputs = Inputs::default();
    let mut pack = Pack::load("en_US", &Location::new("test"), &mut inputs).unwrap();
    pack.settings.fonts.handwriting = vec![handwriting.to_owned()];
    Fonts::load(&pack.folder, &pack.settings, &mut inputs).unwrap()
}

fn drawn(mark: Mark, fonts: &Fonts) -> image::RgbImage {
    let mut page = Page::blank(800, 240);
    page.draw(&Item { mark, color: Color([0; 3]), field_label: None }, 8.0, fonts);
    page.pixels.into_rgb()
}

/// How many separate patches of ink there are.
fn patches(mut pixels: image::RgbImage) -> usize {
    let mut count = 0;
    for start in (0..pixels.width()).flat_map(|x| (0..240).map(move |y| (x, y))) {
        let (mut open, mut size) = (vec![start], 0);
        while let Some((x, y)) = open.pop() {
            if let Some(pixel) = pixels.get_pixel_mut_checked(x, y).filter(|pixel| pixel.0[0] < 200) {
                (pixel.0, size) = ([255; 3], size + 1);
                open.extend([(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))]);
            }
        }
        count += usize::from(size > 0);
    }
    count
}

#[test]
fn joined_scripts_stay_joined_in_every_hand() {
    // Neither word has a dot or a loose sign, so each is one patch.
    for (font, word) in [("NotoSansArabic-Regular.ttf", "مسلسل"), ("Kalam-Regular.ttf", "कमल")] {
        let fonts = fonts(font);
        for person in 0..25 {
            let mark =
                Hand::new(Seed::new(person), &fonts).text(word, TYPED, Rect::new(5.0, 8.0, 90.0, 14.0), &fonts, "name");
            assert_eq!(patches(drawn(mark.unwrap(), &fonts)), 1, "{word} by {person}");
        }
    }
}

#[test]
fn a_value_is_never_written_twice_alike_but_a_field_always_is() {
    let fonts = fonts("Caveat-Regular.ttf");
    let hand = Hand::new(Seed::new(0), &fonts);
    let write =
        |field| drawn(hand.text("Anna", TYPED, Rect::new(5.0, 8.0, 90.0, 14.0), &fonts, field).unwrap(), &fonts);
    assert!(write("name") == write("name") && write("name") != write("name_2"));
}
