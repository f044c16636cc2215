//! A notification's words. Pure.

use std::sync::Arc;

use pictl_agents::about;
use pictl_protocol::config::notify::NotifySettings;
use pictl_protocol::instance::{Attention, Instance};
use pictl_protocol::notification::{Notification, NotificationEvent, VERSION};
use pictl_protocol::status::Reason;
use pictl_protocol::text::{sanitize, shell_word};

use crate::list::cells;

const MAX_NAMED: usize = 4;
pub const UNSEEN_FAILURE: &str = "something failed after you had left the dashboard; open it again to see what";

/// The notification of a failure that no dashboard has shown. Its event has a row with no id, as no agent has failed.
pub fn of_unseen_failure(failure: &str, settings: &NotifySettings) -> Notification {
    let detail = failure.lines().next().filter(|_| settings.detail).map(String::from);
    let instance = Arc::new(Instance { detail, ..Instance::unknown("".into(), 0) });
    let body = UNSEEN_FAILURE.to_owned() + &self::detail(&instance);
    let event = NotificationEvent { kind: Attention::Error, reminder: false, died: false, instance };
    Notification { v: VERSION, title: "pictl".into(), body, events: vec![event] }
}

/// `None` for no events. Every channel is given what this returns, so only this has to withhold the details.
pub fn compose(mut events: Vec<NotificationEvent>, settings: &NotifySettings) -> Option<Notification> {
    if !settings.detail {
        for event in &mut events {
            Arc::make_mut(&mut event.instance).detail = None;
        }
    }
    events.sort_by(|a, b| a.instance.by_urgency(&b.instance));
    let (title, body) = match &events[..] {
        [] => return None,
        [event] => {
            (format!("{} {}", event.instance.agent, verb(event)), describe(&event.instance) + &detail(&event.instance))
        }
        several if several.iter().all(|event| event.died) => {
            (format!("{} {} died", several.len(), plural(several)), describe_several(several))
        }
        several => (format!("{} {} need you", several.len(), plural(several)), describe_several(several)),
    };
    Some(Notification { v: VERSION, title, body, events })
}

fn plural(events: &[NotificationEvent]) -> &'static str {
    if events.iter().all(|event| about(&event.instance.agent).is_default) { "Pis" } else { "agents" }
}

fn describe_several(events: &[NotificationEvent]) -> String {
    let sentence =
        |event: &NotificationEvent| format!("{} {}{}", describe(&event.instance), verb(event), detail(&event.instance));
    let mut parts: Vec<_> = events.iter().take(MAX_NAMED).map(sentence).collect();
    if events.len() > MAX_NAMED {
        parts.push(format!("{} more", events.len() - MAX_NAMED));
    }
    parts.join("; ")
}

fn verb(event: &NotificationEvent) -> &'static str {
    match event.kind {
        Attention::Dialog if event.reminder => "still needs an answer",
        Attention::Dialog => "needs an answer",
        Attention::Error if event.died => "died",
        Attention::Error => "failed",
        Attention::Result => "finished",
        Attention::Other => "needs you",
    }
}

fn describe(row: &Instance) -> String {
    let words = Some(cells::public_name(row)).filter(|name| !name.is_empty()).into_iter();
    let place = row.tmux.as_ref().map(|at| format!("({:.30}:{})", sanitize(&at.session), at.window_index));
    // A child may have its parent's folder and no name, and a background agent's task is not public.
    let child = row.parent.as_ref().map(|_| format!("agent {}", row.id.short()));
    words.chain(child).chain(place).collect::<Vec<_>>().join(" ")
}

fn detail(row: &Instance) -> String {
    row.detail.as_ref().map(|detail| format!(": {:.200}", sanitize(detail))).unwrap_or_default()
}

/// What to do about an agent that needs a person and cannot be jumped to, because it is `place`.
///
/// The command comes first, because a status line cuts off the end.
pub fn out_of_reach(row: &Instance, short_id: &str, place: &str) -> String {
    let id = sanitize(&shell_word(short_id)).into_owned();
    let who =
        Some(cells::public_name(row)).filter(|name| !name.is_empty()).unwrap_or_else(|| format!("a {}", row.agent));
    let read = format!("run `pictl read {id}`, then `pictl mark read {id}`");
    match row.attention {
        Some(Attention::Dialog) if row.reason == Some(Reason::Starting) => {
            format!("answer in its own terminal: {who} ({id}) asks for trust {place}")
        }
        Some(Attention::Dialog) if row.is_asking() => format!("run `pictl answer {id}`: {who} needs an answer {place}"),
        Some(Attention::Error) => format!("{read}: {who} failed {place}"),
        _ => format!("{read}: {who} finished {place}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialog(name: &str) -> NotificationEvent {
        let detail = Some("Allow: rm -rf\ndist".into());
        let instance = Instance { name: Some(name.into()), detail, ..Instance::unknown(name.into(), 1) };
        NotificationEvent { kind: Attention::Dialog, reminder: false, died: false, instance: Arc::new(instance) }
    }

    #[test]
    fn a_task_is_named_by_its_repository_and_branch_and_a_background_agent_never_by_its_task() {
        let work = serde_json::json!({"id": "t", "name": "feat/tax", "base": "main", "state": "empty"});
        let row = crate::samples::row(&serde_json::json!({
            "repo": "shop", "project": "feat-tax", "name": "add-vat", "has_label": true, "work": work, "task": "secret",
        }));
        assert_eq!(describe(&row), "shop feat/tax");
    }

    #[test]
    fn a_child_is_told_from_its_parent_by_its_id() {
        let row = serde_json::json!({"id": "c1", "repo": "shop", "parent": "p", "task": "secret"});
        assert_eq!(describe(&crate::samples::row(&row)), "shop agent c1");
    }

    #[test]
    fn by_default_the_detail_is_nowhere_in_a_notification() {
        for events in [vec![dialog("a")], vec![dialog("a"), dialog("b")]] {
            let notification = compose(events, &NotifySettings::default()).unwrap();
            let json = serde_json::to_string(&notification).unwrap();
            assert!(!json.contains("Allow"), "{json}");
        }
    }

    #[test]
    fn a_setting_puts_the_detail_in_the_body_and_the_rows() {
        let settings = NotifySettings { detail: true, ..NotifySettings::default() };
        let one = compose(vec![dialog("a")], &settings).unwrap();
        assert_eq!(one.body, "a: Allow: rm -rf dist");
        assert_eq!(one.events[0].instance, dialog("a").instance);
        let two = compose(vec![dialog("a"), dialog("b")], &settings).unwrap();
        assert_eq!(two.body, "a needs an answer: Allow: rm -rf dist; b needs an answer: Allow: rm -rf dist");
    }
}
