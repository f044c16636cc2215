//! Living beside other people's extensions, and in the standalone Pi.

mod embedded;
mod model_calls;
mod names;
mod popular;
mod standalone;

use crate::support::*;

/// Installs an extension whose factory has `body`. Pi loads them in the order of their names, and ours is `pictl`.
fn add_extension(sandbox: &Sandbox, name: &str, body: &str) {
    let path = sandbox.agent_dir().join(format!("extensions/{name}.ts"));
    sandbox.write(path, format!("export default (pi) => {{ {body} }};"));
}

fn prompt(pi: &mut RpcPi, text: &str) {
    pi.call(json!({"type": "prompt", "message": text}));
}

fn command_names(pi: &mut RpcPi) -> Vec<String> {
    let commands = pi.call(json!({"type": "get_commands"}))["data"]["commands"].take();
    commands.as_array().unwrap().iter().map(|command| command["name"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn wait_turn(sandbox: &Sandbox, words: &str) -> model::Request {
    sandbox.model().wait_request(words, |request| request.is_agent_turn() && request.prompt().contains(words))
}

/// Awaits the saved session whose first message has `words`.
#[track_caller]
fn wait_saved(sandbox: &Sandbox, words: &str) -> Value {
    eventually(words, || {
        let all = sandbox.pictl(["sessions", "--json"]).json();
        let has_words = |session: &&Value| session["first_message"].as_str().is_some_and(|text| text.contains(words));
        all.as_array().unwrap().iter().find(has_words).cloned().ok_or(all.to_string())
    })
}

/// A call to the tool of @tintinweb/pi-subagents. An isolated agent loads no extension.
fn background_agent(task: &str, isolated: bool) -> (&'static str, Value) {
    let arguments = json!({"prompt": task, "description": "a job", "subagent_type": "general-purpose",
        "run_in_background": true, "isolated": isolated});
    ("Agent", arguments)
}
