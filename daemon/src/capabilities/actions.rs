//! Actions, previews and the list of tasks, for any front end. All are made of the other methods.

use std::rc::Rc;

use pictl_protocol::methods::actions::{Performer, RunAction};
use pictl_protocol::methods::views::{GetPreviewView, GetTaskPreviewView, ListTaskViews};
use pictl_view::{actions, preview, tasks};

use crate::server::{Call, Router};

pub fn serve(router: &mut Router) {
    let none = Rc::new(());
    router.on(&none, async |_: &Rc<()>, call: &Call, run: RunAction| actions::run(call, Performer::Daemon, run).await);
    router.on_read(&none, async |_: &Rc<()>, call: &Call, request: GetPreviewView| preview::read(call, request).await);
    router.on_read(&none, async |_: &Rc<()>, call: &Call, list: ListTaskViews| tasks::list::read(call, list).await);
    router.on_read(&none, async |_: &Rc<()>, call: &Call, request: GetTaskPreviewView| {
        tasks::preview::read(call, request).await
    });
}
