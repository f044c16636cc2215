//! OpenCode's database, in each state that it may be found in, and its two releases.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use rusqlite::Connection;

use super::{echoing_agent, listed};
use crate::support::saved::*;
use crate::support::*;

const ALL: [&str; 3] = [OF_OPENCODE_1_ALONE, OF_OPENCODE_2_ALONE, OPENCODES];

/// The database's folder, and all that is in it.
fn files(sandbox: &Sandbox) -> BTreeMap<PathBuf, (SystemTime, Vec<u8>)> {
    let folder = sandbox.opencodes_database().with_file_name("");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([folder]);
    let state = |path: &PathBuf| (path.metadata().unwrap().modified().unwrap(), fs::read(path).unwrap_or_default());
    paths.map(|path| (path.clone(), state(&path))).collect()
}

#[track_caller]
fn assert_is_only_read(sandbox: &Sandbox) {
    let before = files(sandbox);
    assert_eq!(listed(sandbox, "id", &["goodbye"]), ALL);
    assert!(files(sandbox) == before, "now {:?}", files(sandbox).keys());
}

#[track_caller]
fn assert_is_named(sandbox: &Sandbox, cause: &str, still_listed: usize) {
    let output = sandbox.pictl(["sessions", "--json", "goodbye"]);
    assert!(output.stderr.contains("opencode.db: ") && output.stderr.contains(cause), "{output:?}");
    assert_eq!(output.json().as_array().unwrap().len(), still_listed);
}

#[test]
fn nothing_is_made_or_changed_whatever_opencode_has_left() {
    let sandbox = Sandbox::bare();
    let running = sandbox.save_opencodes_sessions("app");
    let left_by_a_crash = files(&sandbox);
    drop(running);
    assert_eq!(files(&sandbox).len(), 2);
    assert_is_only_read(&sandbox);

    Connection::open(sandbox.opencodes_database()).unwrap().execute_batch("PRAGMA journal_mode = DELETE").unwrap();
    assert_is_only_read(&sandbox);

    for (path, (_, content)) in left_by_a_crash.iter().filter(|(path, _)| !path.is_dir()) {
        fs::write(path, content).unwrap();
    }
    assert_is_only_read(&sandbox);

    fs::remove_file(sandbox.opencodes_database().with_extension("db-shm")).unwrap();
    assert_is_named(&sandbox, "start OpenCode once", 0);
    assert_eq!(files(&sandbox).len(), 3);
}

#[test]
fn it_is_read_during_a_write_and_no_lock_stays() {
    let sandbox = Sandbox::bare();
    let running = sandbox.save_opencodes_sessions("app");
    running.execute_batch("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; DELETE FROM session").unwrap();
    assert_eq!(listed(&sandbox, "id", &["goodbye"]), ALL);

    running.execute_batch("COMMIT").unwrap();
    assert_eq!(listed(&sandbox, "id", &["goodbye"]), ALL[1..]);
    let is_busy: bool = running.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).unwrap();
    assert!(!is_busy);

    running.execute_batch("PRAGMA locking_mode = EXCLUSIVE; DELETE FROM part").unwrap();
    assert_is_named(&sandbox, "locked", 0);
}

#[test]
fn tables_that_are_unknown_or_damaged_are_named_and_cost_only_themselves() {
    let sandbox = Sandbox::bare();
    sandbox.session("app").user("goodbye from Pi").save();
    let database = sandbox.save_opencodes_sessions("app");

    database.execute_batch("CREATE TABLE session_v3 (id)").unwrap();
    assert_is_named(&sandbox, "format is not", 4);
    database.execute_batch("DROP TABLE session_v3; ALTER TABLE session_message RENAME data TO body").unwrap();
    assert_is_named(&sandbox, "format is not", 3);
    database.execute_batch("DROP TABLE session_v2").unwrap();
    assert_eq!(listed(&sandbox, "id", &["--agent", "opencode"]), [OF_OPENCODE_1_ALONE, OPENCODES]);
    database.execute_batch("DROP TABLE session").unwrap();
    assert_is_named(&sandbox, "format is not", 1);
    drop(database);
    sandbox.write(sandbox.opencodes_database(), "not a database ".repeat(500));
    assert_is_named(&sandbox, "not a database", 1);
}

#[test]
fn a_change_in_what_a_row_holds_is_named() {
    let sandbox = Sandbox::bare();
    let database = sandbox.save_opencodes_sessions("app");
    for (table, old, new, still_listed) in [
        ("session_message", r#""text":"#, r#""body":"#, 2),
        ("session_message", r#""content":"#, r#""blocks":"#, 2),
        ("part", r#""text":"#, r#""body":"#, 1),
        ("message", r#""role":"#, r#""speaker":"#, 1),
    ] {
        let rename = |old, new| database.execute(&format!("UPDATE {table} SET data = replace(data, ?, ?)"), [old, new]);
        rename(old, new).unwrap();
        assert_is_named(&sandbox, "format is not", still_listed);
        rename(new, old).unwrap();
    }
    database.execute_batch("ALTER TABLE message RENAME data TO body").unwrap();
    assert_is_named(&sandbox, "format is not", 2);
}

#[test]
fn what_release_2_has_deleted_stays_away_and_its_first_start_is_advised_only_once() {
    let sandbox = Sandbox::bare();
    let database = sandbox.save_opencodes_sessions("app");
    echoing_agent(&sandbox, "opencode", "2.2.5");
    let refusal = || sandbox.pictl(["resume", OF_OPENCODE_1_ALONE]).stderr;
    assert!(refusal().ends_with("open it with OpenCode 1\n"), "{}", refusal());

    // So far, it could be one that was never copied.
    database.execute("DELETE FROM session_v2 WHERE id = ?", [OPENCODES]).unwrap();
    assert_eq!(listed(&sandbox, "id", &[]), ALL);
    database.execute("DELETE FROM event_sequence WHERE aggregate_id = ?", [OPENCODES]).unwrap();
    assert_eq!(listed(&sandbox, "id", &[]), ALL[..2]);

    database.execute_batch("DROP TABLE session_v2; DROP TABLE kv").unwrap();
    assert!(refusal().contains("first start the new release once"), "{}", refusal());
}

#[test]
fn a_session_is_opened_only_by_a_release_that_has_all_of_it() {
    let sandbox = Sandbox::bare();
    let database = sandbox.save_opencodes_sessions("shop");
    let resume = |version: &str, id: &str| {
        echoing_agent(&sandbox, "opencode", version);
        let Output { code, stdout, stderr } = sandbox.pictl(["resume", id]);
        assert_eq!(stdout, if code == 0 { format!("opencode in shop: --session={id}\n") } else { String::new() });
        assert!(code == 0 || stderr.contains("belongs to OpenCode"), "{stderr}");
        code == 0
    };

    assert_eq!(ALL.map(|id| resume("1.19.5", id)), [true, false, true]);
    assert_eq!(ALL.map(|id| resume("opencode v2.2.5", id)), [false, true, true]);
    database.execute_batch("UPDATE session_v2 SET time_updated = time_updated + 1").unwrap();
    assert_eq!(["1.19.5", "opencode v2.2.5"].map(|version| resume(version, OPENCODES)), [false, true]);

    echoing_agent(&sandbox, "opencode", "1.19.5");
    echoing_agent(&sandbox, "opencode2", "2.2.5");
    assert!(sandbox.pictl(["resume", OPENCODES]).success().stdout.starts_with("opencode2 in shop"));
}

#[test]
fn a_task_is_read_from_the_database_and_not_resumed_once_its_session_has_been_deleted() {
    let sandbox = Sandbox::bare();
    let script = "git init -qb main; git -c user.name=T -c user.email=t@example.org commit -qm first --allow-empty
        git worktree add -qb fix ../fix";
    sandbox.run(sandbox.command("sh").args(["-ec", script])).success();
    let database = sandbox.save_opencodes_sessions("fix");
    echoing_agent(&sandbox, "opencode", "2.2.5");
    let fields = json!({"agent": "opencode", "session_id": OF_OPENCODE_2_ALONE, "cwd": sandbox.folder("fix")});
    let mut agent = sandbox.fake().with(fields).with(json!({"repo": "app", "branch": "fix"})).start();
    sandbox.wait_row("its task", |row| row["work"]["name"] == "fix");
    let read = || sandbox.connect().try_call("tasks.read", json!({"target": "fix"}));
    assert_eq!(
        wait_until("its session to be noted", read, Result::is_ok).unwrap()["messages"][0]["text"],
        "Goodbye for now."
    );
    agent.kill();
    wait_until("its row to go", || sandbox.rows(), Vec::is_empty);

    database.execute_batch("DELETE FROM session_v2").unwrap();
    let refusal = sandbox.pictl(["resume", "fix"]);

    assert_eq!((refusal.code, refusal.stdout.as_str()), (1, ""));
    assert!(refusal.stderr.contains(&format!("no session {OF_OPENCODE_2_ALONE} is saved")), "{refusal:?}");
    drop(database);
    fs::remove_file(sandbox.opencodes_database()).unwrap();
    assert!(sandbox.pictl(["resume", "fix"]).stderr.contains("was not started"));
}
