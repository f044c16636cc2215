//! Draws the model, in the terminal's own colours so that it suits any theme.

use anstyle::Style;
use pictl_protocol::counts::Counts;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::sessions::SavedSession;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Modifier, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph, Wrap};
use tui_input::Input;

use super::input::HELP;
use super::model::{List, Model, Tab};
use crate::view::sessions::Columns;
use crate::view::table::{self, Cell, Table};
use crate::view::{self, BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW};

/// With fewer lines than this, a preview shows only Pi's editor and footer.
const MIN_PREVIEW_LINES: u16 = 9;
const LIVE_KEYS: [(&str, &str); 6] =
    [("enter", "jump"), ("?", "help"), ("^R", "reply"), ("^X", "interrupt"), ("tab", "saved"), ("esc", "close")];
const SAVED_KEYS: [(&str, &str); 5] =
    [("enter", "resume"), ("?", "help"), ("^G", "all projects"), ("tab", "live"), ("esc", "close")];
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
        Tab::Saved => draw_saved(frame, model, body),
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
            let hint = if model.all_projects { "type to search all projects" } else { "type to search this folder" };
            draw_input(frame, Cell::new("› ", CYAN), &model.saved.filter, hint, typed);
            &SAVED_KEYS
        }
    };
    frame.render_widget(line(&key_hints(shown_keys, keys.width.into())), keys);
    if model.help {
        draw_help(frame);
    }
}

/// Those that do not fit are left out.
fn key_hints(keys: &[(&str, &str)], room: usize) -> Cell {
    let mut hints = Cell::default();
    for (key, action) in keys {
        let longer = hints.clone().and(key, BOLD).and(&format!(" {action}  "), DIM);
        // The last two spaces need no room.
        if longer.width() <= room + 2 {
            hints = longer;
        }
    }
    hints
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

fn draw_saved(frame: &mut Frame, model: &mut Model, area: Rect) {
    let [list, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(2)]).areas(area);
    let empty = match (model.saved.filter.value().is_empty(), model.all_projects) {
        (true, true) => "There are no saved sessions.",
        (true, false) => "This folder has no saved sessions. Press ^G for every project's.",
        (false, true) => "No saved session matches.",
        (false, false) => "No session of this folder matches. Press ^G to search every project.",
    };
    let table = view::sessions::table(
        &model.saved.rows,
        Columns { rank: false, id: false, folder: model.all_projects },
        model.now,
    );
    model.regions.rows = draw_list(frame, &mut model.saved, &table, empty, list);
    if let Some(SavedSession { snippet, first_message, .. }) = model.saved.current() {
        let said = Cell::new(snippet.as_ref().or(first_message.as_ref()).map_or("", String::as_str), DIM);
        frame.render_widget(Paragraph::new(line(&said)).wrap(Wrap { trim: true }), below);
    }
}

/// Returns where the rows are.
fn draw_list<T>(frame: &mut Frame, list: &mut List<T>, table: &Table, empty: &str, area: Rect) -> Rect {
    if list.rows.is_empty() {
        let said = match &list.failure {
            Some(cause) => Cell::new(&format!("No list: {cause}"), RED),
            None => Cell::new(if list.loaded { empty } else { "" }, DIM),
        };
        frame.render_widget(Paragraph::new(line(&said)).wrap(Wrap { trim: true }), area);
        return Rect::ZERO;
    }
    let [titles, rows] =
        Layout::vertical([Constraint::Length((area.height > 2).into()), Constraint::Fill(1)]).areas(area);
    let height = usize::from(rows.height);
    let selected = list.selected.min(list.rows.len() - 1);
    // The list scrolls just far enough to show the selection, and never past its end.
    list.scrolled = list.scrolled.max((selected + 1).saturating_sub(height)).min(selected);
    list.scrolled = list.scrolled.min(list.rows.len().saturating_sub(height));
    let widths = table.widths(Some(area.width.into()));
    frame.render_widget(line(&table::line(&table.titles(), &widths)), titles);
    for (at, area) in (list.scrolled..list.rows.len()).zip(rows.rows()) {
        let mut shown = line(&table::line(&table.rows[at], &widths));
        if at == list.selected {
            // The colours are dropped, because reversed each would be a patch of background.
            shown.spans.iter_mut().for_each(|span| span.style = (span.style.add_modifier & Modifier::BOLD).into());
            shown = shown.reversed();
        }
        frame.render_widget(shown, area);
    }
    rows
}

fn draw_input(frame: &mut Frame, prompt: Cell, input: &Input, hint: &str, area: Rect) {
    let [before, field] =
        Layout::horizontal([Constraint::Length(prompt.width() as u16), Constraint::Fill(1)]).areas(area);
    frame.render_widget(line(&prompt), before);
    let (shown, cursor) = view::input_line(input, field.width.into());
    frame.render_widget(if input.value().is_empty() { line(&Cell::new(hint, DIM)) } else { line(&shown) }, field);
    frame.set_cursor_position((field.x + cursor as u16, field.y));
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

fn panel() -> Block<'static> {
    Block::bordered().border_type(BorderType::Rounded).border_style(Modifier::DIM).padding(Padding::horizontal(1))
}

fn line(cell: &Cell) -> Line<'static> {
    // The border's dimness would otherwise show through a title.
    let span = |(text, style): (&str, Style)| {
        Span::styled(text.to_owned(), ratatui::style::Style::new().not_dim().patch(style))
    };
    cell.pieces().map(span).collect()
}
