//! Keeps the options that the tmux plugin shows up to date, so that tmux itself never has to poll.
//!
//! Only servers where the plugin has set `@pictl` are written to, and only with fixed text.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::ids::{PaneId, Pid};
use pictl_protocol::methods::Done;
use pictl_protocol::methods::attention::{Badge, Counts, Paint};
use pictl_protocol::methods::instances::Scope;
use tokio::sync::Notify;

use crate::fleet::Fleet;
use crate::server::Router;
use crate::sources::tmux::{Tmux, TmuxError};

/// Every write redraws the status line, so changes are gathered for this long.
const PAUSE: Duration = Duration::from_millis(100);

/// tmux refuses a command line over 16 kB.
const COMMANDS_A_CALL: usize = 100;

struct Painter {
    fleet: Rc<Fleet>,
    /// The plugin has been loaded somewhere, so what is known of the servers is void.
    start_over: Cell<bool>,
    asked: Notify,
}

/// What one server shows.
#[derive(Clone, Default)]
struct Canvas {
    status: String,
    marks: HashMap<PaneId, String>,
}

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>) {
    let painter = Rc::new(Painter { fleet: fleet.clone(), start_over: Cell::new(false), asked: Notify::new() });
    router.on(&painter, async |painter, _, Paint {}| {
        painter.fleet.survey(Some(std::time::Instant::now())).await;
        painter.start_over.set(true);
        painter.asked.notify_one();
        Ok(Done {})
    });
    tokio::task::spawn_local(painter.keep_painting());
}

impl Painter {
    async fn keep_painting(self: Rc<Self>) {
        let scope = Scope { children: false, remote: true };
        let (_, changes) = self.fleet.subscribe(scope);
        // `None` for a server without the plugin.
        let mut canvases: HashMap<Pid, Option<Canvas>> = HashMap::new();
        self.fleet.survey(None).await;
        loop {
            changes.take();
            let servers: Vec<(String, Pid)> = self.fleet.with_listings(|all| {
                all.iter().map(|&(socket, listing)| (socket.into(), listing.server_pid)).collect()
            });
            let start_over = self.start_over.take();
            canvases.retain(|known, _| !start_over && servers.iter().any(|(_, pid)| pid == known));
            for (socket, pid) in servers {
                // After a failure the server is read afresh.
                if let Ok(canvas) = self.paint(&self.fleet.tmux(&socket), scope, canvases.remove(&pid)).await {
                    canvases.insert(pid, canvas);
                }
            }
            tokio::select! {
                () = changes.ready() => tokio::time::sleep(PAUSE).await,
                () = self.asked.notified() => {}
            }
        }
    }

    async fn paint(
        &self,
        tmux: &Tmux,
        scope: Scope,
        known: Option<Option<Canvas>>,
    ) -> Result<Option<Canvas>, TmuxError> {
        let shown = match known {
            Some(shown) => shown,
            None => read(tmux).await?,
        };
        let Some(shown) = shown else { return Ok(None) };
        let rows = self.fleet.snapshot(|row| scope.covers(row)).instances;
        // Reversed, so that the most urgent of the Pis in one pane is kept.
        let marks = rows.iter().rev().filter(|row| row.host.is_none()).filter_map(|row| {
            let at = row.tmux.as_ref().filter(|at| at.socket == tmux.socket)?;
            Some((at.pane.clone(), Badge::of(row)?.for_tmux("")))
        });
        let wanted = Canvas { status: Counts::of(&rows).for_tmux(), marks: marks.collect() };

        let changed = wanted.marks.iter().filter(|&(pane, mark)| shown.marks.get(pane) != Some(mark));
        let mut commands: Vec<Vec<&str>> =
            changed.map(|(pane, mark)| vec!["set", "-pq", "-t", pane.as_str(), "@pictl_mark", mark]).collect();
        let cleared = shown.marks.keys().filter(|pane| !wanted.marks.contains_key(pane));
        commands.extend(cleared.map(|pane| vec!["set", "-pqu", "-t", pane.as_str(), "@pictl_mark"]));
        commands.extend((wanted.status != shown.status).then(|| vec!["set", "-g", "@pictl_status", &wanted.status]));
        for some in commands.chunks(COMMANDS_A_CALL) {
            tmux.run(some).await?;
        }
        Ok(Some(wanted))
    }
}

/// What an earlier daemon left, or `None` without the plugin.
async fn read(tmux: &Tmux) -> Result<Option<Canvas>, TmuxError> {
    if tmux.run(&[["show", "-gqv", "@pictl"]]).await?.trim() != "on" {
        return Ok(None);
    }
    let questions = [["display-message", "-p", "#{@pictl_status}"], ["list-panes", "-aF", "#{pane_id} #{@pictl_mark}"]];
    let answer = tmux.run(&questions).await?;
    let mut lines = answer.lines();
    let status = lines.next().unwrap_or_default().into();
    let marks = lines.filter_map(|line| line.split_once(' ')).filter(|(_, mark)| !mark.is_empty());
    Ok(Some(Canvas { status, marks: marks.map(|(pane, mark)| (pane.into(), mark.into())).collect() }))
}
