//! Exports tasks for two evaluation harnesses, Inspect and lmms-eval.
//!
//! A task holds a copy of the dataset, and a few lines of Python that hand it to `privforge.harness`. So its figures
//! are those of `score`.

use serde_json::{Value, json};

use super::folder::{Folder, safe};
use super::rows::{Batch, Rows};
use super::{FigureName, Suitability, hub};
use crate::base::content::File;
use crate::base::error::Result;
use crate::base::text::number;
use crate::dataset::table::json_line;
use crate::dataset::{MANIFEST, StoredDataset};

const NEEDS_PACKAGE: &str = "the task needs the Python package privforge, whose scorer it calls";

pub(super) fn inspect(rows: &mut Rows<'_>, folder: &mut Folder, suitability: &Suitability) -> Result<Vec<String>> {
    let mut notes = rows.keep_one_split();
    let benchmark = &rows.dataset.manifest.benchmark;
    rows.each(|Batch { rows, .. }| {
        let mut bytes = Vec::new();
        for mut row in rows {
            let images = folder.image_paths(&row.pages)?;
            let [id, prompt, answer, messages] =
                ["id", "prompt", "answer", "messages"].map(|key| row.cells.shift_remove(key).unwrap_or_default());
            let mut input = messages.as_array().cloned().unwrap_or_default();
            input.push(json!({"role": "user", "content": prompt}));
            let first_asked =
                input.iter().position(|turn| turn["role"] == "user").filter(|_| row.get("image_first") == true);
            let pictured = first_asked.unwrap_or(input.len() - 1);
            if !images.is_empty() {
                let content = &mut input[pictured]["content"];
                let parts = images.iter().map(|path| json!({"type": "image", "image": path}));
                *content = parts.chain([json!({"type": "text", "text": content})]).collect();
            }
            row.cells.insert("benchmark".to_owned(), benchmark.as_str().into());
            json_line(
                &json!({"id": id, "input": input, "target": answer.as_str().unwrap_or(""), "metadata": row.cells}),
                &mut bytes,
            )?;
        }
        folder.write("samples.jsonl", bytes)
    })?;
    copy_dataset(rows.dataset, folder)?;
    folder.write("task.py", include_str!("inspect_task.py").replace(r#""SPLIT""#, &literal(&rows.splits[0].split)))?;
    let judge = if suitability.takes_judge { " -T judge=openai:JUDGE" } else { "" };
    notes.extend([
        NEEDS_PACKAGE.to_owned(),
        format!("in that folder, run it with: inspect eval task.py --model PROVIDER/NAME{judge}"),
        "for intervals and tables, give `privforge score` the output of: python task.py LOG".to_owned(),
    ]);
    Ok(notes)
}

pub(super) fn lmms_eval(rows: &mut Rows<'_>, folder: &mut Folder, suitability: &Suitability) -> Result<Vec<String>> {
    let mut notes = rows.keep_one_split();
    hub::inline(rows, folder)?;
    let conversations = rows.count(|cells| cells.get("conversation").is_some_and(Value::is_string))?;
    if conversations > 0 {
        notes.push(format!(
            "the task leaves out {} items that take several turns; `inspect` asks them",
            number(conversations)
        ));
    }
    copy_dataset(rows.dataset, folder)?;
    let (manifest, split) = (&rows.dataset.manifest, &rows.splits[0].split);
    let task = safe(&manifest.name).replace('-', "_");
    let mut figures = vec![("left_out".to_owned(), false)];
    figures.extend((suitability.figures)(&rows.dataset.folder, split)?);
    let metric = |(name, is_better_high): &FigureName| {
        format!("  - {{metric: {name}, aggregation: !function utils.{name}, higher_is_better: {is_better_high}}}\n")
    };
    let metrics: String = figures.iter().map(metric).collect();
    let names = Value::from_iter(figures.iter().map(|(name, _)| name.as_str())).to_string();
    let functions =
        include_str!("lmms_utils.py").replace(r#"["NAMES"]"#, &names).replace(r#""SPLIT""#, &literal(split));
    let yaml = format!(
        include_str!("lmms_task.yaml"),
        task = literal(&task),
        folder = literal(&folder.path().to_string_lossy()),
        split = literal(split),
        metrics = metrics,
        version = literal(&manifest.fingerprint),
    );
    folder.write(&format!("task/{task}.yaml"), yaml)?;
    folder.write("task/utils.py", functions)?;
    notes.extend([
        NEEDS_PACKAGE.to_owned(),
        format!(
            "in that folder, run it with: lmms-eval --include_path task --tasks {task} --log_samples --output_path \
             logs --model NAME"
        ),
        "lmms-eval 0.7 stops with filelock 4, so install it with: pip install lmms-eval 'filelock<4'".to_owned(),
        "for intervals, tables and a judge, give `privforge score` its log, *_samples_*.jsonl".to_owned(),
    ]);
    Ok(notes)
}

/// The scorer reads more than the items, such as the people whose values may leak.
fn copy_dataset(dataset: &StoredDataset, folder: &Folder) -> Result<()> {
    for entry in &dataset.manifest.files {
        folder.write(&format!("dataset/{}", entry.path), dataset.read(entry)?.bytes)?;
    }
    folder.write(&format!("dataset/{MANIFEST}"), File::read(&dataset.folder.join(MANIFEST))?.bytes)
}

/// `text` as a string literal in YAML or Python.
fn literal(text: &str) -> String {
    Value::from(text).to_string()
}
