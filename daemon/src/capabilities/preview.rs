//! What a Pi's pane shows. It is only ever passed on: no status is read from a screen.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{PaneScreen, Preview};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::forwarding::Forwarder;
use crate::live_list::TextMatch;
use crate::server::Router;
use crate::sources::tmux_servers::TmuxServers;

pub fn serve(router: &mut Router, forwarder: &Rc<Forwarder>, tmux: &Rc<TmuxServers>) {
    forwarder.on(router, tmux, TextMatch::Anywhere, preview);
}

async fn preview(
    tmux: &Rc<TmuxServers>,
    row: Arc<Instance>,
    Preview { plain, .. }: Preview,
) -> Result<PaneScreen, Error> {
    let at = row
        .tmux
        .as_ref()
        .ok_or_else(|| Error::new(ErrorKind::NoPane, format!("that {} is not in a tmux pane", row.agent)))?;
    let pane = at.pane.clone();
    let screen = tmux.run(&at.socket, move |server| server.capture(&pane, !plain)).await?;
    if screen.server_pid != at.server_pid {
        return Err(Error::new(ErrorKind::NoPane, format!("pane {} has been closed", at.pane)));
    }
    Ok(PaneScreen { id: row.id.clone(), screen: screen.text })
}
