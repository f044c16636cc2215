//! Moving the caller's tmux client, and never anyone else's: to a Pi, to the next that needs a person, and back.

mod abroad;
mod seat;
mod travel;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Instance, Location};
use pictl_protocol::methods::attention::{Back, Mark, Next, Returned};
use pictl_protocol::methods::instances::{Caller, Jump, Jumped};
use pictl_protocol::rpc::{Error, ErrorKind};

use self::seat::Seat;
use self::travel::Spot;
use crate::attention::Attention;
use crate::fleet::{Fleet, TextMatch};
use crate::remote::Hosts;
use crate::server::{Call, Router};

/// How many jumps are remembered, over all clients.
const HISTORY: usize = 100;

struct Navigator {
    fleet: Rc<Fleet>,
    attention: Rc<Attention>,
    hosts: Rc<Hosts>,
    /// Where each jump began, latest last.
    history: RefCell<VecDeque<Seat>>,
    /// The last remote row that was jumped to, and the local pane that shows it.
    abroad: RefCell<Option<(InstanceId, Spot)>>,
}

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>, attention: &Rc<Attention>, hosts: &Rc<Hosts>) {
    let navigator = Rc::new(Navigator {
        fleet: fleet.clone(),
        attention: attention.clone(),
        hosts: hosts.clone(),
        history: RefCell::default(),
        abroad: RefCell::default(),
    });
    router.on(&navigator, jump);
    router.on(&navigator, next);
    router.on(&navigator, back);
}

async fn jump(navigator: &Rc<Navigator>, call: &Call, Jump { target, caller }: Jump) -> Result<Jumped, Error> {
    let row = navigator.fleet.resolve(&target, &caller, TextMatch::Anywhere).await?;
    let seat = navigator.seat_for(&row, call, &caller).await?;
    navigator.take(seat, &row).await
}

async fn next(navigator: &Rc<Navigator>, call: &Call, Next { caller }: Next) -> Result<Jumped, Error> {
    let fleet = &navigator.fleet;
    fleet.refresh().await;
    let needy = fleet.snapshot(|row| row.attention.is_some() && row.parent.is_none()).instances;
    let queue: Vec<_> = needy.iter().filter(|row| row.tmux.as_ref().is_some_and(|at| !at.stale)).collect();
    let Some(first) = queue.first() else {
        let cause =
            if needy.is_empty() { "no Pi needs you" } else { "those that need you are in no pane that can be reached" };
        return Err(Error::new(ErrorKind::NotFound, cause));
    };
    let seat = navigator.seat_for(first, call, &caller).await?;
    // A dialog stays in the queue until it is answered, so the way on is past the present one.
    let here = queue.iter().position(|row| navigator.shown_in(row).as_ref() == Some(&seat.spot));
    navigator.take(seat, here.and_then(|here| queue.get(here + 1)).unwrap_or(first)).await
}

async fn back(navigator: &Rc<Navigator>, call: &Call, Back { caller }: Back) -> Result<Returned, Error> {
    let fleet = &navigator.fleet;
    fleet.survey(Some(std::time::Instant::now())).await;
    let seat = seat::find(fleet, call, &caller, None).await.map_err(|cause| Error::new(ErrorKind::NoClient, cause))?;
    // Panes that have been closed since are passed over.
    while let Some(origin) = navigator.pop_origin(&seat.client) {
        if let Ok(destination) = origin.spot.locate(fleet, Some(&origin.session)) {
            travel::go(fleet, &seat, &destination).await?;
            return Ok(Returned { tmux: destination, client: seat.client });
        }
    }
    Err(Error::new(ErrorKind::NotFound, "there is no jump to go back from"))
}

impl Navigator {
    /// Asks the row's server again, and finds the client to move.
    async fn seat_for(&self, row: &Arc<Instance>, call: &Call, caller: &Caller) -> Result<Seat, Error> {
        let spot = self.spot_of(row)?;
        if let Some((host, afar)) = row.host.as_ref().zip(self.hosts.find(row)?) {
            let seat = seat::find(&self.fleet, call, caller, None).await;
            return seat.map_err(|cause| travel::no_client(self.hosts.attach_argv(host, &afar.id), &cause));
        }
        self.fleet.ask(&spot.socket).await.map_err(|error| self.fleet.tmux(&spot.socket).refusal(&error))?;
        let destination = spot.locate(&self.fleet, None)?;
        let seat = seat::find(&self.fleet, call, caller, Some(&spot.socket)).await;
        seat.map_err(|cause| travel::no_client(travel::argv_to(&self.fleet, &destination), &cause))
    }

    /// The client stays in its own session if that has the pane.
    async fn take(&self, seat: Seat, row: &Arc<Instance>) -> Result<Jumped, Error> {
        let destination = self.destination(&seat, row).await?;
        travel::go(&self.fleet, &seat, &destination).await?;
        match self.hosts.find(row)? {
            Some(afar) => drop(afar.ask(|target| Mark { target, unread: false, caller: Caller::default() }).await),
            None => self.attention.mark_read(row),
        }
        let spot = Spot::from(&destination);
        let landed = Jumped { id: row.id.clone(), tmux: destination, client: seat.client.clone() };
        if spot != seat.spot {
            let mut history = self.history.borrow_mut();
            history.push_back(seat);
            if history.len() > HISTORY {
                history.pop_front();
            }
        }
        Ok(landed)
    }

    async fn destination(&self, seat: &Seat, row: &Arc<Instance>) -> Result<Location, Error> {
        if let Some((host, afar)) = row.host.as_ref().zip(self.hosts.find(row)?) {
            let window = abroad::window(&self.fleet, seat, host, &self.hosts.attach_argv(host, &afar.id)).await?;
            self.abroad.replace(Some((row.id.clone(), Spot::from(&window))));
            return Ok(window);
        }
        if self.fleet.process(&row.id).and_then(|process| process.again()).is_none() {
            return Err(Error::new(ErrorKind::NotFound, "that Pi has just exited"));
        }
        let spot = self.spot_of(row)?;
        spot.locate(&self.fleet, (spot.socket == seat.spot.socket).then_some(&seat.session))
    }

    /// The pane of this machine that shows a row.
    fn shown_in(&self, row: &Instance) -> Option<Spot> {
        match row.host {
            Some(_) => self.abroad.borrow().clone().filter(|(id, _)| *id == row.id).map(|(_, spot)| spot),
            None => row.tmux.as_ref().map(Spot::from),
        }
    }

    fn spot_of(&self, row: &Arc<Instance>) -> Result<Spot, Error> {
        self.fleet.pane_of(row).as_ref().map(Spot::from).ok_or_else(|| {
            let message =
                format!("that Pi (pid {}) is in no tmux pane that can be found, so there is nowhere to jump", row.pid);
            Error::new(ErrorKind::NoPane, message)
        })
    }

    fn pop_origin(&self, client: &str) -> Option<Seat> {
        let mut history = self.history.borrow_mut();
        let latest = history.iter().rposition(|seat| seat.client == client)?;
        history.remove(latest)
    }
}
