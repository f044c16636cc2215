//! Logs the errors that agents' plugins swallow.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use pictl_protocol::methods::Done;
use pictl_protocol::methods::link::{LogError, SwallowedError};
use pictl_protocol::rpc::Error;
use tracing::{info, warn};

use crate::server::{Call, Router};

const PERIOD: Duration = Duration::from_secs(60);
const MAX_PER_PERIOD: u32 = 60;
const MAX_FRAMES: usize = 10;

/// When the present period began, and how many errors it has had.
struct Budget(Cell<(Instant, u32)>);

pub fn serve(router: &mut Router) {
    router.on(&Rc::new(Budget(Cell::new((Instant::now(), 0)))), log);
}

async fn log(budget: &Rc<Budget>, _: &Call, LogError { id, agent, error }: LogError) -> Result<Done, Error> {
    let (began, earlier) =
        Some(budget.0.get()).filter(|(began, _)| began.elapsed() < PERIOD).unwrap_or((Instant::now(), 0));
    budget.0.set((began, earlier.saturating_add(1)));
    if earlier == MAX_PER_PERIOD {
        warn!("plugins have swallowed over {MAX_PER_PERIOD} errors in a minute; the rest are not logged");
    }
    if earlier >= MAX_PER_PERIOD {
        return Ok(Done {});
    }
    let SwallowedError { place, kind, cause, frames } = error;
    let frames: Vec<_> = frames.iter().take(MAX_FRAMES).map(|frame| format!("{frame:.200}")).collect();
    let agent = format!("{:.40} {id:.6}", agent.unwrap_or_default().to_string());
    let (place, kind) = (format!("{place:.80}"), format!("{kind:.40}"));
    // The fields are written with their escapes, so that an entry is one line.
    match cause {
        Some(cause) => info!(?agent, ?place, ?kind, cause = ?format!("{cause:.40}"), ?frames, "a plugin met a failure"),
        None => warn!(?agent, ?place, ?kind, ?frames, "a plugin swallowed an error"),
    }
    Ok(Done {})
}
