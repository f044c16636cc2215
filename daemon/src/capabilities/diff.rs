//! What an agent has changed, for an editor, a dashboard or another machine. Only such a request opens its folder.

use std::rc::Rc;

use pictl_git::Git;
use pictl_git::work::{self, Purpose};
use pictl_protocol::agent::Verb;
use pictl_protocol::home::Home;
use pictl_protocol::methods::instances::{Caller, Diff, GetDiff};
use pictl_protocol::rpc::{Error, ErrorKind};

use super::link::check_offers;
use super::recounts::Recounts;
use crate::blocking::{Disk, blocking, read_paths};
use crate::live_list::{LiveList, TextMatch};
use crate::server::{Call, Router};
use crate::sources::hosts::Hosts;

struct Diffs {
    home: Home,
    live_list: Rc<LiveList>,
    hosts: Rc<Hosts>,
    recounts: Rc<Recounts>,
}

pub fn serve(router: &mut Router, home: &Home, live_list: &Rc<LiveList>, hosts: &Rc<Hosts>, recounts: &Rc<Recounts>) {
    let diffs =
        Diffs { home: home.clone(), live_list: live_list.clone(), hosts: hosts.clone(), recounts: recounts.clone() };
    router.on_read(&Rc::new(diffs), diff);
}

async fn diff(diffs: &Rc<Diffs>, _: &Call, request: GetDiff) -> Result<Diff, Error> {
    let row = diffs.live_list.resolve(&request.target, &request.caller, TextMatch::Anywhere).await?;
    check_offers(&row, Verb::Diff)?;
    if let Some(remote) = diffs.hosts.remote(&row)? {
        let theirs = GetDiff { target: remote.target(), caller: Caller::default(), ..request };
        let diff: Diff = remote.call_slow(&theirs).await?;
        // What another machine says is not trusted to be safe.
        let text =
            if theirs.colour { blocking(move || work::sanitize_between_colours(&diff.text)).await } else { diff.text };
        return Ok(Diff { id: row.id.clone(), host: row.host.clone(), text, ..diff });
    }
    diffs.recounts.await_first(&row).await;
    let (home, id) = (diffs.home.clone(), row.id.clone());
    let show = move |disk: &Disk| work::show(Git::in_background(disk), &home, &row, &request, Purpose::Read);
    let diff = read_paths(move |disk| show(disk).map_err(|error| Error::new(ErrorKind::Refused, format!("{error:#}"))))
        .await?;
    // The row catches up only now, so that a cancelled diff leaves no git.
    diffs.recounts.begin(|row| row.id == id);
    Ok(diff)
}
