//! The real Claude Code and OpenCode, talking to the scripted model. Only the copies that `scripts/agents`
//! installs are run, and only inside [`offline`].
//!
//! In both, `touch` needs the user's permission. The command `hold NAME` needs none, and runs until
//! [`Sandbox::end_hold`].

mod offline;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use self::offline::offline;
use super::extensions::installed_from;
use super::process::quote;
use super::{Output, Pane, Reply, Sandbox, eventually, state};

/// Long enough that two presses of Esc are not taken for one gesture by Claude Code.
const KEY_INTERVAL: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Claude,
    OpenCode,
}

/// An agent in a pane.
pub struct Agent {
    sandbox: Sandbox,
    pub kind: Kind,
    pub pane: Pane,
    pub pid: u32,
}

impl Kind {
    /// Its program, and its word in a row.
    pub fn name(self) -> &'static str {
        self.choose("claude", "opencode")
    }

    pub fn title(self) -> &'static str {
        self.choose("Claude Code", "OpenCode")
    }

    pub fn choose<T>(self, for_claude: T, for_opencode: T) -> T {
        if self == Self::Claude { for_claude } else { for_opencode }
    }

    pub fn shell_tool(self) -> &'static str {
        self.choose("Bash", "bash")
    }

    pub fn shell(self, command: &str) -> Reply {
        Reply::tool(self.shell_tool(), json!({"command": command, "description": "A step"}))
    }

    /// Asks "Which colour?", with the options Red and Blue.
    pub fn question(self) -> Reply {
        let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": "A colour"}));
        let mut question = json!({"question": "Which colour?", "header": "Colour", "options": options});
        question[self.choose("multiSelect", "multiple")] = json!(false);
        Reply::tool(self.choose("AskUserQuestion", "question"), json!({"questions": [question]}))
    }

    pub fn subagent(self, prompt: &str) -> Reply {
        let kind = self.choose("general-purpose", "general");
        Reply::tool(
            self.choose("Agent", "task"),
            json!({"description": "A part", "prompt": prompt, "subagent_type": kind}),
        )
    }
}

impl Sandbox {
    /// Puts the agent first on PATH, with settings for the scripted model. It has no plugin yet.
    pub fn install_agent(&self, kind: Kind) {
        offline::assert_is_offline();
        let program = installed_from("agents").join("bin").join(kind.name());
        assert!(program.exists(), "{} is missing; run scripts/agents", kind.title());
        let variables = match kind {
            Kind::Claude => self.configure_claude(),
            Kind::OpenCode => self.configure_opencode(),
        };
        self.script(format!("bin/{}", kind.name()), &format!("export {variables}\nexec {} \"$@\"", quote(program)));
        let ended = quote(self.path("scratch/hold-"));
        self.script("bin/hold", &format!("until [ -e {ended}\"$1\" ]; do sleep 0.05; done"));
    }

    /// The same, and then `pictl setup --agent`.
    pub fn set_up_agent(&self, kind: Kind) {
        self.install_agent(kind);
        self.pictl(["setup", "--agent", kind.name()]).success();
    }

    /// Starts an agent that has been installed, and awaits nothing.
    pub fn launch_agent(&self, kind: Kind, pane: &Pane, args: &[&str]) -> Agent {
        let pid = pane.launch(self.command(self.path("bin").join(kind.name())).args(args));
        Agent { sandbox: self.clone(), kind, pane: pane.clone(), pid }
    }

    /// The agent of a row, which something else has started.
    pub fn agent_of(&self, kind: Kind, row: &Value) -> Agent {
        let pane = self.tmux().pane(row["tmux"]["pane"].as_str().unwrap());
        Agent { sandbox: self.clone(), kind, pane, pid: row["pid"].as_u64().unwrap().try_into().unwrap() }
    }

    pub fn end_hold(&self, name: &str) {
        self.write(format!("scratch/hold-{name}"), "");
    }

    /// Returns the variables that it needs too.
    fn configure_claude(&self) -> String {
        let trusted = json!({self.folder("app").to_str().unwrap(): {"hasTrustDialogAccepted": true}});
        let seen = json!({"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true, "projects": trusted});
        self.write("home/.claude.json", seen.to_string());
        let settings = json!({"permissions": {"defaultMode": "manual", "allow": ["Bash(hold *)"]}});
        self.write("home/.claude/settings.json", settings.to_string());
        format!(
            "ANTHROPIC_BASE_URL={} ANTHROPIC_AUTH_TOKEN=none CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
            DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1 DISABLE_AUTOUPDATER=1",
            self.model().url()
        )
    }

    fn configure_opencode(&self) -> String {
        let model = json!({"limit": {"context": 100_000, "output": 4000}, "cost": {"input": 10, "output": 20}});
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{}/v1", self.model().url()), "apiKey": "none"},
            "models": {"m1": model, "m2": model},
        });
        let settings = json!({
            "model": "mock/m1",
            "provider": {"mock": provider},
            "enabled_providers": ["mock"],
            "permission": {"bash": {"touch *": "ask"}},
            "autoupdate": false,
            "share": "disabled",
            "snapshot": false,
        });
        self.write("home/.config/opencode/opencode.json", settings.to_string());
        "npm_config_offline=true OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 \
        OPENCODE_DISABLE_LSP_DOWNLOAD=1"
            .into()
    }
}

impl Agent {
    /// Awaits a row that is ready for a prompt, and an editor on the screen.
    #[track_caller]
    pub fn wait_ready(&self) -> Value {
        let row = self.wait_state("waiting/editor");
        self.wait_editor();
        row
    }

    #[track_caller]
    pub fn wait_editor(&self) {
        self.pane.wait_screen(self.kind.choose("mode on", "ctrl+p commands"));
    }

    /// Types a prompt or a slash command, and presses Enter.
    #[track_caller]
    pub fn submit(&self, text: &str) {
        self.wait_editor();
        self.pane.type_text(text);
        self.pane.wait_screen(text);
        self.pane.press(&["Enter"]);
    }

    /// Presses `key` until the row has left the state that it is in. A dialog ignores keys for a moment after it has opened.
    #[track_caller]
    pub fn press_until_changed(&self, key: &str) {
        let now = || self.sandbox.rows().iter().find(|row| row["pid"] == self.pid).map(state);
        let before = now();
        let mut pressed_at: Option<Instant> = None;
        eventually(&format!("{key} to change the state"), || {
            if now() != before {
                return Ok(());
            }
            if pressed_at.is_none_or(|pressed_at| pressed_at.elapsed() > KEY_INTERVAL) {
                self.pane.press(&[key]);
                pressed_at = Some(Instant::now());
            }
            Err(format!("{before:?}"))
        });
    }

    #[track_caller]
    pub fn wait_row(&self, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
        self.sandbox.wait_row(what, |row| row["pid"] == self.pid && accept(row))
    }

    #[track_caller]
    pub fn wait_state(&self, wanted: &str) -> Value {
        self.sandbox.wait_state(self.pid, wanted)
    }

    /// Awaits a state, with a detail that has `words`.
    #[track_caller]
    pub fn wait_detail(&self, wanted: &str, words: &str) -> Value {
        let has_words = |row: &Value| row["detail"].as_str().is_some_and(|detail| detail.contains(words));
        self.wait_row(&format!("{wanted} with {words:?}"), |row| state(row) == wanted && has_words(row))
    }

    /// Runs `pictl VERB` on this agent.
    #[track_caller]
    pub fn pictl(&self, verb: &str, args: &[&str]) -> Output {
        self.sandbox.pictl([&[verb, &self.target()], args].concat())
    }

    /// Its pane. A pid could also be the start of another row's id.
    pub fn target(&self) -> String {
        self.pane.id.clone()
    }
}
