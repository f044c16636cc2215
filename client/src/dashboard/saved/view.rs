//! Draws the Saved tab.

use pictl_protocol::methods::sessions::SavedSession;
use pictl_protocol::time::Timestamp;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Paragraph, Wrap};

use super::SavedTab;
use crate::dashboard::widgets::{draw_input, draw_list, line};
use crate::view::sessions::Columns;
use crate::view::table::Cell;
use crate::view::{self, CYAN, DIM};

impl SavedTab {
    /// For the last line of the screen.
    pub fn keys(&self) -> &'static [(&'static str, &'static str)] {
        &[("enter", "resume"), ("?", "help"), ("^G", "all projects"), ("tab", "live"), ("esc", "close")]
    }

    pub fn draw_search(&self, frame: &mut Frame, area: Rect) {
        let hint = if self.all_projects { "type to search all projects" } else { "type to search this folder" };
        draw_input(frame, Cell::new("› ", CYAN), &self.list.filter, hint, area);
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, now: Timestamp) {
        let [list, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(2)]).areas(area);
        let empty = match (self.is_unfiltered(), self.all_projects) {
            (true, true) => "There are no saved sessions.",
            (true, false) => "This folder has no saved sessions. Press ^G for every project's.",
            (false, true) => "No saved session matches.",
            (false, false) => "No session of this folder matches. Press ^G to search every project.",
        };
        let columns = Columns { rank: false, id: false, folder: self.all_projects };
        let table = view::sessions::table(&self.list.rows, columns, now);
        self.rows_area = draw_list(frame, &mut self.list, &table, empty, list);
        if let Some(SavedSession { snippet, first_message, .. }) = self.list.current() {
            let said = Cell::new(snippet.as_ref().or(first_message.as_ref()).map_or("", String::as_str), DIM);
            frame.render_widget(Paragraph::new(line(&said)).wrap(Wrap { trim: true }), below);
        }
    }
}
