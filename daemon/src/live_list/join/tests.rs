//! What holds of the rows, whatever the facts.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use pictl_fuzz::seeded;
use pictl_os::process::{Process, Program};
use pictl_protocol::ids::{PaneId, Pid};
use pictl_protocol::marks::StoredMark;
use pictl_protocol::record::PaneClaim;
use pictl_tmux::{Listing, Pane, ServerRun};
use proptest::prelude::*;

use super::*;
use crate::live_list::facts::FoundPane;
use crate::live_list::unread::Unread;
use crate::sources::tmux_servers::LastAnswer;

const MAX_INSTANCES: u32 = 8;
const SERVER_PID: Pid = 100;

fn id(pid: Pid) -> InstanceId {
    pid.to_string().as_str().into()
}

fn pane(number: u32) -> PaneId {
    format!("%{number}").as_str().into()
}

prop_compose! {
    /// Ancestry, parents and panes may contradict each other, or go round in circles.
    fn instance(pid: Pid)(
        (birth, suspended, stale, reports) in (0..4_u64, any::<bool>(), any::<bool>(), prop::bool::weighted(0.8)),
        ancestors in prop::collection::vec(0..MAX_INSTANCES, 0..3),
        parent in prop::option::of(0..MAX_INSTANCES),
        claim in prop::option::of((0..4_u32, SERVER_PID..SERVER_PID + 2)),
        state in prop::sample::select(&[r#""running""#, r#""error""#, r#""waiting","reason":"dialog""#][..]),
    ) -> InstanceFacts {
        let json = format!(r#"{{"v":1,"id":"{pid}","pid":{pid},"started_at":1,"status_since":1,"cwd":"/","status":{state}}}"#);
        let tmux = claim.map(|(number, server)| PaneClaim { socket: "s".into(), server_pid: Some(server), pane: pane(number) });
        let record = Box::new(Record { parent: parent.map(id), tmux, ..Record::parse(json.as_bytes()).unwrap() });
        let report = match reports {
            true => Report::Record { record, detail: None, heartbeat: Timestamp(1), stale },
            false => Report::NoRecord { cwd: None, started_at: Timestamp(1) },
        };
        InstanceFacts { process: Process { pid, parent: 0, birth, suspended, program: Program::named(b"pi") }, ancestors, report }
    }
}

fn facts() -> impl Strategy<Value = Facts> {
    let instances = (1..MAX_INSTANCES).prop_flat_map(|count| (0..count).map(instance).collect::<Vec<_>>());
    instances.prop_map(|instances| {
        let listed = |pid| {
            let links = vec![("$0".into(), 0)];
            (
                pane(pid),
                Pane {
                    pid,
                    tty: "t".into(),
                    index: 0,
                    window_id: "@0".into(),
                    window: "w".into(),
                    has_our_name: false,
                    links,
                },
            )
        };
        let session_names = [("$0".into(), "work".into())].into();
        let listing = Listing {
            server_pid: SERVER_PID,
            session_names,
            panes: (0..3).map(listed).collect(),
            ..Listing::default()
        };
        let found_as_claimed = |instance: &InstanceFacts| {
            let claim = instance.record()?.tmux.clone()?;
            let server = ServerRun { pid: claim.server_pid?, ..listing.server_run() };
            Some((id(instance.process.pid), FoundPane { socket: claim.socket, server, id: claim.pane }))
        };
        Facts {
            panes: instances.iter().filter_map(found_as_claimed).collect(),
            instances: instances.into_iter().map(|instance| (id(instance.process.pid), instance)).collect(),
            servers: [("s".into(), LastAnswer { listing: Rc::new(listing), stale: false })].into(),
            ..Facts::default()
        }
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rows_never_say_more_than_the_facts(facts in facts(), unread in prop::collection::hash_set((0..MAX_INSTANCES).prop_map(id), 0..4)) {
        let mark = StoredMark { pid: 1, run: None, unread_since: Some(Timestamp(2)), muted: false };
        let mut marks = Unread::new(unread.iter().map(|id| (id.clone(), mark)).collect());
        let index = Index::of(&facts);
        let rows: HashMap<_, _> = facts.instances.keys().map(|id| (id, marks.apply(row(&facts, &index, id).unwrap()))).collect();
        let ancestors = |row: &Instance| -> Vec<InstanceId> {
            std::iter::successors(row.parent.clone(), |parent| rows[parent].parent.clone()).take(MAX_INSTANCES as usize).collect()
        };
        for (id, instance) in &facts.instances {
            let row = &rows[id];
            prop_assert!(!ancestors(row).contains(id));
            prop_assert!(row.parent.is_none() || row.tmux.is_none());
            if let Some((claim, at)) = instance.record().and_then(|record| record.tmux.as_ref()).zip(row.tmux.as_ref()) {
                prop_assert_eq!((&claim.pane, claim.server_pid), (&at.pane, Some(at.server_pid)));
            }

            let expected = match &instance.report {
                _ if instance.process.suspended => Status::Stopped,
                Report::Record { record, stale: false, .. } => record.status,
                _ => Status::Unknown,
            };
            prop_assert_eq!((row.status, row.unread), (expected, unread.contains(id)));

            let below = rows.values().filter(|other| ancestors(other).contains(id));
            let dialogs: HashSet<_> = below.filter(|other| other.reason == Some(Reason::Dialog)).map(|other| &other.id).collect();
            prop_assert_eq!(row.children.dialog as usize, dialogs.len());
            let is_blocked = row.reason == Some(Reason::Dialog) || !dialogs.is_empty();
            prop_assert_eq!(row.attention == Some(Attention::Dialog), is_blocked);
            prop_assert_eq!(row.attention.is_some(), is_blocked || row.unread);
        }
    }
}
