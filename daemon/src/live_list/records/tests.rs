//! Real files, and this test's own process as their writer. Only the time is made up.

use std::fs::{self, File};
use std::time::{SystemTime, UNIX_EPOCH};

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

const NAME: &str = "a.json";

struct Fixture {
    folder: TempDir,
    problems: Rc<Problems>,
    records: Records,
    facts: Facts,
    now: Moment,
}

fn record_with(mut changes: Value) -> Value {
    let mut record =
        json!({"v": 1, "id": "a", "pid": std::process::id(), "started_at": 1, "status": "running", "cwd": "/"});
    record.as_object_mut().unwrap().append(changes.as_object_mut().unwrap());
    record
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let problems = Rc::default();
        let now = Moment::now();
        let records = Records::new(Registry(folder.path().into()), folder.path().join("ended"), &problems, now);
        Self { folder, problems, records, facts: Facts::default(), now }
    }

    /// Writes a record of the instance `a` with `changes`, and has it read.
    fn write(&mut self, name: &str, changes: Value) {
        self.write_bytes(name, record_with(changes).to_string().as_bytes());
    }

    fn report(&mut self, changes: Value, detail: &str) {
        let record = serde_json::from_value(record_with(changes)).unwrap();
        self.records.apply_report(ReportState { record, detail: Some(detail.into()) }, &mut self.facts);
    }

    fn rev_and_detail(&self) -> (u64, Option<&str>) {
        let Report::Record { record, detail, .. } = &self.facts.instances[&"a".into()].report else { unreachable!() };
        (record.rev, detail.as_deref())
    }

    fn write_bytes(&mut self, name: &str, content: &[u8]) {
        let draft = self.folder.path().join("draft");
        fs::write(&draft, content).unwrap();
        fs::rename(draft, self.folder.path().join(name)).unwrap();
        self.touch(name);
        self.records.load_changed(&mut self.facts);
    }

    fn touch(&self, name: &str) {
        let now: SystemTime = UNIX_EPOCH + Duration::from_millis(self.now.wall.0);
        File::open(self.folder.path().join(name)).unwrap().set_modified(now).unwrap();
    }

    fn pass_seconds(&mut self, seconds: u64) {
        for _ in 0..seconds {
            self.jump(1, 1);
        }
    }

    fn jump(&mut self, steady_s: u64, wall_s: i64) {
        self.now = self.now.later(steady_s, wall_s);
        self.records.set_time(self.now);
        self.records.check_due_heartbeats(&mut self.facts);
    }

    fn is_stale(&self) -> bool {
        matches!(self.facts.instances[&"a".into()].report, Report::Record { stale: true, .. })
    }

    fn has_file(&self, name: &str) -> bool {
        self.folder.path().join(name).exists()
    }

    fn problem_kinds(&self) -> Vec<ProblemKind> {
        self.problems.list().iter().map(|problem| problem.kind).collect()
    }
}

#[test]
fn a_record_is_stale_from_fifteen_seconds_until_its_next_heartbeat() {
    let mut fixture = Fixture::new();
    fixture.write(NAME, json!({}));
    fixture.pass_seconds(14);
    assert!(!fixture.is_stale());
    fixture.pass_seconds(1);
    assert!(fixture.is_stale());
    fixture.touch(NAME);
    fixture.pass_seconds(1);
    assert!(!fixture.is_stale());
}

#[test]
fn a_pause_or_a_clock_step_makes_no_record_stale() {
    for (steady_s, wall_s) in [(20, 20), (1, 3600), (1, -3600)] {
        let mut fixture = Fixture::new();
        fixture.write(NAME, json!({}));
        fixture.jump(steady_s, wall_s);
        fixture.pass_seconds(14);
        assert!(!fixture.is_stale(), "{steady_s} {wall_s}");
    }
}

#[test]
fn a_deleted_record_takes_its_instance_and_its_process_counts_as_exiting_for_a_moment() {
    let mut fixture = Fixture::new();
    fixture.write(NAME, json!({}));
    fs::remove_file(fixture.folder.path().join(NAME)).unwrap();
    fixture.records.load_changed(&mut fixture.facts);
    assert!(fixture.facts.instances.is_empty() && fixture.records.is_exiting(std::process::id()));
    fixture.pass_seconds(3);
    assert!(!fixture.records.is_exiting(std::process::id()));
}

#[test]
fn a_linked_instance_outlasts_its_file_turns_stale_in_time_and_goes_with_its_link() {
    let mut fixture = Fixture::new();
    fixture.write(NAME, json!({}));
    fixture.records.on_linked(&"a".into());
    fs::remove_file(fixture.folder.path().join(NAME)).unwrap();
    fixture.records.load_changed(&mut fixture.facts);
    fixture.pass_seconds(14);
    assert!(!fixture.is_stale());
    fixture.pass_seconds(1);
    assert!(fixture.is_stale());
    fixture.records.on_unlinked(&"a".into(), &mut fixture.facts);
    assert!(fixture.facts.instances.is_empty());
}

#[test]
fn a_list_sees_the_last_write_without_its_event_even_if_the_inode_is_used_again() {
    let mut fixture = Fixture::new();
    let [record, draft] = [NAME, "draft"].map(|name| fixture.folder.path().join(name));
    for (round, status) in ["running", "finished"].into_iter().cycle().take(100).enumerate() {
        // Where inodes are used again, the second write gets that of the file which was last read.
        for status in ["error", status] {
            fs::write(&draft, record_with(json!({"status": status})).to_string()).unwrap();
            fs::rename(&draft, &record).unwrap();
        }
        while round < 4 && fixture.records.registry.version().is_none() {
            std::thread::yield_now();
        }
        fixture.records.load_changed(&mut fixture.facts);
        assert_eq!(json!(fixture.facts.records().next().unwrap().status), status);
    }
}

#[test]
fn an_exit_removes_the_record_that_was_left_behind() {
    let mut fixture = Fixture::new();
    fixture.write(NAME, json!({}));
    fixture.records.on_exits(&["a".into()].into(), &mut fixture.facts);
    assert!(fixture.facts.instances.is_empty() && !fixture.has_file(NAME));
}

#[test]
fn a_second_record_with_one_id_waits_for_the_first_to_go() {
    let mut fixture = Fixture::new();
    fixture.write(NAME, json!({}));
    fixture.write("b.json", json!({"name": "second"}));
    assert_eq!(fixture.problem_kinds(), [ProblemKind::Broken]);

    fixture.records.on_exits(&["a".into()].into(), &mut fixture.facts);
    fixture.pass_seconds(1);
    assert_eq!(fixture.facts.records().next().unwrap().name.as_deref(), Some("second"));
    assert_eq!(fixture.problem_kinds(), []);
}

#[test]
fn another_machines_record_is_kept_while_it_is_fresh() {
    let mut fixture = Fixture::new();
    fixture.write(NAME, json!({"boot_id": "another"}));
    fixture.pass_seconds(14);
    assert!(fixture.facts.instances.is_empty() && fixture.has_file(NAME));
    assert_eq!(fixture.problem_kinds(), [ProblemKind::Unlocated]);
    fixture.pass_seconds(1);
    assert!(!fixture.has_file(NAME) && fixture.problem_kinds().is_empty());
}

#[test]
fn the_higher_rev_wins_whichever_way_it_came_and_a_detail_lasts_as_long_as_its_state() {
    let mut fixture = Fixture::new();
    fixture.report(json!({"rev": 1}), "ahead of the first file");
    assert!(fixture.facts.instances.is_empty());
    fixture.write(NAME, json!({"rev": 1}));
    assert_eq!(fixture.rev_and_detail(), (1, Some("ahead of the first file")));

    fixture.report(json!({"rev": 3}), "third");
    fixture.write(NAME, json!({"rev": 2, "status": "error"}));
    fixture.report(json!({"rev": 2}), "late");
    assert_eq!(fixture.rev_and_detail(), (3, Some("third")));

    fixture.write(NAME, json!({"rev": 4, "cost": 1}));
    assert_eq!(fixture.rev_and_detail(), (4, Some("third")));
    fixture.write(NAME, json!({"rev": 5, "status": "finished"}));
    assert_eq!(fixture.rev_and_detail(), (5, None));
}

#[test]
fn a_report_is_no_heartbeat() {
    let mut fixture = Fixture::new();
    fixture.write(NAME, json!({}));
    fixture.pass_seconds(14);
    fixture.report(json!({"rev": 1}), "still here");
    fixture.pass_seconds(1);
    assert!(fixture.is_stale());
}

proptest! {
    #![proptest_config(pictl_fuzz::seeded())]

    #[test]
    fn a_damaged_record_is_used_named_or_removed_and_never_touches_its_neighbour(
        bytes in pictl_fuzz::damaged(include_str!("../../../../tests/fixtures/v1/record.json"))
    ) {
        let mut fixture = Fixture::new();
        fixture.write(NAME, json!({}));
        fixture.write_bytes("damaged.json", &bytes);
        let outcomes = [fixture.facts.instances.len() == 2, fixture.problem_kinds().len() == 1, !fixture.has_file("damaged.json")];
        prop_assert_eq!(outcomes.iter().filter(|&&happened| happened).count(), 1);
        prop_assert!(!fixture.is_stale());
        if let Ok(record) = Record::parse(&bytes) {
            prop_assert_eq!(Record::parse(&serde_json::to_vec(&record).unwrap()).unwrap().id, record.id);
        }
    }
}
