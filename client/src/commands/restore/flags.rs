//! Decides which of an entry's flags its agent is given again.
//!
//! An extension's flag with a value may start work, as `--workflow deploy.js` would, or may
//! restrict Pi, as `--sandbox strict` would. Only the user knows which, and so is asked.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Context;
use pictl_agents::{Agent, StoredFlag};
use pictl_os::atomic_file::{self, Owner};
use pictl_protocol::config::{Config, RestoreSettings};
use pictl_protocol::home::Home;
use pictl_protocol::restore::{FlagAnswer, FlagAnswers, RestoreEntry, VERSION};
use pictl_protocol::text::{sanitize, shell_line, shell_word};
use pictl_protocol::versioned;
use pictl_view::consent::{self, Consent};
use serde::Serialize;

/// One flag of an entry, and what becomes of it.
#[derive(Debug, PartialEq, Serialize)]
pub struct PlannedFlag {
    pub name: String,
    /// The flag's one or two arguments. A secret has none.
    pub arguments: Vec<String>,
    pub decision: Decision,
    /// The flag's value, if it is an extension's flag that has one.
    #[serde(skip)]
    extension_value: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Keep,
    /// Nobody has said. It is left out, and stays in the entry.
    Undecided,
    DroppedByAnswer,
    DroppedBySetting,
    /// The flag's value was never stored.
    Secret,
    /// Another agent's flag that is not known to be safe.
    NotSafe,
}

/// The settings, and the answers given so far.
pub struct FlagRules {
    settings: RestoreSettings,
    answers: Vec<FlagAnswer>,
    answers_file: PathBuf,
    /// The questions that were skipped, and are not put again in this run.
    skipped: Vec<(String, String)>,
}

impl FlagRules {
    /// Fails if either file cannot be read, because it may forbid a flag.
    pub fn load() -> anyhow::Result<Self> {
        let home = Home::from_env()?;
        let unknown = "cannot tell which flags to give again";
        let settings = Config::read(&home.config()).context(unknown)?.restore;
        let answers_file = home.state().join("restore-flags.json");
        let stored = versioned::load::<FlagAnswers>(&answers_file, VERSION).context(unknown)?;
        let answers = stored.map(|stored| stored.answers).unwrap_or_default();
        Ok(Self { settings, answers, answers_file, skipped: Vec::new() })
    }

    pub fn plan(&self, entry: &RestoreEntry) -> Vec<PlannedFlag> {
        let stored = stored_flags(entry).map(|flag| PlannedFlag { decision: self.decide(&flag), ..flag });
        let secrets = entry.secret_flags.iter().map(|name| PlannedFlag::named(name, Decision::Secret));
        let not_safe = entry.unsafe_flags.iter().map(|name| PlannedFlag::named(name, Decision::NotSafe));
        stored.chain(secrets).chain(not_safe).collect()
    }

    /// Asks about each undecided flag of the agent called `title`, if there is a terminal to ask on.
    pub fn ask(&mut self, entry: &RestoreEntry, title: &str) -> anyhow::Result<()> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Ok(());
        }
        for flag in stored_flags(entry) {
            let Some(value) = flag.extension_value.clone() else { continue };
            let question = (flag.name.clone(), value);
            if self.decide(&flag) != Decision::Undecided || self.skipped.contains(&question) {
                continue;
            }
            match ask_to_keep(title, &flag)? {
                Some(keep) => self.remember(FlagAnswer { flag: question.0, value: question.1, keep })?,
                None => self.skipped.push(question),
            }
        }
        Ok(())
    }

    fn decide(&self, flag: &PlannedFlag) -> Decision {
        let is_in = |names: &[String]| names.iter().any(|name| bare(name) == bare(&flag.name));
        if is_in(&self.settings.drop_flags) {
            return Decision::DroppedBySetting;
        }
        let Some(value) = flag.extension_value.as_ref().filter(|_| !is_in(&self.settings.keep_flags)) else {
            return Decision::Keep;
        };
        match self.answers.iter().find(|answer| answer.flag == flag.name && answer.value == *value) {
            Some(FlagAnswer { keep: true, .. }) => Decision::Keep,
            Some(FlagAnswer { keep: false, .. }) => Decision::DroppedByAnswer,
            None => Decision::Undecided,
        }
    }

    fn remember(&mut self, answer: FlagAnswer) -> anyhow::Result<()> {
        // Another pane may have been answered since the file was read.
        self.answers = Self::load()?.answers;
        self.answers.push(answer);
        let path = &self.answers_file;
        let content = serde_json::to_vec_pretty(&FlagAnswers { v: VERSION, answers: self.answers.clone() })?;
        atomic_file::write(path, &content[..], Owner::Command)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

impl PlannedFlag {
    fn undecided(StoredFlag { arguments, extension_value }: StoredFlag) -> Self {
        let name = arguments[0].split('=').next().unwrap_or_default().into();
        Self { name, arguments, decision: Decision::Undecided, extension_value }
    }

    /// A flag of which only the name is known.
    fn named(name: &str, decision: Decision) -> Self {
        Self { name: name.into(), arguments: Vec::new(), decision, extension_value: None }
    }

    /// The flag as it would be typed.
    pub fn text(&self) -> String {
        match (&self.arguments[..], &self.extension_value) {
            ([], _) => self.name.clone(),
            ([_], Some(value)) => format!("{}={}", shell_word(&self.name), shell_word(value)),
            (arguments, _) => shell_line(arguments),
        }
    }
}

/// `None` for anything but a yes or a no.
fn ask_to_keep(title: &str, flag: &PlannedFlag) -> io::Result<Option<bool>> {
    let Consent { lines, question } = consent::keep_flag(title, &flag.text());
    write!(io::stderr(), "{}\n{question} [y/n, Enter to decide later] ", sanitize(&lines.concat()))?;
    Ok(consent::yes_or_no(&io::stdin().lines().next().transpose()?.unwrap_or_default()))
}

fn stored_flags(entry: &RestoreEntry) -> impl Iterator<Item = PlannedFlag> {
    let stored = Agent::named(entry.kind().as_str()).map(|agent| agent.driver().stored_flags(entry));
    stored.into_iter().flatten().map(PlannedFlag::undecided)
}

/// A setting may name a flag without its dashes.
fn bare(name: &str) -> &str {
    name.trim_start_matches('-')
}

#[cfg(test)]
mod tests {
    use super::Decision::{DroppedByAnswer, DroppedBySetting, Keep, Undecided};
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn a_setting_comes_before_an_answer_and_an_answer_holds_for_one_value() {
        let answer = |flag: &str, value: &str, keep| FlagAnswer { flag: flag.into(), value: value.into(), keep };
        let rules = FlagRules {
            settings: RestoreSettings { keep_flags: words("depth --both"), drop_flags: words("--both --approve") },
            answers: vec![answer("--run", "a", true), answer("--run", "b", false), answer("--depth", "3", false)],
            answers_file: PathBuf::new(),
            skipped: Vec::new(),
        };
        let expected = [
            ("--tools -bash", Keep),
            ("--plan", Keep),
            ("-nt", Keep),
            ("--approve", DroppedBySetting),
            ("--depth 3", Keep),
            ("--both=1", DroppedBySetting),
            ("--run a", Keep),
            ("--run=a", Keep),
            ("--run b", DroppedByAnswer),
            ("--run=c=d", Undecided),
        ];
        let stored = pictl_agents::pi::split_flags(&words(&expected.map(|(flag, _)| flag).join(" ")));
        let flags: Vec<_> = stored.into_iter().map(PlannedFlag::undecided).collect();
        let decided: Vec<_> = flags.iter().map(|flag| (flag.arguments.join(" "), rules.decide(flag))).collect();
        assert_eq!(decided, expected.map(|(flag, decision)| (flag.to_owned(), decision)));
    }
}
