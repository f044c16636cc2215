//! `pid`, the daemon that owns all shared state.
//!
//! Data flows one way: [`sources`] observe, [`live_list`] joins what they saw into rows, and each of
//! the [`capabilities`] answers some methods from those rows. [`server`] speaks JSON-RPC for them.
//!
//! # Threads and locks
//!
//! One thread owns all state, in `RefCell`s that are never borrowed across an `await`. Work that may
//! block goes to [`blocking`]. A few async locks keep two tasks from interleaving. A task that
//! takes several takes them in this order:
//!
//! 1. `Restorer::lock`, from reading the restore notes to writing them
//! 2. `Claims::lock`, while it is decided who gets a session
//! 3. `LiveList::check_lock`, while tmux is asked who has seen a run end
//! 4. `LiveList::poll_lock`, while tmux and the process table are polled
//! 5. `TmuxServer::query_lock`, while one server is listed
//!
//! `Jumps::round_lock` is taken before any of them.
//! No lock is taken under `Viewers::shared_looks`, a profile's lock, `Settings::lock`,
//! `LiveList::marks_lock`, `History::file` or `Connection::writer`.

#![warn(clippy::unwrap_used)]
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::unwrap_used, reason = "a test may block and panic"))]

mod blocking;
mod capabilities;
mod clock;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod history;
mod live_list;
mod people;
mod problems;
mod server;
mod services;
mod settings;
mod sources;
mod startup;
mod store;

use std::process::ExitCode;
use std::rc::Rc;

use anyhow::ensure;
use clap::Parser;
use pictl_protocol::home::Home;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::Instant;

use crate::server::Listener;
use crate::services::Services;
use crate::sources::watcher::Watcher;
use crate::startup::{HomeLock, Serving};

/// The daemon behind pictl. It runs in the foreground; pictl starts it when it is needed.
///
/// PICTL_HOME names its home (default ~/.pi/pictl), and PICTL_LOG its log filter (default info).
#[derive(Parser)]
#[command(name = "pid", version)]
struct Arguments {
    /// Leave the terminal's session, and log to state/pid.log in the home
    #[arg(long)]
    detached: bool,
    /// Exit with success if a daemon is running already, or after `pictl daemon stop`
    #[arg(long)]
    if_needed: bool,
}

pub fn main() -> ExitCode {
    match start(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("pid: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn start(arguments: &Arguments) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    home.prepare()?;
    let Some(lock) = HomeLock::acquire(&home)? else {
        // launchd would start a job that fails again every ten seconds.
        ensure!(
            arguments.if_needed,
            "a daemon is already running for {}; see: pictl daemon status",
            home.root().display()
        );
        return Ok(());
    };
    // `pictl daemon stop` writes the marker and then looks at the lock, so one of the two sees the other.
    if arguments.if_needed && startup::was_stopped(&home) {
        return Ok(());
    }
    startup::configure_process(arguments.detached);
    let serving = Serving::begin(&home)?;
    store::remove_leftovers(&home);
    startup::log_to(arguments.detached.then(|| home.log()))?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // No other thread is waited for, so one that hangs does not delay the exit.
    tokio::task::LocalSet::new().block_on(&runtime, run(home, &lock, &serving))
}

async fn run(home: Home, lock: &HomeLock, serving: &Serving) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut listener = Listener::bind(&home)?;
    // The watch begins before the records are read, so that no change falls in between.
    let mut watcher = Watcher::new(&home);
    watcher.rewatch_if_needed();
    let services = Services::start(&home).await;
    let router = Rc::new(capabilities::start(&services));
    let Services { problems, settings, live_list, .. } = &*services;
    problems.set("watch", watcher.problem());
    tracing::info!(version = pictl_protocol::VERSION, socket = %home.socket().display(), "listening");
    let _ = sd_notify::notify(&[sd_notify::NotifyState::Ready]);

    let tick = tokio::time::sleep_until(live_list.check_heartbeats());
    tokio::pin!(tick);
    loop {
        tokio::select! {
            stream = listener.accept() => server::serve(stream, &router),
            events = watcher.next() => {
                if events.home_changed {
                    tick.as_mut().reset(Instant::now());
                }
                live_list.apply_registry_changes(events.registry);
            }
            () = &mut tick => {
                if !lock.still_guards(&home) {
                    tracing::warn!("the home was deleted or replaced; leaving it to the next daemon");
                    return Ok(());
                }
                serving.renew().inspect_err(|error| tracing::error!("{error}"))?;
                listener.rebind_if_lost();
                settings.refresh_in_background();
                services.shared_writers.start_missing();
                live_list.apply_registry_changes(watcher.rewatch_if_needed());
                problems.set("watch", watcher.problem());
                tick.as_mut().reset(live_list.check_heartbeats());
                if router.has_answered.take() {
                    pictl_os::memory::give_back();
                }
            }
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        }
    }
    tracing::info!("stopping");
    Ok(())
}
