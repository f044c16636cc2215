//! What a landing is asked to do, and what it comes to. `pictl` answers this request itself, and the daemon never sees it.

use pictl_protocol::rpc::{Error, Method};
use pictl_protocol::task::{KEPT_DAYS, PullRequest};
use serde::{Deserialize, Serialize};

use crate::consent::Consent;
use crate::words::count;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LandTask {
    pub target: String,
    pub squash: bool,
    pub merge: bool,
    pub fix: bool,
    pub pr: bool,
    pub keep: bool,
    pub dry_run: bool,
    pub base: Option<String>,
    /// Every question is answered with a yes.
    pub yes: bool,
    /// The digests of the questions that have been. With these, no other is asked: the landing stops, and returns it.
    pub agreed: Option<Vec<String>>,
}

impl Method for LandTask {
    const NAME: &str = "land";
    type Output = Landed;
}

/// What became of one task. This passes between machines, so its keys may only be added to.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Landed {
    pub name: String,
    pub base: Option<String>,
    /// The base has the task's work.
    pub landed: bool,
    /// The base's new commit. `None` if the work had landed before.
    pub commit: Option<String>,
    /// The ref that has the commits which were rewritten.
    pub kept_as: Option<String>,
    /// The subjects of the commits that it had from an earlier base, and that do not land.
    pub left_out: Vec<String>,
    pub pull_request: Option<PullRequest>,
    /// The task's agents, worktree and branch have gone.
    pub cleared: bool,
    /// Why they have not, if they were to.
    pub left: Option<String>,
    /// The steps that a dry run would have taken.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
    pub error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Consent>,
}

impl Landed {
    /// All that has been done. It does not have the error.
    pub fn lines(&self) -> Vec<String> {
        let (name, base) = (&self.name, self.base.as_deref().unwrap_or("its base"));
        let outcome = match (&self.commit, &self.pull_request) {
            (Some(commit), _) => Some(format!("Landed {name} on {base}, at {commit:.7}.")),
            _ if self.landed => Some(format!("{name} has landed on {base} already.")),
            (_, Some(request)) => Some(format!("Pushed {name}: {}", request.url)),
            _ => None,
        };
        let lines = [
            outcome,
            (!self.steps.is_empty()).then(|| format!("For {name}, pictl would {}.", self.steps.join(", then "))),
            (!self.left_out.is_empty() && (self.error.is_none() || self.kept_as.is_some())).then(|| {
                let number = count(self.left_out.len() as u64, "commit");
                format!("Left out, as not its own: {number} from an earlier base, up to \"{:.60}\".", self.left_out[0])
            }),
            self.kept_as
                .as_ref()
                .map(|kept| format!("Its commits were rewritten. The old ones stay for {KEPT_DAYS} days, as {kept}.")),
            self.cleared.then(|| format!("Cleared {name} away.")),
            self.left.as_ref().map(|cause| format!("The task {name} is left: {cause}.")),
        ];
        lines.into_iter().flatten().collect()
    }
}
