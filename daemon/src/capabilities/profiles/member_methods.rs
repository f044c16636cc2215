//! The `seats.*` methods. Each finds the calling process, and applies its rule from [`members`].

use std::rc::Rc;

use pictl_protocol::methods::membership::{
    CompleteWindow, LeaveProfile, OpenProfile, OpenedProfile, ShareMain, SummariseHandoff, SyncProfile, SyncedProfile,
};
use pictl_protocol::methods::{Done, check_length};
use pictl_protocol::rpc::Error;

use super::store::ProfileStore;
use super::{Profiles, members};
use crate::server::Call;

pub async fn open(store: &Rc<ProfileStore>, call: &Call, request: OpenProfile) -> Result<OpenedProfile, Error> {
    let caller = call.process()?;
    let profile = request.profile.clone();
    store.edit(&profile, move |dir, state| members::open(dir, state, caller, request)).await
}

pub(super) async fn sync(profiles: &Rc<Profiles>, call: &Call, request: SyncProfile) -> Result<SyncedProfile, Error> {
    let caller = call.process()?;
    let view_tokens = profiles.services.settings.fresh().await.profiles.view_tokens;
    let profile = request.profile.clone();
    profiles.store.edit(&profile, move |dir, state| members::sync(dir, state, caller, request, view_tokens)).await
}

pub async fn complete(store: &Rc<ProfileStore>, call: &Call, request: CompleteWindow) -> Result<Done, Error> {
    let CompleteWindow { profile, window, text } = request;
    let caller = call.process()?;
    check_length("text", text.as_deref().unwrap_or_default())?;
    store.edit(&profile, move |dir, state| members::complete(dir, state, caller, &window, text)).await?;
    Ok(Done {})
}

pub async fn summarise(store: &Rc<ProfileStore>, call: &Call, request: SummariseHandoff) -> Result<Done, Error> {
    let caller = call.process()?;
    let profile = request.profile.clone();
    check_length("text", request.text.as_deref().unwrap_or_default())?;
    store.edit(&profile, move |dir, state| members::summarise(dir, state, caller, request)).await?;
    Ok(Done {})
}

pub async fn share(store: &Rc<ProfileStore>, _: &Call, request: ShareMain) -> Result<Done, Error> {
    let ShareMain { profile, provider, is_allowed } = request;
    check_length("provider", &provider)?;
    store.edit(&profile, move |_, state| Ok(state.providers.insert(provider, is_allowed))).await?;
    Ok(Done {})
}

pub async fn leave(store: &Rc<ProfileStore>, call: &Call, request: LeaveProfile) -> Result<Done, Error> {
    let caller = call.process()?;
    store.edit(&request.profile, move |dir, state| members::leave(dir, state, caller)).await?;
    Ok(Done {})
}
