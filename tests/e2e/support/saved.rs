//! The sessions that the real Claude Code, Codex and OpenCode have saved, put where those agents keep them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::Connection;

use super::Sandbox;
use super::sandbox::fixture;

pub const CLAUDES: &str = "aaaec13b-0d8b-4e32-82e3-5127ca20f6ef";
pub const CODEXS: &str = "01a2d0e6-760f-7c82-8da0-829e84954db0";
pub const CODEXS_FILE: &str = "rollout-2027-01-01T10-58-14-01a2d0e6-760f-7c82-8da0-829e84954db0.jsonl";
/// Release 1 wrote it, and release 2 has a copy.
pub const OPENCODES: &str = "ses_d2f185e20ffevBqZMbR4qJ21VT";
pub const OF_OPENCODE_1_ALONE: &str = "ses_d2f153e77ffeVfVTZhKbBEm2kx";
pub const OF_OPENCODE_2_ALONE: &str = "ses_d2f162ad5ffek1qT9IsDjMyTX8";

impl Sandbox {
    /// Leaves the marker alone, which is enough for the agent's sessions to be read.
    pub fn mark_as_set_up(&self, agent: &str) {
        self.write(pictl_protocol::home::Home::at(self.pictl_home()).unwrap().agent_marker(agent), "");
    }

    /// The marker of version 1. It names `bin/writer` for `run/server`, and has the sessions in `home/moved`.
    pub fn thaw_codexs_marker(&self) {
        let frozen = fs::read_to_string(fixture("v1/agents/codex")).unwrap();
        self.write(
            self.pictl_home().join("state/agents/codex"),
            frozen.replace("ROOT/", self.path("").to_str().unwrap()),
        );
    }

    /// A fixture's text, as if it had been written in the project in that [`Sandbox::folder`].
    pub fn saved_text(&self, name: &str, project: &str) -> String {
        let text = fs::read_to_string(fixture("saved").join(name)).unwrap();
        text.replace("/home/u/app", self.folder(project).to_str().unwrap())
    }

    pub fn claudes_folder_of(&self, project: &str) -> PathBuf {
        let name = self.folder(project).to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.path("home/.claude/projects").join(name)
    }

    /// Returns the file of [`CLAUDES`].
    pub fn save_claudes_sessions(&self, project: &str) -> PathBuf {
        let subagents = format!("{CLAUDES}/subagents/agent-a504186fa9efdf27b.jsonl");
        let names = [subagents, "ed8c1d1c-6350-4f92-a034-eaa1b626338c.jsonl".into(), format!("{CLAUDES}.jsonl")];
        let folder = self.claudes_folder_of(project);
        let [.., main] =
            names.map(|name| self.write(folder.join(&name), self.saved_text(&format!("claude/{name}"), project)));
        self.mark_as_set_up("claude");
        main
    }

    /// Returns the file of [`CODEXS`].
    pub fn save_codexs_sessions(&self, project: &str) -> PathBuf {
        let day = self.path("home/.codex/sessions/2027/01/01");
        for entry in fixture("saved/codex").read_dir().unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let folder = if name.starts_with("rollout") { day.clone() } else { self.path("home/.codex") };
            self.write(folder.join(&name), self.saved_text(&format!("codex/{name}"), project));
        }
        self.mark_as_set_up("codex");
        day.join(CODEXS_FILE)
    }

    pub fn opencodes_database(&self) -> PathBuf {
        self.path("home/.local/share/opencode/opencode.db")
    }

    /// Until the connection is dropped, all is in the log, as while OpenCode runs.
    pub fn save_opencodes_sessions(&self, project: &str) -> Connection {
        let connection = Connection::open(self.write(self.opencodes_database(), "")).unwrap();
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL").unwrap();
        connection.execute_batch(&self.saved_text("opencode.sql", project)).unwrap();
        self.mark_as_set_up("opencode");
        connection
    }
}

pub fn hours_ago(hours: u64) -> SystemTime {
    SystemTime::now() - Duration::from_secs(hours * 3600)
}

pub fn set_age(file: &Path, hours: u64) {
    File::open(file).unwrap().set_modified(hours_ago(hours)).unwrap();
}
