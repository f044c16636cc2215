//! A tab in each shell.

use super::*;

#[test]
fn a_tab_completes_commands_live_ids_and_profiles() {
    let sandbox = Sandbox::bare();
    let fake = sandbox.fake().with(json!({"id": "c0ffee-1234"})).start();
    sandbox.pictl(["profile", "create", "gardening"]).success();
    fake.wait_state("waiting/editor");
    for folder in [".local/share", ".cache"] {
        sandbox.folder(format!("{folder}/fish/generated_completions"));
    }

    for (shell, load) in [
        ("bash --norc", "eval \"$(pictl completions bash)\""),
        ("zsh -f", "autoload -U compinit; compinit -u -D; eval \"$(pictl completions zsh)\""),
        ("fish", "pictl completions fish | source"),
    ] {
        let pane = sandbox.tmux().window("work");
        pane.run(&format!("exec {shell}"));
        pane.run(&format!("{load}; echo 'is' loaded"));
        pane.wait_screen("is loaded");
        for (typed, completed) in [
            ("pictl hando", "pictl handoffs"),
            ("pictl jump c0", "jump c0ffee"),
            ("pictl connect g", "connect gardening"),
        ] {
            pane.type_text(&format!("{typed}\t"));
            pane.wait_screen(completed);
            pane.press(&["C-u"]);
        }
    }
}
