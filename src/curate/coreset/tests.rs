use super::*;
use crate::base::seed::Stream;

/// Columns of lopsided categories with these many labels.
fn factors(rows: usize, labels: &[u64], random: &mut Stream) -> Vec<Factor> {
    let mut label = |labels: u64| vec![random.below(labels).min(random.below(labels)).to_string()];
    labels.iter().map(|labels| Factor::of_labels("", (0..rows).map(|_| label(*labels)))).collect()
}

fn design(groups: &[String], factors: &[Factor], allocation: Allocation, min: usize) -> Design {
    let ids: Vec<String> = (0..groups.len()).map(|row| row.to_string()).collect();
    let keys: Vec<(&str, &str)> = groups.iter().zip(&ids).map(|(group, id)| (group.as_str(), id.as_str())).collect();
    let strata = Strata::new(Units::new(&keys, vec![1.0; keys.len()]), factors);
    Design { strata, rule: AllocationRule { allocation, min, variable: None } }
}

fn draw(design: &Design, size: usize, seed: u64) -> Vec<Chosen> {
    let content = WordSets::new(&design.strata.units, |row| format!("word{}", row % 7));
    by_content(design, &content, &[], size, Seed::new(seed)).1
}

/// The most that any of `key`'s values lies from its share of `chosen`.
fn furthest<K: Ord>(rows: usize, chosen: &[Chosen], key: impl Fn(usize) -> Vec<K>) -> f64 {
    let found = crate::base::text::counts(chosen.iter().flat_map(|one| key(one.row)));
    let gap = |(value, count): (K, usize)| {
        (found.get(&value).copied().unwrap_or(0) as f64 - (count * chosen.len()) as f64 / rows as f64).abs()
    };
    crate::base::text::counts((0..rows).flat_map(&key)).into_iter().map(gap).fold(0.0, f64::max)
}

#[test]
fn every_stratum_and_every_label_is_within_a_row_of_its_share() {
    for case in 0..150 {
        let mut random = Seed::new(case).stream("table");
        let rows = random.int(1, 900) as usize;
        let labels: Vec<u64> = (0..random.int(1, 4)).map(|_| random.int(1, 14) as u64).collect();
        let (factors, size) = (factors(rows, &labels, &mut random), random.int(1, rows.min(200) as i64) as usize);
        let chosen = draw(&design(&vec![String::new(); rows], &factors, Allocation::Proportional, 0), size, case);
        assert_eq!(chosen.iter().map(|one| one.row).collect::<HashSet<_>>().len(), size);
        assert!((chosen.iter().map(|one| one.weight).sum::<f64>() - rows as f64).abs() < 1e-6);
        let crossed = |row: usize| vec![factors.iter().map(|factor| factor.rows[row]).collect::<Vec<_>>()];
        assert!(furthest(rows, &chosen, crossed) < 1.0, "case {case}");
        for factor in &factors {
            assert!(furthest(rows, &chosen, |row| vec![factor.rows[row]]) < 1.0, "case {case}: {labels:?}, {size}");
        }
    }
}

#[test]
fn each_entry_of_a_list_keeps_its_share() {
    for case in 0..30 {
        let mut random = Seed::new(case).stream("lists");
        let mut list = || (1..=12).filter(|at| random.chance(0.6 / f64::from(*at))).map(|at| at.to_string()).collect();
        let lists: Vec<Vec<String>> = (0..1500).map(|_| list()).collect();
        let factors = [Factor::of_labels("", lists.iter().cloned())];
        let chosen = draw(&design(&vec![String::new(); 1500], &factors, Allocation::Proportional, 0), 60, case);
        assert!(chosen.len() == 60 && furthest(1500, &chosen, |row| lists[row].clone()) < 1.0, "case {case}");
    }
}

#[test]
fn groups_of_several_sizes_stay_whole_and_still_make_the_size() {
    for case in 0..60 {
        let mut random = Seed::new(case).stream("groups");
        let sizes: Vec<usize> = (0..150).map(|_| *random.pick(&[1, 3, 5, 5][case as usize % 2..])).collect();
        let groups: Vec<String> = (0..).zip(&sizes).flat_map(|(at, size)| vec![format!("g{at}"); *size]).collect();
        let (factors, size) = (factors(groups.len(), &[3], &mut random), random.int(20, 300) as usize);
        let chosen = draw(&design(&groups, &factors, Allocation::Proportional, 0), size, case);
        assert_eq!(chosen.len(), size, "case {case}");
        for (group, count) in crate::base::text::counts(chosen.iter().map(|one| &groups[one.row])) {
            assert_eq!(count, groups.iter().filter(|other| *other == group).count());
        }
        assert!(furthest(groups.len(), &chosen, |row| vec![factors[0].rows[row]]) < 5.0, "case {case}");
    }
}

#[test]
fn a_small_stratum_gives_what_it_has_and_the_others_share_the_rest() {
    let names =
        [("a", 4), ("b", 40), ("c", 156)].into_iter().flat_map(|(name, rows)| vec![vec![name.to_owned()]; rows]);
    let factors = [Factor::of_labels("", names)];
    let counts = |allocation, min| {
        let chosen = draw(&design(&vec![String::new(); 200], &factors, allocation, min), 50, 0);
        crate::base::text::counts(chosen.iter().map(|one| factors[0].rows[one.row])).into_values().collect::<Vec<_>>()
    };
    assert_eq!(counts(Allocation::Proportional, 0), [1, 10, 39]);
    assert_eq!(counts(Allocation::Proportional, 15), [4, 15, 31]);
    assert_eq!(counts(Allocation::Equal, 0), [4, 23, 23]);
}
