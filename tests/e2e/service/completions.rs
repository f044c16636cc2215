//! A tab in each shell.

use super::*;

#[test]
fn a_tab_completes_commands_tasks_live_agents_and_profiles() {
    let sandbox = crate::tasks::Shop::new();
    sandbox.add("feat/discount", "true");
    sandbox.add("feat/tax", "true");
    let fake = sandbox.fake().with(json!({"id": "c0ffee-1234", "cwd": sandbox.place("feat/tax")})).start();
    sandbox.pictl(["profile", "create", "gardening"]).success();
    sandbox.wait_row("its task", |row| row["id"] == fake.id && row["work"].is_object());
    for folder in [".local/share", ".cache"] {
        sandbox.folder(format!("{folder}/fish/generated_completions"));
    }

    sandbox.folder("zsh");

    for (shell, load) in [
        ("bash --norc", "eval \"$(pictl completions bash)\""),
        // No registry has the bash 3.2 of a Mac, so this stands in for it.
        ("bash --norc", "BASH_COMPAT=32; enable -n compopt mapfile; eval \"$(pictl completions bash)\""),
        ("zsh -f", "eval \"$(pictl completions zsh)\""),
        ("zsh -f", "pictl completions zsh >~/zsh/_pictl; fpath+=(~/zsh); autoload -U compinit; compinit -u -D"),
        ("fish", "pictl completions fish | source"),
    ] {
        let pane = sandbox.tmux().window("work");
        pane.run(&format!("exec {shell}"));
        pane.run(&format!("{load}; echo 'is' loaded"));
        assert!(!pane.wait_screen("is loaded").contains("not found"));
        for (typed, completed) in [
            ("pictl hando", "pictl handoffs"),
            ("pictl jump c0", "jump c0ffee"),
            // Only one of the tasks has an agent.
            ("pictl send fe", "send feat/tax"),
            ("pictl diff feat/d", "diff feat/discount"),
            ("pictl land feat/tax feat/d", "land feat/tax feat/discount"),
            ("pictl resume feat/d", "resume feat/discount"),
            ("pictl connect g", "connect gardening"),
        ] {
            pane.type_text(&format!("{typed}\t"));
            pane.wait_screen(completed);
            pane.press(&["C-u"]);
        }
    }
}
