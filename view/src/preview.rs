//! What is shown of the selected row: its question, the end of its conversation, its pane, or its diff.

use pictl_agents::about;
use pictl_protocol::agent::Verb;
use pictl_protocol::conversation::{ChatMessage, Speaker};
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::{Diff, GetDiff, GetQuestion, Preview, ReadChat, Target};
use pictl_protocol::methods::views::{GetPreviewView, PreviewView};
use pictl_protocol::question::{Question, QuestionKind};
use pictl_protocol::rpc::Error;
use pictl_protocol::status::{Reason, Status};

use crate::{ACCENT, BOLD, Calls, Cell, ERROR, MUTED, PLAIN, SUCCESS, WARNING, chat, diff_files, question};

pub(crate) const MESSAGES: u32 = 12;
const USUAL_WIDTH: u16 = 76;
/// More would make each redraw slow.
const DIFF_BYTES: usize = 128 * 1024;
const DIFF_FILES: usize = 2000;
/// Neither a pane's output nor a custom dialog's drawing raises an event, so they are read again.
const BUSY_REFRESH_MS: u64 = 1000;
pub const IDLE_REFRESH_MS: u64 = 5000;

pub async fn read(
    daemon: &dyn Calls,
    GetPreviewView { id, diff, width }: GetPreviewView,
) -> Result<PreviewView, Error> {
    let row = daemon.row(&id).await?;
    let target = (&id).into();
    if diff {
        return of_diff(daemon.call(diff_request(target)).await?);
    }
    let is_asking = row.attention == Some(Attention::Dialog);
    let mut around_pane = of_lines(Vec::new());
    if is_asking
        && let Some(question) = daemon.call(GetQuestion { target: (&id).into(), width, whole_name: false }).await?
    {
        if is_described(&row, &question) || row.tmux.is_none() {
            return Ok(of_question(question));
        }
        let lines = question::asker(&question).into_iter().chain(question::text(&question)).collect();
        around_pane = PreviewView { hint: question::hint(&question).into(), ..of_lines(lines) };
    }
    let preview = if !is_asking && can_be_read(&row) {
        of_chat_within(&daemon.call(ReadChat { target, last: Some(MESSAGES) }).await?.messages, width)
    } else {
        let pane = daemon.call(Preview { target, plain: false }).await?;
        PreviewView { screen: Some(pane.screen), shows_result: true, ..around_pane }
    };
    Ok(if row.status == Status::Running { PreviewView { refresh_ms: BUSY_REFRESH_MS, ..preview } } else { preview })
}

/// Of a question that its agent cannot describe, the pane shows more.
fn is_described(row: &Instance, question: &Question) -> bool {
    question.kind != QuestionKind::InPane || row.question.is_some() && about(&row.agent).has_extension
}

fn can_be_read(row: &Instance) -> bool {
    row.can.contains(&Verb::Read) && row.status != Status::Unknown && row.reason != Some(Reason::Suspended)
}

pub fn of_question(question: Question) -> PreviewView {
    let text = if question.screen.is_some() { Vec::new() } else { question::text(&question) };
    PreviewView {
        screen: question.screen.clone(),
        hint: question::hint(&question).into(),
        starts_at_top: true,
        refresh_ms: if question.screen.is_some() { BUSY_REFRESH_MS } else { IDLE_REFRESH_MS },
        question: Some(question.clone()),
        ..of_lines([question::context(&question), text].concat())
    }
}

/// For a front end that has not said how wide it is.
pub fn of_chat(messages: &[ChatMessage]) -> PreviewView {
    of_chat_within(messages, None)
}

fn of_chat_within(messages: &[ChatMessage], width: Option<u16>) -> PreviewView {
    let (mut lines, mut answer_line) = (Vec::new(), None);
    for message in messages {
        if message.role == Speaker::Assistant && message.calls.is_empty() {
            answer_line = Some(lines.len());
        }
        let mut own = chat::rendered(message, width.unwrap_or(USUAL_WIDTH).into());
        while own.ends_with(&[Cell::default(), Cell::default()]) {
            own.pop();
        }
        lines.extend(own.into_iter().skip_while(is_blank));
    }
    lines.pop_if(|line| is_blank(line));
    let answer_line = answer_line.filter(|at| *at < lines.len());
    lines.extend(messages.is_empty().then(|| Cell::new("Nothing has been said yet.", MUTED)));
    PreviewView { shows_result: true, answer_line, ..of_lines(lines) }
}

pub fn of_failure(cause: &str) -> PreviewView {
    of_lines(Cell::lines("", cause, MUTED))
}

pub(crate) fn diff_request(target: Target) -> GetDiff {
    GetDiff { target, by_file: true, max_bytes: Some(DIFF_BYTES), ..GetDiff::default() }
}

pub(crate) fn of_diff(diff: Diff) -> Result<PreviewView, Error> {
    let mut lines: Vec<_> = diff.notes.iter().map(|note| Cell::new(note, WARNING)).collect();
    let is_cut = diff.truncated;
    let files = diff_files::of(diff)?;
    lines.extend(files.is_empty().then(|| Cell::new("It has changed nothing.", MUTED)));
    for file in files.iter().take(DIFF_FILES) {
        lines.push(Cell::new(&file.path, BOLD).and("  ", PLAIN).join(diff_files::summary(file)));
        for line in file.hunks.iter().flat_map(|hunks| hunks.lines()) {
            let style = match line.chars().next() {
                Some('@') => ACCENT,
                Some('+') => SUCCESS,
                Some('-') => ERROR,
                _ => PLAIN,
            };
            lines.extend(Cell::lines("", line, style));
        }
    }
    if is_cut || files.len() > DIFF_FILES || files.iter().any(|file| file.hunks.is_none()) {
        lines.push(Cell::new("`pictl review` has what is folded or left out here.", MUTED));
    }
    Ok(PreviewView { starts_at_top: true, ..of_lines(lines) })
}

fn of_lines(lines: Vec<Cell>) -> PreviewView {
    let lines = lines.into_iter().map(Into::into).collect();
    PreviewView { lines, refresh_ms: IDLE_REFRESH_MS, ..PreviewView::default() }
}

fn is_blank(line: &Cell) -> bool {
    line.text().trim().is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_answers_are_rendered_and_the_last_one_is_whole_from_its_line() {
        let long = format!("\n# Plan\n{}\n\n", "- step\n".repeat(5000));
        let said = [
            (Speaker::User, "**a**"),
            (Speaker::Assistant, "**b**"),
            (Speaker::Assistant, long.as_str()),
            (Speaker::User, "go"),
        ];
        let messages = said.map(|(role, text)| ChatMessage::saying(role, text.into()));
        let preview = of_chat(&messages);
        let lines: Vec<_> = preview.lines.iter().map(|line| Cell::from(line).text()).collect();
        assert_eq!(lines[..6], ["> **a**", "", "b", "", "Plan", "• step"]);
        assert_eq!(lines[5004..], ["• step", "", "> go"]);
        assert_eq!((preview.answer_line, of_chat(&messages[..1]).answer_line), (Some(4), None));
        assert_eq!(chat::lines(&messages[1])[0].text(), "**b**", "as `pictl read` and `attach` print it");
    }
}
