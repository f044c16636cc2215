//! The lines that are asked for before a Pi is started, renamed or closed.

use std::sync::Arc;

use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Caller, Close, Rename};
use tui_input::Input;

use super::Task;
use super::tasks::NewPi;
use crate::output;
use crate::output::instances::cells;

/// A line that is being typed. Each ends with Enter, so that no single stray key closes a Pi.
pub struct Entry {
    pub purpose: Purpose,
    pub input: Input,
}

pub enum Purpose {
    FirstPrompt(NewPi),
    Branch(NewPi),
    Name(Arc<Instance>),
    Close(Arc<Instance>),
    Consent(Consent),
}

/// A close that needs a further yes.
pub struct Consent {
    pub row: Arc<Instance>,
    /// What a yes sends.
    pub request: Close,
    /// What would be lost.
    pub warning: Vec<String>,
}

/// What Enter leads to.
pub enum Next {
    Ask(Box<Entry>),
    Run(Task),
    Nothing,
}

impl Entry {
    /// It begins with what is known already, such as the present name.
    pub fn new(purpose: Purpose) -> Box<Self> {
        let text = match &purpose {
            Purpose::FirstPrompt(wanted) => wanted.prompt.clone(),
            Purpose::Branch(wanted) => wanted.branch.clone(),
            Purpose::Name(row) => row.name.clone().unwrap_or_default(),
            Purpose::Close(_) | Purpose::Consent(_) => String::new(),
        };
        Box::new(Self { purpose, input: text.into() })
    }

    pub fn label(&self) -> String {
        match &self.purpose {
            Purpose::FirstPrompt(_) => "new Pi".into(),
            Purpose::Branch(_) => "branch".into(),
            Purpose::Name(row) => format!("rename {}", cells::name(row)),
            Purpose::Close(row) | Purpose::Consent(Consent { row, .. }) => format!("close {}", cells::name(row)),
        }
    }

    pub fn hint(&self) -> String {
        match &self.purpose {
            Purpose::FirstPrompt(wanted) => format!("a first prompt for a Pi in {}", place(wanted)),
            Purpose::Branch(NewPi { repo: Some(_), .. }) => {
                "for a worktree off the default branch; leave it empty for none".into()
            }
            Purpose::Branch(_) => "for a worktree of its own; leave it empty for none".into(),
            Purpose::Name(_) => "its new name".into(),
            Purpose::Close(_) => "y closes it; w removes its worktree too".into(),
            Purpose::Consent(_) => "y goes ahead".into(),
        }
    }

    /// It takes the place of the preview.
    pub fn warning(&self) -> Option<&[String]> {
        match &self.purpose {
            Purpose::Consent(consent) => Some(&consent.warning),
            _ => None,
        }
    }

    pub fn submit(self) -> Next {
        let typed = self.input.value().trim().to_owned();
        let choice = typed.to_lowercase();
        let is_yes = matches!(choice.as_str(), "y" | "yes");
        match self.purpose {
            Purpose::FirstPrompt(wanted) => Next::Ask(Self::new(Purpose::Branch(NewPi { prompt: typed, ..wanted }))),
            Purpose::Branch(wanted) => Next::Run(Task::Start(NewPi { branch: typed, ..wanted })),
            Purpose::Name(row) if !typed.is_empty() => {
                Next::Run(Task::Rename(Rename { target: row.id.to_string(), name: typed, caller: Caller::default() }))
            }
            Purpose::Close(row) if is_yes || choice == "w" => {
                let request = Close { targets: vec![row.id.to_string()], worktree: !is_yes, ..Close::default() };
                Next::Run(Task::Close(row, request))
            }
            Purpose::Consent(consent) if is_yes => Next::Run(Task::Close(consent.row, consent.request)),
            Purpose::Name(_) | Purpose::Close(_) | Purpose::Consent(_) => Next::Nothing,
        }
    }
}

fn place(wanted: &NewPi) -> String {
    let folder = wanted.folder.as_deref().map_or_else(|| "this folder".into(), output::tilde);
    // The selected agent's own worktree is not where it starts.
    let folder = wanted.repo.clone().unwrap_or(folder);
    wanted.host.as_ref().map_or_else(|| folder.clone(), |host| format!("{host}:{folder}"))
}
