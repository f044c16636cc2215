//! Moving the caller's tmux client, and never anyone else's: to an agent, to the next that needs a person, and back.

mod arrival;
mod client;
mod history;
mod needs;
mod switch;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use pictl_agents::Agent;
use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::instances::{Back, Caller, Jump, Jumped, Mark, Next, Returned, Target};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::shell_line;
use tokio::sync::Mutex;

use self::arrival::Arrival;
use self::client::{PaneRef, TmuxClient};
use self::history::{History, Round};
use self::needs::Needs;
use crate::live_list::TextMatch;
use crate::server::{Call, Router};
use crate::services::Services;
use crate::sources::hosts::RemoteInstance;

struct Jumps {
    services: Rc<Services>,
    history: RefCell<History>,
    /// Held while `next` or `back` moves a client, so that each quick key press begins where the last one ended.
    round_lock: Mutex<()>,
    /// The last remote row that was jumped to, and the local pane that shows it.
    remote_window: RefCell<Option<(InstanceId, PaneRef)>>,
}

/// Where a client has been taken.
struct Moved {
    destination: Location,
    /// For an agent on another machine, what is still to be waited for.
    arrival: Option<Arrival>,
}

pub fn serve(router: &mut Router, services: &Rc<Services>) {
    let jumps = Rc::new(Jumps {
        services: services.clone(),
        history: RefCell::default(),
        round_lock: Mutex::new(()),
        remote_window: RefCell::default(),
    });
    router.on(&jumps, jump);
    router.on(&jumps, next);
    router.on(&jumps, back);
}

async fn jump(jumps: &Rc<Jumps>, call: &Call, Jump { target, caller }: Jump) -> Result<Jumped, Error> {
    let target = Target { text: target, caller: caller.clone() };
    let row = jumps.services.live_list.resolve(&target, TextMatch::Anywhere).await?;
    let client = jumps.client_for(&row, call, &caller).await?;
    let Moved { destination, arrival } = jumps.move_client(&client, &row).await?;
    jumps.history.borrow_mut().note_jump(&client, &destination);
    jumps.wait_for_arrival(&client, arrival).await?;
    jumps.mark_read(&row).await;
    Ok(Jumped { id: row.id.clone(), tmux: destination, client: client.name, note: None })
}

async fn next(jumps: &Rc<Jumps>, call: &Call, Next { caller }: Next) -> Result<Jumped, Error> {
    let lock = jumps.round_lock.lock().await;
    jumps.services.live_list.refresh().await;
    let needs = Needs::of(&jumps.services.live_list);
    let Some(first) = needs.reachable.first() else { return Err(needs.nowhere_to_go()) };
    let client = jumps.client_for(first, call, &caller).await?;

    let mut round = jumps.round_of(&client);
    let is_here = |row: &Instance| jumps.local_pane_showing(row).as_ref() == Some(&client.pane);
    let row = round.visit_next(&needs.reachable, is_here).unwrap_or(first);
    let note = if round.has_visited_all(&needs.reachable) { needs.describe_unreachable() } else { None };
    // An agent counts as visited even if the jump fails, so that it cannot hold up the others.
    let moved = jumps.move_client(&client, row).await;
    jumps.history.borrow_mut().note_next(&client, round, moved.as_ref().ok().map(|moved| &moved.destination));
    let Moved { destination, arrival } = moved?;
    if row.host.is_some() {
        // Another machine may be slow to answer.
        drop(lock);
    }
    jumps.wait_for_arrival(&client, arrival).await?;
    jumps.mark_read(row).await;
    Ok(Jumped { id: row.id.clone(), tmux: destination, client: client.name, note })
}

async fn back(jumps: &Rc<Jumps>, call: &Call, Back { caller }: Back) -> Result<Returned, Error> {
    let _lock = jumps.round_lock.lock().await;
    jumps.services.live_list.poll_now().await;
    let client = client::find(&jumps.services.tmux, call, &caller, None).await;
    let client = client.map_err(|cause| Error::new(ErrorKind::NoClient, cause))?;
    // Panes that have been closed since are passed over.
    let pop_origin = || jumps.history.borrow_mut().pop_origin(&client.name);
    while let Some(origin) = pop_origin() {
        if let Ok(destination) = origin.pane.locate(&jumps.services.tmux, Some(&origin.session)) {
            switch::switch_client(&jumps.services.tmux, &client, &destination).await?;
            return Ok(Returned { tmux: destination, client: client.name });
        }
    }
    Err(Error::new(ErrorKind::NotFound, "there is no jump to go back from"))
}

impl Jumps {
    /// Finds the client to move. If there is none, the error has the command that attaches one to `row`.
    async fn client_for(&self, row: &Arc<Instance>, call: &Call, caller: &Caller) -> Result<TmuxClient, Error> {
        let pane = self.pane_of(row)?;
        if let Some(remote) = self.services.hosts.remote(row)? {
            return match client::find(&self.services.tmux, call, caller, None).await {
                Ok(client) => Ok(client),
                Err(cause) => {
                    // The ssh command is too long to read.
                    let advice = shell_line(&["pictl", "jump", row.id.short()]);
                    Err(switch::no_client_advising(&advice, self.services.hosts.attach_argv(&remote).await?, &cause))
                }
            };
        }
        self.services.tmux.query(&pane.socket).await?;
        let destination = pane.locate(&self.services.tmux, None)?;
        let client = client::find(&self.services.tmux, call, caller, Some(&pane.socket)).await;
        match client {
            Ok(client) => Ok(client),
            Err(cause) => Err(switch::no_client(&self.services.tmux, &destination, &cause).await),
        }
    }

    /// The round that the client is in, or a new one if it has left the window where the last `next` took it.
    fn round_of(&self, client: &TmuxClient) -> Round {
        let window_of =
            |pane: &PaneRef| pane.locate(&self.services.tmux, None).ok().map(|at| (at.socket, at.window_id));
        let is_still_there = |round: &Round| window_of(&round.pane) == window_of(&client.pane);
        let round = self.history.borrow_mut().take_round(&client.name);
        round.filter(is_still_there).unwrap_or_else(|| Round::new(client))
    }

    /// Takes the client to the row. It is in a remote row's window before ssh has connected, to see any question.
    async fn move_client(&self, client: &TmuxClient, row: &Arc<Instance>) -> Result<Moved, Error> {
        let moved = match self.services.hosts.remote(row)? {
            Some(remote) => self.open_remote_window(client, row, &remote).await?,
            None => Moved { destination: self.local_destination(client, row)?, arrival: None },
        };
        switch::switch_client(&self.services.tmux, client, &moved.destination).await?;
        Ok(moved)
    }

    async fn wait_for_arrival(&self, client: &TmuxClient, arrival: Option<Arrival>) -> Result<(), Error> {
        let Some(arrival) = arrival else { return Ok(()) };
        let Err(failure) = arrival.wait(&self.services.tmux, client).await else { return Ok(()) };
        if failure.is_client_back {
            self.history.borrow_mut().note_return(client);
        }
        Err(failure.error)
    }

    /// The jump has been made, whatever becomes of the mark.
    async fn mark_read(&self, row: &Instance) {
        if row.host.is_none() {
            self.services.live_list.mark_read(row);
        } else if let Ok(Some(remote)) = self.services.hosts.remote(row) {
            let _ = remote.forward(&Mark { unread: false, ..Mark::default() }).await;
        }
    }

    /// The client stays in its own session if that has the pane.
    fn local_destination(&self, client: &TmuxClient, row: &Arc<Instance>) -> Result<Location, Error> {
        if self.services.live_list.process(&row.id).and_then(|process| process.reread()).is_none() {
            return Err(Error::new(ErrorKind::NotFound, "that agent has just exited"));
        }
        let pane = self.pane_of(row)?;
        let own_session = (pane.socket == client.pane.socket).then_some(&client.session);
        pane.locate(&self.services.tmux, own_session)
    }

    /// An agent on another machine is shown in a local window that runs ssh. A session has one for each host.
    async fn open_remote_window(
        &self,
        client: &TmuxClient,
        row: &Instance,
        remote: &RemoteInstance,
    ) -> Result<Moved, Error> {
        let socket = &client.pane.socket;
        let session = client.session.clone();
        let host = remote.host.clone();
        // It attaches anew each time, because the user may have gone elsewhere on the other side since.
        let argv = self.services.hosts.attach_argv(remote).await?;
        let host_pane =
            self.services.tmux.run(socket, move |server| server.run_in_host_pane(&session, &host, &argv)).await?;
        self.services.tmux.query(socket).await?;
        let pane = PaneRef { id: host_pane.id.clone(), ..client.pane.clone() };
        let destination = pane.locate(&self.services.tmux, Some(&client.session))?;
        self.remote_window.replace(Some((row.id.clone(), pane)));
        Ok(Moved { destination, arrival: Some(Arrival { host: remote.host.clone(), pane: host_pane }) })
    }

    fn local_pane_showing(&self, row: &Instance) -> Option<PaneRef> {
        if row.host.is_none() {
            return row.tmux.as_ref().map(PaneRef::from);
        }
        let (shown, pane) = self.remote_window.borrow().clone()?;
        (shown == row.id).then_some(pane)
    }

    fn pane_of(&self, row: &Arc<Instance>) -> Result<PaneRef, Error> {
        self.services.live_list.pane_of(row).as_ref().map(PaneRef::from).ok_or_else(|| {
            let advice = self.advice_to_join(row).map(|advice| format!("; {advice}")).unwrap_or_default();
            let message = format!(
                "that {} (pid {}) is in no tmux pane that can be found, so there is nowhere to jump{advice}",
                row.agent, row.pid
            );
            Error::new(ErrorKind::NoPane, message)
        })
    }

    fn advice_to_join(&self, row: &Instance) -> Option<String> {
        self.services.live_list.with_record(&row.id, |record| record.on_shared_server).filter(|is_on| *is_on)?;
        Some(Agent::named(row.agent.as_str())?.advice_to_join(row.cwd.as_ref()?, row.session_id.as_ref()?))
    }
}
