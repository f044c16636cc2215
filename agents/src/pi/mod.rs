//! Pi. It reads the whole bundle as it loads the extension, so the files can be replaced while Pis are running.

pub mod session_file;
mod sessions;
pub mod settings;

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use pictl_protocol::home::{expand_tilde, variable};
use pictl_protocol::methods::sessions::SessionDirs;
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::task_file::TaskSession;
use pictl_protocol::text::is_among;
use semver::Version;

pub use self::sessions::Sessions;
use crate::About;
use crate::driver::{Driver, Invocation, Plugin, Resumption, StoredFlag};
use crate::sessions::SessionStore;

/// The folder of a project's own settings and extensions.
pub const PROJECT_FOLDER: &str = ".pi";
/// Patterns for the files in that folder that may tell Pi or an extension what to allow.
pub const PROJECT_SETTINGS: [&str; 2] = ["*.json", "extensions/**/*"];

pub const ABOUT: About = About {
    name: "pi",
    process_names: "pi pi-rpc",
    is_default: true,
    has_plugin: true,
    has_extension: true,
    links_through_child: false,
    reports_repository: true,
    claims_session_files: true,
    sessions_variable: "PI_CODING_AGENT_SESSION_DIR",
    weak_marks: "PI_CODING_AGENT",
    command_variables: "PI_SESSION_ID PI_SESSION_FILE PI_PROVIDER PI_MODEL PI_REASONING_LEVEL",
    // The extension looks at the key and the address that are in use.
    choosing_variables: "PI_*",
    name_option: Some("--name"),
    picker_options: "--resume -r",
    ..About::ANY
};

pub const SESSIONS: &dyn SessionStore = &Sessions;

pub(crate) const USUAL_AGENT_DIR: &str = "~/.pi/agent";
const FOLDER: &str = "extensions/pictl";
const BUNDLE: [(&str, &str); 2] = [
    ("pictl.cjs", include_str!("../../../plugins/pi/bundle/pictl.cjs")),
    ("index.ts", include_str!("../../../plugins/pi/bundle/index.ts")),
];
/// The options of Pi's own that an entry may hold, and that take the next word whatever it is.
const OPTIONS_WITH_VALUE: &str = "--provider --model --models --thinking --tools -t --exclude-tools -xt \
    --use-theme --tui-mode --extension -e --skill --prompt-template --theme --session-dir --system-prompt \
    --append-system-prompt";

pub struct Pi;

impl Driver for Pi {
    fn settings_folder(&self) -> anyhow::Result<PathBuf> {
        agent_dir()
    }

    fn models(&self, in_use: Vec<String>) -> Vec<String> {
        [in_use, agent_dir().map(|folder| settings::chosen_models(&folder)).unwrap_or_default()].concat()
    }

    fn plugin(&self, _: &str) -> Plugin {
        Plugin {
            folder: FOLDER,
            files: BUNDLE.map(|(name, text)| (name.into(), text.into())).into(),
            oldest_version: Version::new(1, 5, 0),
            next_major: None,
            how_to_upgrade: "npm install -g @earendil-works/pi-coding-agent",
            switches: &[],
            list: None,
            entrance: None,
        }
    }

    fn will_load(&self, argv: &[String], copy: Option<&Path>) -> anyhow::Result<bool> {
        let has_option = |names: &str| argv.iter().any(|option| is_among(option, names));
        if has_option("--extension -e") {
            return Ok(true);
        }
        let agent_dir = agent_dir()?;
        let Some(loaded) = settings::loaded_path(&agent_dir, copy) else {
            let is_installed = copy.is_some() || !settings::packages(&agent_dir).is_empty();
            ensure!(!is_installed, "Pi's settings turn off pictl's extension; turn it on in: pi config");
            bail!("the extension is not in {}; run: pictl setup", agent_dir.join(FOLDER).display());
        };
        let has_none = has_option("--no-extensions -ne");
        ensure!(!has_none, "Pi needs pictl's extension; add the option: -e {}", loaded.display());
        Ok(true)
    }

    fn stored_flags(&self, entry: &RestoreEntry) -> Vec<StoredFlag> {
        split_flags(&entry.flags)
    }

    fn opening(&self, session: &TaskSession) -> Option<Vec<String>> {
        session.file.as_deref().map(opening)
    }

    fn resumption(&self, entry: &RestoreEntry) -> anyhow::Result<Resumption> {
        let is_usual = expand_tilde(USUAL_AGENT_DIR).is_ok_and(|usual| usual == Path::new(&entry.agent_dir));
        let variables = vec![("PI_CODING_AGENT_DIR".into(), Some(entry.agent_dir.clone()).filter(|_| !is_usual))];
        Ok(Resumption {
            invocation: invocation(entry),
            arguments: opening(&entry.session_file),
            variables,
            release: None,
        })
    }
}

/// The arguments that open the session in the file `path`.
pub fn opening(path: &str) -> Vec<String> {
    vec!["--session".into(), path.into()]
}

/// `$PI_CODING_AGENT_DIR`, else the usual folder.
pub fn agent_dir() -> anyhow::Result<PathBuf> {
    Ok(std::path::absolute(expand_tilde(variable("PI_CODING_AGENT_DIR").unwrap_or(USUAL_AGENT_DIR.into()))?)?)
}

/// Where a Pi that was started here would keep its sessions. This works in a deleted folder too.
pub fn session_dirs(session_dir: Option<PathBuf>) -> anyhow::Result<SessionDirs> {
    let deleted_folder = || variable("PWD").filter(|folder| folder.is_absolute() && !folder.exists());
    let cwd = std::env::current_dir().ok().or_else(deleted_folder).unwrap_or("/".into());
    let agent_dir = agent_dir()?;
    let setting = |folder: &Path| Some(settings::read(folder)["sessionDir"].as_str()?.into());
    // This is the order in which Pi looks.
    let named = session_dir.or_else(|| variable(ABOUT.sessions_variable));
    let named = named.or_else(|| setting(&cwd.join(PROJECT_FOLDER))).or_else(|| setting(&agent_dir));
    let text = |path: PathBuf| path.to_string_lossy().into_owned();
    let in_cwd = |folder| anyhow::Ok(text(std::path::absolute(cwd.join(expand_tilde(folder)?))?));
    let session_dir = named.map(in_cwd).transpose()?;
    Ok(SessionDirs { cwd: text(cwd), agent_dir: Some(text(agent_dir)), session_dir, places: None })
}

/// Groups arguments into flags as Pi does.
pub fn split_flags(arguments: &[String]) -> Vec<StoredFlag> {
    let mut flags = Vec::new();
    let mut words = arguments.iter().cloned().peekable();
    while let Some(word) = words.next() {
        let is_pis_own = is_among(&word, OPTIONS_WITH_VALUE);
        let attached = word.split_once('=').map(|(_, value)| value.to_owned());
        let next_word = words.next_if(|next| is_pis_own || attached.is_none() && !next.starts_with('-'));
        let extension_value = attached.or(next_word.clone()).filter(|_| !is_pis_own);
        flags.push(StoredFlag { arguments: [word].into_iter().chain(next_word).collect(), extension_value });
    }
    flags
}

/// An installed Pi goes through `pi`, which leads to the current release and may set it up.
fn invocation(entry: &RestoreEntry) -> Invocation {
    let still_exists = !entry.command.is_empty() && entry.command.iter().all(|part| Path::new(part).is_file());
    let is_own_build = still_exists && !entry.command.last().is_some_and(|program| is_installed(Path::new(program)));
    // Pi's own installer puts its launcher here, which the shell in a new pane may not have on its PATH.
    let managed = Path::new(&entry.agent_dir).join("bin/pi");
    if is_own_build {
        Invocation::Exactly(entry.command.clone())
    } else if managed.is_file() {
        Invocation::ByNameOr(vec![managed.to_string_lossy().into_owned()])
    } else if still_exists {
        Invocation::ByNameOr(entry.command.clone())
    } else {
        Invocation::ByName
    }
}

/// False of a checkout's script, and of a program that was given another name.
fn is_installed(program: &Path) -> bool {
    program.ends_with("pi") || program.iter().any(|part| part == "pi-coding-agent")
}
