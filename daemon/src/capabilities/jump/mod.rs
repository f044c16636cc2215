//! Moving the caller's tmux client, and never anyone else's: to a Pi, to the next that needs a person, and back.

mod client;
mod switch;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::instances::{Back, Caller, Jump, Jumped, Mark, Next, Returned};
use pictl_protocol::rpc::{Error, ErrorKind};

use self::client::{PaneRef, TmuxClient};
use crate::live_list::{LiveList, TextMatch};
use crate::server::{Call, Router};
use crate::sources::hosts::{Hosts, RemoteInstance};
use crate::sources::tmux_servers::TmuxServers;

/// How many jumps are remembered, over all clients.
const MAX_HISTORY: usize = 100;

struct Jumps {
    live_list: Rc<LiveList>,
    tmux: Rc<TmuxServers>,
    hosts: Rc<Hosts>,
    /// Each client as it was before a jump, latest last.
    history: RefCell<VecDeque<TmuxClient>>,
    /// The last remote row that was jumped to, and the local pane that shows it.
    remote_window: RefCell<Option<(InstanceId, PaneRef)>>,
}

pub fn serve(router: &mut Router, live_list: &Rc<LiveList>, tmux: &Rc<TmuxServers>, hosts: &Rc<Hosts>) {
    let jumps = Rc::new(Jumps {
        live_list: live_list.clone(),
        tmux: tmux.clone(),
        hosts: hosts.clone(),
        history: RefCell::default(),
        remote_window: RefCell::default(),
    });
    router.on(&jumps, jump);
    router.on(&jumps, next);
    router.on(&jumps, back);
}

async fn jump(jumps: &Rc<Jumps>, call: &Call, Jump { target, caller }: Jump) -> Result<Jumped, Error> {
    let row = jumps.live_list.resolve(&target, &caller, TextMatch::Anywhere).await?;
    let client = jumps.client_for(&row, call, &caller).await?;
    jumps.move_client(client, &row).await
}

async fn next(jumps: &Rc<Jumps>, call: &Call, Next { caller }: Next) -> Result<Jumped, Error> {
    jumps.live_list.refresh().await;
    let needing = jumps.live_list.rows(|row| row.attention.is_some() && row.parent.is_none());
    if needing.is_empty() {
        return Err(Error::new(ErrorKind::NotFound, "no Pi needs you"));
    }
    let queue: Vec<_> = needing.iter().filter(|row| row.tmux.as_ref().is_some_and(|at| !at.stale)).collect();
    let Some(first) = queue.first() else {
        return Err(Error::new(ErrorKind::NotFound, "those that need you are in no pane that can be reached"));
    };
    let client = jumps.client_for(first, call, &caller).await?;
    // A dialog stays in the queue until it is answered, so from one of these the jump goes to the one after it.
    let here = queue.iter().position(|row| jumps.local_pane_showing(row).as_ref() == Some(&client.pane));
    let row = here.and_then(|here| queue.get(here + 1)).unwrap_or(first);
    jumps.move_client(client, row).await
}

async fn back(jumps: &Rc<Jumps>, call: &Call, Back { caller }: Back) -> Result<Returned, Error> {
    jumps.live_list.poll_now().await;
    let client = client::find(&jumps.tmux, call, &caller, None).await;
    let client = client.map_err(|cause| Error::new(ErrorKind::NoClient, cause))?;
    // Panes that have been closed since are passed over.
    while let Some(origin) = jumps.pop_history(&client.name) {
        if let Ok(destination) = origin.pane.locate(&jumps.tmux, Some(&origin.session)) {
            switch::switch_client(&jumps.tmux, &client, &destination).await?;
            return Ok(Returned { tmux: destination, client: client.name });
        }
    }
    Err(Error::new(ErrorKind::NotFound, "there is no jump to go back from"))
}

impl Jumps {
    /// Finds the client to move. If there is none, the error has the command that attaches one to `row`.
    async fn client_for(&self, row: &Arc<Instance>, call: &Call, caller: &Caller) -> Result<TmuxClient, Error> {
        let pane = self.pane_of(row)?;
        if let Some(remote) = self.hosts.remote(row)? {
            let client = client::find(&self.tmux, call, caller, None).await;
            return client.map_err(|cause| switch::no_client(self.hosts.attach_argv(&remote), &cause));
        }
        self.tmux.query(&pane.socket).await?;
        let destination = pane.locate(&self.tmux, None)?;
        let client = client::find(&self.tmux, call, caller, Some(&pane.socket)).await;
        client.map_err(|cause| switch::no_client(self.tmux.attach_argv(&pane.socket, &destination.target()), &cause))
    }

    /// Takes the client to the row, which is then read.
    async fn move_client(&self, client: TmuxClient, row: &Arc<Instance>) -> Result<Jumped, Error> {
        let remote = self.hosts.remote(row)?;
        let destination = match &remote {
            Some(remote) => self.open_remote_window(&client, row, remote).await?,
            None => self.local_destination(&client, row)?,
        };
        switch::switch_client(&self.tmux, &client, &destination).await?;
        match &remote {
            Some(remote) => {
                // The jump has been made, whatever becomes of the mark.
                let _ = remote.call(|target| Mark { target, unread: false, caller: Caller::default() }).await;
            }
            None => self.live_list.mark_read(row),
        }
        let name = client.name.clone();
        if PaneRef::from(&destination) != client.pane {
            self.push_history(client);
        }
        Ok(Jumped { id: row.id.clone(), tmux: destination, client: name })
    }

    /// The client stays in its own session if that has the pane.
    fn local_destination(&self, client: &TmuxClient, row: &Arc<Instance>) -> Result<Location, Error> {
        if self.live_list.process(&row.id).and_then(|process| process.reread()).is_none() {
            return Err(Error::new(ErrorKind::NotFound, "that Pi has just exited"));
        }
        let pane = self.pane_of(row)?;
        let own_session = (pane.socket == client.pane.socket).then_some(&client.session);
        pane.locate(&self.tmux, own_session)
    }

    /// A Pi on another machine is shown in a local window that runs ssh. A session has one for each host.
    async fn open_remote_window(
        &self,
        client: &TmuxClient,
        row: &Instance,
        remote: &RemoteInstance,
    ) -> Result<Location, Error> {
        let socket = &client.pane.socket;
        let session = client.session.clone();
        let host = remote.host.clone();
        // It attaches anew each time, because the user may have gone elsewhere on the other side since.
        let argv = self.hosts.attach_argv(remote);
        let id = self.tmux.run(socket, move |server| server.run_in_host_pane(&session, &host, &argv)).await?;
        self.tmux.query(socket).await?;
        let pane = PaneRef { id, ..client.pane.clone() };
        let window = pane.locate(&self.tmux, Some(&client.session))?;
        self.remote_window.replace(Some((row.id.clone(), pane)));
        Ok(window)
    }

    fn local_pane_showing(&self, row: &Instance) -> Option<PaneRef> {
        if row.host.is_none() {
            return row.tmux.as_ref().map(PaneRef::from);
        }
        let (shown, pane) = self.remote_window.borrow().clone()?;
        (shown == row.id).then_some(pane)
    }

    fn pane_of(&self, row: &Arc<Instance>) -> Result<PaneRef, Error> {
        self.live_list.pane_of(row).as_ref().map(PaneRef::from).ok_or_else(|| {
            let message =
                format!("that Pi (pid {}) is in no tmux pane that can be found, so there is nowhere to jump", row.pid);
            Error::new(ErrorKind::NoPane, message)
        })
    }

    fn push_history(&self, client: TmuxClient) {
        let mut history = self.history.borrow_mut();
        history.push_back(client);
        if history.len() > MAX_HISTORY {
            history.pop_front();
        }
    }

    fn pop_history(&self, client_name: &str) -> Option<TmuxClient> {
        let mut history = self.history.borrow_mut();
        let latest = history.iter().rposition(|client| client.name == client_name)?;
        history.remove(latest)
    }
}
