//! What the daemon says about itself.

use std::rc::Rc;

use pictl_protocol::config::Config;
use pictl_protocol::methods::daemon::{DaemonInfo, GetSearchPath, GetSettings, Hello, SearchPath};
use pictl_protocol::{PROTOCOL, VERSION};

use crate::server::Router;
use crate::settings::Settings;

pub fn serve(router: &mut Router, settings: &Rc<Settings>) {
    router.on(&Rc::new(()), async |_, _, Hello {}| {
        Ok(DaemonInfo { protocol: PROTOCOL, version: VERSION.into(), pid: std::process::id() })
    });
    router.on(&Rc::new(()), async |_, _, GetSearchPath {}| {
        Ok(SearchPath { path: std::env::var("PATH").unwrap_or_default() })
    });
    router.on(settings, async |settings, _, GetSettings {}| Ok(Config::clone(&*settings.fresh().await)));
}
