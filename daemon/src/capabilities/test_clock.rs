//! `test.advance_clock`, so that an end-to-end test need not wait for a deadline.

use std::rc::Rc;
use std::time::Duration;

use pictl_protocol::methods::Done;
use pictl_protocol::rpc::Method;
use serde::{Deserialize, Serialize};

use crate::clock;
use crate::server::Router;

#[derive(Serialize, Deserialize)]
struct AdvanceClock {
    steady_ms: u64,
    wall_ms: i64,
}

impl Method for AdvanceClock {
    const NAME: &str = "test.advance_clock";
    type Output = Done;
}

pub fn serve(router: &mut Router) {
    router.on(&Rc::new(()), async |_, _, AdvanceClock { steady_ms, wall_ms }| {
        clock::advance(Duration::from_millis(steady_ms), wall_ms);
        Ok(Done {})
    });
}
