//! What the live list knows of tasks: which one each row is on, and which one a name means where it is typed.

use std::path::Path;

use pictl_protocol::task::TaskWork;

use super::facts::{InstanceFacts, Report};

/// One repository's tasks.
#[derive(Debug, PartialEq)]
pub struct KnownTasks {
    pub git_dir: String,
    pub main_checkout: String,
    /// Each lasting task, with its worktree if it has one.
    pub lasting: Vec<(Option<String>, TaskWork)>,
    pub ended_names: Vec<String>,
}

impl KnownTasks {
    /// The repository that `folder` is in, as far as the paths tell. One may lie inside another.
    pub fn around<'a>(all: &'a [Self], folder: &str) -> Option<&'a Self> {
        let depth = |known: &Self| {
            let tops = known.lasting.iter().filter_map(|(top, _)| top.as_ref()).chain([&known.main_checkout]);
            tops.filter(|top| Path::new(folder).starts_with(top)).map(String::len).max()
        };
        all.iter()
            .filter_map(|known| Some((depth(known)?, known)))
            .max_by_key(|(depth, _)| *depth)
            .map(|(_, known)| known)
    }

    pub fn named(&self, name: &str) -> Option<&TaskWork> {
        self.lasting.iter().map(|(_, work)| work).find(|work| work.name == name)
    }

    pub fn has_had(&self, name: &str) -> bool {
        self.named(name).is_some() || self.ended_names.iter().any(|ended| ended == name)
    }

    /// The task in whose worktree an agent works.
    pub fn of_agent<'a>(all: &'a [Self], agent: &InstanceFacts) -> Option<&'a TaskWork> {
        let (folder, is_worktree) = match &agent.report {
            Report::Record { record, .. } => (record.checkout.as_ref().unwrap_or(&record.cwd), record.in_worktree),
            Report::NoRecord { cwd, .. } => (cwd.as_ref()?, false),
        };
        let tasks = all.iter().flat_map(|known| &known.lasting).filter_map(|(top, work)| Some((top.as_ref()?, work)));
        // A worktree may lie inside another.
        let around =
            tasks.filter(|(top, _)| if is_worktree { *top == folder } else { Path::new(folder).starts_with(top) });
        around.max_by_key(|(top, _)| top.len()).map(|(_, work)| work)
    }
}
