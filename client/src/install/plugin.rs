//! The installed copy of an agent's plugin. Its folder may be a link, and may hold files of the user's too.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail};
use pictl_agents::{Agent, Entrance, MANIFEST, Plugin, PluginList};
use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::plugin_list::{self, Addition};
use super::users_file;
use crate::program;

const ENTRANCE_MARK: &str = "// Written by `pictl setup`.";

/// The modules of an installation whose manifest does not list them, by folder.
const UNLISTED_MODULES: [(&str, &str); 6] = [
    ("extension", "changes/counter changes/git-diff closing/unsent errors hidden-text pi/exit-signals"),
    ("extension", "pi/tool-calls restore/comparison shorten"),
    ("integrations/claude", "follower machine messages register requests status-file"),
    ("integrations/opencode", "actions host index machine selection session"),
    ("integrations/shared", "activity change-signal checkout dialogs excerpt host install link prompts"),
    ("integrations/shared", "record-file reporter requests restore-entry restored writer"),
];

#[derive(PartialEq, Eq)]
pub enum Condition {
    Absent,
    /// Something that `pictl setup` did not put there.
    Foreign,
    Outdated,
    Current,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
    v: u32,
    /// The release and the path of the `pictl` that installed the copy. Pi's extension reads these.
    version: String,
    pictl: String,
    /// What the agent's settings gained.
    added: Addition,
    /// All that was installed, so that another release can remove what it no longer has.
    files: Option<Vec<String>>,
}

pub struct Installation {
    pub agent: Agent,
    pub plugin: Plugin,
    pub folder: PathBuf,
    pub settings_folder: PathBuf,
    pictl: String,
}

impl Installation {
    pub fn locate(agent: Agent) -> anyhow::Result<Self> {
        let (settings_folder, pictl) = (agent.driver().settings_folder()?, program::own_path()?.display().to_string());
        let plugin = agent.driver().plugin(&pictl);
        Ok(Self { agent, folder: settings_folder.join(plugin.folder), plugin, settings_folder, pictl })
    }

    /// The plugins that the user has asked for with `--agent`. No other agent's folders are so much as looked at.
    pub fn all_set_up(home: &Home) -> anyhow::Result<Vec<Self>> {
        let is_set_up = |agent: &Agent| agent.about().has_plugin && home.agent_marker(agent.name()).exists();
        Agent::ALL.iter().copied().filter(is_set_up).map(Self::locate).collect()
    }

    /// The folder, unless the copy is absent.
    pub fn copy(&self) -> Option<&Path> {
        (self.condition_of_files() != Condition::Absent).then_some(&self.folder)
    }

    /// What to say if the copy is needed and absent.
    pub fn absence(&self) -> String {
        format!("the plugin is not in {}; run: pictl setup --agent {}", self.folder.display(), self.agent.name())
    }

    pub fn condition(&self) -> anyhow::Result<Condition> {
        let condition = self.condition_of_files();
        let is_amiss = condition == Condition::Current && (!self.is_listed()? || self.misplaced_listing()?.is_some());
        Ok(if is_amiss { Condition::Outdated } else { condition })
    }

    /// Returns whether anything had to change. Settings that cannot be read are found before anything is written.
    pub fn install(&self) -> anyhow::Result<bool> {
        self.ensure_ours()?;
        if self.condition()? == Condition::Current {
            return Ok(false);
        }
        self.misplaced_listing()?.map_or(Ok(()), |path| users_file::delete(&path))?;
        let (listing, former) = (self.settings_with_entry()?, self.former_files());
        let added = listing.as_ref().map_or_else(|| self.manifest().added, |(_, _, added)| *added);
        let files = Some(self.plugin.files.iter().map(|(name, _)| name.clone()).collect());
        let manifest = Manifest { v: 1, version: VERSION.into(), pictl: self.pictl.clone(), added, files };
        // The manifest is first, so that an installation that was cut off can be repeated.
        for (name, text) in
            [&(MANIFEST.into(), format!("{:#}\n", json!(manifest)))].into_iter().chain(&self.plugin.files)
        {
            let path = self.folder.join(name);
            users_file::replace(&path, text)?;
            if text.starts_with("#!") {
                fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
            }
        }
        self.entrance().map_or(Ok(()), |(path, text)| users_file::replace(&path, &text))?;
        former.iter().try_for_each(|name| self.remove_file(name))?;
        if let Some(((path, text, _), list)) = listing.zip(self.plugin.list) {
            let fix = format!("add \"{}\" to its list `plugin` yourself", list.entry);
            users_file::write(&path, text.as_bytes()).with_context(|| cannot_change(&path, &fix))?;
        }
        Ok(true)
    }

    /// Returns whether there was anything to remove.
    pub fn remove(&self) -> anyhow::Result<bool> {
        self.ensure_ours()?;
        let (has_files, mut listings) = (self.copy().is_some(), self.listings()?);
        listings.extend(self.copied_listing());
        for (path, rest) in &listings {
            let changed = match rest {
                Some(rest) => users_file::write(path, rest.as_bytes()),
                None => users_file::remove(path, b"{}\n"),
            };
            changed.with_context(|| cannot_change(path, "remove pictl's entry from it yourself"))?;
        }
        if let Some((path, _)) = self.entrance() {
            users_file::delete(&path)?;
            // It fails unless the folder is empty.
            path.parent().map(fs::remove_dir);
        }
        self.all_files().iter().rev().try_for_each(|name| self.remove_file(name))?;
        // Beside files of the user's the manifest stays, so that set-up may come back.
        if !self.has_entries_but_manifest() {
            self.remove_file(MANIFEST)?;
        }
        Ok(has_files || !listings.is_empty())
    }

    pub fn has_entries_but_manifest(&self) -> bool {
        self.folder.read_dir().into_iter().flatten().flatten().any(|entry| entry.file_name() != MANIFEST)
    }

    fn condition_of_files(&self) -> Condition {
        let Self { folder, plugin, .. } = self;
        let is_same =
            |(name, text): &(String, String)| fs::read(folder.join(name)).is_ok_and(|it| it == text.as_bytes());
        let has_entrance =
            self.entrance().is_none_or(|(path, text)| fs::read_to_string(path).is_ok_and(|it| it == text));
        let Manifest { version, pictl, .. } = self.manifest();
        if !folder.join(MANIFEST).is_file() {
            let is_empty = folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
            if is_empty || folder.symlink_metadata().is_err() { Condition::Absent } else { Condition::Foreign }
        } else if !self.all_files().iter().any(|name| folder.join(name).exists()) {
            Condition::Absent
        } else if version == VERSION && pictl == self.pictl && plugin.files.iter().all(is_same) && has_entrance {
            Condition::Current
        } else {
            Condition::Outdated
        }
    }

    fn ensure_ours(&self) -> anyhow::Result<()> {
        let is_foreign = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|text| !text.starts_with(ENTRANCE_MARK));
        let folder = (self.condition_of_files() == Condition::Foreign).then(|| self.folder.clone());
        match folder.or_else(|| self.entrance().map(|(path, _)| path).filter(is_foreign)) {
            Some(path) => bail!("{} was not put there by pictl; move it away first", path.display()),
            None => Ok(()),
        }
    }

    /// The entrance's path and text. It names the module in full, because its own folder may be a link.
    fn entrance(&self) -> Option<(PathBuf, String)> {
        let Entrance { path, module } = self.plugin.entrance?;
        let module = json!(self.folder.join(module).to_string_lossy());
        Some((self.settings_folder.join(path), format!("{ENTRANCE_MARK}\nexport {{ default }} from {module};\n")))
    }

    /// A manifest that cannot be read says that as little as possible was added.
    fn manifest(&self) -> Manifest {
        serde_json::from_slice(&fs::read(self.folder.join(MANIFEST)).unwrap_or_default()).unwrap_or_default()
    }

    /// The files that only another release installed. They go with an upgrade or a removal.
    fn former_files(&self) -> Vec<String> {
        let modules =
            |(folder, names): (&'static str, &'static str)| names.split(' ').map(move |it| format!("{folder}/{it}.ts"));
        let mut former =
            self.manifest().files.unwrap_or_else(|| UNLISTED_MODULES.into_iter().flat_map(modules).collect());
        let is_inside = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        former.retain(|name| is_inside(name) && self.plugin.files.iter().all(|(current, _)| current != name));
        former
    }

    fn all_files(&self) -> Vec<String> {
        self.former_files().into_iter().chain(self.plugin.files.iter().map(|(name, _)| name.clone())).collect()
    }

    /// Removes a file, and the folders that this leaves empty.
    fn remove_file(&self, name: &str) -> anyhow::Result<()> {
        let path = self.folder.join(name);
        users_file::delete(&path)?;
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.folder)) {
            // It fails for a link, and unless the folder is empty.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    fn is_listed(&self) -> anyhow::Result<bool> {
        Ok(self.plugin.list.is_none() || !self.listings()?.is_empty())
    }

    /// Each file of settings that has our entry, and its text without that. `None` if it was made for the entry alone.
    fn listings(&self) -> anyhow::Result<Vec<(PathBuf, Option<String>)>> {
        let Some(list) = self.plugin.list else { return Ok(Vec::new()) };
        let mut listings = Vec::new();
        for path in list.files.map(|name| self.settings_folder.join(name)) {
            let Some(text) = read_settings(&path)? else { continue };
            if plugin_list::has_entry(list.entry, &text).with_context(|| cannot_use(&path))? {
                listings.push((path, plugin_list::without_entry(list.entry, &text, self.manifest().added)?));
            }
        }
        Ok(listings)
    }

    /// The file into which the agent has copied our entry, and its text without that.
    fn copied_listing(&self) -> Option<(PathBuf, Option<String>)> {
        let PluginList { entry, copied_to: (file, key), .. } = self.plugin.list?;
        let path = self.settings_folder.join(file);
        let rest = plugin_list::without_copy(key, entry, &read_settings(&path).ok()??)?;
        Some((path, Some(rest)))
    }

    /// A file that release 0.2 made for the entry, that set-up no longer makes, and that has gained nothing since.
    fn misplaced_listing(&self) -> anyhow::Result<Option<PathBuf>> {
        let is_misplaced = |path: &Path| self.plugin.list.is_some_and(|list| !path.ends_with(list.files[0]));
        let mut made = self.listings()?.into_iter().filter(|(_, rest)| rest.is_none()).map(|(path, _)| path);
        Ok(made.find(|path| is_misplaced(path) && !path.is_symlink()))
    }

    /// The file of settings that needs our entry, and its new text.
    fn settings_with_entry(&self) -> anyhow::Result<Option<(PathBuf, String, Addition)>> {
        let (Some(list), false) = (self.plugin.list, self.is_listed()?) else { return Ok(None) };
        let files = list.files.map(|name| self.settings_folder.join(name));
        let path = files.iter().find(|path| path.exists()).unwrap_or(&files[0]);
        let changed = plugin_list::with_entry(list.entry, read_settings(path)?.as_deref());
        changed.map(|(text, added)| Some((path.clone(), text, added))).with_context(|| cannot_use(path))
    }
}

fn cannot_change(path: &Path, fix: &str) -> String {
    format!("cannot change {}; {fix}", path.display())
}

fn cannot_use(path: &Path) -> String {
    format!("nothing was changed; mend {}, and run this again", path.display())
}

fn read_settings(path: &Path) -> anyhow::Result<Option<String>> {
    let text = users_file::read(path).and_then(|content| Ok(content.map(String::from_utf8).transpose()?));
    text.with_context(|| cannot_use(path))
}
