//! Dust and streaks on the scanner's glass, and creases in the paper, as masks that multiply brightness.

use super::Effects;
use super::geometry::Geometry;
use crate::base::seed::Seed;
use crate::generate::page::noise::Noise;

/// Each pixel's transmittance from 0 to 255, with one cell of padding at the end. `scale` is pixels per point.
pub(super) fn glass([width, height]: [u32; 2], effects: &Effects, scale: f32, seed: Seed) -> Vec<u8> {
    let mut glass = vec![u8::MAX; width as usize * height as usize + super::blur::LANES];
    let mut darken = |x: f32, y: f32, by: f32| {
        if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
            let clear = &mut glass[y as usize * width as usize + x as usize];
            *clear = (*clear).min((255.0 * (1.0 - by)) as u8);
        }
    };
    let mut random = seed.stream("dust");
    for _ in 0..effects.dust {
        let (mut x, mut y) = (random.between(0.0, width as f32), random.between(0.0, height as f32));
        let radius = scale * (0.25 + 0.6 * random.between(0.0, 1.0).powi(3));
        let depth = random.between(0.2, 0.7);
        let reach = radius.ceil() as i32 + 1;
        // A speck is a few blots in a row, so that none is round.
        for _ in 0..random.int(1, 3) {
            for (dx, dy) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dy| (dx as f32, dy as f32))) {
                darken(x + dx, y + dy, depth * (radius + 0.5 - dx.hypot(dy)).clamp(0.0, 1.0));
            }
            (x, y) = (x + random.between(-0.6, 0.6) * scale, y + random.between(-0.6, 0.6) * scale);
        }
    }
    let mut random = seed.stream("streaks");
    let fading = Noise::new(seed, "streaks");
    for streak in 0..effects.streaks {
        let x = random.between(0.0, width as f32);
        let thickness = (random.between(0.4, 1.1) * scale).ceil() as u32;
        // A fax shows only what passes its threshold.
        let depth = random.between(0.05, 0.14) + if effects.is_fax() { 0.14 } else { 0.0 };
        for y in (0..height).map(|y| y as f32) {
            let by = depth * (1.0 + 0.5 * fading.at(streak as f32, y / scale / 90.0));
            (0..thickness).for_each(|dx| darken(x + dx as f32, y, by));
        }
    }
    glass
}

/// A value near 1 for each pixel along the paper's longer side: a crease is a dark line beside a bright one.
pub(super) fn creases(geometry: &Geometry, scale: f32) -> Vec<f32> {
    let crease = |at: usize| {
        let folds = geometry.folds.iter().map(|fold| {
            let away = (at as f32 - (fold.at + 0.5) * geometry.side()) / scale;
            let bell = |centre: f32| (-((away - centre) / 0.7).powi(2)).exp();
            1.0 + fold.height.abs() * (4.0 * bell(1.2 * fold.height.signum()) - 13.0 * bell(0.0))
        });
        folds.product()
    };
    (0..geometry.side() as usize).map(crease).collect()
}
