//! Tells a shell that is at its prompt from one that is starting, is busy, or is asking a question.
//!
//! No shell says so itself. Its processes, its terminal's mode, its open files and its screen must all agree.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use pictl_agents::is_agent;
use pictl_os::process::{self, Process, Table};
use pictl_os::shell::Shell;
use pictl_os::terminal;
use pictl_protocol::ids::Pid;
use pictl_tmux::{PaneDetails, Server};
use rustix::process::getpgid;

/// A start-up file, and what it sources, has a name that ends in one of these.
const SCRIPT_ENDINGS: [&str; 7] = [".fish", ".zsh", ".sh", "shrc", "profile", "zlogin", "zshenv"];
/// A line editor is on before its prompt or question is drawn, so an empty line must stay empty for this long.
const EMPTY_FOR: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

pub fn is_at_prompt(server: &Server, pane: &PaneDetails) -> bool {
    shell_at_prompt(server, pane).is_some()
}

/// The shell that a typed line would reach as a command. A start-up file may have started it in place of the pane's.
pub(super) fn shell_at_prompt(server: &Server, pane: &PaneDetails) -> Option<Shell> {
    let began = Instant::now();
    loop {
        let is_settled = began.elapsed() > EMPTY_FOR;
        let (shell, prompt) = look_for_prompt(server, pane)?;
        if is_settled || !prompt.is_empty() {
            return Some(shell);
        }
        sleep(BETWEEN_LOOKS);
    }
}

/// A shell that seems to be at its prompt at this moment, and the last line of that prompt.
fn look_for_prompt(server: &Server, pane: &PaneDetails) -> Option<(Shell, String)> {
    let shell = Shell::of(process::foreground_group(pane.pid)?).filter(|shell| shell.is_interactive)?;
    let is_dash = is_dash(shell.pid);
    if !is_dash && !terminal::has_line_editor(Path::new(&pane.tty)) {
        return None;
    }
    let shown = server.text_before_cursor(&pane.id).ok()?;
    let prompt = shown.rsplit('\n').next()?.trim();
    // Only bash and zsh leave the terminal as it is until they are about to read a line.
    let has_begun_reading = !prompt.is_empty() || matches!(shell.name.as_str(), "bash" | "zsh");
    let runs_nothing =
        || Table::read().is_ok_and(|table| table.children(shell.pid).all(|child| is_helper(&child, shell.pid, pane)));
    let is_ready = has_begun_reading && !is_question(prompt) && !runs_script(shell.pid, is_dash) && runs_nothing();
    is_ready.then(|| (shell, prompt.into()))
}

/// dash, which is `sh` on Debian, has no line editor.
fn is_dash(pid: Pid) -> bool {
    process::executable(pid).and_then(|link| link.canonicalize().ok()).is_some_and(|program| program.ends_with("dash"))
}

/// zsh, fish and dash keep a start-up file open while they run it. dash opens no other file.
fn runs_script(pid: Pid, is_dash: bool) -> bool {
    process::open_files(pid).iter().any(|path| {
        let has_ending = SCRIPT_ENDINGS.iter().any(|ending| path.to_string_lossy().ends_with(ending));
        (is_dash || has_ending) && path.is_file()
    })
}

/// A prompt may keep a helper, such as gitstatusd. That is no suspended job, no agent, and reads no keys.
fn is_helper(child: &Process, shell: Pid, pane: &PaneDetails) -> bool {
    let group = process::raw_pid(child.pid).and_then(|pid| getpgid(Some(pid)).ok());
    let reads_keyboard = group == process::raw_pid(shell) && process::has_terminal_input(child.pid, &pane.tty);
    !child.suspended && !is_agent(child.program) && !reads_keyboard
}

/// bash's `read -e` uses the prompt's own line editor, and differs only in its words.
fn is_question(line: &str) -> bool {
    let line = line.to_lowercase();
    let names_a_place = line.contains(['@', '~', '/']);
    let has_choices = ["y/n", "yes/no"].iter().any(|choices| line.contains(choices));
    has_choices
        || line.ends_with('?')
        || line == "read>"
        || !names_a_place && (line.ends_with(':') || line.contains("? "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_told_from_a_prompt() {
        for line in ["Update now? [Y/n]", "Load ~/.env?", "Your name:", "read>", "Which profile? (work)"] {
            assert!(is_question(line), "{line}");
        }
        for line in ["", "$", "me@box:~/shop$", "➜  shop git:(main) ✗", "me@box:~:", "~/shop main ?2 ❯", "❯"] {
            assert!(!is_question(line), "{line}");
        }
    }
}
