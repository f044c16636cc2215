//! Keeps a closed dashboard's drafts and unseen failures for the next one.

use std::cell::RefCell;
use std::rc::Rc;

use pictl_protocol::methods::Done;
use pictl_protocol::methods::actions::Answers;
use pictl_protocol::methods::dashboard::{LeaveBehind, LeftBehind, OpenDashboard};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::MAX_LINE_BYTES;
use pictl_view::notification::UNSEEN_FAILURE;

use super::notifications::Notifier;
use crate::server::{Call, Router};
use crate::services::Services;

/// All of the drafts go out in one line.
const MAX_DRAFT_BYTES: usize = MAX_LINE_BYTES / 2;
const MAX_FAILURES: usize = 10;
const MAX_FAILURE_CHARACTERS: usize = 100_000;

struct Kept {
    services: Rc<Services>,
    notifier: Rc<Notifier>,
    /// The oldest comes first, and goes first.
    drafts: RefCell<Vec<(String, Answers)>>,
    failures: RefCell<Vec<String>>,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, notifier: Rc<Notifier>) {
    let (drafts, failures) = Default::default();
    let kept = Rc::new(Kept { services: services.clone(), notifier, drafts, failures });
    router.on(&kept, async |kept: &Rc<Kept>, _: &Call, LeaveBehind(left)| {
        left.drafts.into_iter().for_each(|(name, answers)| kept.keep_draft(name, answers));
        left.failures.iter().for_each(|failure| kept.keep_failure(failure));
        Ok(Done {})
    });
    router.on(&kept, async |kept: &Rc<Kept>, _: &Call, OpenDashboard {}| {
        kept.services.problems.set("dashboard", None);
        Ok(LeftBehind { drafts: kept.drafts.borrow().iter().cloned().collect(), failures: kept.failures.take() })
    });
}

impl Kept {
    fn keep_draft(&self, name: String, answers: Answers) {
        let mut drafts = self.drafts.borrow_mut();
        drafts.retain(|(other, _)| *other != name);
        drafts.extend((!answers.is_empty()).then_some((name, answers)));
        while serde_json::json!(*drafts).to_string().len() > MAX_DRAFT_BYTES {
            drafts.remove(0);
        }
    }

    fn keep_failure(&self, failure: &str) {
        let mut failures = self.failures.borrow_mut();
        if failures.len() == MAX_FAILURES {
            failures.remove(0);
        }
        failures.push(failure.chars().take(MAX_FAILURE_CHARACTERS).collect());
        // A problem is logged, so it has none of the failure's own words.
        let problem = Problem::new(Source::State, ProblemKind::Failed, UNSEEN_FAILURE);
        self.services.problems.set("dashboard", Some(problem));
        self.notifier.tell_of_failure(failure);
    }
}
