//! Counts, repeats and joins over columns, as Polars operations. Rows are given by their positions.

use std::slice::from_ref;

use polars::prelude::*;

/// The group-by of one or more columns. With `in_order`, the groups are in the order of their first rows.
fn groups(keys: &[Series], in_order: bool) -> GroupPositions {
    let named = |(at, key): (usize, &Series)| key.clone().with_name(at.to_string().into()).into_column();
    let frame = DataFrame::empty_with_height(keys[0].len());
    let grouped = frame.group_by_with_series(keys.iter().enumerate().map(named).collect(), false, in_order);
    grouped.expect("numbers and strings can be grouped").into_groups()
}

fn members(group: &GroupsIndicator<'_>) -> impl Iterator<Item = usize> {
    let (listed, range): (&[IdxSize], _) = match group {
        GroupsIndicator::Idx((_, rows)) => (rows, 0..0),
        GroupsIndicator::Slice([first, len]) => (&[], *first..first + len),
    };
    listed.iter().copied().chain(range).map(|row| row as usize)
}

/// A column of hashes or codes, to group or join by.
pub(crate) fn keys(keys: impl IntoIterator<Item = u64>) -> Series {
    UInt64Chunked::from_vec("key".into(), keys.into_iter().collect()).into_series()
}

/// For each combination of the columns' values, its first row and its number of rows. In no order.
pub(crate) fn value_counts(keys: &[Series]) -> Vec<(usize, usize)> {
    groups(keys, false).iter().map(|group| (group.first() as usize, group.len())).collect()
}

/// Codes the values from 0 in the order in which they first occur. Gives each row's code, and each code's first row.
pub(crate) fn factorize(keys: &Series) -> (Vec<u32>, Vec<usize>) {
    let (mut codes, mut firsts) = (vec![0; keys.len()], Vec::new());
    for (code, group) in (0..).zip(groups(from_ref(keys), true).iter()) {
        members(&group).for_each(|row| codes[row] = code);
        firsts.push(group.first() as usize);
    }
    (codes, firsts)
}

/// Each row that has the value of an earlier one, with the first that has it. In the order of the rows.
pub(crate) fn repeats(keys: &Series) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for group in groups(from_ref(keys), false).iter() {
        pairs.extend(members(&group).skip(1).map(|row| (row, group.first() as usize)));
    }
    pairs.sort_unstable();
    pairs
}

/// The positions of the `hashes` that may stand more than once: all that do, and about one in thirty of the others.
/// Most hashes of texts are unique, and passing over those costs far less than grouping them.
pub(crate) fn maybe_repeated(hashes: &[u64]) -> Vec<usize> {
    const SLOTS_PER_HASH: usize = 32;
    let slots = (hashes.len() * SLOTS_PER_HASH).next_power_of_two().max(64);
    let place = |hash: u64| ((hash as usize & (slots - 1)) / 64, 1u64 << (hash % 64));
    // For every 64 slots: those that were hit, and those that were hit again.
    let mut hits = vec![[0u64; 2]; slots / 64];
    for (word, bit) in hashes.iter().copied().map(place) {
        let [once, again] = hits[word];
        hits[word] = [once | bit, again | (once & bit)];
    }
    let is_hit_again = |at: &usize| matches!(place(hashes[*at]), (word, bit) if hits[word][1] & bit != 0);
    (0..hashes.len()).filter(is_hit_again).collect()
}

/// As [`repeats`], for hashes.
pub(crate) fn repeated_hashes(hashes: &[u64]) -> Vec<(usize, usize)> {
    let candidates = maybe_repeated(hashes);
    let pairs = repeats(&keys(candidates.iter().map(|at| hashes[*at])));
    pairs.into_iter().map(|(later, first)| (candidates[later], candidates[first])).collect()
}

/// For each row of `left`, the first row of `right` with the same value: a left join. A null matches nothing.
pub(crate) fn lookup(left: &Series, right: &Series) -> Vec<Option<usize>> {
    let join = || -> PolarsResult<_> {
        let firsts =
            IdxCa::from_vec("row".into(), groups(from_ref(right), false).iter().map(|group| group.first()).collect());
        let as_key = |series: Series| series.with_name("key".into()).into_column();
        let right = DataFrame::new(firsts.len(), vec![as_key(right.take(&firsts)?), firsts.into_column()])?;
        let args = JoinArgs { maintain_order: MaintainOrderJoin::Left, ..JoinArgs::new(JoinType::Left) };
        let joined =
            DataFrame::new(left.len(), vec![as_key(left.clone())])?.join(&right, ["key"], ["key"], args, None)?;
        Ok(joined.column("row")?.idx()?.iter().map(|row| row.map(|row| row as usize)).collect())
    };
    join().expect("two columns of one type can be joined")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_counted_coded_and_matched_by_value() {
        let column = keys([7, 3, 7, 9, 3, 7]);
        let mut counts = value_counts(from_ref(&column));
        counts.sort_unstable();
        assert_eq!(counts, [(0, 3), (1, 2), (3, 1)]);
        assert_eq!(factorize(&column), (vec![0, 1, 0, 2, 1, 0], vec![0, 1, 3]));
        assert_eq!(repeats(&column), [(2, 0), (4, 1), (5, 0)]);
        assert_eq!(repeated_hashes(&[7, 3, 7 + (1 << 40), 9, 3, 7]), [(4, 1), (5, 0)]);
        assert_eq!(lookup(&keys([9, 4, 3]), &column), [Some(3), None, Some(1)]);
        assert!(repeats(&keys([])).is_empty() && lookup(&keys([1]), &keys([])) == [None]);
    }
}
