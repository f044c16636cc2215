use anyhow::{bail, ensure};
use pictl_protocol::home::Home;

use crate::daemon::lifecycle;
use crate::install::service::{Manager, Service};
use crate::output::{self, say};

/// Have systemd or launchd keep the daemon running; `pictl setup` does this too
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Install and start the user service, with this shell's PATH
    Install,
    /// Stop and remove it; the daemon then starts on demand
    Uninstall,
    /// Say whether it is installed and running; exit 1 if not
    Status {
        /// Print {manager, installed, running, file}
        #[arg(long)]
        json: bool,
    },
    /// Show the unit files, and install nothing
    Print {
        /// Whose files; by default this system's
        #[arg(long)]
        manager: Option<Manager>,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    let (name, control) = (Manager::native().name(), Manager::native().control());
    match args.action {
        Action::Install => {
            ensure!(control.is_running(), "{name} is not running for this user; the daemon starts on demand instead");
            ensure!(install(&home)?, "the service is installed, but is not running");
        }
        Action::Uninstall => {
            if !uninstall(&home)? {
                say!("There is no service for this home.")?;
            }
        }
        Action::Status { json } => status(&home, json)?,
        Action::Print { manager } => match &Service::new(manager.unwrap_or(Manager::native()), &home)?.render()?[..] {
            [(_, only)] => say!("{}", only.trim_end())?,
            several => several.iter().try_for_each(|(path, content)| say!("# {}\n{content}", path.display()))?,
        },
    }
    Ok(())
}

/// False if the service does not come up, which is reported here.
pub fn install(home: &Home) -> anyhow::Result<bool> {
    let service = Service::new(Manager::native(), home)?;
    let name = Manager::native().name();
    let file = service.main_file().display();
    if service.is_current() && service.control.runs_the_daemon() {
        say!("The {name} service in {file} is up to date.")?;
        return Ok(true);
    }
    let is_anothers = service.main_file().exists() && Service::of(home).is_none();
    ensure!(!is_anothers, "{file} is for another PICTL_HOME; uninstall it from there, or pass --no-service");
    // A path that the manager cannot take has to fail before anything is stopped.
    service.render()?;
    lifecycle::stop(home)?;
    // From here on, whoever starts the daemon does so through the manager.
    let written = service.write_files();
    lifecycle::allow_start(home)?;
    written?;
    if let Err(cause) = bring_up(&service, home) {
        report_failure(&service, home, &cause);
        return Ok(false);
    }
    say!("Installed and started the {name} service in {file}.")?;
    Ok(true)
}

/// A manager reports success once it has run the program, whatever becomes of that.
fn bring_up(service: &Service, home: &Home) -> anyhow::Result<()> {
    service.control.load(service.main_file())?;
    lifecycle::start_service(service, home)?;
    ensure!(
        lifecycle::running_daemon(home)?.is_some() && service.control.runs_the_daemon(),
        "its daemon exited at once"
    );
    Ok(())
}

fn report_failure(service: &Service, home: &Home, cause: &anyhow::Error) {
    let name = Manager::native().name();
    let (log, last_lines) = service.control.log(home);
    output::warn(&format!("the {name} service in {} did not come up: {cause:#}", service.main_file().display()));
    output::warn(&format!("for its log, see {log}"));
    last_lines.iter().for_each(|line| output::warn(&format!("  {line}")));
    output::warn("pictl works without it, for the daemon starts when it is needed");
}

/// False if there was none.
pub fn uninstall(home: &Home) -> anyhow::Result<bool> {
    let Some(service) = Service::of(home) else { return Ok(false) };
    service.uninstall()?;
    say!("Removed the {} service.", Manager::native().name())?;
    Ok(true)
}

fn status(home: &Home, json: bool) -> anyhow::Result<()> {
    let manager = Manager::native().name();
    let service = Service::of(home);
    let file = service.as_ref().map(|service| service.main_file().to_string_lossy());
    let running = service.as_ref().is_some_and(|service| service.control.runs_the_daemon());
    if json {
        output::print_json(
            &serde_json::json!({"manager": manager, "installed": file.is_some(), "running": running, "file": file}),
        )?;
    }
    match file {
        None => bail!("there is no service for this home; the daemon starts on demand"),
        Some(file) if !running => bail!("the {manager} service in {file} is not running; run: pictl daemon start"),
        Some(_) if json => Ok(()),
        Some(file) => Ok(say!("The {manager} service in {file} is running.")?),
    }
}
