//! Draws the Live tab.

use pictl_protocol::config::keys::ListCommand;
use pictl_protocol::question::QuestionKind;
use pictl_protocol::time::Timestamp;
use pictl_view::keys::Keymap;
use pictl_view::list::{self, ListStyle, cells};
use pictl_view::question::ANSWER_IN_PANE;
use pictl_view::{ACCENT, Cell, WARNING, question};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::preview::RowPreview;
use super::{Form, LiveTab, Mode};
use crate::answering::Answering;
use crate::caller;
use crate::screen::pager::{self, Page};
use crate::screen::widgets::{
    Hints, draw_editor, draw_input, draw_no_rows, editor_height, gutter, highlighted, hints, line, prompt,
};

/// The preview, with its title, is never shorter than this unless the list would have no room.
const MIN_PREVIEW_HEIGHT: u16 = 9;
const MIN_LIST_HEIGHT: u16 = 3;
/// Below this, there is a preview only when one is asked for.
const MIN_HEIGHT_FOR_PREVIEW: u16 = 8;

impl LiveTab {
    /// The keys for the last line of the screen, while a question is being answered.
    pub fn answer_keys(&self) -> Option<Hints> {
        Some(hints(match &self.mode {
            Mode::Filter => return None,
            Mode::AwaitingQuestion => &[("esc", "back")],
            Mode::Answer(answering) if answering.question.kind == QuestionKind::Custom => {
                &[("esc", "back"), ("^X^X", "send Esc"), ("⇧↑↓", "scroll")]
            }
            Mode::Answer(answering) if answering.question.options.is_empty() => {
                &[("enter", "answer"), ("esc", "back"), ("^X^X", "cancel it"), ("^J", "new line"), ("^G", "$EDITOR")]
            }
            Mode::Answer(_) => &[("enter", "answer"), ("esc", "back"), ("^X^X", "cancel it"), ("⇧↑↓", "scroll")],
        }))
    }

    /// How many lines of the screen's `area` [`Self::draw_input`] needs.
    pub fn input_height(&self, area: Rect) -> u16 {
        self.answering()
            .map_or(1, |open| editor_height(&self.answer_label(area), &open.editor, area.width, area.height / 3))
    }

    pub fn draw_input(&self, frame: &mut Frame, area: Rect) {
        let Some(Answering { editor, question, .. }) = self.answering() else {
            return draw_input(frame, Cell::new("› ", ACCENT), &self.list.filter, "type to filter", area);
        };
        let cursor = draw_editor(frame, &self.answer_label(area), editor, question::hint(question), area);
        frame.set_cursor_position(cursor);
    }

    /// Unless it `may_preview`, the list has all of `area`.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        now: Timestamp,
        may_preview: bool,
        keymap: &Keymap<ListCommand>,
    ) {
        let style = ListStyle {
            own: caller::own_rows(&self.caller, &self.list.rows),
            now,
            shows_ids: false,
            shows_cost: self.shows_cost,
            is_grouped: self.arrangement.grouped && self.list.filter.value().is_empty(),
            room: Some(usize::from(area.width).saturating_sub(gutter(self.list.is_marked("")).width())),
        };
        let lines = style.row_of_each_line(&self.list.rows);
        let preview_lines = self.preview_lines(area.width.into());
        let lines_per_row = lines.iter().filter(|&&row| row == Some(0)).count();
        let list_height = self.list_height(area.height, lines.len(), lines_per_row, preview_lines.len());
        let list_height = if may_preview { list_height } else { area.height };
        let [list, below] = Layout::vertical([Constraint::Length(list_height), Constraint::Fill(1)]).areas(area);

        self.scroll_to_selection(&lines, list.height.into());
        let on_screen = self.list.scrolled..self.list.scrolled + usize::from(list.height);
        let lines = style.lines_among(&self.list.rows, &lines, on_screen);
        self.rows_area = list;
        self.rows_by_line = lines.iter().map(|line| line.row).collect();
        for (shown, area) in lines.into_iter().zip(list.rows()) {
            let is_selected = shown.row == Some(self.list.selected);
            let id = shown.row.map_or("", |at| self.list.rows[at].id.as_str());
            let text = gutter(self.list.is_marked(id)).join(shown.text);
            frame.render_widget(if is_selected { highlighted(&text) } else { line(&text) }, area);
        }

        self.preview_area = Rect::ZERO;
        let Some(row) = self.list.current().cloned() else {
            return draw_no_rows(frame, &self.list, &self.text_for_no_rows(keymap), area);
        };
        if below.is_empty() {
            return;
        }
        // An empty line sets the preview apart, where it costs nothing.
        let is_roomy = below.height > MIN_PREVIEW_HEIGHT + 2 && self.answering().is_none() && !self.is_full_screen;
        let [_, below] = Layout::vertical([Constraint::Length(is_roomy.into()), Constraint::Fill(1)]).areas(below);
        self.preview_area = pager::below_rule(below);
        let (mut page, mut note) = (Page::default(), Cell::default());
        if let Some(preview) = self.preview.as_mut().filter(|preview| preview.is_of(&row)) {
            page = preview.page(preview_lines, self.preview_area.height);
            note = preview_note(preview, &page);
        }
        page.draw(frame, &cells::facts(&row), &note, below);
    }

    fn preview_lines(&self, width: usize) -> Vec<Line<'static>> {
        let preview = self.preview.as_ref().filter(|preview| self.list.current().is_some_and(|row| preview.is_of(row)));
        preview.map(|preview| preview.lines(width, self.answering())).unwrap_or_default()
    }

    fn answer_label(&self, area: Rect) -> Cell {
        prompt(&format!("answer {}", self.list.current().map(|row| cells::name(row)).unwrap_or_default()), area)
    }

    fn list_height(&self, height: u16, list_lines: usize, lines_per_row: usize, preview_lines: usize) -> u16 {
        let as_height = |lines: usize| u16::try_from(lines).unwrap_or(u16::MAX);
        if self.is_full_screen {
            return 0;
        }
        let is_asked_for = self.is_answering();
        if !is_asked_for && (self.form != Form::Dashboard || height < MIN_HEIGHT_FOR_PREVIEW) {
            return height;
        }
        // It goes by all rows, so that the preview keeps still while they are filtered.
        let wanted = as_height(list_lines.max(self.live_list.instances.len() * lines_per_row));
        let most = height.saturating_sub(MIN_PREVIEW_HEIGHT).min(height * 3 / 5).max(MIN_LIST_HEIGHT);
        let usual = wanted.min(most);
        if !is_asked_for {
            return usual;
        }
        // What the user has asked to see takes all the room that it needs.
        usual.min(height.saturating_sub(as_height(preview_lines + 1))).max(as_height(lines_per_row))
    }

    /// The list scrolls just far enough to show the selection and its heading, and never past its end.
    fn scroll_to_selection(&mut self, rows_by_line: &[Option<usize>], height: usize) {
        let is_selected = |row: &Option<usize>| *row == Some(self.list.selected);
        let first = rows_by_line.iter().position(is_selected).unwrap_or(0);
        let last = rows_by_line.iter().rposition(is_selected).unwrap_or(0);
        let heading = first.checked_sub(1).filter(|&above| rows_by_line[above].is_none());
        let scrolled = self.list.scrolled.min(heading.unwrap_or(first)).max((last + 1).saturating_sub(height));
        self.list.scrolled = scrolled.min(rows_by_line.len().saturating_sub(height));
    }

    fn text_for_no_rows(&self, keymap: &Keymap<ListCommand>) -> String {
        let hides_rows = !self.live_list.instances.is_empty();
        let has_advice = !hides_rows && self.form == Form::Dashboard;
        let [new, tab] = [ListCommand::New, ListCommand::NextTab].map(|command| keymap.sign(command));
        let advice = has_advice.then(|| format!(" Press {new} to start one, or {tab} for the saved sessions."));
        list::why_empty(hides_rows).to_owned() + &advice.unwrap_or_default()
    }
}

fn preview_note(preview: &RowPreview, page: &Page) -> Cell {
    match preview.question() {
        Some(question) if question.kind == QuestionKind::InPane => Cell::new(&format!(" {ANSWER_IN_PANE}"), WARNING),
        Some(_) if page.below > 0 => Cell::new(&page.more().text(), WARNING),
        _ => page.more(),
    }
}
