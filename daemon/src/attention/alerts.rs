//! Notifications: gathered for a moment, so that a burst is one, then sent each configured way.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_protocol::config::notify::Notify as NotifySettings;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::methods::attention::{Alert, AlertEvent};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::text::{inert, tmux_message};
use tokio::process::Command;
use tokio::sync::Notify;

use crate::fleet::Fleet;
use crate::settings::Settings;
use crate::sources::subprocess::{self, Failure};
use crate::sources::tmux::TmuxError;

const SHOWN_MS: &str = "3000";
/// Tried in turn. `-C` keeps the panes drawing, from tmux 3.6; 3.2 refuses `-c`, and picks a client itself.
const MESSAGE_FLAGS: [(&str, &str); 3] = [("-Cd", "-c"), ("-d", "-c"), ("-d", "-t")];
const BURST: Duration = Duration::from_secs(1);
const DEADLINE: Duration = Duration::from_secs(10);
const MOST_NAMED: usize = 4;

pub struct Alerts {
    fleet: Rc<Fleet>,
    settings: Rc<Settings>,
    pending: RefCell<HashMap<InstanceId, Attention>>,
    raised: Notify,
}

impl Alerts {
    pub fn start(fleet: &Rc<Fleet>, settings: &Rc<Settings>) -> Rc<Self> {
        let (pending, raised) = Default::default();
        let alerts = Rc::new(Self { fleet: fleet.clone(), settings: settings.clone(), pending, raised });
        tokio::task::spawn_local(alerts.clone().deliver_bursts());
        alerts
    }

    pub fn raise(&self, row: Arc<Instance>, kind: Attention) {
        if is_wanted(&self.settings.current().notify, &row, kind) {
            self.pending.borrow_mut().insert(row.id.clone(), kind);
            self.raised.notify_one();
        }
    }

    async fn deliver_bursts(self: Rc<Self>) {
        loop {
            self.raised.notified().await;
            tokio::time::sleep(BURST).await;
            // What has been answered or read in the meantime is left out.
            let still_needed = |(id, kind)| {
                self.fleet
                    .row(&id)
                    .filter(|row| row.attention == Some(kind))
                    .map(|instance| AlertEvent { kind, instance })
            };
            let Some(alert) = compose(self.pending.take().into_iter().filter_map(still_needed).collect()) else {
                continue;
            };
            let settings = &self.settings.current().notify;
            tokio::join!(
                self.on_desktop(settings, &alert),
                self.in_tmux(settings, &alert),
                self.by_command(settings, &alert)
            );
        }
    }

    async fn on_desktop(&self, settings: &NotifySettings, alert: &Alert) {
        if !settings.desktop {
            return;
        }
        // A machine without a desktop is no fault.
        if let Err(failure) = subprocess::run(&mut desktop_command(alert), &[], DEADLINE).await
            && !matches!(&failure, Failure::Spawn(error) if error.kind() == io::ErrorKind::NotFound)
        {
            tracing::info!(%failure, "cannot show a desktop notification");
        }
    }

    async fn in_tmux(&self, settings: &NotifySettings, alert: &Alert) {
        if !settings.tmux {
            return;
        }
        self.fleet.refresh().await;
        let text = tmux_message(&format!("{}: {}", alert.title, alert.body));
        let servers: Vec<_> =
            self.fleet.with_listings(|all| all.iter().map(|(socket, _)| self.fleet.tmux(socket)).collect());
        let show = servers.iter().map(async |tmux| {
            for client in tmux.clients().await.unwrap_or_default() {
                for (delay, to) in MESSAGE_FLAGS {
                    let message = ["display-message", delay, SHOWN_MS, to, &client.name, "--", &text];
                    if !matches!(tmux.run(&[message]).await, Err(TmuxError::Failed(_))) {
                        break;
                    }
                }
            }
        });
        join_all(show).await;
    }

    async fn by_command(&self, settings: &NotifySettings, alert: &Alert) {
        let mut problem = None;
        if let [program, arguments @ ..] = &settings.command[..] {
            let json = format!("{}\n", serde_json::json!(alert));
            problem = subprocess::run(Command::new(program).args(arguments), json.as_bytes(), DEADLINE)
                .await
                .err()
                .map(|failure| {
                    let message =
                        format!("notify.command in config.toml failed ({program}: {failure}); mend or remove it");
                    Problem { source: Source::Config, kind: ProblemKind::Failed, message: inert(&message).into_owned() }
                });
        }
        self.fleet.report("notify", problem);
    }
}

fn is_wanted(settings: &NotifySettings, row: &Instance, kind: Attention) -> bool {
    let took = row.last_run.and_then(|run| Some(run.ended_at.since(run.started_at?))).unwrap_or_default();
    settings.on.contains(&kind) && (kind != Attention::Result || took.as_secs() >= settings.min_run_seconds)
}

fn compose(mut events: Vec<AlertEvent>) -> Option<Alert> {
    events.sort_by(|a, b| a.instance.by_urgency(&b.instance));
    let verb = |event: &AlertEvent| match event.kind {
        Attention::Dialog => "needs an answer",
        Attention::Error => "failed",
        Attention::Result => "finished",
    };
    let (title, body) = match &events[..] {
        [] => return None,
        [event] => (format!("Pi {}", verb(event)), describe(&event.instance)),
        several => {
            let named =
                several.iter().take(MOST_NAMED).map(|event| format!("{} {}", describe(&event.instance), verb(event)));
            let more = (several.len() > MOST_NAMED).then(|| format!("{} more", several.len() - MOST_NAMED));
            (format!("{} Pis need you", several.len()), named.chain(more).collect::<Vec<_>>().join("; "))
        }
    };
    Some(Alert { v: 1, title, body, events })
}

fn describe(row: &Instance) -> String {
    let words = [&row.host, &row.project, &row.name].into_iter().flatten().map(|word| format!("{:.60}", inert(word)));
    let place = row.tmux.as_ref().map(|at| format!("({:.30}:{})", inert(&at.session), at.window_index));
    words.chain(place).collect::<Vec<_>>().join(" ")
}

fn desktop_command(alert: &Alert) -> Command {
    let mut command;
    if cfg!(target_os = "macos") {
        command = Command::new("osascript");
        let script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
        command.args(script.iter().flat_map(|line| ["-e", line])).args([&alert.title, &alert.body]);
    } else {
        // The body is read as markup, after its backslash escapes.
        let body = alert.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', r"\\");
        command = Command::new("notify-send");
        command.args(["--app-name=pictl", "--", &alert.title, &body]);
    }
    command
}
