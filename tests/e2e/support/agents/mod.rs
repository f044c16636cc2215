//! The real Claude Code, OpenCode and Codex, talking to the scripted model. Only the copies that `scripts/agents`
//! installs are run, and only inside [`offline`].
//!
//! In each, `touch` needs the user's permission. The command `hold NAME` needs none, and runs until
//! [`Sandbox::end_hold`].

mod claude;
mod codex;
mod offline;
mod opencode;
mod opencode2;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use self::offline::{again_offline, offline};
use super::extensions::installed_from;
use super::process::quote;
use super::{Output, Pane, Reply, Sandbox, eventually, state};

/// Long enough that two presses of Esc are not taken for one gesture by Claude Code.
const KEY_INTERVAL: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Claude,
    OpenCode,
    OpenCode2,
    Codex,
}

/// How one agent is set up for the scripted model, and what its tools are called.
struct Habits {
    /// Its command, and its word in a row.
    name: &'static str,
    title: &'static str,
    /// Its file in the `bin` that `scripts/agents` makes.
    program: &'static str,
    /// Words that are on the screen while its editor is.
    editor: &'static str,
    shell_tool: &'static str,
    /// Writes its settings, and returns the variables that it needs too.
    configure: fn(&Sandbox) -> String,
    shell: fn(&str) -> Reply,
    /// The call that asks these questions, each of which has a `question`, a `header`, `options` and `multiple`.
    questions: fn(Vec<Value>) -> Reply,
    subagent: fn(&str) -> Reply,
}

/// An agent in a pane.
pub struct Agent {
    sandbox: Sandbox,
    pub kind: Kind,
    pub pane: Pane,
    pub pid: u32,
}

impl Kind {
    fn habits(self) -> &'static Habits {
        match self {
            Self::Claude => &claude::HABITS,
            Self::OpenCode => &opencode::HABITS,
            Self::OpenCode2 => &opencode2::HABITS,
            Self::Codex => &codex::HABITS,
        }
    }

    /// Its program, and its word in a row.
    pub fn name(self) -> &'static str {
        self.habits().name
    }

    pub fn title(self) -> &'static str {
        self.habits().title
    }

    pub fn choose<T>(self, for_claude: T, for_opencode: T) -> T {
        if self == Self::Claude { for_claude } else { for_opencode }
    }

    /// The same, where Codex differs from both.
    pub fn pick<T>(self, for_claude: T, for_opencode: T, for_codex: T) -> T {
        if self == Self::Codex { for_codex } else { self.choose(for_claude, for_opencode) }
    }

    pub fn shell_tool(self) -> &'static str {
        self.habits().shell_tool
    }

    pub fn shell(self, command: &str) -> Reply {
        (self.habits().shell)(command)
    }

    /// Asks "Which colour?", with the options Red and Blue.
    pub fn question(self) -> Reply {
        self.questions(&[("Which colour?", &["Red", "Blue"], false)])
    }

    /// Asks each question with its options, of which several may be chosen if it says so.
    pub fn questions(self, parts: &[(&str, &[&str], bool)]) -> Reply {
        let part = |(question, labels, multiple): &(&str, &[&str], bool)| {
            let options = Vec::from_iter(labels.iter().map(|label| json!({"label": label, "description": "A choice"})));
            json!({"question": question, "header": "Choice", "options": options, "multiple": multiple})
        };
        (self.habits().questions)(parts.iter().map(part).collect())
    }

    pub fn subagent(self, prompt: &str) -> Reply {
        (self.habits().subagent)(prompt)
    }
}

impl Sandbox {
    /// Puts the agent first on PATH, with settings for the scripted model. It has no plugin yet.
    pub fn install_agent(&self, kind: Kind) {
        offline::assert_is_offline();
        let program = installed_from("agents").join("bin").join(kind.habits().program);
        assert!(program.exists(), "{} is missing; run scripts/agents", kind.title());
        let variables = (kind.habits().configure)(self);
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

    /// The same, but a Codex is under its launcher, as when pictl starts it through an alias.
    pub fn start_agent(&self, kind: Kind, pane: &Pane, args: &[&str]) -> Agent {
        if kind != Kind::Codex {
            return self.launch_agent(kind, pane, args);
        }
        let mut command = self.command(self.path("home/.codex/pictl/bin/codex"));
        let pid = pane.launch(command.arg("--pictl-needs-your-alias-to-call-it-by-name").args(args));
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
        self.pane.wait_screen(self.kind.habits().editor);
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
