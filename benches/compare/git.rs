//! What counting changes costs in a large repository, beside the Pis that make the changes.

use std::ops::Range;
use std::thread::{self, sleep};
use std::time::Duration;

use crate::measure::{Samples, children_cpu_ms, cpu_ms, report, time};
use crate::support::*;

const PIS: usize = 6;
const FOLDERS: usize = 2000;
const FILES_PER_FOLDER: usize = 50;
/// The model takes this long to decide on each edit.
const THINKING: Duration = Duration::from_secs(1);

pub fn run() {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.tmux().window("app");
    let lines: String = (1..=20).map(|line| format!("line {line}\n")).collect();
    for number in 0..FOLDERS * FILES_PER_FOLDER {
        sandbox.write(format!("home/app/{}", path_of(number)), format!("{number}\n{lines}"));
    }
    let commit = "git init -qb main; git add .; git -c gc.auto=0 -c user.name=T -c user.email=t@example.com commit -qm first; git gc -q";
    run_to_end(&sandbox, "sh", &["-ec", commit]);
    let start = |number| {
        serde_json::from_slice(&run_to_end(&sandbox, "pictl", &["new", "--json", "-w", &format!("task-{number}")]))
            .unwrap()
    };
    let rows: Vec<Value> = (0..PIS).map(start).collect();
    let ids: Vec<_> = rows.iter().map(|row| row["id"].as_str().unwrap()).collect();
    ids.iter().for_each(|id| drop(sandbox.pictl(["wait", id]).success()));

    let mut edited = 0;
    for (edits, is_awaited) in [(20, false), (100, true), (20, true)] {
        let (git, pis) = cpu_of_runs(&sandbox, &rows, edited..edited + edits, is_awaited);
        edited += edits;
        if is_awaited {
            let counted =
                |id| sandbox.connect().call("instances.get", json!({"target": id}))["changes"]["files"].take();
            assert!(ids.iter().all(|id| counted(id) == edited));
        }
        let how = if is_awaited { "`send --wait`" } else { "nobody looking" };
        report(
            &format!("CPU of git, 100,000 files, six runs of {edits} edits, {how}"),
            "ms",
            git,
            ("The Pis", pis),
            Some(0.25),
        );
    }
    list_with_counts();
}

/// Each Pi edits the files with these numbers. Returns the CPU time of git, and that of the Pis.
fn cpu_of_runs(sandbox: &Sandbox, rows: &[Value], files: Range<usize>, is_awaited: bool) -> (f64, f64) {
    let gates: Vec<_> = files.clone().map(|_| Gate::default()).collect();
    let edit = |(number, gate)| {
        let edits = json!([{"oldText": "line 10\n", "newText": "edited\n"}]);
        Reply::tool("edit", json!({"path": path_of(number * 701), "edits": edits})).held(gate)
    };
    // A Pi's children are its counts, each with its gits, as its tool runs in the Pi itself.
    let used =
        |measure: fn(u32) -> f64| rows.iter().map(|row| measure(row["pid"].as_u64().unwrap() as u32)).sum::<f64>();
    let before = [used(children_cpu_ms), used(cpu_ms)];
    thread::scope(|scope| {
        for id in rows.iter().map(|row| row["id"].as_str().unwrap()) {
            sandbox.model().on(id, files.clone().zip(&gates).map(edit).chain([Reply::text("done")]));
            let send = [&["send", id, id][..], if is_awaited { &["--wait"] } else { &[] }].concat();
            scope.spawn(move || run_to_end(sandbox, "pictl", &send));
        }
        for gate in &gates {
            gate.wait_reached();
            sleep(THINKING);
            gate.release();
        }
    });
    // Whatever is counted just after a run belongs to it too.
    sleep(Duration::from_secs(5));
    let git = used(children_cpu_ms) - before[0];
    (git, used(cpu_ms) - before[1] - git)
}

/// `ls` has each Pi in a repository count again, and waits for that.
fn list_with_counts() {
    let sandbox = Sandbox::new();
    sandbox.model();
    sandbox.tmux().window("app");
    (0..1000).for_each(|number| drop(sandbox.write(format!("home/app/{}", path_of(number)), "text\n")));
    run_to_end(
        &sandbox,
        "sh",
        &["-ec", "git init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm first"],
    );
    let edit_each = format!("for n in $(seq {PIS}); do pictl new -w $n; echo new > ../app-worktrees/$n/new; done");
    run_to_end(&sandbox, "sh", &["-ec", &edit_each]);
    let median = |script| Samples((0..21).map(|_| time(sandbox.command("sh").args(["-c", script]))).collect()).median();
    let by_hand =
        median("for tree in ../app-worktrees/*; do git -C $tree status --short; git -C $tree diff --stat main; done");
    report(
        "`ls` of six Pis, each counting 1,000 files",
        "ms",
        median("pictl ls"),
        ("`git status` and `git diff` in each", by_hand),
        None,
    );
}

pub fn path_of(number: usize) -> String {
    let folder = number / FILES_PER_FOLDER;
    format!("package-{}/module-{folder}/file-{number}.txt", folder / 50)
}

/// The tests' own way gives up after a minute.
fn run_to_end(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> Vec<u8> {
    let output = sandbox.command(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

pub fn make_empty_repository(sandbox: &Sandbox) {
    let script = "git init -qb main; git -c user.name=T -c user.email=t@example.com commit -qm first --allow-empty";
    sandbox.run(sandbox.command("sh").args(["-ec", script])).success();
}
