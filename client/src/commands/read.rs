use anyhow::{bail, ensure};
use pictl_protocol::conversation::{ChatMessage, Speaker};
use pictl_protocol::methods::instances::{Get, ReadChat};
use pictl_protocol::methods::tasks::ReadTask;
use pictl_protocol::status::Reason;
use serde_json::{Value, json};

use crate::daemon::Daemon;
use crate::{caller, output};

/// Print the last answer of a live agent or a task, or its last messages
///
/// Without options, it exits with 1 if that answer failed, was interrupted, or is older than the latest work.
#[derive(clap::Args)]
pub struct Args {
    /// A task's whole name, an id or its start, a pane such as %3, a pid, or words from `pictl ls`
    #[arg(required = true)]
    target: Vec<String>,
    /// Print this many messages, with tool calls and who said what
    #[arg(long, short = 'n', value_name = "N")]
    last: Option<u32>,
    /// Print the messages as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = ReadChat { target: caller::target(&args.target.join(" ")), last: args.last };
    let mut daemon = Daemon::connect()?;
    let excerpt = daemon.call(&request).or_else(|error| {
        // An agent that is suspended or gone has saved its conversation.
        let task = daemon.task_instead(&request.target.text, error.clone())?;
        let is_suspended = |id| {
            daemon.call(&Get { target: id, recount: false }).is_ok_and(|row| row.reason == Some(Reason::Suspended))
        };
        if task.instances.iter().map(Into::into).all(is_suspended) {
            let chat = ReadChat { target: (&task.work.id).into(), last: args.last };
            return daemon.call_slow(&ReadTask { chat, places: caller::session_places() });
        }
        Err(error)
    })?;
    if excerpt.truncated {
        output::note("pictl: older messages are left out, to stay under 4 MiB; `pictl attach` replays all of a Pi's");
    }
    match &excerpt.messages[..] {
        messages if args.json => output::print_json(&as_json(messages, excerpt.outdated))?,
        messages if args.last.is_some() => {
            messages.iter().flat_map(pictl_view::chat::lines).try_for_each(|line| output::say!("{line}"))?;
        }
        [] => bail!("that {} has not answered anything yet", daemon.agent_of(&request.target.text)),
        [.., answer] => {
            // A closed pipe must not hide a failure.
            let shown = output::print_text(&answer.text);
            ensure!(
                !excerpt.outdated,
                "that answer is older than its latest work; `pictl wait` waits for a run to end"
            );
            if let Some(failure) = pictl_view::chat::failure(answer) {
                bail!("that answer {failure}");
            }
            shown?;
        }
    }
    Ok(())
}

/// The last answer among the messages gets the key `outdated`.
fn as_json(messages: &[ChatMessage], is_outdated: bool) -> Vec<Value> {
    let mut all: Vec<Value> = messages.iter().map(|message| json!(message)).collect();
    let is_answer = |message: &ChatMessage| message.role == Speaker::Assistant && message.calls.is_empty();
    if let Some(index) = messages.iter().rposition(is_answer) {
        all[index]["outdated"] = json!(is_outdated);
    }
    all
}
