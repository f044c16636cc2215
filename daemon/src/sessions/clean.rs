//! Clean-up, which goes ahead only while it is known what every Pi of the project has open.

use std::collections::HashSet;
use std::rc::Rc;

use pictl_protocol::methods::clean::{CleanTrees, ListTrees, Tidied, TidyForks, Trees};
use pictl_protocol::methods::sessions::Shelf;
use pictl_protocol::rpc::{Error, ErrorKind};

use super::shelf::Folders;
use super::{Sessions, forks, trees};
use crate::server::Call;
use crate::startup::FileId;
use crate::{blocking, restore};

/// The files that must stay where they are.
pub struct InUse {
    open: HashSet<FileId>,
    restorable: HashSet<FileId>,
}

impl InUse {
    pub fn reason(&self, file: FileId) -> Option<&'static str> {
        let open = self.open.contains(&file).then_some("a Pi has it open");
        open.or(self.restorable.contains(&file).then_some("`pictl restore` would bring it back"))
    }
}

pub async fn list_trees(sessions: &Rc<Sessions>, _: &Call, ListTrees { shelf }: ListTrees) -> Result<Trees, Error> {
    with_in_use(sessions, &shelf, trees::survey).await
}

pub async fn clean_trees(sessions: &Rc<Sessions>, _: &Call, request: CleanTrees) -> Result<Trees, Error> {
    let _no_claims_meanwhile = sessions.claims.turn().await;
    with_in_use(sessions, &request.shelf, move |folders, in_use| trees::delete(folders, in_use, request.trees)).await
}

pub async fn tidy_forks(sessions: &Rc<Sessions>, _: &Call, request: TidyForks) -> Result<Tidied, Error> {
    let TidyForks { shelf, dry_run, only, if_enabled } = request;
    if if_enabled && !sessions.settings.current().sessions.tidy_legacy_forks {
        return Ok(Tidied::default());
    }
    // Reading takes long, so claims are held up only for the few files that then move.
    let plan = with_in_use(sessions, &shelf, move |folders, in_use| forks::tidy(folders, in_use, only, true)).await?;
    if dry_run {
        return Ok(plan);
    }
    let _no_claims_meanwhile = sessions.claims.turn().await;
    let only = Some(plan.moved);
    let mut done =
        with_in_use(sessions, &shelf, move |folders, in_use| forks::tidy(folders, in_use, only, false)).await?;
    done.kept.extend(plan.kept);
    Ok(done)
}

async fn with_in_use<T: Send + 'static>(
    sessions: &Sessions,
    shelf: &Shelf,
    work: impl FnOnce(&Folders, &InUse) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let folders = Folders::of(shelf)?;
    sessions.fleet.survey(Some(std::time::Instant::now())).await;
    let here =
        sessions.fleet.snapshot(|row| row.host.is_none() && row.cwd.as_ref().is_none_or(|cwd| *cwd == shelf.cwd));
    if let Some(silent) = here.instances.iter().find(|row| row.session_id.is_none() && row.session_file.is_none()) {
        let message = format!(
            "a Pi in this project (pid {}) has not said which session it has open; type /reload in it, or quit it",
            silent.pid
        );
        return Err(Error::new(ErrorKind::Refused, message));
    }
    let open = sessions.claims.holders(Some(folders.agent_dir.clone()), None).await?.into_keys().collect();
    let home = sessions.home.clone();
    blocking(move || work(&folders, &InUse { open, restorable: restore::remembered_sessions(&home)? })).await
}
