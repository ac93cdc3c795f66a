//! Deals groups of rows out to the parts, so that each part has its share of every stratum.

use std::cmp::Reverse;

use crate::base::text::counts;

/// A part's overall shortfall may only break ties in rounding a stratum's rows, so it is capped at under half a row.
const ROUNDING: f64 = 0.499;

/// How many rows each part lacks of its share of the rows that were dealt or announced so far.
struct Shortfall<'a> {
    shares: &'a [f64],
    rows: Vec<f64>,
}

impl<'a> Shortfall<'a> {
    fn new(shares: &'a [f64]) -> Self {
        Self { shares, rows: vec![0.0; shares.len()] }
    }

    /// Adds each part's share of `rows` that are about to be dealt.
    fn announce(&mut self, rows: usize) {
        self.rows.iter_mut().zip(self.shares).for_each(|(lacking, share)| *lacking += share * rows as f64);
    }
}

/// The position of the largest of `count` needs, or of the first among equals.
fn neediest(count: usize, need: impl Fn(usize) -> f64) -> usize {
    (0..count).rev().max_by(|a, b| need(*a).total_cmp(&need(*b))).unwrap_or(0)
}

/// Gives the rows of each part, in order. `strata` has each row's stratum, and `lot` its place in a random order.
///
/// Groups of several rows go first, from the largest, each to the part that is then furthest behind. Single rows then
/// make up what each stratum of each part still lacks.
pub(super) fn assign(
    groups: &[Vec<usize>],
    strata: &[usize],
    shares: &[f64],
    lot: impl Fn(usize) -> u64,
) -> Vec<Vec<usize>> {
    let (mut single, mut larger): (Vec<&Vec<usize>>, Vec<_>) = groups.iter().partition(|group| group.len() == 1);
    larger.sort_by_cached_key(|group| (Reverse(group.len()), group.iter().map(|row| lot(*row)).min()));
    single.sort_by_cached_key(|group| (strata[group[0]], lot(group[0])));
    let mut in_stratum: Vec<_> =
        (0..=strata.iter().copied().max().unwrap_or(0)).map(|_| Shortfall::new(shares)).collect();
    let (mut in_all, mut parts) = (Shortfall::new(shares), vec![Vec::new(); shares.len()]);

    for group in larger {
        let sizes = counts(group.iter().map(|row| strata[*row]));
        in_all.announce(group.len());
        sizes.iter().for_each(|(stratum, size)| in_stratum[*stratum].announce(*size));
        // This is the part that lowers the sum of the squared shortfalls most.
        let part = neediest(shares.len(), |part| {
            let of_strata = sizes.iter().map(|(stratum, size)| *size as f64 * in_stratum[*stratum].rows[part]);
            of_strata.sum::<f64>() + group.len() as f64 * in_all.rows[part]
        });
        in_all.rows[part] -= group.len() as f64;
        sizes.iter().for_each(|(stratum, size)| in_stratum[*stratum].rows[part] -= *size as f64);
        parts[part].extend(group);
    }
    for rows in single.chunk_by(|a, b| strata[a[0]] == strata[b[0]]) {
        let own = &mut in_stratum[strata[rows[0][0]]];
        let rounding: Vec<f64> = in_all.rows.iter().map(|lacking| (lacking / 2.0).clamp(-ROUNDING, ROUNDING)).collect();
        own.announce(rows.len());
        in_all.announce(rows.len());
        for row in rows {
            let part = neediest(shares.len(), |part| own.rows[part] + rounding[part]);
            own.rows[part] -= 1.0;
            in_all.rows[part] -= 1.0;
            parts[part].push(row[0]);
        }
    }
    parts.iter_mut().for_each(|rows| rows.sort_unstable());
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::Seed;

    const SHARES: [f64; 3] = [0.8, 0.1, 0.1];

    /// How far the parts are from their shares at most: in any stratum, and in all.
    fn errors(groups: &[Vec<usize>], strata: &[usize], seed: u64) -> (f64, f64) {
        let parts = assign(groups, strata, &SHARES, |row| Seed::new(seed).at(row as u64).stream("order").bits());
        let mut all = parts.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..strata.len()));
        let is_whole = |group: &Vec<usize>| parts.iter().any(|part| group.iter().all(|row| part.contains(row)));
        assert!(groups.iter().all(is_whole));
        let error = |is_counted: &dyn Fn(usize) -> bool| {
            let total = (0..strata.len()).filter(|row| is_counted(*row)).count() as f64;
            let own = |part: &Vec<usize>| part.iter().filter(|row| is_counted(**row)).count() as f64;
            parts.iter().zip(SHARES).map(|(part, share)| (own(part) - share * total).abs()).fold(0.0, f64::max)
        };
        let of_strata = counts(strata.iter()).into_keys().map(|stratum| error(&|row| strata[row] == *stratum));
        (of_strata.fold(0.0, f64::max), error(&|_| true))
    }

    #[test]
    fn single_rows_are_within_rounding_of_every_share_however_small_the_strata() {
        for (seed, stratum_count) in [1, 3, 40, 300].into_iter().enumerate() {
            let mut random = Seed::new(seed as u64).stream("strata");
            let strata: Vec<usize> = (0..300).map(|_| random.below(stratum_count) as usize).collect();
            let (in_stratum, in_all) = errors(&(0..300).map(|row| vec![row]).collect::<Vec<_>>(), &strata, 1);
            assert!(in_stratum < 1.2 && in_all < 1.5, "{stratum_count}: {in_stratum}, {in_all}");
        }
    }

    #[test]
    fn groups_stay_whole_and_miss_a_share_by_about_one_group() {
        for seed in 0..10 {
            let (mut random, rows) = (Seed::new(seed).stream("strata"), (0..600).collect::<Vec<usize>>());
            let strata: Vec<usize> = (0..100).flat_map(|_| [random.below(4) as usize; 6]).collect();
            let (in_stratum, in_all) =
                errors(&rows.chunks(6).map(<[usize]>::to_vec).collect::<Vec<_>>(), &strata, seed);
            assert!(in_stratum <= 9.0 && in_all <= 6.0, "{seed}: {in_stratum}, {in_all}");
        }
    }
}
