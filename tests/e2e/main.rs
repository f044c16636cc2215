//! End-to-end tests: our binaries, the real Pi and real tmux servers. Only the model is scripted.
//!
//! Run them with `scripts/test`. [`support`] shows how to write one.

mod answering;
mod attention;
mod clock_jumps;
mod dashboard;
mod details;
mod editor;
mod extension;
mod faults;
mod finishing;
mod formats;
mod git;
mod harness;
mod history;
mod launch;
mod live;
mod lived_in_home;
mod naming;
mod new;
mod other_agents;
mod other_extensions;
mod panes;
mod piped_text;
mod plugin_errors;
mod profiles;
mod properties;
mod remote;
mod restore;
mod review;
mod service;
mod sessions;
mod slash_commands;
mod soak;
mod ssh;
mod status;
mod status_faults;
mod stored;
mod support;
mod talking;
mod tasks;
mod waiting;
mod walkthrough;
