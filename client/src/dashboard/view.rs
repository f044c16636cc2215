//! Draws the model, in the terminal's own colours so that it suits any theme.

use pictl_protocol::counts::Counts;
use pictl_protocol::instance::{Attention, Instance};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use ratatui::widgets::{Clear, Paragraph, Wrap};

use super::input::HELP;
use super::model::{Model, Tab};
use super::widgets::{draw_input, draw_list, key_hints, line, panel};
use crate::view::table::Cell;
use crate::view::{self, BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW};

/// With fewer lines than this, a preview shows only Pi's editor and footer.
const MIN_PREVIEW_LINES: u16 = 9;
const LIVE_KEYS: [(&str, &str); 6] =
    [("enter", "jump"), ("?", "help"), ("^R", "reply"), ("^X", "interrupt"), ("tab", "saved"), ("esc", "close")];
const REPLY_KEYS: [(&str, &str); 2] = [("enter", "send"), ("esc", "cancel")];

pub fn draw(frame: &mut Frame, model: &mut Model) {
    let area = frame.area().inner(Margin::new(u16::from(frame.area().width >= 70), 0));
    let notes = notes(model).wrap(Wrap { trim: true });
    let notes_height = model.notice.as_ref().map_or(model.live_list.problems.len().min(2), |notice| {
        notice.as_ref().unwrap_or_else(|failure| failure).len().div_ceil(area.width.max(1).into()).min(3)
    });
    let gap = u16::from(area.height >= 20);
    let [tabs, _, typed, _, body, noted, keys] =
        Layout::vertical([1, gap, 1, gap].map(Constraint::Length).into_iter().chain([
            Constraint::Fill(1),
            Constraint::Length(notes_height as u16),
            Constraint::Length(1),
        ]))
        .areas(area);

    draw_tabs(frame, model, tabs);
    match model.tab {
        Tab::Live => draw_live(frame, model, body),
        Tab::Saved => model.saved.draw(frame, body, model.now),
    }
    frame.render_widget(notes, noted);
    let shown_keys: &[_] = match (&model.reply, model.tab) {
        (Some((row, text)), _) => {
            let to = row.name.as_ref().or(row.project.as_ref()).map_or("Pi", String::as_str);
            draw_input(frame, Cell::new(&format!("to {to}"), YELLOW).cut_to(24).and(" › ", YELLOW), text, "", typed);
            &REPLY_KEYS
        }
        (None, Tab::Live) => {
            draw_input(frame, Cell::new("› ", CYAN), &model.live.filter, "type to filter", typed);
            &LIVE_KEYS
        }
        (None, Tab::Saved) => {
            model.saved.draw_search(frame, typed);
            model.saved.keys()
        }
    };
    frame.render_widget(line(&key_hints(shown_keys, keys.width.into())), keys);
    if model.help {
        draw_help(frame);
    }
}

fn draw_tabs(frame: &mut Frame, model: &mut Model, area: Rect) {
    let titles = [(Tab::Live, format!(" Live {} ", model.live_list.instances.len())), (Tab::Saved, " Saved ".into())];
    let widths = titles.each_ref().map(|(_, title)| Constraint::Length(title.len() as u16));
    let [live, saved, rest] = Layout::horizontal([widths[0], widths[1], Constraint::Fill(1)]).areas(area);
    model.regions.tabs = [live, saved];
    for ((tab, title), area) in titles.into_iter().zip(model.regions.tabs) {
        frame.render_widget(if tab == model.tab { title.bold().reversed() } else { title.dim() }, area);
    }
    let counts = Counts::of(&model.live_list.sorted());
    let summary = Cell::new(&counts.plain(), if counts.dialogs > 0 { YELLOW } else { DIM });
    frame.render_widget(line(&summary.cut_to(rest.width.into())).right_aligned(), rest);
}

fn draw_live(frame: &mut Frame, model: &mut Model, area: Rect) {
    // The height goes by all rows, so that the preview keeps still while they are filtered.
    let wanted = u16::try_from(model.live_list.instances.len().max(2) + 1).unwrap_or(u16::MAX);
    let list_height = wanted.min(area.height.div_ceil(2));
    let list_height =
        if area.height - list_height < MIN_PREVIEW_LINES { area.height.saturating_sub(1) } else { list_height };
    let [list, below] = Layout::vertical([Constraint::Length(list_height), Constraint::Fill(1)]).areas(area);
    let empty = match model.live_list.instances.is_empty() {
        true => "No Pi is running. Start `pi`, or press tab for the saved sessions.",
        false => "No live Pi matches.",
    };
    let table = view::instances::table_for(&model.live.rows, &model.caller, model.now);
    model.regions.rows = draw_list(frame, &mut model.live, &table, empty, list);
    model.regions.preview = Rect::ZERO;
    let Some(row) = model.live.current() else { return };
    let detail = detail(row).cut_to(usize::from(below.width).saturating_sub(4));
    if below.height < MIN_PREVIEW_LINES {
        return frame.render_widget(line(&detail), below);
    }
    let frame_around = panel().title(line(&Cell::new(" ", PLAIN).join(detail).and(" ", PLAIN)));
    let inside = frame_around.inner(below);
    model.regions.preview = inside;
    frame.render_widget(frame_around, below);
    match model.preview.as_ref().filter(|(id, _)| *id == row.id).map(|(_, screen)| screen) {
        _ if row.tmux.is_none() => frame.render_widget("It is in no tmux pane.".dim(), inside),
        Some(Ok(screen)) => frame.render_widget(end_of(screen, inside.height.into()), inside),
        Some(Err(cause)) => frame.render_widget(line(&Cell::new(cause, DIM)), inside),
        None => {}
    }
}

fn draw_help(frame: &mut Frame) {
    let lines = HELP.map(|(key, action)| line(&Cell::new(&format!("{key:11}"), BOLD).and(action, PLAIN)));
    let area = frame.area().centered(Constraint::Length(66), Constraint::Length(HELP.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines.to_vec()).block(panel().title(" Keys ")), area);
}

fn notes(model: &Model) -> Paragraph<'static> {
    let problems = model.live_list.problems.iter().map(|problem| Cell::new(&problem.message, YELLOW));
    let cells: Vec<Cell> = match &model.notice {
        Some(Ok(done)) => vec![Cell::new(done, GREEN)],
        Some(Err(failure)) => vec![Cell::new(failure, RED)],
        None => problems.collect(),
    };
    Paragraph::new(cells.iter().map(line).collect::<Vec<_>>())
}

/// What the table has no room for.
fn detail(row: &Instance) -> Cell {
    let doing = match (row.attention, &row.tools[..]) {
        (Some(Attention::Dialog), _) => Some("needs your answer".into()),
        (_, []) => None,
        (_, tools) => Some(format!("running {}", tools.join(", "))),
    };
    let context = row.context.and_then(|context| context.percent).map(|percent| format!("{percent:.0}% context"));
    let cost = row.cost.filter(|cost| *cost > 0.0).map(|cost| format!("${cost:.2}"));
    let facts = [context, cost, row.model.clone(), row.cwd.as_deref().map(view::tilde)];
    let lead = doing.map(|doing| Cell::new(&doing, view::instances::status_style(row)).and(" · ", DIM));
    lead.unwrap_or_default().and(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "), PLAIN)
}

/// The last lines that have something on them, without runs of empty ones.
fn end_of(screen: &Text<'static>, height: usize) -> Text<'static> {
    let is_blank = |line: &Line| line.spans.iter().all(|span| span.content.trim().is_empty());
    let mut lines: Vec<_> = screen.lines.iter().rev().skip_while(|line| is_blank(line)).collect();
    lines.dedup_by(|a, b| is_blank(a) && is_blank(b));
    lines.into_iter().take(height).rev().cloned().collect()
}
