//! The base of a linked worktree's branch.

use super::heads::Heads;
use super::{Base, merge_base};
use crate::Checkout;
use crate::history::{Branch, Move, made_by, short_name};

/// A base that was rewritten longer ago than this is not looked for.
const MAX_FORMER_TIPS: &str = "--max-count=1000";

/// What is known of where a branch came from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// A branch, a tag or a commit.
    pub name: Option<&'a str>,
    pub first_commit: Option<&'a str>,
}

impl Base {
    /// Where the branch last left its base. `None` if it has none, as the default branch has not.
    pub fn of_worktree(checkout: &Checkout, noted: Source) -> anyhow::Result<Option<Self>> {
        let Some(heads) = Heads::of(checkout)? else { return Ok(None) };
        let branch = checkout.branch_at_work()?;
        let default = checkout.git.default_branch(&checkout.top)?;
        if branch.is_some() && branch == default {
            return Ok(None);
        }
        let log = branch.as_ref().map_or("HEAD".into(), |name| format!("refs/heads/{name}"));
        let branch_moves = checkout.reflog(&[&log])?;
        let (name, first_commit) = creation(checkout, &branch_moves, branch.as_deref())?.unzip();
        let source = Source { name: noted.name.or(name.flatten()), first_commit: noted.first_commit.or(first_commit) };
        let (bases, fixed) = bases(checkout, source.name, default.as_deref(), branch.as_deref())?;
        let mut tips: Vec<_> = bases.iter().map(|base| base.commit.as_str()).chain(fixed.as_deref()).collect();
        if tips.is_empty() {
            tips.extend(source.first_commit);
        }
        let Some(start) = merge_base(checkout, &heads.head, &tips)? else { return Ok(None) };
        if start == heads.head && heads.merging.is_none() {
            return Self::at(checkout, Some(start)).map(Some);
        }

        let moves = [checkout.reflog(&["HEAD"])?, branch_moves.clone()].concat();
        let made_here = made_by(&moves);
        let mut own = heads.commits_not_in(&tips)?;
        let (rebased, written): (Vec<_>, Vec<_>) =
            moves.iter().filter(|step| step.made_it()).partition(|step| step.is_rebase_step());
        let written: Vec<_> = written.iter().map(|step| step.commit.as_str()).collect();
        if own.iter().any(|id| !written.contains(&id.as_str())) {
            // The base may have been amended, replaced or deleted since the branch took commits from it.
            let former = former_tips(checkout, &bases, source)?;
            tips.extend(former.iter().map(String::as_str));
            let never_in_base = heads.commits_not_in(&tips)?;
            own.retain(|id| never_in_base.contains(id) || made_here.contains(id.as_str()));
            // A rebase on one copy of the base replays the commits that the branch had from another.
            let replayed: Vec<_> =
                rebased.iter().map(|step| step.commit.as_str()).filter(|id| own.contains(*id)).collect();
            if !replayed.is_empty() {
                let copies = heads.copies_among(&replayed, &tips, &written)?;
                own.retain(|id| !copies.contains(id));
            }
        }
        heads.base(Some(start), |id| own.contains(id)).map(Some)
    }
}

/// Where the base has been before.
fn former_tips(checkout: &Checkout, bases: &[Branch], source: Source) -> anyhow::Result<Vec<String>> {
    let logs = [MAX_FORMER_TIPS].into_iter().chain(bases.iter().map(|base| base.full_name.as_str()));
    let logged = if bases.is_empty() { Vec::new() } else { checkout.reflog(&logs.collect::<Vec<_>>())? };
    // Of a branch that was created from `HEAD`, the base is most often the branch of the main checkout.
    let of_main = (source.first_commit.is_some() && source.name.is_none()).then_some("main-worktree/HEAD");
    Ok(logged
        .into_iter()
        .map(|step| step.commit)
        .chain(source.first_commit.into_iter().chain(of_main).map(String::from))
        .collect())
}

/// Every copy of the base, of its upstream and of the default branch. A base that is no branch is returned as a commit.
fn bases(
    checkout: &Checkout,
    named: Option<&str>,
    default: Option<&str>,
    own: Option<&str>,
) -> anyhow::Result<(Vec<Branch>, Option<String>)> {
    let resolve =
        |name| checkout.run(&["rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name]);
    let full_name = named.map_or(Ok(None), |name| resolve(name).answer())?;
    let branch = full_name.as_deref().filter(|name| short_name(name) != *name).map(short_name);
    let fixed =
        named.filter(|_| branch.is_none() && full_name.is_some()).map_or(Ok(None), |name| checkout.commit(name))?;
    // A base that has been deleted here may still be on a remote.
    let branch = branch.or(named.filter(|_| full_name.is_none()));
    let mut found =
        checkout.git.branches_named(&checkout.top, &branch.into_iter().chain(default).collect::<Vec<_>>())?;
    let is_new = |name: &&str| !name.is_empty() && found.iter().all(|known| known.name() != *name);
    let upstreams: Vec<_> = found.iter().map(|base| short_name(&base.follows)).filter(is_new).collect();
    found.extend(checkout.git.branches_named(&checkout.top, &upstreams)?);
    // Pushing a branch does not land it.
    found.retain(|base| Some(base.name()) != own);
    Ok((found, fixed))
}

/// What a branch was created from, as it was typed, and at which commit. Its own copy on a remote is no base.
pub fn creation<'a>(
    checkout: &Checkout,
    moves: &'a [Move],
    branch: Option<&str>,
) -> anyhow::Result<Option<(Option<&'a str>, &'a str)>> {
    let Some(first) = moves.last() else { return Ok(None) };
    // A worktree with no branch starts where it was made.
    let Some(branch) = branch else { return Ok(Some((None, &first.commit))) };
    let Some(from) = first.message.strip_prefix("branch: Created from ") else { return Ok(None) };
    let with_remote = from.trim_start_matches("refs/").trim_start_matches("remotes/");
    // `feature/login` only looks like a remote's `login`.
    let is_own_copy = with_remote.split_once('/').is_some_and(|(_, name)| name == branch)
        && !checkout.has_commit(&format!("refs/heads/{from}"))?;
    // By now, a name such as `HEAD~2` means another commit.
    let is_lasting = !from.contains(['~', '^', '@']) && !from.ends_with("HEAD");
    Ok((!is_own_copy).then_some((is_lasting.then_some(from), &first.commit)))
}
