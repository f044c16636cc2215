//! What the tabs are drawn with.

use pictl_view::table::{self, Table};
use pictl_view::{ACCENT, BOLD, Cell, ERROR, MUTED, WARNING};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::{Modifier, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph, Wrap};
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use super::list::List;
use crate::output;
use crate::terminal::editor::Editor;

const MAX_PROMPT_WIDTH: u16 = 28;
/// Where a label leaves less than this, a text of several lines goes below it.
const MIN_EDITOR_WIDTH: u16 = 30;

/// Keys, each with a word or two for what it does.
pub type Hints = Vec<(String, String)>;

pub fn hints(keys: &[(&str, &str)]) -> Hints {
    keys.iter().map(|&(key, action)| (key.into(), action.into())).collect()
}

/// The keys that do not fit are left out.
pub fn key_hints(keys: &[(String, String)], room: usize) -> Cell {
    let mut hints = Cell::default();
    for (key, action) in keys {
        let longer = hints.clone().and(key, BOLD).and(&format!(" {action}  "), MUTED);
        // The last two spaces need no room.
        if longer.width() <= room + 2 {
            hints = longer;
        }
    }
    hints
}

/// Returns where the rows are.
pub fn draw_list<T>(frame: &mut Frame, list: &mut List<T>, table: &Table, empty: &str, area: Rect) -> Rect {
    if list.rows.is_empty() {
        draw_no_rows(frame, list, empty, area);
        return Rect::ZERO;
    }
    let widths = table.widths(Some(area.width.into()));
    draw_rows(frame, list, &table::line(&table.titles(), &widths), |at, _| table::line(&table.rows[at], &widths), area)
}

/// Draws a list that has rows, each as the `text` of its index and itself. Returns where they are.
pub fn draw_rows<T>(
    frame: &mut Frame,
    list: &mut List<T>,
    titles: &Cell,
    text: impl Fn(usize, &T) -> Cell,
    area: Rect,
) -> Rect {
    let [titles_area, rows] =
        Layout::vertical([Constraint::Length((area.height > 2 && !titles.is_empty()).into()), Constraint::Fill(1)])
            .areas(area);
    let height = usize::from(rows.height);
    let selected = list.selected.min(list.rows.len() - 1);
    // The list scrolls just far enough to show the selection, and never past its end.
    list.scrolled = list.scrolled.max((selected + 1).saturating_sub(height)).min(selected);
    list.scrolled = list.scrolled.min(list.rows.len().saturating_sub(height));
    frame.render_widget(line(titles), titles_area);
    for (at, area) in (list.scrolled..list.rows.len()).zip(rows.rows()) {
        let text = text(at, &list.rows[at]);
        frame.render_widget(if at == list.selected { highlighted(&text) } else { line(&text) }, area);
    }
    rows
}

/// Says why a list is empty. `empty` is for one that simply has no rows.
pub fn draw_no_rows<T>(frame: &mut Frame, list: &List<T>, empty: &str, area: Rect) {
    let said = match &list.failure {
        Some(cause) => Cell::new(&format!("No list: {cause}"), ERROR),
        None => Cell::new(if list.loaded { empty } else { "" }, MUTED),
    };
    frame.render_widget(Paragraph::new(line(&said)).wrap(Wrap { trim: true }), area);
}

/// The selected row. Its colours are dropped, because reversed each would be a patch of background.
pub fn highlighted(cell: &Cell) -> Line<'static> {
    let mut shown = line(cell);
    for span in &mut shown.spans {
        span.style = (span.style.add_modifier & Modifier::BOLD).into();
    }
    shown.reversed()
}

/// Breaks a line after spaces where it can. Nothing but the spaces at its very end is dropped.
pub fn wrap(line: &Line, width: usize) -> Vec<Line<'static>> {
    let mut graphemes: Vec<_> = line.styled_graphemes(ratatui::style::Style::new()).collect();
    while graphemes.pop_if(|last| last.symbol == " ").is_some() {}
    let mut lines = Vec::new();
    let mut rest = &graphemes[..];
    while !rest.is_empty() || lines.is_empty() {
        let mut used = 0;
        let overflow = rest.iter().position(|grapheme| {
            used += grapheme.symbol.width();
            used > width
        });
        let after_last_space = |end: usize| Some(rest[..end].iter().rposition(|grapheme| grapheme.symbol == " ")? + 1);
        let end = overflow.map_or(rest.len(), |end| after_last_space(end).unwrap_or(end.max(1)));
        let runs = rest[..end].chunk_by(|a, b| a.style == b.style);
        lines.push(
            runs.map(|run| Span::styled(run.iter().map(|one| one.symbol).collect::<String>(), run[0].style)).collect(),
        );
        rest = &rest[end..];
    }
    lines
}

/// As [`wrap`], but what follows the first line begins under its text, past any indent, bullet or number.
pub fn wrap_item(whole: &Line, width: usize) -> Vec<Line<'static>> {
    let text = whole.to_string();
    let unindented = text.trim_start_matches([' ', '│']);
    let is_marker =
        |word: &str| word == "•" || word.strip_suffix('.').is_some_and(|number| number.parse::<u16>().is_ok());
    let item = unindented.split_once(' ').filter(|(first, _)| is_marker(first)).map_or(unindented, |(_, rest)| rest);
    let indent = text[..text.len() - item.len()].chars().count();
    if indent == 0 || indent > width / 2 || text.width() <= width {
        return wrap(whole, width);
    }
    let graphemes = || {
        whole.styled_graphemes(ratatui::style::Style::new()).map(|one| Span::styled(one.symbol.to_owned(), one.style))
    };
    let mut lines = wrap(&graphemes().skip(indent).collect(), width - indent);
    for (at, line) in lines.iter_mut().enumerate() {
        let lead = graphemes().take(indent).map(|one| if at == 0 || one.content == "│" { one } else { " ".into() });
        line.spans.splice(..0, lead);
    }
    lines
}

/// What comes before a line that is asked for, in `area`.
pub fn prompt(label: &str, area: Rect) -> Cell {
    Cell::new(label, WARNING).cut_to(MAX_PROMPT_WIDTH.min(area.width / 2).into()).and(" › ", WARNING)
}

pub fn draw_input(frame: &mut Frame, prompt: Cell, input: &Input, hint: &str, area: Rect) {
    let [before, field] =
        Layout::horizontal([Constraint::Length(prompt.width() as u16), Constraint::Fill(1)]).areas(area);
    frame.render_widget(line(&prompt), before);
    let (shown, cursor) = output::input_line(input, field.width.into());
    frame.render_widget(if input.value().is_empty() { line(&Cell::new(hint, MUTED)) } else { line(&shown) }, field);
    frame.set_cursor_position((field.x + cursor as u16, field.y));
}

/// The lines that [`draw_editor`] needs, if the text itself may have `most`.
pub fn editor_height(label: &Cell, editor: &Editor, width: u16, most: u16) -> u16 {
    let beside = width.saturating_sub(label.width() as u16);
    match editor.height(beside, most) {
        2.. if beside < MIN_EDITOR_WIDTH => 1 + editor.height(width, most),
        height => height,
    }
}

/// Returns where the cursor is.
pub fn draw_editor(frame: &mut Frame, label: &Cell, editor: &Editor, hint: &str, area: Rect) -> Position {
    let [before, beside] =
        Layout::horizontal([Constraint::Length(label.width() as u16), Constraint::Fill(1)]).areas(area);
    let is_below = area.height > 1 && beside.width < MIN_EDITOR_WIDTH;
    frame.render_widget(line(label), before);
    let hint = Cell::new(hint, MUTED).cut_to(beside.width.into()).text();
    editor.render(frame.buffer_mut(), &hint, if is_below { super::pager::below_rule(area) } else { beside })
}

/// What comes before each row of a list, while any of them is marked.
pub fn gutter(is_marked: Option<bool>) -> Cell {
    Cell::new(is_marked.map_or("", |is_marked| if is_marked { "◆ " } else { "  " }), ACCENT)
}

pub fn panel() -> Block<'static> {
    Block::bordered().border_type(BorderType::Rounded).border_style(Modifier::DIM).padding(Padding::horizontal(1))
}

pub fn line(cell: &Cell) -> Line<'static> {
    // The border's dimness would otherwise show through a title.
    let span = |(text, style): (&str, pictl_view::Style)| {
        Span::styled(text.to_owned(), ratatui::style::Style::new().not_dim().patch(style.on_terminal()))
    };
    cell.pieces().map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_goes_on_under_its_text() {
        let wrapped = |text: &str| wrap_item(&text.into(), 14).iter().map(Line::to_string).collect::<Vec<_>>();
        assert_eq!(wrapped("  • one two three"), ["  • one two ", "    three"]);
        assert_eq!(wrapped("│ 1. one two three"), ["│ 1. one two ", "│    three"]);
        assert_eq!(wrapped("v1. one two three"), ["v1. one two ", "three"]);
    }
}
