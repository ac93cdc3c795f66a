//! Checks that a subset-sum puzzle has only one solution.

use super::puzzles::members;
use crate::base::text;

const ODD_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
/// Sums are compared in so many parts, by their remainder, so that each part fits in the processor's cache.
const PARTS: u64 = 64;

/// Whether no other subset of `vectors` has the sum that `subset` has.
///
/// Each vector is hashed to a number in a way that keeps sums, so a collision can only refuse a good puzzle. The search
/// meets in the middle: each sum of the first half looks for what it lacks among the sums of the second.
pub(super) fn is_only_subset(vectors: impl Iterator<Item = Vec<u64>>, subset: u64) -> bool {
    let hash =
        |vector: Vec<u64>| vector.iter().fold(0_u64, |all, part| all.wrapping_mul(ODD_FACTOR).wrapping_add(*part));
    let hashes: Vec<u64> = vectors.map(hash).collect();
    let total = members(subset).fold(0_u64, |sum, at| sum.wrapping_add(hashes[at]));
    let (first, second) = hashes.split_at(hashes.len() / 2 + 1);
    let subtracted: Vec<u64> = first.iter().map(|hash| hash.wrapping_neg()).collect();
    let (lacking, offered) = (Sums::new(total, &subtracted), Sums::new(0, second));
    let mut solutions = 0;
    for remainder in 0..PARTS {
        solutions += equal_pairs(&lacking.with_remainder(remainder), &offered.with_remainder(remainder));
        if solutions > 1 {
            break;
        }
    }
    solutions == 1
}

/// The sums of all subsets of some numbers. Each is one of `left` plus one of `right`.
struct Sums {
    left: Vec<u64>,
    /// A list for each remainder.
    right: Vec<Vec<u64>>,
}

impl Sums {
    /// `start` is added to every sum.
    fn new(start: u64, numbers: &[u64]) -> Self {
        let (left, others) = numbers.split_at(numbers.len() / 3);
        let mut right = vec![Vec::new(); PARTS as usize];
        for sum in all_sums(0, others) {
            right[(sum % PARTS) as usize].push(sum);
        }
        Self { left: all_sums(start, left), right }
    }

    fn with_remainder(&self, remainder: u64) -> Vec<u64> {
        let mut sums = Vec::new();
        for left in &self.left {
            let fitting = &self.right[(remainder.wrapping_sub(*left) % PARTS) as usize];
            sums.extend(fitting.iter().map(|right| left.wrapping_add(*right)));
        }
        sums
    }
}

fn all_sums(start: u64, numbers: &[u64]) -> Vec<u64> {
    let mut sums = vec![start];
    for number in numbers {
        let middle = sums.len();
        sums.extend_from_within(..);
        sums[middle..].iter_mut().for_each(|sum| *sum = sum.wrapping_add(*number));
    }
    sums
}

/// How many ways there are to take the same value from both lists.
fn equal_pairs(first: &[u64], second: &[u64]) -> usize {
    // Filters are much faster than a set, and leave few values that are not in both lists.
    let first = probably_among(first, second);
    let second = probably_among(second, &first);
    let counts = text::counts(probably_among(&first, &second).into_iter());
    second.iter().filter_map(|value| counts.get(value)).sum()
}

/// Those of `values` that are among `others`, and about one in thirty of the rest: a Bloom filter with one hash.
fn probably_among(values: &[u64], others: &[u64]) -> Vec<u64> {
    let words = (others.len() / 2).max(1).next_power_of_two();
    let place = |value: u64| (value.wrapping_mul(ODD_FACTOR) >> (64 - (64 * words).ilog2())) as usize;
    let mut bits = vec![0_u64; words];
    others.iter().map(|other| place(*other)).for_each(|at| bits[at / 64] |= 1 << (at % 64));
    values.iter().copied().filter(|value| bits[place(*value) / 64] >> (place(*value) % 64) & 1 == 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::Seed;

    #[test]
    fn it_agrees_with_trying_every_subset() {
        let mut random = Seed::new(0).stream("puzzles");
        let mut verdicts = [0; 2];
        for _ in 0..200 {
            let amounts: Vec<u64> = (0..random.int(3, 10)).map(|_| 1 + random.below(200)).collect();
            let (subsets, sum) = (1 << amounts.len(), |subset| members(subset).map(|at| amounts[at]).sum::<u64>());
            let subset = random.below(subsets);
            let is_only = (0..subsets).filter(|other| sum(*other) == sum(subset)).count() == 1;
            assert_eq!(is_only_subset(amounts.iter().map(|amount| vec![*amount]), subset), is_only, "{amounts:?}");
            verdicts[usize::from(is_only)] += 1;
        }
        assert!(verdicts.iter().all(|count| *count > 10), "{verdicts:?}");
    }
}
