//! Named random streams and keyed permutations.
//!
//! These are written out, not taken from `rand`, because a dataset's bytes depend on them and `rand`
//! does not promise the same values from one version to the next.

use fearless_simd::{Level, dispatch};

/// SplitMix64's increment.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64's output function: a bijection in which every input bit moves every output bit.
#[inline(always)]
const fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// A point in a tree of seeds. Children are independent, so a new name changes no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seed(u64);

impl Seed {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(GOLDEN)))
    }

    /// The child called `name`.
    #[inline]
    pub fn named(self, name: &str) -> Self {
        let fnv = name
            .bytes()
            .fold(0xCBF2_9CE4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3));
        Self(mix(self.0 ^ mix(fnv)))
    }

    /// The child numbered `index`.
    #[inline(always)]
    pub fn at(self, index: u64) -> Self {
        Self(mix(self.0.wrapping_add(mix(index.wrapping_add(GOLDEN)))))
    }

    /// A number from -1 to 1 for `index`, where a whole stream would be too slow.
    #[inline]
    pub fn signed_at(self, index: u64) -> f32 {
        (mix(self.0 ^ index.wrapping_mul(GOLDEN)) >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    /// The stream called `name`.
    #[inline]
    pub fn stream(self, name: &str) -> Stream {
        Stream(self.named(name).0)
    }

    /// Where `index` falls in this seed's shuffle of `0..len`. Each later lap of `len` indices is
    /// another shuffle, so values repeat only once all have been used. `len` must not be 0.
    #[inline]
    pub fn permute(self, index: u64, len: u64) -> u64 {
        let (key, mut value) = ([self.at(index / len).0], [index % len]);
        loop {
            feistel(&key, &mut value, len);
            if value[0] < len {
                return value[0];
            }
        }
    }

    /// [`Self::permute`] of each index by its own seed, which is several times as fast as one at a time.
    pub fn permute_each<const N: usize>(seeds: [Self; N], mut values: [u64; N], len: u64) -> [u64; N] {
        const LANES: usize = 8;
        const { assert!(N.is_multiple_of(LANES)) };
        dispatch!(Level::new(), _ => {
            let mut keys = [0; N];
            if values.iter().any(|index| *index >= len) {
                for (lap, value) in keys.iter_mut().zip(&mut values) {
                    (*lap, *value) = (*value / len, *value % len);
                }
            }
            for (key, seed) in keys.iter_mut().zip(seeds) {
                *key = seed.at(*key).0;
            }
            // The first `count` entries are those that are not in range yet.
            let (mut places, mut count, mut done): ([usize; N], _, _) = (std::array::from_fn(|at| at), N, [0; N]);
            while count > 0 {
                let vectors = values.as_chunks_mut::<LANES>().0.iter_mut().zip(keys.as_chunks().0);
                for (values, keys) in vectors.take(count.div_ceil(LANES)) {
                    feistel(keys, values, len);
                }
                for at in 0..std::mem::take(&mut count) {
                    done[places[at]] = values[at];
                    (keys[count], values[count], places[count]) = (keys[at], values[at], places[at]);
                    count += usize::from(values[at] >= len);
                }
            }
            done
        })
    }
}

/// For each key, a shuffle of the numbers below the next power of four from `len`. Repeating it until the result is
/// below `len` shuffles those, which is known as cycle walking.
#[inline(always)]
fn feistel<const N: usize>(keys: &[u64; N], values: &mut [u64; N], len: u64) {
    let half = (u64::BITS - (len - 1).leading_zeros()).div_ceil(2).max(1);
    let mask = (1 << half) - 1;
    for round in 0..6u64 {
        for (value, key) in values.iter_mut().zip(keys) {
            let (left, right) = (*value >> half, *value & mask);
            let noise = mix(key.wrapping_add(round.wrapping_mul(GOLDEN)) ^ right);
            *value = right << half | (left ^ (noise & mask));
        }
    }
}

/// A sequence of random draws.
pub(crate) struct Stream(u64);

impl Stream {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        mix(self.0)
    }

    /// One of `0..len`.
    pub fn below(&mut self, len: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(len)) >> 64) as u64
    }

    /// One of `low..=high`, or `low` if there is none.
    pub fn int(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low).max(0) as u64 + 1) as i64
    }

    /// A number in `low..high`.
    pub fn real(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// The same, for lengths on a page.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.real(low.into(), high.into()) as f32
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.real(0.0, 1.0) < probability
    }

    /// One of `items`, which must not be empty.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len() as u64) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_splitmix64() {
        // The reference implementation's first outputs from state 0.
        let mut stream = Stream(0);
        assert_eq!([stream.bits(), stream.bits()], [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    }

    #[test]
    fn every_lap_of_a_permutation_holds_each_value_once() {
        for len in (1..70).chain([255, 256, 257, 1000, 4097]) {
            for lap in 0..2 {
                let mut values: Vec<u64> = (0..len).map(|i| Seed::new(len).permute(lap * len + i, len)).collect();
                values.sort_unstable();
                assert_eq!(values, (0..len).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn a_permutation_spreads_neighbours_over_the_range() {
        let mut tenths = [0; 10];
        for index in 0..10_000 {
            tenths[(Seed::new(1).permute(index, 50_000_000) / 5_000_000) as usize] += 1;
        }
        assert!(tenths.iter().all(|count| (880..1120).contains(count)), "{tenths:?}");
    }
}
