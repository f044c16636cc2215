//! Gives libFuzzer's inputs to the check that `PICTL_FUZZ_TARGET` names. Each check stands beside its parser.

#![no_main]

use std::sync::LazyLock;

static CHECK: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("PICTL_FUZZ_TARGET").as_deref() {
    Ok("stored") => pictl_protocol::fuzz::stored,
    Ok("request") => |input| {
        pictl_protocol::fuzz::request(input);
        pictl_daemon::fuzz::filter(input);
    },
    Ok("tmux") => pictl_tmux::fuzz::output,
    Ok("session") => pictl_agents::fuzz::session,
    Ok("config") => pictl_daemon::fuzz::config,
    _ => panic!("PICTL_FUZZ_TARGET names no target; run this through scripts/fuzz"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
