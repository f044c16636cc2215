//! A notification's words. Pure.

use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::notification::{Notification, NotificationEvent, VERSION};
use pictl_protocol::text::sanitize;

const MAX_NAMED: usize = 4;

/// `None` for no events.
pub fn compose(mut events: Vec<NotificationEvent>) -> Option<Notification> {
    events.sort_by(|a, b| a.instance.by_urgency(&b.instance));
    let (title, body) = match &events[..] {
        [] => return None,
        [event] => (format!("Pi {}", verb(event.kind)), describe(&event.instance)),
        several => (format!("{} Pis need you", several.len()), describe_several(several)),
    };
    Some(Notification { v: VERSION, title, body, events })
}

fn describe_several(events: &[NotificationEvent]) -> String {
    let named = events.iter().take(MAX_NAMED);
    let mut parts: Vec<_> = named.map(|event| format!("{} {}", describe(&event.instance), verb(event.kind))).collect();
    if events.len() > MAX_NAMED {
        parts.push(format!("{} more", events.len() - MAX_NAMED));
    }
    parts.join("; ")
}

fn verb(kind: Attention) -> &'static str {
    match kind {
        Attention::Dialog => "needs an answer",
        Attention::Error => "failed",
        Attention::Result => "finished",
        Attention::Other => "needs you",
    }
}

fn describe(row: &Instance) -> String {
    let words =
        [&row.host, &row.project, &row.name].into_iter().flatten().map(|word| format!("{:.60}", sanitize(word)));
    let place = row.tmux.as_ref().map(|at| format!("({:.30}:{})", sanitize(&at.session), at.window_index));
    words.chain(place).collect::<Vec<_>>().join(" ")
}
