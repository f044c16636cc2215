use pictl_protocol::home::Home;

use super::service;
use crate::daemon::lifecycle;
use crate::extension::{Condition, Installation};
use crate::service::Manager;
use crate::view::say;

/// Install the Pi extension and the user service; safe to run again
#[derive(clap::Args)]
pub struct Args {
    /// Leave the service manager alone; the daemon starts on demand
    #[arg(long)]
    no_service: bool,
    /// Undo the set-up, and keep your data
    #[arg(long)]
    remove: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    let extension = Installation::locate()?;
    if args.remove { remove(&home, &extension) } else { install(&home, &extension, !args.no_service) }
}

fn install(home: &Home, extension: &Installation, with_service: bool) -> anyhow::Result<()> {
    home.prepare()?;
    lifecycle::allow_start(home)?;
    let folder = extension.folder.display();
    if extension.condition() == Condition::Current {
        say!("The extension in {folder} is up to date.")?;
    } else {
        extension.install()?;
        say!("Installed the extension in {folder}.")?;
        say!("New Pis load it by themselves; in those that are open, type /reload.")?;
    }
    say!("On a session's first prompt, Pi makes one more call to its model, to name the window.")?;
    say!("To turn that off, put `naming.enabled = false` in {}.", home.config().display())?;
    if let Some(old) = lifecycle::running_daemon(home)?.filter(|daemon| daemon.version != pictl_protocol::VERSION) {
        lifecycle::stop(home)?;
        lifecycle::start(home)?;
        say!("Replaced the daemon of version {}.", old.version)?;
    }
    if !with_service {
        say!("The daemon starts when it is needed.")?;
    } else if Manager::NATIVE.is_running() {
        service::install(home)?;
    } else {
        say!("{} is not running for this user, so the daemon starts when it is needed.", Manager::NATIVE.name())?;
    }
    Ok(())
}

fn remove(home: &Home, extension: &Installation) -> anyhow::Result<()> {
    if extension.condition() != Condition::Absent {
        extension.remove()?;
        say!("Removed the extension from {}.", extension.folder.display())?;
    }
    service::uninstall(home)?;
    if lifecycle::stop(home)?.is_some() {
        say!("Stopped the daemon.")?;
    }
    Ok(say!("Your data is still in {}.", home.root().display())?)
}
