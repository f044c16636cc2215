//! Gives a Pi's window and tmux session the names that its extension has chosen.

use std::rc::Rc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::tmux::NameInTmux;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_tmux::Server;

use crate::live_list::LiveList;
use crate::server::{Call, Router};
use crate::sources::tmux_servers::TmuxServers;

struct TmuxNames {
    live_list: Rc<LiveList>,
    tmux: Rc<TmuxServers>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>, tmux: &Rc<TmuxServers>) {
    router.on(&Rc::new(TmuxNames { live_list: live_list.clone(), tmux: tmux.clone() }), name);
}

async fn name(names: &Rc<TmuxNames>, _: &Call, NameInTmux { id, window, session }: NameInTmux) -> Result<Done, Error> {
    let live_list = &names.live_list;
    // The pane may have been moved a moment ago, and the wrong window must not be named.
    live_list.load_changed_records();
    live_list.poll_now().await;
    let at = live_list.row(&id).filter(|row| row.host.is_none()).and_then(|row| row.tmux.clone());
    let at = at.ok_or_else(|| Error::new(ErrorKind::NoPane, "no Pi with this id is in a tmux pane of this machine"))?;

    let is_in_window = |row: &Instance| {
        row.host.is_none()
            && row.tmux.as_ref().is_some_and(|other| other.socket == at.socket && other.window_id == at.window_id)
    };
    let is_alone = live_list.rows(is_in_window).len() == 1;
    let socket = at.socket.clone();
    let rename = move |server: &Server| {
        if is_alone && let Some(window) = &window {
            server.suggest_window_name(&at.pane, window)?;
        }
        server.suggest_session_name(&at, &session)
    };
    names.tmux.run(&socket, rename).await?;
    Ok(Done {})
}
