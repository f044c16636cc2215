//! The `seats.*` methods. Each finds the calling process, and applies its rule from [`members`].

use std::rc::Rc;

use pictl_protocol::methods::membership::{
    CompleteWindow, LeaveProfile, OpenProfile, OpenedProfile, SummariseHandoff, SyncProfile, SyncedProfile,
};
use pictl_protocol::methods::{Done, check_length};
use pictl_protocol::rpc::Error;

use super::members;
use super::store::ProfileStore;
use crate::server::Call;

pub async fn open(store: &Rc<ProfileStore>, call: &Call, request: OpenProfile) -> Result<OpenedProfile, Error> {
    let caller = call.process()?;
    let profile = request.profile.clone();
    store.edit(&profile, move |dir, state| members::open(dir, state, caller, request)).await
}

pub async fn sync(store: &Rc<ProfileStore>, call: &Call, request: SyncProfile) -> Result<SyncedProfile, Error> {
    let caller = call.process()?;
    let profile = request.profile.clone();
    store.edit(&profile, move |dir, state| members::sync(dir, state, caller, request)).await
}

pub async fn complete(store: &Rc<ProfileStore>, call: &Call, request: CompleteWindow) -> Result<Done, Error> {
    let CompleteWindow { profile, window, text } = request;
    let caller = call.process()?;
    check_length("text", text.as_deref().unwrap_or_default())?;
    store.edit(&profile, move |dir, state| members::complete(dir, state, caller, &window, text)).await?;
    Ok(Done {})
}

pub async fn summarise(store: &Rc<ProfileStore>, call: &Call, request: SummariseHandoff) -> Result<Done, Error> {
    let SummariseHandoff { profile, id, text } = request;
    let caller = call.process()?;
    check_length("text", text.as_deref().unwrap_or_default())?;
    store.edit(&profile, move |dir, state| members::summarise(dir, state, caller, &id, text)).await?;
    Ok(Done {})
}

pub async fn leave(store: &Rc<ProfileStore>, call: &Call, request: LeaveProfile) -> Result<Done, Error> {
    let caller = call.process()?;
    store.edit(&request.profile, move |dir, state| members::leave(dir, state, caller)).await?;
    Ok(Done {})
}
