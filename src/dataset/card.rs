//! README.md, a Hugging Face dataset card. Its header is what tells `datasets` the tables, their
//! splits and which column holds images.
//!
//! A card is never parsed. One that repeats another dataset's is written from that dataset's croissant.json.

use super::{Blueprint, CARD, Manifest, Metadata, Split, StoredDataset};
use crate::base::error::Result;
use crate::base::text;
use crate::dataset::row::{Kind, Name};

/// What a benchmark says of itself.
pub(crate) struct Description {
    pub languages: Vec<String>,
    pub tags: &'static [&'static str],
    /// One paragraph.
    pub summary: String,
    /// Markdown sections on the method and the limits.
    pub body: String,
}

pub(crate) fn card(blueprint: &Blueprint, manifest: &Manifest, license: &str) -> String {
    let Blueprint { splits, description, .. } = blueprint;
    let tables: Vec<&[Split]> = splits.chunk_by(|a, b| a.table == b.table).collect();
    let paths = |table: &[Split]| table.iter().map(|split| (split.name.clone(), split.path("*"))).collect();
    let configs: Vec<Config<'_>> = tables
        .iter()
        .map(|table| Config { name: &table[0].table, splits: paths(table), kind: &table[0].kind })
        .collect();
    let mut lines = vec![
        header(&manifest.name, license, &description.languages, description.tags, &configs),
        format!("\n# {}\n\n{}\n", manifest.name, description.summary),
        "## Contents\n\n| table | split | rows |\n|---|---|---:|".to_owned(),
    ];
    for split in splits {
        let subset = split.subset_of.as_ref().map(|whole| format!(" (a subset of `{whole}`)")).unwrap_or_default();
        lines.push(format!("| `{}` | `{}`{subset} | {} |", split.table, split.name, text::grouped(split.rows, ",")));
    }
    lines.extend(tables.first().map(|table| {
        format!(
            "\n```python\nimport datasets\n\nrows = datasets.load_dataset(\"path/to/this/folder\", \"{}\")\n```",
            table[0].table
        )
    }));
    lines.push(format!("\n{}\n\n{}", description.body.trim_end(), origin(manifest, license)));
    lines.join("\n")
}

/// The card for an export of one `table` of `dataset`, whose files `config` declares.
pub(crate) fn export_card(dataset: &StoredDataset, table: &str, config: Config<'_>) -> Result<String> {
    let (name, metadata) = (&dataset.manifest.name, Metadata::read(dataset)?);
    let tags: Vec<&str> = metadata.tags.iter().map(String::as_str).collect();
    Ok(format!(
        "{}\n\n# {name}\n\n{}\n\n## Contents\n\nThis copy is the table `{table}` of the dataset that is described below, \
         with any images inline.\n\n{}",
        header(name, &metadata.license, &metadata.languages, &tags, &[config]),
        metadata.summary,
        sections(dataset, &metadata)?
    ))
}

/// What `dataset` says of itself, warnings included, as a block quote for the card of a dataset that is made from it.
pub(crate) fn quoted_card(dataset: &StoredDataset, metadata: &Metadata) -> Result<String> {
    let card = format!("# {}\n\n{}\n\n{}", dataset.manifest.name, metadata.summary, sections(dataset, metadata)?);
    Ok(card.lines().map(|line| format!("> {line}\n")).collect())
}

/// A stored dataset's sections on its method, limits and origin. If its metadata lacks them, its whole card stands in,
/// as a code block.
fn sections(dataset: &StoredDataset, metadata: &Metadata) -> Result<String> {
    if let Some(body) = &metadata.body {
        return Ok(format!("{}\n\n{}", body.trim_end(), origin(&dataset.manifest, &metadata.license)));
    }
    let card: String = dataset.file(CARD)?.text()?.lines().map(|line| format!("    {line}\n")).collect();
    Ok(format!("## The original card\n\n{card}"))
}

/// The YAML front matter, with its two rules.
fn header(name: &str, license: &str, languages: &[String], tags: &[&str], configs: &[Config<'_>]) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let languages: Vec<String> = languages.iter().map(|code| quoted(code)).collect();
    let lines = [
        "---".to_owned(),
        format!("pretty_name: {}", quoted(name)),
        format!("license: {}", quoted(license)),
        format!("language:\n- {}", languages.join("\n- ")),
        format!("tags:\n- {}", tags.join("\n- ")),
        Config::yaml(configs),
        "---".to_owned(),
    ];
    lines.join("\n")
}

fn origin(manifest: &Manifest, license: &str) -> String {
    format!(
        "## Licence and origin\n\nLicence: {}. Made by privforge {} with seed {}; fingerprint `{}`. With that version and the same \
         input files, `privforge build recipe.toml` makes these bytes again. `privforge verify` checks a copy.\n",
        license, manifest.tool_version, manifest.seed, manifest.fingerprint
    )
}

/// A table as a card's header declares it.
pub(crate) struct Config<'a> {
    pub name: &'a str,
    /// Each has a name, and a pattern for its files.
    pub splits: Vec<(String, String)>,
    pub kind: &'a Kind,
}

impl Config<'_> {
    /// The first is the default.
    fn yaml(configs: &[Self]) -> String {
        let mut lines = vec!["configs:".to_owned()];
        for (at, config) in configs.iter().enumerate() {
            lines.push(format!("- config_name: {}", config.name));
            if at == 0 {
                lines.push("  default: true".to_owned());
            }
            lines.push("  data_files:".to_owned());
            lines.extend(config.splits.iter().map(|(name, path)| format!("  - split: {name}\n    path: {path}")));
        }
        lines.push("dataset_info:".to_owned());
        for config in configs {
            lines.push(format!("- config_name: {}\n  features:", config.name));
            features(config.kind.columns(), "  ", &mut lines);
        }
        lines.join("\n")
    }
}

fn features(columns: &[(Name, Kind)], indent: &str, lines: &mut Vec<String>) {
    for (name, kind) in columns {
        lines.push(format!("{indent}- name: {name}"));
        let (is_list, entry) = if let Kind::List(entry) = kind { (true, &**entry) } else { (false, kind) };
        let dtype = match entry {
            Kind::Text | Kind::Choice(_) | Kind::Date => "string",
            Kind::Money | Kind::Int => "int64",
            Kind::Float => "float64",
            Kind::Bool => "bool",
            Kind::Bytes => "binary",
            Kind::Image => "image",
            Kind::List(_) | Kind::Record(_) => {
                // `datasets` turns a `sequence` of records inside out, and leaves a `list` of them alone.
                lines.push(format!("{indent}  {}:", if is_list { "list" } else { "struct" }));
                features(entry.columns(), &format!("{indent}  "), lines);
                continue;
            }
        };
        lines.push(format!("{indent}  {}: {dtype}", if is_list { "sequence" } else { "dtype" }));
    }
}
