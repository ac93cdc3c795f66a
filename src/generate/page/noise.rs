//! Two-dimensional value noise, for things that vary smoothly: a baseline, a pen's pressure, light, wood grain.

use crate::base::seed::Seed;

#[derive(Clone, Copy, Debug)]
pub(super) struct Noise(Seed);

impl Noise {
    pub fn new(seed: Seed, name: &str) -> Self {
        Self(seed.named(name))
    }

    /// From -1 to 1, with an unrelated value at each whole `x` and `y`.
    pub fn at(self, x: f32, y: f32) -> f32 {
        let (left, top) = (floor(x), floor(y));
        let corner = |dx: i64, dy: i64| self.corner(left + dx, top + dy);
        let (across, down) = (ease(x - left as f32), ease(y - top as f32));
        lerp(lerp(corner(0, 0), corner(1, 0), across), lerp(corner(0, 1), corner(1, 1), across), down)
    }

    fn corner(self, x: i64, y: i64) -> f32 {
        self.0.signed_at((x << 32 ^ y) as u64)
    }

    /// A function that gives the noise at each of `xs`, which rise from 0, for a whole `y`. [`ease`] blends two such
    /// rows into one between them.
    pub fn rows(self, xs: &[f32]) -> impl Fn(i64) -> Vec<f32> {
        // For each gap between two corners, how far across it its columns are.
        let mut gaps: Vec<Vec<f32>> = vec![Vec::new(); xs.last().map_or(0, |x| *x as usize) + 1];
        for x in xs {
            gaps[*x as usize].push(ease(x.fract()));
        }
        let width = xs.len();
        move |y| {
            let mut row = Vec::with_capacity(width);
            for (left, shares) in (0..).zip(&gaps) {
                let (from, to) = (self.corner(left, y), self.corner(left + 1, y));
                row.extend(shares.iter().map(|share| lerp(from, to, *share)));
            }
            row
        }
    }

    /// One-dimensional noise: [`Self::at`] where `y` is 0.
    pub fn along(self, x: f32) -> f32 {
        self.at(x, 0.0)
    }
}

/// Unlike `f32::floor`, this calls no library on any CPU.
fn floor(x: f32) -> i64 {
    let whole = x as i64;
    whole - i64::from(whole as f32 > x)
}

/// How far the noise has gone from one corner's value to the next one's, a `share` of the way between them.
pub(super) fn ease(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

#[inline(always)]
pub(super) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
