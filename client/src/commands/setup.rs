use pictl_protocol::home::Home;

use crate::daemon::lifecycle;
use crate::extension::{Condition, Installation};
use crate::view::say;

/// Install the Pi extension; safe to run again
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
    let (home, extension) = (Home::from_env()?, Installation::locate()?);
    if args.remove { remove(&home, &extension) } else { install(&home, &extension) }
}

fn install(home: &Home, extension: &Installation) -> anyhow::Result<()> {
    home.prepare()?;
    // Left by `--remove`, it would keep the extension from starting the daemon.
    let _ = std::fs::remove_file(home.stopped_marker());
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
    Ok(say!("The daemon starts when it is needed.")?)
}

fn remove(home: &Home, extension: &Installation) -> anyhow::Result<()> {
    if extension.condition() != Condition::Absent {
        extension.remove()?;
        say!("Removed the extension from {}.", extension.folder.display())?;
    }
    if lifecycle::stop(home)?.is_some() {
        say!("Stopped the daemon.")?;
    }
    Ok(say!("Your data is still in {}.", home.root().display())?)
}
