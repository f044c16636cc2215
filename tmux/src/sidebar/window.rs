//! What tmux says of each window, and what its options remember of a sidebar.

use std::collections::HashMap;

use pictl_protocol::ids::{PaneId, TmuxWindowId};

use super::layout::Layout;
use crate::format::{Answer, Format};
use crate::{Cause, Error, Server};

/// The id of the window's sidebar.
pub const PANE_OPTION: &str = "@pictl_sidebar";
/// The sidebar's width when it came, and the window's [`STATE`] just before.
pub const BEFORE_OPTION: &str = "@pictl_before_sidebar";
/// The window's last [`STATE`] with the sidebar in it.
pub const LATEST_OPTION: &str = "@pictl_with_sidebar";

/// The layout, the active pane, the one that was active before, and whether the window is zoomed.
pub const STATE: &str =
    "#{window_layout} #{P:#{?pane_active,#{pane_id},}} #{P:#{?pane_last,#{pane_id},}} #{window_zoomed_flag}";

const WINDOW: Format<6> = Format {
    tag: "W",
    fields: ["window_id", "session_id", "window_active_clients", PANE_OPTION, BEFORE_OPTION, LATEST_OPTION],
};
/// Its values are whole formats, so they are given as an entry.
const NOW: Format<2> = Format { tag: "N", fields: ["state", "viewers in this session"] };
/// A loop in a format would not do, since tmux 3.6 runs that in the order of the panes' ages.
const PANE: Format<3> = Format { tag: "P", fields: ["window_id", "pane_id", "m:*sidebar*,#{pane_start_command}"] };

pub struct State {
    pub layout: Layout,
    pub active: PaneId,
    pub last: Option<PaneId>,
    pub is_zoomed: bool,
}

pub struct Window {
    pub id: TmuxWindowId,
    pub session: String,
    pub viewers: u32,
    /// In the order of their numbers.
    pub panes: Vec<PaneId>,
    pub now: State,
    /// The sidebar that has come into it, and may have gone since.
    pub visit: Option<Visit>,
}

pub struct Visit {
    pub pane: PaneId,
    /// One that was started from a shell is not ours to close, since the shell may be in use again.
    pub has_own_pane: bool,
    pub width: u32,
    pub before: State,
    pub latest: Option<State>,
}

impl Server {
    /// A window that several sessions have is listed once, in one that shows it if any does.
    pub(super) fn windows(&self) -> Result<Vec<Window>, Error> {
        let format = format!("{}\n{}", WINDOW.text(), NOW.entry([STATE, "#{?window_active,#{session_attached},0}"]));
        let output = self.run(&[&["list-windows", "-aF", &format], &["list-panes", "-aF", &PANE.text()]])?;
        let parse = || {
            let answer = Answer::parse(&output)?;
            let mut panes: HashMap<&str, Vec<(&str, bool)>> = HashMap::new();
            for [window, pane, runs_sidebar] in answer.entries(&PANE)? {
                let (known, pane) = (panes.entry(window).or_default(), (pane, runs_sidebar == "1"));
                if !known.contains(&pane) {
                    known.push(pane);
                }
            }
            let mut entries: Vec<_> = answer.entries(&WINDOW)?.into_iter().zip(answer.entries(&NOW)?).collect();
            entries.sort_by_key(|([id, ..], [_, viewers])| (*id, *viewers == "0"));
            entries.dedup_by_key(|([id, ..], _)| *id);
            let windows =
                entries.into_iter().filter_map(|(fields, [now, _])| Window::parse(fields, now, panes.get(fields[0])?));
            Some(windows.collect())
        };
        parse().ok_or_else(|| self.error(Cause::Unreadable))
    }
}

impl State {
    fn parse(text: &str) -> Option<Self> {
        let [layout, active, last, zoomed] = text.split(' ').collect::<Vec<_>>()[..] else { return None };
        let last = (!last.is_empty()).then(|| last.into());
        Some(Self { layout: Layout::parse(layout)?, active: active.into(), last, is_zoomed: zoomed == "1" })
    }
}

impl Window {
    fn parse(
        [id, session, viewers, pane, before, latest]: [&str; 6],
        now: &str,
        panes: &[(&str, bool)],
    ) -> Option<Self> {
        let visit = || {
            let (width, before) = before.split_once(' ')?;
            Some(Visit {
                pane: pane.into(),
                has_own_pane: panes.contains(&(pane, true)),
                width: width.parse::<u16>().ok()?.into(),
                before: State::parse(before)?,
                latest: State::parse(latest),
            })
        };
        Some(Self {
            id: id.into(),
            session: session.into(),
            viewers: viewers.parse().ok()?,
            panes: panes.iter().map(|&(pane, _)| pane.into()).collect(),
            now: State::parse(now)?,
            visit: visit(),
        })
    }

    pub fn sidebar(&self) -> Option<&Visit> {
        self.visit.as_ref().filter(|visit| self.panes.contains(&visit.pane))
    }

    pub fn own_sidebar(&self) -> Option<&PaneId> {
        self.sidebar().filter(|visit| visit.has_own_pane).map(|visit| &visit.pane)
    }

    pub fn with_unseen_sidebar(&self) -> Option<(&Self, &PaneId)> {
        Some((self, self.own_sidebar().filter(|_| self.viewers == 0)?))
    }

    /// A sidebar takes half of the window at most.
    pub fn fit(&self, width: u32) -> u32 {
        width.min(self.now.layout.width() / 2)
    }
}
