//! Opening, moving and closing the sidebar's pane, so that each window ends up as it would have been without it.
//!
//! All that has to be remembered is in the window's own options, so the sidebar may be killed at any moment.

mod layout;
mod steps;
mod window;

use pictl_protocol::ids::PaneId;

use self::steps::Steps;
use self::window::{LATEST_OPTION, PANE_OPTION, STATE, Window};
use crate::{Cause, Error, Server, quote};

/// The command for tmux's hook on a change of layout. It runs `tidy` once a sidebar has gone, or is left alone.
pub(crate) fn hook(tidy: &str) -> String {
    let has_company = format!("#{{&&:#{{m:*#{{{PANE_OPTION}}} *,#{{P:#{{pane_id}} }}}},#{{!=:#{{window_panes}},1}}}}");
    let remember = format!("set -wF {LATEST_OPTION} '{STATE}'");
    // It waits, so that no second one starts meanwhile.
    format!(
        "if -F '#{{{PANE_OPTION}}}' {{ if -F '{has_company}' {{ {remember} }} {{ run-shell {} }} }}",
        quote::word(tidy)
    )
}

impl Server {
    /// Closes the sidebar of the window that has `pane`. If it has none, fetches one that nobody sees, or starts `argv`.
    pub fn toggle_sidebar(&self, pane: &PaneId, argv: &[&str]) -> Result<(), Error> {
        let windows = self.windows()?;
        let here = self.window_with(&windows, pane)?;
        let mut steps = Steps::default();
        if let Some(sidebar) = here.own_sidebar() {
            steps.add(&["kill-pane", "-t", sidebar.as_str()]);
            steps.leave(here, &here.now);
        } else if let Some((from, sidebar)) = windows.iter().find_map(Window::with_unseen_sidebar) {
            steps.carry(sidebar, from, here).ok_or_else(|| self.no_room())?;
            steps.add(&["select-pane", "-t", sidebar.as_str()]);
        } else {
            steps.open(here, argv).ok_or_else(|| self.no_room())?;
        }
        self.take(&steps)
    }

    /// Moves `sidebar` to the left edge of the window that has `pane`, unless that has a sidebar or no room.
    pub fn move_sidebar(&self, sidebar: &PaneId, pane: &PaneId) -> Result<(), Error> {
        let windows = self.windows()?;
        self.move_between(sidebar, self.window_with(&windows, sidebar)?, self.window_with(&windows, pane)?)
    }

    /// As [`move_sidebar`](Self::move_sidebar), after a client has left it. It stays if someone else still sees it.
    pub fn bring_sidebar_along(&self, sidebar: &PaneId, pane: &PaneId) -> Result<(), Error> {
        let windows = self.windows()?;
        let left = windows.iter().filter_map(Window::with_unseen_sidebar).find(|(_, unseen)| *unseen == sidebar);
        left.map_or(Ok(()), |(from, _)| self.move_between(sidebar, from, self.window_with(&windows, pane)?))
    }

    /// Puts right each window whose sidebar has ended, and lets each end that has nothing else left.
    pub fn tidy_after_sidebars(&self) -> Result<(), Error> {
        for window in self.windows()? {
            let Some(visit) = &window.visit else { continue };
            if !window.panes.contains(&visit.pane) {
                let mut steps = Steps::default();
                steps.leave(&window, visit.latest.as_ref().unwrap_or(&window.now));
                self.take(&steps)?;
            } else if window.panes.len() == 1 && visit.has_own_pane {
                self.move_on_or_close(&window, &visit.pane)?;
            }
        }
        Ok(())
    }

    /// It goes to the window that tmux shows once this one has ended.
    fn move_on_or_close(&self, window: &Window, sidebar: &PaneId) -> Result<(), Error> {
        if window.viewers > 0 {
            let session = window.session.as_str();
            let _ = self
                .run(&[&["last-window", "-t", session]])
                .or_else(|_| self.run(&[&["previous-window", "-t", session]]));
            let shown = self.run(&[&["display-message", "-p", "-t", &format!("{session}:"), "#{pane_id}"]])?;
            self.move_sidebar(sidebar, &shown.trim().into())?;
        }
        self.run(&[&[
            "if",
            "-F",
            "-t",
            sidebar.as_str(),
            "#{==:#{window_panes},1}",
            &format!("kill-pane -t {sidebar}"),
        ]])
        .map(drop)
    }

    fn move_between(&self, sidebar: &PaneId, from: &Window, to: &Window) -> Result<(), Error> {
        let mut steps = Steps::default();
        if from.id == to.id || to.sidebar().is_some() || steps.carry(sidebar, from, to).is_none() {
            return Ok(());
        }
        self.take(&steps)
    }

    fn window_with<'a>(&self, windows: &'a [Window], pane: &PaneId) -> Result<&'a Window, Error> {
        let found = windows.iter().find(|window| window.panes.contains(pane));
        found.ok_or_else(|| self.error(Cause::Failed(format!("pane {pane} has gone, or its layout cannot be read"))))
    }

    fn no_room(&self) -> Error {
        self.error(Cause::Failed("the window has no room for the sidebar; widen it, or close a pane".into()))
    }
}
