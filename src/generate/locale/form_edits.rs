//! A pack's forms.toml: how the built-in templates differ in its country.

use std::collections::BTreeMap;

use serde::Deserialize;

pub(crate) const FORMS_FILE: &str = "forms.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FormEdits {
    pub paper: Paper,
    pub pay: PayPeriod,
    /// In the order in which they are made.
    pub edit: Vec<FormEdit>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Paper {
    #[default]
    Letter,
    A4,
}

/// How pay is quoted.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PayPeriod {
    #[default]
    Yearly,
    Monthly,
}

/// A field is named by the key of its value, such as `middle_name`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FormEdit {
    /// The forms that it is for; none for all.
    pub templates: Vec<String>,
    /// Fields, or single check boxes as in `citizenship=national`.
    pub drop: Vec<String>,
    /// For a field, the key of the value that it shows instead.
    pub replace: BTreeMap<String, String>,
    pub add: Vec<AddedField>,
    /// Those of these fields that share a row take this order.
    pub order: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AddedField {
    pub after: String,
    /// In English. labels.toml translates it.
    pub label: String,
    pub value: String,
    /// As a share of the row, where that of `after` is 1.
    pub width: Option<f32>,
}
