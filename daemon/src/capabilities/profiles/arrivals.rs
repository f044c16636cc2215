//! Which mail has arrived in its reader's session. Each part of a session is searched once. Everything here blocks.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use pictl_agents::pi::session_file::SessionFile;
use pictl_agents::sessions::Bookmark;
use pictl_os::FileId;
use pictl_protocol::ids::MailId;
use pictl_protocol::profile::ProfileState;

use super::mailbox;
use crate::blocking::{Disk, change_paths_here};

/// What has been found in the sessions of one profile, by their paths.
#[derive(Default)]
pub struct Arrivals(HashMap<String, Searched>);

#[derive(Default)]
struct Searched {
    file: Option<FileId>,
    bookmark: Bookmark,
    mail: HashSet<MailId>,
}

impl Arrivals {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Counts as delivered all the mail that is safely in a session where it was offered.
    pub fn confirm(&mut self, state: &mut ProfileState) {
        let offered_in: HashSet<&String> = state.mail.iter().flat_map(|mail| &mail.offered_in).collect();
        let conversations = state.main.iter().chain(state.windows.iter().map(|open| &open.conversation));
        let in_use: HashSet<&String> = conversations.filter_map(|one| one.session_file.as_ref()).collect();
        self.0.retain(|path, _| offered_in.contains(path) || in_use.contains(path));

        for path in offered_in {
            // If the session cannot be read, nothing counts as found in it, and its mail is offered again.
            let searched = self.0.remove(path).unwrap_or_default();
            let file = PathBuf::from(path);
            if let Ok(Ok(searched)) = change_paths_here(move |disk| Ok(searched.catch_up(disk, &file))) {
                self.0.insert(path.clone(), searched);
            }
        }
        mailbox::confirm_delivered(state, |path, id| self.0.get(path).is_some_and(|found| found.mail.contains(id)));
    }
}

impl Searched {
    /// Searches what has been appended, or everything if the file has been rewritten.
    fn catch_up(mut self, disk: &Disk, path: &Path) -> io::Result<Self> {
        let session = SessionFile::open(disk, path)?;
        let file = Some(FileId::of(&session.metadata()?));
        if file != self.file {
            self = Self { file, ..Self::default() };
        }
        let start = session.advance(&mut self.bookmark)?;
        self.mail.retain(|_| start > 0);
        let found = session.mail_ids(start)?;

        // Pi does not sync its session file, so that is done here before the mail counts as delivered.
        if !found.is_empty() {
            session.sync()?;
        }
        self.mail.extend(found);
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use pictl_protocol::mail::{MailKind, PendingMail, Recipient};
    use pictl_protocol::time::Timestamp;

    use super::*;

    fn entry(id: &str) -> String {
        format!("{{\"type\":\"custom_message\",\"details\":{{\"id\":\"{id}\"}}}}\n")
    }

    #[test]
    fn only_what_is_appended_is_searched_unless_the_session_is_rewritten() {
        let session = tempfile::NamedTempFile::new().unwrap();
        let mut state = ProfileState::new(Timestamp(0));
        for id in ["a", "b", "c"] {
            let message = MailKind::Message { id: id.into(), to: Recipient::Owner, text: String::new() };
            mailbox::post(&mut state, PendingMail::new(message, true));
        }
        mailbox::offer(&mut state, &Recipient::Owner, session.path().to_str().unwrap());
        let mut arrivals = Arrivals::default();
        let mut pending_with = |parts: &[&str]| {
            fs::write(session.path(), parts.concat()).unwrap();
            arrivals.confirm(&mut state);
            state.mail.iter().map(|mail| mail.id().to_string()).collect::<String>()
        };
        let padding = "{}\n".repeat(200);

        assert_eq!(pending_with(&[&entry("x"), &padding, &entry("a")[..30]]), "abc");
        // A change far before the end goes unseen, which shows that this part is not read again.
        assert_eq!(pending_with(&[&entry("b"), &padding, &entry("a")]), "bc");
        assert_eq!(pending_with(&[&entry("b"), &padding, &padding]), "c");
        assert_eq!(pending_with(&[&entry("c")]), "");
    }
}
