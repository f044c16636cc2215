//! A scripted model on loopback. Unless a rule says otherwise it answers `echo: <prompt>`.
//!
//! Pi knows it as `mock/m1` (the default) and `mock/m2`. Each has a window of 100,000 tokens. A
//! reply uses 1,000 tokens in and 100 out, at a cost of $0.012.
//!
//! Naming is on, as it ships. So an interactive session's first prompt also leads to a call for a
//! label, which runs beside the first turn. Its answer is [`LABEL`], unless a rule gives another.

mod messages_api;
mod responses_api;
mod wire;

use std::collections::VecDeque;
use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::{eventually, wait_until};
pub use wire::Request;

/// What the model calls every task.
pub const LABEL: &str = "scripted-label";

type Rule = Box<dyn FnMut(&Request) -> Option<Reply> + Send>;

/// Get it from `Sandbox::model`.
pub struct Model {
    address: SocketAddr,
    script: Arc<Script>,
}

#[derive(Default)]
struct Script {
    rules: Mutex<Vec<Rule>>,
    requests: Mutex<Vec<Request>>,
    ended: AtomicBool,
}

/// One answer of the model.
#[derive(Clone)]
pub struct Reply {
    content: Content,
    gate: Option<Gate>,
    is_cut_off: bool,
    input_tokens: u64,
    output_tokens: u64,
}

#[derive(Clone)]
enum Content {
    Text(String),
    Tools(Vec<(String, Value)>),
    Failure { status: u16, message: String },
}

/// Holds a reply back until the test releases it.
#[derive(Clone, Default)]
pub struct Gate {
    reached: Arc<AtomicBool>,
    released: Arc<AtomicBool>,
}

impl Model {
    /// Starts the server, and makes it the default model of the Pi whose folder is `agent_dir`.
    pub fn start(agent_dir: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self { address: listener.local_addr().unwrap(), script: Arc::default() };
        model.configure(agent_dir);

        let script = model.script.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !script.ended.load(Ordering::SeqCst)) {
                let script = script.clone();
                // An error only means that Pi hung up, as it does on Esc.
                thread::spawn(move || script.serve(stream));
            }
        });
        model
    }

    /// Such as `http://127.0.0.1:4000`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Writes `models.json`, and adds to `settings.json` whatever the test has not set itself.
    pub fn configure(&self, agent_dir: &Path) {
        let cost = json!({"input": 10, "output": 20, "cacheRead": 0, "cacheWrite": 0});
        let models = ["m1", "m2"].map(|id| json!({"id": id, "contextWindow": 100_000, "cost": cost}));
        let url = format!("{}/v1", self.url());
        let provider = json!({"baseUrl": url, "api": "openai-completions", "apiKey": "none", "models": models});
        fs::write(agent_dir.join("models.json"), json!({"providers": {"mock": provider}}).to_string()).unwrap();

        let mut settings = json!({
            "defaultProvider": "mock",
            "defaultModel": "m1",
            "quietStartup": true,
            "retry": {"baseDelayMs": 10},
            "compaction": {"keepRecentTokens": 1},
        });
        let path = agent_dir.join("settings.json");
        if let Ok(own) = fs::read(&path) {
            settings.as_object_mut().unwrap().append(&mut serde_json::from_slice(&own).unwrap());
        }
        fs::write(path, settings.to_string()).unwrap();
    }

    /// Gives `replies`, one a request, to agent turns whose latest prompt contains `text`. A tool
    /// call or a retry leads to another such turn. Labels, summaries and other side calls do not match.
    pub fn on(&self, text: &str, replies: impl IntoIterator<Item = Reply>) {
        let text = text.to_owned();
        let mut replies = VecDeque::from_iter(replies);
        self.rule(move |request| {
            let matches = request.is_agent_turn() && request.prompt().contains(&text);
            if matches { replies.pop_front() } else { None }
        });
    }

    /// Gives `reply` to the call for a label of the prompt that contains `text`.
    pub fn on_label(&self, text: &str, reply: Reply) {
        let text = text.to_owned();
        self.rule(move |request| request.task_to_label()?.contains(&text).then(|| reply.clone()));
    }

    /// Keeps the run whose prompt contains `text` generating until released; it then says `released`.
    pub fn hold(&self, text: &str) -> Gate {
        let gate = Gate::default();
        self.on(text, [Reply::text("released").held(&gate)]);
        gate
    }

    /// Adds a rule for any request. The earliest rule that has a reply gives it.
    pub fn rule(&self, rule: impl FnMut(&Request) -> Option<Reply> + Send + 'static) {
        self.script.rules.lock().unwrap().push(Box::new(rule));
    }

    /// Every request so far, in order, side calls included.
    pub fn requests(&self) -> Vec<Request> {
        self.script.requests.lock().unwrap().clone()
    }

    /// The agents' own turns so far, in order.
    pub fn turns(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_agent_turn).collect()
    }

    #[track_caller]
    pub fn last_turn(&self) -> Request {
        self.turns().pop().expect("the model has had no turn")
    }

    /// The prompts for which a label has been asked so far, in order.
    pub fn labelled_tasks(&self) -> Vec<String> {
        self.requests().iter().filter_map(Request::task_to_label).collect()
    }

    /// Awaits a request that passes `accept`. Earlier ones count.
    #[track_caller]
    pub fn wait_request(&self, what: &str, accept: impl Fn(&Request) -> bool) -> Request {
        eventually(what, || {
            let requests = self.requests();
            let prompts = || format!("prompts {:?}", requests.iter().map(Request::prompt).collect::<Vec<_>>());
            requests.iter().find(|request| accept(request)).cloned().ok_or_else(prompts)
        })
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.script.ended.store(true, Ordering::SeqCst);
        // Wakes the listening thread, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl Script {
    fn serve(&self, mut stream: TcpStream) -> std::io::Result<()> {
        let request = wire::read_request(&stream)?;
        self.requests.lock().unwrap().push(request.clone());
        let scripted = self.rules.lock().unwrap().iter_mut().find_map(|rule| rule(&request));
        let reply = scripted.unwrap_or_else(|| default_reply(&request));

        if let Some(gate) = &reply.gate {
            gate.reached.store(true, Ordering::SeqCst);
            while !gate.released.load(Ordering::SeqCst) && !self.ended.load(Ordering::SeqCst) {
                thread::sleep(std::time::Duration::from_millis(5));
            }
        }
        if request.is_for_responses_api() {
            return responses_api::write_reply(&mut stream, &request.body, &reply);
        }
        let write_reply = if request.is_for_messages_api() { messages_api::write_reply } else { wire::write_reply };
        write_reply(&mut stream, &reply)
    }
}

fn default_reply(request: &Request) -> Reply {
    match request.task_to_label() {
        Some(_) => Reply::text(LABEL),
        None => Reply::text(&format!("echo: {}", request.prompt())),
    }
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::of(Content::Text(text.into()))
    }

    pub fn tool(name: &str, arguments: Value) -> Self {
        Self::tools([(name, arguments)])
    }

    /// Calls that Pi runs in parallel.
    pub fn tools<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::of(Content::Tools(calls.into_iter().map(|(name, arguments)| (name.into(), arguments)).collect()))
    }

    pub fn bash(command: &str) -> Self {
        Self::tool("bash", json!({"command": command}))
    }

    /// Pi tries again, three times at most.
    pub fn retryable_error() -> Self {
        Self::http_error(503, "service unavailable")
    }

    /// Pi gives up at once.
    pub fn final_error() -> Self {
        Self::http_error(400, "the model refuses")
    }

    /// Pi compacts the session and tries again.
    pub fn context_overflow() -> Self {
        Self::http_error(400, "context_length_exceeded")
    }

    pub fn http_error(status: u16, message: &str) -> Self {
        Self::of(Content::Failure { status, message: message.into() })
    }

    /// The model reaches its output limit after this text. Only for Pi.
    pub fn cut_off(text: &str) -> Self {
        Self { is_cut_off: true, ..Self::text(text).usage(1000, 20_000) }
    }

    pub fn held(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    pub fn usage(self, input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..self }
    }

    fn of(content: Content) -> Self {
        Self { content, gate: None, is_cut_off: false, input_tokens: 1000, output_tokens: 100 }
    }
}

impl Gate {
    /// Awaits the request that this holds.
    #[track_caller]
    pub fn wait_reached(&self) {
        wait_until("the model to be asked", || self.reached.load(Ordering::SeqCst), |reached| *reached);
    }

    pub fn release(&self) {
        self.released.store(true, Ordering::SeqCst);
    }
}
