//! Starting an agent in a tmux pane, by typing one line at its shell's prompt.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{bail, ensure};
use pictl_agents::reach::callers_sandbox;
use pictl_os::process;
use pictl_protocol::ids::Pid;
use pictl_protocol::instance::Instance;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::shell_line;
use pictl_tmux::{PaneDetails, Server};

use super::channel::{Channel, Stage};
use super::prompt::shell_at_prompt;
use super::script::{self, Language};
use super::{Sandbox, Start};
use crate::clock::Stopwatch;
use crate::output;

/// A person may have to find the pane and answer a question there.
const SHELL_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// A pane that has shown the same for this long may be asking something.
const STILL_FOR: Duration = Duration::from_secs(3);
/// tmux may not yet have read what a program wrote as it ended.
const LAST_WORDS_DELAY: Duration = Duration::from_millis(100);
const MAX_SHOWN_LINES: usize = 40;

/// Says something to the user while a start waits.
pub type Tell<'a> = &'a dyn Fn(&str);

pub fn tell_on_stderr(note: &str) {
    output::note(&format!("pictl: {note}"));
}

pub struct PaneStart<'a> {
    server: &'a Server,
    pane: &'a PaneDetails,
    tell: Tell<'a>,
    start: Start,
    channel: Channel,
    stage: Stage,
    /// The pane's last line, since when it has shown that, and whether the user has been told of it.
    last_line: (String, Stopwatch, bool),
}

impl<'a> PaneStart<'a> {
    /// Also returns what the user should know afterwards. `tell` is only for what the start is waiting on.
    pub fn new(
        mut start: Start,
        server: &'a Server,
        pane: &'a PaneDetails,
        tell: Tell<'a>,
    ) -> anyhow::Result<(Self, Vec<String>)> {
        // The pane is outside the caller's sandbox, and what the caller typed would not be.
        if let Some(own) = callers_sandbox() {
            let name = start.checks.agent.name();
            let refusal =
                format!("the agent that asked for this is in a sandbox, and your shell's `{name}` leads into none");
            start.keep_within(&own.limits);
            start.checks.sandbox.get_or_insert(Sandbox { wrappers: own.wrappers, limits: own.limits, refusal });
        }
        let notes = start.avoid_resuming_others()?;
        let last_line = (String::new(), Stopwatch::start(), false);
        Ok((Self { server, pane, tell, start, channel: Channel::open()?, stage: Stage::NotBegun, last_line }, notes))
    }

    /// Returns true once the shell runs the agent, and false as soon as `is_wanted` does.
    pub fn run(&mut self, mut is_wanted: impl FnMut(&Stage) -> anyhow::Result<bool>) -> anyhow::Result<bool> {
        let (mut is_sent, mut has_told_of_setup) = (false, false);
        let mut waiting = Stopwatch::start();
        loop {
            let before = self.stage.clone();
            let has_ended = self.has_ended();
            if self.stage != before {
                waiting = Stopwatch::start();
            }
            let name = self.start.checks.agent.kind();
            match &self.stage {
                Stage::Running(_) => return Ok(true),
                Stage::Refused(reason) => bail!("{reason}"),
                Stage::SettingUp(_) if has_ended => bail!(self.with_last_words("the set-up command failed")),
                Stage::Ended if matches!(before, Stage::SettingUp(_)) => {
                    bail!(self.with_last_words("the set-up command failed"))
                }
                _ if has_ended => bail!(self.with_last_words(&format!("the pane's shell did not start {name}"))),
                stage if !is_wanted(stage)? => return Ok(false),
                Stage::SettingUp(_) if !has_told_of_setup && waiting.elapsed() > STILL_FOR => {
                    has_told_of_setup = true;
                    let PaneDetails { session, window_index, .. } = self.pane;
                    (self.tell)(&format!("waiting for the set-up command, in window {session}:{window_index}"));
                }
                Stage::SettingUp(_) => self.check_time(&waiting, SETUP_TIMEOUT, "the set-up command did not end")?,
                Stage::Asking if !is_sent => is_sent = self.channel.send(&self.start).map(|()| true)?,
                _ => {
                    is_sent = is_sent || self.type_if_at_prompt()?;
                    self.check_time(&waiting, SHELL_TIMEOUT, &format!("the pane's shell did not start {name}"))?;
                    self.tell_if_asking(&waiting, !is_sent)?;
                }
            }
            waiting.pause();
        }
    }

    /// Whether the script, or the agent that it started, is over.
    pub fn has_ended(&mut self) -> bool {
        // This is read first: a process that has ended reports nothing more.
        let is_gone = process::find(self.pid().unwrap_or(self.pane.pid)).is_none();
        let before = self.stage.clone();
        self.stage = self.channel.stage().unwrap_or(before.clone());
        self.stage == Stage::Ended || is_gone && self.stage == before
    }

    pub fn has(&self, row: &Instance) -> bool {
        row.tmux.as_ref().is_some_and(|at| at.pane == self.pane.id && at.socket == self.server.socket())
    }

    /// The process that runs the script, or has become the agent.
    pub fn pid(&self) -> Option<Pid> {
        match self.stage {
            Stage::Preparing(pid) | Stage::SettingUp(pid) | Stage::Running(pid) => Some(pid),
            _ => None,
        }
    }

    /// Fails, with what the pane shows, once `waiting` has passed `timeout`. `delay` says what was wrong.
    pub fn check_time(&self, waiting: &Stopwatch, timeout: Duration, delay: &str) -> anyhow::Result<()> {
        let gave_up = || self.with_last_words(&format!("gave up after {} seconds: {delay}", timeout.as_secs()));
        ensure!(waiting.elapsed() <= timeout, Error::new(ErrorKind::Timeout, gave_up()));
        Ok(())
    }

    /// Tells the user, once, of a line on which the pane has come to rest.
    pub fn tell_if_asking(&mut self, waiting: &Stopwatch, may_type_by_hand: bool) -> anyhow::Result<()> {
        if waiting.elapsed() < STILL_FOR / 3 {
            return Ok(());
        }
        let line = self.lines_since_typed(&self.server.text_before_cursor(&self.pane.id).unwrap_or_default()).pop();
        let (last, since, is_told) = &mut self.last_line;
        if line.as_deref().unwrap_or_default() != last {
            self.last_line = (line.unwrap_or_default(), Stopwatch::start(), false);
        } else if !*is_told && !last.is_empty() && since.elapsed() > STILL_FOR {
            *is_told = true;
            let PaneDetails { id, session, window_index, .. } = self.pane;
            let waits = format!("the start waits in window {session}:{window_index}, which shows: {last}");
            // A dashboard or an editor shows nothing of this command until it has ended.
            let _ = self.server.show_message(&format!("pictl: {waits}"), true);
            let attach = shell_line(&self.server.attach_argv(&pictl_tmux::Entrance::Session(id.to_string())));
            (self.tell)(&waits);
            (self.tell)(&format!(
                "if that is a question, answer it there, and the start goes on. To get there: {attach}"
            ));
            if may_type_by_hand {
                let shell = std::env::var("SHELL").unwrap_or_default();
                let line = self.line_for(shell.rsplit('/').next().unwrap_or_default())?;
                (self.tell)(&format!("if that is your shell's prompt, type there:{line}"));
            }
        }
        Ok(())
    }

    /// `heading`, and under it the last lines that the pane shows.
    pub fn with_last_words(&self, heading: &str) -> String {
        sleep(LAST_WORDS_DELAY);
        let mut lines = self.lines_since_typed(&self.server.capture_with_history(&self.pane.id).unwrap_or_default());
        lines.pop_if(|_| shell_at_prompt(self.server, self.pane).is_some());
        if lines.is_empty() {
            return heading.into();
        }
        let shown = &lines[lines.len().saturating_sub(MAX_SHOWN_LINES)..];
        format!("{heading}. Its pane showed:\n  {}", shown.join("\n  "))
    }

    fn lines_since_typed(&self, text: &str) -> Vec<String> {
        let file = self.channel.path().file_name().unwrap_or_default().to_string_lossy();
        let after = text.rsplit_once(&*file).map_or(text, |(_, rest)| rest.split_once('\n').unwrap_or_default().1);
        after.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(String::from).collect()
    }

    fn type_if_at_prompt(&self) -> anyhow::Result<bool> {
        let Some(shell) = shell_at_prompt(self.server, self.pane) else { return Ok(false) };
        self.channel.send(&self.start)?;
        self.server.type_line(&self.pane.id, &self.line_for(&shell.name)?)?;
        Ok(true)
    }

    /// The leading space keeps the line out of the history, and the subshell keeps the variables out of the pane.
    fn line_for(&self, shell: &str) -> anyhow::Result<String> {
        let file = self.channel.path().to_string_lossy();
        Ok(match Language::of(shell) {
            Some(Language::Fish) => format!(" {}", Language::Fish.evaluate(&script::step(&["script", &file])?)),
            Some(language) => format!(" ( {} )", language.evaluate(&script::step(&["script", &file])?)),
            None => format!(" {}", script::step(&["through-sh", &file])?),
        })
    }
}
