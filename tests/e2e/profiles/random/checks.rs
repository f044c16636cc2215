//! The six rules, checked against the daemon's answers, the session files and what the model was sent.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

impl World {
    pub fn check_rules(&self) {
        let handoffs = handoffs(&self.sandbox);
        let mail = self.all_mail();
        self.check_roles_were_asked_for(&handoffs);
        self.check_work_has_one_handoff(&mail);
        self.check_results_and_guidance(&handoffs);
        self.check_mail(&mail);
        self.check_system_prompts();
    }

    fn check_roles_were_asked_for(&self, handoffs: &[Value]) {
        let profile = profile(&self.sandbox);
        assert_eq!(profile["main"]["session_file"], json!(self.main));
        let open = ids_of(profile["windows"].as_array().unwrap());
        assert_eq!(open, self.windows.iter().filter_map(|party| party.window.as_deref()).collect());
        let ended = self.ended_windows.iter().map(|(id, _)| id).chain(self.agents.iter().map(|agent| &agent.id));
        let ended = ended.map(String::as_str).collect();
        assert!(ids_of(handoffs).is_subset(&ended), "only {ended:?} have ended: {handoffs:#?}");
    }

    fn check_work_has_one_handoff(&self, mail: &[String]) {
        let count = |from: String| mail.iter().filter(|text| text.starts_with(&from)).count();
        for (id, session) in &self.ended_windows {
            let has_worked = entries_in(Path::new(session)).iter().any(|entry| entry["message"]["role"] == "assistant");
            let allowed = usize::from(has_worked)..=1;
            assert!(allowed.contains(&count(handoff_start(id))), "window {id}: {mail:#?}");
        }
        for Agent { id, .. } in &self.agents {
            assert_eq!(count(format!("[Handoff from background agent {id},")), 1, "agent {id}: {mail:#?}");
        }
    }

    /// An agent that was killed has no result, and its sender knows that its guidance may be unread.
    fn check_results_and_guidance(&self, handoffs: &[Value]) {
        for agent in self.agents.iter().filter(|agent| !agent.was_killed) {
            let handoff = handoffs.iter().find(|handoff| handoff["id"] == agent.id).unwrap();
            let result = handoff["text"].as_str().unwrap();
            assert!(agent.was_interrupted || result.starts_with(&agent.answer), "{}: {handoff:#}", agent.answer);
            let transcript = entries_in(Path::new(handoff["transcript"].as_str().unwrap()));
            let prompts = transcript.iter().map(|entry| &entry["message"]).filter(|message| message["role"] == "user");
            let texts = prompts.filter_map(|prompt| prompt["content"][0]["text"].as_str());
            assert_eq!(texts.filter(|text| text.starts_with("guidance")).collect::<Vec<_>>(), agent.guidance);
        }
    }

    /// Each message has arrived once, with its sender, and each reader's mail is in the order sent.
    fn check_mail(&self, mail: &[String]) {
        let mut last_by_reader = BTreeMap::new();
        for sent in &self.sent {
            let (reader, place) = match sent {
                Sent::Handoff { window } => {
                    (&None, mail.iter().position(|one| one.starts_with(&handoff_start(window))))
                }
                Sent::Message { text, to } => {
                    // What a window ended without reading has gone to the owner, with a line before it.
                    let returned = to.as_ref().map(|id| format!("[Window {id} ended before it read this]\n{text}"));
                    let copies = mail.iter().filter(|one| *one == text || Some(*one) == returned.as_ref());
                    assert_eq!(copies.count(), 1, "{text}: {mail:#?}");
                    (to, mail.iter().position(|one| one == text))
                }
            };
            let Some(place) = place else { continue };
            let last = last_by_reader.insert(reader, place);
            assert!(last < Some(place), "{} came too early: {mail:#?}", mail[place]);
        }
    }

    fn check_system_prompts(&self) {
        let mut by_conversation = BTreeMap::new();
        for turn in self.sandbox.model().turns() {
            let system = turn.texts("system").concat();
            let is_member = turn.tools().contains(&"search_handoffs");
            assert_eq!(system.matches("<profile>").count(), usize::from(is_member), "{system}");
            let conversation = system.lines().next().unwrap().to_owned();
            assert!(conversation.starts_with("Conversation "), "{system}");
            assert_eq!(*by_conversation.entry(conversation).or_insert(system.clone()), system);
        }
    }

    /// The mail in every session but the forks, in the order in which it arrived.
    fn all_mail(&self) -> Vec<String> {
        let folders = [self.sandbox.sessions_of("app"), self.sandbox.pictl_home().join("state/profiles/work/sessions")];
        let files = folders.iter().flat_map(fs::read_dir).flatten().map(|file| file.unwrap().path());
        let mut mail: Vec<_> = files.flat_map(|file| entries_in(&file)).collect();
        mail.retain(|entry| entry["customType"] == "pictl-mail");
        mail.sort_by_key(|entry| entry["timestamp"].to_string());
        mail.iter().map(|entry| entry["content"].as_str().unwrap().into()).collect()
    }
}

fn ids_of(items: &[Value]) -> BTreeSet<&str> {
    items.iter().map(|item| item["id"].as_str().unwrap()).collect()
}

fn handoff_start(window: &str) -> String {
    format!("[Handoff from window {window},")
}
