//! What the daemon does for its clients. Each module adds its methods to the router.

mod actions;
mod claims;
mod clean;
mod close;
mod daemon;
mod dashboard;
mod diff;
mod forwarding;
mod history;
mod instances;
mod jump;
mod link;
mod marks;
mod notifications;
mod people;
mod preview;
mod profiles;
mod questions;
mod recounts;
mod rename;
mod reports;
mod restore;
mod sessions;
mod talk;
mod tasks;
#[cfg(feature = "test-clock")]
mod test_clock;
mod tmux_names;
mod tmux_status;
mod turns;

use std::rc::Rc;

use crate::server::Router;
use crate::services::Services;

/// Starts every capability, and returns the router that has their methods.
pub fn start(services: &Rc<Services>) -> Router {
    let Services { settings, live_list, .. } = &**services;
    let mut router = Router::default();
    daemon::serve(&mut router, settings);
    reports::serve(&mut router, live_list);
    actions::serve(&mut router, services);
    people::serve(&mut router, services);
    history::serve(&mut router, services);
    marks::serve(&mut router, services);
    jump::serve(&mut router, services);
    preview::serve(&mut router, services);
    tmux_names::serve(&mut router, services);
    dashboard::serve(&mut router, services, notifications::start(services));

    let links = link::serve(&mut router, services);
    let tasks = tasks::serve(&mut router, services);
    let recounts = recounts::Recounts::new(live_list, &links, &tasks);
    talk::serve(&mut router, services, &links, &recounts);
    questions::serve(&mut router, services, &links);
    diff::serve(&mut router, services, &recounts);
    rename::serve(&mut router, services, &links);
    profiles::serve(&mut router, services, &links);

    let claims = claims::serve(&mut router, live_list);
    sessions::serve(&mut router, settings, live_list, &claims);
    clean::serve(&mut router, services, &claims);
    let restorer = restore::serve(&mut router, services, &claims, &links);
    close::serve(&mut router, services, &links, &restorer, &tasks);
    instances::serve(&mut router, services, &restorer, &recounts);
    tmux_status::serve(&mut router, services, &restorer);

    #[cfg(feature = "test-clock")]
    test_clock::serve(&mut router);
    router
}
