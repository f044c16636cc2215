//! Waiting until a jump to another machine has arrived.

use std::time::Duration;

use pictl_os::ssh;
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_tmux::{HostPane, HostPaneState};
use tokio::time::{Instant, sleep};

use super::client::TmuxClient;
use crate::sources::tmux_servers::TmuxServers;

const TIMEOUT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(40);

/// An ssh that has been started in a local pane, to attach to a host's tmux.
pub struct Arrival {
    pub host: String,
    pub pane: HostPane,
}

pub struct NoArrival {
    pub error: Error,
    /// The pane has been closed, which has taken the client back.
    pub is_client_back: bool,
}

impl Arrival {
    /// `client` is as it was before the jump.
    pub async fn wait(&self, tmux: &TmuxServers, client: &TmuxClient) -> Result<(), NoArrival> {
        let Self { host, pane } = self;
        let socket = &client.pane.socket;
        let mut is_client_back = false;
        let error = match self.last_state(tmux, socket).await {
            Ok(HostPaneState::Attached) => return Ok(()),
            Ok(HostPaneState::Connecting) => {
                let words = self.words(tmux, socket).await;
                let message = format!("the jump to {host} has not arrived in {TIMEOUT:?}, but goes on trying: {words}");
                Error::new(ErrorKind::Timeout, message)
            }
            Ok(HostPaneState::Failed) => {
                let words = self.words(tmux, socket).await;
                // A client that began in this pane has nowhere to go back to, and reads the words there.
                if client.pane.id != pane.id {
                    let id = pane.id.clone();
                    is_client_back = tmux.run(socket, move |server| server.kill_pane(&id)).await.is_ok();
                }
                Error::new(ErrorKind::Disconnected, format!("the jump to {host} failed: {words}"))
            }
            Ok(HostPaneState::Gone) => {
                let message = format!("the window for {host} was closed, or taken by a later jump, before it arrived");
                Error::new(ErrorKind::NotFound, message)
            }
            Err(error) => error.into(),
        };
        Err(NoArrival { error, is_client_back })
    }

    /// The state once ssh is no longer connecting, or the time is up.
    async fn last_state(&self, tmux: &TmuxServers, socket: &str) -> Result<HostPaneState, pictl_tmux::Error> {
        let began = Instant::now();
        loop {
            sleep(POLL_INTERVAL).await;
            let pane = self.pane.clone();
            let state = tmux.run(socket, move |server| server.host_pane_state(&pane)).await?;
            if state != HostPaneState::Connecting || began.elapsed() > TIMEOUT {
                return Ok(state);
            }
        }
    }

    async fn words(&self, tmux: &TmuxServers, socket: &str) -> String {
        let pane = self.pane.clone();
        let text = tmux.run(socket, move |server| server.host_pane_text(&pane)).await;
        ssh::last_words(&text.unwrap_or_default()).unwrap_or("ssh has said nothing".into())
    }
}
