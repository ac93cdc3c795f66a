//! Text features of units: IDF-weighted hashed bags of words, and clusters of near duplicates.

use std::collections::HashMap;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::matching::{Points, rescale};
use super::units::Units;
use crate::base::minhash::{Band, are_similar};
use crate::base::seed::Seed;

/// The coordinates that words are hashed to.
const WIDTH: usize = 128;
/// Near duplicates share at least this part of the words that either has.
const NEAR: f64 = 0.7;
/// MinHash finds 99% of the pairs at that limit with this many bands.
const BANDS: u64 = 12;
/// How many earlier units with its band a unit is compared with.
const COMPARED: usize = 8;

/// Each unit's distinct words, as sorted hashes.
pub(super) struct WordSets(Vec<Vec<u64>>);

impl WordSets {
    /// `text` gives a row's text. In Chinese and Japanese, each character is a word.
    pub fn new(units: &Units, text: impl Fn(usize) -> String + Sync) -> Self {
        let words = |unit: usize| {
            let mut hashes = Vec::new();
            for text in units.rows_of(unit).iter().map(|row| text(*row)) {
                let text = if text.is_ascii() { text } else { text.nfkc().collect() }.to_lowercase();
                hashes.extend(text.unicode_words().map(|word| Seed::new(0).stream(word).bits()));
            }
            hashes.sort_unstable();
            hashes.dedup();
            hashes.shrink_to_fit();
            hashes
        };
        Self((0..units.len()).into_par_iter().map(words).collect())
    }

    /// Embeds each unit by feature hashing, with words weighted by inverse document frequency. A word that only one
    /// unit has says nothing about similarity, and is left out.
    pub fn points(&self, masses: &[f64]) -> Points {
        let mut uses: HashMap<u64, usize> = HashMap::new();
        self.0.iter().flatten().for_each(|word| *uses.entry(*word).or_default() += 1);
        let mut values = vec![0.0; self.0.len() * WIDTH];
        values.par_chunks_mut(WIDTH).zip(&self.0).for_each(|(point, words)| {
            for (word, uses) in words.iter().map(|word| (word, uses[word])).filter(|(_, uses)| *uses > 1) {
                let rarity = (1 + (self.0.len() / uses).ilog2()) as f32;
                for byte in word.to_le_bytes().map(usize::from) {
                    point[byte % WIDTH] += if byte < WIDTH { rarity } else { -rarity };
                }
            }
            rescale(point, 1.0);
        });
        Points::new(values, WIDTH, masses)
    }

    /// For each unit, the first that it nearly repeats, or itself. Only units with one `setting`, such as
    /// their image, can repeat each other. Each is compared with a family's first, so likeness does not chain.
    pub fn families(&self, setting: impl Fn(usize) -> Seed + Sync) -> Vec<usize> {
        let count = self.0.len();
        let links: Vec<Vec<u32>> = (0..BANDS).into_par_iter().map(|band| self.links(band, &setting)).collect();
        let mut families: Vec<usize> = Vec::with_capacity(count);
        for unit in 0..count {
            let earlier = links.iter().flat_map(|links| {
                let before = |at: &usize| Some(links[*at] as usize).filter(|before| before != at);
                std::iter::successors(before(&unit), before).take(COMPARED)
            });
            let mut firsts: Vec<usize> = earlier.map(|other| families[other]).collect();
            firsts.sort_unstable();
            firsts.dedup();
            families.push(
                firsts.into_iter().find(|first| are_similar(&self.0[unit], &self.0[*first], NEAR)).unwrap_or(unit),
            );
        }
        families
    }

    /// For each unit, the last before it that has the same least hashes in `band`, or itself.
    fn links(&self, band: u64, setting: &impl Fn(usize) -> Seed) -> Vec<u32> {
        let mut last: HashMap<u64, u32> = HashMap::with_capacity(self.0.len());
        let band = Band::new(band);
        let link = |(unit, words): (u32, &Vec<u64>)| {
            band.key(words, setting(unit as usize)).and_then(|key| last.insert(key, unit)).unwrap_or(unit)
        };
        (0..).zip(&self.0).map(link).collect()
    }
}
