//! Profiles, with real Pi processes.

mod agents;
mod completing;
mod crashes;
mod handoffs;
mod hosts;
mod main_conversation;
mod messages;
mod own_tasks;
mod owning;
mod privacy;
mod random;
mod rules;
mod team;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::pi::PiCommand;
use crate::support::*;

const CLOSING: &str = "This window is closing";
const VIEW: &str = "<main_conversation>";
const SUMMARISING: &str = "ended without a handoff";

/// A sandbox that has the profile `work`.
fn with_profile() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox
}

fn in_work(sandbox: &Sandbox) -> PiCommand {
    sandbox.pi().args(["--pictl-profile", "work"])
}

/// A turn's prompts and mail, without its view of the main conversation.
fn prompts_in(turn: &model::Request) -> Vec<String> {
    turn.texts("user").into_iter().filter(|text| !text.starts_with(VIEW)).collect()
}

/// Every `pictl.role` that the host has been sent.
fn roles(pi: &RpcPi) -> Vec<Value> {
    let statuses = pi.messages().into_iter().filter(|message| message["statusKey"] == "pictl.role");
    statuses.filter_map(|message| message["statusText"].as_str()?.parse().ok()).collect()
}

/// Every notice that the host has been sent.
fn notices(pi: &RpcPi) -> Vec<Value> {
    let notices = pi.messages().into_iter().filter(|message| message["method"] == "notify");
    notices.map(|mut notice| notice["message"].take()).collect()
}

fn wait_role(pi: &RpcPi, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
    wait_until(what, || roles(pi).pop().unwrap_or_default(), accept)
}

fn prompt(pi: &mut RpcPi, text: &str) {
    pi.call(json!({"type": "prompt", "message": text}));
}

/// Prompts, and awaits the end of the run.
fn run(pi: &mut RpcPi, text: &str) {
    let before = pi.messages().len();
    prompt(pi, text);
    // The list shows the end of an earlier run before Pi prints it, so only an end after a start counts.
    let kinds = || pi.messages()[before..].iter().map(|message| message["type"].clone()).collect::<Vec<_>>();
    wait_until("the run to end", kinds, |kinds| {
        kinds.iter().skip_while(|kind| *kind != "agent_start").any(|kind| kind == "agent_settled")
    });
}

fn session_of(sandbox: &Sandbox, pid: u32) -> String {
    let record = sandbox.wait_record("its session", |record| record["pid"] == pid && record["profile"].is_object());
    record["session_file"].as_str().unwrap().into()
}

fn entries_in(session: &Path) -> Vec<Value> {
    fs::read_to_string(session).unwrap_or_default().lines().filter_map(|line| line.parse().ok()).collect()
}

/// The text of each message and handoff in a session file.
fn mail_in(session: &str) -> Vec<String> {
    entries_in(Path::new(session))
        .into_iter()
        .filter(|entry| entry["customType"] == "pictl-mail")
        .map(|entry| entry["content"].as_str().unwrap().into())
        .collect()
}

fn wait_mail(session: &str, text: &str) -> Vec<String> {
    wait_until(text, || mail_in(session), |mail| mail.iter().any(|one| one.contains(text)))
}

fn profile(sandbox: &Sandbox) -> Value {
    sandbox.connect().call("profiles.list", json!({"name": "work"}))[0].take()
}

fn handoffs(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_value(sandbox.pictl(["handoffs", "work", "--json"]).json()).unwrap()
}

fn wait_handoff(sandbox: &Sandbox, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
    wait_until(what, || handoffs(sandbox), |all| all.iter().any(&accept)).into_iter().find(accept).unwrap()
}

fn wait_all_delivered(sandbox: &Sandbox) {
    wait_until("no pending mail", || profile(sandbox), |profile| profile["pending"] == 0);
}

fn state_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.pictl_home().join("state/profiles/work/profile.json")
}

/// The profile's state, as the daemon has stored it.
fn stored_state(sandbox: &Sandbox) -> Value {
    fs::read_to_string(state_file(sandbox)).unwrap().parse().unwrap()
}

/// Returns when the daemon has sent all pending mail to its reader.
fn wait_all_offered(sandbox: &Sandbox) {
    let is_offered = |mail: &Value| mail["offered_in"] != json!([]);
    wait_until("the offer", || stored_state(sandbox), |state| state["mail"].as_array().unwrap().iter().all(is_offered));
    // The offer is stored before it is sent. This request queues behind it.
    sandbox.pictl(["profile", "ls"]).success();
}

/// Answers the calls for a summary.
fn summarise_with(sandbox: &Sandbox, reply: Reply) {
    sandbox.model().rule(move |request| request.prompt().contains(SUMMARISING).then(|| reply.clone()));
}
