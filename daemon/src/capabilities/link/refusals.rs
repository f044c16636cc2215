//! Why an agent cannot be asked something. Each refusal names the agent.

use pictl_agents::about;
use pictl_protocol::agent::{AgentKind, Verb};
use pictl_protocol::instance::Instance;
use pictl_protocol::methods::link;
use pictl_protocol::rpc::{Error, ErrorDetails, ErrorKind, Method};
use pictl_protocol::status::Reason;

/// Fails for a verb that is not in the `can` of an agent other than Pi.
pub fn check_offers(row: &Instance, verb: Verb) -> Result<(), Error> {
    let kind = if row.reason == Some(Reason::NoExtension) { ErrorKind::NoExtension } else { ErrorKind::Refused };
    pictl_view::actions::refusal(row, verb).map_or(Ok(()), |refusal| Err(Error::new(kind, refusal)))
}

/// The verb that a callback carries out, if it is part of one.
pub fn verb_of(callback: &str) -> Option<Verb> {
    Some(match callback {
        link::LinkSend::NAME
        | link::LinkCommand::NAME
        | link::LinkBegin::NAME
        | link::LinkReceipt::NAME
        | link::LinkTakeBack::NAME => Verb::Send,
        link::LinkInterrupt::NAME => Verb::Interrupt,
        link::LinkRead::NAME => Verb::Read,
        link::LinkReply::NAME | link::LinkPress::NAME => Verb::Answer,
        link::LinkFollow::NAME => Verb::Attach,
        link::LinkBase::NAME => Verb::Diff,
        link::LinkRename::NAME => Verb::Rename,
        link::LinkClose::NAME => Verb::Close,
        _ => return None,
    })
}

/// Whether a callback carries out what only a person may do.
pub fn is_for_a_person(callback: &str) -> bool {
    [link::LinkCommand::NAME, link::LinkReply::NAME, link::LinkPress::NAME, link::LinkAnswer::NAME].contains(&callback)
}

/// For an agent whose row has gone, so that its kind is not known.
pub fn exited_error() -> Error {
    exited(&"agent".into())
}

pub fn exited(agent: &AgentKind) -> Error {
    let details = ErrorDetails { exited: Some(true), ..ErrorDetails::default() };
    Error::new(ErrorKind::Disconnected, format!("that {agent} has exited")).with_details(details)
}

pub fn too_old(agent: &AgentKind) -> Error {
    let message = if about(agent).has_extension {
        format!("that {agent}'s extension is too old; type /reload in it")
    } else {
        format!("that {agent}'s plugin does not offer that; do it in its pane")
    };
    Error::new(ErrorKind::NoExtension, message)
}

pub fn unreachable(row: &Instance) -> Error {
    let agent = &row.agent;
    let (kind, state) = match row.reason {
        Some(Reason::Suspended) => (ErrorKind::Refused, " is suspended; type fg in its shell"),
        Some(Reason::Starting) => (ErrorKind::Refused, " is starting, or asking whether to trust its folder"),
        Some(Reason::Stale) => (ErrorKind::Timeout, " has stopped responding"),
        _ if !about(agent).has_extension => (ErrorKind::NoExtension, "'s plugin has not connected; run: pictl doctor"),
        _ if row.extension_version.is_none() => (
            ErrorKind::NoExtension,
            " has not loaded the pictl extension; type /reload in it (after `pictl setup`, if you have not run that)",
        ),
        _ => (ErrorKind::NoExtension, "'s extension has not connected; type /reload in it"),
    };
    let details =
        ErrorDetails { nothing_done: (kind == ErrorKind::Timeout).then_some(true), ..ErrorDetails::default() };
    Error::new(kind, format!("that {agent}{state}")).with_details(details)
}
