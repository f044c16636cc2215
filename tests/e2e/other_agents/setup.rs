//! `pictl setup --agent`, and what `doctor` says of it. No agent is run here.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::*;

const TUI_SETTINGS: &str =
    "{\n  // my theme\n  \"theme\": \"dark\",\n  \"plugin\": [\n    \"mine\", /* keep */\n  ],\n}\n";

/// Every file outside pictl's own home, with its text.
fn users_files(sandbox: &Sandbox) -> BTreeMap<PathBuf, String> {
    fn add(folder: &Path, files: &mut BTreeMap<PathBuf, String>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_file() {
                files.insert(path.clone(), fs::read_to_string(path).unwrap());
            } else if !path.ends_with(".pi") {
                add(&path, files);
            }
        }
    }
    let mut files = BTreeMap::new();
    add(&sandbox.path("home"), &mut files);
    files
}

/// Scripts take the agents' places, so that no agent of this machine is run.
fn with_releases(claude: &str, opencode: &str) -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.script("bin/claude", &format!("touch ~/claude-ran; echo '{claude} (Claude Code)'"));
    sandbox.script("bin/opencode", &format!("echo {opencode}"));
    sandbox.script("bin/pi", "echo 1.10.0");
    sandbox
}

fn findings_about(sandbox: &Sandbox, agent: &str) -> Vec<String> {
    let all: Vec<Value> = serde_json::from_str(&sandbox.pictl(["doctor", "--json"]).stdout).unwrap();
    let describe =
        |finding: &Value| format!("{} {} {}", finding["level"], finding["message"], finding["fix"]).replace('"', "");
    all.iter().filter(|finding| finding["check"] == agent).map(describe).collect()
}

#[test]
fn removing_a_plugin_leaves_the_users_files_as_they_were() {
    let sandbox = Sandbox::bare();
    sandbox.write("home/.claude/settings.json", "{\"theme\": \"dark\"}");
    sandbox.write("home/.claude/skills/mine/SKILL.md", "mine");
    let settings = sandbox.write("home/dotfiles/tui.jsonc", TUI_SETTINGS);
    let link = sandbox.folder(".config/opencode").join("tui.jsonc");
    symlink(&settings, &link).unwrap();
    let before = users_files(&sandbox);

    sandbox.pictl(["setup", "--agent", "claude", "--agent", "opencode"]).success();

    let installed = users_files(&sandbox);
    let text = &installed[&settings];
    assert!(["// my theme", "/* keep */", "\"mine\"", "./pictl/"].iter().all(|part| text.contains(part)), "{text}");
    assert!(link.is_symlink());
    assert!(sandbox.pictl(["setup", "--agent", "opencode"]).success().stdout.contains("opencode/pictl is up to date"));
    assert_eq!(users_files(&sandbox), installed);

    sandbox.pictl(["setup", "--agent", "claude", "--remove"]).success();
    assert_eq!(&users_files(&sandbox)[&settings], text);
    assert!(
        sandbox.agent_dir().join("extensions/pictl").exists() && !sandbox.path("home/.claude/skills/pictl").exists()
    );
    sandbox.pictl(["setup", "--remove"]).success();
    assert_eq!(users_files(&sandbox), before);
}

#[test]
fn a_settings_file_that_setup_made_goes_with_the_plugin() {
    let sandbox = Sandbox::bare();
    sandbox.pictl(["setup", "--agent", "opencode"]).success();
    // An upgrade replaces the plugin, and must not forget what was added.
    let code = sandbox.write("home/.config/opencode/pictl/integrations/runtime/host.ts", "old");
    sandbox.setup();
    assert_ne!(fs::read_to_string(code).unwrap(), "old");

    sandbox.pictl(["setup", "--agent", "opencode", "--remove"]).success();

    assert_eq!(users_files(&sandbox), BTreeMap::new());
}

#[test]
fn only_modules_that_run_are_installed_and_those_of_another_release_go() {
    let sandbox = Sandbox::bare();
    let folder = sandbox.path("home/.config/opencode/pictl");
    let set_up = ["setup", "--agent", "opencode"];
    let manifests = [
        (r#"{"v":1,"added":"file"}"#, "integrations/shared/writer.ts"),
        (r#"{"v":1,"added":"file","files":["integrations/gone/old.ts","../mine.ts"]}"#, "integrations/gone/old.ts"),
    ];
    let outside = sandbox.write("home/.config/opencode/mine.ts", "mine");
    for (manifest, module) in manifests {
        let install_other_release = || {
            sandbox.write(folder.join("install.json"), manifest);
            sandbox.write(folder.join("integrations/opencode/index.ts"), "old");
            sandbox.write(folder.join(module), "old")
        };
        let old = install_other_release();
        sandbox.pictl(set_up).success();
        assert!(!old.parent().unwrap().exists(), "{module}");
        let is_for_developers = |path: &str| [".test.ts", ".d.ts", "/testing/"].iter().any(|mark| path.contains(mark));
        assert!(!users_files(&sandbox).keys().any(|path| is_for_developers(path.to_str().unwrap())));

        install_other_release();
        sandbox.pictl(["setup", "--agent", "opencode", "--remove"]).success();
        assert!(!folder.exists() && outside.exists(), "{module}");
    }
}

#[test]
fn the_users_links_and_files_in_our_folders_outlast_an_upgrade_and_a_removal() {
    let sandbox = Sandbox::bare();
    let dotfile = sandbox.write("home/dotfiles/tui.jsonc", "");
    fs::hard_link(&dotfile, sandbox.folder(".config/opencode").join("tui.jsonc")).unwrap();
    let link = sandbox.folder(".claude/skills").join("pictl");
    symlink(sandbox.folder("dotfiles/claude"), &link).unwrap();
    let set_up = || sandbox.pictl(["setup", "--agent", "claude", "--agent", "opencode"]).success();
    set_up();
    assert!(fs::read_to_string(&dotfile).unwrap().contains("./pictl/"));
    let folders =
        [link.clone(), sandbox.path("home/.config/opencode/pictl"), sandbox.agent_dir().join("extensions/pictl")];
    let own = folders.clone().map(|folder| sandbox.write(folder.join("integrations/notes.md"), "mine"));
    let old = sandbox.write(link.join("integrations/runtime/host.ts"), "old");
    set_up();
    assert_ne!(fs::read_to_string(&old).unwrap(), "old");

    let printed = sandbox.pictl(["setup", "--remove"]).success().stdout;

    assert_eq!(printed.matches("files that are not pictl's").count(), 3, "{printed}");
    assert!(own.iter().all(|file| file.exists()) && link.is_symlink());
    assert!(!old.exists() && !folders[2].join("index.ts").exists());
    assert_eq!(fs::read(dotfile).unwrap(), b"");
    set_up();
    assert!(old.exists() && folders[2].join("index.ts").exists());
}

#[test]
fn the_file_that_opencode_moves_a_users_keys_into_is_not_made_and_one_that_0_2_made_goes() {
    let sandbox = Sandbox::bare();
    let [ours, opencodes] = ["tui.jsonc", "tui.json"].map(|name| sandbox.folder(".config/opencode").join(name));
    sandbox.pictl(["setup", "--agent", "opencode"]).success();
    assert!(!opencodes.exists());

    fs::rename(&ours, &opencodes).unwrap();
    sandbox.setup();

    assert!(ours.exists() && !opencodes.exists());
}

#[test]
fn an_agent_that_will_not_load_the_plugin_is_a_failure_of_setup_and_of_doctor() {
    for (agent, opencode, file, settings, cause) in [
        ("opencode", "opencode v2.1.4", ".config/opencode/cli.json", "{}", "needs 2.2.5 or later"),
        ("opencode", "opencode v2.2.5", ".config/opencode/cli.json", r#"{"plugins": ["a", "-pictl"]}"#, "-pictl"),
        (
            "opencode",
            "1.19.5",
            ".config/opencode/tui.json",
            r#"{"plugin_enabled": {"pictl": false}}"#,
            "plugin_enabled",
        ),
        ("claude", "", ".claude/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("claude", "", ".claude/settings.json", r#"{"enabledPlugins": {"pictl@skills-dir": false}}"#, "enabledPlugins"),
    ] {
        let sandbox = with_releases("2.1.358", opencode);
        sandbox.write(format!("home/{file}"), settings);

        let output = sandbox.pictl(["setup", "--agent", agent]);

        assert_fails(&output, 1, cause);
        assert!(!output.stdout.contains("is listed"), "{output:?}");
        let findings = findings_about(&sandbox, agent);
        assert!(findings.iter().any(|found| found.starts_with("failure") && found.contains(cause)), "{findings:?}");
    }
}

#[test]
fn each_release_of_opencode_is_checked_by_its_own_settings_and_command() {
    let set_up = |sandbox: &Sandbox| sandbox.pictl(["setup", "--agent", "opencode"]);
    let second = with_releases("", "opencode v2.2.5");
    second.write("home/.config/opencode/tui.json", r#"{"plugin_enabled": {"pictl": false}}"#);
    set_up(&second).success();

    let first = with_releases("", "1.19.5");
    first.write("home/.config/opencode/cli.json", r#"{"plugins": ["-pictl"]}"#);
    set_up(&first).success();
    for (version, cause) in [("2.2.5", "-pictl"), ("2.1.4", "opencode2 is too old")] {
        first.script("bin/opencode2", &format!("echo opencode v{version}"));
        assert_fails(&set_up(&first), 1, cause);
    }
}

#[test]
fn broken_settings_and_someone_elses_folder_are_refused_and_left_alone() {
    let sandbox = Sandbox::bare();
    sandbox.write("home/.config/opencode/tui.json", "{\"theme\": ");
    sandbox.write("home/.claude/skills/pictl/SKILL.md", "mine");
    let before = users_files(&sandbox);

    assert_fails(&sandbox.pictl(["setup", "--agent", "opencode"]), 1, "tui.json, and run this again");
    assert_fails(&sandbox.pictl(["setup", "--agent", "claude"]), 1, "was not put there by pictl");
    assert_fails(&sandbox.pictl(["setup", "--agent", "claude", "--remove"]), 1, "was not put there by pictl");
    assert_fails(&sandbox.pictl(["setup", "--agent", "parrot"]), 2, "claude, opencode");

    assert_eq!(users_files(&sandbox), before);
}

#[test]
fn doctor_checks_only_the_agents_that_are_set_up_and_names_a_release_that_is_too_old() {
    let sandbox = with_releases("2.1.200", "1.20.0");
    sandbox.setup();
    assert_eq!(findings_about(&sandbox, "claude"), [] as [String; 0]);
    assert_eq!(users_files(&sandbox), BTreeMap::new(), "a user of Pi alone has nothing run or written");

    assert_fails(&sandbox.pictl(["setup", "--agent", "claude", "--agent", "opencode"]), 1, "2.1.200 at");
    sandbox.write("home/.config/opencode/tui.jsonc", "{}");

    let (claude, opencode) = (findings_about(&sandbox, "claude"), findings_about(&sandbox, "opencode"));
    assert!(
        claude[0].starts_with("failure 2.1.200 at") && claude[0].ends_with("needs 2.1.358 or later claude update"),
        "{claude:?}"
    );
    assert!(claude[1].starts_with("ok the plugin is installed"), "{claude:?}");
    assert!(opencode[0].starts_with("ok 1.20.0 at"), "{opencode:?}");
    assert!(
        opencode[1].starts_with("failure") && opencode[1].ends_with("pictl setup --agent opencode"),
        "{opencode:?}"
    );
}

#[test]
fn new_refuses_an_agent_that_would_have_no_plugin_and_runs_nothing() {
    let sandbox = with_releases("2.1.358", "1.19.5");
    sandbox.tmux().window("work");

    assert_fails(&sandbox.pictl(["new", "--agent", "claude", "work"]), 1, "run: pictl setup --agent claude");
    assert_fails(&sandbox.pictl(["new", "--agent", "claude", "work", "--", "--restricted"]), 2, "loads no plugin");

    assert!(!sandbox.path("home/claude-ran").exists());
}

#[test]
fn a_manifest_and_a_restore_entry_of_version_1_are_still_read() {
    let sandbox = with_releases("2.1.358", "1.19.5");
    let frozen = |name: &str| fs::read(fixture(&format!("v1/agents/{name}"))).unwrap();
    sandbox.write("home/.config/opencode/pictl/install.json", frozen("install.json"));
    let listing = "{\n  \"theme\": \"dark\",\n  \"plugin\": [\"./pictl/integrations/opencode/index.ts\"]\n}\n";
    let settings = sandbox.write("home/.config/opencode/tui.json", listing);
    sandbox.write(sandbox.pictl_home().join("state/restore/833a249700000000.json"), frozen("restore-entry.json"));
    sandbox.script("bin/opencode", "echo \"$@\"");
    let rename = "PRAGMA foreign_keys = OFF; \
        UPDATE session SET id = 'ses_d3ff1007effetbF3CGnERAjLX9' WHERE id = 'ses_d2f153e77ffeVfVTZhKbBEm2kx'";
    sandbox.save_opencodes_sessions("app").execute_batch(rename).unwrap();

    let started = sandbox.pictl(["restore", "--here", "833a"]).success();
    sandbox.pictl(["setup", "--agent", "opencode", "--remove"]).success();

    assert_eq!(started.stdout, "--model mock/m2 --session=ses_d3ff1007effetbF3CGnERAjLX9\n");
    assert!(started.stderr.contains("without --auto"), "{started:?}");
    assert_eq!(fs::read_to_string(settings).unwrap(), "{\n  \"theme\": \"dark\"\n}\n");
}

#[test]
fn setup_is_advised_only_for_an_agent_that_it_would_help() {
    let sandbox = with_releases("2.1.358", "1.19.5");
    sandbox.pictl(["setup", "--agent", "opencode"]).success();
    let shell = sandbox.folder("app").join("claude");
    std::os::unix::fs::symlink("/bin/sh", &shell).unwrap();
    let [bare, plain] = ["--bare", "--verbose"].map(|flag| {
        let pid = sandbox.tmux().window("work").launch(sandbox.command(&shell).args(["-c", "read line", flag]));
        sandbox.wait_state(pid, "unknown/no_extension")["id"].as_str().unwrap()[..6].to_owned()
    });
    let advice = |id: &str| findings_about(&sandbox, "claude").into_iter().find(|line| line.contains(id)).unwrap();
    let assert_advice = |id: &str, words: &str| {
        let advice = advice(id);
        assert!(advice.contains(words) && !advice.contains("pictl setup"), "{advice}");
    };
    assert!(advice(&plain).ends_with("pictl setup --agent claude, then restart it"));
    assert_advice(&bare, "`--bare`");

    let settings = sandbox.write("home/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_advice(&plain, "disableAllHooks");
    fs::remove_file(settings).unwrap();
    sandbox.pictl(["setup", "--agent", "claude"]).success();
    assert_advice(&plain, "answer any question in its pane");
    let older = sandbox.fake().with(json!({"agent": "claude", "extension_version": "0.0.1"})).start();
    older.wait_state("waiting/editor");
    assert_advice(&older.id[..6], "before the plugin was renewed restart it");
    assert!(!sandbox.pictl(["ls"]).success().stdout.contains("setup"));
}
