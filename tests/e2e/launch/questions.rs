//! A start-up file that asks something.

use super::*;

/// A shell, and a question that leaves its answer in `$answer`.
const QUESTIONS: [(&str, &str); 9] = [
    ("bash", "read -p 'Update now? [Y/n] ' answer"),
    ("bash", "echo Update now; read -s -n 1 answer"),
    ("bash", "read -e -p 'Update now? ' answer"),
    // On a busy machine, the line editor is on for a while before the question is drawn.
    ("bash", "( (sleep 0.2; printf 'Update now? ') & ); read -e answer"),
    ("bash", "answer=$(sh -c 'echo Update now >&2; stty -icanon -echo -icrnl; head -c 1; stty sane')"),
    ("zsh", "echo Update now; read -k 1 answer"),
    ("zsh", "vared -c -p 'Update now: ' answer"),
    ("fish", "read -n 1 -P 'Update now? ' answer"),
    ("dash", "printf 'Update now? '; read answer"),
];
/// Only the open start-up file tells these from a prompt.
const DISGUISED: [(&str, &str); 3] = [
    ("zsh", "vared -c -p 'Update now > ' answer"),
    ("fish", "read -P 'Update now > ' answer"),
    ("dash", "printf 'Update now $ '; read answer"),
];

fn asking(shell: &str, question: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    note_starts(&sandbox);
    let rc = format!("{question}\nexport ANSWER=\"$answer\"\n");
    use_shell(&sandbox, shell, &rc);
    if shell == "dash" {
        sandbox.write("home/.tmux.conf", "set -g default-command 'ENV=~/.shrc exec dash'\n");
        sandbox.write("home/.shrc", rc);
    }
    sandbox
}

fn start_until_told(sandbox: &Sandbox) -> Process {
    let mut new = sandbox.spawn(sandbox.command("pictl").arg("new").env("TOKEN", "hunter2"));
    new.close_input();
    let is_told = |said: &String| said.contains("the start waits in window app:0, which shows: Update now");
    sandbox.client_clock().advance_until("the question", seconds(10), || new.stderr(), is_told);
    new
}

#[test]
fn the_user_is_told_and_the_start_goes_on_after_their_answer() {
    let has_open_files = cfg!(all(target_os = "linux", not(feature = "portable-processes")));
    for (shell, question) in QUESTIONS.into_iter().chain(DISGUISED.into_iter().filter(|_| has_open_files)) {
        let sandbox = asking(shell, question);
        let _new = start_until_told(&sandbox);

        let takes_one_key = [" 1 ", " 1;"].iter().any(|count| question.contains(count));
        sandbox.tmux().pane("%0").press(if takes_one_key { &["n"] } else { &["n", "Enter"] });

        assert_eq!(take_start(&sandbox).values(["ANSWER"]), ["n"], "{shell}: {question}");
    }
}

#[test]
fn a_prompt_that_looks_like_a_question_takes_the_line_by_hand_unless_the_command_was_killed() {
    for is_killed in [false, true] {
        let sandbox = asking("bash", "PS1='Update now? '");
        let mut new = start_until_told(&sandbox);
        let said = wait_until("the line", || new.stderr(), |said| said.trim_end().ends_with(" )"));
        let pane = sandbox.tmux().pane("%0");
        let files = || fs::read_dir(sandbox.path("tmp")).unwrap().flatten().filter(|file| file.path().is_file());
        assert_eq!(files().map(|file| file.metadata().unwrap().len()).sum::<u64>(), 0, "no variable waits on disk");
        if is_killed {
            signal(new.pid(), Signal::KILL);
            new.finish();
        }

        pane.run(said.trim_end().rsplit_once("type there:").unwrap().1);

        if is_killed {
            pane.wait_screen("has ended; run it again");
            assert!(!sandbox.path("home/started").exists() && files().count() == 0);
        } else {
            assert_eq!(take_start(&sandbox).values(["TOKEN"]), ["hunter2"]);
        }
    }
}
