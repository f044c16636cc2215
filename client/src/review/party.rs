//! Whose work is reviewed, and which agents are on it now.

use std::collections::BTreeMap;
use std::sync::Arc;

use pictl_protocol::agent::Verb;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Changed, Scope, Snapshot, Subscribe};
use pictl_protocol::task::{Task, TaskWork};
use pictl_protocol::text::shell_word;
use pictl_view::actions::refusal;
use pictl_view::list::cells;

use crate::daemon::{self, Update, parse};
use crate::screen::worker;
use crate::subject::Subject;

#[derive(Clone)]
pub struct Party {
    subject: Subject,
    /// `None` until the daemon has said.
    agents: Option<Vec<Arc<Instance>>>,
}

impl Party {
    pub fn new(subject: Subject) -> Self {
        Self { subject, agents: None }
    }

    /// Passes on the agents whenever one of them has changed, until `tell` says that nobody listens.
    pub fn follow(self, tell: impl Fn(Vec<Arc<Instance>>) -> bool) {
        let request =
            Subscribe { scope: Scope { remote: self.host().is_some(), ..Scope::ALL }, ..Subscribe::default() };
        let (mut agents, mut told) = (BTreeMap::new(), None);
        let _ = daemon::follow(&request, |update| {
            let updated = match update {
                Update::Snapshot(json) => {
                    agents.clear();
                    parse::<Snapshot>(&json)?.instances
                }
                Update::Changed(json) => {
                    let Changed { updated, removed, .. } = parse(&json)?;
                    agents.retain(|id, _| !removed.contains(id));
                    updated
                }
                Update::Lost(_) => return Ok(()),
            };
            agents.extend(updated.into_iter().map(|row| (row.id.clone(), row)));
            agents.retain(|_, row| self.is_subject(row) || self.work().is_some_and(|work| row.is_on(&work.id)));
            let now: Vec<_> = agents.values().cloned().collect();
            anyhow::ensure!(told.replace(now.clone()).as_ref() == Some(&now) || tell(now));
            Ok(())
        });
    }

    /// Returns whether the files may have changed. An edit need not change the counts, but it takes a tool.
    pub fn set_agents(&mut self, agents: Vec<Arc<Instance>>) -> bool {
        let signs = |row: &Arc<Instance>| (row.changes, row.status_since, row.tools.clone(), row.work.clone());
        let now: Vec<_> = agents.iter().map(signs).collect();
        self.agents.replace(agents).is_some_and(|earlier| !earlier.iter().map(signs).eq(now))
    }

    /// What the comments are kept under. An agent gets another id when it is restored, but not another folder.
    pub fn key(&self) -> String {
        match (self.work(), &self.subject) {
            (None, Subject::Agent(row)) => {
                format!("{}:{}", self.host().unwrap_or_default(), row.cwd.as_deref().unwrap_or_default())
            }
            (work, _) => work.map(|work| work.id.to_string()).unwrap_or_default(),
        }
    }

    pub fn name(&self) -> String {
        match &self.subject {
            Subject::Task(task) => task.work.name.clone(),
            Subject::Agent(row) => row.work.as_ref().map_or_else(|| cells::name(row), |work| work.name.clone()),
        }
    }

    pub fn host(&self) -> Option<&str> {
        match &self.subject {
            Subject::Agent(row) => row.host.as_deref(),
            Subject::Task(task) => task.host.as_deref(),
        }
    }

    /// Where its task stands, as its agents last said.
    pub fn work(&self) -> Option<&TaskWork> {
        let first = match &self.subject {
            Subject::Agent(row) => row.work.as_deref(),
            Subject::Task(task) => Some(&task.work),
        };
        let mut later = self.agents.iter().flatten().filter_map(|row| row.work.as_deref());
        first.map(|first| later.find(|work| work.id == first.id).unwrap_or(first))
    }

    pub fn task(&self) -> Option<Task> {
        let known = match &self.subject {
            Subject::Task(task) => Task::clone(task),
            Subject::Agent(row) => Task { folder: row.cwd.clone(), ..Task::default() },
        };
        Some(Task { work: self.work()?.clone(), host: self.host().map(Into::into), ..known })
    }

    pub fn has_task_ended(&self) -> bool {
        let task = self
            .work()
            .and_then(|work| worker::connect().and_then(|mut daemon| daemon.any_task(work.id.as_str())).ok());
        task.is_some_and(|task| task.ended.is_some())
    }

    /// What to take the diff of. A task outlasts its agent.
    pub fn subject(&self) -> Result<Subject, String> {
        let (Subject::Agent(_), Some(agents)) = (&self.subject, &self.agents) else { return Ok(self.subject.clone()) };
        let row = agents.iter().find(|row| self.is_subject(row)).cloned().map(Subject::Agent);
        let subject = row.or_else(|| Some(Subject::Task(self.task()?.into())));
        subject.ok_or_else(|| "Its agent has ended, so this is the diff as it last was.".into())
    }

    /// The agent that comments go to, or why there is none.
    pub fn recipient(&self) -> Result<Arc<Instance>, String> {
        let agents = match (&self.agents, &self.subject) {
            (Some(agents), _) => agents,
            (None, Subject::Agent(row)) => std::slice::from_ref(row),
            (None, _) => return Err("The daemon has not said yet which agent is on it.".into()),
        };
        let on_task: Vec<_> = agents.iter().filter(|row| row.parent.is_none() || agents.len() == 1).collect();
        let row = match (agents.iter().find(|row| self.is_subject(row)), &on_task[..], self.work()) {
            (Some(row), ..) | (None, &[row], _) => row,
            (None, [], Some(work)) => {
                let name = shell_word(&work.name);
                return Err(format!(
                    "No agent is on this task. The comments are kept; `pictl resume {name}` starts one."
                ));
            }
            (None, [], None) => {
                return Err("Its agent has ended. The comments are kept for the next in its folder.".into());
            }
            (None, [first, ..], _) => {
                return Err(format!("Several agents are on this task. Choose one, as in `pictl review {}`.", first.id));
            }
        };
        refusal(row, Verb::Send).map_or(Ok(row.clone()), Err)
    }

    fn is_subject(&self, row: &Instance) -> bool {
        matches!(&self.subject, Subject::Agent(subject) if subject.id == row.id)
    }
}
