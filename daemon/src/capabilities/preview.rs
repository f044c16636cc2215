//! What a Pi's pane shows. It is only ever passed on: no status is read from a screen.

use std::rc::Rc;

use pictl_protocol::methods::instances::{Caller, PaneScreen, Preview};
use pictl_protocol::rpc::{Error, ErrorKind};

use crate::live_list::{LiveList, TextMatch};
use crate::server::{Call, Router};
use crate::sources::hosts::Hosts;
use crate::sources::tmux_servers::TmuxServers;

struct Previews {
    live_list: Rc<LiveList>,
    tmux: Rc<TmuxServers>,
    hosts: Rc<Hosts>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>, tmux: &Rc<TmuxServers>, hosts: &Rc<Hosts>) {
    router.on_read(
        &Rc::new(Previews { live_list: live_list.clone(), tmux: tmux.clone(), hosts: hosts.clone() }),
        preview,
    );
}

async fn preview(previews: &Rc<Previews>, _: &Call, request: Preview) -> Result<PaneScreen, Error> {
    let Preview { target, plain, caller } = request;
    let row = previews.live_list.resolve(&target, &caller, TextMatch::Anywhere).await?;
    if let Some(remote) = previews.hosts.remote(&row)? {
        let theirs = remote.call(|target| Preview { target, plain, caller: Caller::default() }).await?;
        return Ok(PaneScreen { id: row.id.clone(), screen: pictl_tmux::keep_only_colours(&theirs.screen) });
    }
    let at = row
        .tmux
        .as_ref()
        .ok_or_else(|| Error::new(ErrorKind::NoPane, format!("that {} is not in a tmux pane", row.agent)))?;
    let pane = at.pane.clone();
    let screen = previews.tmux.run(&at.socket, move |server| server.capture(&pane, !plain)).await?;
    if screen.server_pid != at.server_pid {
        return Err(Error::new(ErrorKind::NoPane, format!("pane {} has been closed", at.pane)));
    }
    Ok(PaneScreen { id: row.id.clone(), screen: screen.text })
}
