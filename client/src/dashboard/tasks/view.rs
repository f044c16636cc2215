//! Draws the Tasks tab.

use pictl_protocol::methods::actions::Offer;
use pictl_view::{ACCENT, Cell, MUTED};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};

use super::TasksTab;
use crate::screen::pager;
use crate::screen::widgets::{Hints, draw_input, draw_no_rows, draw_rows, hints, key_sign, line, wrap};

/// With fewer lines than this, there is a preview only when the diff is asked for.
const MIN_HEIGHT_FOR_PREVIEW: u16 = 10;
/// The titles and one row.
const MIN_LIST_HEIGHT: u16 = 2;

impl TasksTab {
    /// The keys for the last line of the screen. Those at the end are left out first.
    pub fn keys(&self) -> Hints {
        let hint = |offer: &Offer| match offer.key.as_deref().filter(|_| offer.refusal.is_none())? {
            "ctrl+d" if self.shows_diff => Some(("^D".into(), "hide diff".into())),
            key => Some((key_sign(key), offer.label.clone())),
        };
        let mut actions = self.list.current().into_iter().flat_map(|row| &row.actions).filter_map(hint);
        let first: Hints = actions.by_ref().take(3).collect();
        first.into_iter().chain(hints(&[("?", "help")])).chain(actions).chain(hints(&[("tab", "history")])).collect()
    }

    pub fn draw_filter(&self, frame: &mut Frame, area: Rect) {
        draw_input(frame, Cell::new("› ", ACCENT), &self.list.filter, "type to filter", area);
    }

    /// Unless it `may_preview`, the list has all of `area`.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, may_preview: bool) {
        if std::mem::replace(&mut self.width, area.width) != area.width {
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
        let wanted = (row.task.work.id.clone(), self.shows_diff);
        let list_height = if may_preview { self.list_height(area.height) } else { area.height };
        let [list, below] = Layout::vertical([Constraint::Length(list_height), Constraint::Fill(1)]).areas(area);
        self.rows_area = draw_rows(frame, &mut self.list, &self.titles, |_, row| Cell::from(&row.line), list);
        if below.is_empty() {
            return;
        }
        self.preview_area = pager::below_rule(below);
        let content = self.preview.iter().filter(|(shown, _)| *shown == wanted).flat_map(|(_, content)| content);
        let lines = content.flat_map(|content| &content.lines);
        let lines = lines.flat_map(|pieces| wrap(&line(&pieces.into()), area.width.into())).collect();
        let page = self.pager.page(lines, self.preview_area.height);
        let more = page.more();
        page.draw(frame, &facts, &more, below);
    }

    /// It goes by all tasks, so that the preview keeps still while they are filtered.
    fn list_height(&self, height: u16) -> u16 {
        let with_titles_and_gap = u16::try_from(self.all.tasks.len() + 2).unwrap_or(u16::MAX);
        match self.shows_diff {
            true => with_titles_and_gap.min(height / 4).max(MIN_LIST_HEIGHT),
            false if height < MIN_HEIGHT_FOR_PREVIEW => height,
            false => with_titles_and_gap.min(height * 3 / 5),
        }
    }
}
