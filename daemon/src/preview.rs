//! What a Pi's pane shows. It is only ever passed on: no status is read from a screen.

use std::rc::Rc;

use pictl_protocol::methods::instances::Caller;
use pictl_protocol::methods::preview::{PaneScreen, Preview};
use pictl_protocol::rpc::{Error, ErrorKind};
use pictl_protocol::text::inert_lines;

use crate::fleet::{Fleet, TextMatch};
use crate::remote::Hosts;
use crate::server::{Call, Router};

pub fn serve(router: &mut Router, fleet: &Rc<Fleet>, hosts: &Rc<Hosts>) {
    router.on(&Rc::new((fleet.clone(), hosts.clone())), preview);
}

async fn preview(state: &Rc<(Rc<Fleet>, Rc<Hosts>)>, _: &Call, request: Preview) -> Result<PaneScreen, Error> {
    let ((fleet, hosts), Preview { target, plain, caller }) = (&**state, request);
    let row = fleet.resolve(&target, &caller, TextMatch::Anywhere).await?;
    if let Some(afar) = hosts.find(&row)? {
        let theirs = afar.ask(|target| Preview { target, plain, caller: Caller::default() }).await?;
        return Ok(PaneScreen { id: row.id.clone(), screen: only_colours(&theirs.screen) });
    }
    let at = row.tmux.as_ref().ok_or_else(|| Error::new(ErrorKind::NoPane, "that Pi is not in a tmux pane"))?;
    let tmux = fleet.tmux(&at.socket);
    let which_server: &[&str] = &["display-message", "-p", "#{pid}"];
    // `-N` keeps the spaces that end a line, which carry its background.
    let capture = ["capture-pane", if plain { "-p" } else { "-peN" }, "-t", at.pane.as_str()];
    let answer = tmux.run(&[which_server, &capture]).await.map_err(|error| tmux.refusal(&error))?;
    // A server that was started since gives the same pane id to something else.
    match answer.strip_prefix(&format!("{}\n", at.server_pid)) {
        Some(screen) => Ok(PaneScreen { id: row.id.clone(), screen: only_colours(screen) }),
        None => Err(Error::new(ErrorKind::NoPane, format!("pane {} has been closed", at.pane))),
    }
}

/// Besides colours, tmux writes hyperlinks, and shifts to and from the line-drawing characters.
fn only_colours(captured: &str) -> String {
    let captured = captured.replace(['\x0e', '\x0f'], "");
    let mut pieces = captured.split('\x1b');
    let mut screen = inert_lines(pieces.next().unwrap_or_default());
    for piece in pieces {
        let after_numbers = piece.strip_prefix('[').map(|rest| rest.trim_start_matches(|c| matches!(c, '0'..=';')));
        let text = match after_numbers.and_then(|rest| rest.strip_prefix('m')) {
            Some(text) => {
                screen.extend(["\x1b", &piece[..piece.len() - text.len()]]);
                text
            }
            // A link's address runs up to the `ESC \` that starts the next piece.
            None if piece.starts_with(']') => "",
            None => piece.strip_prefix('\\').unwrap_or(piece),
        };
        screen += &inert_lines(text);
    }
    screen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_stay_and_every_other_control_goes() {
        let captured = "a\x1b[1;38:5:9mb\n\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\\x0eq\x0f\x1b[2J\u{202e}\x1b[m\x1b";
        assert_eq!(only_colours(captured), "a\x1b[1;38:5:9mb\nlinkq[2J\u{fffd}\x1b[m");
    }
}
