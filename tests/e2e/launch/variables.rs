//! Whose variables an agent gets, and who else does not.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::*;

const AWKWARD: &[u8] = b"it's \"$(one)\" \\ \x1b[31m\ntwo \xff";

#[test]
fn a_typed_command_gives_its_shells_variables_and_direnv_swaps_the_folders() {
    for shell in SHELLS {
        let sandbox = Sandbox::new();
        note_starts(&sandbox);
        for (folder, name) in [("app", "OLD"), ("shop", "NEW")] {
            sandbox.write(format!("home/{folder}/.envrc"), format!("export {name}=1 BOTH={folder}\nPATH_add bin"));
            sandbox.run(sandbox.command("direnv").args(["allow", &format!("../{folder}")])).success();
        }
        let hook = if shell == "fish" {
            "direnv hook fish | source".into()
        } else {
            format!("eval \"$(direnv hook {shell})\"")
        };
        let pane = pane_with(&sandbox, shell, &format!("export KEY=rc ACCOUNT=rc KEPT=rc\n{hook}"));

        pane.run("env -u KEY ACCOUNT=work pictl new -C ../shop");

        let started = take_start(&sandbox);
        let names = ["KEY", "ACCOUNT", "KEPT", "OLD", "NEW", "BOTH"];
        assert_eq!(started.values(names), ["-", "work", "rc", "-", "1", "shop"], "{shell}");
        let [path, own_pane] = started.values(["PATH", "TMUX_PANE"]);
        assert!(path.contains("shop/bin") && !path.contains("app/bin") && own_pane != pane.id, "{shell}: {path}");

        pane.tmux.run(["set", "-g", "default-command", "exec dash"]);
        pane.run("pictl new -C ../shop");
        assert_eq!(take_start(&sandbox).values(["OLD", "NEW", "BOTH"]), ["-", "1", "shop"], "from {shell} to dash");
    }
}

#[test]
fn they_are_the_same_with_or_without_a_server_and_reach_no_other_pane() {
    for shell in SHELLS {
        let sandbox = Sandbox::new();
        sandbox.model();
        use_shell(&sandbox, shell, "export FROM_RC=rc ACCOUNT=rc");
        let tmux = sandbox.tmux();
        let new = || {
            let mut new = sandbox.command("pictl");
            new.args(["new", "--json"]).env("ACCOUNT", "work").env("AWKWARD", OsStr::from_bytes(AWKWARD));
            sandbox.run(new.env("SSH_AUTH_SOCK", "/agent"))
        };
        let row = new().json();
        let pane = tmux.pane(row["tmux"]["pane"].as_str().unwrap());
        let of_server = tmux.run(["show-environment", "-g"]) + &tmux.run(["show-environment", "-t", "app"]);
        assert!(of_server.contains("SSH_AUTH_SOCK=/agent") && !of_server.contains("ACCOUNT"), "{of_server}");
        signal(row["pid"].as_u64().unwrap() as u32, Signal::TERM);
        wait_gone(row["pid"].as_u64().unwrap() as u32);
        pane.run(r#"clear; echo "left: $ACCOUNT/$AWKWARD/$FROM_RC""#);
        pane.wait_screen("left: rc//rc");

        note_starts(&sandbox);
        tmux.run(["set-environment", "-g", "STALE", "1", ";", "set-environment", "-g", "FROM_RC", "rc"]);
        new();
        let beside_server = take_start(&sandbox);
        tmux.kill();
        new();
        for started in [beside_server, take_start(&sandbox)] {
            assert_eq!(started.values(["FROM_RC", "ACCOUNT", "STALE"]), ["rc", "work", "-"], "{shell}");
            assert_eq!(started.variables["AWKWARD"], AWKWARD, "{shell}");
        }
    }
}

#[test]
fn a_new_server_keeps_no_projects_programs() {
    let sandbox = Sandbox::new();
    sandbox.model();
    use_shell(&sandbox, "bash", "");
    let in_project = r#"VIRTUAL_ENV=$PWD/.venv PATH=$PWD/.venv/bin:$PATH pictl new"#;
    sandbox.run(sandbox.command("sh").args(["-c", in_project])).success();
    assert!(!sandbox.tmux().run(["show-environment", "-g", "PATH"]).contains(".venv"));
}

#[test]
fn a_universal_variable_of_fish_reaches_no_restored_agent_that_lacked_it() {
    let sandbox = Sandbox::new();
    note_starts(&sandbox);
    use_shell(&sandbox, "fish", "set -Ux ADDED_SINCE 1");
    let reach = json!({"variables": ["PATH", "HOME"], "wrappers": [], "limits": [], "choices": {}});
    crate::restore::write_entry(&sandbox, 5, json!({"reach": reach}));
    sandbox.pictl(["restore"]);
    assert_eq!(take_start(&sandbox).values(["ADDED_SINCE"]), [""]);
}

#[test]
fn the_daemon_that_a_command_starts_has_none_of_them() {
    let sandbox = Sandbox::bare();
    let seen = sandbox.path("home/seen");
    let command = format!("echo \"$ACCOUNT/$LANG\" > {}", seen.display());
    sandbox.write(sandbox.pictl_home().join("config.toml"), format!("notify.command = ['sh', '-c', '{command}']"));
    sandbox.run(sandbox.command("pictl").arg("ls").env("ACCOUNT", "work").env("LANG", "C")).success();
    let mut fake = sandbox.fake().start();
    fake.wait_state("waiting/editor");
    fake.set_state("waiting/dialog");
    assert_eq!(
        wait_until("a notification", || fs::read_to_string(&seen).unwrap_or_default(), |text| !text.is_empty()),
        "/C\n"
    );
}

#[test]
fn a_calling_agents_own_are_not_passed_on_and_the_users_are() {
    let sandbox = Sandbox::new();
    use_shell(&sandbox, "bash", "");
    sandbox.model().on("delegate", [Reply::bash("pictl new; echo done")]);
    let pi = sandbox.pi().env("ACCOUNT", "work").in_pane(&sandbox.tmux().window("work"));
    note_starts(&sandbox);
    pi.run("delegate");
    let names = ["ACCOUNT", "PICTL_PARENT", "PI_SESSION_FILE", "PI_MODEL", "AI_AGENT"];
    assert_eq!(take_start(&sandbox).values(names), ["work", "-", "-", "-", "-"]);

    let of_claude = [("CLAUDECODE", "1"), ("GIT_EDITOR", "true"), ("CLAUDE_CODE_MESSAGING_TOKEN", "secret")];
    sandbox.run(sandbox.command("pictl").arg("new").envs(of_claude).env("CLAUDE_CONFIG_DIR", "/work"));
    let started = take_start(&sandbox);
    assert_eq!(started.values(of_claude.map(|(name, _)| name)), ["-"; 3]);
    assert_eq!(started.values(["CLAUDE_CONFIG_DIR"]), ["/work"]);

    sandbox.pictl(["profile", "create", "work"]).success();
    sandbox.run(sandbox.command("pictl").args(["ask", "work", "task"]).envs(of_claude));
    assert_eq!(take_start(&sandbox).values(of_claude.map(|(name, _)| name)), ["-"; 3]);
}

#[test]
fn a_set_up_command_has_them_and_what_it_allows_is_loaded() {
    let sandbox = Sandbox::new();
    note_starts(&sandbox);
    use_shell(&sandbox, "zsh", r#"eval "$(direnv hook zsh)""#);
    crate::new::worktrees::repository(&sandbox, "app");
    let setup = r#"echo "export DATABASE=for-$ACCOUNT" > .envrc && direnv allow"#;
    sandbox.write(sandbox.pictl_home().join("config.toml"), format!("worktrees.repos.'~/app'.setup = '{setup}'"));

    sandbox.run(sandbox.command("pictl").args(["new", "-w", "fix"]).env("ACCOUNT", "work"));

    assert_eq!(take_start(&sandbox).values(["DATABASE", "PICTL_MAIN_CHECKOUT"]), ["for-work", "-"]);
}

#[test]
fn none_go_to_another_machine_whose_question_is_told_here() {
    let near = Sandbox::bare();
    let far = Sandbox::new();
    let _sshd = Sshd::start(&near, "box", &far);
    note_starts(&far);
    use_shell(&far, "bash", "[[ $- == *i* ]] || return; export FROM_RC=far; read -p 'Update now? '");

    let mut process =
        near.spawn(near.command("pictl").args(["new", "--host", "box", "-C", "app"]).env("ACCOUNT", "work"));
    process.close_input();

    wait_until("the question", || process.stderr(), |said| said.contains("on box: ") && said.contains("Update now?"));
    far.tmux().pane("%0").press(&["Enter"]);
    assert_eq!(take_start(&far).values(["FROM_RC", "ACCOUNT"]), ["far", "-"]);
}
