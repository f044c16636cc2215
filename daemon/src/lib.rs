//! `pid`, the daemon that owns all shared state.
//!
//! [`sources`] observe, [`fleet`] joins what they saw into the live list, and [`server`] speaks
//! JSON-RPC. Every other module is one capability, and adds its methods in [`capabilities`].
//!
//! One thread owns all state, in `RefCell`s that are never borrowed across an `await`.

mod attention;
mod fleet;
#[cfg(test)]
mod fuzz;
mod instances;
mod jump;
mod link;
mod preview;
mod profiles;
mod remote;
mod restore;
mod server;
mod sessions;
mod settings;
mod sources;
mod startup;
mod store;

use std::process::ExitCode;
use std::rc::Rc;

use clap::Parser;
use pictl_protocol::config::Config;
use pictl_protocol::home::Home;
use pictl_protocol::methods::daemon::{GetSettings, Greeting, Hello};
use pictl_protocol::rpc::{Error, ErrorKind};
use tokio::signal::unix::{SignalKind, signal};

use crate::fleet::Fleet;
use crate::server::{Listener, Router};
use crate::settings::Settings;
use crate::sources::watcher::Watcher;
use crate::startup::HomeLock;

/// The daemon behind pictl. It runs in the foreground; pictl starts it when it is needed.
///
/// PICTL_HOME names its home (default ~/.pi/pictl), and PICTL_LOG its log filter (default info).
#[derive(Parser)]
#[command(name = "pid", version)]
struct Arguments {
    /// Leave the terminal's session, and log to state/pid.log in the home
    #[arg(long)]
    detached: bool,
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
    let lock = HomeLock::acquire(&home)?;
    startup::settle_process(arguments.detached);
    startup::log_to(arguments.detached.then(|| home.log()))?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = tokio::task::LocalSet::new().block_on(&runtime, run(home, &lock));
    // A thread that is reading files must not delay the exit.
    runtime.shutdown_background();
    outcome
}

fn capabilities(home: &Home, fleet: &Rc<Fleet>, settings: &Rc<Settings>) -> Router {
    let mut router = Router::default();
    router.on(&Rc::new(()), async |_, _, Hello {}| {
        let version = pictl_protocol::VERSION.into();
        Ok(Greeting { protocol: pictl_protocol::PROTOCOL, version, pid: std::process::id() })
    });
    router.on(settings, async |settings, _, GetSettings {}| Ok(Config::clone(&settings.current())));
    instances::serve(&mut router, fleet);
    let hosts = remote::Hosts::new(settings);
    let attention = attention::serve(&mut router, home, fleet, settings, &hosts);
    tokio::task::spawn_local(remote::follow_hosts(hosts.clone(), fleet.clone(), attention.clone()));
    jump::serve(&mut router, fleet, &attention, &hosts);
    preview::serve(&mut router, fleet, &hosts);
    let links = link::serve(&mut router, fleet, &hosts);
    let claims = sessions::serve(&mut router, home, fleet, settings);
    restore::serve(&mut router, home, fleet, &claims, &links);
    profiles::serve(&mut router, home, fleet, &links);
    router
}

async fn run(home: Home, lock: &HomeLock) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut listener = Listener::bind(&home)?;
    let mut watcher = Watcher::new(&home);
    let fleet = Fleet::new(&home);
    fleet.registry_changed(watcher.mend());
    fleet.report("watch", watcher.problem());
    let settings = Settings::new(&home, &fleet);
    let router = Rc::new(capabilities(&home, &fleet, &settings));
    tracing::info!(version = pictl_protocol::VERSION, socket = %home.socket().display(), "listening");
    let _ = sd_notify::notify(&[sd_notify::NotifyState::Ready]);

    let upkeep = tokio::time::sleep_until(fleet.next_look().into());
    tokio::pin!(upkeep);
    loop {
        tokio::select! {
            stream = listener.accept() => server::serve(stream, &router),
            seen = watcher.next() => {
                if seen.home_changed {
                    upkeep.as_mut().reset(tokio::time::Instant::now());
                }
                fleet.registry_changed(seen.registry);
            }
            () = &mut upkeep => {
                if !lock.still_guards(&home) {
                    tracing::warn!("the home was deleted or replaced; leaving it to the next daemon");
                    return Ok(());
                }
                listener.mend();
                settings.reload();
                fleet.registry_changed(watcher.mend());
                fleet.report("watch", watcher.problem());
                fleet.look_at_heartbeats();
                upkeep.as_mut().reset(fleet.next_look().into());
            }
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        }
    }
    tracing::info!("stopping");
    Ok(())
}

/// Does file work on another thread, so that the live list keeps answering.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(Error::new(ErrorKind::Other, error)))
}

/// Property tests try the same cases on every run, unless `PROPTEST_RNG_SEED` says otherwise.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let given = Config::default();
    let rng_seed = if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed };
    Config { rng_seed, failure_persistence: None, ..given }
}
