//! The options that the tmux plugin shows: the server's counts, long and short, and each pane's mark.

use std::collections::HashMap;

use pictl_protocol::counts::Counts;
use pictl_protocol::ids::PaneId;
use pictl_view::badges::{self, Badge};

use crate::format::{Answer, Format};
use crate::{Cause, Error, Server};

const STATUS_OPTION: &str = "@pictl_status";
const SHORT_STATUS_OPTION: &str = "@pictl_short_status";
const MARK_OPTION: &str = "@pictl_mark";

const STATUS: Format<2> = Format { tag: "S", fields: [STATUS_OPTION, SHORT_STATUS_OPTION] };
const MARK: Format<2> = Format { tag: "M", fields: ["pane_id", MARK_OPTION] };

/// tmux refuses a command line over 16 kB.
const MAX_COMMANDS_A_CALL: usize = 100;

/// The values of those options on one server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShownOptions {
    pub status: String,
    pub short_status: String,
    pub marks: HashMap<PaneId, String>,
}

/// A pane's mark, in tmux's styles.
pub fn mark(badge: Badge) -> String {
    styled(badge, "")
}

/// Each badge with its count, in tmux's styles.
pub fn counts(counts: Counts) -> String {
    badges_and(counts, badges::restore_reminder(counts))
}

/// As [`counts`], with a sign in place of the words about restoring.
pub fn short_counts(counts: Counts) -> String {
    badges_and(counts, (counts.interrupted > 0).then(|| format!("↻{}", counts.interrupted)))
}

fn badges_and(counts: Counts, reminder: Option<String>) -> String {
    let reminder = reminder.map(|words| format!("#[fg=black,bg=magenta] {words} #[default]"));
    badges::present(counts).map(|(badge, count)| styled(badge, &count.to_string())).chain(reminder).collect()
}

/// A badge has its own background, so that it can be read on any status line.
fn styled(badge: Badge, count: &str) -> String {
    let colour = match badge {
        Badge::Dialog => "yellow",
        Badge::Error => "red",
        Badge::Result => "green",
        Badge::Running => "cyan",
    };
    format!("#[fg=black,bg={colour}] {}{count} #[default]", badge.sign())
}

impl Server {
    /// What the server shows now, or `None` if it has not loaded the plugin.
    pub fn shown_options(&self) -> Result<Option<ShownOptions>, Error> {
        if !self.has_plugin()? {
            return Ok(None);
        }
        let output = self.run(&[&["display-message", "-p", &STATUS.text()], &["list-panes", "-aF", &MARK.text()]])?;
        let parse = || {
            let answer = Answer::parse(&output)?;
            let [status, short_status] = answer.entries(&STATUS)?.pop()?;
            let marked = answer.entries(&MARK)?.into_iter().filter(|[_, mark]| !mark.is_empty());
            let marks = marked.map(|[pane, mark]| (pane.into(), mark.into())).collect();
            Some(ShownOptions { status: status.into(), short_status: short_status.into(), marks })
        };
        parse().map(Some).ok_or_else(|| self.error(Cause::Unreadable))
    }

    /// Sets only the options that differ, because every write redraws the status line.
    pub fn update_options(&self, shown: &ShownOptions, wanted: &ShownOptions) -> Result<(), Error> {
        let mut commands: Vec<Vec<&str>> = Vec::new();
        for (pane, mark) in &wanted.marks {
            if shown.marks.get(pane) != Some(mark) {
                commands.push(vec!["set", "-pq", "-t", pane.as_str(), MARK_OPTION, mark]);
            }
        }
        for pane in shown.marks.keys() {
            if !wanted.marks.contains_key(pane) {
                commands.push(vec!["set", "-pqu", "-t", pane.as_str(), MARK_OPTION]);
            }
        }
        if wanted.status != shown.status {
            commands.push(vec!["set", "-g", STATUS_OPTION, &wanted.status]);
        }
        if wanted.short_status != shown.short_status {
            commands.push(vec!["set", "-g", SHORT_STATUS_OPTION, &wanted.short_status]);
        }
        for batch in commands.chunks(MAX_COMMANDS_A_CALL) {
            self.run(&batch.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
