//! Draws what is around the open tab, in the terminal's own colours so that it suits any theme.

use pictl_protocol::counts::{Badge, Counts};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph};

use super::live::Form;
use super::model::{Model, Tab};
use super::widgets::{key_hints, line, panel, wrap};
use crate::output::table::Cell;
use crate::output::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW};

const MAX_NOTE_LINES: usize = 3;
const MAX_PROBLEMS: usize = 2;
const HELP_WIDTH: u16 = 64;
const HELP: [(&str, &str); 18] = [
    ("type", "filter the Pis, or search the saved sessions"),
    ("↑ ↓", "move; so do ^P, ^N, the wheel and a click"),
    ("enter", "jump or resume"),
    ("^R", "answer its question, or else send it a prompt"),
    ("+ ^A", "start another Pi beside it, or in a worktree"),
    ("^D", "show or hide its diff"),
    ("^E", "rename it"),
    ("^Q", "close it, and perhaps remove its worktree"),
    ("^O", "go to the next that needs you"),
    ("⇧↑ ⇧↓", "scroll the preview; so does the wheel"),
    ("^X", "interrupt"),
    ("^T", "mark as read or unread"),
    ("^S", "mute or unmute"),
    ("^G", "group by repository; on Saved, all projects"),
    ("^L", "sort by urgency again"),
    ("tab", "switch between live Pis and saved sessions"),
    ("esc ^C", "leave"),
    ("marks", "? asks  ✗ failed  ● unread  ▸ working  ✓ done"),
];

pub fn draw(frame: &mut Frame, model: &mut Model) {
    let area = frame.area().inner(Margin::new(u16::from(frame.area().width >= 70), 0));
    let notes = notes(model, area.width.into());
    let gap = u16::from(area.height >= 28);
    let [tabs, _, typed, _, body, noted, keys] =
        Layout::vertical([1, gap, 1, gap].map(Constraint::Length).into_iter().chain([
            Constraint::Fill(1),
            Constraint::Length(notes.len() as u16),
            Constraint::Length(1),
        ]))
        .areas(area);

    draw_tabs(frame, model, tabs);
    let shown_keys = match model.tab {
        Tab::Live => {
            model.live.draw(frame, body, model.now);
            model.live.draw_input(frame, typed);
            model.live.keys()
        }
        Tab::Saved => {
            model.saved.draw(frame, body, model.now);
            model.saved.draw_search(frame, typed);
            model.saved.keys().into()
        }
    };
    frame.render_widget(Paragraph::new(notes), noted);
    frame.render_widget(line(&key_hints(&shown_keys, keys.width.into())), keys);
    if model.shows_help {
        draw_help(frame);
    }
}

fn draw_tabs(frame: &mut Frame, model: &mut Model, area: Rect) {
    let mut rows = model.live.live_list.sorted();
    // A parent's row speaks for its agents.
    rows.retain(|row| row.parent.is_none());
    let saved_title = if model.live.form == Form::Dashboard { " Saved " } else { "" };
    let titles = [(Tab::Live, format!(" Live {} ", rows.len())), (Tab::Saved, saved_title.into())];
    let widths = titles.each_ref().map(|(_, title)| Constraint::Length(title.len() as u16));
    let [live, saved, rest] = Layout::horizontal([widths[0], widths[1], Constraint::Fill(1)]).areas(area);
    model.tab_areas = [live, saved];
    for ((tab, title), area) in titles.into_iter().zip(model.tab_areas) {
        frame.render_widget(if tab == model.tab { title.bold().reversed() } else { title.dim() }, area);
    }
    frame.render_widget(line(&summary(Counts::of(&rows), rest.width.into())).right_aligned(), rest);
}

/// The counts, with words where there is room. That also tells what the marks mean.
fn summary(counts: Counts, room: usize) -> Cell {
    let with_words = |has_words: bool| {
        counts.badges().fold(Cell::default(), |cell, (badge, count)| {
            let (word, style) = match badge {
                Badge::Dialog => ("asking", YELLOW),
                Badge::Error => ("failed", RED),
                Badge::Result => ("unread", GREEN),
                Badge::Running => ("working", CYAN),
            };
            let label = if has_words { format!(" {count} {word}") } else { count.to_string() };
            cell.and(&format!("  {}", badge.sign()), style).and(&label, DIM)
        })
    };
    Some(with_words(true)).filter(|cell| cell.width() <= room).unwrap_or_else(|| with_words(false).cut_to(room))
}

fn draw_help(frame: &mut Frame) {
    let lines = HELP.map(|(key, action)| line(&Cell::new(&format!("{key:8}"), BOLD).and(action, PLAIN)));
    let width = HELP_WIDTH.min(frame.area().width);
    let lines: Vec<_> = lines.iter().flat_map(|line| wrap(line, width.saturating_sub(4).into())).collect();
    let area = frame.area().centered(Constraint::Length(width), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(panel().title(" Keys ")), area);
}

fn notes(model: &Model, width: usize) -> Vec<Line<'static>> {
    let Some(notice) = &model.live.notice else {
        let problems = model.live.live_list.problems.iter().take(MAX_PROBLEMS);
        return problems.map(|problem| line(&Cell::new(&problem.message, YELLOW).cut_to(width))).collect();
    };
    let text = notice.as_ref().map_or_else(|failure| Cell::new(failure, RED), |done| Cell::new(done, GREEN));
    wrap(&line(&text), width).into_iter().take(MAX_NOTE_LINES).collect()
}
