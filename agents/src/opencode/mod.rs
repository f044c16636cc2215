//! OpenCode, in both of its releases. Set-up installs the plugin of each, so an upgrade needs no other.

mod conversation;
mod database;
mod sessions;
pub(crate) mod tables;

use std::path::PathBuf;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::task_file::TaskSession;
use pictl_protocol::text::is_among;
use semver::Version;

use crate::About;
use crate::driver::{
    Driver, Entrance, Invocation, NextMajor, Plugin, PluginList, Resumption, StoredFlag, folder_named_by, version_of,
    with_runtime,
};
use crate::flags::Flags;
use crate::sessions::SessionStore;

pub const ABOUT: About = About {
    name: "opencode",
    // The npm packages give the program the other names.
    process_names: "opencode opencode.exe .opencode opencode2",
    has_plugin: true,
    sessions_place: Some(sessions::database_path),
    makes_missing_session_since: Some(2),
    sessions_variable: "XDG_DATA_HOME",
    marks: "OPENCODE_PID OPENCODE_SESSION_ID",
    weak_marks: "OPENCODE OPENCODE_TERMINAL",
    choosing_variables: "OPENCODE_* ANTHROPIC_BASE_URL* OPENAI_BASE_URL*",
    shared_server_flag: Some("--service"),
    flags: Some(FLAGS),
    ..About::ANY
};

pub const SESSIONS: &dyn SessionStore = &sessions::Sessions;

const FLAGS: Flags = Flags {
    switches: "--standalone",
    with_value: "--model -m --agent --log-level",
    with_list: "",
    with_prose: "",
    // What its server allows is compared, so it does not count which server that is.
    spent: "--session -s --continue -c --fork --prompt --standalone",
    loosening: "--auto --yolo --dangerously-skip-permissions --port --hostname --mdns --mdns-domain --cors --print-logs",
    for_mode: "--agent",
    for_model: "--model -m",
    with_settings: "",
    plain_settings: "",
};

/// Release 2 has this command too, so it can be installed beside release 1.
const COMMAND_OF_2: &str = "opencode2";
/// With this, release 2 neither uses nor starts the server that its terminals share.
const OWN_SERVER: &str = "--standalone";

static NODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/node");
static CODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/opencode");
static CODE_OF_2: Dir = include_dir!("$CARGO_MANIFEST_DIR/../plugins/opencode2");

pub struct OpenCode;

impl Driver for OpenCode {
    fn settings_folder(&self) -> anyhow::Result<PathBuf> {
        Ok(folder_named_by("XDG_CONFIG_HOME", "~/.config")?.join("opencode"))
    }

    fn plugin(&self, pictl: &str) -> Plugin {
        const SWITCH: &[&str] = &["plugin_enabled", "pictl"];
        Plugin {
            folder: "pictl",
            files: with_runtime(pictl, &[("node", &NODE), ("opencode", &CODE), ("opencode2", &CODE_OF_2)]),
            oldest_version: Version::new(1, 19, 5),
            next_major: Some(NextMajor {
                oldest_version: Version::new(2, 2, 5),
                command: COMMAND_OF_2,
                switches: &[("cli.json", &["plugins"], "\"-pictl\"")],
            }),
            how_to_upgrade: "opencode upgrade",
            switches: &[("tui.jsonc", SWITCH, "false"), ("tui.json", SWITCH, "false")],
            // OpenCode moves a user's keys and theme out of `opencode.json` only while there is no `tui.json`.
            list: Some(PluginList {
                files: ["tui.jsonc", "tui.json"],
                entry: "./pictl/integrations/opencode/index.ts",
                copied_to: ("cli.json", "plugins"),
            }),
            // Release 2 takes over the settings of release 1 only while there is no `cli.json`, so none is made.
            entrance: Some(Entrance { path: "plugins/pictl/tui.ts", module: "integrations/opencode2/index.ts" }),
        }
    }

    fn obstacle_in_arguments(&self, words: &[&str]) -> Option<String> {
        let subcommand = words.first().filter(|word| is_among(word, "run serve web mini acp"));
        words.iter().find(|word| **word == "--pure").or(subcommand).map(ToString::to_string)
    }

    fn stored_flags(&self, entry: &RestoreEntry) -> Vec<StoredFlag> {
        // Release 2 has no such flags, and its plugin selects the mode and the model.
        let is_selection = |flag: &[String]| {
            let name = FLAGS.name_in(&flag[0]);
            is_among(name, FLAGS.for_mode) || is_among(name, FLAGS.for_model)
        };
        let is_known = |flag: &Vec<String>| !is_selection(flag) || !(is_of_2(entry) || major_on_path() > Some(1));
        FLAGS.sort(&entry.flags).safe.into_iter().filter(is_known).map(StoredFlag::from).collect()
    }

    fn opening(&self, session: &TaskSession) -> Option<Vec<String>> {
        Some(vec![format!("--session={}", session.id)])
    }

    fn invocation_of(&self, release: u64) -> Invocation {
        let has_own_command = release == 2 && major_on_path() == Some(1) && version_of(COMMAND_OF_2.as_ref()).is_ok();
        if has_own_command { Invocation::ByOtherName(COMMAND_OF_2.into()) } else { Invocation::ByName }
    }

    /// The server that terminals share may have been started outside the sandbox.
    fn flag_for_sandbox(&self, limits: &[String], release: Option<u64>) -> Option<&'static str> {
        (is_sandbox(limits) && release.max(major_on_path()) > Some(1)).then_some(OWN_SERVER)
    }

    /// As the shared server starts, it resumes every run that has not ended, wherever that ran before.
    fn flag_beside(&self, other: &RestoreEntry, release: Option<u64>) -> Option<&'static str> {
        let is_resumed = is_of_2(other) && other.unfinished.is_some_and(|work| work.running);
        self.flag_for_sandbox(&other.reach.as_ref().filter(|_| is_resumed)?.limits, release)
    }

    fn resumption(&self, entry: &RestoreEntry) -> anyhow::Result<Resumption> {
        let release = if is_of_2(entry) { 2 } else { 1 };
        let (invocation, release) = (self.invocation_of(release), Some(release));
        Resumption::by_id("--session", entry).map(|by_id| Resumption { invocation, release, ..by_id })
    }
}

/// A container has the shared server inside it too.
fn is_sandbox(limits: &[String]) -> bool {
    limits.iter().any(|limit| limit != "container")
}

fn is_of_2(entry: &RestoreEntry) -> bool {
    entry.reach.as_ref().is_some_and(|reach| reach.choices.get("release").is_some_and(|major| major == "2"))
}

/// The release that the command `opencode` is. A user may have upgraded it, or have release 2 only as `opencode2`.
fn major_on_path() -> Option<u64> {
    static MAJOR: LazyLock<Option<u64>> = LazyLock::new(|| Some(version_of(ABOUT.name.as_ref()).ok()??.major));
    *MAJOR
}
