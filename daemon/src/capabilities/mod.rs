//! What the daemon does for its clients. Each module adds its methods to the router, and keeps
//! only the services that it uses.

mod actions;
mod begin;
mod claims;
mod clean;
mod close;
mod daemon;
mod diff;
mod forwarding;
mod instances;
mod jump;
mod link;
mod marks;
mod notifications;
mod preview;
mod profiles;
mod questions;
mod recounts;
mod rename;
mod reports;
mod restore;
mod sessions;
mod talk;
#[cfg(feature = "test-clock")]
mod test_clock;
mod tmux_names;
mod tmux_status;
mod turns;

use std::rc::Rc;

use pictl_protocol::home::Home;

use crate::live_list::LiveList;
use crate::problems::Problems;
use crate::server::Router;
use crate::settings::Settings;
use crate::sources::hosts::Hosts;
use crate::sources::tmux_servers::TmuxServers;

/// What a capability may be built from.
pub struct Services {
    pub home: Home,
    pub problems: Rc<Problems>,
    pub settings: Rc<Settings>,
    pub tmux: Rc<TmuxServers>,
    pub hosts: Rc<Hosts>,
    pub live_list: Rc<LiveList>,
}

/// Starts every capability, and returns the router that has their methods.
pub fn start(services: &Services) -> Router {
    let Services { home, problems, settings, tmux, hosts, live_list } = services;
    let mut router = Router::default();
    daemon::serve(&mut router, settings);
    reports::serve(&mut router, live_list);
    actions::serve(&mut router);
    let forwarder = Rc::new(forwarding::Forwarder { live_list: live_list.clone(), hosts: hosts.clone() });
    marks::serve(&mut router, &forwarder, live_list);
    jump::serve(&mut router, live_list, tmux, hosts);
    preview::serve(&mut router, &forwarder, tmux);
    tmux_names::serve(&mut router, live_list, tmux, settings);
    notifications::start(live_list, tmux, hosts, settings, problems);

    let links = link::serve(&mut router, live_list, hosts);
    begin::serve(&mut router, &links);
    let recounts = recounts::Recounts::new(live_list, &links);
    talk::serve(&mut router, live_list, hosts, &links, &recounts);
    questions::serve(&mut router, live_list, settings, &links);
    diff::serve(&mut router, &forwarder, home, &recounts);
    rename::serve(&mut router, &forwarder, live_list, tmux, &links);
    profiles::serve(&mut router, home, live_list, problems, &links);

    let claims = claims::serve(&mut router, live_list);
    sessions::serve(&mut router, settings, &claims);
    clean::serve(&mut router, home, live_list, settings, &claims);
    let restorer = restore::serve(&mut router, home, live_list, tmux, problems, &claims, &links);
    close::serve(&mut router, home, live_list, tmux, hosts, &links, &restorer);
    instances::serve(&mut router, live_list, hosts, problems, &restorer, &recounts);
    tmux_status::serve(&mut router, live_list, tmux, problems, &restorer);

    #[cfg(feature = "test-clock")]
    test_clock::serve(&mut router);
    router
}
