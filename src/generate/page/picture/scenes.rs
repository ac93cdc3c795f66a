//! Flat illustrations with no text and no people: mountains, a skyline, the sea and a still life.

use image::RgbImage;

use super::canvas::{Canvas, HEIGHT, Rgb, WIDTH, mix};
use crate::base::seed::{Seed, Stream};

/// The top of the sky, its horizon, and the land under that light.
const SKIES: [[Rgb; 3]; 5] = [
    [[74, 144, 217], [214, 236, 248], [36, 84, 58]],
    [[62, 60, 120], [255, 176, 112], [44, 34, 62]],
    [[128, 160, 200], [255, 222, 196], [52, 70, 78]],
    [[40, 110, 170], [190, 228, 226], [58, 88, 44]],
    [[120, 78, 138], [252, 164, 150], [48, 36, 66]],
];
const BRIGHT: [Rgb; 6] =
    [[206, 58, 50], [240, 150, 40], [236, 200, 70], [120, 168, 70], [60, 110, 170], [150, 80, 150]];
const WHITE: Rgb = [255; 3];
const BLACK: Rgb = [0; 3];

pub(super) fn draw(seed: Seed, index: u64) -> RgbImage {
    let mut painter = Painter { canvas: Canvas::new(), random: seed.at(index).stream("scene") };
    let scenes = [Painter::mountains, Painter::skyline, Painter::sea, Painter::still_life];
    scenes[index as usize % scenes.len()](&mut painter);
    painter.canvas.finish()
}

struct Painter {
    canvas: Canvas,
    random: Stream,
}

impl Painter {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.random.between(low, high)
    }

    /// Paints a sky with a sun and clouds, and gives the colours of the horizon and the land.
    fn sky(&mut self) -> (Rgb, Rgb) {
        let [top, horizon, land] = *self.random.pick(&SKIES);
        self.canvas.fade(0.0, top, mix(horizon, WHITE, 0.3));
        let (x, y, radius) = (self.between(80.0, 690.0), self.between(60.0, 170.0), self.between(22.0, 42.0));
        self.canvas.oval(x, y, radius, radius, [255, 244, 208]);
        for _ in 0..self.random.int(2, 5) {
            let (x, y, size) = (self.between(0.0, WIDTH), self.between(30.0, 170.0), self.between(18.0, 34.0));
            for (dx, dy, across, down) in [(0.0, 0.0, 2.4, 0.45), (-0.6, -0.35, 0.9, 0.6), (0.5, -0.3, 1.0, 0.5)] {
                self.canvas.oval(x + dx * size, y + dy * size, across * size, down * size, mix(horizon, WHITE, 0.7));
            }
        }
        (horizon, land)
    }

    /// A ridge of land around the height `y`, made by midpoint displacement.
    fn ridge(&mut self, y: f32, roughness: f32, color: Rgb) {
        let mut heights: Vec<f32> = (0..5).map(|_| y + self.between(-roughness, roughness)).collect();
        for level in 1..5 {
            let reach = roughness / (1 << level) as f32;
            let last = heights[heights.len() - 1];
            heights = heights
                .windows(2)
                .flat_map(|pair| [pair[0], f32::midpoint(pair[0], pair[1]) + self.between(-reach, reach)])
                .chain([last])
                .collect();
        }
        let step = WIDTH / (heights.len() - 1) as f32;
        let outline = heights.iter().enumerate().map(|(at, y)| (at as f32 * step, *y));
        self.canvas.polygon(&outline.chain([(WIDTH, HEIGHT), (0.0, HEIGHT)]).collect::<Vec<_>>(), color);
    }

    fn mountains(&mut self) {
        let (horizon, land) = self.sky();
        for (y, roughness, nearness) in
            [(230.0, 75.0, 0.3), (300.0, 55.0, 0.5), (365.0, 35.0, 0.7), (425.0, 14.0, 0.88)]
        {
            self.ridge(y, roughness, mix(horizon, land, nearness));
        }
        for _ in 0..self.random.int(8, 20) {
            let (x, foot, size) = (self.between(0.0, WIDTH), self.between(455.0, 515.0), self.between(14.0, 28.0));
            let color = mix(land, BLACK, self.between(0.15, 0.45));
            self.canvas.rect(x - size / 8.0, foot - size, size / 4.0, size, color);
            for (up, across) in [(0.5, 1.0), (1.3, 0.8), (2.1, 0.55)] {
                let y = foot - up * size;
                self.canvas.polygon(&[(x - across * size, y), (x, y - 1.5 * size), (x + across * size, y)], color);
            }
        }
    }

    fn skyline(&mut self) {
        let (horizon, land) = self.sky();
        let shore = 440.0;
        for (tallest, nearness) in [(290.0, 0.35), (220.0, 0.65), (150.0, 0.95)] {
            let (wall, mut x) = (mix(horizon, mix(land, [40, 50, 80], 0.7), nearness), -20.0);
            while x < WIDTH {
                let (bays, floors) = (self.random.int(3, 6), (self.between(0.35, 1.0) * tallest / 14.0) as i64);
                let (width, top) = (bays as f32 * 11.0 + 5.0, shore - floors as f32 * 14.0 - 6.0);
                self.canvas.rect(x, top, width, shore - top, wall);
                for window in 0..bays * floors {
                    let light = mix(wall, [255, 228, 150], if self.random.chance(0.35) { nearness } else { 0.12 });
                    self.canvas.rect(
                        x + 5.0 + (window % bays) as f32 * 11.0,
                        top + 6.0 + (window / bays) as f32 * 14.0,
                        6.0,
                        8.0,
                        light,
                    );
                }
                x += width + self.between(2.0, 22.0).round();
            }
        }
        self.water(shore, horizon);
    }

    fn water(&mut self, y: f32, horizon: Rgb) {
        let surface = mix(horizon, [30, 96, 150], 0.6);
        self.canvas.fade(y, surface, [16, 52, 96]);
        for _ in 0..((HEIGHT - y) / 3.0) as u32 {
            let (x, down, length) = (self.between(0.0, WIDTH), self.between(y + 4.0, HEIGHT), self.between(8.0, 36.0));
            self.canvas.oval(x, down, length, 0.9, mix(surface, WHITE, 0.3));
        }
    }

    fn sea(&mut self) {
        let (horizon, land) = self.sky();
        let level = self.between(270.0, 320.0).round();
        self.ridge(level - 8.0, 36.0, mix(horizon, land, 0.5));
        self.water(level, horizon);
        let (boats, first) = (self.random.int(1, 3), self.random.int(0, 2));
        for boat in 0..boats {
            let x = ((first + boat) % 3) as f32 * 240.0 + self.between(100.0, 190.0);
            let (y, size, sail) =
                (level + 45.0 + boat as f32 * 50.0, 36.0 + boat as f32 * 16.0, *self.random.pick(&BRIGHT));
            let scaled = |corners: &[(f32, f32)]| {
                corners.iter().map(|(dx, dy)| (x + dx * size, y + dy * size)).collect::<Vec<_>>()
            };
            self.canvas.rect(x - 1.0, y - 2.3 * size, 2.0, 2.3 * size, [60, 44, 36]);
            self.canvas.polygon(&scaled(&[(-1.0, 0.0), (1.1, 0.0), (0.7, 0.32), (-0.8, 0.32)]), [96, 56, 40]);
            self.canvas.polygon(&scaled(&[(-0.06, -2.25), (-0.06, -0.15), (-0.95, -0.15)]), [250, 248, 240]);
            self.canvas.polygon(&scaled(&[(0.06, -1.95), (0.95, -0.12), (0.06, -0.2)]), sail);
        }
    }

    fn still_life(&mut self) {
        let wall = mix(*self.random.pick(&BRIGHT), [240, 234, 222], 0.82);
        self.canvas.fade(0.0, wall, mix(wall, BLACK, 0.2));
        self.canvas.fade(360.0, [176, 128, 86], [126, 84, 54]);
        let shadow = [110, 74, 48];
        let (x, glaze) = (self.between(170.0, 600.0), mix(*self.random.pick(&BRIGHT), [40, 50, 90], 0.5));
        for _ in 0..self.random.int(5, 9) {
            let (tip_x, tip_y, petal) =
                (x + self.between(-115.0, 115.0), self.between(70.0, 200.0), *self.random.pick(&BRIGHT));
            self.canvas.polygon(
                &[(x - 2.0, 285.0), (tip_x - 1.5, tip_y), (tip_x + 1.5, tip_y), (x + 2.0, 285.0)],
                [62, 112, 60],
            );
            for (dx, dy) in [(0.0, -15.0), (14.3, -4.6), (8.8, 12.1), (-8.8, 12.1), (-14.3, -4.6)] {
                self.canvas.oval(tip_x + dx, tip_y + dy, 11.5, 11.5, petal);
            }
            self.canvas.oval(tip_x, tip_y, 8.0, 8.0, [250, 226, 130]);
        }
        self.canvas.oval(x + 14.0, 412.0, 62.0, 10.0, shadow);
        self.canvas.polygon(&[(x - 26.0, 262.0), (x + 26.0, 262.0), (x + 14.0, 310.0), (x - 14.0, 310.0)], glaze);
        self.canvas.oval(x, 352.0, 54.0, 62.0, glaze);
        self.canvas.oval(x - 24.0, 335.0, 7.0, 20.0, mix(glaze, WHITE, 0.35));
        for at in 0..self.random.int(3, 6) {
            let (x, y, size) = (self.between(60.0, 710.0), 420.0 + at as f32 * 8.0, self.between(22.0, 32.0));
            let skin = *self.random.pick(&BRIGHT[..4]);
            self.canvas.oval(x + 8.0, y + size * 0.9, size, size * 0.22, shadow);
            self.canvas.oval(x, y, size, size * 0.94, skin);
            self.canvas.oval(x - size * 0.4, y - size * 0.35, size * 0.2, size * 0.14, mix(skin, WHITE, 0.5));
            self.canvas.oval(x + size * 0.25, y - size, size * 0.32, size * 0.13, [62, 112, 60]);
        }
    }
}
