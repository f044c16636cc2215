//! The ways in which a notification reaches a person.

use std::process::Command;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_os::subprocess::{self, Failure};
use pictl_protocol::notification::Notification;
use pictl_protocol::problem::{Problem, ProblemKind, Source};

use crate::blocking::blocking;
use crate::sources::tmux_servers::TmuxServers;

const TIMEOUT: Duration = Duration::from_secs(10);

pub async fn show_on_desktop(notification: &Notification) {
    let mut command = desktop_command(notification);
    // A machine without a desktop is no fault.
    if let Err(failure) = blocking(move || subprocess::run(&mut command, &[], TIMEOUT)).await
        && !failure.is_not_installed()
    {
        tracing::info!(failure = loggable(&failure, notification), "cannot show a desktop notification");
    }
}

/// A server that fails is among the problems already.
pub async fn show_in_tmux(tmux: &TmuxServers, notification: &Notification, may_freeze: bool) {
    let show_on = async |socket: String| {
        let text = format!("{}: {}", notification.title, notification.body);
        tmux.run(&socket, move |server| server.show_message(&text, may_freeze)).await
    };
    join_all(tmux.listings().into_keys().map(show_on)).await;
}

/// Runs the user's `notify.command`, if there is one.
pub async fn run_command(argv: &[String], notification: &Notification) -> Result<(), Problem> {
    let [program, arguments @ ..] = argv else { return Ok(()) };
    let mut command = Command::new(program);
    command.args(arguments);
    let json = format!("{}\n", serde_json::json!(notification));
    match blocking(move || subprocess::run(&mut command, json.as_bytes(), TIMEOUT)).await {
        Ok(_) => Ok(()),
        Err(failure) => {
            let failure = loggable(&failure, notification);
            let message = format!("notify.command in config.toml failed ({program}: {failure}); fix or remove it");
            Err(Problem::new(Source::Config, ProblemKind::Failed, message))
        }
    }
}

/// A program that fails may print what it was given, and conversation text must not reach the log.
fn loggable(failure: &Failure, notification: &Notification) -> String {
    let has_detail = notification.events.iter().any(|event| event.instance.detail.is_some());
    match failure {
        Failure::Exit { status, .. } if has_detail => status.to_string(),
        failure => failure.to_string(),
    }
}

fn desktop_command(notification: &Notification) -> Command {
    let mut command;
    if cfg!(target_os = "macos") {
        command = Command::new("osascript");
        let script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
        command.args(script.iter().flat_map(|line| ["-e", line])).args([&notification.title, &notification.body]);
    } else {
        // The body is read as markup, after its backslash escapes.
        let body =
            notification.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', r"\\");
        command = Command::new("notify-send");
        command.args(["--app-name=pictl", "--", &notification.title, &body]);
    }
    command
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use pictl_protocol::instance::{Attention, Instance};
    use pictl_protocol::notification::NotificationEvent;

    use super::*;

    #[tokio::test]
    async fn a_command_that_fails_cannot_put_the_detail_in_a_problem() {
        let problem_with = async |detail: Option<&str>| {
            let instance = Arc::new(Instance { detail: detail.map(String::from), ..Instance::unknown("a".into(), 1) });
            let events = vec![NotificationEvent { kind: Attention::Dialog, reminder: false, died: false, instance }];
            let notification = Notification { v: 1, title: "the title".into(), body: String::new(), events };
            let argv = ["sh", "-c", "cat >&2; exit 7"].map(String::from);
            run_command(&argv, &notification).await.unwrap_err().message
        };
        assert!(problem_with(None).await.contains("(sh: {"));
        assert!(problem_with(Some("secret")).await.contains("(sh: exit status: 7)"));
    }
}
