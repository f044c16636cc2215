//! Giving an agent, and its window, the name that a person has chosen.

use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Rename, checked_name};
use pictl_protocol::methods::link::LinkRename;
use pictl_protocol::restore::NamedBy;
use pictl_protocol::rpc::{Error, ErrorKind};

use super::forwarding;
use super::link::Links;
use super::turns::Turns;
use crate::live_list::TextMatch;
use crate::server::Router;
use crate::services::Services;

struct Renamer {
    services: Rc<Services>,
    links: Rc<Links>,
    turns: Turns,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, links: &Rc<Links>) {
    let renamer = Renamer { services: services.clone(), links: links.clone(), turns: Turns::default() };
    forwarding::on(router, services, &Rc::new(renamer), TextMatch::WholeName, rename);
}

async fn rename(renamer: &Rc<Renamer>, row: Arc<Instance>, request: Rename) -> Result<Arc<Instance>, Error> {
    let Services { live_list, tmux, .. } = &*renamer.services;
    let name = checked_name(&request.name)?;
    // Otherwise the session could end up with one rename's name, and the window with another's.
    let _turn = renamer.turns.take(vec![row.id.clone()]).await;
    renamer.links.call_once(&row.id, |expires_at| LinkRename { name: name.clone(), expires_at }).await?;
    if let Some(at) = &row.tmux {
        let pane = at.pane.clone();
        // It counts as a person's name, so that no generated label replaces it.
        let named = tmux.run(&at.socket, move |server| server.set_window_name(&pane, &name, NamedBy::User)).await;
        named.map_err(|error| {
            Error::new(ErrorKind::Tmux, format!("it is renamed, but its window may not be: {error}"))
        })?;
        live_list.poll_now().await;
    }
    live_list.refresh().await;
    Ok(live_list.row(&row.id).unwrap_or(row))
}
