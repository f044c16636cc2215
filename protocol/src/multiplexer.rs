//! Where an agent is: in a tmux pane, or in a block of the Rex multiplexer.
//!
//! Rows and restore entries have a key for each of the two. Code that treats them alike asks here.

use crate::instance::{Instance, Location};
use crate::record::RexPlace;
use crate::restore::RestoreEntry;

impl Instance {
    /// The agent's pane or its block, as tables show it.
    pub fn place_label(&self) -> Option<String> {
        let pane = self.tmux.as_ref().map(Location::label);
        pane.or_else(|| self.rex.as_ref().map(block_label))
    }
}

impl RestoreEntry {
    /// The pane or the block that its agent was in, as tables show it.
    pub fn place_label(&self) -> Option<String> {
        let pane = self.tmux.as_ref().map(|at| window_label(&at.session, at.window_index, &at.window));
        pane.or_else(|| self.rex.as_ref().map(block_label))
    }

    /// Rex recreates its own blocks, and the shell hook then resumes their Pis.
    pub fn is_restored_by_its_multiplexer(&self) -> bool {
        self.rex.is_some()
    }
}

pub(crate) fn window_label(session: &str, index: u32, window: &str) -> String {
    format!("{session}:{index} {window}")
}

fn block_label(place: &RexPlace) -> String {
    format!("rex {}", place.block)
}
