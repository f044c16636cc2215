//! Another agent's plugin, which is embedded here, and its copy among that agent's settings.
//!
//! The copy has the folders of the source tree, so that its imports hold and nothing has to be built.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::OtherAgent;
use super::plugin_list::{self, Added};
use crate::extension::Condition;
use crate::program;

/// Marks the folder as ours to replace.
const MANIFEST: &str = "install.json";
const MAX_SETTINGS_BYTES: u64 = 4 * 1024 * 1024;

type File = (&'static str, &'static str);

macro_rules! embed {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../../", $path)))),*] };
}

const SHARED: &[File] = embed![
    "extension/changes/git-diff.ts",
    "extension/closing/unsent.ts",
    "extension/errors.ts",
    "extension/hidden-text.ts",
    "extension/pi/tool-calls.ts",
    "integrations/shared/activity.ts",
    "integrations/shared/change-signal.ts",
    "integrations/shared/checkout.ts",
    "integrations/shared/dialogs.ts",
    "integrations/shared/excerpt.ts",
    "integrations/shared/host.ts",
    "integrations/shared/link.ts",
    "integrations/shared/prompts.ts",
    "integrations/shared/record-file.ts",
    "integrations/shared/reporter.ts",
    "integrations/shared/requests.ts",
    "integrations/shared/restore-entry.ts",
    "integrations/shared/writer.ts",
];
const CLAUDE: &[File] = embed![
    "integrations/claude/follower.ts",
    "integrations/claude/machine.ts",
    "integrations/claude/messages.ts",
    "integrations/claude/register.ts",
    "integrations/claude/requests.ts",
    "integrations/claude/status-file.ts",
];
/// Claude Code looks for these in places of its own.
const CLAUDE_MANIFESTS: &[File] = &[
    (".claude-plugin/plugin.json", include_str!("../../../integrations/claude/plugin.json")),
    ("hooks/hooks.json", include_str!("../../../integrations/claude/hooks.json")),
];
const OPENCODE: &[File] = embed![
    "extension/pi/exit-signals.ts",
    "integrations/opencode/actions.ts",
    "integrations/opencode/host.ts",
    "integrations/opencode/index.ts",
    "integrations/opencode/machine.ts",
    "integrations/opencode/selection.ts",
    "integrations/opencode/session.ts",
];

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    v: u32,
    /// What OpenCode's settings gained.
    added: Added,
}

pub struct Plugin {
    pub agent: OtherAgent,
    pub folder: PathBuf,
    settings_folder: PathBuf,
    /// Tells the daemon that this agent has been set up.
    marker: PathBuf,
    /// The text of `install.ts`, which tells the plugin where `pictl` is.
    constants: String,
}

impl Plugin {
    pub fn locate(agent: OtherAgent, home: &Home) -> anyhow::Result<Self> {
        let settings_folder = agent.settings_folder()?;
        let folder = match agent {
            // Claude Code loads a plugin from here with no entry in its settings.
            OtherAgent::Claude => settings_folder.join("skills/pictl"),
            OtherAgent::OpenCode => settings_folder.join("pictl"),
        };
        let pictl = json!(program::own_path()?.to_string_lossy());
        let constants = format!("export const PICTL = {pictl};\nexport const VERSION = \"{VERSION}\";\n");
        Ok(Self { agent, folder, settings_folder, marker: home.agents().join(agent.name()), constants })
    }

    /// Those that the user has asked for. No other agent's folders are so much as looked at.
    pub fn all_set_up(home: &Home) -> anyhow::Result<Vec<Self>> {
        let set_up = OtherAgent::ALL.into_iter().filter(|agent| home.agents().join(agent.name()).exists());
        set_up.map(|agent| Self::locate(agent, home)).collect()
    }

    pub fn condition(&self) -> anyhow::Result<Condition> {
        let is_current =
            |(path, text): (&str, &str)| fs::read(self.folder.join(path)).is_ok_and(|found| found == text.as_bytes());
        Ok(if self.folder.symlink_metadata().is_err() {
            Condition::Absent
        } else if !self.folder.join(MANIFEST).is_file() {
            Condition::Foreign
        } else if self.files().all(is_current) && self.is_listed()? {
            Condition::Current
        } else {
            Condition::Outdated
        })
    }

    /// Returns whether anything had to change. Settings that cannot be read are found before anything is written.
    pub fn install(&self) -> anyhow::Result<bool> {
        let is_outdated = self.own_condition()? != Condition::Current;
        if is_outdated {
            let listing = self.settings_with_entry()?;
            let added = listing.as_ref().map_or_else(|| self.manifest().added, |(_, _, added)| *added);
            self.swap_in(added).with_context(|| format!("cannot install the plugin in {}", self.folder.display()))?;
            listing.map_or(Ok(()), |(path, text, _)| write_settings(&path, &text))?;
        }
        self.mark_as_set_up().with_context(|| format!("cannot write {}", self.marker.display()))?;
        Ok(is_outdated)
    }

    /// Returns whether there was anything to remove.
    pub fn remove(&self) -> anyhow::Result<bool> {
        let has_folder = self.own_condition()? != Condition::Absent;
        let listings = self.settings_that_list_it()?;
        for (path, text) in &listings {
            match plugin_list::without_entry(text, self.manifest().added)? {
                Some(rest) => write_settings(path, &rest)?,
                None => fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?,
            }
        }
        if has_folder {
            fs::remove_dir_all(&self.folder).with_context(|| format!("cannot remove {}", self.folder.display()))?;
        }
        if self.marker.exists() {
            fs::remove_file(&self.marker).with_context(|| format!("cannot remove {}", self.marker.display()))?;
        }
        Ok(has_folder || !listings.is_empty())
    }

    fn own_condition(&self) -> anyhow::Result<Condition> {
        let condition = self.condition()?;
        ensure!(
            condition != Condition::Foreign,
            "{} was not put there by pictl; move it away first",
            self.folder.display()
        );
        Ok(condition)
    }

    fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = match self.agent {
            OtherAgent::Claude => [CLAUDE, CLAUDE_MANIFESTS].concat(),
            OtherAgent::OpenCode => OPENCODE.to_vec(),
        };
        SHARED.iter().copied().chain(own).chain([("integrations/shared/install.ts", self.constants.as_str())])
    }

    /// The folder is renamed into place, so that an agent that is starting never loads half of it.
    fn swap_in(&self, added: Added) -> io::Result<()> {
        self.folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        let staging = tempfile::Builder::new().prefix(".pictl-").tempdir_in(&self.settings_folder)?;
        let staged = staging.path().join("new");
        let manifest = format!("{}\n", json!(Manifest { v: 1, added }));
        for (path, text) in self.files().chain([(MANIFEST, manifest.as_str())]) {
            let path = staged.join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, text)?;
        }
        if self.folder.exists() {
            fs::rename(&self.folder, staging.path().join("old"))?;
        }
        fs::rename(staged, &self.folder)
    }

    /// One that cannot be read says that as little as possible was added.
    fn manifest(&self) -> Manifest {
        let text = fs::read(self.folder.join(MANIFEST)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    fn mark_as_set_up(&self) -> io::Result<()> {
        self.marker.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&self.marker, "")
    }

    /// The files in which the agent may list its plugins. A new entry goes in the first that exists, or else the last.
    fn settings_files(&self) -> Vec<PathBuf> {
        match self.agent {
            OtherAgent::Claude => Vec::new(),
            OtherAgent::OpenCode => ["tui.jsonc", "tui.json"].map(|name| self.settings_folder.join(name)).into(),
        }
    }

    fn is_listed(&self) -> anyhow::Result<bool> {
        Ok(self.settings_files().is_empty() || !self.settings_that_list_it()?.is_empty())
    }

    /// Each with its text.
    fn settings_that_list_it(&self) -> anyhow::Result<Vec<(PathBuf, String)>> {
        let mut listings = Vec::new();
        for path in self.settings_files() {
            let Some(text) = read_settings(&path)? else { continue };
            if plugin_list::has_entry(&text).with_context(|| cannot_use(&path))? {
                listings.push((path, text));
            }
        }
        Ok(listings)
    }

    /// The file to change, and its new text. `None` if none needs it.
    fn settings_with_entry(&self) -> anyhow::Result<Option<(PathBuf, String, Added)>> {
        let files = self.settings_files();
        let path = files.iter().find(|path| path.exists()).or(files.last());
        let (Some(path), false) = (path, self.is_listed()?) else { return Ok(None) };
        let (text, added) =
            plugin_list::with_entry(read_settings(path)?.as_deref()).with_context(|| cannot_use(path))?;
        Ok(Some((path.clone(), text, added)))
    }
}

fn cannot_use(path: &Path) -> String {
    format!("nothing was changed; mend {}, and run this again", path.display())
}

fn read_settings(path: &Path) -> anyhow::Result<Option<String>> {
    let found = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => found.with_context(|| cannot_use(path))?,
    };
    ensure!(
        found.is_file() && found.len() <= MAX_SETTINGS_BYTES,
        "{}: it is not a file of up to 4 MiB",
        cannot_use(path)
    );
    fs::read_to_string(path).map(Some).with_context(|| cannot_use(path))
}

/// Writes the file whole or not at all. It may be a link into a repository of dotfiles, and the link has to stay.
fn write_settings(path: &Path, text: &str) -> anyhow::Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let write = || -> anyhow::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(target.parent().context("it has no folder")?)?;
        draft.write_all(text.as_bytes())?;
        if let Ok(old) = target.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(())
    };
    write()
        .with_context(|| format!("cannot write {}; its list `plugin` needs \"{}\"", path.display(), plugin_list::ENTRY))
}
