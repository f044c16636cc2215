use super::*;

fn finished(n: u64, outcome: Outcome) -> Instance {
    let last_run = Some(LastRun { n, outcome, started_at: None, ended_at: Timestamp(10) });
    Instance {
        status: Status::Finished,
        status_since: Some(Timestamp(10)),
        last_run,
        ..Instance::unknown("a".into(), 1)
    }
}

/// Does what the live list does with a changed row, and returns what would be notified.
fn check(unread: &mut Unread, row: &Instance, is_viewed: bool) -> Vec<Attention> {
    let row = Arc::new(unread.apply(row.clone()));
    let ended_runs = unread.begin_check(|_| Some(row.clone()));
    ended_runs.iter().filter_map(|ended| unread.finish_check(ended, is_viewed)).collect()
}

#[test]
fn a_run_that_nobody_saw_is_unread_and_notified_once_unless_it_was_interrupted() {
    for (outcome, notified, attention) in [
        (Outcome::Completed, vec![Attention::Result], Some(Attention::Result)),
        (Outcome::Error, vec![Attention::Error], Some(Attention::Error)),
        (Outcome::Aborted, vec![], None),
    ] {
        let mut unread = Unread::default();
        let row = finished(1, outcome);
        assert_eq!(check(&mut unread, &row, false), notified);
        assert_eq!(check(&mut unread, &row, false), []);
        assert_eq!(unread.apply(row).attention, attention);
    }
}

#[test]
fn a_run_that_was_seen_stays_read_after_the_viewer_has_left() {
    let mut unread = Unread::default();
    let row = finished(1, Outcome::Completed);
    assert_eq!([true, false].map(|is_viewed| check(&mut unread, &row, is_viewed)), [[], []]);
    assert!(!unread.apply(row).unread);
}

#[test]
fn a_new_prompt_reads_the_last_result() {
    let mut unread = Unread::default();
    let row = finished(1, Outcome::Completed);
    check(&mut unread, &row, false);
    assert!(!unread.apply(Instance { status: Status::Running, status_since: Some(Timestamp(11)), ..row }).unread);
}

#[test]
fn what_happened_without_a_daemon_is_marked_but_not_notified() {
    let mut unread = Unread::default();
    let row = finished(1, Outcome::Completed);
    unread.apply(row.clone());
    unread.silence_unchecked();
    assert_eq!(check(&mut unread, &row, false), []);
    assert!(unread.apply(row).unread);
}

#[test]
fn marks_outlive_a_restart_and_a_deleted_record() {
    let mut before = Unread::default();
    let row = finished(1, Outcome::Completed);
    check(&mut before, &row, false);
    before.on_row_removed(&row.id);

    let mut after = Unread::new(before.marks());
    assert_eq!(check(&mut after, &row, false), []);
    assert!(after.apply(row).unread);
    after.forget_exited(|_, pid| pid == 1);
    assert!(!after.has_any_unread());
}

#[test]
fn a_pinned_mark_is_read_only_by_a_later_visit() {
    let mut unread = Unread::default();
    let row = finished(1, Outcome::Completed);
    unread.set_unread(&row, Some(Timestamp(20)));
    unread.pin(&row.id);
    let is_a_visit = [true, false, true].map(|is_viewed| unread.note_viewing(&row.id, is_viewed));
    assert_eq!(is_a_visit, [false, false, true]);
}
