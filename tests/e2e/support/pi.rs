//! The real Pi, talking to the scripted model.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::rows::find;
use super::{Clock, Output, Pane, Process, Sandbox, eventually, extensions, fixture, wait_gone};

/// What a bare `/name` prints, without a name and with one.
const NAME_ANSWERS: [&str; 2] = ["Usage: /name", "Session name:"];

/// A Pi that is yet to be started.
pub struct PiCommand {
    sandbox: Sandbox,
    command: Command,
    reports: bool,
}

/// An interactive Pi.
pub struct Pi {
    sandbox: Sandbox,
    pub pane: Pane,
    pub pid: u32,
}

/// A `pi --mode rpc`, killed when dropped.
pub struct RpcPi {
    pub process: Process,
    last_id: u64,
}

impl Sandbox {
    pub fn pi(&self) -> PiCommand {
        self.model();
        let reports = self.agent_dir().join("extensions/pictl").exists();
        PiCommand { sandbox: self.clone(), command: self.command("pi"), reports }
    }
}

impl PiCommand {
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Makes any other change to the command.
    pub fn adjust(mut self, change: impl FnOnce(&mut Command)) -> Self {
        change(&mut self.command);
        self
    }

    /// The folder of a headless Pi. One in a pane starts where the pane's shell is.
    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn without_extension(self) -> Self {
        Self { reports: false, ..self.args(["--no-extensions"]) }
    }

    /// Also loads `tests/fixtures/probe.ts`, whose `confirm` tool and `/confirm` command ask
    /// "Allow the probe?". Enter allows, Escape denies.
    pub fn with_probe(self) -> Self {
        self.args(["-e"]).args([fixture("probe.ts")])
    }

    /// Also loads `tests/fixtures/gate.ts`, which asks "Run this command?" before each bash call.
    pub fn with_gate(self) -> Self {
        self.args(["-e"]).args([fixture("gate.ts")])
    }

    /// Also loads one of the npm packages in `tests/extensions/package.json`.
    pub fn with_package(self, name: &str) -> Self {
        self.args(["-e"]).args([extensions::package(name)])
    }

    /// Also loads the real permission extension, which then asks before each bash call.
    pub fn with_permission_system(self) -> Self {
        self.sandbox.ask_permission_for_bash();
        self.with_package("@gotgenes/pi-permission-system")
    }

    /// Also loads `tests/fixtures/clock.ts`, so that the test can move this Pi's [`Clock`].
    pub fn with_clock(self) -> Self {
        self.args(["-e"]).args([fixture("clock.ts")])
    }

    /// Starts Pi from the pane's shell, and awaits its editor.
    #[track_caller]
    pub fn in_pane(self, pane: &Pane) -> Pi {
        // The footer's context gauge, in the scripted model's window. An earlier Pi leaves its own behind.
        let gauge = "/100k";
        if pane.screen().contains(gauge) {
            pane.erase();
        }
        let reports = self.reports;
        let pi = self.launch_in(pane);
        if reports {
            pi.wait_record("a session", |record| record["session_id"].is_string());
        }
        pane.wait_screen(gauge);
        pi
    }

    /// Starts Pi from the pane's shell, and awaits nothing.
    pub fn launch_in(self, pane: &Pane) -> Pi {
        Pi { pid: pane.launch(&self.command), pane: pane.clone(), sandbox: self.sandbox }
    }

    /// Runs `pi -p` to its end.
    #[track_caller]
    pub fn print(self, prompt: &str) -> Output {
        self.args(["-p", prompt]).spawn().finish()
    }

    /// Starts Pi without a terminal or any input.
    pub fn spawn(mut self) -> Process {
        let mut process = self.sandbox.spawn(&mut self.command);
        process.close_input();
        process
    }

    /// Starts `pi --mode rpc`, and awaits its first answer.
    #[track_caller]
    pub fn rpc(mut self) -> RpcPi {
        let mut pi = RpcPi { process: self.sandbox.spawn(self.command.args(["--mode", "rpc"])), last_id: 0 };
        pi.call(json!({"type": "get_state"}));
        pi
    }
}

impl Pi {
    /// Enters a prompt or a slash command.
    pub fn submit(&self, text: &str) {
        self.pane.paste(text);
        self.pane.press(&["Enter"]);
    }

    /// Enters a prompt, awaits the end of its run, and returns the record. Needs no daemon.
    #[track_caller]
    pub fn run(&self, prompt: &str) -> Value {
        let before = self.record()["last_run"].take();
        self.submit(prompt);
        self.wait_record("the end of the run", |record| record["last_run"] != before)
    }

    /// Awaits the end of the naming that a session's first prompt sets off, and returns the record.
    #[track_caller]
    pub fn wait_label(&self) -> Value {
        self.wait_record("a label", |record| record["label"].is_string())
    }

    /// `/reload`, awaited.
    #[track_caller]
    pub fn reload(&self) {
        // A reload redraws the chat without the answer to this, which tells its notice from an older one.
        self.submit("/name");
        self.pane
            .wait_screen_that("an answer to /name", |screen| NAME_ANSWERS.iter().any(|text| screen.contains(text)));
        self.submit("/reload");
        self.pane.wait_screen_that("the reload", |screen| {
            // The editor's border shows that all of the chat has been drawn.
            screen.split_once("Reloaded").is_some_and(|(_, below)| below.contains('─'))
                && !NAME_ANSWERS.iter().any(|text| screen.contains(text))
        });
    }

    /// `/new`, awaited.
    #[track_caller]
    pub fn new_session(&self) -> Value {
        let before = self.record()["session_id"].take();
        self.submit("/new");
        self.wait_record("a new session", |record| record["session_id"] != before)
    }

    /// `/resume` of the session in `file`, awaited. `text` is its first prompt, which no other session has.
    #[track_caller]
    pub fn resume(&self, text: &str, file: &Path) {
        self.submit("/resume");
        self.pane.wait_screen(text);
        self.pane.type_text(&format!("\"{text}\""));
        self.pane.wait_screen(&format!("\"{text}\""));
        self.pane.press(&["Enter"]);
        self.wait_record("the resume", |record| record["session_file"] == json!(file));
        self.pane.wait_screen("Resumed session");
    }

    /// `/fork` from the latest prompt, awaited.
    #[track_caller]
    pub fn fork(&self) -> Value {
        let before = self.record()["session_file"].take();
        self.submit("/fork");
        self.pane.wait_screen("Fork from");
        self.pane.press(&["Enter"]);
        let record = self.wait_record("the fork", |record| record["session_file"] != before);
        self.pane.wait_screen("Forked");
        // Pi puts that prompt back in the editor.
        self.pane.press(&["C-u"]);
        record
    }

    /// `/quit`, awaited.
    #[track_caller]
    pub fn quit(&self) {
        self.submit("/quit");
        wait_gone(self.pid);
    }

    #[track_caller]
    pub fn id(&self) -> String {
        self.record()["id"].as_str().unwrap().into()
    }

    /// Its row in `pictl ls`.
    #[track_caller]
    pub fn row(&self) -> Value {
        self.wait_row("a row", |_| true)
    }

    #[track_caller]
    pub fn wait_row(&self, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
        self.sandbox.wait_row(what, |row| row["pid"] == self.pid && accept(row))
    }

    /// Awaits its row in a [`super::state`], such as `running/tool`, and its file, which is written later.
    #[track_caller]
    pub fn wait_state(&self, wanted: &str) -> Value {
        let row = self.sandbox.wait_state(self.pid, wanted);
        let is_found_by_daemon = wanted.starts_with("unknown/") || wanted == "stopped/suspended";
        if !is_found_by_daemon {
            let since = |value: &Value| value["status_since"].as_u64();
            self.wait_record("its file to catch up", |record| since(record) >= since(&row));
        }
        row
    }

    /// Its file in `live/`.
    #[track_caller]
    pub fn record(&self) -> Value {
        self.wait_record("a record", |_| true)
    }

    #[track_caller]
    pub fn wait_record(&self, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
        self.sandbox.wait_record(what, |record| record["pid"] == self.pid && accept(record))
    }

    /// Only for a Pi that was started [`PiCommand::with_clock`].
    pub fn clock(&self) -> Clock {
        self.sandbox.pi_clock(self.pid)
    }

    /// Has the daemon ask this Pi something. When that is answered, Pi has read all that the daemon sent before.
    #[track_caller]
    pub fn round_trip(&self) {
        self.sandbox.connect().call("instances.read", json!({"target": self.id()}));
    }
}

impl RpcPi {
    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    pub fn send(&mut self, message: &Value) {
        self.process.write(format!("{message}\n"));
    }

    /// Sends a command, such as `{"type": "prompt", "message": "hi"}`, and returns its response.
    #[track_caller]
    pub fn call(&mut self, mut command: Value) -> Value {
        self.last_id += 1;
        command["id"] = self.last_id.to_string().into();
        self.send(&command);
        self.wait_message(&format!("a response to {command}"), |message| message["id"] == command["id"])
    }

    /// Everything that Pi has sent, in order.
    pub fn messages(&self) -> Vec<Value> {
        self.process.json_lines()
    }

    /// Awaits a message that passes `accept`; earlier ones count.
    #[track_caller]
    pub fn wait_message(&self, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || find(self.messages(), &accept))
    }
}
