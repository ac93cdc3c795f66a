//! A user's TOML file over the built-in one that it changes: tables merge key by key, and lists and values replace.
//!
//! A file asks for this with `extends = "NAME"`. Without that key, the code that loads each kind of content decides
//! whether the file is whole or gives only some keys.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::base::config::{self, Keys};
use crate::base::content::{Builtins, File};
use crate::base::error::{Error, Result, suggest};

const EXTENDS: &str = "extends";

/// A file, and the keys that it has inherited so far. Its errors name that file.
pub(crate) struct Layered<'a> {
    file: &'a File,
    /// The hint for a fault that has no better one.
    manual: &'a str,
    extends: Option<String>,
    /// The file's keys, without `extends`.
    own: Table,
    merged: Table,
}

impl<'a> Layered<'a> {
    pub fn new(file: &'a File, manual: &'a str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            extends: Option<String>,
        }
        let Header { extends } = config::read(file, manual)?;
        let mut own: Table = config::read(file, manual)?;
        own.remove(EXTENDS);
        Ok(Self { file, manual, extends, merged: own.clone(), own })
    }

    /// Whether the file itself has the top-level key `key`.
    pub fn gives(&self, key: &str) -> bool {
        self.own.contains_key(key)
    }

    /// Whether it has that key, of its own or inherited.
    pub fn has(&self, key: &str) -> bool {
        self.merged.contains_key(key)
    }

    /// The name that `extends` gives, which must be one of `allowed`.
    pub fn extended<'n>(&self, allowed: impl IntoIterator<Item = &'n str>) -> Result<Option<&'n str>> {
        let Some(name) = &self.extends else { return Ok(None) };
        let allowed: Vec<&str> = allowed.into_iter().collect();
        match allowed.iter().find(|known| *known == name) {
            Some(known) => Ok(Some(known)),
            None => {
                let problem = format_args!("this file cannot extend `{name}`");
                Err(self.file.location().key(EXTENDS).error(problem, suggest(name, allowed)))
            }
        }
    }

    /// Inherits from the one of `builtins` that `extends` names, and says whether it names one.
    pub fn inherit_extended(&mut self, builtins: &Builtins) -> Result<bool> {
        let Some(name) = self.extended(builtins.names())? else { return Ok(false) };
        self.inherit(&builtins.builtin(name, &self.file.location())?)?;
        Ok(true)
    }

    /// Takes from `base` every key that the file leaves out, at any depth.
    pub fn inherit(&mut self, base: &File) -> Result<()> {
        self.merged = config::read(base, self.manual)?;
        merge(&mut self.merged, self.own.clone());
        Ok(())
    }

    /// Takes from `base` those of the top-level `keys` that the file leaves out. Its own tables gain nothing.
    pub fn inherit_only(&mut self, base: &File, keys: &[&str]) -> Result<()> {
        let base: Table = config::read(base, self.manual)?;
        for (key, value) in base.into_iter().filter(|(key, _)| keys.contains(&key.as_str())) {
            self.merged.entry(key).or_insert(value);
        }
        Ok(())
    }

    /// The file's keys and the inherited ones.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        self.read_table(&self.merged)
    }

    /// The file's keys alone.
    pub fn read_own<T: DeserializeOwned>(&self) -> Result<T> {
        self.read_table(&self.own)
    }

    /// A file of the same name that has every key and extends nothing.
    pub fn to_whole_file(&self) -> Result<File> {
        let bytes = if self.is_as_written(&self.merged) {
            self.file.bytes.clone()
        } else {
            toml::to_string(&self.merged).map_err(Error::encode("TOML"))?.into_bytes().into()
        };
        Ok(File { name: self.file.name.clone(), bytes })
    }

    fn is_as_written(&self, table: &Table) -> bool {
        self.extends.is_none() && *table == self.own
    }

    /// An error has its key, and also its line if `table` is the file as it was written.
    fn read_table<T: DeserializeOwned>(&self, table: &Table) -> Result<T> {
        if self.is_as_written(table) {
            return config::read(self.file, self.manual);
        }
        let (file, manual) = (self.file.location(), self.manual.to_owned());
        Keys { table: table.clone(), file, overridden: Vec::new(), manual }.read()
    }
}

/// Puts the keys of `over` into `base`. Tables merge key by key; a list or a value replaces the one in `base`.
pub(crate) fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(over)) => merge(base, over),
            // A date means the same with quotes and without.
            (_, Value::Datetime(date)) => drop(base.insert(key, date.to_string().into())),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
