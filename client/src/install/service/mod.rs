//! The user's service manager: systemd, or launchd on macOS.

mod launchd;
mod systemd;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use pictl_protocol::home::{Home, expand_tilde, variable};

use super::users_file;
use crate::program;

/// How much of its log is shown for a service that does not come up.
const LOG_LINES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Manager {
    Systemd,
    Launchd,
}

/// The unit files of one home, whether or not they are installed.
pub struct Service {
    manager: Manager,
    pub control: &'static dyn Control,
    home: String,
    /// Each file's place and template. The last names the home.
    files: Vec<(PathBuf, &'static str)>,
}

/// What is asked of a manager. `file` is the service's main file.
pub trait Control {
    /// Whether the manager itself runs for this user.
    fn is_running(&self) -> bool;
    /// Makes the manager read the files, and start the service at each login.
    fn load(&self, file: &Path) -> anyhow::Result<()>;
    fn unload(&self);
    /// Tells the manager that the files have been removed.
    fn forget_files(&self) {}
    /// Success does not mean that the daemon has come up.
    fn start(&self, file: &Path) -> anyhow::Result<()>;
    /// Sees to it that the manager does not start the daemon again.
    fn prevent_restart(&self);
    fn runs_the_daemon(&self) -> bool;
    /// Where the service's log is, and its last lines.
    fn log(&self, home: &Home) -> (String, Vec<String>);
}

impl Manager {
    /// The service manager of this system.
    pub fn native() -> Self {
        let is_tested = cfg!(feature = "test-launchd") && std::env::var_os("PICTL_TEST_LAUNCHD").is_some();
        if cfg!(target_os = "macos") || is_tested { Self::Launchd } else { Self::Systemd }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Systemd => "systemd",
            Self::Launchd => "launchd",
        }
    }

    pub fn control(self) -> &'static dyn Control {
        match self {
            Self::Systemd => &systemd::Systemd,
            Self::Launchd => &launchd::Launchd,
        }
    }

    fn escape(self, value: &str) -> anyhow::Result<String> {
        // systemd takes these neither in a program's path nor in a socket's.
        let is_unfit = |c: char| c.is_control() || self == Self::Systemd && matches!(c, '"' | '\'' | '\\');
        ensure!(!value.contains(is_unfit), "{} cannot take the quote, backslash or control in {value:?}", self.name());
        Ok(match self {
            Self::Systemd => value.replace('%', "%%"),
            Self::Launchd => value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        })
    }
}

impl Service {
    pub fn new(manager: Manager, home: &Home) -> anyhow::Result<Self> {
        let files = match manager {
            Manager::Systemd => {
                let named = variable("XDG_CONFIG_HOME").filter(|path| path.is_absolute());
                let folder = named.unwrap_or(expand_tilde("~/.config")?).join("systemd/user");
                vec![
                    (folder.join(systemd::SOCKET), include_str!("../../../../packaging/systemd/pictl.socket")),
                    (folder.join(systemd::SERVICE), include_str!("../../../../packaging/systemd/pictl.service")),
                ]
            }
            Manager::Launchd => {
                vec![(
                    expand_tilde("~/Library/LaunchAgents/pictl.plist")?,
                    include_str!("../../../../packaging/launchd/pictl.plist"),
                )]
            }
        };
        Ok(Self { manager, control: manager.control(), home: home.root().to_string_lossy().into_owned(), files })
    }

    /// The installed service, if it is this home's.
    pub fn of(home: &Home) -> Option<Self> {
        let service = Self::new(Manager::native(), home).ok()?;
        let unit = fs::read_to_string(service.main_file()).ok()?;
        let home = service.manager.escape(&service.home).ok()?;
        let names_the_home = match service.manager {
            Manager::Systemd => unit.contains(&format!("\"PICTL_HOME={home}\"")),
            Manager::Launchd => unit.contains(&format!("<string>{home}</string>")),
        };
        names_the_home.then_some(service)
    }

    pub fn main_file(&self) -> &PathBuf {
        &self.files[self.files.len() - 1].0
    }

    /// Each file's place and content. A service has next to no environment, so it is given this one's PATH.
    pub fn render(&self) -> anyhow::Result<Vec<(&PathBuf, String)>> {
        let folders = std::env::var("PATH").unwrap_or_default();
        let usable = folders.split(':').filter(|folder| folder.starts_with('/') && self.manager.escape(folder).is_ok());
        let value = |name| match name {
            "PID" => Ok(program::daemon_path()?.to_string_lossy().into_owned()),
            "HOME" => Ok(self.home.clone()),
            "PATH" => Ok(usable.clone().collect::<Vec<_>>().join(":")),
            _ => anyhow::Ok(std::env::var(name).unwrap_or_default()),
        };
        // A placeholder is `@NAME@`, so every second part is a name. One pass keeps a value from being taken for one.
        let fill = |(at, part)| if at % 2 == 0 { Ok(String::from(part)) } else { self.manager.escape(&value(part)?) };
        let render =
            |template: &'static str| template.split('@').enumerate().map(fill).collect::<anyhow::Result<String>>();
        self.files.iter().map(|(path, template)| Ok((path, render(template)?))).collect()
    }

    pub fn is_current(&self) -> bool {
        let is_as =
            |(path, content): &(&PathBuf, String)| fs::read_to_string(path).is_ok_and(|found| found == *content);
        self.render().is_ok_and(|files| files.iter().all(is_as))
    }

    pub fn write_files(&self) -> anyhow::Result<()> {
        self.render()?.iter().try_for_each(|(path, content)| users_file::replace(path, content))
    }

    /// The files go even if the manager has.
    pub fn uninstall(&self) -> anyhow::Result<()> {
        self.control.unload();
        self.files.iter().try_for_each(|(path, _)| users_file::delete(path))?;
        self.control.forget_files();
        Ok(())
    }
}
