//! Draws the Tasks tab.

use pictl_view::{ACCENT, Cell, MUTED};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};

use super::TasksTab;
use crate::screen::pager;
use crate::screen::widgets::{draw_input, draw_no_rows, draw_rows, gutter, line, wrap_item};

/// With fewer lines than this, there is no preview.
const MIN_HEIGHT_FOR_PREVIEW: u16 = 10;

impl TasksTab {
    pub fn draw_filter(&self, frame: &mut Frame, area: Rect) {
        draw_input(frame, Cell::new("› ", ACCENT), &self.list.filter, "type to filter", area);
    }

    /// Unless it `may_preview`, the list has all of `area`.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, may_preview: bool) {
        let lead = gutter(self.list.is_marked(""));
        let room = usize::from(area.width).saturating_sub(lead.width());
        self.width = area.width;
        if std::mem::replace(&mut self.room, room) != room {
            self.arrange();
        }
        (self.rows_area, self.preview_area) = (Rect::ZERO, Rect::ZERO);
        let Some(row) = self.list.current() else {
            if self.list.loaded {
                return draw_no_rows(frame, &self.list, &self.empty, area);
            }
            return frame.render_widget(line(&Cell::new("Loading…", MUTED)), area);
        };
        let facts = Cell::from(&row.facts);
        let list_height = if may_preview { self.list_height(area.height) } else { area.height };
        let [list, below] = Layout::vertical([Constraint::Length(list_height), Constraint::Fill(1)]).areas(area);
        let marks: Vec<_> = self.list.rows.iter().map(|row| self.list.is_marked(row.task.work.id.as_str())).collect();
        let titles = lead.join(self.titles.clone());
        self.rows_area =
            draw_rows(frame, &mut self.list, &titles, |at, row| gutter(marks[at]).join((&row.line).into()), list);
        if below.is_empty() {
            return;
        }
        self.preview_area = pager::below_rule(below);
        let lines = self.content().into_iter().flat_map(|content| &content.lines);
        let lines = lines.flat_map(|pieces| wrap_item(&line(&pieces.into()), area.width.into())).collect();
        let page = self.pager.page(lines, self.preview_area.height);
        let more = page.more();
        page.draw(frame, &facts, &more, below);
    }

    /// It goes by all tasks, so that the preview keeps still while they are filtered.
    fn list_height(&self, height: u16) -> u16 {
        let with_titles_and_gap = u16::try_from(self.all.tasks.len() + 2).unwrap_or(u16::MAX);
        match self.is_full_screen {
            true => 0,
            false if height < MIN_HEIGHT_FOR_PREVIEW => height,
            false => with_titles_and_gap.min(height * 3 / 5),
        }
    }
}
