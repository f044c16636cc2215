//! What the user's ssh configuration says of one host.

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use crate::subprocess::{self, Failure};

/// `Match exec` runs the user's commands, and `CanonicalizeHostname` looks names up.
const TIMEOUT: Duration = Duration::from_secs(8);

/// The options that `ssh -G` lists. It lists none that this version of ssh does not know.
#[derive(Default)]
pub struct Configuration(HashMap<String, String>);

impl Configuration {
    /// The configuration is empty if ssh refuses, because ssh will then say why when it is asked to connect.
    pub fn read(flags: &[String], address: &str) -> Result<Self, Failure> {
        match subprocess::run(Command::new("ssh").arg("-G").args(flags).args(["--", address]), &[], TIMEOUT) {
            Ok(listing) => Ok(Self::parse(&listing)),
            Err(Failure::Exit { .. }) => Ok(Self::default()),
            Err(failure) => Err(failure),
        }
    }

    pub fn parse(listing: &str) -> Self {
        let options = listing.lines().filter_map(|line| line.split_once(' '));
        Self(options.map(|(name, value)| (name.to_lowercase(), value.into())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&name.to_lowercase()).map(String::as_str)
    }
}
