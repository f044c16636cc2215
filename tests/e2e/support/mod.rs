//! The harness. Every test begins with a [`Sandbox`], from which all else is made:
//!
//! ```ignore
//! let sandbox = Sandbox::new();
//! let answer = sandbox.model().hold("fix it");
//! let pi = sandbox.pi().in_pane(&sandbox.tmux().window("work"));
//!
//! pi.submit("fix it");
//! pi.wait_state("running/generating");
//! answer.release();
//! assert_eq!(pi.wait_state("finished")["last_run"]["n"], 1);
//! ```
//!
//! | module      | gives                                                               |
//! |-------------|---------------------------------------------------------------------|
//! | [`sandbox`] | a private home and environment, `pictl`, clean-up, a failure report |
//! | [`rows`]    | the list and the records, and waiting on them                       |
//! | [`daemon`]  | starting, pausing and killing `pid`                                 |
//! | [`programs`] | the programs under test, also under an earlier version number      |
//! | [`socket`]  | a raw client of its socket                                          |
//! | [`tmux`]    | private servers, panes, and attached clients                        |
//! | [`continuum`] | a stand-in for tmux-continuum and tmux-resurrect                  |
//! | [`model`]   | the scripted model                                                  |
//! | [`pi`]      | the real Pi: in a pane, with `-p`, or over RPC                      |
//! | [`extensions`] | other people's Pi extensions, and the standalone Pi              |
//! | [`agents`]  | the real Claude Code and OpenCode, with no network                  |
//! | [`fake`]    | a sleeping process with a hand-written record; far cheaper than Pi  |
//! | [`session`] | saved sessions that no Pi had to write                              |
//! | [`ssh`]     | a real sshd between two sandboxes, and the user's own ssh logins    |
//! | [`process`] | children with captured output, and signals                          |
//! | [`faults`]  | a hung mount, no descriptors or a full disk, for one process        |
//! | [`clock`]   | moving the clocks of the daemon, of a Pi and of `pictl`             |
//! | [`wait`]    | awaiting a condition; tests never sleep                             |
//!
//! Any error of our extension, in any Pi of the sandbox, fails the test as the sandbox goes.
//!
//! Helpers panic when they fail. JSON stays untyped, so that tests pin the contract's own names.

#![allow(dead_code, unused_imports, reason = "no one test program uses every helper")]

pub mod agents;
pub mod clock;
pub mod continuum;
pub mod daemon;
mod extension_errors;
pub mod extensions;
pub mod fake;
pub mod faults;
pub mod model;
mod neovim;
pub mod pi;
pub mod process;
pub mod programs;
pub mod rows;
pub mod sandbox;
pub mod saved;
pub mod session;
pub mod socket;
pub mod ssh;
pub mod tmux;
pub mod wait;

pub use agents::{Agent, Kind, offline};
pub use clock::{Clock, backdate, seconds};
pub use fake::Fake;
pub use model::{Gate, Reply};
pub use pi::{Pi, RpcPi};
pub use process::{Output, Process, is_alive, signal, wait_gone};
pub use programs::{OLDER_VERSION, VERSION, program};
pub use rows::state;
pub use rustix::process::Signal;
pub use sandbox::{Sandbox, fixture};
pub use serde_json::{Value, json};
pub use socket::Socket;
pub use ssh::{Login, SHELL_START_UP, Sshd};
pub use tmux::{Client, Pane, Tmux, tmux_versions};
pub use wait::{eventually, wait_until};

/// The seeds of a random test: `usual`, unless `variable` names others, such as `100..200`.
pub fn seeds(variable: &str, usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(named) = std::env::var(variable) else { return usual };
    let (from, to) = named.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}
