//! Where each client has jumped from, and whom its round of `next` has visited.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use pictl_protocol::ids::InstanceId;
use pictl_protocol::instance::{Instance, Location};
use tokio::time::Instant;

use super::client::{PaneRef, TmuxClient};

/// How many jumps are remembered, over all clients.
const MAX_ORIGINS: usize = 100;

/// Someone who stays in a pane for this long is working there, and `back` should return there.
const LONG_STAY: Duration = Duration::from_secs(10 * 60);

#[derive(Default)]
pub struct History {
    /// Each client as it was before a jump or a round, latest last.
    origins: VecDeque<TmuxClient>,
    /// By the client's name.
    rounds: HashMap<String, Round>,
}

/// A series of `next`s with no other move between them.
pub struct Round {
    visited: HashSet<InstanceId>,
    /// Where the round has left the client.
    pub pane: PaneRef,
    /// When it last moved the client, if it has.
    moved_at: Option<Instant>,
}

impl History {
    /// A jump ends the client's round.
    pub fn note_jump(&mut self, client: &TmuxClient, destination: &Location) {
        if PaneRef::from(destination) != client.pane {
            self.rounds.remove(&client.name);
            self.push_origin(client);
        }
    }

    /// Keeps the round for the client's next `next`. Only where the round began is a place to go back to.
    pub fn note_next(&mut self, client: &TmuxClient, mut round: Round, destination: Option<&Location>) {
        if let Some(pane) = destination.map(PaneRef::from).filter(|pane| *pane != client.pane) {
            if round.moved_at.is_none_or(|moved_at| moved_at.elapsed() >= LONG_STAY) {
                self.push_origin(client);
            }
            round.pane = pane;
            round.moved_at = Some(Instant::now());
        }
        self.rounds.insert(client.name.clone(), round);
    }

    /// The client is again where it was before its last move. A round goes on from there.
    pub fn note_return(&mut self, client: &TmuxClient) {
        let latest = self.origins.iter().rposition(|origin| origin.name == client.name);
        let undone = latest.filter(|&latest| self.origins[latest].pane == client.pane);
        let began_here = undone.and_then(|latest| self.origins.remove(latest)).is_some();
        if let Some(round) = self.rounds.get_mut(&client.name) {
            round.pane = client.pane.clone();
            round.moved_at = round.moved_at.filter(|_| !began_here);
        }
    }

    pub fn take_round(&mut self, client_name: &str) -> Option<Round> {
        self.rounds.remove(client_name)
    }

    /// Going back ends the client's round.
    pub fn pop_origin(&mut self, client_name: &str) -> Option<TmuxClient> {
        self.rounds.remove(client_name);
        let latest = self.origins.iter().rposition(|client| client.name == client_name)?;
        self.origins.remove(latest)
    }

    fn push_origin(&mut self, client: &TmuxClient) {
        self.origins.push_back(client.clone());
        if self.origins.len() > MAX_ORIGINS {
            self.origins.pop_front();
        }
    }
}

impl Round {
    pub fn new(client: &TmuxClient) -> Self {
        Self { visited: HashSet::new(), pane: client.pane.clone(), moved_at: None }
    }

    /// Chooses the first of `queue` that has not been visited, and begins again once all have.
    ///
    /// `None` if all of `queue` are where the client is already.
    pub fn visit_next<'a>(
        &mut self,
        queue: &'a [Arc<Instance>],
        is_here: impl Fn(&Instance) -> bool,
    ) -> Option<&'a Arc<Instance>> {
        self.visited.extend(queue.iter().filter(|row| is_here(row)).map(|row| row.id.clone()));
        let elsewhere: Vec<_> = queue.iter().filter(|row| !is_here(row)).collect();
        if !elsewhere.is_empty() && self.has_visited_all(queue) {
            self.visited.clear();
        }
        let row = elsewhere.into_iter().find(|row| !self.visited.contains(&row.id))?;
        self.visited.insert(row.id.clone());
        Some(row)
    }

    pub fn has_visited_all(&self, queue: &[Arc<Instance>]) -> bool {
        queue.iter().all(|row| self.visited.contains(&row.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each queue is a word, with a letter for each row. Returns the letters that `next` goes to.
    fn path(start: char, queues: &[&str]) -> String {
        let pane = PaneRef { socket: "s".into(), server: Default::default(), id: "%0".into() };
        let mut round = Round::new(&TmuxClient { name: "c".into(), session: "$0".into(), pane, sidebar: None });
        let mut here = start.to_string();
        let mut path = String::new();
        for queue in queues {
            let rows: Vec<_> = queue.chars().map(|id| Arc::new(Instance::unknown(id.to_string().into(), 1))).collect();
            if let Some(row) = round.visit_next(&rows, |row| row.id.as_str() == here) {
                here = row.id.to_string();
            }
            path += &here;
        }
        path
    }

    #[test]
    fn dialogs_that_are_put_off_come_again_only_after_the_results() {
        assert_eq!(path('-', &["abcd", "abcd", "abcd", "abd", "ab", "ab", "ab"]), "abcdaba");
    }

    #[test]
    fn a_newcomer_is_visited_before_the_round_begins_again() {
        assert_eq!(path('-', &["ab", "ab", "cab", "cab", "cab", "cab"]), "abcacb");
    }

    #[test]
    fn the_pi_where_a_round_begins_counts_as_visited() {
        assert_eq!(path('b', &["abc"; 5]), "acabc");
        assert_eq!(path('a', &["a"; 2]), "aa");
    }
}
