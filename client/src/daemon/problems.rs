//! What the daemon has left out of a list of stored things.

use std::path::Path;

use pictl_protocol::methods::instances::List;
use pictl_protocol::problem::Problem;
use pictl_protocol::rpc::Error;
use pictl_protocol::text::sanitize;

use super::Daemon;

impl Daemon {
    /// The problems that name a file in `folder`.
    pub fn problems_in(&mut self, folder: &Path) -> Result<Vec<Problem>, Error> {
        let start = sanitize(&folder.join("").to_string_lossy()).into_owned();
        let mut problems = self.call(&List::default())?.problems;
        problems.retain(|problem| problem.message.contains(&start));
        Ok(problems)
    }
}
