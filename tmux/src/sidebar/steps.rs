//! The commands that take a sidebar into a window and out of it.

use pictl_protocol::ids::{PaneId, TmuxWindowId};

use super::layout::Layout;
use super::window::{BEFORE_OPTION, LATEST_OPTION, PANE_OPTION, STATE, State, Visit, Window};
use crate::{Error, Server};

const WIDTH: u32 = 34;

/// Commands for one call, so that no pane sees a size in between.
#[derive(Default)]
pub struct Steps(Vec<Vec<String>>);

impl Server {
    pub(super) fn take(&self, steps: &Steps) -> Result<(), Error> {
        let commands: Vec<Vec<&str>> = steps.0.iter().map(|step| step.iter().map(String::as_str).collect()).collect();
        self.run(&commands.iter().map(Vec::as_slice).collect::<Vec<_>>()).map(drop)
    }
}

impl Steps {
    pub fn add(&mut self, command: &[&str]) {
        self.0.push(command.iter().map(|&word| word.into()).collect());
    }

    pub fn open(&mut self, window: &Window, argv: &[&str]) -> Option<()> {
        // It has no id yet, and is the window's active pane and its first.
        let (id, width, unborn) = (window.id.as_str(), window.fit(WIDTH), PaneId::from("%4294967295"));
        let layout = window.now.layout.with_sidebar(&unborn, width)?;
        self.remember(window, width);
        self.sort(window.panes.clone(), &window.now.layout);
        self.add(&["select-pane", "-t", window.now.active.as_str()]);
        self.add(&[&["split-window", "-fhb", "-l", &width.to_string(), "-t", id, "--"], argv].concat());
        self.add(&["set", "-wF", "-t", id, PANE_OPTION, "#{pane_id}"]);
        self.add(&["set", "-p", "-t", id, "remain-on-exit", "off"]);
        self.add(&["set", "-p", "-t", id, "synchronize-panes", "off"]);
        self.add(&["select-layout", "-t", id, &layout.text()]);
        Some(())
    }

    pub fn carry(&mut self, sidebar: &PaneId, from: &Window, to: &Window) -> Option<()> {
        // A width that a person has chosen is kept, but not one that came of a closed neighbour or a zoom.
        let chosen = from.now.layout.width_of(sidebar).filter(|_| from.panes.len() > 1);
        let width = to.fit(chosen.or(from.sidebar().map(|visit| visit.width)).unwrap_or(WIDTH));
        let layout = to.now.layout.with_sidebar(sidebar, width)?;
        let mut panes = to.panes.clone();
        self.remember(to, width);
        // Without `-b`, every version numbers it after the target.
        self.add(&[
            "join-pane",
            "-dfh",
            "-l",
            &width.to_string(),
            "-s",
            sidebar.as_str(),
            "-t",
            panes.first()?.as_str(),
        ]);
        panes.insert(1, sidebar.clone());
        self.add(&["set", "-w", "-t", to.id.as_str(), PANE_OPTION, sidebar.as_str()]);
        self.arrange(&to.id, panes, &layout);
        self.select([Some(&to.now.active), to.now.last.as_ref()].into_iter().flatten());
        if from.panes.len() > 1 && from.sidebar().is_some_and(|visit| visit.pane == *sidebar) {
            self.leave(from, &from.now);
        }
        Some(())
    }

    fn remember(&mut self, window: &Window, width: u32) {
        self.add(&["set", "-wF", "-t", window.id.as_str(), BEFORE_OPTION, &format!("{width} {STATE}")]);
    }

    /// For a window that its sidebar has just left. `latest` is how it was until then.
    pub fn leave(&mut self, window: &Window, latest: &State) {
        let Some(Visit { pane: sidebar, width, before, .. }) = &window.visit else { return };
        let panes: Vec<_> = window.panes.iter().filter(|pane| *pane != sidebar).cloned().collect();
        if panes.is_empty() {
            return;
        }
        for option in [PANE_OPTION, BEFORE_OPTION, LATEST_OPTION] {
            self.add(&["set", "-wu", "-t", window.id.as_str(), option]);
        }
        let is_for_them = |layout: &Layout| {
            layout.panes().len() == panes.len() && layout.panes().iter().all(|pane| panes.contains(pane))
        };
        if let Some(layout) = latest.layout.without_sidebar(sidebar, &before.layout, *width).filter(is_for_them) {
            self.arrange(&window.id, panes.clone(), &layout);
        }
        let recent = [&window.now, before].into_iter().flat_map(|state| [Some(&state.active), state.last.as_ref()]);
        let Some(active) = self.select(recent.flatten().filter(|pane| panes.contains(pane))) else { return };
        // tmux ends a zoom when a pane comes or goes.
        if [latest, before].iter().any(|state| state.is_zoomed && state.active == *active) {
            self.add(&[
                "if",
                "-F",
                "-t",
                active.as_str(),
                "#{window_zoomed_flag}",
                "",
                &format!("resize-pane -Z -t {active}"),
            ]);
        }
    }

    fn arrange(&mut self, window: &TmuxWindowId, panes: Vec<PaneId>, layout: &Layout) {
        self.sort(panes, layout);
        self.add(&["select-layout", "-t", window.as_str(), &layout.text()]);
    }

    /// Numbers the panes in the order of their places, as `select-layout` needs them.
    fn sort(&mut self, mut panes: Vec<PaneId>, layout: &Layout) {
        for (place, wanted) in layout.panes().into_iter().enumerate() {
            if let Some(at) = panes.iter().position(|pane| pane == wanted).filter(|at| *at > place) {
                self.add(&["swap-pane", "-d", "-s", wanted.as_str(), "-t", panes[place].as_str()]);
                panes.swap(at, place);
            }
        }
    }

    /// Makes the first of `recent` the active pane, and the next other one that of `last-pane`.
    fn select<'a>(&mut self, mut recent: impl Iterator<Item = &'a PaneId>) -> Option<&'a PaneId> {
        let active = recent.next()?;
        for pane in recent.find(|pane| *pane != active).into_iter().chain([active]) {
            self.add(&["select-pane", "-t", pane.as_str()]);
        }
        Some(active)
    }
}
