//! Keeps the options that the tmux plugin shows up to date, so that tmux itself never has to poll.
//!
//! Only servers where the plugin has set `@pictl` are written to, and only with fixed text.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::counts::Counts;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::instances::Scope;
use pictl_protocol::methods::tmux::UpdateTmuxStatus;
use pictl_tmux::status_line::{self, ShownOptions};
use pictl_tmux::{Error, Server, ServerRun};
use pictl_view::badges::{self, Badge};
use tokio::sync::Notify;

use super::restore::Restorer;
use crate::server::Router;
use crate::services::Services;

/// Every write redraws the status line, so changes are gathered for this long.
const GATHER_FOR: Duration = Duration::from_millis(100);

struct TmuxStatusWriter {
    services: Rc<Services>,
    restorer: Rc<Restorer>,
    plugin_loaded: Notify,
}

/// What is known of one server.
enum Plugin {
    Absent,
    Showing(ShownOptions),
}

pub fn serve(router: &mut Router, services: &Rc<Services>, restorer: &Rc<Restorer>) {
    let writer = Rc::new(TmuxStatusWriter {
        services: services.clone(),
        restorer: restorer.clone(),
        plugin_loaded: Notify::new(),
    });
    router.on(&writer, async |writer, _, UpdateTmuxStatus {}| {
        writer.services.live_list.poll_now().await;
        writer.plugin_loaded.notify_one();
        Ok(Done {})
    });
    tokio::task::spawn_local(writer.run());
}

impl TmuxStatusWriter {
    async fn run(self: Rc<Self>) {
        let changes = self.services.live_list.subscribe(|row| Scope::TOP_LEVEL.covers(row));
        let mut plugins: HashMap<ServerRun, Plugin> = HashMap::new();
        self.services.live_list.poll_if_needed().await;
        loop {
            changes.take();
            let problems_version = self.services.problems.version();
            let mut known = std::mem::take(&mut plugins);
            for (socket, listing) in self.services.tmux.listings() {
                // After a failure nothing is remembered, so the server is read again next time.
                if let Ok(plugin) = self.update(&socket, known.remove(&listing.server_run())).await {
                    plugins.insert(listing.server_run(), plugin);
                }
            }
            tokio::select! {
                () = changes.ready() => tokio::time::sleep(GATHER_FOR).await,
                // The count of interrupted agents is among the problems.
                () = self.services.problems.changed_since(problems_version) => tokio::time::sleep(GATHER_FOR).await,
                () = self.plugin_loaded.notified() => plugins.clear(),
            }
        }
    }

    async fn update(&self, socket: &str, known: Option<Plugin>) -> Result<Plugin, Error> {
        let plugin = match known {
            Some(plugin) => plugin,
            None => {
                self.services.tmux.run(socket, Server::shown_options).await?.map_or(Plugin::Absent, Plugin::Showing)
            }
        };
        let Plugin::Showing(shown) = plugin else { return Ok(plugin) };
        let wanted = self.wanted_options(socket);
        if wanted != shown {
            let wanted = wanted.clone();
            self.services.tmux.run(socket, move |server| server.update_options(&shown, &wanted)).await?;
        }
        Ok(Plugin::Showing(wanted))
    }

    fn wanted_options(&self, socket: &str) -> ShownOptions {
        let rows = self.services.live_list.rows(|row| Scope::TOP_LEVEL.covers(row));
        let mut marks = HashMap::new();
        // The rows come most urgent first, and of several agents in one pane the first is shown.
        for row in rows.iter().filter(|row| row.host.is_none()) {
            if let Some(at) = &row.tmux
                && at.socket == socket
                && let Some(badge) = Badge::of(row)
            {
                marks.entry(at.pane.clone()).or_insert_with(|| status_line::mark(badge));
            }
        }
        let counts = Counts { interrupted: self.restorer.interrupted(), ..badges::count(&rows) };
        ShownOptions { status: status_line::counts(counts), short_status: status_line::short_counts(counts), marks }
    }
}
