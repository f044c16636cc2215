//! Who needs a person: unread marks, notifications, and their signs in tmux.

mod alerts;
mod marks;
mod news;
mod painter;
mod viewers;

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::home::Home;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention as Need, Instance};
use pictl_protocol::methods::attention::{Count, Counts, IsViewed, Mark};
use pictl_protocol::methods::instances::{Caller, Scope};
use pictl_protocol::rpc::Error;
use pictl_protocol::time::Timestamp;
use tokio::task::spawn_local;

use self::alerts::Alerts;
use self::marks::Marks;
use self::news::{Dialogs, Ending};
use self::viewers::Viewers;
use crate::fleet::{FRESH_FOR, Fleet, TextMatch};
use crate::remote::Hosts;
use crate::server::{Call, Router};
use crate::settings::Settings;

pub struct Attention {
    fleet: Rc<Fleet>,
    hosts: Rc<Hosts>,
    marks: Rc<Marks>,
    viewers: Viewers,
    alerts: Rc<Alerts>,
    /// Marked by hand while being viewed: only a new visit reads them.
    pinned: RefCell<HashSet<InstanceId>>,
}

pub fn serve(
    router: &mut Router,
    home: &Home,
    fleet: &Rc<Fleet>,
    settings: &Rc<Settings>,
    hosts: &Rc<Hosts>,
) -> Rc<Attention> {
    let attention = Rc::new(Attention {
        fleet: fleet.clone(),
        hosts: hosts.clone(),
        marks: Marks::load(home, fleet),
        viewers: Viewers::new(fleet),
        alerts: Alerts::start(fleet, settings),
        pinned: RefCell::default(),
    });
    spawn_local(attention.clone().follow_runs());
    spawn_local(attention.clone().follow_visits());
    painter::serve(router, fleet);
    router.on(&attention, mark);
    router.on(&attention, is_viewed);
    router.on(fleet, count);
    attention
}

async fn mark(attention: &Rc<Attention>, _: &Call, request: Mark) -> Result<Arc<Instance>, Error> {
    let row = attention.fleet.resolve(&request.target, &request.caller, TextMatch::Anywhere).await?;
    if let Some(afar) = attention.hosts.find(&row)? {
        let marked = afar.ask(|target| Mark { target, unread: request.unread, caller: Caller::default() }).await?;
        return Ok(Arc::new(Instance { unread: marked.unread, attention: marked.attention, ..(*row).clone() }));
    }
    if request.unread && !attention.viewers.viewed(std::slice::from_ref(&row)).await.is_empty() {
        attention.pinned.borrow_mut().insert(row.id.clone());
    }
    attention.marks.set_unread(&row, request.unread.then(Timestamp::now));
    attention.marks.save().await?;
    Ok(attention.fleet.row(&row.id).unwrap_or(row))
}

async fn is_viewed(attention: &Rc<Attention>, _: &Call, IsViewed { target }: IsViewed) -> Result<bool, Error> {
    let row = attention.fleet.resolve(&target, &Caller::default(), TextMatch::Anywhere).await?;
    match attention.hosts.find(&row)? {
        Some(afar) => afar.ask(|target| IsViewed { target }).await,
        None => Ok(!attention.viewers.viewed(&[row]).await.is_empty()),
    }
}

async fn count(fleet: &Rc<Fleet>, _: &Call, Count { scope }: Count) -> Result<Counts, Error> {
    fleet.refresh().await;
    Ok(Counts::of(&fleet.snapshot(|row| scope.covers(row)).instances))
}

impl Attention {
    pub fn mark_read(&self, row: &Instance) {
        self.marks.set_unread(row, None);
    }

    /// For another machine's row, whose marks are that machine's.
    pub fn announce(&self, row: Arc<Instance>, need: Need) {
        self.alerts.raise(row, need);
    }

    async fn follow_runs(self: Rc<Self>) {
        let mut dialogs = Dialogs::default();
        let judging = self.fleet.hold_lists().await;
        // Panes are not known before the first survey.
        self.fleet.survey(None).await;
        let (snapshot, changes) = self.fleet.subscribe(Scope::LOCAL);
        // What happened while no daemon ran is marked, but it is not news.
        self.judge(&snapshot.instances, &mut dialogs).await;
        drop((snapshot, judging));
        loop {
            let change = changes.next().await;
            dialogs.forget(&change.removed);
            let _judging = self.fleet.hold_lists().await;
            self.judge(&change.updated, &mut dialogs)
                .await
                .into_iter()
                .for_each(|(row, need)| self.alerts.raise(row, need));
        }
    }

    /// Sets and clears marks for what changed in `rows`, and returns what nobody saw happen.
    async fn judge(&self, rows: &[Arc<Instance>], dialogs: &mut Dialogs) -> Vec<(Arc<Instance>, Need)> {
        let mut happened = Vec::new();
        for row in rows {
            if self.marks.unread_since(&row.id).is_some_and(|since| news::prompted_after(row, since)) {
                self.mark_read(row);
            }
            let ending = news::ending(row, self.marks.note_run(row));
            let dialog = dialogs.has_opened(row);
            if ending.is_some() || dialog {
                happened.push((row.clone(), ending, dialog));
            }
        }
        let viewed = self.viewers.viewed(&happened.iter().map(|(row, ..)| row.clone()).collect::<Vec<_>>()).await;

        let mut unseen = Vec::new();
        for (row, ending, dialog) in happened.into_iter().filter(|(row, ..)| !viewed.contains(&row.id)) {
            if let Some(Ending { at, need }) = ending {
                self.marks.set_unread(&row, Some(at));
                unseen.extend(need.map(|need| (row.clone(), need)));
            }
            unseen.extend(dialog.then_some((row, Need::Dialog)));
        }
        self.marks.save_soon();
        unseen
    }

    /// tmux has no event for a visit, so it is asked, but only while something is unread.
    async fn follow_visits(self: Rc<Self>) {
        loop {
            self.marks.await_any_unread().await;
            tokio::time::sleep(FRESH_FOR).await;
            self.marks.forget_the_dead();
            let unread = self.fleet.snapshot(|row| row.unread && row.host.is_none()).instances;
            let Some(viewed) = self.viewers.viewed_unless_quiet(&unread).await else { continue };
            let mut pinned = self.pinned.borrow_mut();
            // One that was pinned while tmux was being asked is not among `unread`, and stays.
            pinned.retain(|id| {
                viewed.contains(id) || self.marks.unread_since(id).is_some() && unread.iter().all(|row| row.id != *id)
            });
            unread
                .iter()
                .filter(|row| viewed.contains(&row.id) && !pinned.contains(&row.id))
                .for_each(|row| self.mark_read(row));
        }
    }
}
