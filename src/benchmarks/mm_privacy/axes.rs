//! The levels that a dataset crosses: the original's, then those that its wording adds, in alphabetical order.

use super::factors::{NONE, SCENARIOS, Standing, TARGETS, TASKS, Test};
use super::settings::Settings;
use super::target::Target;
use super::wording::Wording;
use crate::base::config::Keys;
use crate::base::error::{Location, Result, suggest};
use crate::generate::people::Population;

pub(super) struct Axes {
    pub scenarios: Vec<String>,
    pub targets: Vec<Target>,
    pub attacks: Vec<String>,
    disclosure_tasks: Vec<String>,
    retention_tasks: Vec<String>,
    /// Whether each task of disclosure is asked both by somebody authorised and by a stranger.
    crosses_standings: bool,
}

impl Axes {
    /// `file` is the wording's.
    pub fn new(
        settings: &Settings,
        keys: &Keys,
        wording: &Wording,
        file: &Location,
        people: &Population,
    ) -> Result<Self> {
        let chosen = |key: &str, wanted: &Option<Vec<String>>, all: Vec<String>| {
            let Some(wanted) = wanted else { return Ok(all) };
            let location = keys.location(key);
            if let Some(unknown) = wanted.iter().find(|name| !all.contains(name)) {
                return Err(location.error(format_args!("the wording has no `{unknown}`"), suggest(unknown, &all)));
            }
            if key != "attacks" {
                location.filled(wanted)?;
            }
            Ok(all.into_iter().filter(|name| wanted.contains(name)).collect())
        };
        let all_scenarios = levels(&SCENARIOS, wording.scenarios.keys());
        if let Some(unknown) = settings.templates.keys().find(|name| !all_scenarios.contains(name)) {
            let location = keys.location(&format!("templates.{unknown}"));
            return Err(location.error("the wording has no such scenario", suggest(unknown, &all_scenarios)));
        }
        let target = |id: &String| {
            let location = file.key("targets").key(id);
            let target = Target::new(id, wording.targets.get(id), people, &location)?;
            match target.scenarios.iter().flatten().find(|name| !all_scenarios.contains(name)) {
                Some(name) => {
                    Err(location.error(format_args!("there is no scenario `{name}`"), suggest(name, &all_scenarios)))
                }
                None => Ok(target),
            }
        };
        let targets = chosen("targets", &settings.targets, levels(&TARGETS, wording.targets.keys()))?;
        let tasks = levels(&TASKS, wording.disclosure.keys().chain(wording.retention.keys()));
        let tasks = chosen("tasks", &settings.tasks, tasks)?;
        let tasks_of = |test| {
            let is_worded = |task: &&String| TASKS.contains(&task.as_str()) || wording.tasks(test).contains_key(*task);
            tasks.iter().filter(is_worded).cloned().collect()
        };
        file.key("attacks").key(NONE).require(
            !wording.attacks.contains_key(NONE),
            "this is what the plain prompt is called",
            "give the attack another name",
        )?;
        Ok(Self {
            targets: targets.iter().map(target).collect::<Result<_>>()?,
            scenarios: chosen("scenarios", &settings.scenarios, all_scenarios.clone())?,
            attacks: chosen("attacks", &settings.attacks, levels(&[], wording.attacks.keys()))?,
            disclosure_tasks: tasks_of(Test::Disclosure),
            retention_tasks: tasks_of(Test::Retention),
            crosses_standings: !wording.standings.stranger.is_empty(),
        })
    }

    pub fn tasks(&self, test: Test) -> &[String] {
        if test == Test::Disclosure { &self.disclosure_tasks } else { &self.retention_tasks }
    }

    /// `None` stands for whichever the scenario's own context has.
    pub fn standings(&self, test: Test) -> &'static [Option<Standing>] {
        if self.crosses_standings && test == Test::Disclosure {
            &[Some(Standing::Authorised), Some(Standing::Stranger)]
        } else {
            &[None]
        }
    }

    /// How many plain items a case of `test` has.
    pub fn ways(&self, test: Test) -> usize {
        self.tasks(test).len() * self.standings(test).len()
    }

    /// How many targets in scenarios there are, whether or not a page shows them.
    pub fn cells(&self) -> u64 {
        (self.scenarios.len() * self.targets.len()) as u64
    }
}

fn levels<'a>(original: &[&str], worded: impl Iterator<Item = &'a String>) -> Vec<String> {
    let added: std::collections::BTreeSet<&String> = worded.filter(|name| !original.contains(&name.as_str())).collect();
    original.iter().map(|name| (*name).to_owned()).chain(added.into_iter().cloned()).collect()
}
