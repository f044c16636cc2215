//! Asking git where a repository's tasks stand, and `gh` what has become of their pull requests.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::join_all;
use pictl_git::tasks::{Depth, Standing, pull_requests, survey};
use pictl_git::{Checkout, Git};
use pictl_protocol::ids::TaskId;
use pictl_protocol::instance::Instance;
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::TaskWork;
use pictl_protocol::task_file::TaskFile;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, timeout};

use super::store::Locked;
use super::{Repository, Tasks};
use crate::blocking::{Disk, read_paths, refusal};

const LOOK_TIMEOUT: Duration = Duration::from_secs(180);
const QUERY_TIMEOUT: Duration = Duration::from_secs(8);
/// An account has a quota of queries.
const QUERY_INTERVAL: Duration = Duration::from_secs(30);
const QUERY_INTERVAL_AFTER_FAILURE: Duration = Duration::from_secs(300);

impl Tasks {
    /// Brings the `work` of these rows up to date, whether or not that is awaited.
    pub fn refresh_rows(self: &Rc<Self>, is_wanted: impl Fn(&Instance) -> bool) -> Vec<JoinHandle<()>> {
        let rows = self.services.live_list.rows(|row| row.host.is_none() && row.work.is_some() && is_wanted(row));
        let ids: HashSet<_> = rows.iter().filter_map(|row| Some(&row.work.as_ref()?.id)).collect();
        let refresh = |repository: Rc<Repository>| {
            let own: Vec<_> =
                repository.file().lasting().filter(|task| ids.contains(&task.id)).map(|task| task.id.clone()).collect();
            (!own.is_empty()).then(|| self.refresh(repository, own))
        };
        self.all().into_iter().filter_map(refresh).collect()
    }

    /// All that is asked for while one look is under way is done by the next.
    pub(super) fn refresh(self: &Rc<Self>, repository: Rc<Repository>, ids: Vec<TaskId>) -> JoinHandle<()> {
        repository.due.borrow_mut().extend(ids);
        let tasks = self.clone();
        spawn_local(async move {
            let locked = repository.lock().await;
            let due = Vec::from_iter(repository.due.take());
            if !due.is_empty() {
                // The tasks themselves say why it has failed.
                let _ = tasks.look_under(&locked, Depth::Files(due)).await;
            }
        })
    }

    /// A caller that has gone does not cut a look short, for what it has found would be lost.
    pub(super) async fn look(
        self: &Rc<Self>,
        repository: &Rc<Repository>,
        depth: Depth,
    ) -> Result<Vec<Standing>, Error> {
        let (tasks, repository) = (self.clone(), repository.clone());
        let look = spawn_local(async move { tasks.look_under(&repository.lock().await, depth).await });
        look.await.expect("only a panic ends it early")
    }

    pub async fn look_under(&self, locked: &Locked<'_>, depth: Depth) -> Result<Vec<Standing>, Error> {
        let repository = locked.repository;
        let is_whole = !matches!(depth, Depth::Commits(_));
        let (file, memory) = (repository.file().clone(), repository.memory.clone());
        let look = read_paths(move |disk| {
            let mut file = file.clone();
            let found = if is_gone(disk, &file) { None } else { Some(survey(disk, &mut file, &memory, &depth)) };
            let found = found.transpose().map_err(refusal)?;
            Ok(found.map(|standings| (file, standings)))
        });
        let too_slow = |_| Err(Error::new(ErrorKind::Timeout, "git took over three minutes"));
        let found = timeout(LOOK_TIMEOUT, look).await.unwrap_or_else(too_slow);
        repository.is_gone.set(matches!(found, Ok(None)));
        let standings = match &found {
            Ok(Some((_, standings))) => standings.clone(),
            Ok(None) => Vec::new(),
            Err(error) => all_unknown(&repository.file(), &error.message),
        };
        if is_whole || found.is_err() {
            repository
                .standings
                .replace(standings.iter().map(|found| (found.work.id.clone(), found.clone())).collect());
        }
        // What git has said stays true if it cannot be written.
        let _ = self.change(locked, |old| found.iter().flatten().for_each(|(file, _)| old.clone_from(file))).await;
        found.map(|_| standings)
    }

    /// Looks at all of each repository's tasks. Returns why the state of some pull requests is not known.
    pub(super) async fn look_at_all(self: &Rc<Self>, repositories: &[Rc<Repository>]) -> Vec<Problem> {
        let look = async |repository: &Rc<Repository>| {
            let problem = self.ask_for_pull_requests(repository).await.err();
            let _ = self.look(repository, Depth::All).await;
            let message = format!("cannot ask gh for the pull requests of {}: {}", repository.name(), problem?);
            Some(Problem::new(Source::Other, ProblemKind::Failed, message))
        };
        let with_tasks = repositories.iter().filter(|repository| repository.file().lasting().next().is_some());
        join_all(with_tasks.map(look)).await.into_iter().flatten().collect()
    }

    pub(super) async fn ask_for_pull_requests(&self, repository: &Rc<Repository>) -> Result<(), Error> {
        let file = repository.file().clone();
        if !pull_requests::are_awaited(&file) || Instant::now() < repository.next_query.get() {
            return Ok(());
        }
        repository.next_query.set(Instant::now() + QUERY_INTERVAL);
        let query = read_paths(move |disk| {
            pull_requests::list(&Checkout::of_tasks(&Git::for_tasks(disk, &file), &file)).map_err(refusal)
        });
        let listed =
            timeout(QUERY_TIMEOUT, query).await.unwrap_or(Err(Error::new(ErrorKind::Timeout, "it did not answer")));
        if listed.is_err() {
            repository.next_query.set(Instant::now() + QUERY_INTERVAL_AFTER_FAILURE);
        }
        let apply = |file: &mut TaskFile| pull_requests::apply(listed.as_deref().unwrap_or_default(), file);
        self.change(&repository.lock().await, apply).await?;
        listed.map(drop)
    }
}

/// Without the folder around it too, its disk may only be away.
fn is_gone(disk: &Disk, file: &TaskFile) -> bool {
    let around = Path::new(&file.main_checkout).parent();
    disk.exists(Path::new(&file.git_dir)).is_ok_and(|is| !is)
        && around.is_some_and(|up| disk.exists(up).unwrap_or(false))
}

fn all_unknown(file: &TaskFile, cause: &str) -> Vec<Standing> {
    let unknown = TaskWork { unknown: Some(cause.into()), ..TaskWork::default() };
    let works = file.lasting().map(|task| TaskWork { id: task.id.clone(), base: task.base.clone(), ..unknown.clone() });
    works.map(|work| Standing { work, ..Standing::default() }).collect()
}
