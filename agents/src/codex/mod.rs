//! Codex. It has no plugins that could tell its status, so pictl's is a program that talks to its app-server.

pub(crate) mod sessions;

use std::path::PathBuf;

use pictl_protocol::VERSION;
use pictl_protocol::restore::RestoreEntry;
use pictl_protocol::task_file::TaskSession;
use pictl_protocol::text::shell_word;
use semver::Version;

use crate::driver::{Driver, Plugin, Resumption, StoredFlag, folder_named_by, session_id};
use crate::flags::Flags;
use crate::sessions::SessionStore;
use crate::{About, Launcher, WatchedServer};

pub const ABOUT: About = About {
    name: "codex",
    process_names: "codex",
    has_plugin: true,
    launcher: Some(LAUNCHER),
    sessions_place: Some(settings_folder),
    watched_server: Some(WATCHED_SERVER),
    sessions_variable: "CODEX_HOME",
    marks: "CODEX_THREAD_ID",
    command_variables: "CODEX_CI CODEX_SESSION_ID CODEX_VERSION CODEX_TOOL_CALL_* CODEX_SANDBOX* \
        CODEX_PERMISSION_* CODEX_MANAGED_* CODEX_NETWORK_*",
    choosing_variables: "OPENAI_* CODEX_API_KEY* CODEX_ACCESS_TOKEN* CODEX_OSS_* CODEX_EXEC_SERVER_*",
    flags: Some(FLAGS),
    ..About::ANY
};

const LAUNCHER: Launcher = Launcher {
    script: "codex.cjs",
    // A terminal that is given a server refuses these, or passes only a part of a profile on to it.
    unfit_options: "--profile -p* --add-dir --worktree --oss --local-provider --no-daemon --remote --cloud",
};

pub const SESSIONS: &dyn SessionStore = &sessions::Sessions;

const WATCHED_SERVER: WatchedServer = WatchedServer {
    socket: "app-server-control/app-server-control.sock",
    avoided_by: "--no-daemon --config -c --profile -p --enable --disable --remote --cloud exec e review app-server",
};

const FLAGS: Flags = Flags {
    switches: "--search --no-alt-screen --strict-config",
    with_value: "--model -m --enable --disable",
    with_list: "",
    with_prose: "--config -c",
    // A conversation keeps its folder and its permissions.
    spent: "--last --all --image -i --cd -C --sandbox -s --ask-for-approval -a --approve-for-me --yolo \
        --dangerously-bypass-approvals-and-sandbox",
    loosening: "--dangerously-bypass-hook-trust",
    for_mode: "",
    for_model: "--model -m",
    with_settings: "",
    plain_settings: "",
};

const BUNDLE: &str = include_str!("../../../plugins/codex/bundle.cjs");

pub struct Codex;

impl Driver for Codex {
    fn settings_folder(&self) -> anyhow::Result<PathBuf> {
        settings_folder()
    }

    fn plugin(&self, pictl: &str) -> Plugin {
        let constants = serde_json::json!({"PICTL": pictl, "VERSION": VERSION});
        let stand_in = format!("#!/bin/sh\nexec {} start launcher codex \"${{0%/*}}\" -- \"$@\"\n", shell_word(pictl));
        let files = [
            (format!("{}/codex", Launcher::STAND_INS), stand_in),
            ("constants.json".into(), format!("{constants}\n")),
            (LAUNCHER.script.into(), BUNDLE.into()),
        ];
        Plugin {
            folder: "pictl",
            files: files.into(),
            oldest_version: Version::new(0, 177, 3),
            next_major: None,
            how_to_upgrade: "codex update",
            switches: &[],
            list: None,
            entrance: None,
        }
    }

    fn stored_flags(&self, entry: &RestoreEntry) -> Vec<StoredFlag> {
        FLAGS.sort(&entry.flags).safe.into_iter().map(StoredFlag::from).collect()
    }

    fn opening(&self, session: &TaskSession) -> Option<Vec<String>> {
        Some(opening(&session.id))
    }

    fn resumption(&self, entry: &RestoreEntry) -> anyhow::Result<Resumption> {
        session_id(entry).map(|id| Resumption { arguments: opening(id), ..Resumption::default() })
    }
}

/// A dash at the start of an id would make a flag of it.
fn opening(id: &str) -> Vec<String> {
    vec!["resume".into(), id.trim_start_matches('-').into()]
}

fn settings_folder() -> anyhow::Result<PathBuf> {
    folder_named_by("CODEX_HOME", "~/.codex")
}
