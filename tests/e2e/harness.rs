//! The parts of the harness that other tests rely on.

use crate::support::*;

#[test]
fn a_sandbox_leaves_no_process_and_no_file_behind() {
    let sandbox = Sandbox::new();
    let root = sandbox.path("");
    let tmux = sandbox.tmux();
    let pi = sandbox.pi().in_pane(&tmux.window("work"));
    let pids = [pi.pid, tmux.pid(), sandbox.daemon_pid()];
    signal(pi.pid, Signal::STOP);

    drop((sandbox, tmux, pi));
    pids.into_iter().for_each(wait_gone);
    assert!(!root.exists());
}

#[test]
fn an_error_of_our_extension_fails_the_test_however_its_pi_ran_and_ended() {
    let sandbox = Sandbox::new();
    // It breaks one of Pi's methods once, for our extension alone.
    let breaker = r#"export default (pi) => pi.on("before_agent_start", (_, { sessionManager }) => {
        const { getEntries } = sessionManager;
        sessionManager.getEntries = function () {
            if (!new Error().stack.split("\n")[2].includes("pictl.cjs")) return getEntries.call(this);
            delete this.getEntries;
            const error = new RangeError("a private word");
            if (!process.env.CRASH) throw error;
            void Promise.reject(error);
            return [];
        };
    });"#;
    sandbox.write(sandbox.agent_dir().join("extensions/breaker.ts"), breaker);
    let mut headless = sandbox.pi().args(["-p", "hello"]).spawn();
    headless.finish().success();
    let mut crashed = sandbox.pi().env("CRASH", "1").args(["-p", "hello"]).spawn();
    assert_eq!(crashed.finish().code, 1);
    let crash = format!("pid {} crash: RangeError", crashed.pid());
    let mut in_other_home = sandbox.pi().env("PICTL_HOME", sandbox.path("other")).rpc();
    in_other_home.call(json!({"type": "prompt", "message": "hello"}));
    in_other_home.wait_message("its end", |message| message["type"] == "agent_settled");
    let tmux = sandbox.tmux();
    tmux.window("work");
    let started = sandbox.pictl(["new", "--json", "hello"]).json()["pid"].as_u64().unwrap() as u32;
    sandbox.wait_state(started, "finished");
    tmux.run(["kill-server"]);
    wait_gone(started);
    let pids = [headless.pid(), in_other_home.pid(), started];

    let end = std::panic::AssertUnwindSafe(move || drop((headless, crashed, in_other_home, tmux, sandbox)));
    let failure = *std::panic::catch_unwind(end).unwrap_err().downcast::<String>().unwrap();

    for pid in pids {
        assert!(failure.contains(&format!("pid {pid} before_agent_start: RangeError\n    at ")), "{failure}");
    }
    assert!(failure.contains(&crash) && !failure.contains("a private word"), "{failure}");
}

#[test]
fn attached_clients_can_be_seen_and_typed_into_on_every_tmux() {
    let sandbox = Sandbox::bare();
    for &program in tmux_versions() {
        let tmux = sandbox.tmux_named(program).using(program);
        let first = tmux.window("work");
        let second = tmux.window("work");
        let client = tmux.attach("work");
        assert_eq!(client.pane_id(), first.id);

        client.terminal.press(&["C-b", "n"]);
        client.wait_viewing(&second);
        client.terminal.run("echo $((6 * 7))!");
        second.wait_screen("42!");
        client.terminal.wait_screen("42!");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux tells of a write that is under way")]
fn a_screen_that_was_awaited_is_not_half_of_a_frame() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    // For most of this one write, the screen does not change.
    let frame = sandbox.write("frame", format!("first{}last\n", "\x1b[0m".repeat(1_000_000)));

    pane.run(&format!("clear; dd if={} bs=8M", frame.display()));

    assert!(pane.wait_screen("first").contains("firstlast"));
}

#[test]
fn a_pis_clock_moves_its_timers_in_order_and_its_date_apart() {
    let sandbox = Sandbox::bare();
    let timers = r#"import { appendFileSync } from "node:fs";
        export default () => {
            const began = { steady: performance.now(), wall: Date.now() };
            const hours = (ms) => Math.round(ms / 3600_000);
            const note = (name) => () =>
                appendFileSync("fired", `${name} ${hours(performance.now() - began.steady)} ${hours(new Date() - began.wall)}\n`);
            setInterval(note("interval"), 2 * 3600_000);
            setTimeout(note("timeout"), 3 * 3600_000);
            setTimeout(note("too late"), 9 * 3600_000);
            clearTimeout(setTimeout(note("cleared"), 3600_000));
        };"#;
    let pi = sandbox.pi().with_clock().args(["-e"]).args([sandbox.write("timers.ts", timers)]).rpc();
    let clock = sandbox.pi_clock(pi.pid());

    clock.shift_wall(-3600);
    clock.jump(seconds(5 * 3600));

    let fired = std::fs::read_to_string(sandbox.path("home/app/fired")).unwrap();
    assert_eq!(fired, "interval 2 4\ntimeout 3 4\ninterval 4 4\n");
}

#[test]
fn fakes_pass_for_instances() {
    let sandbox = Sandbox::bare();
    let pane = sandbox.tmux().window("work");
    let mut reporting = sandbox.fake().in_pane(&pane).state("running/tool").start();
    let silent = sandbox.fake().in_pane(&pane.split()).named_pi().without_record().start();

    assert_eq!(reporting.wait_state("running/tool")["tmux"]["pane"], pane.id);
    silent.wait_state("unknown/no_extension");
    reporting.settle("completed");
    assert_eq!(reporting.wait_state("finished")["last_run"]["n"], 1);
    reporting.kill();
    assert_eq!(sandbox.wait_rows(1)[0]["pid"], silent.pid);
}
