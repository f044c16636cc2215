//! Answering a request about one row on that row's own machine. A handler that is served here sees only local rows.

use std::rc::Rc;
use std::sync::Arc;

use pictl_git::work::sanitize_between_colours;
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::Done;
use pictl_protocol::methods::instances::{Diff, GetDiff, PaneScreen, Target};
use pictl_protocol::rpc::{Error, ErrorKind, Method};
use serde::Deserialize;
use serde_json::json;

use crate::blocking::blocking;
use crate::live_list::TextMatch;
use crate::server::{Call, Router};
use crate::services::Services;
use crate::sources::hosts::as_local_row;

/// An answer that another machine may give.
pub trait FromHost<M>: Sized {
    /// Names `row` as this machine does, and makes safe whatever is promised to be. No other machine is trusted with that.
    async fn adopt(self, _row: &Instance, _request: &M) -> Self {
        self
    }
}

/// Answers `M` with `handler` if its `target` is a row of this machine, and otherwise with what that row's machine says.
pub fn on<S: 'static, M: Method<Output: FromHost<M>>>(
    router: &mut Router,
    services: &Rc<Services>,
    state: &Rc<S>,
    text: TextMatch,
    handler: impl AsyncFn(&Rc<S>, Arc<Instance>, M) -> Result<M::Output, Error> + Copy + 'static,
) {
    let forward = async move |both: &Rc<(Rc<Services>, Rc<S>)>, call: &Call, request: M| {
        let (services, state) = &**both;
        let only_reads = request.only_reads();
        let answer = async {
            let target =
                Target::deserialize(json!(request)).map_err(|error| Error::new(ErrorKind::InvalidParams, error))?;
            let row = services.live_list.resolve(&target, text).await?;
            match services.hosts.remote(&row)? {
                Some(remote) => Ok(remote.forward(&request).await?.adopt(&row, &request).await),
                None => handler(state, row, request).await,
            }
        };
        if only_reads { call.unless_abandoned(answer).await } else { answer.await }
    };
    router.on(&Rc::new((services.clone(), state.clone())), forward);
}

impl<M> FromHost<M> for Done {}

impl<M> FromHost<M> for bool {}

impl<M> FromHost<M> for Arc<Instance> {
    async fn adopt(self, row: &Instance, _: &M) -> Self {
        Arc::new(as_local_row(row.host.as_deref().unwrap_or_default(), &self))
    }
}

impl<M> FromHost<M> for PaneScreen {
    async fn adopt(self, row: &Instance, _: &M) -> Self {
        Self { id: row.id.clone(), screen: pictl_tmux::keep_only_colours(&self.screen) }
    }
}

impl FromHost<GetDiff> for Diff {
    async fn adopt(self, row: &Instance, request: &GetDiff) -> Self {
        let text = self.text;
        let text = if request.colour { blocking(move || sanitize_between_colours(&text)).await } else { text };
        Self { id: row.id.clone(), host: row.host.clone(), text, ..self }
    }
}
