//! Giving what keeps a task from landing to the agent that wrote it.

use std::sync::Arc;

use anyhow::{bail, ensure};
use pictl_git::landing::Obstacle;
use pictl_git::some_of;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::SendMessage;
use pictl_protocol::text::{sanitize_lines, shell_line, shell_word};

use super::progress;
use crate::daemon::Daemon;
use crate::daemon::receipt::{check_answered, wait_until_final};
use crate::output;

const MAX_OUTPUT_LINES: usize = 80;

/// Returns when that very run has ended. Only git can say whether it has helped.
pub fn ask_agent(daemon: &mut Daemon, agents: &[Arc<Instance>], task: &str, obstacle: &Obstacle) -> anyhow::Result<()> {
    ensure!(agents.len() < 2, "several agents are on it, so close all but the one that is to fix that");
    // Started from here, it would lack the flags that restricted it.
    let [agent] = agents else { bail!("it has no agent to fix that; run `pictl resume {}` first", shell_word(task)) };
    progress(task, &format!("{obstacle}; asking its {} to fix that", agent.agent));
    let receipt =
        daemon.call(&SendMessage { target: (&agent.id).into(), text: prompt(obstacle), ..SendMessage::default() })?;
    let receipt = wait_until_final(daemon, receipt, None, false)?;
    // It may end with a question.
    let answer = receipt.answer.iter().flat_map(|answer| answer.text.lines());
    answer.for_each(|line| output::note(&format!("  {}", line.replace('\t', "    "))));
    check_answered(&receipt)
}

fn prompt(obstacle: &Obstacle) -> String {
    let task = match obstacle {
        Obstacle::Uncommitted(files) => format!(
            "These files are not committed: {}. Commit what belongs to your work, and remove only what you made and is not needed.",
            some_of(files)
        ),
        Obstacle::Unfinished(operation) => {
            format!("A {operation} is still under way. Resolve what is left, and finish it.")
        }
        Obstacle::Conflict { base, files, left_out } => {
            let rebase = match left_out {
                Some(commit) => shell_line(&["git", "rebase", "--onto", base, commit]),
                None => shell_line(&["git", "rebase", base]),
            };
            format!(
                "It conflicts with {base} in {}. Run `{rebase}`, resolve each conflict so that both sides' changes work, and finish the rebase.",
                some_of(files)
            )
        }
        Obstacle::Check { command, output } => format!(
            "It is up to date with its base, and the check `{command}` fails. Fix the cause, and commit that. The check's output ends:\n\n{}\n",
            end_of(output)
        ),
    };
    format!("Your branch cannot land yet. {task}\nDo not push, and change no other branch.")
}

/// The error for an obstacle that stays. A dashboard has no flags, and has shown none of the check's output.
pub fn explain(obstacle: &Obstacle, fixes: u32, is_for_dashboard: bool) -> String {
    let fix = if is_for_dashboard { "`f`" } else { "--fix" };
    let advice = match obstacle {
        _ if fixes > 0 => "its agent has tried twice to fix that".into(),
        Obstacle::Uncommitted(_) => format!("commit that, or have its agent do so with {fix}"),
        Obstacle::Conflict { .. } => format!("nothing was changed, and with {fix} its agent resolves that"),
        _ => format!("nothing has landed, and with {fix} its agent gets the output"),
    };
    match obstacle {
        Obstacle::Check { output, .. } if is_for_dashboard => format!("{obstacle}; {advice}\n{}", end_of(output)),
        _ => format!("{obstacle}; {advice}"),
    }
}

/// Its last lines, indented and without colours.
fn end_of(output: &str) -> String {
    let plain = sanitize_lines(&anstream::adapter::strip_str(output).to_string());
    let lines: Vec<_> = plain.lines().map(|line| format!("    {line}")).collect();
    lines[lines.len().saturating_sub(MAX_OUTPUT_LINES)..].join("\n")
}
