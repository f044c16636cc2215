//! A Pi on another machine is shown in a local window that runs ssh: one for each host in a session.

use std::rc::Rc;

use pictl_protocol::instance::Location;
use pictl_protocol::rpc::Error;

use super::seat::Seat;
use super::travel::Spot;
use crate::fleet::Fleet;

const HOST_OPTION: &str = "@pictl_host";

/// Has that window run `argv`, and returns where it is.
pub async fn window(fleet: &Rc<Fleet>, seat: &Seat, host: &str, argv: &[String]) -> Result<Location, Error> {
    let (socket, session) = (&seat.spot.socket, format!("{}:", seat.session));
    let tmux = fleet.tmux(socket);
    let failed = |error| tmux.refusal(&error);
    let with_argv = |command: &[&'_ str]| -> Vec<String> {
        command.iter().map(|&word| word.into()).chain(argv.iter().cloned()).collect()
    };

    let format = format!("#{{pane_id}} #{{{HOST_OPTION}}}");
    let panes = tmux.run(&[["list-panes", "-s", "-t", &session, "-F", &format]]).await.map_err(failed)?;
    let known = panes.lines().filter_map(|line| line.split_once(' ')).find(|(_, marked)| *marked == host);
    let command = match known {
        // Attaching anew is exact, wherever its user has gone on the other side since.
        Some((pane, _)) => with_argv(&["respawn-pane", "-k", "-t", pane]),
        None => with_argv(&["new-window", "-d", "-P", "-F", "#{pane_id}", "-t", &session]),
    };
    let made = tmux.run(&[command.iter().map(String::as_str).collect::<Vec<_>>()]).await.map_err(failed)?;
    let pane = known.map_or(made.trim(), |(pane, _)| pane);
    tmux.run(&[["set", "-p", "-t", pane, HOST_OPTION, host]]).await.map_err(failed)?;
    fleet.ask(socket).await.map_err(failed)?;
    Spot { pane: pane.into(), ..seat.spot.clone() }.locate(fleet, Some(&seat.session))
}
