//! What holds of the rows, whatever the facts.

use std::collections::HashSet;

use pictl_protocol::record::PaneClaim;
use proptest::prelude::*;

use super::*;
use crate::fleet::facts::Server;
use crate::seeded;
use crate::sources::process::{Process, Program};
use crate::sources::tmux::{Listing, Pane};

const MOST: u32 = 8;
const SERVER_PID: Pid = 100;

fn id(pid: Pid) -> InstanceId {
    pid.to_string().as_str().into()
}

fn pane(number: u32) -> PaneId {
    format!("%{number}").as_str().into()
}

prop_compose! {
    /// Ancestry, parents and panes may contradict each other, or go round in circles.
    fn member(pid: Pid)(
        (birth, suspended, stale, reports) in (0..4_u64, any::<bool>(), any::<bool>(), prop::bool::weighted(0.8)),
        ancestors in prop::collection::vec(0..MOST, 0..3),
        parent in prop::option::of(0..MOST),
        claim in prop::option::of((0..4_u32, SERVER_PID..SERVER_PID + 2)),
        state in prop::sample::select(&[r#""running""#, r#""error""#, r#""waiting","reason":"dialog""#][..]),
    ) -> Member {
        let json = format!(r#"{{"v":1,"id":"{pid}","pid":{pid},"started_at":1,"cwd":"/","status":{state}}}"#);
        let tmux = claim.map(|(number, server)| PaneClaim { socket: "s".into(), server_pid: Some(server), pane: pane(number) });
        let record = Box::new(Record { parent: parent.map(id), tmux, ..Record::parse(json.as_bytes()).unwrap() });
        let account = match reports {
            true => Account::Reported { record, heartbeat: Timestamp(1), stale },
            false => Account::Silent { cwd: None, started_at: Timestamp(1) },
        };
        Member { process: Process { pid, parent: 0, birth, suspended, program: Program::Pi }, ancestors, account }
    }
}

fn facts() -> impl Strategy<Value = Facts> {
    let members = (1..MOST).prop_flat_map(|count| (0..count).map(member).collect::<Vec<_>>());
    (members, prop::collection::hash_set((0..MOST).prop_map(id), 0..4)).prop_map(|(members, unread)| {
        let listed =
            |pid| (pane(pid), Pane { pid, window_id: "@0".into(), window: "w".into(), links: vec![("$0".into(), 0)] });
        let session_names = [("$0".into(), "work".into())].into();
        let listing =
            Listing { server_pid: SERVER_PID, session_names, panes: (0..3).map(listed).collect(), clients: vec![] };
        let members = members.into_iter().map(|member| (id(member.process.pid), member)).collect();
        Facts { members, servers: [("s".into(), Server { listing, stale: false })].into(), unread }
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rows_never_say_more_than_the_facts(facts in facts()) {
        let index = Index::of(&facts);
        let rows: HashMap<_, _> = facts.members.keys().map(|id| (id, row(&facts, &index, id).unwrap())).collect();
        let ancestors = |row: &Instance| -> Vec<InstanceId> {
            std::iter::successors(row.parent.clone(), |parent| rows[parent].parent.clone()).take(MOST as usize).collect()
        };
        for (id, member) in &facts.members {
            let row = &rows[id];
            prop_assert!(!ancestors(row).contains(id));
            prop_assert!(row.parent.is_none() || row.tmux.is_none());
            if let Some((claim, at)) = member.record().and_then(|record| record.tmux.as_ref()).zip(row.tmux.as_ref()) {
                prop_assert_eq!((&claim.pane, claim.server_pid), (&at.pane, Some(at.server_pid)));
            }

            let vouched = match &member.account {
                _ if member.process.suspended => Status::Stopped,
                Account::Reported { record, stale: false, .. } => record.status,
                _ => Status::Unknown,
            };
            prop_assert_eq!((row.status, row.unread), (vouched, facts.unread.contains(id)));

            let below = rows.values().filter(|other| ancestors(other).contains(id));
            let dialogs: HashSet<_> = below.filter(|other| other.reason == Some(Reason::Dialog)).map(|other| &other.id).collect();
            prop_assert_eq!(row.children.dialog as usize, dialogs.len());
            let is_blocked = row.reason == Some(Reason::Dialog) || !dialogs.is_empty();
            prop_assert_eq!(row.attention == Some(Attention::Dialog), is_blocked);
            prop_assert_eq!(row.attention.is_some(), is_blocked || row.unread);
        }
    }
}
