//! Random operations on a profile's real Pis. After each quiet moment, all six rules must hold.
//!
//! A round is every operation once, in a random order. `PICTL_RULES_ROUNDS` makes the test longer,
//! and `PICTL_RULES_SEED` different.

mod checks;
mod operations;

use fastrand::Rng;

use self::operations::OPERATIONS;
use super::*;

const OPERATIONS_BETWEEN_CHECKS: usize = 6;

/// Replaces the whole system prompt with one that names the conversation, and reloads on `/again`.
const OTHER_EXTENSION: &str = r#"export default (pi) => {
    pi.on("session_start", ({ reason }) => { if (reason !== "reload") globalThis.opened = crypto.randomUUID(); });
    pi.on("before_agent_start", () => ({ systemPrompt: `Conversation ${globalThis.opened}` }));
    pi.registerCommand("again", { handler: (_text, ctx) => ctx.reload() });
};"#;

/// The Pis that run, and what must have become of all that they were asked.
struct World {
    sandbox: Sandbox,
    random: Rng,
    owner: Option<Party>,
    windows: Vec<Party>,
    /// Those that have ended too.
    agents: Vec<Agent>,
    /// The session that was last asked to be the main conversation.
    main: Option<String>,
    /// Each window's id and session, once it has ended.
    ended_windows: Vec<(String, String)>,
    /// In the order in which it was accepted.
    sent: Vec<Sent>,
    texts_made: usize,
}

/// The owner or a window.
struct Party {
    pi: RpcPi,
    /// Absent for the owner.
    window: Option<String>,
    session: String,
    /// Holds the run that it is in.
    work: Option<Gate>,
}

struct Agent {
    id: String,
    pid: u32,
    /// Holds its answer to its task.
    work: Gate,
    answer: String,
    guidance: Vec<String>,
    was_interrupted: bool,
    was_killed: bool,
    /// Another process may have its pid by now.
    has_ended: bool,
}

enum Sent {
    /// `text` is all that its reader sees, with its sender. `to` is absent for the owner.
    Message { text: String, to: Option<String> },
    /// A window has ended, with a handoff if it had worked.
    Handoff { window: String },
}

impl World {
    fn new(seed: u64) -> Self {
        let sandbox = with_profile();
        summarise_with(&sandbox, Reply::text("summary"));
        // One is loaded before pictl, and one after.
        sandbox.write(sandbox.agent_dir().join("extensions/a.ts"), OTHER_EXTENSION.replace("\"again\"", "\"unused\""));
        sandbox.write(sandbox.agent_dir().join("extensions/z.ts"), OTHER_EXTENSION);
        for hours in [8, 9] {
            sandbox.session("app").user("unrelated").hours_old(hours).save();
        }
        Self {
            sandbox,
            random: Rng::with_seed(seed),
            owner: None,
            windows: Vec::new(),
            agents: Vec::new(),
            main: None,
            ended_windows: Vec::new(),
            sent: Vec::new(),
            texts_made: 0,
        }
    }

    /// A text that is part of no other.
    fn text(&mut self, kind: &str) -> String {
        self.texts_made += 1;
        format!("{kind} {}.", self.texts_made)
    }

    /// Gives `replies` to the conversation that is prompted with `text`, and not to one that is told of it.
    fn script(&self, text: &str, replies: impl IntoIterator<Item = Reply>) {
        let text = text.to_owned();
        let mut replies = Vec::from_iter(replies).into_iter();
        self.sandbox.model().rule(move |request| {
            (request.is_agent_turn() && request.texts("user").contains(&text)).then(|| replies.next())?
        });
    }

    /// Lets all work end, and all mail arrive.
    fn become_quiet(&mut self) {
        for agent in self.agents.iter_mut().filter(|agent| !agent.has_ended) {
            agent.work.release();
            if agent.was_interrupted && agent.is_alive() {
                // This is refused if guidance has already brought it to its end.
                self.sandbox.pictl(["send", &agent.id, "go on"]);
            }
            wait_gone(agent.pid);
            agent.has_ended = true;
        }
        self.windows.iter_mut().for_each(Party::finish_work);
        // A new session has a file only after its first run, and mail counts as delivered only there.
        let text = self.text("anything new");
        self.owner().run(&text);
        wait_all_delivered(&self.sandbox);
        self.owner.iter_mut().chain(&mut self.windows).for_each(Party::finish_work);
    }
}

impl Agent {
    fn is_alive(&self) -> bool {
        !self.has_ended && is_alive(self.pid)
    }
}

impl Party {
    fn new(pi: RpcPi) -> Self {
        let mut party = Self { pi, window: None, session: String::new(), work: None };
        party.read_place();
        party
    }

    fn read_place(&mut self) {
        self.session = self.state()["sessionFile"].as_str().unwrap().into();
        self.window = roles(&self.pi).pop().unwrap()["id"].as_str().map(String::from);
    }

    fn state(&mut self) -> Value {
        self.pi.call(json!({"type": "get_state"}))["data"].take()
    }

    /// Mail may have set it to work, so the prompt is allowed to wait.
    fn prompt(&mut self, text: &str) {
        let response = self.pi.call(json!({"type": "prompt", "message": text, "streamingBehavior": "followUp"}));
        assert_eq!(response["success"], true, "{response}");
    }

    fn run(&mut self, text: &str) {
        self.finish_work();
        self.prompt(text);
        wait_until("the prompt", || fs::read_to_string(&self.session).unwrap_or_default(), |all| all.contains(text));
        self.finish_work();
    }

    fn finish_work(&mut self) {
        self.work.take().inspect(Gate::release);
        wait_until("the run to end", || self.state(), |state| state["isStreaming"] == false);
    }

    fn sender(&self) -> String {
        self.window.as_ref().map_or("the main agent".into(), |id| format!("window {id}"))
    }
}

#[test]
fn the_rules_hold_after_random_operations() {
    let setting = |name: &str, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut world = World::new(setting("PICTL_RULES_SEED", 1));
    for round in 0..setting("PICTL_RULES_ROUNDS", 1) {
        let mut operations = OPERATIONS;
        world.random.shuffle(&mut operations);
        for some in operations.chunks(OPERATIONS_BETWEEN_CHECKS) {
            for &operation in some {
                eprintln!("round {round}: {operation:?}");
                world.apply(operation);
            }
            world.become_quiet();
            world.check_rules();
        }
    }
}
