//! End-to-end tests: our binaries, the real Pi and real tmux servers. Only the model is scripted.
//!
//! Run them with `scripts/test`. [`support`] shows how to write one.

mod extension;
mod harness;
mod status;
mod status_faults;
mod support;
