//! Set-up, the service and the ways to install.

mod completions;
mod install;
mod launchd;
mod pi_package;
mod setup;
mod systemd;
mod tmux_conf;
mod upgrade;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;
