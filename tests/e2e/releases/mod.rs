//! The first release together with today's build. Both are real programs.

mod mixed;
mod stored;
mod upgrade;
mod waiting;

use crate::support::Release::{Current, First};
use crate::support::*;

/// A sandbox in which that release has been set up.
fn installed(release: Release) -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.use_programs(release);
    sandbox.setup();
    sandbox
}

fn daemon_version(sandbox: &Sandbox) -> Value {
    sandbox.connect().call("hello", json!({}))["version"].take()
}
