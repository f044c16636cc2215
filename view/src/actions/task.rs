//! What can be done with a task.

use pictl_protocol::methods::actions::Offer;
use pictl_protocol::task::Task;

/// The actions of a task, most used first. No two have the same key.
pub fn task_offers(_task: &Task) -> Vec<Offer> {
    Vec::new()
}
