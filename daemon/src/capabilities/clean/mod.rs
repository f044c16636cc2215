//! Removing what subagents left among a project's sessions. It goes ahead only while it is known
//! what every Pi of the project has open.

mod authors;
mod forks;
mod trees;

use std::collections::HashSet;
use std::rc::Rc;

use pictl_agents::about;
use pictl_agents::sessions::Folders;
use pictl_os::FileId;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::sessions::{CleanTrees, ListTrees, Tidied, TidyForks, Trees};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::claims::Claims;
use super::restore;
use crate::blocking::{change_paths, read_paths};
use crate::server::{Call, Router};
use crate::services::Services;

struct Cleaner {
    services: Rc<Services>,
    claims: Rc<Claims>,
}

/// The files that must stay where they are.
struct InUse {
    open: HashSet<FileId>,
    restorable: HashSet<FileId>,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, claims: &Rc<Claims>) {
    let cleaner = Rc::new(Cleaner { services: services.clone(), claims: claims.clone() });
    router.on_read(&cleaner, list_trees);
    router.on(&cleaner, clean_trees);
    router.on(&cleaner, tidy_forks);
}

async fn list_trees(cleaner: &Rc<Cleaner>, _: &Call, request: ListTrees) -> Result<Trees, Error> {
    let folders = Folders::of(&request.dirs)?;
    let in_use = cleaner.in_use(&folders).await?;
    read_paths(move |disk| trees::list(disk, &folders, &in_use)).await
}

async fn clean_trees(cleaner: &Rc<Cleaner>, _: &Call, request: CleanTrees) -> Result<Trees, Error> {
    let folders = Folders::of(&request.dirs)?;
    let in_use = cleaner.in_use(&folders).await?;
    let read = folders.clone();
    // Reading the sessions takes long, so claims are not held up for it.
    let plan = read_paths(move |disk| trees::list(disk, &read, &in_use)).await?;
    let _no_claims_meanwhile = cleaner.claims.lock().await;
    let in_use = cleaner.in_use(&folders).await?;
    change_paths(move |disk| trees::delete(disk, &folders, &in_use, &plan, request.trees)).await
}

async fn tidy_forks(cleaner: &Rc<Cleaner>, _: &Call, request: TidyForks) -> Result<Tidied, Error> {
    if request.if_enabled && !cleaner.services.settings.fresh().await.sessions.tidy_legacy_forks {
        return Ok(Tidied::default());
    }
    let folders = Folders::of(&request.dirs)?;
    let in_use = cleaner.in_use(&folders).await?;
    let read = folders.clone();
    // Reading takes long, so claims are held up only for the few files that then move.
    let plan = read_paths(move |disk| forks::tidy(disk, &read, &in_use, request.only.as_deref(), true)).await?;
    if request.dry_run {
        return Ok(plan);
    }
    let _no_claims_meanwhile = cleaner.claims.lock().await;
    let in_use = cleaner.in_use(&folders).await?;
    let mut done = change_paths(move |disk| forks::tidy(disk, &folders, &in_use, Some(&plan.moved), false)).await?;
    done.kept.extend(plan.kept);
    Ok(done)
}

impl Cleaner {
    async fn in_use(&self, folders: &Folders) -> Result<InUse, Error> {
        self.services.live_list.poll_now().await;
        let is_here = |row: &Instance| row.host.is_none() && row.cwd.as_ref().is_none_or(|cwd| *cwd == folders.cwd);
        let here = self.services.live_list.rows(is_here);
        if let Some(row) = here.iter().find(|row| {
            about(&row.agent).claims_session_files && row.session_id.is_none() && row.session_file.is_none()
        }) {
            let message = format!(
                "a Pi in this project (pid {}) has not said which session it has open; type /reload in it, or quit it",
                row.pid
            );
            return Err(Error::new(ErrorKind::Refused, message));
        }
        let open = self.claims.holders(Some(folders.agent_dir.clone()), None).await?.into_keys().collect();
        let home = self.services.home.clone();
        let restorable = read_paths(move |disk| restore::remembered_sessions(disk, &home)).await?;
        Ok(InUse { open, restorable })
    }
}

impl InUse {
    /// Why a file must stay, if it must.
    fn reason(&self, file: FileId) -> Option<&'static str> {
        if self.open.contains(&file) {
            Some("a Pi has it open")
        } else if self.restorable.contains(&file) {
            Some("`pictl restore` would bring it back")
        } else {
            None
        }
    }
}
