//! Another agent's plugin, which is embedded here, and its copy among that agent's settings.
//!
//! The copy has the folders of `plugins/`, so that its imports hold and nothing has to be built.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use include_dir::{Dir, DirEntry, include_dir};
use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::OtherAgent;
use super::plugin_list::{self, Added};
use crate::install::folder::{Condition, Folder, MANIFEST};
use crate::install::users_file;
use crate::program;

/// OpenCode moves a user's keys and theme out of `opencode.json` only while there is no such file, so set-up never makes it.
const OPENCODES_OWN_SETTINGS: &str = "tui.json";

/// Holds the code in the installed copy. Users' settings for OpenCode name a path in it.
const CODE: &str = "integrations";
const CONSTANTS: &str = "integrations/runtime/install.ts";

static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/runtime");
static NODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/node");
static CLAUDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/claude");
static OPENCODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/opencode");

/// Claude Code looks for these in places of its own.
const CLAUDE_MANIFESTS: [(&str, &str); 2] = [
    ("hooks/hooks.json", include_str!("../../../plugins/claude/hooks.json")),
    (".claude-plugin/plugin.json", include_str!("../../../plugins/claude/plugin.json")),
];

/// The modules that release 0.2 installed, by folder. Its manifest does not list them.
const UNLISTED_MODULES: [(&str, &str); 5] = [
    ("extension", "changes/git-diff errors hidden-text pi/exit-signals pi/tool-calls"),
    ("integrations/claude", "follower machine messages register requests status-file"),
    ("integrations/opencode", "actions host index machine selection session"),
    ("integrations/shared", "activity change-signal checkout dialogs excerpt host install link prompts"),
    ("integrations/shared", "record-file reporter requests restore-entry writer"),
];

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    v: u32,
    /// What OpenCode's settings gained.
    added: Added,
    /// All that was installed, so that another release can remove what it no longer has.
    files: Option<Vec<String>>,
}

pub struct Plugin {
    pub agent: OtherAgent,
    pub folder: PathBuf,
    settings_folder: PathBuf,
    /// Tells the daemon that this agent has been set up.
    marker: PathBuf,
    /// Each file's relative path and text.
    files: Vec<(String, String)>,
}

pub struct Removed {
    pub was_there: bool,
    /// Files that are not pictl's are left in its folder.
    pub has_other_files: bool,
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
        Ok(Self {
            agent,
            folder,
            settings_folder,
            marker: home.agents().join(agent.name()),
            files: files_of(agent, constants),
        })
    }

    /// Those that the user has asked for. No other agent's folders are so much as looked at.
    pub fn all_set_up(home: &Home) -> anyhow::Result<Vec<Self>> {
        let set_up = OtherAgent::ALL.into_iter().filter(|agent| home.agents().join(agent.name()).exists());
        set_up.map(|agent| Self::locate(agent, home)).collect()
    }

    pub fn condition(&self) -> anyhow::Result<Condition> {
        let condition = self.files().condition();
        let is_amiss = condition == Condition::Current && (!self.is_listed()? || self.misplaced_listing()?.is_some());
        Ok(if is_amiss { Condition::Outdated } else { condition })
    }

    /// Returns whether anything had to change. Settings that cannot be read are found before anything is written.
    pub fn install(&self) -> anyhow::Result<bool> {
        self.files().ensure_ours()?;
        let is_outdated = self.condition()? != Condition::Current;
        if is_outdated {
            if let Some(path) = self.misplaced_listing()? {
                fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
            let listing = self.settings_with_entry()?;
            let added = listing.as_ref().map_or_else(|| self.manifest().added, |(_, _, added)| *added);
            let files = Some(self.files.iter().map(|(name, _)| name.clone()).collect());
            let manifest = format!("{}\n", json!(Manifest { v: 1, added, files }));
            self.files().install(&manifest).context("cannot install the plugin")?;
            if let Some((path, text, _)) = listing {
                let fix = format!("add \"{}\" to its list `plugin` yourself", plugin_list::ENTRY);
                users_file::write(&path, text.as_bytes())
                    .with_context(|| format!("cannot change {}; {fix}", path.display()))?;
            }
        }
        self.mark_as_set_up().with_context(|| format!("cannot write {}", self.marker.display()))?;
        Ok(is_outdated)
    }

    pub fn remove(&self) -> anyhow::Result<Removed> {
        self.files().ensure_ours()?;
        let has_files = self.files().condition() != Condition::Absent;
        let listings = self.settings_that_list_it()?;
        for (path, text) in &listings {
            let changed = match plugin_list::without_entry(text, self.manifest().added)? {
                Some(rest) => users_file::write(path, rest.as_bytes()),
                None => users_file::remove(path, b"{}\n"),
            };
            changed
                .with_context(|| format!("cannot change {}; remove pictl's entry from it yourself", path.display()))?;
        }
        let has_other_files = self.files().remove()?;
        if self.marker.exists() {
            fs::remove_file(&self.marker).with_context(|| format!("cannot remove {}", self.marker.display()))?;
        }
        Ok(Removed { was_there: has_files || !listings.is_empty(), has_other_files })
    }

    fn files(&self) -> Folder<'_> {
        let unlisted = UNLISTED_MODULES
            .iter()
            .flat_map(|(folder, names)| names.split(' ').map(move |name| format!("{folder}/{name}.ts")));
        let mut former = self.manifest().files.unwrap_or_else(|| unlisted.collect());
        let is_inside = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        former.retain(|name| is_inside(name) && self.files.iter().all(|(current, _)| current != name));
        let files = self.files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        Folder { path: &self.folder, files, former }
    }

    /// The file that release 0.2 made for the entry, if it has gained nothing since.
    fn misplaced_listing(&self) -> anyhow::Result<Option<PathBuf>> {
        let is_only_ours = |text: &str| matches!(plugin_list::without_entry(text, self.manifest().added), Ok(None));
        let is_misplaced = |(path, text): &(PathBuf, String)| {
            path.ends_with(OPENCODES_OWN_SETTINGS) && !path.is_symlink() && is_only_ours(text)
        };
        Ok(self.settings_that_list_it()?.into_iter().find(is_misplaced).map(|(path, _)| path))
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

    /// The files in which the agent may list its plugins. A new entry goes in the first that exists, or else the first.
    fn settings_files(&self) -> Vec<PathBuf> {
        match self.agent {
            OtherAgent::Claude => Vec::new(),
            OtherAgent::OpenCode => {
                ["tui.jsonc", OPENCODES_OWN_SETTINGS].map(|name| self.settings_folder.join(name)).into()
            }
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
        let path = files.iter().find(|path| path.exists()).or(files.first());
        let (Some(path), false) = (path, self.is_listed()?) else { return Ok(None) };
        let (text, added) =
            plugin_list::with_entry(read_settings(path)?.as_deref()).with_context(|| cannot_use(path))?;
        Ok(Some((path.clone(), text, added)))
    }
}

/// `constants` is the text of the module that tells the plugin where `pictl` is.
fn files_of(agent: OtherAgent, constants: String) -> Vec<(String, String)> {
    let (folders, manifests): (&[_], &[_]) = match agent {
        OtherAgent::Claude => (&[("runtime", &RUNTIME), ("claude", &CLAUDE)], &CLAUDE_MANIFESTS),
        OtherAgent::OpenCode => (&[("runtime", &RUNTIME), ("node", &NODE), ("opencode", &OPENCODE)], &[]),
    };
    let mut files: Vec<_> = folders.iter().flat_map(|(name, folder)| modules_in(name, folder)).collect();
    files.retain(|(name, _)| name != CONSTANTS);
    files.insert(0, (CONSTANTS.into(), constants));
    files.sort_by_key(|(name, _)| name.ends_with("/index.ts"));
    files.extend(manifests.iter().map(|&(name, text)| (name.into(), text.into())));
    files
}

/// The modules that run, which leaves out tests and declarations of types.
fn modules_in(name: &str, folder: &Dir) -> Vec<(String, String)> {
    let modules = |entry: &DirEntry| match entry {
        DirEntry::Dir(folder) if folder.path().ends_with("testing") => Vec::new(),
        DirEntry::Dir(folder) => modules_in(name, folder),
        DirEntry::File(file) => {
            let path = format!("{CODE}/{name}/{}", file.path().display());
            let runs = path.ends_with(".ts") && !path.ends_with(".test.ts") && !path.ends_with(".d.ts");
            file.contents_utf8().filter(|_| runs).map(|text| (path, text.into())).into_iter().collect()
        }
    };
    folder.entries().iter().flat_map(modules).collect()
}

fn cannot_use(path: &Path) -> String {
    format!("nothing was changed; mend {}, and run this again", path.display())
}

fn read_settings(path: &Path) -> anyhow::Result<Option<String>> {
    let text = users_file::read(path).and_then(|content| Ok(content.map(String::from_utf8).transpose()?));
    text.with_context(|| cannot_use(path))
}
