//! [`Seed::permute`] for people who are made one after another.
//!
//! One permutation is a long chain of steps that each wait for the last, and takes a quarter of the time of a row.
//! Many at once keep the processor busy, so those of the next people are worked out ahead.

use std::cell::RefCell;

use crate::base::seed::Seed;

/// It divides the number of rows that a thread makes at a time.
const AHEAD: usize = 20;
/// More than the permutations that one person needs.
const MOST_BATCHES: usize = 32;

struct Batch {
    /// The seed, the length, the step and the offset.
    key: (Seed, u64, u64, u64),
    first_person: u64,
    values: [u64; AHEAD],
}

thread_local! {
    static BATCHES: RefCell<Vec<Batch>> = const { RefCell::new(Vec::new()) };
}

/// The same as `seed.permute(person * step + offset, len)`.
pub(super) fn permute(seed: Seed, person: u64, [step, offset]: [u64; 2], len: u64) -> u64 {
    let (key, first_person) = ((seed, len, step, offset), person - person % AHEAD as u64);
    let batch = || {
        let indices = std::array::from_fn(|ahead| {
            first_person.saturating_add(ahead as u64).saturating_mul(step).saturating_add(offset)
        });
        Batch { key, first_person, values: seed.permute_each(indices, len) }
    };
    BATCHES.with_borrow_mut(|batches| {
        let at = batches.iter().position(|known| known.key == key).unwrap_or_else(|| {
            if batches.len() == MOST_BATCHES {
                batches.clear();
            }
            batches.push(batch());
            batches.len() - 1
        });
        if batches[at].first_person != first_person {
            batches[at] = batch();
        }
        batches[at].values[(person - first_person) as usize]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_one_permutation_at_a_time_gives_in_any_order() {
        let mut random = Seed::new(0).stream("calls");
        for _ in 0..5000 {
            let (seed, len) = (Seed::new(random.below(20)), *random.pick(&[1, 7, 100, 65_537, u64::MAX / 3]));
            let (person, offset) = (random.below(60), random.below(4));
            assert_eq!(permute(seed, person, [4, offset], len), seed.permute(person * 4 + offset, len));
        }
    }
}
