//! A conversation that is loaded on a [`WatchedServer`](crate::WatchedServer), which no other server can write in.
//!
//! It stays there while it works, and for a minute after its last terminal has quit.

use std::fs::{File, TryLockError};
use std::path::Path;

use pictl_protocol::text::shell_word;

use crate::Agent;

const LOCKS: &str = "thread-writer-locks";

impl Agent {
    /// Whether the server that an agent with this process's variables would share seems to have the conversation.
    pub fn is_on_shared_server(self, id: &str) -> bool {
        let Some((server, place)) = self.about().watched_server.zip(self.sessions_place()) else { return false };
        let place = Path::new(&place);
        // The agent never waits for this lock, and it is given back at once.
        let is_held = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
        place.join(server.socket).exists() && File::open(place.join(format!("{LOCKS}/{id}.lock"))).is_ok_and(is_held)
    }

    /// Says what to type for a terminal on that conversation.
    pub fn advice_to_join(self, folder: &str, id: &str) -> String {
        let (name, folder, id) = (self.name(), shell_word(folder), shell_word(id));
        format!("the server that every plain `{name}` shares has it, so type: cd {folder} && {name} resume {id}")
    }
}
