//! Actions, keys, previews and the list of tasks, for any front end. All are made of the other methods.

use std::rc::Rc;

use pictl_protocol::methods::actions::{Performer, RunAction};
use pictl_protocol::methods::views::{GetMarkedOffers, GetPreviewView, GetTaskPreviewView, ListKeys, ListTaskViews};
use pictl_view::{actions, keys, preview, tasks};

use crate::server::{Call, Router};
use crate::services::Services;

pub fn serve(router: &mut Router, services: &Rc<Services>) {
    router.on_read(services, async |services: &Rc<Services>, _: &Call, ListKeys {}| {
        Ok(keys::list::keymap(&*services.settings.fresh().await).0)
    });
    let none = Rc::new(());
    router.on_read(&none, async |_: &Rc<()>, _: &Call, GetMarkedOffers { marked }| {
        Ok(actions::offers_for_several(&marked))
    });
    router.on(&none, async |_: &Rc<()>, call: &Call, run: RunAction| actions::run(call, Performer::Daemon, run).await);
    router.on_read(&none, async |_: &Rc<()>, call: &Call, request: GetPreviewView| preview::read(call, request).await);
    router.on_read(&none, async |_: &Rc<()>, call: &Call, list: ListTaskViews| tasks::list::read(call, list).await);
    router.on_read(&none, async |_: &Rc<()>, call: &Call, request: GetTaskPreviewView| {
        tasks::preview::read(call, request).await
    });
}
