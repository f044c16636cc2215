//! The rules of the mail. Pure: what is on the disk is asked of the caller.

use pictl_protocol::ids::MessageId;
use pictl_protocol::profile::{Ledger, Letter};
use pictl_protocol::rpc::{Error, ErrorKind};

const MOST_PENDING: usize = 1000;
const MOST_PENDING_BYTES: usize = 8 * 1024 * 1024;
/// A sender repeats a message only until it hears "queued", so this is far more than enough.
const MOST_REMEMBERED: usize = 1000;

pub fn letter(id: MessageId, to: Option<MessageId>, text: Option<String>, wake: bool) -> Letter {
    Letter { id, to, text, wake, unwritten: false, offered_in: Vec::new() }
}

pub fn knows(ledger: &Ledger, id: &MessageId) -> bool {
    ledger.delivered.contains(id) || ledger.mail.iter().any(|letter| letter.id == *id)
}

/// Adds a letter, unless it has been added before.
pub fn post(ledger: &mut Ledger, letter: Letter) {
    if !knows(ledger, &letter.id) {
        ledger.mail.push(letter);
    }
}

/// For what a person or a model sends. A handoff is never refused.
pub fn check_room(ledger: &Ledger, text: &str) -> Result<(), Error> {
    let bytes: usize = ledger.mail.iter().filter_map(|letter| letter.text.as_ref()).map(String::len).sum();
    if ledger.mail.len() < MOST_PENDING && bytes + text.len() <= MOST_PENDING_BYTES {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Busy,
        "the profile's mailbox is full (1,000 messages or 8 MiB); open it with `pictl connect`",
    ))
}

/// The letters for a reader whose session is `file`, in order. Each now says that it may be there.
pub fn offer<'a>(ledger: &'a mut Ledger, reader: Option<&MessageId>, file: &str) -> Vec<&'a Letter> {
    let note = |letter: &'a mut Letter| {
        if !letter.offered_in.iter().any(|noted| noted == file) {
            letter.offered_in.push(file.into());
        }
        &*letter
    };
    ledger.mail.iter_mut().filter(|letter| letter.to.as_ref() == reader && !letter.unwritten).map(note).collect()
}

/// Ends the journey of each letter that `is_in` finds in a file where it was offered.
pub fn confirm(ledger: &mut Ledger, is_in: impl Fn(&str, &MessageId) -> bool) {
    let landed = ledger.mail.extract_if(.., |letter| letter.offered_in.iter().any(|file| is_in(file, &letter.id)));
    ledger.delivered.extend(landed.map(|letter| letter.id));
    let excess = ledger.delivered.len().saturating_sub(MOST_REMEMBERED);
    ledger.delivered.drain(..excess);
}

/// What a window that has ended never read goes to the owner, who is not woken for it.
pub fn return_unread(ledger: &mut Ledger, window: &MessageId) {
    for letter in ledger.mail.iter_mut().filter(|letter| letter.to.as_ref() == Some(window)) {
        letter.text = letter.text.take().map(|text| format!("[Window {window} ended before it read this]\n{text}"));
        (letter.to, letter.wake) = (None, false);
    }
}

#[cfg(test)]
mod tests {
    use pictl_protocol::time::Timestamp;
    use proptest::prelude::*;

    use super::*;
    use crate::profiles::archive::blank_ledger;
    use crate::seeded;

    #[derive(Clone, Debug)]
    enum Step {
        /// The same number again is a sender that heard no answer.
        Send(u8),
        /// With `false`, the daemon dies before it has saved or answered.
        Sync(bool),
        Land,
        /// The owner loses its queue, and goes on in this session: a crash, a reload, `/new` or `/resume`.
        Restart(usize),
    }

    /// An owner that keeps to the extension's rule: it drops only what is in its session or its queue.
    #[derive(Default)]
    struct Owner {
        sessions: [Vec<MessageId>; 3],
        current: usize,
        queue: Vec<MessageId>,
    }

    impl Owner {
        fn sync(&mut self, saved: &mut Ledger, survives: bool) {
            let mut ledger = saved.clone();
            confirm(&mut ledger, |file, id| self.sessions[file.parse::<usize>().unwrap()].contains(id));
            let offered: Vec<_> =
                offer(&mut ledger, None, &self.current.to_string()).iter().map(|one| one.id.clone()).collect();
            if survives {
                *saved = ledger;
                let is_new = |id: &MessageId| !self.queue.contains(id) && !self.sessions[self.current].contains(id);
                self.queue.extend(offered.into_iter().filter(is_new).collect::<Vec<_>>());
            }
        }
    }

    fn steps() -> impl Strategy<Value = Vec<Step>> {
        let step = prop_oneof![
            (0..12_u8).prop_map(Step::Send),
            any::<bool>().prop_map(Step::Sync),
            Just(Step::Land),
            (0..3_usize).prop_map(Step::Restart),
        ];
        prop::collection::vec(step, 0..60)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn whatever_was_accepted_lands_once_and_in_order(steps in steps()) {
            let (mut ledger, mut owner) = (blank_ledger(Timestamp(0)), Owner::default());
            let (mut accepted, mut landed) = (Vec::new(), Vec::new());
            let at_last = [Step::Sync(true)].into_iter().chain(vec![Step::Land; 12]).chain([Step::Sync(true)]);
            for step in steps.into_iter().chain(at_last) {
                match step {
                    Step::Send(n) => {
                        let id = MessageId::from(n.to_string().as_str());
                        accepted.extend((!accepted.contains(&id)).then(|| id.clone()));
                        post(&mut ledger, letter(id, None, Some("text".into()), true));
                    }
                    Step::Sync(survives) => owner.sync(&mut ledger, survives),
                    Step::Land if owner.queue.is_empty() => {}
                    Step::Land => {
                        landed.push(owner.queue[0].clone());
                        owner.sessions[owner.current].push(owner.queue.remove(0));
                    }
                    Step::Restart(session) => (owner.current, owner.queue) = (session, Vec::new()),
                }
            }
            prop_assert_eq!(landed, accepted);
            prop_assert_eq!(ledger.mail, []);
        }
    }
}
