//! How git is run: with whose settings, without which programs, and for how long.

use super::*;

#[test]
fn the_service_and_any_caller_see_the_settings_that_the_agent_has() {
    let sandbox = with_repository();
    let tree = add_worktree(&sandbox);
    sandbox.pictl(["daemon", "start"]).success();
    let settings = sandbox.path("home/elsewhere");
    sandbox.write(settings.join("git/ignore"), "*.local\n");
    let pi = sandbox.pi().env("XDG_CONFIG_HOME", settings).env("GIT_DIFF_OPTS", "-u0").env("GIT_CONFIG_COUNT", "1");
    let pi = pi.env("GIT_CONFIG_KEY_0", "http.extraHeader").env("GIT_CONFIG_VALUE_0", "token-5c1e");
    let id = pi.in_pane(&sandbox.tmux().window_in("work", &tree)).id();
    sh(&sandbox, &tree, "echo secret > keys.local; echo 3 >> src/old");

    assert_work(&sandbox, &id, &["+1 -0 src/old"]);
    let mut from_a_hook = sandbox.command("pictl");
    from_a_hook.args(["diff", &id]).envs([("GIT_DIR", ".git"), ("GIT_INDEX_FILE", "none"), ("GIT_DIFF_OPTS", "-u0")]);
    let patch = sandbox.run(&mut from_a_hook).success().stdout;
    assert!(patch.ends_with(" 1\n 2\n+3\n"), "{patch}");
    assert_eq!(sandbox.connect().call("instances.diff", json!({"target": id}))["text"], patch);
    assert_eq!(sh(&sandbox, &tree, "grep -rl token-5c1e ~/.pi/pictl || true"), "");
    sh(&sandbox, &tree, "git commit -qam work");
    assert_eq!(sandbox.pictl(["close", "-wy", "--json", &id]).json()[0]["ignored"], json!([tree.join("keys.local")]));
}

#[test]
fn only_a_clean_filter_runs_for_a_count_a_diff_or_a_check() {
    let sandbox = with_repository();
    use_git(&sandbox, "git-latest");
    let tree = add_worktree(&sandbox);
    let id = pi_in(&sandbox, &tree).id();
    let spy = quote(sandbox.script("home/spy", "echo \"$0 $*\" >> ~/ran"));
    let configure = format!(
        "echo 'src/old diff=spy merge=spy filter=strip' > ../app/.git/info/attributes
        printf '1\\n2\\n3\\nOUTPUT\\n' > src/old; git config filter.strip.clean 'sed /OUTPUT/d'
        for key in diff.spy.textconv diff.spy.command diff.external merge.spy.driver core.fsmonitor hook.a=b.command
        do git config $key {spy}; done
        git config hook.a=b.event post-index-change; ln -s {spy} ../app/.git/hooks/post-index-change"
    );
    sh(&sandbox, &tree, &configure);

    assert_work(&sandbox, &id, &["+1 -0 src/old"]);
    sandbox.connect().call("instances.diff", json!({"target": id, "colour": true}));
    assert_fails(&sandbox.pictl(["close", "-w", &id]), 1, "uncommitted work");
    assert_eq!(fs::read_to_string(sandbox.path("home/ran")).ok(), None);
}

#[test]
fn a_git_that_is_no_longer_wanted_ends_with_its_children_and_leaves_no_file() {
    let sandbox = with_repository();
    let app = sandbox.folder("app");
    let pi = pi_in(&sandbox, &app);
    let id = pi.id();
    counted(&sandbox, &id);
    // The filter waits only under the program that `held` names, which is above its shell and its git.
    let filter = "for pid in $(ps -o ppid= -p $(ps -o ppid= -p $PPID)); do ps -o args= -p $pid; done | grep -qf ~/held || exec cat
        sleep 600 & echo $! >> ~/sleeping; wait";
    let filter = quote(sandbox.script("home/filter", filter));
    sh(
        &sandbox,
        &app,
        &format!(
            "git config filter.slow.clean \"{filter}; :\"; echo 'new filter=slow' > .git/info/attributes; echo 1 > new"
        ),
    );
    let cancel = |program: &str, begin: &dyn Fn() -> Box<dyn FnOnce()>| {
        let list = sandbox.write("home/sleeping", "");
        sandbox.write("home/held", program);
        let end = begin();
        let sleeping = eventually("the filter", || fs::read_to_string(&list).unwrap().trim().parse::<u32>());
        end();
        wait_gone(sleeping);
        wait_until("no file", || sh(&sandbox, &app, "ls $TMPDIR | grep pictl- || true"), String::is_empty);
    };
    let ask = |method: &str| {
        let mut socket = sandbox.connect();
        socket.request(method, json!({"target": id}));
        socket
    };

    for ending in [Signal::TERM, Signal::KILL] {
        cancel("pictl diff", &|| {
            let diff = sandbox.start_pictl(["diff", &id]);
            Box::new(move || signal(diff.pid(), ending))
        });
    }
    cancel("/pid", &|| {
        let socket = ask("instances.diff");
        Box::new(|| drop(socket))
    });
    cancel("/pid", &|| {
        pi.submit("/dashboard");
        pi.pane.wait_screen("+1 -0");
        pi.pane.press(&["C-d"]);
        let pane = pi.pane.clone();
        Box::new(move || pane.press(&["C-d"]))
    });
    cancel("/pid", &|| {
        let (socket, daemon) = (ask("instances.diff"), sandbox.daemon_pid());
        Box::new(move || (signal(daemon, Signal::KILL), socket).0)
    });
    wait_until("another daemon", || sandbox.pictl(["ls"]).code, |code| *code == 0);
    cancel("plugin changes", &|| {
        let (socket, agent) = (ask("instances.wait"), pi.pid);
        Box::new(move || (signal(agent, Signal::KILL), socket).0)
    });
}

#[test]
fn doctor_names_a_git_that_is_too_old() {
    let sandbox = Sandbox::new();
    let finding = || {
        let findings: Vec<Value> = serde_json::from_str(&sandbox.pictl(["doctor", "--json"]).stdout).unwrap();
        findings.into_iter().find(|finding| finding["check"] == "git").unwrap()
    };
    use_git(&sandbox, "git-2.34");
    assert_eq!(finding()["level"], "ok");
    fs::remove_file(sandbox.path("bin/git")).unwrap();
    sandbox.script("bin/git", "echo git version 2.30.2");
    assert!(finding()["level"] == "failure" && finding()["message"].as_str().unwrap().ends_with("needs 2.34 or later"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_hangs_is_named_by_the_command_and_by_the_daemon() {
    let sandbox = with_repository();
    let folder = sandbox.folder("app/src");
    let id = pi_in(&sandbox, &folder).id();
    counted(&sandbox, &id);
    let _hung = sandbox.hang(sandbox.daemon_pid(), &folder);

    let mut stalled = sandbox.command("strace");
    stalled.args(["-f", "-o", "/dev/null", "--trace=%file", "--inject=%file:delay_enter=600s", "-P"]).arg(&folder);
    let diff = sandbox.spawn(stalled.args(["pictl", "diff", &id]));
    let refusal = sandbox.connect().try_call("instances.diff", json!({"target": id})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("src does not answer"), "{refusal}");
    wait_until("the command's error", || diff.stderr(), |said| said.contains("src does not answer"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_that_starts_during_a_first_count_lets_it_save_the_beginning() {
    let sandbox = with_repository();
    // Making the folder would be the first call to stall.
    let beginnings = sandbox.folder(sandbox.pictl_home().join("state/beginnings"));
    let agent = json!({"id": "first", "cwd": sandbox.folder("app"), "started_at": now_ms()}).to_string();
    let mut stalled = sandbox.command("strace");
    stalled.args(["-o", "/dev/null", "--trace=fsync", "--inject=fsync:delay_enter=600s"]);
    let mut tracer = sandbox.spawn(stalled.args(["pictl", "plugin", "changes", &agent]));
    let files = || fs::read_dir(&beginnings).map_or(0, Iterator::count);
    wait_until("its temporary file", files, |count| *count == 1);

    sandbox.pictl(["daemon", "start"]).success();

    assert_eq!(files(), 1);
    signal(tracer.pid(), Signal::KILL);
    tracer.finish();
    wait_until("the beginning", || beginnings.join("first.json").exists(), |is_there| *is_there);
}
