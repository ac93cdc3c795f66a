//! Which cases there are, and in which languages each is shown and asked.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::case::{Case, Draft};
use super::cases::{self, CaseId};
use super::catalogue;
use super::coverage::{missing_for, part_name};
use super::kinds::{Kind, Puzzle, Side};
use super::locale_texts::LocaleTexts;
use super::settings::{Mode, Settings};
use crate::base::config::Keys;
use crate::base::content::{File, Inputs};
use crate::base::error::Result;
use crate::base::seed::Seed;
use crate::generate::locale::{Identifiers, Omission};
use crate::generate::page::{PageRow, Photography};
use crate::generate::people::{PeopleOptions, Population};

/// Items in all languages together.
const MOST_ITEMS: usize = 5_000_000;

/// One case in one pair of languages. `shown` and `asked` are indices into [`Plan::languages`].
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub case: CaseId,
    /// That case's index into [`Plan::puzzles`].
    puzzle: usize,
    pub shown: usize,
    pub asked: usize,
    /// Its position among the items if none were left out. Ids that continue an existing benchmark's count by this.
    pub position: usize,
}

/// Pairs of indices into [`Plan::kinds`] and [`Plan::languages`].
type KindsInLanguages = BTreeSet<(usize, usize)>;

pub(super) struct Plan {
    pub settings: Settings,
    /// The parallel ones, and then those of each of `locales`.
    kinds: Vec<Kind>,
    photography: Photography,
    /// Every pack that the recipe names. `locales`, `foreign` and `entities` are indices into it.
    pub languages: Vec<LocaleTexts>,
    pub locales: Vec<usize>,
    foreign: Vec<usize>,
    /// In crossed mode, the pack whose people every image shows.
    entities: Option<usize>,
    pub slots: Vec<Slot>,
    /// One for each case, which stays empty unless it is a search.
    puzzles: Vec<OnceLock<Puzzle>>,
    pub omissions: Vec<Omission>,
    /// The words for scoring the languages that are not built in.
    pub vocabulary: Option<File>,
    seed: Seed,
}

impl Plan {
    pub fn new(keys: &Keys, inputs: &mut Inputs) -> Result<Self> {
        let settings = Settings::read(keys)?;
        let (mut languages, mut names) = (Vec::<LocaleTexts>::new(), Vec::new());
        let mut load = |key: &str, name: &String| {
            if let Some(known) = names.iter().position(|known| known == name) {
                return Ok(known);
            }
            let Settings { seed, today, .. } = settings;
            let options = PeopleOptions { locale: name.clone(), identifiers: Identifiers::Reserved, seed, today };
            let people =
                Population::load(&options, |own| keys.location(if own == "locale" { key } else { own }), inputs)?;
            languages.push(LocaleTexts::load(people, inputs)?);
            names.push(name.clone());
            Ok(languages.len() - 1)
        };
        let locales = settings.locales.iter().map(|name| load("locales", name)).collect::<Result<Vec<_>>>()?;
        let foreign = settings.foreign.iter().map(|name| load("foreign", name)).collect::<Result<Vec<_>>>()?;
        let entities = (settings.mode == Mode::Crossed).then(|| load("entities", &settings.entities)).transpose()?;

        keys.location("locales").filled(&locales)?;
        if let Some((code, _)) = crate::base::text::counts(locales.iter().map(|at| languages[*at].code()))
            .into_iter()
            .find(|(_, count)| *count > 1)
        {
            return Err(keys.location("locales").error(format_args!("`{code}` is listed twice"), "keep one"));
        }
        let several = foreign.iter().any(|at| languages[*at].language() != languages[foreign[0]].language());
        keys.location("foreign").require(
            several,
            "there are fewer than two languages",
            "list two or more, so that each image can be asked about in a different language",
        )?;
        let pairs = locales.len().pow(if entities.is_some() { 2 } else { 1 });
        keys.location("size").within(settings.size, 1, MOST_ITEMS / pairs)?;
        for at in 0..languages.len() {
            for other in foreign.iter().chain(&entities).filter(|other| **other != at) {
                let [own, other] = languages.get_disjoint_mut([at, *other]).expect("the two differ");
                own.fonts.borrow_from(&other.people.pack, inputs)?;
            }
        }

        let seed = Seed::new(settings.seed).named("priv-iq");
        let mut kinds = catalogue::builtin()?;
        kinds.extend(locales.iter().flat_map(|at| languages[*at].local_kinds.clone()));
        let cases = cases::all(&kinds, &settings, seed, &keys.location("kinds"))?;
        let photography = settings.photography(keys, inputs)?;
        let puzzles = cases.iter().map(|_| OnceLock::new()).collect();
        let mut plan = Self {
            settings,
            kinds,
            photography,
            languages,
            locales,
            foreign,
            entities,
            slots: Vec::new(),
            puzzles,
            omissions: Vec::new(),
            vocabulary: None,
            seed,
        };
        plan.fill_slots(&cases, keys)?;
        let packs = plan.locales.iter().map(|at| &plan.languages[*at].people.pack);
        plan.vocabulary = super::scorer::vocabulary_of(packs, &mut plan.omissions, inputs)?;
        Ok(plan)
    }

    /// Puts each case into each language that covers its kind. The cases are chosen first, so a gap in one language
    /// changes no other language's.
    fn fill_slots(&mut self, cases: &[CaseId], keys: &Keys) -> Result<()> {
        let (mut no_items, mut no_foreign_images) = (KindsInLanguages::new(), KindsInLanguages::new());
        for (at, kind) in self.kinds.iter().enumerate() {
            let is_named = self.settings.kinds.contains(&kind.name);
            if !is_named && !cases.iter().any(|case| case.kind == at) {
                continue;
            }
            let is_foreign = self.entities.is_none() && kind.has_foreign_image();
            let side = if is_foreign { Side::Question } else { Side::Both };
            let mut omissions = self.find_gaps(at, side, &self.locales_of(kind), &mut no_items);
            if is_foreign {
                omissions.extend(self.find_gaps(at, Side::Image, &self.foreign, &mut no_foreign_images));
                omissions.extend(self.without_foreign_image(at, &no_foreign_images, &mut no_items));
            }
            if let Some(omission) = omissions.first().filter(|_| is_named) {
                return Err(omission.refusal(&keys.location("kinds")));
            }
            self.omissions.extend(omissions);
        }

        let all = cases.iter().enumerate().flat_map(|(at, case)| self.in_languages(*case, at, &no_foreign_images));
        let is_covered = |slot: &Slot| {
            let lacks = |language| no_items.contains(&(slot.case.kind, language));
            !(lacks(slot.asked) || (self.entities.is_some() && lacks(slot.shown)))
        };
        self.slots = all.enumerate().map(|(position, slot)| Slot { position, ..slot }).filter(is_covered).collect();
        match self.omissions.first() {
            Some(omission) if self.slots.is_empty() => Err(omission.nothing_left(&keys.location("locales"))),
            _ => Ok(()),
        }
    }

    /// An omission for each of `languages` that lacks a text of `kind` for `side`. They are also added to `gaps`.
    fn find_gaps(&self, kind: usize, side: Side, languages: &[usize], gaps: &mut KindsInLanguages) -> Vec<Omission> {
        let part = match side {
            Side::Image => format!("the images of {}", part_name(&self.kinds[kind].name)),
            Side::Question | Side::Both => part_name(&self.kinds[kind].name),
        };
        let mut omissions = Vec::new();
        for &at in languages {
            if let Some(missing) = missing_for(&self.kinds[kind], side, &self.languages[at].phrases) {
                gaps.insert((kind, at));
                omissions.push(Omission { part: part.clone(), locale: self.languages[at].code().to_owned(), missing });
            }
        }
        omissions
    }

    /// An omission for each locale in which `kind` cannot be asked because no other language can draw its image. They
    /// are also added to `no_items`.
    fn without_foreign_image(
        &self,
        kind: usize,
        no_foreign_images: &KindsInLanguages,
        no_items: &mut KindsInLanguages,
    ) -> Vec<Omission> {
        let mut omissions = Vec::new();
        for &asked in &self.locales {
            let others: Vec<usize> = self.foreign_to(asked, 0).collect();
            if others.iter().all(|other| no_foreign_images.contains(&(kind, *other))) && no_items.insert((kind, asked))
            {
                let (other, asked) = (&self.languages[others[0]], self.languages[asked].code());
                let part = format!("{} as asked in {asked}", part_name(&self.kinds[kind].name));
                let missing = missing_for(&self.kinds[kind], Side::Image, &other.phrases);
                omissions.extend(missing.map(|missing| Omission { part, locale: other.code().to_owned(), missing }));
            }
        }
        omissions
    }

    /// The `foreign` packs in another language than `asked`, starting from the one at `first`. There is at least one.
    fn foreign_to(&self, asked: usize, first: usize) -> impl Iterator<Item = usize> {
        let rotated = self.foreign.iter().copied().cycle().skip(first).take(self.foreign.len());
        rotated.filter(move |at| self.languages[*at].language() != self.languages[asked].language())
    }

    /// Those of `locales` that ask `kind`.
    fn locales_of(&self, kind: &Kind) -> Vec<usize> {
        let asks = |at: &usize| kind.only_in.as_ref().is_none_or(|code| code == self.languages[*at].code());
        self.locales.iter().copied().filter(asks).collect()
    }

    /// A slot for each pair of languages that `case` has, covered or not.
    fn in_languages(&self, case: CaseId, puzzle: usize, no_foreign_images: &KindsInLanguages) -> Vec<Slot> {
        let kind = &self.kinds[case.kind];
        let locales = self.locales_of(kind);
        let images = |asked: usize| match (self.entities, kind.has_foreign_image()) {
            (Some(_), _) => locales.clone(),
            (None, false) => vec![asked],
            (None, true) => {
                let first = self.seed_of(case).named("foreign").permute(case.turn, self.foreign.len() as u64);
                let mut others = self.foreign_to(asked, first as usize);
                // If no language can draw the image, the slot only holds its position and is then dropped.
                vec![others.find(|at| !no_foreign_images.contains(&(case.kind, *at))).unwrap_or(asked)]
            }
        };
        let pairs = locales.iter().flat_map(|&asked| images(asked).into_iter().map(move |shown| (shown, asked)));
        pairs.map(|(shown, asked)| Slot { case, puzzle, shown, asked, position: 0 }).collect()
    }

    pub fn kind(&self, slot: &Slot) -> &Kind {
        &self.kinds[slot.case.kind]
    }

    /// What a case's id starts with. It has the level and the pack only where the kind's name leaves them open.
    fn series(&self, case: CaseId) -> String {
        let kind = &self.kinds[case.kind];
        let level = (kind.levels.len() > 1).then_some(case.level.into());
        Vec::from_iter([kind.name.as_str()].into_iter().chain(kind.only_in.as_deref()).chain(level)).join("-")
    }

    fn seed_of(&self, case: CaseId) -> Seed {
        self.seed.named(&self.series(case))
    }

    pub fn case_id(&self, slot: &Slot) -> String {
        format!("{}-{:04}", self.series(slot.case), slot.case.turn)
    }

    pub fn page_id(&self, slot: &Slot) -> String {
        format!("{}-{}", self.case_id(slot), self.languages[slot.shown].code())
    }

    pub fn draft(&self, slot: &Slot) -> Draft {
        let foreigners: Vec<&Population> = self.foreign.iter().map(|at| &self.languages[*at].people).collect();
        let (shown, asked) = (&self.languages[slot.shown], &self.languages[slot.asked]);
        let people = &self.languages[self.entities.unwrap_or(slot.shown)].people;
        let (seed, CaseId { turn, level, .. }) = (self.seed_of(slot.case), slot.case);
        let (foreigners, puzzle) = (&foreigners, &self.puzzles[slot.puzzle]);
        self.kind(slot).draft(&Case { seed, turn, level, shown, asked, people, foreigners, puzzle })
    }

    pub fn page(&self, slot: &Slot) -> Result<PageRow> {
        let (shown, seed) = (&self.languages[slot.shown], self.seed_of(slot.case).at(slot.case.turn).named("page"));
        let (id, name) = (self.page_id(slot), &self.kind(slot).name);
        let row =
            self.draft(slot).scene.row(id, name, &shown.fonts, &self.photography, seed, &shown.phrases.location)?;
        Ok(PageRow { locale: Some(shown.code().to_owned()), ..row })
    }
}
