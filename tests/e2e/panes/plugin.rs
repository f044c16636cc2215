//! The plugin among a person's own keys, themes and PATH.

use super::*;

const PLUGIN: &str = "run-shell 'pictl tmux --load'\n";

/// Starts the server with `config`, and returns what loads it again.
fn start_with(tmux: &Tmux, config: &str) -> impl Fn() + use<> {
    let file = tmux.sandbox().write("home/.tmux.conf", config).to_str().unwrap().to_owned();
    tmux.run(["-f", &file, "new-session", "-d", "-s", "work", "sleep 600"]);
    let tmux = tmux.clone();
    move || drop(tmux.run(["source-file", &file]))
}

fn binding(tmux: &Tmux, key: &str) -> String {
    tmux.try_run(["list-keys", "-T", "prefix", key]).stdout
}

fn plugin_finding(sandbox: &Sandbox) -> Value {
    let findings: Value = sandbox.pictl(["doctor", "--json"]).stdout.parse().unwrap();
    findings.as_array().unwrap().iter().find(|finding| finding["check"] == "tmux plugin").unwrap().clone()
}

fn write_settings(sandbox: &Sandbox, settings: &str) {
    sandbox.write(sandbox.pictl_home().join("config.toml"), format!("notify.on = []\n{settings}"));
}

#[test]
fn it_leaves_bound_keys_alone_doctor_says_so_and_the_settings_move_its_own() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::bare();
        let tmux = sandbox.tmux().using(version);
        let reload = start_with(&tmux, &format!("bind a send-prefix\nbind g run-shell 'pictl mine'\n{PLUGIN}"));
        assert!(binding(&tmux, "a").contains("send-prefix"), "{version}");
        assert!(binding(&tmux, "g").contains("pictl mine"), "{version}");
        assert!(binding(&tmux, "G").contains(" back "), "{version}");
        // tmux 3.8, which no registry has yet, binds `g` itself.
        assert!(binding(&tmux, "C-g").contains(" next "), "{version}");
        let finding = plugin_finding(&sandbox);
        assert!(finding["message"].to_string().contains("for: dashboard;"), "{finding}");

        tmux.run(["bind-key", "A", "clock-mode"]);
        write_settings(&sandbox, "tmux.keys = {dashboard = 'C-g', next = ';', back = '', sidebar = 'F5'}");
        reload();
        reload();
        for (key, command) in [("A", "clock-mode"), ("C-g", "dashboard"), ("\\;", " next "), ("F5", "sidebar")] {
            assert!(binding(&tmux, key).contains(command), "{version} {key}");
        }
        assert_eq!(binding(&tmux, "G"), "", "{version}");
        assert_eq!(plugin_finding(&sandbox)["level"], "ok");
    }
}

/// No registry has TPM, so a loop stands in for it. It runs each `*.tmux` file at the root, in silence.
#[test]
fn a_plugin_manager_loads_it_from_the_repositorys_root() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let root = process::quote(sandbox::REPOSITORY);
    let manager = sandbox.script("tpm", &format!(r#"for file in {root}/*.tmux; do "$file" >/dev/null 2>&1; done"#));

    let _reload = start_with(&tmux, &format!("run-shell {}\n", manager.display()));

    assert!(binding(&tmux, "a").contains("dashboard"));
    assert_eq!(plugin_finding(&sandbox)["level"], "ok");
}

#[test]
fn a_key_that_tmux_refuses_is_named_and_the_others_are_bound_even_in_an_emptied_table() {
    let sandbox = Sandbox::bare();
    let tmux = sandbox.tmux();
    let _reload = start_with(&tmux, "unbind -a\n");
    write_settings(&sandbox, "tmux.keys.dashboard = 'Nonsense'");

    let loaded = sandbox.pictl(["tmux", "--load"]);

    assert_eq!(loaded.code, 1);
    assert!(loaded.stderr.contains("tmux.keys") && loaded.stderr.contains("Nonsense"), "{loaded:?}");
    assert!(binding(&tmux, "g").contains(" next "));
}

#[test]
fn every_key_works_from_an_odd_folder_when_the_servers_path_has_neither_pictl_nor_tmux() {
    for &version in tmux_versions() {
        let sandbox = Sandbox::bare();
        write_settings(&sandbox, "");
        let folder = sandbox.folder("it's my \"$bin\";");
        let pictl = folder.join("pictl");
        symlink(env!("CARGO_BIN_EXE_pictl"), &pictl).unwrap();
        let bare_path = sandbox.folder("bare");
        symlink("/usr/bin/env", bare_path.join("env")).unwrap();
        let tmux = sandbox.tmux().using(version);
        let [shell, pane] = [(); 2].map(|()| tmux.window("work"));
        let _fake = sandbox.fake().in_pane(&pane).state("waiting/dialog").start();
        let client = tmux.attach("work");
        tmux.run(["set-environment", "-g", "PATH", bare_path.to_str().unwrap()]);
        let line = sandbox.write("plugin.conf", sandbox.run(sandbox.command(&pictl).arg("tmux")).success().stdout);

        tmux.run(["source-file", line.to_str().unwrap()]);

        client.terminal.wait_screen(" ?1");
        client.terminal.press(&["C-b", "g"]);
        client.wait_viewing(&pane);
        wait_until("the jump to be noted", || tmux.run(["show-messages"]), |log| log.contains("switch-client"));
        client.terminal.press(&["C-b", "G"]);
        client.wait_viewing(&shell);
        for panes in ["2", "1"] {
            client.terminal.press(&["C-b", "A"]);
            client.terminal.wait_screen_that("the sidebar", |screen| screen.contains("app") == (panes == "2"));
            assert_eq!(shell.format("#{window_panes}"), panes);
        }
        client.terminal.press(&["C-b", "a"]);
        client.terminal.wait_screen("asks a question");
    }
}

/// The themes are stand-ins, which set the options in the ways that catppuccin and dracula do.
#[test]
fn the_counts_are_drawn_once_beside_what_was_there_and_a_reload_changes_nothing() {
    let by_options = "set -g @module '#[fg=blue] theme '\nset -g status-right '#{E:@module}'\n\
                      set -g window-status-current-format ' #I '\n";
    let by_appending =
        "set -g status-right-length 10\nset -g status-right ''\nset -ga status-right '#[bg=red] theme '\n";
    let setups = [
        (PLUGIN.to_owned(), "\"a-title-of-full-lengt\""),
        (format!("{PLUGIN}set -ga status-right '#{{@pictl_status}}'\n"), "\"a-title-of-full-lengt\""),
        (format!("{by_options}{PLUGIN}"), "theme"),
        (format!("{by_appending}{PLUGIN}"), "theme"),
        (format!("set -g status-right '#{{@pictl_status}}placed'\n{PLUGIN}"), " placed"),
    ];
    for ((config, kept), version) in setups.into_iter().zip(tmux_versions().iter().cycle()) {
        let sandbox = Sandbox::bare();
        write_settings(&sandbox, "");
        let tmux = sandbox.tmux().using(version);
        let reload = start_with(&tmux, &config);
        tmux.run(["select-pane", "-t", "work:", "-T", "a-title-of-full-length"]);
        let _fakes = ["waiting/dialog", "running/tool"].map(|state| sandbox.fake().state(state).start());
        let client = tmux.attach("work");
        let options = || {
            let all = [tmux.run(["show", "-g"]), tmux.run(["show", "-gw"])].join("\n");
            all.lines().filter(|line| !line.contains("_status ")).map(String::from).collect::<Vec<_>>()
        };
        let before = options();

        reload();

        assert_eq!(options(), before, "{config}");
        let screen = client.terminal.wait_screen("?1  ▸1");
        assert!(screen.matches("?1").count() == 1 && screen.contains(kept), "{config}{screen}");
    }
}

#[test]
fn the_counts_can_be_turned_off() {
    let sandbox = Sandbox::bare();
    write_settings(&sandbox, "tmux.counts = false");
    let tmux = sandbox.tmux();
    let _reload = start_with(&tmux, PLUGIN);

    assert_eq!(tmux.run(["show", "-gv", "@pictl"]), "on");
    assert!(!tmux.run(["show", "-gv", "status-right"]).contains("pictl"));
}
