//! croissant.json: the dataset in MLCommons' Croissant 1.0, with a record set for each split of each table.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Blueprint, CROISSANT, Manifest, StoredDataset};
use crate::base::error::Result;
use crate::dataset::row::{Kind, Name};

/// The terms of the standard's context that stand for `cr:` and their own name.
const TERMS: [&str; 26] = [
    "citeAs",
    "column",
    "extract",
    "field",
    "fileObject",
    "fileProperty",
    "fileSet",
    "format",
    "includes",
    "isLiveDataset",
    "jsonPath",
    "key",
    "md5",
    "parentField",
    "path",
    "recordSet",
    "references",
    "regex",
    "repeated",
    "replace",
    "samplingRate",
    "separator",
    "source",
    "subField",
    "transform",
    "equivalentProperty",
];

/// What a stored dataset says of itself in its croissant.json.
#[derive(Deserialize)]
pub(crate) struct Metadata {
    pub license: String,
    #[serde(rename = "inLanguage")]
    pub languages: Vec<String>,
    #[serde(rename = "keywords")]
    pub tags: Vec<String>,
    #[serde(rename = "description")]
    pub summary: String,
    /// The card's sections on the method and the limits. Version 0.1 did not store them here.
    #[serde(rename = "rai:dataCollection")]
    pub body: Option<String>,
}

impl Metadata {
    pub fn read(dataset: &StoredDataset) -> Result<Self> {
        let file = dataset.file(CROISSANT)?;
        serde_json::from_slice(&file.bytes).map_err(|error| {
            let problem = format_args!("this is not a file that privforge wrote ({error})");
            file.location().error(problem, "get an undamaged copy of the dataset")
        })
    }
}

pub(crate) fn croissant(blueprint: &Blueprint, manifest: &Manifest, license: &str) -> String {
    let mut context = json!({
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/",
        "rai": "http://mlcommons.org/croissant/RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "data": {"@id": "cr:data", "@type": "@json"},
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
        "examples": {"@id": "cr:examples", "@type": "@json"},
    });
    TERMS.iter().for_each(|term| context[term] = format!("cr:{term}").into());
    let (mut files, mut records) = (Vec::new(), Vec::new());
    for split in &blueprint.splits {
        let (id, set) = (format!("{}_{}", split.table, split.name), format!("{}_{}_files", split.table, split.name));
        files.push(json!({"@type": "cr:FileSet", "@id": set, "name": set, "encodingFormat": "application/x-parquet", "includes": split.path("*")}));
        let fields: Value = split.kind.columns().iter().map(|column| field(&id, column, &set, &[])).collect();
        let about = format!("The split `{}` of the table `{}`: {} rows.", split.name, split.table, split.rows);
        records.push(json!({"@type": "cr:RecordSet", "@id": id, "name": id, "description": about, "field": fields}));
    }
    let mut all = json!({
        "@context": context,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": manifest.name,
        "description": blueprint.description.summary,
        "license": license,
        "keywords": blueprint.description.tags,
        "inLanguage": blueprint.description.languages,
        "identifier": manifest.fingerprint,
        "rai:dataCollection": blueprint.description.body,
        "distribution": files,
        "recordSet": records,
    });
    blueprint.publication.properties().for_each(|(name, value)| all[name] = value);
    format!("{all:#}\n")
}

/// `above` names the columns that hold this one, from the outermost.
fn field(parent: &str, (name, kind): &(Name, Kind), set: &str, above: &[&str]) -> Value {
    let (id, path) = (format!("{parent}/{name}"), [above, &[name]].concat());
    let mut field = Map::from_iter(
        [("@type", "cr:Field"), ("@id", &id), ("name", name)].map(|(key, value)| (key.to_owned(), value.into())),
    );
    let entry = if let Kind::List(entry) = kind { entry } else { kind };
    if matches!(kind, Kind::List(_)) {
        field.insert("repeated".to_owned(), Value::Bool(true));
    }
    let data_type = match entry {
        Kind::Text | Kind::Choice(_) | Kind::Date | Kind::Bytes | Kind::List(_) => "sc:Text",
        Kind::Money | Kind::Int => "sc:Integer",
        Kind::Float => "sc:Float",
        Kind::Bool => "sc:Boolean",
        Kind::Image => "sc:ImageObject",
        Kind::Record(columns) => {
            // mlcroissant cannot load records within a list of records.
            let (deep, flat): (Vec<_>, Vec<_>) =
                columns.iter().partition(|(_, kind)| matches!(kind, Kind::List(entry) if !entry.columns().is_empty()));
            field.extend(deep.first().map(|(name, _)| {
                ("description".to_owned(), format!("The files also hold each entry's `{name}`.").into())
            }));
            field.insert(
                "subField".to_owned(),
                flat.into_iter().map(|column| self::field(&id, column, set, &path)).collect(),
            );
            return field.into();
        }
    };
    let inner = path[1..].iter().copied().chain((*entry == Kind::Image).then_some("bytes")).collect::<Vec<_>>();
    let mut source = json!({"fileSet": {"@id": set}, "extract": {"column": path[0]}});
    if !inner.is_empty() {
        source["transform"] = json!({"jsonPath": inner.join(".")});
    }
    field.extend([("dataType".to_owned(), data_type.into()), ("source".to_owned(), source)]);
    field.into()
}
