//! The History tab: what has happened, as the daemon words it.

use std::time::{Duration, Instant};

use pictl_protocol::config::keys::ListCommand;
use pictl_protocol::methods::history::ListHistory;
use pictl_protocol::methods::views::{GetHistoryView, HistoryView};
use pictl_protocol::problem::Problem;
use pictl_view::{Cell, ERROR, MUTED};
use ratatui::Frame;
use ratatui::crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::layout::Rect;
use ratatui::widgets::{Paragraph, Wrap};
use smart_default::SmartDefault;

use crate::screen::pager::{self, Pager, WHEEL_LINES};
use crate::screen::widgets::line;

const RETRY_MS: u64 = 2000;

#[derive(SmartDefault)]
pub struct HistoryTab {
    content: Option<Result<HistoryView, String>>,
    /// The width that was last asked for, and when.
    requested: Option<(u16, Instant)>,
    #[default(Pager::from_top())]
    pager: Pager,
    /// Where the lines were last drawn.
    area: Rect,
}

impl HistoryTab {
    /// Something may have happened.
    pub fn outdate(&mut self) {
        self.requested = None;
    }

    pub fn apply(&mut self, content: Result<HistoryView, String>) {
        self.content = Some(content);
    }

    pub fn problems(&self) -> &[Problem] {
        self.view().map(|view| &view.problems[..]).unwrap_or_default()
    }

    pub fn refresh_interval(&self) -> Duration {
        Duration::from_millis(self.view().map_or(RETRY_MS, |view| view.refresh_ms))
    }

    /// What to ask for, if what is shown may be out of date.
    pub fn take_request(&mut self, now: Instant) -> Option<GetHistoryView> {
        let width = self.area.width;
        if self.requested.is_some_and(|(asked, at)| asked == width && now < at + self.refresh_interval()) {
            return None;
        }
        self.requested = Some((width, now));
        let entries = ListHistory { since_ms: None, remote: true };
        Some(GetHistoryView { entries, width: Some(width) })
    }

    pub fn give(&mut self, command: ListCommand) {
        self.pager.scroll(pager::lines_of(command, self.area.height, true).unwrap_or(0));
    }

    pub fn handle_mouse(&mut self, mouse: MouseEvent) {
        match mouse.kind {
            MouseEventKind::ScrollUp => self.pager.scroll(-WHEEL_LINES),
            MouseEventKind::ScrollDown => self.pager.scroll(WHEEL_LINES),
            _ => {}
        }
    }

    /// The total stands where the other tabs have their filter.
    pub fn draw_summary(&self, frame: &mut Frame, area: Rect) {
        let summary = self.view().map(|view| Cell::from(&view.summary)).unwrap_or_default();
        frame.render_widget(line(&summary.cut_to(area.width.into())), area);
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        self.area = pager::below_rule(area);
        let said = match &self.content {
            Some(Ok(view)) if !view.lines.is_empty() => {
                let lines = view.lines.iter().map(|pieces| line(&pieces.into())).collect();
                let page = self.pager.page(lines, self.area.height);
                let more = page.more();
                return page.draw(frame, &Cell::default(), &more, area);
            }
            Some(Ok(view)) => Cell::new(&view.empty, MUTED),
            Some(Err(cause)) => Cell::new(&format!("No history: {cause}"), ERROR),
            None => return,
        };
        frame.render_widget(Paragraph::new(line(&said)).wrap(Wrap { trim: true }), area);
    }

    fn view(&self) -> Option<&HistoryView> {
        self.content.as_ref()?.as_ref().ok()
    }
}
