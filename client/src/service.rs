//! The user's service manager: systemd, or launchd on macOS.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use pictl_protocol::home::Home;

use crate::program;

const TIMEOUT: Duration = Duration::from_secs(30);
const UNITS: [&str; 2] = ["pictl.socket", "pictl.service"];
const LABEL: &str = "pictl";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Manager {
    Systemd,
    Launchd,
}

/// The unit files of one home, whether or not they are installed.
pub struct Service {
    manager: Manager,
    home: String,
    /// Each file's place and template. The last names the home.
    files: Vec<(PathBuf, &'static str)>,
}

impl Manager {
    pub const NATIVE: Self = if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd };

    pub fn name(self) -> &'static str {
        match self {
            Self::Systemd => "systemd",
            Self::Launchd => "launchd",
        }
    }

    /// Whether it runs for this user.
    pub fn is_running(self) -> bool {
        match self {
            Self::Systemd => self.run(&["show-environment"]).is_ok(),
            Self::Launchd => self.run(&["print", &domain()]).is_ok(),
        }
    }

    fn run(self, arguments: &[&str]) -> anyhow::Result<String> {
        match self {
            Self::Systemd => program::output(Command::new("systemctl").arg("--user").args(arguments), TIMEOUT),
            Self::Launchd => program::output(Command::new("launchctl").args(arguments), TIMEOUT),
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
        let user_home = std::env::home_dir().context("cannot tell where your home directory is; set HOME")?;
        let files = match manager {
            Manager::Systemd => {
                let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
                let folder = named.unwrap_or(user_home.join(".config")).join("systemd/user");
                let templates = [
                    include_str!("../../packaging/systemd/pictl.socket"),
                    include_str!("../../packaging/systemd/pictl.service"),
                ];
                UNITS.iter().map(|unit| folder.join(unit)).zip(templates).collect()
            }
            Manager::Launchd => {
                vec![(
                    user_home.join("Library/LaunchAgents/pictl.plist"),
                    include_str!("../../packaging/launchd/pictl.plist"),
                )]
            }
        };
        Ok(Self { manager, home: home.root().to_string_lossy().into_owned(), files })
    }

    /// The installed service, if it is this home's.
    pub fn of(home: &Home) -> Option<Self> {
        let service = Self::new(Manager::NATIVE, home).ok()?;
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

    /// The caller has to stop any running daemon first.
    pub fn install(&self) -> anyhow::Result<()> {
        for (path, content) in self.render()? {
            let write = || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
            write().with_context(|| format!("cannot write {}", path.display()))?;
        }
        match self.manager {
            Manager::Systemd => self.run_each(&[&["daemon-reload"], &["enable", UNITS[0], UNITS[1]]])?,
            // It has to be unloaded to be read again, and may not be loaded.
            Manager::Launchd => {
                let _ = self.manager.run(&["bootout", &job()]);
            }
        }
        self.start()
    }

    pub fn uninstall(&self) -> anyhow::Result<()> {
        // The files go even if the manager has.
        let _ = match self.manager {
            Manager::Systemd => self.manager.run(&["disable", "--now", UNITS[0], UNITS[1]]),
            Manager::Launchd => self.manager.run(&["bootout", &job()]),
        };
        for (path, _) in self.files.iter().filter(|(path, _)| path.exists()) {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        if self.manager == Manager::Systemd {
            let _ = self.manager.run(&["daemon-reload"]);
        }
        Ok(())
    }

    pub fn start(&self) -> anyhow::Result<()> {
        match self.manager {
            Manager::Systemd => {
                // Quick restarts by hand count towards the limit for crashes.
                let _ = self.manager.run(&["reset-failed", UNITS[0], UNITS[1]]);
                self.run_each(&[&["start", UNITS[0], UNITS[1]]])
            }
            Manager::Launchd if self.manager.run(&["kickstart", &job()]).is_ok() => Ok(()),
            Manager::Launchd => self.run_each(&[&["bootstrap", &domain(), &self.main_file().to_string_lossy()]]),
        }
    }

    /// Sees to it that nothing starts the daemon again. launchd leaves one that exits cleanly alone.
    pub fn prevent_restart(&self) -> anyhow::Result<()> {
        match self.manager {
            Manager::Systemd => self.run_each(&[&["stop", UNITS[0], UNITS[1]]]),
            Manager::Launchd => Ok(()),
        }
    }

    pub fn is_running(&self) -> bool {
        match self.manager {
            Manager::Systemd => self.manager.run(&["is-active", UNITS[1]]).is_ok(),
            Manager::Launchd => self.manager.run(&["print", &job()]).is_ok_and(|job| job.contains("state = running")),
        }
    }

    fn run_each(&self, commands: &[&[&str]]) -> anyhow::Result<()> {
        commands.iter().try_for_each(|command| self.manager.run(command).map(drop))
    }
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn job() -> String {
    format!("{}/{LABEL}", domain())
}
