//! The random parameters of one page's capture. They are sampled first and recorded in its row, then applied.

use crate::base::choice::choice;
use crate::base::seed::Seed;
use crate::dataset::row::record;
use crate::generate::page::page_row::Capture;

choice! {
    /// What a photographed page lies on.
    pub(crate) enum Surface {
        Oak,
        Walnut,
        Laminate,
        Cloth,
        Slate,
    }
}

record! {
    /// An effect that a capture does not have is 0, and so all are on a clean page. docs/reference/pages.md has the units.
    #[derive(Default)]
    struct Effects {
        strength: f64,
        rotation: f64,
        tilt_x: f64,
        tilt_y: f64,
        curl: f64,
        folds: i64,
        blur: f64,
        noise: f64,
        dimming: f64,
        unevenness: f64,
        warmth: f64,
        shadow: f64,
        vignette: f64,
        dust: i64,
        streaks: i64,
        dropouts: i64,
        lines_per_inch: f64,
        threshold: f64,
        surface: Option<Surface>,
    }
}

impl Effects {
    /// Only a fax has a threshold.
    pub(super) fn is_fax(&self) -> bool {
        self.threshold > 0.0
    }

    /// At a `strength` of 1 a page is as one usually gets it from that device.
    pub(in crate::generate::page) fn sample(capture: Capture, strength: f64, seed: Seed) -> Self {
        let plain = |name: &str, low: f64, high: f64| seed.stream(name).real(low, high);
        let round = |value: f64| (value * 1000.0).round() / 1000.0;
        let draw = |name, low, high| round(plain(name, low, high) * strength);
        let signed = |name, low, high| {
            draw(name, low, high) * if seed.named(name).stream("sign").chance(0.5) { 1.0 } else { -1.0 }
        };
        // A range that starts below 0 leaves the effect out of some pages.
        let perhaps = |name, low, high| draw(name, low, high).max(0.0);
        let count = |name, low, high| perhaps(name, low, high).round() as i64;
        match capture {
            Capture::Clean => Self::default(),
            Capture::Scan => Self {
                strength,
                rotation: signed("rotation", 0.15, 1.2),
                blur: draw("blur", 0.17, 0.27),
                noise: draw("noise", 1.5, 4.0),
                dimming: draw("dimming", 0.01, 0.06),
                unevenness: draw("unevenness", 0.03, 0.1),
                warmth: draw("warmth", -0.005, 0.035),
                dust: count("dust", 8.0, 50.0),
                streaks: count("streaks", -0.5, 3.4),
                ..Self::default()
            },
            Capture::Photo => {
                let folds = if strength > 0.0 { *seed.stream("folds").pick(&[0, 0, 1, 2]) } else { 0 };
                Self {
                    strength,
                    rotation: signed("rotation", 0.4, 3.5),
                    tilt_x: signed("tilt_x", 0.0, 0.09),
                    tilt_y: draw("tilt_y", -0.04, 0.16),
                    curl: if folds == 0 { draw("curl", 0.012, 0.03) } else { draw("curl", 0.0, 0.01) },
                    folds,
                    blur: draw("blur", 0.2, 0.4),
                    noise: draw("noise", 1.5, 4.0),
                    dimming: draw("dimming", 0.0, 0.07),
                    unevenness: draw("unevenness", 0.07, 0.18),
                    warmth: draw("warmth", -0.035, 0.07),
                    shadow: perhaps("shadow", -0.06, 0.3),
                    vignette: draw("vignette", 0.08, 0.22),
                    surface: Some(*seed.stream("surface").pick(strum::VariantArray::VARIANTS)),
                    ..Self::default()
                }
            }
            Capture::Fax => Self {
                strength,
                rotation: signed("rotation", 0.15, 1.0),
                blur: draw("blur", 0.16, 0.24),
                noise: draw("noise", 9.0, 15.0),
                dust: count("dust", 30.0, 140.0),
                streaks: count("streaks", -1.0, 2.4),
                dropouts: count("dropouts", 3.0, 12.0),
                // A fax's fine mode has 196, and its standard mode 98.
                lines_per_inch: (196.0 / (1.0 + strength)).round(),
                threshold: round(plain("threshold", 0.69, 0.75)),
                ..Self::default()
            },
        }
    }
}
