use pictl_protocol::home::Home;
use pictl_protocol::methods::profiles::{AskAgain, CreateProfile, ListProfiles, Profile, RemoveProfile};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_view::table::{Column, Table};
use pictl_view::{BOLD, Cell, MUTED, PLAIN, WARNING, consent, words};

use crate::daemon::Daemon;
use crate::output::{self, say};

/// Make, list or remove profiles; each is a named main conversation that other Pis report to
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a profile
    Create {
        /// Letters, digits, -, _ and .
        name: String,
    },
    /// List the profiles, with their owners, windows and pending mail
    Ls {
        /// Print them as a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Forget your answers to whether its main conversation may go to other providers
    AskAgain {
        /// The profile
        profile: String,
    },
    /// Delete a profile with its handoffs and transcripts; its sessions stay, and those of its background agents
    Rm {
        /// The profile
        profile: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut daemon = Daemon::connect()?;
    match args.action {
        Action::Create { name } => {
            let name = daemon.call(&CreateProfile { name })?.name;
            say!("Made the profile {name}. Open it with: pictl connect {name}")?;
        }
        Action::Ls { json } => list(&mut daemon, json)?,
        Action::AskAgain { profile: name } => {
            daemon.call(&AskAgain { name: name.clone() })?;
            say!("You will be asked again before the main conversation of {name} goes to another provider.")?;
        }
        Action::Rm { profile: name, yes } => {
            let is_in_use =
                |profile: &Profile| profile.owner.is_some() || !profile.windows.is_empty() || profile.pending > 0;
            // There is no point in asking about one that the daemon will refuse.
            let is_refused = daemon.call(&ListProfiles { name: Some(name.clone()) })?.iter().any(is_in_use);
            if is_refused && !yes {
                let message =
                    format!("the profile {name} has an owner, a window or pending mail; see: pictl profile ls");
                return Err(Error::new(ErrorKind::Busy, message).into());
            }
            if output::confirm(&consent::delete_profile(name.as_str()), yes)? {
                daemon.call(&RemoveProfile { name: name.clone() })?;
                say!("Deleted the profile {name}.")?;
                let sessions = Home::from_env()?.profiles().join(&name).join("sessions");
                if sessions.exists() {
                    say!("Its background agents' sessions are still in {}.", sessions.display())?;
                }
            }
        }
    }
    Ok(())
}

fn list(daemon: &mut Daemon, json: bool) -> anyhow::Result<()> {
    let profiles = daemon.call(&ListProfiles { name: None })?;
    let problems = daemon.problems_in(&Home::from_env()?.profiles())?;
    output::warn_of_problems(&problems);
    match &profiles[..] {
        profiles if json => output::print_json(profiles)?,
        [] if problems.is_empty() => say!("There are no profiles. Make one with: pictl profile create NAME")?,
        [] => say!("No profile can be read.")?,
        profiles => output::print_table(&table(profiles))?,
    }
    Ok(())
}

fn table(profiles: &[Profile]) -> Table {
    let columns = vec![
        Column::whole("PROFILE", 9),
        Column::whole("OWNER", 8),
        Column { title: "WINDOWS", min_width: 8, importance: 6 },
        Column::whole("PENDING", 7),
        Column { title: "FOLDER", min_width: 12, importance: 1 },
    ];
    let cells = |profile: &Profile| {
        let windows: Vec<_> = profile.windows.iter().map(|open| open.window.id.as_str()).collect();
        vec![
            Cell::new(&profile.name, BOLD),
            profile.owner.as_ref().map_or(Cell::new("free", MUTED), |id| Cell::new(&format!("{id:.6}"), PLAIN)),
            Cell::new(&windows.join(" "), PLAIN),
            Cell::new(&profile.pending.to_string(), if profile.pending > 0 { WARNING } else { MUTED }),
            Cell::new(&profile.main.as_ref().map(|main| words::tilde(&main.cwd)).unwrap_or_default(), MUTED),
        ]
    };
    Table { columns, rows: profiles.iter().map(cells).collect() }
}
