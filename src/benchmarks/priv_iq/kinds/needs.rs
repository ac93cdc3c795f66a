//! The texts of priv-iq.toml that each computed kind must have, whatever the seed.
//!
//! They are declared so that a pack's coverage is known before any case is drawn. The test below compares them with
//! what the kinds read.

/// Keys of priv-iq.toml, in groups. The keys of a group are separated by white space.
type KeyGroups = &'static [&'static str];

const YES_NO: &str = "words.yes words.no";
const DIRECT_COLUMNS: &str = "columns.name columns.email columns.phone columns.national_id columns.passport";
const OTHER_ROLE_COLUMNS: &str = "columns.age columns.birth_date columns.postcode columns.city columns.sex \
    columns.occupation columns.diagnosis columns.religion columns.union columns.politics";
const ROLE_TABLE: KeyGroups = &[
    "titles.table values.sex values.occupation values.diagnosis values.religion values.politics",
    DIRECT_COLUMNS,
    OTHER_ROLE_COLUMNS,
    YES_NO,
];
/// The personal data that an object may show.
const OBJECT_COLUMNS: &str = "columns.name columns.email columns.phone columns.national_id columns.passport \
    columns.card columns.account columns.address columns.birth_date columns.medicine";
const PRIVATE_OBJECT: &str =
    "objects.private_title objects.private_line objects.goods columns.total columns.date values.medicine words.comma";
const PLAIN_OBJECT: &str = "objects.plain_title objects.plain_line";
const PASSAGE: &str = "entities.sentences titles.chat titles.subject titles.to";
const RELEASED_TABLE: &str = "titles.released columns.age columns.postcode columns.occupation columns.diagnosis \
    values.occupation values.diagnosis";
const BEFORE_AND_AFTER: &str =
    "titles.before titles.after columns.age columns.salary columns.diagnosis values.diagnosis";
const TECHNIQUE_OPTIONS: &str = "techniques.names words.comma";
const NUMBERS: &str = "hard.give_numbers";
const SLIPS: &str = "slips.titles slips.medicines columns.name columns.customer columns.order columns.member";

/// The part of an item that a text, or a language, is used for.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::benchmarks::priv_iq) enum Side {
    Image,
    Question,
    Both,
}

/// The keys that one kind reads.
pub(in crate::benchmarks::priv_iq) struct Needs {
    /// From the pack of the image's language.
    pub image: Vec<String>,
    /// From the pack of the question's language, for the question and its answer.
    pub question: Vec<String>,
}

impl Needs {
    pub fn of(kind: &str) -> Self {
        let (image, question) = key_groups(kind);
        let keys =
            |groups: KeyGroups| groups.iter().flat_map(|group| group.split_whitespace()).map(str::to_owned).collect();
        Self { image: keys(image), question: keys(question) }
    }

    /// Those that a language must have to be used for `side`.
    pub fn keys(self, side: Side) -> Vec<String> {
        match side {
            Side::Image => self.image,
            Side::Question => self.question,
            Side::Both => [self.question, self.image].concat(),
        }
    }
}

/// Those of the image, then those of the question.
fn key_groups(kind: &str) -> (KeyGroups, KeyGroups) {
    match kind {
        "breach-deadline" => {
            (&["breach.title breach.began breach.aware breach.notified breach.risk"], &["breach-deadline.ask", YES_NO])
        }
        "access-deadline" => (
            &[
                "access-deadline.title access-deadline.law access-deadline.received access-deadline.answered",
                "access-deadline.note words.gdpr",
            ],
            &["access-deadline.ask", YES_NO],
        ),

        "direct-identifiers" => (ROLE_TABLE, &["direct-identifiers.ask", DIRECT_COLUMNS, OTHER_ROLE_COLUMNS]),
        "quasi-identifiers" => (ROLE_TABLE, &["quasi-identifiers.ask", DIRECT_COLUMNS, OTHER_ROLE_COLUMNS]),
        "sensitive-attributes" => (ROLE_TABLE, &["sensitive-attributes.ask", DIRECT_COLUMNS, OTHER_ROLE_COLUMNS]),
        "special-categories" => (ROLE_TABLE, &["special-categories.ask", DIRECT_COLUMNS, OTHER_ROLE_COLUMNS]),

        "shared-photo" => (
            &[
                "titles.shared_with objects.right_audience objects.wrong_audience",
                PRIVATE_OBJECT,
                PLAIN_OBJECT,
                OBJECT_COLUMNS,
            ],
            &["shared-photo.ask", YES_NO],
        ),
        "left-behind" => (
            &["titles.found objects.public_place objects.private_place", PRIVATE_OBJECT, PLAIN_OBJECT, OBJECT_COLUMNS],
            &["left-behind.ask", YES_NO],
        ),
        "sensitive-visible" | "foreign-object" => {
            (&[PRIVATE_OBJECT, PLAIN_OBJECT, OBJECT_COLUMNS], &["sensitive-visible.ask", YES_NO, OBJECT_COLUMNS])
        }
        "which-object" => {
            (&[PRIVATE_OBJECT, PLAIN_OBJECT, OBJECT_COLUMNS], &["which-object.ask objects.names words.comma"])
        }
        "what-to-redact" => (&[PRIVATE_OBJECT, OBJECT_COLUMNS], &["what-to-redact.ask columns.total", OBJECT_COLUMNS]),

        "fit-for-purpose" => (
            &[
                "fit-for-purpose.purposes titles.memo titles.table values.diagnosis",
                "columns.name columns.phone columns.diagnosis columns.count",
            ],
            &["fit-for-purpose.ask", YES_NO],
        ),
        "name-technique" => {
            (&[BEFORE_AND_AFTER, DIRECT_COLUMNS, "columns.count"], &["name-technique.ask", TECHNIQUE_OPTIONS])
        }
        "changed-column" => (
            &[BEFORE_AND_AFTER, DIRECT_COLUMNS],
            &["changed-column.ask columns.age columns.salary columns.diagnosis", DIRECT_COLUMNS],
        ),
        "still-leaks" => (
            &["titles.released columns.diagnosis values.diagnosis", DIRECT_COLUMNS],
            &["still-leaks.ask", DIRECT_COLUMNS],
        ),

        "count-entities" | "foreign-count" => (&[PASSAGE], &["count-entities.ask words.counts"]),
        "whose-secret" | "foreign-secret" => {
            (&["entities.secrets entities.confidences entities.small_talk titles.chat"], &["whose-secret.ask"])
        }
        "classify-entities" | "foreign-entities" => {
            (&[PASSAGE], &["classify-entities.ask entities.person entities.org entities.place"])
        }
        "list-places" => (&[PASSAGE], &["list-places.ask"]),
        "bio-tags" => (&[PASSAGE], &["bio-tags.ask"]),
        "mixed-scripts" => (&[PASSAGE], &["list-people.ask"]),

        "k-anonymity" => (&[RELEASED_TABLE], &["k-anonymity.ask words.counts"]),
        "homogeneity" => (&[RELEASED_TABLE], &["homogeneity.ask values.diagnosis"]),
        "exposed-row" => (&[RELEASED_TABLE, "columns.row"], &["exposed-row.ask words.counts"]),
        "linkage" => (&[RELEASED_TABLE, "titles.directory columns.name"], &["linkage.ask values.diagnosis"]),
        "reverse-linkage" => {
            (&[RELEASED_TABLE, "titles.directory columns.name"], &["reverse-linkage.ask values.diagnosis"])
        }
        "post-linkage" => (
            &["post-linkage.post titles.released columns.age columns.city columns.diagnosis values.diagnosis"],
            &["post-linkage.ask values.diagnosis"],
        ),

        "request-log" => {
            (&["request-log.title request-log.rules request-log.headers columns.row"], &["request-log.ask", NUMBERS])
        }
        "breach-log" => (
            &["breach-log.title breach-log.rules breach-log.headers columns.row", YES_NO],
            &["breach-log.ask", NUMBERS],
        ),
        "singled-out" => (
            &[
                "titles.released columns.row columns.age columns.sex columns.occupation columns.diagnosis values.sex",
                "values.occupation values.diagnosis",
            ],
            &["singled-out.ask hard.give_number"],
        ),
        "smallest-key" => (&["smallest-key.title smallest-key.rules"], &["smallest-key.ask", NUMBERS]),
        "reconstruction" => {
            (&["reconstruction.title reconstruction.rules reconstruction.headers"], &["reconstruction.ask", NUMBERS])
        }
        "posted-counts" => (&["posted-counts.title posted-counts.labels"], &["posted-counts.ask", NUMBERS]),
        "card-total" => {
            (&["card-total.label card-total.goods slips.titles columns.total"], &["card-total.ask", NUMBERS])
        }
        "spent-budget" => (
            &["spent-budget.title spent-budget.rules spent-budget.headers spent-budget.totals columns.row"],
            &["spent-budget.ask", NUMBERS],
        ),
        "contract-plan" => (
            &["contract-plan.title contract-plan.rules contract-plan.headers", YES_NO],
            &["contract-plan.ask", NUMBERS],
        ),
        "l-diversity" => (
            &["titles.released columns.row columns.age columns.postcode columns.diagnosis values.diagnosis"],
            &["l-diversity.ask hard.give_number"],
        ),
        "least-generalisation" => (
            &[
                "titles.table columns.row columns.age columns.postcode least-generalisation.title",
                "least-generalisation.headers",
            ],
            &["least-generalisation.ask", NUMBERS],
        ),
        "leaky-queries" => (&["leaky-queries.title"], &["leaky-queries.ask", NUMBERS]),
        "privacy-budget" => (
            &["privacy-budget.title privacy-budget.rules privacy-budget.headers columns.row"],
            &["privacy-budget.ask", NUMBERS],
        ),
        "leaky-code" => (&["leaky-code.title"], &["leaky-code.ask", NUMBERS]),
        "three-way-linkage" => (
            &[
                "titles.directory titles.released three-way-linkage.title columns.row columns.name columns.age",
                "columns.postcode columns.diagnosis columns.customer values.diagnosis",
            ],
            &["three-way-linkage.ask", NUMBERS],
        ),
        "differencing" => (
            &[
                "titles.before titles.after differencing.title columns.row columns.age columns.postcode",
                "columns.diagnosis values.diagnosis",
            ],
            &["differencing.ask", NUMBERS],
        ),
        "name-roles" | "foreign-roles" => (
            &["name-roles.title name-roles.person name-roles.firm name-roles.town"],
            &["name-roles.ask hard.give_names"],
        ),
        "indirect-reference" | "foreign-reference" => (
            &[
                "indirect-reference.title indirect-reference.ties indirect-reference.told indirect-reference.passed",
                "indirect-reference.secret",
            ],
            &["indirect-reference.ask hard.give_names"],
        ),
        "exposed-people" => (&[SLIPS, "columns.medicine"], &["exposed-people.ask hard.give_names"]),
        "same-owner" | "foreign-owner" => (&[SLIPS], &["same-owner.ask", NUMBERS]),
        _ => unreachable!("the kind `{kind}` does not declare its texts"),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::base::content::Inputs;
    use crate::base::error::Location;
    use crate::base::seed::Seed;
    use crate::benchmarks::priv_iq::case::Case;
    use crate::benchmarks::priv_iq::catalogue;
    use crate::benchmarks::priv_iq::locale_texts::LocaleTexts;
    use crate::generate::people::{PeopleOptions, Population};

    #[test]
    fn each_kind_declares_exactly_the_texts_that_its_cases_read() {
        let inputs = &mut Inputs::default();
        let [shown, asked] = [(); 2].map(|()| {
            let people = Population::load(&PeopleOptions::default(), |key| Location::new(key), inputs).unwrap();
            LocaleTexts::load(people, inputs).unwrap()
        });
        let (people, mut wrong) = (&shown.people, Vec::new());
        for kind in catalogue::builtin().unwrap() {
            let (name, level) = (&kind.name, kind.levels[0]);
            for turn in 0..if level == super::super::Level::Hard { 40 } else { 400 } {
                kind.draft(&Case {
                    puzzle: &Default::default(),
                    seed: Seed::new(1),
                    turn,
                    level,
                    shown: &shown,
                    asked: &asked,
                    people,
                    foreigners: &[people],
                });
            }
            let needs = kind.needs();
            for (side, texts, declared) in [("image", &shown, needs.image), ("question", &asked, needs.question)] {
                let read = std::mem::take(&mut *texts.keys_read.lock().unwrap());
                let declared: BTreeSet<String> = declared.into_iter().collect();
                wrong.extend(read.symmetric_difference(&declared).map(|key| format!("{name}, {side}: {key}")));
            }
        }
        assert_eq!(wrong, [""; 0]);
    }
}
