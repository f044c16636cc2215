use anyhow::{Context, ensure};
use pictl_agents::Agent;
use pictl_agents::pi::settings;
use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use pictl_protocol::methods::tmux::UpdateTmuxStatus;
use pictl_protocol::text::shell_word;

use super::service;
use crate::daemon::{CALL_TIMEOUT, Daemon, lifecycle};
use crate::input::arguments::agent_parser;
use crate::install::obstacles::{self, Obstacle};
use crate::install::plugin::Installation;
use crate::install::service::Manager;
use crate::install::tmux_conf::{self, Added};
use crate::install::{marker, path_link, tmux_plugin, users_file};
use crate::output::{self, say};

/// Install the Pi extension and the user service; safe to run again
#[derive(clap::Args)]
pub struct Args {
    /// Leave the service manager alone; the daemon starts on demand
    #[arg(long)]
    no_service: bool,
    /// Also add the tmux plugin to your tmux.conf, for keys, marks on windows and counts
    #[arg(long)]
    tmux: bool,
    /// Also link this program into a folder on your PATH, as is needed after `pi install`
    #[arg(long)]
    link: bool,
    /// Also install the plugin that lists this agent beside your Pis
    #[arg(long, value_name = "NAME", value_parser = agent_parser(|about| !about.is_default))]
    agent: Vec<Agent>,
    /// Undo the set-up, and keep your data; with --tmux, --link or --agent, undo only that
    #[arg(long)]
    remove: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let home = Home::from_env()?;
    let extension = Installation::locate(Agent::Pi)?;
    if args.remove {
        return undo(&args, &home, &extension);
    }
    if args.link {
        add_link()?;
    }
    install(&home, &extension, !args.no_service)?;
    // After an upgrade, the plugins that are there need it too.
    let mut will_all_load = true;
    for plugin in &plugins(&args, &home)? {
        will_all_load &= install_plugin(&home, plugin)?;
    }
    if args.tmux {
        add_tmux_plugin()?;
    }
    ensure!(will_all_load || args.agent.is_empty(), "an agent that you named will not be listed yet");
    Ok(())
}

fn undo(args: &Args, home: &Home, extension: &Installation) -> anyhow::Result<()> {
    let undoes_all = !args.tmux && !args.link && args.agent.is_empty();
    if undoes_all || !args.agent.is_empty() {
        plugins(args, home)?.iter().try_for_each(|plugin| remove_plugin(home, plugin))?;
    }
    if undoes_all || args.tmux {
        remove_tmux_plugin()?;
    }
    if undoes_all {
        remove(home, extension)?;
    }
    if undoes_all || args.link {
        for link in path_link::remove()? {
            say!("Removed the link {}.", link.display())?;
        }
    }
    Ok(())
}

/// The plugins that `--agent` names. Without it, all that have been set up.
fn plugins(args: &Args, home: &Home) -> anyhow::Result<Vec<Installation>> {
    let named = args.agent.iter().copied().map(Installation::locate);
    if args.agent.is_empty() { Installation::all_set_up(home) } else { named.collect() }
}

fn add_link() -> anyhow::Result<()> {
    let link = path_link::add()?;
    if link.is_new {
        say!("Linked pictl as {}.", link.path.display())?;
    } else {
        say!("{} is this pictl already.", link.path.display())?;
    }
    if let Some(other) = link.hidden_by {
        output::warn(&format!("typing pictl runs {}, which is another installation; remove that", other.display()));
    }
    if !link.is_on_path {
        say!(
            "That folder is not on your PATH. Add this to your shell's profile: export PATH=\"$HOME/.local/bin:$PATH\""
        )?;
    }
    Ok(())
}

fn add_tmux_plugin() -> anyhow::Result<()> {
    let added = tmux_conf::add(&tmux_plugin::config_line()?)?;
    let (Added::To(file) | Added::AlreadyIn(file)) = &added;
    tmux_conf::check_is_read(file)
        .with_context(|| format!("{} has the line for the plugin, but tmux will not run it", file.display()))?;
    match &added {
        Added::To(file) => say!("Added the tmux plugin to {}.", file.display())?,
        Added::AlreadyIn(file) => say!("{} already loads the tmux plugin.", file.display())?,
    }
    if tmux_conf::is_oh_my_tmuxs(file) {
        say!(
            "Oh my tmux draws the status line. For the counts, add #{{@pictl_status}} to tmux_conf_theme_status_right."
        )?;
    }
    if tmux_plugin::server().probe().is_ok() {
        tmux_plugin::load()?;
        say!("Loaded it into the running tmux.")?;
    }
    Ok(())
}

fn remove_tmux_plugin() -> anyhow::Result<()> {
    let files = tmux_conf::remove()?;
    for file in &files {
        say!("Removed the tmux plugin from {}.", file.display())?;
    }
    if let Some(file) = tmux_conf::file_with_users_loader()? {
        return Ok(say!("A line of your own in {} still loads the tmux plugin.", file.display())?);
    }
    let server = tmux_plugin::server();
    if !files.is_empty() && server.has_plugin().unwrap_or(false) {
        server.unload_plugin()?;
        Daemon::call_if_running(&UpdateTmuxStatus {}, CALL_TIMEOUT)?;
        say!("Unloaded it from the running tmux.")?;
    }
    Ok(())
}

fn install(home: &Home, extension: &Installation, with_service: bool) -> anyhow::Result<()> {
    home.prepare()?;
    lifecycle::allow_start(home)?;
    let (folder, agent_dir) = (extension.folder.display(), &extension.settings_folder);
    let package = settings::packages(agent_dir).into_iter().find(|package| !package.is_turned_off);
    // A copy would be loaded in place of the package, and would not be upgraded with it.
    if let Some(package) = package.filter(|_| extension.copy().is_none()) {
        say!("The extension comes from the Pi package {}.", package.source)?;
    } else if extension.install().context("cannot install the extension")? {
        say!("Installed the extension in {folder}.")?;
        if !settings::is_turned_off(agent_dir) {
            say!("New Pis load it by themselves; in those that are open, type /reload.")?;
        }
    } else {
        say!("The extension in {folder} is up to date.")?;
    }
    if settings::loaded_path(agent_dir, extension.copy()).is_none() {
        output::warn("Pi's settings turn the extension off; turn it on in: pi config");
    }
    say!("On a session's first prompt, Pi makes one more call to its model, to name the window.")?;
    say!("To turn that off, put `enabled = false` under a line `[naming]` in {}.", home.config().display())?;
    if !with_service {
        say!("The daemon starts when it is needed.")?;
    } else if Manager::native().control().is_running() {
        service::install(home)?;
    } else {
        say!("{} is not running for this user, so the daemon starts when it is needed.", Manager::native().name())?;
    }
    // This comes last, because a service that is not up to date would start the old daemon again.
    replace_other_daemon(home)
}

fn replace_other_daemon(home: &Home) -> anyhow::Result<()> {
    let Some(old) = lifecycle::running_daemon(home)?.filter(|daemon| daemon.version != VERSION) else { return Ok(()) };
    let now = lifecycle::restart(home)?.version;
    ensure!(
        now == VERSION,
        "a daemon of version {now} keeps coming back; type /reload in each Pi, restart other agents, \
        and run `pictl setup` with no option"
    );
    Ok(say!("Replaced the daemon of version {}.", old.version)?)
}

/// Returns false if the agent is known not to load it.
fn install_plugin(home: &Home, plugin: &Installation) -> anyhow::Result<bool> {
    let (agent, folder) = (plugin.agent.kind(), plugin.folder.display());
    let has_changed = plugin.install()?;
    marker::write(home, plugin)?;
    if has_changed {
        say!("Installed the plugin for {agent} in {folder}.")?;
    } else {
        say!("The plugin for {agent} in {folder} is up to date.")?;
    }
    let release = obstacles::release(plugin.agent).ok().flatten().filter(|release| release.version.is_some());
    let in_release = release.as_ref().and_then(|release| obstacles::in_release(plugin, release));
    if let Some(Obstacle { cause, fix }) = in_release.or_else(|| obstacles::in_settings(plugin)) {
        output::warn(&format!("{agent} will not load it: {cause}. To mend that: {fix}"));
        return Ok(false);
    }
    if release.is_none() {
        let (name, oldest) = (plugin.agent.name(), &plugin.plugin.oldest_version);
        output::warn(&format!("no `{name}` on your PATH says which release it is; the plugin needs {oldest} or later"));
    } else if has_changed {
        say!("Each {agent} that you start from now on is listed; restart those that are open.")?;
    }
    Ok(true)
}

fn remove_plugin(home: &Home, installation: &Installation) -> anyhow::Result<()> {
    let (agent, folder) = (installation.agent.kind(), installation.folder.display());
    if installation.remove()? {
        say!("Removed the plugin for {agent} from {folder}.")?;
    } else {
        say!("There is no plugin for {agent} in {folder}.")?;
    }
    users_file::delete(&home.agent_marker(installation.agent.name()))?;
    tell_of_other_files(installation)
}

fn tell_of_other_files(removed: &Installation) -> anyhow::Result<()> {
    if removed.has_entries_but_manifest() {
        say!("That folder stays, because it has files that are not pictl's.")?;
    }
    Ok(())
}

fn remove(home: &Home, extension: &Installation) -> anyhow::Result<()> {
    if extension.copy().is_some() {
        extension.remove()?;
        say!("Removed the extension from {}.", extension.folder.display())?;
        tell_of_other_files(extension)?;
    }
    for package in settings::packages(&extension.settings_folder) {
        say!("To remove the Pi package too, run: pi remove {}", shell_word(&package.source))?;
    }
    service::uninstall(home)?;
    if lifecycle::stop(home)?.is_some() {
        say!("Stopped the daemon.")?;
    }
    Ok(say!("Your data is still in {}.", home.root().display())?)
}
