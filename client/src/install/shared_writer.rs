//! Tells the daemon how to start the writer for an agent's shared server. The daemon has not the user's variables.

use pictl_protocol::VERSION;
use pictl_protocol::home::Home;
use pictl_protocol::shared_writer::{self, SharedWriter};

use super::obstacles;
use super::plugin::Installation;

/// The text of the agent's marker. It is empty if there is no such server, or no Node, of which set-up warns.
pub fn marker(
    home: &Home,
    Installation { agent, folder, settings_folder, .. }: &Installation,
) -> anyhow::Result<String> {
    let Some((server, launcher)) = agent.about().shared_server.zip(agent.about().launcher) else {
        return Ok(String::new());
    };
    let Ok(program) = obstacles::node(*agent) else { return Ok(String::new()) };
    let socket = settings_folder.join(server.socket);
    let arguments = [folder.join(launcher.script), "shared".into(), socket.clone(), home.agent_marker(agent.name())];
    let arguments = arguments.map(|word| word.to_string_lossy().into_owned()).into();
    let writer = SharedWriter { v: shared_writer::VERSION, release: VERSION.into(), socket, program, arguments };
    Ok(format!("{}\n", serde_json::to_string(&writer)?))
}
