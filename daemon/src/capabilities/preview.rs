//! What an agent's pane shows. It is only ever passed on: no status is read from a screen.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{PaneScreen, Preview};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::forwarding;
use crate::live_list::TextMatch;
use crate::server::Router;
use crate::services::Services;
use crate::sources::tmux_servers::TmuxServers;

pub fn serve(router: &mut Router, services: &Rc<Services>) {
    forwarding::on(router, services, &services.tmux, TextMatch::Anywhere, preview);
}

async fn preview(tmux: &Rc<TmuxServers>, row: Arc<Instance>, request: Preview) -> Result<PaneScreen, Error> {
    let no_pane = || Error::new(ErrorKind::NoPane, format!("that {} is not in a tmux pane", row.agent));
    let at = row.tmux.as_ref().ok_or_else(no_pane)?;
    let pane = at.pane.clone();
    let screen = tmux.run(&at.socket, move |server| server.capture(&pane, !request.plain)).await?;
    if screen.server_pid != at.server_pid {
        return Err(Error::new(ErrorKind::NoPane, format!("pane {} has been closed", at.pane)));
    }
    Ok(PaneScreen { id: row.id.clone(), screen: screen.text })
}
