//! What a word may be, from content/vocabularies/english.toml.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

pub(super) static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let lists = toml::from_str(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/content/vocabularies/english.toml")));
    Lexicon::new(&lists.expect("the built-in word lists are sound"))
});

#[derive(Deserialize)]
struct Lists {
    verbs: String,
    verbs_or_nouns: String,
    nouns_or_verbs: String,
    irregular: String,
    adjectives: String,
    adverbs: String,
    not_adverbs: String,
    plurals: String,
    singulars: String,
    common_words: String,
    given_names: String,
    titles: String,
}

/// How often a verb's base and -s forms are verbs, and not nouns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::generate::prompts) enum Verbal {
    Seldom,
    Often,
    Mostly,
}

/// The forms of a verb that one spelling may be.
#[derive(Clone, Default)]
pub(in crate::generate::prompts) struct Forms {
    pub base: Option<Verbal>,
    pub third: Option<Verbal>,
    pub past: bool,
    pub participle: bool,
    pub ing: bool,
    /// The verb's base form. "Found" and "saw" give that of their past.
    pub lemma: String,
}

pub(super) struct Lexicon {
    pub forms: HashMap<String, Forms>,
    pub adjectives: HashSet<String>,
    adverbs: HashSet<String>,
    not_adverbs: HashSet<String>,
    plurals: HashSet<String>,
    pub singulars: HashSet<String>,
    pub common_words: HashSet<String>,
    given_names: HashSet<String>,
    titles: HashSet<String>,
}

impl Lexicon {
    fn new(lists: &Lists) -> Self {
        let set = |spaced: &str| spaced.split_whitespace().map(str::to_owned).collect::<HashSet<_>>();
        Self {
            forms: conjugate(lists),
            adjectives: set(&lists.adjectives),
            adverbs: set(&lists.adverbs),
            not_adverbs: set(&lists.not_adverbs),
            plurals: set(&lists.plurals),
            singulars: set(&lists.singulars),
            common_words: set(&lists.common_words),
            given_names: set(&lists.given_names),
            titles: set(&lists.titles),
        }
    }

    pub fn is_adverb(&self, word: &str) -> bool {
        self.adverbs.contains(word) || (word.len() > 4 && word.ends_with("ly") && !self.not_adverbs.contains(word))
    }

    pub fn is_plural(&self, word: &str) -> bool {
        let by_ending = word.ends_with('s') && !["ss", "'s", "ous"].iter().any(|ending| word.ends_with(ending));
        self.plurals.contains(word) || (by_ending && !self.singulars.contains(word))
    }
}

pub(in crate::generate::prompts) fn is_given_name(word: &str) -> bool {
    LEXICON.given_names.contains(&word.to_lowercase())
}

/// Whether it may stand before a person's name, as "Senator" does.
pub(in crate::generate::prompts) fn is_title(word: &str) -> bool {
    LEXICON.titles.contains(&word.to_lowercase())
}

/// "Carry" gives "carries".
pub(in crate::generate::prompts) fn third_person(base: &str) -> String {
    match before_y(base) {
        Some(stem) => format!("{stem}ies"),
        None if ["s", "x", "z", "ch", "sh", "o"].iter().any(|ending| base.ends_with(ending))
            && !base.ends_with("oo") =>
        {
            format!("{base}es")
        }
        None => format!("{base}s"),
    }
}

fn before_y(base: &str) -> Option<&str> {
    base.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']))
}

fn conjugate(lists: &Lists) -> HashMap<String, Forms> {
    let classes = [
        (&lists.nouns_or_verbs, Verbal::Seldom),
        (&lists.verbs_or_nouns, Verbal::Often),
        (&lists.verbs, Verbal::Mostly),
    ];
    let bases = || classes.iter().flat_map(|(list, class)| list.split_whitespace().map(|base| (base, *class)));
    let mut all: HashMap<String, Forms> = HashMap::new();
    // Where two verbs share a spelling, the one added later is its lemma.
    let mut add = |spelling: String, base: &str, mark: &dyn Fn(&mut Forms)| {
        let forms = all.entry(spelling).or_default();
        base.clone_into(&mut forms.lemma);
        mark(forms);
    };
    let regular = |forms: &mut Forms| (forms.past, forms.participle) = (true, true);
    for (base, class) in bases() {
        add(base.to_owned(), base, &|forms| forms.base = Some(class));
        add(third_person(base), base, &|forms| forms.third = Some(class));
    }
    // "Hopped" is hop's, "added" is add's though there is "ad", and "hoped" is hope's though there is "hop".
    let stems: [fn(&str) -> Option<String>; 3] = [
        |base| Some(format!("{base}{}", if base.ends_with('c') { "k" } else { base.get(base.len() - 1..)? })),
        |base| Some(base.to_owned()),
        |base| base.strip_suffix('e').map(str::to_owned),
    ];
    for stem in stems {
        for (base, stem) in bases().filter_map(|(base, _)| Some((base, stem(base)?))) {
            add(before_y(&stem).map_or_else(|| format!("{stem}ed"), |stem| format!("{stem}ied")), base, &regular);
            let ing = base.strip_suffix("ie").map_or_else(|| format!("{stem}ing"), |stem| format!("{stem}ying"));
            add(ing, base, &|forms| forms.ing = true);
        }
    }
    for line in lists.irregular.lines() {
        if let [base, past, participle] = line.split_whitespace().collect::<Vec<_>>()[..] {
            participle.split('/').for_each(|form| add(form.to_owned(), base, &|forms| forms.participle = true));
            past.split('/').for_each(|form| add(form.to_owned(), base, &|forms| forms.past = true));
        }
    }
    for (form, base) in [("been", "be"), ("had", "have"), ("done", "do")] {
        add(form.to_owned(), base, &|forms| forms.participle = true);
    }
    for (form, base) in [("being", "be"), ("having", "have"), ("doing", "do")] {
        add(form.to_owned(), base, &|forms| forms.ing = true);
    }
    all
}
