//! Starting an agent: the form, its defaults and choices, and trying a prompt again.

use pictl_protocol::conversation::Speaker;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::actions::{Answers, Ask, Offer, Performer};
use pictl_protocol::methods::instances::{Excerpt, ReadChat};
use pictl_protocol::methods::tasks::{GetTask, ReadTask};
use pictl_protocol::rpc::Method;
use serde::{Deserialize, Serialize};

use super::branch_name::suggest;
use super::run::{Report, Run, Stop, ask, done};
use super::{Action, Command};
use crate::words::tilde;

/// The name of the action that fills a form in.
pub const CHOICES_ACTION: &str = "choices";
/// No branch has a space in its name.
const NO_WORKTREE: &str = "no worktree";

pub const NEW: Action = Action {
    by: Performer::Pictl,
    needs_row: false,
    is_guarded: false,
    progress: Some("starting…"),
    adapt: |offer, row| {
        beside(offer, row);
        offer.draft = Some("new".into());
        offer.asking.asks = form(&offer.asking.answers);
    },
    run: Some(|run| Box::pin(start(run))),
    ..Action::new("new", Command::New)
};

pub const RETRY: Action = Action {
    label: "try again",
    may_ask: true,
    adapt: |offer, row| {
        beside(offer, row);
        let id = Some(row.id.to_string()).filter(|id| !id.is_empty());
        let known = [("task", row.work.as_ref().map(|work| work.id.to_string())), ("row", id)];
        offer.asking.answers.extend(known.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
    },
    is_about_row: true,
    run: Some(|run| Box::pin(retry(run))),
    ..Action { name: "retry", command: Some(Command::Retry), ..NEW }
};

/// Asks for the form again, with the defaults and choices that go with the answers so far. It starts nothing.
pub const CHOICES: Action =
    Action { name: CHOICES_ACTION, command: None, adapt: |_, _| {}, run: Some(|run| Box::pin(choices(run))), ..NEW };

/// What `pictl new` does. `pictl act` answers this request itself, and the daemon never sees it.
#[derive(Default, Serialize, Deserialize)]
pub struct StartAgent {
    /// The task to resume. With it, only the prompt counts.
    pub task: Option<String>,
    pub prompt: Option<String>,
    pub place: StartPlace,
    pub branch: Option<String>,
    /// The branch has to be a new one, and is left out where there is no repository.
    pub is_suggested: bool,
    pub base: Option<String>,
    pub name: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
}

/// Where a start is wanted. With none of these, that is the caller's folder.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StartPlace {
    /// What was typed: a path, `HOST:PATH`, or the name of a known repository. It outweighs the rest.
    pub repository: Option<String>,
    pub host: Option<String>,
    pub beside: Option<String>,
    /// As `pictl new -C` takes it. Nothing is then suggested, and a branch starts from what is checked out there.
    pub folder: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct StartedAgent {
    pub name: String,
    pub notes: Vec<String>,
}

/// Like [`StartAgent`], this is for `pictl act`.
#[derive(Serialize, Deserialize)]
pub struct GetStartChoices {
    pub place: StartPlace,
    pub agent: Option<String>,
}

/// Of each list but the models, the first is the default.
#[derive(Default, Serialize, Deserialize)]
pub struct StartChoices {
    pub repositories: Vec<String>,
    /// `None` where there is no repository. Another machine's are not known.
    pub branches: Option<Vec<String>>,
    pub agents: Vec<String>,
    pub models: Vec<String>,
}

impl Method for StartAgent {
    const NAME: &str = "new";
    type Output = StartedAgent;
}

impl Method for GetStartChoices {
    const NAME: &str = "new.choices";
    type Output = StartChoices;
}

/// Has the branch's hint follow the prompt. Each of `asks` has the text that is typed in it.
pub fn suggest_branch(asks: &mut [Ask]) {
    let named = |name| asks.iter().position(|ask| ask.name == name && ask.is_field);
    let (Some(branch), Some(base)) = (named("branch"), named("base")) else { return };
    if !asks[branch].choices.is_empty() {
        asks[branch].hint = suggest(&asks[0].text, &asks[base].choices).unwrap_or("named after the prompt".into());
    }
}

/// The draft of a start that failed. It names its place, since the next dashboard may be on another row.
pub fn draft_of_start(answers: &Answers, own_folder: &str) -> Answers {
    let mut draft = answers.clone();
    if answers.get("repository").is_none_or(String::is_empty) {
        let folder = answers.get("beside").map_or(own_folder, String::as_str);
        draft.insert("repository".into(), on_host(answers, folder));
    }
    draft
}

/// The place is part of the offer, so the start does not depend on the row staying.
fn beside(offer: &mut Offer, row: &Instance) {
    let known = [("host", &row.host), ("beside", &row.cwd), ("repo", &row.repo)];
    offer.asking.answers.extend(known.into_iter().filter_map(|(name, value)| Some((name.into(), value.clone()?))));
}

fn on_host(answers: &Answers, folder: &str) -> String {
    answers.get("host").map_or_else(|| tilde(folder), |host| format!("{host}:{folder}"))
}

fn form(answers: &Answers) -> Vec<Ask> {
    let place = answers.get("repo").or(answers.get("beside")).map(|place| on_host(answers, place));
    let field = |name, hint: &str| Ask { is_field: true, ..ask(name, name, hint) };
    let mut asks = vec![
        Ask { is_multiline: true, ..ask("prompt", "prompt", "what a new agent is to do") },
        field("repository", place.as_deref().unwrap_or("this folder")),
        Ask { choices: vec![NO_WORKTREE.into()], ..field("branch", "") },
        field("base", "the default branch"),
        field("agent", pictl_agents::Agent::Pi.name()),
        field("model", "the agent's own"),
    ];
    asks.iter_mut().for_each(|ask| ask.text = answers.get(&ask.name).cloned().unwrap_or_default());
    suggest_branch(&mut asks);
    asks
}

fn trimmed(run: &Run, name: &str) -> Option<String> {
    run.answer(name).map(|answer| answer.trim().to_owned())
}

fn place(run: &Run) -> StartPlace {
    let [beside, folder] = ["beside", "folder"].map(|name| run.answer(name).map(String::from));
    StartPlace { repository: trimmed(run, "repository"), host: trimmed(run, "host"), beside, folder }
}

async fn choices(run: &mut Run<'_>) -> Report {
    let found = run.daemon.call(GetStartChoices { place: place(run), agent: trimmed(run, "agent") }).await?;
    let mut asks = form(&run.answers);
    for ask in &mut asks {
        match (ask.name.as_str(), &found.branches) {
            ("repository", _) => ask.choices.clone_from(&found.repositories),
            ("branch" | "base", None) => (ask.choices, ask.hint) = (Vec::new(), "none, outside a repository".into()),
            ("base", Some(branches)) => ask.choices.clone_from(branches),
            ("agent", _) => ask.choices.clone_from(&found.agents),
            ("model", _) => ask.choices.clone_from(&found.models),
            _ => {}
        }
        if let Some(default) = ask.choices.first().filter(|_| !["branch", "model"].contains(&ask.name.as_str())) {
            ask.hint.clone_from(default);
        }
    }
    suggest_branch(&mut asks);
    Err(Stop::Ask(asks))
}

async fn start(run: &mut Run<'_>) -> Report {
    let (prompt, typed) = (trimmed(run, "prompt"), trimmed(run, "branch"));
    let request = StartAgent {
        task: None,
        place: place(run),
        is_suggested: typed.is_none(),
        branch: typed
            .or_else(|| suggest(prompt.as_deref().filter(|_| run.answer("folder").is_none())?, &[]))
            .filter(|branch| branch != NO_WORKTREE),
        prompt,
        base: trimmed(run, "base"),
        name: trimmed(run, "name"),
        agent: trimmed(run, "agent"),
        model: trimmed(run, "model"),
    };
    let StartedAgent { name, notes } = run.daemon.call(request).await?;
    done([vec![format!("started {name}")], notes].concat().join("; "))
}

/// The form, with the first prompt, the repository and the base of what is tried again.
async fn retry(run: &mut Run<'_>) -> Report {
    if run.answers.contains_key("prompt") {
        return start(run).await;
    }
    let whole =
        |id: &str| ReadChat { target: (&pictl_protocol::ids::InstanceId::from(id)).into(), last: Some(u32::MAX) };
    let mut agent = run.answer("row").map(String::from);
    if let Some(target) = run.answer("task").map(|id| whole(id).target) {
        let task = run.daemon.call(GetTask { target, or_ended: false, quick: true }).await?;
        agent = agent.or(task.instances.first().map(ToString::to_string));
        run.answers.entry("beside".into()).or_insert(task.main_checkout);
        run.answers.extend([("base".into(), task.work.base), ("repo".into(), task.repo)]);
        run.answers.extend(task.host.map(|host| ("host".into(), host)));
    }
    let Excerpt { messages, truncated, .. } = match agent {
        Some(agent) => run.daemon.call(whole(&agent)).await?,
        None => run.daemon.call(ReadTask::from(whole(run.answer("task").unwrap_or_default()))).await?,
    };
    let first = messages.into_iter().find(|message| message.role == Speaker::User).filter(|_| !truncated);
    let mut asks = form(&run.answers);
    match first {
        Some(first) => asks[0].text = first.text,
        None => asks[0].hint = "its first prompt could not be read; type it again".into(),
    }
    let has_prompt = !asks[0].text.is_empty();
    asks.iter_mut().for_each(|ask| ask.has_cursor = has_prompt && ask.name == "agent");
    suggest_branch(&mut asks);
    Err(Stop::Ask(asks))
}
