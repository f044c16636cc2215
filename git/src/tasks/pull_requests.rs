//! Asking `gh` what has become of a repository's pull requests.

use anyhow::Context;
use pictl_protocol::task::PullRequestState;
use pictl_protocol::task_file::TaskFile;
use serde::Deserialize;

use crate::Checkout;

const QUERY: [&str; 10] =
    ["pr", "list", "--author", "@me", "--state", "all", "--limit", "200", "--json", "number,state,headRefOid"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    number: u64,
    state: String,
    head_ref_oid: Option<String>,
}

/// Whether any may still change. A closed one can be opened again.
pub fn are_awaited(file: &TaskFile) -> bool {
    file.lasting()
        .filter_map(|task| task.pull_request.as_ref())
        .any(|request| request.state != PullRequestState::Merged)
}

/// One query for them all.
pub fn list(main: &Checkout) -> anyhow::Result<Vec<Listed>> {
    let printed = main.git.run_other(&main.top, "gh", &QUERY).env("GH_PROMPT_DISABLED", "1").bytes()?;
    serde_json::from_slice(&printed).context("cannot read what gh printed")
}

/// One that is not listed is `unknown`.
pub fn apply(listed: &[Listed], file: &mut TaskFile) {
    for task in &mut file.tasks {
        let awaited = task.pull_request.as_mut().filter(|request| request.state != PullRequestState::Merged);
        let Some(request) = awaited.filter(|_| task.ended.is_none()) else { continue };
        let found = listed.iter().find(|found| found.number == request.number);
        request.state = match found.map(|found| found.state.as_str()) {
            Some("OPEN") => PullRequestState::Open,
            Some("MERGED") => PullRequestState::Merged,
            Some("CLOSED") => PullRequestState::Closed,
            _ => PullRequestState::Unknown,
        };
        task.merged_commit =
            found.filter(|_| request.state == PullRequestState::Merged).and_then(|found| found.head_ref_oid.clone());
    }
}
