//! [`Seed::permute`] for people who are made one after another.
//!
//! One permutation is a long chain of steps that each wait for the last, and a row needs six or more. Many at once keep
//! the processor busy, so those of the next people are worked out ahead.

use std::cell::RefCell;

use crate::base::seed::Seed;

/// It divides the number of rows that a thread makes at a time.
const AHEAD: usize = 64;
/// More than the permutations that one person needs.
const MOST_BATCHES: usize = 32;

/// A seed and three numbers, which together decide all the values of a batch.
type BatchKey = (Seed, [u64; 3]);

struct Batch {
    key: BatchKey,
    first_person: u64,
    values: [u64; AHEAD],
}

thread_local! {
    static BATCHES: RefCell<Vec<Batch>> = const { RefCell::new(Vec::new()) };
}

/// The same as `seed.permute(person * step + offset, len)`.
#[inline]
pub(super) fn permute(seed: Seed, person: u64, [step, offset]: [u64; 2], len: u64) -> u64 {
    permute_by((seed, [len, step, offset]), person, len, |person| {
        (seed, person.saturating_mul(step).saturating_add(offset))
    })
}

/// The same where `shuffle_of` gives each person's seed and index. Equal keys must stand for equal shuffles.
#[inline]
pub(super) fn permute_by(key: BatchKey, person: u64, len: u64, shuffle_of: impl Fn(u64) -> (Seed, u64)) -> u64 {
    let ahead = person as usize % AHEAD;
    let first_person = person - ahead as u64;
    let known = BATCHES.with_borrow(|batches| {
        batches
            .iter()
            .find(|batch| batch.key == key && batch.first_person == first_person)
            .map(|batch| batch.values[ahead])
    });
    known.unwrap_or_else(|| {
        let shuffles: [_; AHEAD] = std::array::from_fn(|at| shuffle_of(first_person + at as u64));
        let values = Seed::permute_each(shuffles.map(|(seed, _)| seed), shuffles.map(|(_, index)| index), len);
        keep(Batch { key, first_person, values });
        values[ahead]
    })
}

fn keep(batch: Batch) {
    BATCHES.with_borrow_mut(|batches| match batches.iter().position(|known| known.key == batch.key) {
        Some(at) => batches[at] = batch,
        None => {
            if batches.len() == MOST_BATCHES {
                batches.clear();
            }
            batches.push(batch);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_one_permutation_at_a_time_gives_in_any_order() {
        let mut random = Seed::new(0).stream("calls");
        for _ in 0..5000 {
            let (seed, len) = (Seed::new(random.below(20)), *random.pick(&[1, 7, 100, 65_537, u64::MAX / 3]));
            let (person, offset) = (random.below(200), random.below(4));
            assert_eq!(permute(seed, person, [4, offset], len), seed.permute(person * 4 + offset, len));
        }
    }
}
