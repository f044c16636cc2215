//! Saved sessions that no Pi had to write.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::Sandbox;
use super::clock::backdate;

/// A session that is yet to be saved. Each is created later than the one before.
pub struct Session {
    sandbox: Sandbox,
    folder: PathBuf,
    pub header: Value,
    entries: Vec<Value>,
    age: Duration,
}

impl Sandbox {
    /// A session of the project in that [`Sandbox::folder`].
    pub fn session(&self, project: &str) -> Session {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let n = COUNT.fetch_add(1, Ordering::Relaxed);
        let time = format!("2026-09-01T{:02}:{:02}:{:02}.000Z", n / 3600, n / 60 % 60, n % 60);
        let id = format!("{:08x}-0000-7000-8000-000000000000", (n as u32 + 1).wrapping_mul(0x9e37_79b1));
        let header = json!({"type": "session", "version": 3, "id": id, "timestamp": time, "cwd": self.folder(project)});
        Session {
            sandbox: self.clone(),
            folder: self.sessions_of(project),
            header,
            entries: vec![],
            age: Duration::ZERO,
        }
    }

    /// Where Pi keeps a project's sessions by default.
    pub fn sessions_of(&self, project: &str) -> PathBuf {
        let cwd = self.folder(project).to_str().unwrap()[1..].replace(['/', '\\', ':'], "-");
        self.agent_dir().join(format!("sessions/--{cwd}--"))
    }
}

impl Session {
    pub fn entry(mut self, mut entry: Value) -> Self {
        entry["id"] = format!("{:08x}", self.entries.len()).into();
        entry["parentId"] = self.entries.last().map_or(Value::Null, |last| last["id"].clone());
        entry["timestamp"] = self.header["timestamp"].clone();
        self.entries.push(entry);
        self
    }

    pub fn message(self, role: &str, content: Value) -> Self {
        self.entry(json!({"type": "message", "message": {"role": role, "content": content, "timestamp": 1}}))
    }

    pub fn user(self, text: &str) -> Self {
        self.message("user", json!([{"type": "text", "text": text}]))
    }

    pub fn named(self, name: &str) -> Self {
        self.entry(json!({"type": "session_info", "name": name}))
    }

    pub fn hours_old(self, hours: u64) -> Self {
        Self { age: Duration::from_secs(hours * 3600), ..self }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.into(), ..self }
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.header[key] = value;
        self
    }

    pub fn text(&self) -> String {
        [&self.header].into_iter().chain(&self.entries).map(|line| format!("{line}\n")).collect()
    }

    pub fn save(self) -> PathBuf {
        let word = |key: &str| self.header[key].as_str().unwrap().replace([':', '.'], "-");
        let path =
            self.sandbox.write(self.folder.join(format!("{}_{}.jsonl", word("timestamp"), word("id"))), self.text());
        backdate(&path, self.age);
        path
    }
}
