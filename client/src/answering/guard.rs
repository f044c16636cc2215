//! Keeps a key that was meant for one question from acting on another.

use std::time::{Duration, Instant};

use pictl_view::TIMING;

#[derive(Default)]
pub struct KeyGuard {
    until: Option<Instant>,
    /// An answer was being typed, so the rest of it is ignored too, and not only the keys that act.
    pub ignores_typing: bool,
}

impl KeyGuard {
    pub fn raise(&mut self, now: Instant, is_typing: bool) {
        self.ignores_typing = is_typing || self.is_ignoring_typing(now);
        self.until = Some(now + Duration::from_millis(TIMING.ignore_keys_ms));
    }

    pub fn is_up(&self, now: Instant) -> bool {
        self.until.is_some_and(|until| now < until)
    }

    fn is_ignoring_typing(&self, now: Instant) -> bool {
        self.ignores_typing && self.is_up(now)
    }

    /// Whether a key that comes now is ignored. Someone who types on has not seen the change, so that keeps the guard up.
    pub fn swallows_key(&mut self, now: Instant) -> bool {
        let is_ignored = self.is_ignoring_typing(now);
        if is_ignored {
            self.until = self.until.max(Some(now + Duration::from_millis(TIMING.typing_pause_ms)));
        }
        is_ignored
    }
}
