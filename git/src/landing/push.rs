//! Pushing a task's branch, and opening a pull request for it. Nothing else in pictl pushes.

use anyhow::Context;
use pictl_protocol::task::{PullRequest, PullRequestState};

use super::Landing;

impl Landing<'_> {
    /// Returns the task's pull request, which is opened unless it has an open one.
    pub fn push(&self) -> anyhow::Result<PullRequest> {
        let (name, base) = (&self.task.name, &self.base.name);
        let of_base = self.setting(&format!("branch.{base}.remote"))?.filter(|remote| remote != ".");
        let of_base = of_base.unwrap_or("origin".into());
        let chosen = self.setting(&format!("branch.{name}.pushRemote"))?.or(self.setting("remote.pushDefault")?);
        let remote = chosen.as_ref().unwrap_or(&of_base);
        let open = self.task.pull_request.clone();
        let open = open.filter(|request| matches!(request.state, PullRequestState::Open | PullRequestState::Unknown));

        let (git, top) = (self.worktree.git, &self.worktree.top);
        let push = git.run_as_typed(top, "git", &["push", "--quiet", "--set-upstream", "--no-follow-tags"]);
        // After a rebase, this replaces only commits that the branch itself has had.
        let force = ["--force-with-lease", "--force-if-includes"].into_iter().filter(|_| open.is_some());
        let push = push.args(force).args(["--", remote, &format!("refs/heads/{name}:refs/heads/{name}")]);
        push.shown(self.show).bytes().with_context(|| format!("git cannot push it to {remote}"))?;
        // gh says if there is one already.
        open.filter(|request| request.state == PullRequestState::Open).map_or_else(
            || self.open_pull_request(*remote == of_base).context("it is pushed, but has no pull request"),
            Ok,
        )
    }

    fn open_pull_request(&self, is_on_base_remote: bool) -> anyhow::Result<PullRequest> {
        let base = self.setting(&format!("branch.{}.merge", self.base.name))?.unwrap_or(self.base.name.clone());
        let log = self.worktree.run(&["log", "--reverse", "--no-merges", "--format=%B", &self.tip]);
        let messages = log.args(self.base.not_in_task()).text()?;
        let (title, body) = messages.split_once('\n').unwrap_or((&messages, ""));
        let options =
            ["pr", "create", "--base", base.trim_start_matches("refs/heads/"), "--title", title, "--body-file", "-"];
        let gh = self.worktree.git.run_as_typed(&self.worktree.top, "gh", &options);
        // For a fork, gh goes by the branch's upstream.
        let gh = gh.args(["--head", &self.task.name].into_iter().filter(|_| is_on_base_remote));
        match gh.input(format!("{}\n", body.trim())).text() {
            Ok(printed) => find_link(&printed).context("gh printed no link to it"),
            Err(error) => {
                find_link(&error.to_string()).filter(|_| error.to_string().contains("already exists")).ok_or(error)
            }
        }
    }

    fn setting(&self, key: &str) -> anyhow::Result<Option<String>> {
        self.worktree.git.run_as_typed(&self.worktree.top, "git", &["config", "--get", key]).answer()
    }
}

fn find_link(text: &str) -> Option<PullRequest> {
    let parse = |url: &str| {
        let number = url.rsplit_once("/pull/")?.1.parse().ok()?;
        Some(PullRequest { number, url: url.into(), state: PullRequestState::Open })
    };
    text.split_whitespace().rev().find_map(parse)
}
