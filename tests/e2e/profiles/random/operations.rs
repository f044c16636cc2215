//! What the random test does. An operation starts any Pi that it needs and does not find.

use super::*;

const MAX_WINDOWS: usize = 2;

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Connect,
    Work,
    Spawn,
    TellOwner,
    TellWindow,
    TellAgent,
    TellFromTool,
    Steer,
    InterruptParty,
    InterruptAgent,
    NewSession,
    StepAway,
    ForkChild,
    Reload,
    Complete,
    CancelComplete,
    Quit,
    KillParty,
    KillAgent,
    KillDaemon,
}

pub const OPERATIONS: [Operation; 20] = {
    use Operation::*;
    [
        Connect,
        Work,
        Spawn,
        TellOwner,
        TellWindow,
        TellAgent,
        TellFromTool,
        Steer,
        InterruptParty,
        InterruptAgent,
        NewSession,
        StepAway,
        ForkChild,
        Reload,
        Complete,
        CancelComplete,
        Quit,
        KillParty,
        KillAgent,
        KillDaemon,
    ]
};

impl World {
    pub fn apply(&mut self, operation: Operation) {
        match operation {
            Operation::Connect => self.connect(),
            Operation::Work => self.with_party(Self::start_work),
            Operation::Spawn => self.spawn(),
            Operation::TellOwner => self.tell(None),
            Operation::TellWindow => {
                let at = self.some_window();
                self.tell(self.windows[at].window.clone());
            }
            Operation::TellAgent => {
                let id = self.working_agent().id.clone();
                self.tell(Some(id));
            }
            Operation::TellFromTool => self.with_party(Self::tell_from_tool),
            Operation::Steer => self.steer(),
            Operation::InterruptParty => self.with_party(Self::interrupt_with_mail_waiting),
            Operation::InterruptAgent => self.interrupt_agent(),
            Operation::NewSession => self.with_party(Self::new_session),
            Operation::StepAway => self.step_away(),
            Operation::ForkChild => self.with_party(Self::fork_child),
            Operation::Reload => self.with_party(|_, party| {
                party.finish_work();
                party.prompt("/again");
            }),
            Operation::Complete => self.with_window(Self::complete),
            Operation::CancelComplete => self.with_window(Self::cancel_complete),
            Operation::Quit => self.end_party(|pi| drop(pi.process.finish())),
            Operation::KillParty => self.end_party(|pi| signal(pi.pid(), Signal::KILL)),
            Operation::KillAgent => {
                let agent = self.working_agent();
                agent.was_killed = true;
                signal(agent.pid, Signal::KILL);
            }
            Operation::KillDaemon => {
                self.sandbox.kill_daemon();
                wait_until("a daemon", || self.sandbox.pictl(["daemon", "start"]).code, |code| *code == 0);
            }
        }
    }

    pub fn owner(&mut self) -> &mut Party {
        if self.owner.is_none() {
            let owner = Party::new(in_work(&self.sandbox).rpc());
            assert_eq!(owner.window, None, "the profile was free");
            if let Some(saved) = self.main.as_ref().filter(|main| fs::exists(main).unwrap()) {
                assert_eq!(owner.session, *saved, "the owner opens the main conversation");
            }
            self.main = Some(owner.session.clone());
            self.owner = Some(owner);
        }
        self.owner.as_mut().unwrap()
    }

    fn connect(&mut self) {
        self.owner();
        if self.windows.len() < MAX_WINDOWS {
            self.windows.push(Party::new(in_work(&self.sandbox).rpc()));
        }
    }

    fn some_window(&mut self) -> usize {
        if self.windows.is_empty() {
            self.connect();
        }
        self.random.usize(..self.windows.len())
    }

    fn take_window(&mut self) -> Party {
        let at = self.some_window();
        self.windows.remove(at)
    }

    fn take_party(&mut self) -> Party {
        if self.random.bool() {
            return self.take_window();
        }
        self.owner();
        self.owner.take().unwrap()
    }

    fn with_party(&mut self, act: impl FnOnce(&mut Self, &mut Party)) {
        let mut party = self.take_party();
        act(self, &mut party);
        if party.window.is_some() { self.windows.push(party) } else { self.owner = Some(party) }
    }

    fn with_window(&mut self, act: impl FnOnce(&mut Self, &mut Party)) {
        let mut window = self.take_window();
        act(self, &mut window);
        self.windows.push(window);
    }

    /// One that is still held at its task.
    fn working_agent(&mut self) -> &mut Agent {
        let is_working = |agent: &Agent| !agent.was_interrupted && !agent.was_killed && agent.is_alive();
        if !self.agents.iter().any(is_working) {
            self.spawn();
        }
        self.agents.iter_mut().rfind(|agent| is_working(agent)).unwrap()
    }

    fn start_work(&mut self, party: &mut Party) {
        party.finish_work();
        let (text, work) = (self.text("work"), Gate::default());
        self.script(&text, [Reply::text("done").held(&work)]);
        party.prompt(&text);
        work.wait_reached();
        party.work = Some(work);
    }

    /// The agent first tells the owner something from its shell.
    fn spawn(&mut self) {
        let [order, task, note, answer] = ["delegate", "task", "note", "answer"].map(|kind| self.text(kind));
        let work = Gate::default();
        self.script(&order, [Reply::tool("spawn", json!({"task": task}))]);
        self.script(&task, [Reply::bash(&format!("pictl tell work {note}")), Reply::text(&answer).held(&work)]);
        self.owner().run(&order);
        work.wait_reached();

        let find = || profile(&self.sandbox)["windows"].as_array()?.iter().find(|one| one["task"] == task).cloned();
        let window = wait_until("the agent's task", find, Option::is_some).unwrap();
        let id = window["id"].as_str().unwrap().to_owned();
        let pid = window["occupant"]["pid"].as_u64().unwrap() as u32;
        self.note_message(&format!("background agent {id}"), &note, None);
        let guidance = Vec::new();
        self.agents.push(Agent {
            id,
            pid,
            work,
            answer,
            guidance,
            was_interrupted: false,
            was_killed: false,
            has_ended: false,
        });
    }

    fn note_message(&mut self, sender: &str, text: &str, to: Option<String>) {
        self.sent.push(Sent::Message { text: format!("[Message from {sender}]\n{text}"), to });
    }

    fn tell(&mut self, to: Option<String>) {
        let text = self.text("message");
        let recipient = to.iter().flat_map(|id| ["--to", id]);
        self.sandbox.pictl(["tell", "work", &text].into_iter().chain(recipient)).success();
        self.note_message("the user", &text, to);
    }

    fn tell_from_tool(&mut self, party: &mut Party) {
        let [order, text] = ["pass it on", "message"].map(|kind| self.text(kind));
        self.script(&order, [Reply::bash(&format!("pictl tell work {text}"))]);
        party.run(&order);
        self.note_message(&party.sender(), &text, None);
    }

    fn steer(&mut self) {
        let (text, sandbox) = (self.text("guidance"), self.sandbox.clone());
        let agent = self.working_agent();
        sandbox.pictl(["send", &agent.id, "--steer", &text]).success();
        agent.guidance.push(text);
    }

    fn interrupt_agent(&mut self) {
        self.steer();
        let sandbox = self.sandbox.clone();
        let agent = self.working_agent();
        sandbox.pictl(["interrupt", &agent.id]).success();
        agent.was_interrupted = true;
    }

    fn interrupt_with_mail_waiting(&mut self, party: &mut Party) {
        self.start_work(party);
        self.tell(party.window.clone());
        party.pi.call(json!({"type": "abort"}));
    }

    fn new_session(&mut self, party: &mut Party) {
        party.pi.call(json!({"type": "new_session"}));
        self.note_end_of_window(party);
        party.read_place();
        if party.window.is_none() {
            self.main = Some(party.session.clone());
        }
    }

    /// The Pi goes through other sessions, some of which are the profile's, and is then quit.
    fn step_away(&mut self) {
        self.end_party(|pi| {
            let mut answered = Vec::new();
            for step in 0..3 {
                let id = format!("step {step}");
                pi.send(&json!({"type": "prompt", "message": "/rn", "id": id}));
                eventually("the step", || {
                    let messages = pi.messages();
                    // An owner is asked whether its agents are to be stopped.
                    let question = messages.iter().rfind(|message| message["method"] == "confirm");
                    if let Some(question) = question.filter(|question| !answered.contains(*question)) {
                        pi.send(&json!({"type": "extension_ui_response", "id": question["id"], "confirmed": true}));
                        answered.push(question.clone());
                    }
                    messages.iter().any(|message| message["id"] == id).then_some(()).ok_or("no response")
                });
            }
            pi.process.finish();
        });
    }

    /// As another extension starts a subagent.
    fn fork_child(&mut self, party: &mut Party) {
        let text = self.text("before the fork");
        party.run(&text);
        let forks = self.sandbox.path("forks");
        let command = format!("pi -p --session-dir {} --fork {} subtask </dev/null", forks.display(), party.session);
        party.pi.send(&json!({"type": "bash", "command": command, "id": text}));
        let child = party.pi.wait_message("its end", |message| message["id"] == text && message["type"] == "response");
        assert_eq!(child["data"]["output"], "echo: subtask\n", "{child}");
    }

    fn complete(&mut self, window: &mut Party) {
        window.prompt("/complete");
        assert_eq!(roles(&window.pi).pop().unwrap()["completed"], true, "{:#?}", notices(&window.pi));
        // Then each window has a session of its own.
        self.new_session(window);
    }

    fn cancel_complete(&mut self, window: &mut Party) {
        self.start_work(window);
        let closing = self.sandbox.model().hold(CLOSING);
        let id = self.text("complete");
        window.pi.send(&json!({"type": "prompt", "message": "/complete", "id": id}));
        closing.wait_reached();
        window.pi.call(json!({"type": "abort"}));
        window.pi.wait_message("the end of /complete", |message| message["id"] == id);
        assert_eq!(notices(&window.pi).pop().unwrap(), "Cancelled. This window stays open.");
    }

    fn end_party(&mut self, end: impl FnOnce(&mut RpcPi)) {
        let mut party = self.take_party();
        if party.window.is_none() {
            self.agents.iter_mut().filter(|agent| agent.is_alive()).for_each(|agent| agent.was_killed = true);
        }
        end(&mut party.pi);
        wait_gone(party.pi.pid());
        self.note_end_of_window(&party);
    }

    fn note_end_of_window(&mut self, party: &Party) {
        let Some(id) = party.window.clone() else { return };
        let is_open = || profile(&self.sandbox)["windows"].as_array().unwrap().iter().any(|open| open["id"] == id);
        wait_until("the window's end", is_open, |is_open| !is_open);
        self.ended_windows.push((id.clone(), party.session.clone()));
        self.sent.push(Sent::Handoff { window: id });
    }
}
