//! Decides when an open dialog is notified, on this machine or another: once nobody views it, and again after a while.
//!
//! Each open dialog has a task, so nothing runs while there is none.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::instances::IsViewed;
use pictl_protocol::time::Timestamp;
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use crate::live_list::{MAX_POLL_AGE, Subscription};
use crate::services::Services;

/// A callback that is given the row, and whether this is a reminder.
type Notify = Box<dyn Fn(&Instance, bool)>;

struct Dialogs {
    services: Rc<Services>,
    notify: Notify,
}

/// Tells which rows show a dialog that they did not show before. Pure.
struct DialogChanges {
    daemon_started: Timestamp,
    /// The rows that this machine had then. Those of other machines come later.
    rows_at_start: HashSet<InstanceId>,
    /// For each row that has been seen, the `status_since` of its open dialog, if it has one.
    open: HashMap<InstanceId, Option<Option<Timestamp>>>,
}

#[derive(Debug, PartialEq, Eq)]
enum Change {
    Opened,
    /// The dialog was open before this daemon started, so an earlier one has notified it.
    FoundOpen,
    Closed,
    Unchanged,
}

pub fn start(services: &Rc<Services>, notify: impl Fn(&Instance, bool) + 'static) {
    let dialogs = Rc::new(Dialogs { services: services.clone(), notify: Box::new(notify) });
    spawn_local(dialogs.follow_rows(services.live_list.rows(|_| true), services.live_list.subscribe(|_| true)));
}

impl Dialogs {
    async fn follow_rows(self: Rc<Self>, at_start: Vec<Arc<Instance>>, subscription: Subscription) {
        let rows_at_start = at_start.iter().map(|row| row.id.clone()).collect();
        let mut changes = DialogChanges { daemon_started: Timestamp::now(), rows_at_start, open: HashMap::new() };
        let mut tasks = HashMap::new();
        let follow = |row: &Instance, is_new| {
            AbortOnDropHandle::new(spawn_local(self.clone().follow_dialog(row.id.clone(), is_new)))
        };
        for row in &at_start {
            if matches!(changes.note(row), Change::Opened | Change::FoundOpen) {
                tasks.insert(row.id.clone(), follow(row, false));
            }
        }
        loop {
            let rows = subscription.next().await;
            for id in &rows.removed {
                changes.open.remove(id);
                tasks.remove(id);
            }
            for row in &rows.updated {
                match changes.note(row) {
                    Change::Opened => tasks.insert(row.id.clone(), follow(row, true)),
                    Change::FoundOpen => tasks.insert(row.id.clone(), follow(row, false)),
                    Change::Closed => tasks.remove(&row.id),
                    Change::Unchanged => None,
                };
            }
        }
    }

    /// Runs until the dialog closes.
    async fn follow_dialog(self: Rc<Self>, id: InstanceId, is_new: bool) {
        if is_new {
            self.notify_once_unviewed(&id, false).await;
        }
        for reminders in 0.. {
            self.wait_for_reminder(reminders).await;
            self.notify_once_unviewed(&id, true).await;
        }
    }

    /// Waits until the settings call for another reminder. They may change meanwhile.
    async fn wait_for_reminder(&self, reminders_so_far: u32) {
        let began = Instant::now();
        let mut settings_changes = self.services.settings.subscribe();
        loop {
            let settings = &self.services.settings.current().notify;
            let is_wanted = settings.remind_after_seconds > 0 && reminders_so_far < settings.max_reminders;
            let time_left = Duration::from_secs(settings.remind_after_seconds).saturating_sub(began.elapsed());
            tokio::select! {
                () = sleep(time_left), if is_wanted => return,
                _ = settings_changes.changed() => {}
            }
        }
    }

    /// tmux has no event for leaving a pane, so it is asked. Viewing ends a minute after the last key, and so does this.
    async fn notify_once_unviewed(&self, id: &InstanceId, is_reminder: bool) {
        // The pane of an agent that has only just started is not known yet.
        self.services.live_list.poll_if_needed().await;
        while let Some(row) = self.services.live_list.row(id).filter(|row| self.is_wanted(row)) {
            if !self.is_viewed(&row).await {
                return (self.notify)(&row, is_reminder);
            }
            sleep(MAX_POLL_AGE).await;
        }
    }

    fn is_wanted(&self, row: &Arc<Instance>) -> bool {
        self.services.settings.current().notify.on.contains(&Attention::Dialog)
            && !self.services.live_list.is_muted(row)
    }

    /// Only a row's own machine knows. One that cannot say has no viewers.
    async fn is_viewed(&self, row: &Arc<Instance>) -> bool {
        match self.services.hosts.remote(row) {
            Ok(None) => self.services.live_list.is_viewed(row).await,
            Ok(Some(remote)) => remote.forward(&IsViewed::default()).await.unwrap_or(false),
            Err(_) => false,
        }
    }
}

impl DialogChanges {
    fn note(&mut self, row: &Instance) -> Change {
        // This only hides a dialog, so it is not a new one when it shows again.
        if row.is_unresponsive() {
            return Change::Unchanged;
        }
        let dialog = row.is_asking().then_some(row.status_since);
        let before = self.open.insert(row.id.clone(), dialog);
        let may_be_old = row.host.is_some() || self.rows_at_start.contains(&row.id);
        match (before, dialog) {
            (Some(before), _) if before == dialog => Change::Unchanged,
            (_, None) => Change::Closed,
            (None, Some(Some(since))) if may_be_old && since < self.daemon_started => Change::FoundOpen,
            (_, Some(_)) => Change::Opened,
        }
    }
}

#[cfg(test)]
mod tests {
    use pictl_protocol::status::Reason;

    use pictl_protocol::instance::Children;

    use super::Change::*;
    use super::*;

    fn row(reason: Reason, attention: Option<Attention>, since: u64) -> Instance {
        let status_since = Some(Timestamp(since));
        Instance { reason: Some(reason), attention, status_since, ..Instance::unknown("a".into(), 1) }
    }

    fn dialog(since: u64) -> Instance {
        row(Reason::Dialog, Some(Attention::Dialog), since)
    }

    fn changes<const N: usize>(rows: [Instance; N]) -> [Change; N] {
        let mut changes =
            DialogChanges { daemon_started: Timestamp(10), rows_at_start: HashSet::new(), open: HashMap::new() };
        rows.map(|row| changes.note(&row))
    }

    #[test]
    fn a_dialog_opens_once_even_across_staleness() {
        let seen = [dialog(11), row(Reason::Stale, None, 12), dialog(11), dialog(13), row(Reason::Editor, None, 14)];
        assert_eq!(changes(seen), [Opened, Unchanged, Unchanged, Opened, Closed]);
    }

    #[test]
    fn only_a_first_sight_depends_on_the_other_machines_clock() {
        let remote = |since| Instance { host: Some("box".into()), ..dialog(since) };
        assert_eq!(changes([remote(1), remote(2)]), [FoundOpen, Opened]);
        assert_eq!(changes([remote(11)]), [Opened]);
        assert_eq!(changes([dialog(1)]), [Opened]);
    }

    #[test]
    fn the_trust_question_is_a_dialog_and_a_childs_is_not_the_parents() {
        let starting = row(Reason::Starting, None, 11);
        let trust = row(Reason::Starting, Some(Attention::Dialog), 12);
        let children = Children { dialog: 1, ..Children::default() };
        let parent = Instance { children, ..row(Reason::Tool, Some(Attention::Dialog), 13) };
        assert_eq!(changes([starting, trust, parent])[1..], [Opened, Closed]);
    }
}
