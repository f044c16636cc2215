//! What the daemon lists, and what Pis have written.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Output, Sandbox, eventually};

/// A row's or record's `status/reason`, or its status alone if it has no reason.
pub fn state(row: &Value) -> String {
    let status = row["status"].as_str().unwrap_or("none");
    row["reason"].as_str().map_or_else(|| status.into(), |reason| format!("{status}/{reason}"))
}

impl Sandbox {
    /// `pictl ls --json`, which starts the daemon if need be.
    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        serde_json::from_value(self.pictl(["ls", "--json"]).json()).unwrap()
    }

    /// The rows, and those of children too.
    pub fn rows_with_children(&self) -> Vec<Value> {
        let mut list = self.connect().call("instances.list", json!({"children": true}));
        serde_json::from_value(list["instances"].take()).unwrap()
    }

    /// The `problems` of `instances.list`.
    pub fn problems(&self) -> Vec<Value> {
        serde_json::from_value(self.connect().call("instances.list", json!({}))["problems"].take()).unwrap()
    }

    /// `pictl restore --list --json`.
    #[track_caller]
    pub fn restore_entries(&self) -> Vec<Value> {
        serde_json::from_value(self.pictl(["restore", "--list", "--json"]).json()).unwrap()
    }

    /// Awaits a row that passes `accept`.
    #[track_caller]
    pub fn wait_row(&self, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || find(self.rows(), &accept))
    }

    /// Awaits the row of process `pid` in a [`state`].
    #[track_caller]
    pub fn wait_state(&self, pid: u32, wanted: &str) -> Value {
        self.wait_row(&format!("process {pid} to be {wanted}"), |row| row["pid"] == pid && state(row) == wanted)
    }

    /// Awaits an open question of `target` whose text has `words`, and returns it.
    #[track_caller]
    pub fn wait_question(&self, target: &str, words: &str) -> Value {
        eventually(&format!("a question with {words:?}"), || {
            let question = self.pictl(["answer", target, "--json"]).json();
            if question["text"].as_str().is_some_and(|text| text.contains(words)) {
                Ok(question)
            } else {
                Err(question)
            }
        })
    }

    /// `pictl answer`, as a script gives it.
    pub fn answer(&self, target: &str, question: &Value, response: &[&str]) -> Output {
        self.pictl([&["answer", target, "--question", question["id"].as_str().unwrap()], response].concat())
    }

    /// Awaits a list of exactly `count` rows.
    #[track_caller]
    pub fn wait_rows(&self, count: usize) -> Vec<Value> {
        eventually(&format!("{count} rows"), || {
            let rows = self.rows();
            if rows.len() == count { Ok(rows) } else { Err(Value::from(rows)) }
        })
    }

    pub fn live_dir(&self) -> PathBuf {
        self.pictl_home().join("live")
    }

    /// The readable records in `live/`. Needs no daemon, and starts none.
    pub fn records(&self) -> Vec<Value> {
        let paths = fs::read_dir(self.live_dir()).into_iter().flatten().flatten().map(|entry| entry.path());
        paths
            .filter(|path| path.is_file() && path.extension().is_some_and(|extension| extension == "json"))
            .filter_map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok())
            .collect()
    }

    /// Awaits a record that passes `accept`.
    #[track_caller]
    pub fn wait_record(&self, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || find(self.records(), &accept))
    }

    /// Where `record` belongs.
    pub fn record_path(&self, record: &Value) -> PathBuf {
        self.live_dir().join(format!("{}-{}.json", record["pid"], record["id"].as_str().unwrap()))
    }
}

/// The first value that passes `accept`, or else all of them, to show.
pub(super) fn find(values: Vec<Value>, accept: impl Fn(&Value) -> bool) -> Result<Value, Value> {
    values.iter().find(|value| accept(value)).cloned().ok_or_else(|| values.into())
}
