//! The rules of the mail. Pure: what is on the disk is asked of the caller.

use pictl_protocol::ids::{MailId, ProfileWindowId};
use pictl_protocol::mail::{MailKind, PendingMail, Recipient};
use pictl_protocol::profile::ProfileState;
use pictl_protocol::rpc::{Error, ErrorKind};

const MAX_PENDING: usize = 1000;
const MAX_PENDING_BYTES: usize = 8 * 1024 * 1024;
/// A sender repeats a message only until it hears "queued", so this is far more than enough.
const MAX_REMEMBERED: usize = 1000;

/// Whether mail with this id is pending, or has lately been delivered.
pub fn has_id(state: &ProfileState, id: &MailId) -> bool {
    state.delivered.contains(id) || state.mail.iter().any(|mail| mail.id() == *id)
}

/// Adds mail, unless it has been added before.
pub fn post(state: &mut ProfileState, mail: PendingMail) {
    if !has_id(state, &mail.id()) {
        state.mail.push(mail);
    }
}

/// Checks that there is room for what a person or a model sends. A handoff is never refused.
pub fn check_room(state: &ProfileState, text: &str) -> Result<(), Error> {
    let size = |mail: &PendingMail| match &mail.kind {
        MailKind::Message { text, .. } => text.len(),
        MailKind::Handoff { .. } => 0,
    };
    let bytes: usize = state.mail.iter().map(size).sum();
    if state.mail.len() < MAX_PENDING && bytes + text.len() <= MAX_PENDING_BYTES {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Busy,
        "the profile's mailbox is full (1,000 messages or 8 MiB); open it with `pictl connect`",
    ))
}

/// The mail for `reader`, in order. Each item is first noted as offered in `session_file`.
///
/// Nothing overtakes a handoff that waits for its summary.
pub fn offer<'a>(state: &'a mut ProfileState, reader: &Recipient, session_file: &str) -> Vec<&'a PendingMail> {
    let mut offered = Vec::new();
    let readers_mail = state.mail.iter_mut().filter(|mail| mail.reader() == reader);
    for mail in readers_mail.take_while(|mail| !needs_summary(mail)) {
        if !mail.offered_in.iter().any(|noted| noted == session_file) {
            mail.offered_in.push(session_file.into());
        }
        offered.push(&*mail);
    }
    offered
}

/// Counts as delivered all the mail that `is_in_file` finds in a session file where it was offered.
pub fn confirm_delivered(state: &mut ProfileState, is_in_file: impl Fn(&str, &MailId) -> bool) {
    let delivered = state.mail.extract_if(.., |mail| mail.offered_in.iter().any(|file| is_in_file(file, &mail.id())));
    state.delivered.extend(delivered.map(|mail| mail.id()));
    let excess = state.delivered.len().saturating_sub(MAX_REMEMBERED);
    state.delivered.drain(..excess);
}

/// What a window never read before it ended goes to the owner, who is not woken for it.
pub fn return_unread(state: &mut ProfileState, window: &ProfileWindowId) {
    let reader = Recipient::Window(window.clone());
    for mail in state.mail.iter_mut().filter(|mail| *mail.reader() == reader) {
        mail.wake = false;
        match &mut mail.kind {
            MailKind::Message { to, text, .. } => {
                *to = Recipient::Owner;
                *text = format!("[Window {window} ended before it read this]\n{text}");
            }
            MailKind::Handoff { to, .. } => *to = Recipient::Owner,
        }
    }
}

/// Whether mail that will wake `reader` cannot be offered yet.
pub fn wakes_later(state: &ProfileState, reader: &Recipient) -> bool {
    let readers_mail = state.mail.iter().filter(|mail| mail.reader() == reader);
    readers_mail.skip_while(|mail| !needs_summary(mail)).any(|mail| mail.wake)
}

fn needs_summary(mail: &PendingMail) -> bool {
    matches!(mail.kind, MailKind::Handoff { needs_summary: true, .. })
}

#[cfg(test)]
mod tests {
    use pictl_protocol::ids::MessageId;
    use pictl_protocol::time::Timestamp;
    use proptest::prelude::*;

    use super::*;
    use pictl_fuzz::seeded;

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
        sessions: [Vec<MailId>; 3],
        current: usize,
        queue: Vec<MailId>,
    }

    impl Owner {
        fn sync(&mut self, saved: &mut ProfileState, survives: bool) {
            let mut state = saved.clone();
            confirm_delivered(&mut state, |file, id| self.sessions[file.parse::<usize>().unwrap()].contains(id));
            let offered: Vec<_> =
                offer(&mut state, &Recipient::Owner, &self.current.to_string()).iter().map(|one| one.id()).collect();
            if survives {
                *saved = state;
                let is_new = |id: &MailId| !self.queue.contains(id) && !self.sessions[self.current].contains(id);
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
            let mut state = ProfileState::new(Timestamp(0));
            let mut owner = Owner::default();
            let mut accepted = Vec::new();
            let mut landed = Vec::new();
            let at_last = [Step::Sync(true)].into_iter().chain(vec![Step::Land; 12]).chain([Step::Sync(true)]);
            for step in steps.into_iter().chain(at_last) {
                match step {
                    Step::Send(n) => {
                        let id = MessageId::from(n.to_string().as_str());
                        let mail = PendingMail::new(MailKind::Message { id, to: Recipient::Owner, text: "text".into() }, true);
                        if !accepted.contains(&mail.id()) {
                            accepted.push(mail.id());
                        }
                        post(&mut state, mail);
                    }
                    Step::Sync(survives) => owner.sync(&mut state, survives),
                    Step::Land if owner.queue.is_empty() => {}
                    Step::Land => {
                        landed.push(owner.queue[0].clone());
                        owner.sessions[owner.current].push(owner.queue.remove(0));
                    }
                    Step::Restart(session) => (owner.current, owner.queue) = (session, Vec::new()),
                }
            }
            prop_assert_eq!(landed, accepted);
            prop_assert_eq!(state.mail, []);
        }
    }
}
