//! What became of a message or of an interruption, in a few words.

use pictl_protocol::methods::instances::{Delivery, Interrupted, Obstacle, Receipt};

use super::count;

pub fn delivery(receipt: &Receipt) -> &'static str {
    match (receipt.stage.delivery, receipt.stage.behind) {
        (Delivery::Queued, Some(Obstacle::Dialog)) => "queued until a dialog is answered",
        (Delivery::Queued, Some(Obstacle::Compaction)) => "queued until the compaction ends",
        (Delivery::Queued, Some(Obstacle::Run)) => "queued behind the present work",
        (Delivery::Queued, None) => "queued; Pi has not started on it yet",
        (Delivery::Delivered | Delivery::Answered, _) => "delivered",
        (Delivery::Withdrawn, _) => "withdrawn before it was delivered",
        (Delivery::Unconfirmed, _) => "given to Pi, which did not start on it; look at its pane",
    }
}

pub fn interruption(done: &Interrupted) -> String {
    let effect = match (done.was_working, done.behind) {
        (false, Some(Obstacle::Dialog)) => "nothing was running, but a dialog is open",
        (false, _) => "nothing was running",
        (true, None) => "interrupted",
        (true, Some(Obstacle::Dialog)) => "told to stop; it will once its dialog is answered",
        (true, Some(_)) => "told to stop; it has not stopped yet",
    };
    match done.withdrawn {
        0 => effect.into(),
        moved => format!("{effect}; moved {} to its editor", count(moved.into(), "queued message")),
    }
}
