//! The rules that say what the English words on a form mean: which value they ask for, and whose.

use std::collections::BTreeMap;

use regex::Regex;
use serde::Deserialize;

use crate::base::config::Expression;
use crate::base::content::{Inputs, VOCABULARIES};
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;
use crate::generate::page::piece::ValuePiece;

const BUILTIN: &str = "fields";
const MANUAL: &str = "`privforge init vocabulary fields` writes a file that explains the keys";

const NAMES: [&str; 4] = ["{name}", "{given_name}", "{middle_name}", "{family_name}"];
const PLACES: [&str; 5] = ["{street}", "{unit}", "{city}", "{region}", "{postcode}"];

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct WholeWords(pub Regex);

impl TryFrom<String> for WholeWords {
    type Error = regex::Error;

    fn try_from(source: String) -> Result<Self, regex::Error> {
        Regex::new(&format!(r"\b(?:{source})\b")).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TextRule {
    pub r#match: Expression,
    pub value: String,
    pub whose: Option<String>,
    pub when: Option<String>,
    pub date: Option<String>,
    pub part: Option<[usize; 2]>,
    pub piece: Option<ValuePiece>,
    pub options: Option<BTreeMap<String, String>>,
    #[serde(default)]
    pub groups: Vec<usize>,
    #[serde(default)]
    pub signature: bool,
    #[serde(default)]
    pub weak: bool,
}

/// Values that a vague label, such as "Name", may stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Name,
    Place,
    Date,
    Other,
}

impl TextRule {
    pub fn topic(&self) -> Topic {
        match self {
            _ if self.signature => Topic::Other,
            _ if self.groups == [2, 2, 4] || self.date.is_some() => Topic::Date,
            // "Place and date" is no part of an address.
            _ if self.value.contains("{form.signed_on}") => Topic::Other,
            _ if NAMES.iter().any(|name| self.value.contains(name)) => Topic::Name,
            _ if PLACES.iter().any(|place| self.value.contains(place)) => Topic::Place,
            _ => Topic::Other,
        }
    }

    /// Whether both may describe one field, as "Name" and "Last name" do.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let includes = |whole: &Self, part: &Self| whole.value.contains(&part.value);
        let is_vaguer = (self.weak || other.weak) && self.topic() == other.topic() && self.topic() != Topic::Other;
        self.signature == other.signature && (includes(self, other) || includes(other, self) || is_vaguer)
    }

    /// What it writes, for people and models to read.
    pub fn describe(&self) -> String {
        match (self.part, self.piece, &self.date) {
            _ if self.signature => "a signature".to_owned(),
            (Some([first, last]), _, _) => format!("{}, characters {first} to {last}", self.value),
            (_, Some(piece), _) => format!("{}, only the {piece}", self.value),
            (_, _, Some(format)) => format!("{} as {format}", self.value),
            _ => self.value.clone(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BoxRule {
    pub r#match: Expression,
    pub tick: String,
}

/// Words that say how a form is laid out, and not what it asks for.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cues {
    pub day: WholeWords,
    pub month: WholeWords,
    pub year: WholeWords,
    pub number: WholeWords,
    pub area_code: WholeWords,
    pub section: WholeWords,
    pub details: WholeWords,
    pub closing: WholeWords,
    pub advice: WholeWords,
    pub reader: WholeWords,
    pub either: WholeWords,
    pub name: WholeWords,
    pub place: WholeWords,
    pub street: WholeWords,
    pub signing: WholeWords,
    pub office: WholeWords,
    pub workplace: WholeWords,
    pub job: WholeWords,
    pub bank: WholeWords,
    pub count: WholeWords,
    pub relation: WholeWords,
    pub principal: WholeWords,
}

/// content/vocabularies/fields.toml explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Vocabulary {
    #[serde(skip)]
    pub is_builtin: bool,
    pub filler: WholeWords,
    pub orders: WholeWords,
    pub abbreviations: Vec<String>,
    pub skip: Expression,
    pub things: WholeWords,
    pub of_things: Vec<String>,
    pub signers: Vec<String>,
    pub only_when: BTreeMap<String, String>,
    pub cues: Cues,
    pub owners: BTreeMap<String, WholeWords>,
    pub text: Vec<TextRule>,
    pub r#box: Vec<BoxRule>,
    pub question: Vec<BoxRule>,
}

impl Vocabulary {
    /// The built-in vocabulary called `name`, or the file at that path.
    pub fn load(name: &str) -> Result<Self> {
        let location = Location::new("<option vocabulary>");
        let file = VOCABULARIES.file(name, &location, &mut Inputs::default())?;
        let builtin = VOCABULARIES.builtin(BUILTIN, &location)?;
        let mut layered = Layered::new(&file, MANUAL)?;
        // A file with every key may be an edited copy, whose tables must not regain what was deleted.
        layered.inherit_only(&builtin, &["cues"])?;
        if layered.extended([BUILTIN])?.is_none()
            && let Ok(whole) = layered.read::<Self>()
        {
            return Ok(Self { is_builtin: name == BUILTIN, ..whole });
        }
        layered.inherit(&builtin)?;
        layered.read()
    }
}
