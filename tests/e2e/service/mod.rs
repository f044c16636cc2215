//! Set-up, the service and the ways to install.

mod completions;
mod install;
mod setup;
#[cfg(target_os = "linux")]
mod systemd;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;
