//! Draws the Saved tab.

use pictl_protocol::methods::sessions::SavedSession;
use pictl_protocol::time::Timestamp;
use pictl_view::{ACCENT, Cell, MUTED, PLAIN, STOPPED, WARNING};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Paragraph, Wrap};

use super::SavedTab;
use crate::output;
use crate::output::sessions::Columns;
use crate::screen::widgets::{draw_input, draw_list, line, panel, wrap};

/// With fewer lines than this, the list has them all.
const MIN_HEIGHT_FOR_PREVIEW: u16 = 10;
const MIN_LIST_HEIGHT: u16 = 4;
const MAX_STATUS_LINES: usize = 3;

impl SavedTab {
    pub fn draw_search(&self, frame: &mut Frame, area: Rect) {
        let scope = if self.all_projects { "all projects" } else { self.own_scope() };
        draw_input(frame, Cell::new("› ", ACCENT), &self.list.filter, &format!("type to search {scope}"), area);
    }

    /// `scope_key` is the key for every project's sessions.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, now: Timestamp, scope_key: &str) {
        let starting = self.starting.as_ref().map(|agent| format!("Starting {agent} in a new window…"));
        let status = starting.or_else(|| self.problems.first().cloned());
        let status = status.map(|text| wrap(&line(&Cell::new(&text, WARNING)), area.width.into())).unwrap_or_default();
        let status_height = Constraint::Length(status.len().min(MAX_STATUS_LINES) as u16);
        let [area, status_area] = Layout::vertical([Constraint::Fill(1), status_height]).areas(area);
        frame.render_widget(Paragraph::new(status), status_area);
        let [list, below] =
            Layout::vertical([Constraint::Length(self.list_height(area.height)), Constraint::Fill(1)]).areas(area);
        let columns = Columns { rank: false, id: false, folder: self.all_projects };
        let mut table = output::sessions::table(&self.list.rows, columns, now);
        output::sessions::add_branches(&mut table, self.list.rows.iter().map(|session| self.branch_of(session)));
        let empty = self.text_for_no_rows(scope_key);
        self.rows_area = draw_list(frame, &mut self.list, &table, &empty, list);
        self.preview_area = Rect::ZERO;
        // While a search is on its way nothing is selected, and the last preview stays.
        let previewed = self.list.rows.iter().find(|row| self.preview.as_ref().is_some_and(|shown| shown.is_of(row)));
        let Some(session) = self.list.current().or(previewed).cloned() else { return };
        if area.height >= MIN_HEIGHT_FOR_PREVIEW {
            self.draw_preview(frame, &session, below);
        } else {
            let said = session.snippet.or(session.first_message).unwrap_or_default();
            frame.render_widget(Paragraph::new(line(&Cell::new(&said, MUTED))).wrap(Wrap { trim: true }), below);
        }
    }

    /// The list does not shrink during a search, so that the preview keeps still.
    fn list_height(&self, height: u16) -> u16 {
        if height < MIN_HEIGHT_FOR_PREVIEW {
            return height.saturating_sub(2);
        }
        let wanted = u16::try_from(self.most_rows + 1).unwrap_or(u16::MAX);
        wanted.max(MIN_LIST_HEIGHT).min(height / 2)
    }

    fn draw_preview(&mut self, frame: &mut Frame, session: &SavedSession, area: Rect) {
        let room = usize::from(area.width).saturating_sub(4);
        let mut border = panel().title(line(&padded(self.place(session, room))));
        let inside = border.inner(area);
        let found_height = u16::from(session.snippet.is_some());
        let [found, conversation] =
            Layout::vertical([Constraint::Length(found_height), Constraint::Fill(1)]).areas(inside);
        let snippet = Cell::new("found ", ACCENT).and(session.snippet.as_deref().unwrap_or_default(), MUTED);
        frame.render_widget(line(&snippet.cut_to(inside.width.into())), found);
        if let Some(preview) = self.preview.as_mut().filter(|preview| preview.is_of(session)) {
            let lines = preview.visible_lines(conversation.width.into(), conversation.height.into());
            frame.render_widget(Paragraph::new(lines), conversation);
            if preview.scrolled_back > 0 {
                let below = Cell::new(&format!("↓ {} more", preview.scrolled_back), MUTED);
                border = border.title_bottom(line(&padded(below)).right_aligned());
            }
        }
        frame.render_widget(border, area);
        self.preview_area = area;
    }

    /// The session's folder and branch. A long path loses its start, which says the least.
    fn place(&self, session: &SavedSession, room: usize) -> Cell {
        let is_gone = self.folder_of(session).is_some_and(|folder| folder.is_gone);
        let mut after = Cell::new(if is_gone { " (gone)" } else { "" }, WARNING);
        if let Some(branch) = self.branch_of(session) {
            after = after.and(" · ", MUTED).and(branch, STOPPED);
        }
        let folder = pictl_view::words::tilde(session.cwd.as_ref().unwrap_or(&session.path));
        let end = output::tail(&folder, room.saturating_sub(after.width() + 1).max(room / 2));
        let ellipsis = if end.len() < folder.len() { "…" } else { "" };
        Cell::new(ellipsis, MUTED).and(end, PLAIN).join(after).cut_to(room)
    }

    fn own_scope(&self) -> &'static str {
        if self.related_folders().is_empty() { "this folder" } else { "this repository" }
    }

    fn text_for_no_rows(&self, key: &str) -> String {
        let scope = self.own_scope();
        match (self.list.filter.value().is_empty(), self.all_projects) {
            (true, true) => "There are no saved sessions.".into(),
            (true, false) => format!("There are no saved sessions of {scope}. Press {key} for every project's."),
            (false, true) => "No saved session matches.".into(),
            (false, false) => format!("No session of {scope} matches. Press {key} to search every project."),
        }
    }
}

fn padded(title: Cell) -> Cell {
    Cell::new(" ", PLAIN).join(title).and(" ", PLAIN)
}
