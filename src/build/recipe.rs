//! A recipe: the built-in one's keys, under those of the user's file, under those set one by one.

use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::base::config::{self, Keys};
use crate::base::content::{File, LOCALES, POLICIES, TAXONOMIES, TEMPLATES, VOCABULARIES};
use crate::base::error::{Location, Result, suggest};
use crate::base::layered::merge;
use crate::benchmarks::Benchmark;
use crate::benchmarks::registry::{builtin_recipes, recipes};
use crate::dataset::MANIFEST;

/// What to build. Its keys are checked when it is built, before any work starts.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(crate) keys: Keys,
}

impl Recipe {
    /// The built-in recipe called `name`, or else the TOML file at that path.
    ///
    /// # Errors
    ///
    /// If there is neither, or the file is not TOML or names no known `benchmark`.
    pub fn load(name: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            benchmark: String,
        }
        let is_builtin = builtin_recipes().any(|builtin| builtin == name);
        let file = if !is_builtin && Path::new(name).is_file() { File::read(Path::new(name))? } else { builtin(name)? };
        let start = "start from a copy that `privforge init` writes";
        let Header { benchmark } = config::read(&file, start)?;
        let benchmark = Benchmark::named(&benchmark, &file.location().key("benchmark"))?;
        let mut own: Table = config::read(&file, start)?;
        // A dataset's own recipe holds paths as they were from the folder where it was built.
        let folder = Path::new(name).parent().filter(|folder| !is_builtin && !folder.join(MANIFEST).exists());
        if let Some(folder) = folder {
            own.iter_mut().for_each(|(key, value)| rebase(key, value, false, benchmark, folder));
        }
        let mut table: Table = config::read(&builtin(benchmark.name)?, start)?;
        merge(&mut table, own);
        let manual = format!("`privforge init {}` writes a recipe that explains every key", benchmark.name);
        Ok(Self { keys: Keys { table, file: file.location(), overridden: Vec::new(), manual } })
    }

    /// The commented TOML of the built-in recipe called `name`.
    ///
    /// # Errors
    ///
    /// If there is no such recipe.
    pub fn builtin_source(name: &str) -> Result<String> {
        Ok(builtin(name)?.text()?.into_owned())
    }

    /// Sets a dotted key such as `memory.people`. `value` is TOML, but text needs no quotes and a list
    /// of one needs no brackets.
    ///
    /// # Errors
    ///
    /// If `key` is `benchmark`, or `value` opens a list and is not one.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let location = Location::new("the recipe's settings").key(key);
        location.require(
            key != "benchmark",
            "a recipe cannot change its benchmark",
            "build the other benchmark's recipe",
        )?;
        let mut steps = key.split('.');
        let present =
            steps.next().and_then(|first| steps.try_fold(self.keys.table.get(first)?, |value, step| value.get(step)));
        let value = match (value.parse::<Value>(), present) {
            (Ok(text @ Value::String(_)), Some(Value::Array(_))) => Value::Array(vec![text]),
            (Ok(text @ Value::String(_)), _) => text,
            (_, Some(Value::String(_))) => value.into(),
            (Ok(parsed), _) => parsed,
            (Err(error), _) if value.starts_with('[') => {
                return Err(location.error(
                    format_args!("not a list: {}", error.message()),
                    format_args!("quote it like '{key}=[\"a\", \"b\"]'"),
                ));
            }
            (Err(_), Some(Value::Array(_))) => Value::Array(vec![value.into()]),
            (Err(_), _) => value.into(),
        };
        let nested =
            key.rsplit('.').fold(value, |value, step| Value::Table(Table::from_iter([(step.to_owned(), value)])));
        if let Value::Table(nested) = nested {
            merge(&mut self.keys.table, nested);
        }
        self.keys.overridden.push(key.to_owned());
        Ok(())
    }

    /// The same with a value of any type that TOML has, such as a number, a list or a map of keys.
    ///
    /// # Errors
    ///
    /// If `key` is `benchmark`, or TOML cannot hold `value`.
    pub fn set_value(&mut self, key: &str, value: impl Serialize) -> Result<()> {
        let value = Value::try_from(value).map_err(|error| {
            let problem = format_args!("a recipe cannot hold this value ({error})");
            Location::new("<option overrides>")
                .key(key)
                .error(problem, "give text, a number, a flag, or a list of them")
        })?;
        self.set(key, &value.to_string())
    }
}

fn builtin(name: &str) -> Result<File> {
    let (_, text) = recipes().find(|(own, _)| *own == name).ok_or_else(|| {
        let problem = format_args!("`{name}` is neither a built-in recipe nor a path to one");
        Location::new("recipe").error(problem, suggest(name, builtin_recipes()))
    })?;
    Ok(File { name: format!("built-in recipes/{name}.toml"), bytes: text.as_bytes().into() })
}

/// Makes a path that is found beside the recipe's file a path from the working folder.
fn rebase(key: &str, value: &mut Value, in_path_key: bool, benchmark: &Benchmark, folder: &Path) {
    let in_path_key = (in_path_key || benchmark.path_keys.contains(&key)) && key != "name";
    match value {
        Value::Table(table) => {
            table.iter_mut().for_each(|(key, value)| rebase(key, value, in_path_key, benchmark, folder))
        }
        Value::Array(list) => list.iter_mut().for_each(|value| rebase(key, value, in_path_key, benchmark, folder)),
        Value::String(name) if in_path_key => {
            let builtin =
                [&LOCALES, &POLICIES, &TAXONOMIES, &TEMPLATES, &VOCABULARIES].iter().any(|builtins| builtins.has(name));
            // A folder of claims may well be called `en`.
            let builtin = builtin || (key == "languages" && !name.contains(['.', '/']));
            if !builtin && !name.is_empty() && folder.join(&name).exists() {
                *name = folder.join(&name).display().to_string();
            }
        }
        _ => {}
    }
}
