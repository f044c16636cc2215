//! Notifications. They are gathered for a moment, so that a burst becomes one, and then sent on each channel.

mod channels;
mod deaths;
mod dialogs;
mod remote;
mod terminal;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::config::notify::NotifySettings;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::notification::{Notification, NotificationEvent};
use tokio::sync::Notify;
use tokio::task::spawn_local;

use crate::services::Services;

const GATHER_FOR: Duration = Duration::from_secs(1);
const COMMAND_SUBJECT: &str = "notify";

pub struct Notifier {
    services: Rc<Services>,
    /// What is to be notified, and whether each is a reminder.
    pending: RefCell<BTreeMap<(InstanceId, Attention), bool>>,
    /// The last rows of the agents that have died.
    dead: RefCell<Vec<Arc<Instance>>>,
    added: Notify,
}

pub fn start(services: &Rc<Services>) -> Rc<Notifier> {
    let notifier = Rc::new(Notifier {
        services: services.clone(),
        pending: RefCell::default(),
        dead: RefCell::default(),
        added: Notify::new(),
    });
    spawn_local(notifier.clone().send_bursts());
    spawn_local(forget_failures_of_old_commands(services.clone()));
    let on_dialog = notifier.clone();
    dialogs::start(services, move |row, reminder| on_dialog.add(row, Attention::Dialog, reminder));
    let on_death = notifier.clone();
    deaths::start(services, move |row| on_death.add_death(row));
    let on_end = notifier.clone();
    let on_run = move |row: &Instance, attention| on_end.add(row, attention, false);
    services.live_list.on_unseen(on_run.clone());
    spawn_local(remote::follow_unseen(services.clone(), on_run));
    notifier
}

impl Notifier {
    /// Tells of an action that has failed with no dashboard open.
    pub fn tell_of_failure(self: &Rc<Self>, failure: &str) {
        let (notifier, settings) = (self.clone(), self.services.settings.current().notify.clone());
        if settings.on.contains(&Attention::Error) {
            let notification = pictl_view::notification::of_unseen_failure(failure, &settings);
            spawn_local(async move { notifier.send(&notification, &settings).await });
        }
    }

    fn add(&self, row: &Instance, kind: Attention, reminder: bool) {
        if is_wanted(&self.services.settings.current().notify, row, kind) {
            self.pending.borrow_mut().insert((row.id.clone(), kind), reminder);
            self.added.notify_one();
        }
    }

    fn add_death(&self, row: Arc<Instance>) {
        if is_wanted(&self.services.settings.current().notify, &row, Attention::Error) {
            self.dead.borrow_mut().push(row);
            self.added.notify_one();
        }
    }

    async fn send_bursts(self: Rc<Self>) {
        loop {
            self.added.notified().await;
            tokio::time::sleep(GATHER_FOR).await;
            let settings = &self.services.settings.fresh().await.notify;
            if let Some(notification) = pictl_view::notification::compose(self.take_pending(), settings) {
                self.send(&notification, settings).await;
            }
        }
    }

    /// What is muted, or has been answered or read in the meantime, is left out.
    fn take_pending(&self) -> Vec<NotificationEvent> {
        let if_still_needed = |((id, kind), reminder)| {
            let instance = self.services.live_list.row(&id)?;
            let is_needed = instance.attention == Some(kind) && !self.services.live_list.is_muted(&instance);
            is_needed.then_some(NotificationEvent { kind, reminder, died: false, instance })
        };
        let death = |instance| NotificationEvent { kind: Attention::Error, reminder: false, died: true, instance };
        let deaths = self.dead.take().into_iter().map(death);
        self.pending.take().into_iter().filter_map(if_still_needed).chain(deaths).collect()
    }

    async fn send(&self, notification: &Notification, settings: &NotifySettings) {
        let on_desktop = async {
            if settings.desktop {
                channels::show_on_desktop(notification).await;
            }
        };
        let in_tmux = async {
            if settings.tmux {
                self.services.live_list.refresh().await;
                channels::show_in_tmux(&self.services.tmux, notification, settings.old_tmux).await;
            }
        };
        let in_terminals = async {
            if !settings.terminal.is_empty() {
                self.services.live_list.refresh().await;
                terminal::send(&self.services.tmux, &settings.terminal, notification).await;
            }
        };
        let by_command = async {
            let outcome = channels::run_command(&settings.command, notification).await;
            if settings.command == self.services.settings.current().notify.command {
                self.services.problems.set(COMMAND_SUBJECT, outcome.err());
            }
        };
        tokio::join!(on_desktop, in_tmux, in_terminals, by_command);
    }
}

/// The next notification, which would clear the warning too, may be hours away.
async fn forget_failures_of_old_commands(services: Rc<Services>) {
    let mut changes = services.settings.subscribe();
    loop {
        let before = services.settings.current();
        if changes.wait_for(|now| now.notify.command != before.notify.command).await.is_err() {
            return;
        }
        services.problems.set(COMMAND_SUBJECT, None);
    }
}

fn is_wanted(settings: &NotifySettings, row: &Instance, kind: Attention) -> bool {
    let took = row.last_run.and_then(|run| Some(run.ended_at.since(run.started_at?))).unwrap_or_default();
    let is_a_quick_result = kind == Attention::Result && took.as_secs() < settings.min_run_seconds;
    settings.on.contains(&kind) && !is_a_quick_result
}
