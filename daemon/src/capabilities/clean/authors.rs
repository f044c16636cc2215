//! Who wrote in a session that pi-subagents made: only the agent that delegated, or a person too.

use std::io;

use pictl_agents::pi::session_file::{Role, SessionFile, SessionLine};

/// Occurs in the task of a subagent that starts from a copy of its parent's conversation.
const TASK_MARKER: &str = "You are a delegated subagent";
const MARKER_WITHIN_CHARS: usize = 1024 * 1024;
/// How the messages begin that only a delegating agent sends after the task.
const FOLLOW_UPS: [&str; 4] = [
    "Mid-run steering",
    "Queued follow-up from the parent orchestrator",
    "Task: You are reviving a previous subagent conversation",
    "You ended without calling `structured_output`",
];
/// Old releases began theirs so too. A person might, so these never decide that a session is deleted.
const OLD_FOLLOW_UPS: [&str; 3] = ["Task:", "<file ", "<attachment"];

/// Where the subagent's own part of a session begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    FirstMessage,
    /// What is before the marked task is a copy of the parent's conversation.
    MarkedTask,
}

/// A person's own fork may have inherited the task, but then has a person's message after it.
pub(super) fn ends_with_delegated_task(file: &SessionFile) -> io::Result<bool> {
    let mut delegated = false;
    let visit = |entry: SessionLine, said: String| {
        if entry.role == Role::User {
            let is_human = !is_follow_up(&entry, &said, &[&FOLLOW_UPS[..], &OLD_FOLLOW_UPS].concat());
            delegated = said.contains(TASK_MARKER) || delegated && !is_human;
        }
        None::<()>
    };
    file.find_entry(0, MARKER_WITHIN_CHARS, visit)?;
    Ok(delegated)
}

/// Whether the session has a message, a `!command` or a name that the delegating agent did not give it.
pub(super) fn has_a_persons_work(file: &SessionFile, start: Start) -> io::Result<bool> {
    let mut has_task = false;
    let mut has_work_before_task = false;
    // pi-subagents names a session just before each of its own prompts.
    let mut awaits_prompt = false;
    let visit = |entry: SessionLine, said: String| {
        let is_marked = entry.role == Role::User && said.contains(TASK_MARKER);
        let is_task = entry.role == Role::User && !has_task && (start == Start::FirstMessage || is_marked);
        let is_persons = match entry.role {
            Role::User => !is_task && !is_marked && !is_follow_up(&entry, &said, &FOLLOW_UPS),
            Role::Name | Role::Assistant => awaits_prompt,
            _ => entry.is_users_command,
        };
        awaits_prompt = entry.role == Role::Name || awaits_prompt && entry.role != Role::User;
        has_task |= is_task;
        has_work_before_task |= is_persons;
        (is_persons && has_task).then_some(())
    };
    let has_work_after_task = file.find_entry(0, MARKER_WITHIN_CHARS, visit)?.is_some();
    Ok(has_work_after_task || awaits_prompt || has_work_before_task && !has_task)
}

fn is_follow_up(entry: &SessionLine, said: &str, starts: &[&str]) -> bool {
    let said = said.trim_start();
    !entry.has_image && (said.is_empty() || starts.iter().any(|start| said.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// `name`, `reply` and `!` stand for such entries, and any other text for a user's message.
    fn has_work(start: Start, entries: &[&str]) -> bool {
        let message = |role: &str, text: &str| json!({"type": "message", "message": {"role": role, "content": text}});
        let line = |entry: &&str| match *entry {
            "name" => json!({"type": "session_info", "name": "scout: look"}),
            "reply" => message("assistant", "done"),
            "!" => message("bashExecution", "ls"),
            text => message("user", text),
        };
        let content: String = entries.iter().map(|entry| format!("{}\n", line(entry))).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        has_a_persons_work(&SessionFile::open(&crate::blocking::Disk::unwatched(), file.path()).unwrap(), start)
            .unwrap()
    }

    #[test]
    fn what_follows_a_run_is_a_persons_unless_the_delegating_agent_sent_it() {
        let run = ["name", "Task: look", "reply"];
        let revived = ["name", "Task: You are reviving a previous subagent conversation.", "reply"];
        for rest in [&[][..], &["Mid-run steering from the parent", "reply"], &revived] {
            assert!(!has_work(Start::FirstMessage, &[&run, rest].concat()), "{rest:?}");
        }
        let renamed_then_revived = [&["name"][..], &revived].concat();
        for rest in [&["go on"][..], &["Task: mine"], &["<file name=a>"], &["name"], &["!"], &renamed_then_revived] {
            assert!(has_work(Start::FirstMessage, &[&run, rest].concat()), "{rest:?}");
        }
    }

    #[test]
    fn a_fork_counts_from_its_task_and_without_one_is_a_persons() {
        let fork = ["inherited", "reply", "name", "name", "Task: You are a delegated subagent", "reply"];
        assert!(!has_work(Start::MarkedTask, &fork));
        assert!(has_work(Start::MarkedTask, &[&fork[..], &["go on"]].concat()));
        assert!(has_work(Start::MarkedTask, &["my own", "reply"]));
    }
}
