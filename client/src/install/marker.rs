//! The file that tells the daemon of an agent's set-up.

use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use pictl_protocol::set_up::{self, SetUp, SharedWriter};

use super::plugin::Installation;
use super::{obstacles, users_file};

pub fn write(home: &Home, installation: &Installation) -> anyhow::Result<()> {
    let agent = installation.agent;
    let (sessions, writer) = (agent.sessions_place(), writer(home, installation));
    let marker = SetUp { v: set_up::VERSION, release: VERSION.into(), sessions, writer };
    users_file::replace(&home.agent_marker(agent.name()), &format!("{}\n", serde_json::to_string(&marker)?))?;
    Ok(())
}

/// There is none without Node, of which set-up warns.
fn writer(home: &Home, Installation { agent, folder, settings_folder, .. }: &Installation) -> Option<SharedWriter> {
    let (server, launcher) = agent.about().watched_server.zip(agent.about().launcher)?;
    let socket = settings_folder.join(server.socket);
    let arguments = [folder.join(launcher.script), "shared".into(), socket.clone(), home.agent_marker(agent.name())];
    let arguments = arguments.map(|word| word.to_string_lossy().into_owned()).into();
    Some(SharedWriter { socket, program: obstacles::node(*agent).ok()?, arguments })
}
