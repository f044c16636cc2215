//! Listing, finding and picking saved sessions. The agents' files are the only truth, and are read off the daemon's thread.

mod cursor;
mod finding;
mod listing;
mod opening;
mod search;
mod summary;

use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use pictl_agents::sessions::{Folders, Problems, absolute, agent_dir, store_of};
use pictl_protocol::agent::AgentKind;
use pictl_protocol::ids::Pid;
use pictl_protocol::methods::sessions::{
    FindSession, ListSessions, Paging, PickSession, Picked, PreviewSession, SavedSession, SessionPage, SessionPreview,
    SetPaging,
};
use pictl_protocol::rpc::Error;

use self::listing::Reader;
use self::summary::Summaries;
use super::claims::{Claims, held_error};
use crate::blocking::read_paths;
use crate::live_list::LiveList;
use crate::server::{Call, Router};
use crate::settings::Settings;
use crate::sources::fast_resume;

const PAGE_SIZES: RangeInclusive<i64> = 1..=50;
const DEFAULT_PAGE_SIZE: i64 = 20;
const DAYS: RangeInclusive<i64> = 0..=30;
const DEFAULT_DAYS: i64 = 7;
/// A long answer is there from its start.
const PREVIEW_TEXT_BYTES: usize = 32 * 1024;

struct Sessions {
    live_list: Rc<LiveList>,
    claims: Rc<Claims>,
    summaries: Arc<Summaries>,
}

pub fn serve(router: &mut Router, settings: &Rc<Settings>, live_list: &Rc<LiveList>, claims: &Rc<Claims>) {
    let sessions =
        Rc::new(Sessions { live_list: live_list.clone(), claims: claims.clone(), summaries: Arc::default() });
    router.on_read(&sessions, list);
    router.on_read(&sessions, find);
    router.on_read(&sessions, preview);
    router.on(&sessions, pick);
    router.on(settings, paging);
    opening::serve(router, live_list);
}

async fn list(sessions: &Rc<Sessions>, _: &Call, request: ListSessions) -> Result<SessionPage, Error> {
    let mut folders = Folders::of(&request.dirs)?.only(request.agent.as_ref())?;
    folders.include(request.other_cwds.as_deref().unwrap_or_default())?;
    sessions.read(folders, None, move |reader| reader.page(&request)).await
}

async fn find(sessions: &Rc<Sessions>, _: &Call, request: FindSession) -> Result<SavedSession, Error> {
    let folders = Folders::of(&request.dirs)?.only(request.agent.as_ref())?;
    let find = move |reader: &Reader| match request.agent {
        Some(_) => reader.with_id(&request.session),
        None => reader.find(&request.session),
    };
    sessions.read(folders, None, find).await
}

async fn preview(_: &Rc<Sessions>, _: &Call, request: PreviewSession) -> Result<SessionPreview, Error> {
    let path = absolute(&request.path)?;
    let store = store_of(&request.agent.unwrap_or_default())?;
    read_paths(move |disk| {
        let file = store.at(disk, &path, request.id.as_deref().unwrap_or_default())?;
        Ok(SessionPreview { messages: file.last_messages(disk, PREVIEW_TEXT_BYTES)? })
    })
    .await
}

async fn pick(sessions: &Rc<Sessions>, call: &Call, request: PickSession) -> Result<Picked, Error> {
    let claimant = call.process()?;
    let claims = sessions.claims.lock().await;
    let folders = Folders::of(&request.dirs)?.only(Some(&AgentKind::default()))?;
    let choose = move |reader: &Reader| reader.pick(request.current.as_deref(), request.choice);
    let picked = sessions.read(folders, Some(claimant.pid), choose).await?;
    match claims.claim(Path::new(&picked.session.path), claimant, None).await? {
        Some(holder) => Err(held_error(holder)),
        None => Ok(picked),
    }
}

async fn paging(settings: &Rc<Settings>, _: &Call, request: SetPaging) -> Result<Paging, Error> {
    let clamp = |value: i64, range: RangeInclusive<i64>| value.clamp(*range.start(), *range.end());
    if let Some(page) = request.page {
        settings.write("sessions", "page", clamp(page, PAGE_SIZES)).await?;
    }
    if let Some(days) = request.days {
        settings.write("sessions", "days", clamp(days, DAYS)).await?;
    }
    let ours = &settings.fresh().await.sessions;
    let agent_dir = agent_dir(request.agent_dir.as_deref())?;
    let theirs = read_paths(move |disk| Ok(fast_resume::settings(disk, &agent_dir))).await?;
    Ok(Paging {
        page: clamp(ours.page.or(theirs.page_size).unwrap_or(DEFAULT_PAGE_SIZE), PAGE_SIZES),
        days: clamp(ours.days.or(theirs.max_days).unwrap_or(DEFAULT_DAYS), DAYS),
    })
}

impl Sessions {
    /// What the process `caller` holds does not count as held.
    async fn read<T: Send + 'static>(
        &self,
        folders: Folders,
        caller: Option<Pid>,
        read: impl Fn(&Reader) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Result<T, Error> {
        let holders = self.claims.holders(Some(folders.agent_dir.clone()), caller).await?;
        let (summaries, rows) = (self.summaries.clone(), self.live_list.rows(|row| row.host.is_none()));
        read_paths(move |disk| {
            let problems = Problems::default();
            read(&Reader { disk, folders: &folders, summaries: &summaries, holders: &holders, rows: &rows, problems })
        })
        .await
    }
}
