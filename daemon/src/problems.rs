//! What is wrong at the moment. Any part of the daemon may set a problem, and every list shows them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

use pictl_protocol::problem::Problem;
use tokio::sync::Notify;

/// Problems are sent with every change of the list, so their number is limited.
const MAX_LISTED: usize = 100;
const RECHECK_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Problems {
    by_subject: RefCell<BTreeMap<String, Problem>>,
    version: Cell<u64>,
    changed: Notify,
}

impl Problems {
    /// Sets, replaces or clears the one problem with `subject`, such as `config` or `tmux/<socket>`.
    pub fn set(&self, subject: &str, problem: Option<Problem>) {
        let mut by_subject = self.by_subject.borrow_mut();
        if by_subject.get(subject) == problem.as_ref() {
            return;
        }
        match problem {
            Some(problem) => {
                tracing::warn!("{}", problem.message);
                by_subject.insert(subject.into(), problem);
            }
            None => {
                by_subject.remove(subject);
            }
        }
        self.version.update(|version| version + 1);
        self.changed.notify_waiters();
    }

    /// Replaces all the problems whose subjects start with `prefix`. Each is given by the rest of its subject.
    pub fn set_all(&self, prefix: &str, problems: BTreeMap<String, Problem>) {
        for solved in self.subjects(prefix).iter().filter(|name| !problems.contains_key(*name)) {
            self.set(&format!("{prefix}{solved}"), None);
        }
        for (name, problem) in problems {
            self.set(&format!("{prefix}{name}"), Some(problem));
        }
    }

    /// The rest of each subject that starts with `prefix`.
    pub fn subjects(&self, prefix: &str) -> Vec<String> {
        self.by_subject.borrow().keys().filter_map(|subject| subject.strip_prefix(prefix)).map(String::from).collect()
    }

    /// Returns such subjects when it is time to look at them again. While there are none, this costs nothing.
    pub async fn due_for_recheck(&self, prefix: &str) -> Vec<String> {
        while self.subjects(prefix).is_empty() {
            self.changed_since(self.version()).await;
        }
        tokio::time::sleep(RECHECK_INTERVAL).await;
        self.subjects(prefix)
    }

    pub fn list(&self) -> Vec<Problem> {
        self.by_subject.borrow().values().take(MAX_LISTED).cloned().collect()
    }

    /// The problems whose subjects start with `prefix`.
    pub fn list_of(&self, prefix: &str) -> Vec<Problem> {
        let by_subject = self.by_subject.borrow();
        let wanted = by_subject.iter().filter(|(subject, _)| subject.starts_with(prefix));
        wanted.map(|(_, problem)| problem.clone()).take(MAX_LISTED).collect()
    }

    /// Grows with each change.
    pub fn version(&self) -> u64 {
        self.version.get()
    }

    pub async fn changed_since(&self, version: u64) {
        while self.version() == version {
            self.changed.notified().await;
        }
    }
}
