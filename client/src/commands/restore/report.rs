//! Progress, results and the list of entries.

use std::io;

use anyhow::ensure;
use pictl_agents::about;
use pictl_protocol::methods::restore::Restorable;
use pictl_protocol::restore::Unfinished;
use pictl_protocol::text::sanitize;
use pictl_protocol::time::Timestamp;
use pictl_view::table::{Column, Table};
use pictl_view::{ACCENT, Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING, words};
use serde::Serialize;

use super::flags::{Decision, PlannedFlag};
use crate::daemon::tasks;
use crate::output::{self, say};

const HOW_TO_AGREE: &str =
    "To go on like this, type a prompt in its pane. Or quit it there, and start it as you did before; its entry stays.";

/// What became of an entry. Each has its place, its cause, or both.
#[derive(Serialize)]
#[serde(tag = "outcome", content = "detail", rename_all = "snake_case")]
pub enum Fate {
    Planned(String),
    Restored(String),
    Pending(String),
    /// The agent is running, and takes no turn until a person agrees.
    Held(String),
    Skipped(String),
    Failed(String),
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    entry: Restorable,
    #[serde(flatten)]
    outcome: Fate,
    flag_plan: Vec<PlannedFlag>,
}

pub struct Report {
    total: usize,
    json: bool,
    lines: Vec<Line>,
}

impl Report {
    pub fn new(total: usize, json: bool) -> Self {
        Self { total, json, lines: Vec::new() }
    }

    pub fn add(&mut self, entry: Restorable, outcome: Fate, flag_plan: Vec<PlannedFlag>) -> io::Result<()> {
        let (word, style, detail) = match &outcome {
            Fate::Planned(place) => ("would go", ACCENT, format!("to {place}")),
            Fate::Restored(place) => ("restored", SUCCESS, format!("in {place}")),
            Fate::Pending(place) => ("pending", WARNING, format!("in {place}; it may be asking a question")),
            Fate::Held(detail) => ("held", WARNING, detail.clone()),
            Fate::Skipped(cause) => ("skipped", WARNING, format!("because {cause}")),
            Fate::Failed(cause) => ("failed:", ERROR, cause.clone()),
        };
        if !self.json {
            let progress = format!("[{}/{}]", self.lines.len() + 1, self.total);
            say!(
                "{MUTED}{progress}{MUTED:#} {}: {style}{word}{style:#} {}",
                sanitize(&title(&entry)),
                sanitize(&detail)
            )?;
            let is_started = !matches!(outcome, Fate::Skipped(_) | Fate::Failed(_));
            let advice = matches!(outcome, Fate::Held(_)).then(|| HOW_TO_AGREE.into());
            for line in describe(&entry, &flag_plan).into_iter().chain(advice).filter(|_| is_started) {
                say!("      {}", sanitize(&line))?;
            }
        }
        self.lines.push(Line { entry, outcome, flag_plan });
        Ok(())
    }

    /// `left` is how many only `--all` would have brought back.
    pub fn finish(self, left: usize) -> anyhow::Result<()> {
        if self.json {
            output::print_json(&self.lines)?;
        } else if self.lines.is_empty() {
            say!("There is nothing to restore.")?;
        }
        if left > 0 {
            output::note(&format!("Left out {left}, closed on purpose or from Rex; --all brings those back too."));
        }
        let is_short = |line: &&Line| matches!(line.outcome, Fate::Failed(_) | Fate::Held(_));
        let short = self.lines.iter().filter(is_short).count();
        ensure!(short == 0, "{short} of {} could not be restored as they were; their entries stay", self.total);
        Ok(())
    }
}

/// What there is to say of an entry that is started, in lines that each follow its title.
pub fn describe(Restorable { entry, .. }: &Restorable, flags: &[PlannedFlag]) -> Vec<String> {
    let mut lines = describe_flags(flags);
    if let Some(wrapper) = entry.reach.as_ref().and_then(|reach| reach.wrappers.first()) {
        lines.push(format!("which ran under `{wrapper}`, and must come back under it"));
    }
    let Unfinished { running, queued, .. } = entry.unfinished.unwrap_or_default();
    // OpenCode 2's server may go on with it, so this promises nothing of the agent.
    lines.extend(running.then(|| "which was at work, and is not prompted to go on".into()));
    lines.extend((queued > 0).then(|| format!("which lost {}", words::count(queued.into(), "queued prompt"))));
    lines
}

/// One line for the flags that Pi is given, and one for each that it is not.
fn describe_flags(flags: &[PlannedFlag]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut lines = Vec::new();
    for flag in flags {
        let reason = match flag.decision {
            Decision::Keep => {
                kept.push(flag.text());
                continue;
            }
            Decision::Undecided => "it may start work, so it needs a yes, which `pictl restore` asks for on a terminal",
            Decision::DroppedByAnswer => "you said no to it",
            Decision::DroppedBySetting => "restore.drop_flags has it",
            Decision::Secret => "its value may be a secret, and was not stored",
            Decision::NotSafe => "it may start work or skip permissions",
        };
        lines.push(format!("without {}: {reason}", flag.text()));
    }
    if !kept.is_empty() {
        lines.insert(0, format!("with {}", kept.join(" ")));
    }
    lines
}

pub fn title(Restorable { entry, .. }: &Restorable) -> String {
    let folder = words::tilde(&entry.cwd);
    let place = if about(&entry.kind()).is_default { folder } else { format!("{} in {folder}", entry.kind()) };
    let name = tasks::around(&entry.cwd).map(|task| task.name).or_else(|| entry.name.clone());
    name.map_or_else(|| place.clone(), |name| format!("{name} ({place})"))
}

pub fn list(entries: &[Restorable], json: bool) -> io::Result<()> {
    if json {
        return output::print_json(entries);
    }
    if entries.is_empty() {
        return say!("There are no entries. An interactive agent makes one with its first prompt.");
    }
    let columns = vec![
        Column::whole("KEY", 9),
        Column::whole("STATE", 8),
        Column::whole("SAVED", 2),
        Column { title: "CONVERSATION", min_width: 20, importance: 7 },
        Column { title: "WHERE", min_width: 10, importance: 3 },
    ];
    let cells = |restorable @ Restorable { key, state, entry, .. }: &Restorable| {
        vec![
            Cell::new(&format!("{key:.8}"), MUTED),
            pictl_view::list::cells::restore_state(*state),
            Cell::new(&words::short_duration(Timestamp::now().since(entry.saved_at)), MUTED),
            Cell::new(&title(restorable), PLAIN),
            Cell::new(&entry.place_label().unwrap_or_default(), PLAIN),
        ]
    };
    output::print_table(&Table { columns, rows: entries.iter().map(cells).collect() })
}
