//! What an agent has changed, for an editor, a dashboard or another machine. Only such a request opens its folder.

use std::rc::Rc;
use std::sync::Arc;

use pictl_agents::reach::is_sandboxed;
use pictl_git::work::{self, Purpose};
use pictl_git::{Git, Trust};
use pictl_protocol::agent::Verb;
use pictl_protocol::home::Home;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::instances::{Diff, GetDiff};
use pictl_protocol::rpc::Error;

use super::forwarding;
use super::link::check_offers;
use super::recounts::Recounts;
use crate::blocking::{Disk, read_paths, refusal};
use crate::live_list::TextMatch;
use crate::server::Router;
use crate::services::Services;

struct Diffs {
    home: Home,
    recounts: Rc<Recounts>,
}

pub fn serve(router: &mut Router, services: &Rc<Services>, recounts: &Rc<Recounts>) {
    let diffs = Diffs { home: services.home.clone(), recounts: recounts.clone() };
    forwarding::on(router, services, &Rc::new(diffs), TextMatch::Anywhere, diff);
}

async fn diff(diffs: &Rc<Diffs>, row: Arc<Instance>, request: GetDiff) -> Result<Diff, Error> {
    check_offers(&row, Verb::Diff)?;
    diffs.recounts.await_first(&row).await;
    let (home, id) = (diffs.home.clone(), row.id.clone());
    let show = move |disk: &Disk| {
        let git = Git::in_background(disk).trusting(Trust::of_agent(&home, &row.id, is_sandboxed(row.pid))?);
        work::show(&git, &home, &row, &request, Purpose::Read)
    };
    let diff = read_paths(move |disk| show(disk).map_err(refusal)).await?;
    // The row catches up only now, so that a cancelled diff leaves no git.
    diffs.recounts.begin(|row| row.id == id);
    Ok(diff)
}
