//! The base of an agent that has no branch of its own: where it began.

use std::collections::HashSet;

use super::heads::Heads;
use super::{Base, merge_base};
use crate::Checkout;
use crate::history::{Move, made_by};
use crate::work::beginning::Origin;

impl Base {
    /// A commit that was not made in this checkout since `origin` has only been pulled.
    pub fn since(checkout: &Checkout, origin: &Origin) -> anyhow::Result<Self> {
        let Some(heads) = Heads::of(checkout)? else { return Self::at(checkout, None) };
        if origin.commit.as_ref() == Some(&heads.head) && heads.merging.is_none() {
            return Self::at(checkout, Some(heads.head));
        }
        let moves = checkout.reflog(&["HEAD"])?;
        let mut start = origin.commit_in(checkout)?;
        if let Some(began) = start.clone() {
            let shared = merge_base(checkout, &heads.head, &[&began])?;
            if shared != start && was_only_left(checkout, origin, &began, &moves)? {
                start = shared;
            }
        }
        let own = if moves.is_empty() {
            heads.commits_by_user(start.as_deref())?
        } else {
            heads.versions_of(&made_by(origin.later_moves(&moves)), start.as_deref())?
        };
        heads.base(start, |id| own.contains(id))
    }

    /// Where the branch left the default one. On that itself, where it left its upstream, or else where the agent began.
    pub fn of_whole_branch(checkout: &Checkout, origin: &Origin) -> anyhow::Result<Self> {
        let Some(head) = checkout.commit("HEAD")? else { return Self::at(checkout, None) };
        let began = origin.commit_in(checkout)?;
        let default = checkout.git.default_branch(&checkout.top)?;
        let mut tips = checkout.git.branches_named(&checkout.top, default.as_deref().as_slice())?;
        let mut from = Some(head);
        if checkout.branch_at_work()? == default {
            tips.retain(|tip| !tip.is_local());
            from.clone_from(&began);
        }
        let tips: Vec<_> = tips.iter().map(|tip| tip.commit.as_str()).collect();
        let left_at = from.map_or(Ok(None), |from| merge_base(checkout, &from, &tips))?;
        Self::at(checkout, left_at.or(began))
    }
}

/// `HEAD` no longer has the commit `began`. It has been left behind if something else was checked out, or its remote has
/// dropped it. If it was amended, rebased or reset instead, what has become of its changes is the agent's doing.
fn was_only_left(checkout: &Checkout, origin: &Origin, began: &str, moves: &[Move]) -> anyhow::Result<bool> {
    let later = origin.later_moves(moves);
    let visited = later.iter().map(|step| step.commit.clone()).chain([format!("^{began}")]);
    let descendants = checkout.run(&["rev-list", "--ancestry-path", "--stdin"]).lines_in(visited).text()?;
    let with_it: HashSet<_> = descendants.lines().chain([began]).collect();
    let without_it = later.iter().take_while(|step| !with_it.contains(step.commit.as_str())).count();
    let Some(leaving) = later[..without_it].last() else { return Ok(checkout.branch_at_work()? != origin.branch) };
    // A branch on which it was rewritten may have been left since.
    let is_switch = |pair: &&[Move]| pair[0].action() == "checkout" && pair[0].commit != pair[1].commit;
    if let Some([_, left]) = later[..without_it].windows(2).rfind(is_switch)
        && merge_base(checkout, "HEAD", &[&left.commit])?.as_ref() != Some(&left.commit)
    {
        return Ok(true);
    }
    let is_to_remote =
        leaving.action() == "reset" && ["/", "@{u", "FETCH_HEAD"].iter().any(|mark| leaving.message.contains(mark));
    let was_fetched = !made_by(moves).contains(began);
    Ok(leaving.action() == "checkout" || was_fetched && (is_to_remote || leaving.action().ends_with("(start)")))
}
