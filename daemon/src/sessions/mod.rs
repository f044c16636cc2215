//! Saved sessions. Pi's files are the only truth; they are read off the daemon's thread.

mod claims;
mod clean;
mod forks;
mod listing;
mod shelf;
mod summary;
mod trees;

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use pictl_protocol::home::Home;
use pictl_protocol::ids::Pid;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::sessions::{
    Claim, ClaimSession, FindSession, ListSessions, MAX_SEARCH_BYTES, Paging, PickSession, Picked, ReleaseSession,
    SavedSession, SessionPage, SetPaging, Shelf,
};
use pictl_protocol::rpc::{Error, ErrorKind};

pub use self::claims::{Claims, refuse_held};
use self::listing::Reader;
use self::shelf::Folders;
use self::summary::Summaries;
use crate::blocking;
use crate::fleet::Fleet;
use crate::server::{Call, Router};
use crate::settings::Settings;
use crate::sources::fast_resume;
use crate::sources::session_file::Query;

struct Sessions {
    home: Home,
    fleet: Rc<Fleet>,
    settings: Rc<Settings>,
    claims: Rc<Claims>,
    summaries: Arc<Summaries>,
}

pub fn serve(router: &mut Router, home: &Home, fleet: &Rc<Fleet>, settings: &Rc<Settings>) -> Rc<Claims> {
    let sessions = Rc::new(Sessions {
        home: home.clone(),
        fleet: fleet.clone(),
        settings: settings.clone(),
        claims: Claims::new(fleet),
        summaries: Arc::default(),
    });
    router.on(&sessions, list);
    router.on(&sessions, find);
    router.on(&sessions, pick);
    router.on(&sessions, claim);
    router.on(&sessions, release);
    router.on(&sessions, paging);
    router.on(&sessions, clean::list_trees);
    router.on(&sessions, clean::clean_trees);
    router.on(&sessions, clean::tidy_forks);
    sessions.claims.clone()
}

/// `None` for no text.
pub fn query(text: Option<&str>) -> Result<Option<Query>, Error> {
    let too_long = || Error::new(ErrorKind::TooLarge, "the search is over 1,000 bytes; search for a part of it");
    match text.filter(|text| !text.trim().is_empty()) {
        Some(text) if text.len() > MAX_SEARCH_BYTES => Err(too_long()),
        text => text.map(Query::new).transpose().map_err(|_| too_long()),
    }
}

async fn list(sessions: &Rc<Sessions>, _: &Call, request: ListSessions) -> Result<SessionPage, Error> {
    let shelf = request.shelf.clone();
    sessions.read(&shelf, None, move |reader| reader.page(&request, query(request.search.as_deref())?.as_ref())).await
}

async fn find(sessions: &Rc<Sessions>, _: &Call, request: FindSession) -> Result<SavedSession, Error> {
    sessions.read(&request.shelf, None, move |reader| reader.find(&request.session)).await
}

async fn pick(sessions: &Rc<Sessions>, call: &Call, request: PickSession) -> Result<Picked, Error> {
    let PickSession { shelf, current, choice } = request;
    let (claimant, turn) = (call.process()?, sessions.claims.turn().await);
    let picked =
        sessions.read(&shelf, Some(claimant.pid), move |reader| reader.pick(current.as_deref(), choice)).await?;
    match turn.claim(Path::new(&picked.session.path), claimant, None).await? {
        Some(holder) => Err(refuse_held(&holder)),
        None => Ok(picked),
    }
}

async fn claim(sessions: &Rc<Sessions>, call: &Call, request: ClaimSession) -> Result<Claim, Error> {
    let (path, agent_dir) = (shelf::absolute(&request.path)?, shelf::agent_dir(request.agent_dir.as_deref())?);
    Ok(Claim { holder: sessions.claims.turn().await.claim(&path, call.process()?, Some(agent_dir)).await? })
}

async fn release(sessions: &Rc<Sessions>, call: &Call, _: ReleaseSession) -> Result<Done, Error> {
    sessions.claims.release(call.process()?.pid);
    Ok(Done {})
}

async fn paging(sessions: &Rc<Sessions>, _: &Call, request: SetPaging) -> Result<Paging, Error> {
    let (clamp_page, clamp_days) = (|page: i64| page.clamp(1, 50), |days: i64| days.clamp(0, 30));
    for (key, value) in [("page", request.page.map(clamp_page)), ("days", request.days.map(clamp_days))] {
        if let Some(value) = value {
            sessions.settings.write("sessions", key, value)?;
        }
    }
    let ours = &sessions.settings.current().sessions;
    let theirs = fast_resume::settings(&shelf::agent_dir(request.agent_dir.as_deref())?);
    Ok(Paging {
        page: ours.page.or(theirs.page_size).map_or(20, clamp_page),
        days: ours.days.or(theirs.max_days).map_or(7, clamp_days),
    })
}

impl Sessions {
    async fn read<T: Send + 'static>(
        &self,
        shelf: &Shelf,
        caller: Option<Pid>,
        work: impl FnOnce(Reader) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (folders, summaries) = (Folders::of(shelf)?, self.summaries.clone());
        let holders = self.claims.holders(Some(folders.agent_dir.clone()), caller).await?;
        blocking(move || work(Reader { folders, summaries: &summaries, holders })).await
    }
}
