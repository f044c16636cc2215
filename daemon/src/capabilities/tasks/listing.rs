//! `tasks.list` and `tasks.get`.

use std::path::Path;
use std::rc::Rc;

use pictl_agents::sessions::absolute;
use pictl_git::Git;
use pictl_git::tasks::{Depth, Standing, locate};
use pictl_protocol::methods::tasks::{GetTask, ListTasks, TaskList};
use pictl_protocol::problem::{Problem, ProblemKind, Source};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::task::{Task, TaskWork};
use pictl_protocol::task_file::StoredTask;

use super::{Found, Repository, Tasks};
use crate::blocking::read_paths;
use crate::server::Call;

pub async fn list(tasks: &Rc<Tasks>, _: &Call, ListTasks { folder, remote }: ListTasks) -> Result<TaskList, Error> {
    let git_dir = match folder.as_deref().map(absolute).transpose()? {
        Some(folder) => {
            let refused = |error| Error::new(ErrorKind::Refused, format!("git cannot tell its repository: {error:#}"));
            read_paths(move |disk| locate(&Git::in_background(disk), &folder).map_err(refused)).await?
        }
        None => None,
    };
    tasks.load_new();
    tasks.sight_all().await;
    let repositories = git_dir.as_ref().map_or(tasks.all(), |git_dir| Vec::from_iter(tasks.repository(git_dir)));
    let here = tasks.look_at_all(&repositories);
    let (mut problems, there) = tokio::join!(here, tasks.of_other_machines(remote && git_dir.is_none()));

    let mut listed = Vec::new();
    for repository in repositories.iter().filter(|repository| !repository.is_gone.get()) {
        listed.extend(repository.file().lasting().map(|task| tasks.describe(repository, task, None)));
    }
    let folder = tasks.services.home.tasks();
    let is_of_tasks =
        |problem: &Problem| problem.path.as_ref().is_some_and(|path| Path::new(path).starts_with(&folder));
    problems.extend(tasks.services.problems.list().into_iter().filter(is_of_tasks).chain(there.problems));
    Ok(TaskList { tasks: [listed, there.tasks].concat(), problems })
}

pub async fn get(tasks: &Rc<Tasks>, _: &Call, request: GetTask) -> Result<Task, Error> {
    let found = if request.or_ended { tasks.search(&request.target).await } else { tasks.find(&request.target).await };
    let (repository, task, standing) = match found? {
        Found::There(remote) => return Ok(as_local(&remote.host, remote.forward(&request).await?)),
        Found::Here(repository, task, standing) => (repository, task, standing),
    };
    if task.ended.is_some() || request.quick && standing.is_some() && task.pull_request.is_none() {
        return Ok(tasks.describe(&repository, &task, standing.map(|standing| *standing)));
    }
    // If it cannot be asked, the pull request's state says so.
    let _ = tasks.ask_for_pull_requests(&repository).await;
    let depth = if request.quick { Depth::Commits } else { Depth::Files };
    let standings = tasks.look(&repository, depth(vec![task.id.clone()])).await?;
    let standing = standings.into_iter().find(|standing| standing.work.id == task.id);
    Ok(tasks.describe(&repository, &repository.task(&task.id)?, standing))
}

impl Tasks {
    /// Without `standing`, it is as the last whole look found it.
    pub(super) fn describe(&self, repository: &Repository, task: &StoredTask, standing: Option<Standing>) -> Task {
        let Standing { work, changes, .. } = standing.unwrap_or_else(|| repository.standing(task));
        Task {
            work,
            repo: repository.name(),
            main_checkout: repository.file().main_checkout.clone(),
            folder: task.has_folder.then(|| task.folder.clone()),
            changes,
            instances: self.services.live_list.agents_of(&task.id).iter().map(|row| row.id.clone()).collect(),
            cost: task.cost(),
            port: task.port,
            pull_request: task.pull_request.clone(),
            ended: task.ended.map(|(_, how)| how),
            host: None,
        }
    }

    async fn of_other_machines(&self, are_wanted: bool) -> TaskList {
        let answers = if are_wanted { self.services.hosts.ask_each(&ListTasks::default()).await } else { Vec::new() };
        let mut all = TaskList::default();
        for (host, answer) in answers {
            let problem = |message: String| Problem::new(Source::Host, ProblemKind::Failed, message);
            match answer {
                Ok(TaskList { tasks, problems }) => {
                    all.tasks.extend(tasks.into_iter().map(|task| as_local(&host, task)));
                    all.problems
                        .extend(problems.iter().map(|theirs| problem(format!("on {host}: {}", theirs.message))));
                }
                Err(error) => all.problems.push(problem(error.message)),
            }
        }
        all
    }
}

fn as_local(host: &str, task: Task) -> Task {
    Task {
        work: TaskWork { id: task.work.id.with_host(host), ..task.work },
        instances: task.instances.iter().map(|id| id.with_host(host)).collect(),
        host: Some(host.into()),
        ..task
    }
}
