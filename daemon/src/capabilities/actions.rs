//! Running a row's actions and reading its preview, for any front end. Both are made of the other methods.

use std::rc::Rc;

use pictl_protocol::methods::actions::{Performer, RunAction};
use pictl_protocol::methods::views::GetPreviewView;
use pictl_view::{actions, preview};

use crate::server::{Call, Router};

pub fn serve(router: &mut Router) {
    let none = Rc::new(());
    router.on(&none, async |_: &Rc<()>, call: &Call, run: RunAction| actions::run(call, Performer::Daemon, run).await);
    router.on_read(&none, async |_: &Rc<()>, call: &Call, request: GetPreviewView| preview::read(call, request).await);
}
