//! How an agent is installed, started and restored. Only the client does these.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Context;
use include_dir::{Dir, DirEntry, include_dir};
use pictl_os::subprocess;
use pictl_protocol::VERSION;
use pictl_protocol::home::{expand_tilde, variable};
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::task_file::TaskSession;
use semver::Version;
use serde::{Deserialize, Serialize};

/// The file that marks a folder as one that set-up has written in.
pub const MANIFEST: &str = "install.json";
const VERSION_TIMEOUT: Duration = Duration::from_secs(30);

static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/runtime");
/// The module that tells an installed plugin where `pictl` is.
const CONSTANTS: &str = "integrations/runtime/install.ts";

pub trait Driver {
    /// The folder of the user's own settings for the agent.
    fn settings_folder(&self) -> anyhow::Result<PathBuf>;

    /// What set-up installs. `pictl` is the path by which the plugin is to run this program.
    fn plugin(&self, pictl: &str) -> Plugin;

    /// The flag or subcommand with which the agent loads no plugin. In `words`, a value is apart from its flag.
    fn obstacle_in_arguments(&self, _words: &[&str]) -> Option<String> {
        None
    }

    /// Whether the command `argv` loads a plugin, given the `copy` that set-up installed. An error says why not.
    fn will_load(&self, _argv: &[String], copy: Option<&Path>) -> anyhow::Result<bool> {
        Ok(copy.is_some())
    }

    /// Some values for its `--model`, given the models that its rows have.
    fn models(&self, in_use: Vec<String>) -> Vec<String> {
        in_use
    }

    /// The flags that a restore may give again. They are checked anew, for a later release may know one to be unsafe.
    fn stored_flags(&self, entry: &RestoreEntry) -> Vec<StoredFlag>;

    /// The arguments that open a task's conversation. `None` if pictl knows none.
    fn opening(&self, session: &TaskSession) -> Option<Vec<String>>;

    /// What starts this major release, for a session that only it has.
    fn invocation_of(&self, _release: u64) -> Invocation {
        Invocation::ByName
    }

    /// The flag that keeps the work of an agent with these `limits` from a server outside its sandbox.
    /// `release` is that of the session which it opens.
    fn flag_for_sandbox(&self, _limits: &[String], _release: Option<u64>) -> Option<&'static str> {
        None
    }

    /// The flag without which a start of this `release` would go on with the work of `other`, outside its sandbox.
    fn flag_beside(&self, _other: &RestoreEntry, _release: Option<u64>) -> Option<&'static str> {
        None
    }

    /// How to open exactly the entry's session.
    fn resumption(&self, entry: &RestoreEntry) -> anyhow::Result<Resumption>;
}

pub struct Plugin {
    /// The folder of the installed copy, from that of the settings.
    pub folder: &'static str,
    /// Each file's relative path and text. The one that the agent loads is last, because it needs the others.
    pub files: Vec<(String, String)>,
    /// The agent's release that the plugin was tested against. Earlier ones lack parts of the interface.
    pub oldest_version: Version,
    pub next_major: Option<NextMajor>,
    pub how_to_upgrade: &'static str,
    pub switches: &'static [Switch],
    /// `None` if the agent finds the plugin with no entry in its settings.
    pub list: Option<PluginList>,
    pub entrance: Option<Entrance>,
}

/// A setting that turns the plugin off: a file, the keys that lead to a value or a list in it, and that value as JSON.
pub type Switch = (&'static str, &'static [&'static str], &'static str);

/// The agent's next major release, where that has another interface and other settings.
pub struct NextMajor {
    pub oldest_version: Version,
    /// The command by which it can be installed beside the earlier one.
    pub command: &'static str,
    pub switches: &'static [Switch],
}

/// A module in a folder that the agent searches by itself. It only exports one of the plugin's own.
#[derive(Clone, Copy)]
pub struct Entrance {
    /// From the folder of the settings.
    pub path: &'static str,
    /// From the folder of the installed copy.
    pub module: &'static str,
}

/// A list `plugin` in an agent's settings, which has to name ours.
#[derive(Clone, Copy)]
pub struct PluginList {
    /// A new entry goes in the first file that exists. Set-up makes only the very first.
    pub files: [&'static str; 2],
    pub entry: &'static str,
    /// A file and its list, into which the agent may copy the entry. A removal takes it out of there too.
    pub copied_to: (&'static str, &'static str),
}

pub struct StoredFlag {
    /// The flag and its values.
    pub arguments: Vec<String>,
    /// The value of a flag that some extension defines. Only the user knows whether it starts work.
    pub extension_value: Option<String>,
}

#[derive(Default)]
pub struct Resumption {
    pub invocation: Invocation,
    /// The major release that has the session, if the agent has several.
    pub release: Option<u64>,
    pub arguments: Vec<String>,
    /// Variables to set, or with `None` to unset.
    pub variables: Vec<(String, Option<String>)>,
}

/// What is run to start an agent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Invocation {
    /// Whatever the agent's name means to the shell.
    #[default]
    ByName,
    /// Whatever this other name of the agent's means to the shell.
    ByOtherName(String),
    /// The agent's name, or this command if the name means nothing.
    ByNameOr(Vec<String>),
    /// A command such as a checkout's script.
    Exactly(Vec<String>),
}

impl From<Vec<String>> for StoredFlag {
    fn from(arguments: Vec<String>) -> Self {
        Self { arguments, extension_value: None }
    }
}

impl Resumption {
    /// Resumes an agent whose `option` takes a session's id. Joined to its option, no id can be taken for a flag.
    pub(crate) fn by_id(option: &str, entry: &RestoreEntry) -> anyhow::Result<Self> {
        Ok(Self { arguments: vec![format!("{option}={}", session_id(entry)?)], ..Self::default() })
    }
}

pub(crate) fn session_id(entry: &RestoreEntry) -> anyhow::Result<&str> {
    entry.session_id.as_deref().context("its entry names no session; drop it with: pictl restore --forget")
}

/// The release that a program says it is, if it says any.
pub fn version_of(program: &Path) -> Result<Option<Version>, subprocess::Failure> {
    let printed = subprocess::run(Command::new(program).arg("--version"), &[], VERSION_TIMEOUT)?;
    Ok(printed.split_whitespace().find_map(|word| Version::parse(word.trim_start_matches('v')).ok()))
}

pub(crate) fn folder_named_by(name: &str, default: &str) -> anyhow::Result<PathBuf> {
    Ok(variable(name).map_or(Ok(expand_tilde(default)?), std::path::absolute)?)
}

/// The runtime and these folders of `plugins/`, laid out as they are there, so that nothing has to be built.
pub(crate) fn with_runtime(pictl: &str, folders: &[(&str, &Dir)]) -> Vec<(String, String)> {
    let folders = [&[("runtime", &RUNTIME)], folders].concat();
    let mut files: Vec<_> = folders.iter().flat_map(|(name, folder)| modules_in(name, folder)).collect();
    files.retain(|(name, _)| name != CONSTANTS);
    let pictl = serde_json::json!(pictl);
    files.push((CONSTANTS.into(), format!("export const PICTL = {pictl};\nexport const VERSION = \"{VERSION}\";\n")));
    files.sort_by_key(|(name, _)| name.ends_with("/index.ts"));
    files
}

/// The modules that run, which leaves out tests and declarations of types.
fn modules_in(name: &str, folder: &Dir) -> Vec<(String, String)> {
    let modules = |entry: &DirEntry| match entry {
        DirEntry::Dir(folder) => modules_in(name, folder),
        DirEntry::File(file) => {
            let path = format!("integrations/{name}/{}", file.path().display());
            let runs = path.ends_with(".ts") && !path.ends_with(".test.ts") && !path.ends_with(".d.ts");
            file.contents_utf8().filter(|_| runs).map(|text| (path, text.into())).into_iter().collect()
        }
    };
    folder.entries().iter().flat_map(modules).collect()
}
