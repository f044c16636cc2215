//! Saved sessions: 1,000 of 200 kB of each agent that has lines of JSON, and ten times as many of Pi's.

use crate::measure::{interleave, report, time};
use crate::support::sandbox::REPOSITORY;
use crate::support::saved::{CLAUDES, CODEXS, CODEXS_FILE};
use crate::support::*;

/// Said in the oldest session only, so that a search reads everything.
pub const RARE: &str = "quixotic zeppelin";
const WORDS: &str = "the request fails when upload retry cache token handler test module should return error value \
                     function because config query index server client buffer queue zone parse quickly";
/// In the fixtures, this stands for each of the agent's own texts.
const FILLER: &str = "hiddenprompt filler";
const SESSION_BYTES: usize = 200_000;
const PI_LIST: &str = r#"const { SessionManager } = await import("@earendil-works/pi-coding-agent");
    const start = performance.now();
    const sessions = await SessionManager.list(process.argv[1]);
    console.log(JSON.stringify([sessions.length, performance.now() - start]));"#;

/// Each has 86 lines, like Pi's: prompts, answers, and tool output in about two thirds of the bytes.
pub fn fill(sandbox: &Sandbox, project: &str, count: usize) {
    let words: Vec<&str> = WORDS.split_whitespace().collect();
    let mut state = 1_u64;
    let mut prose = |length: usize| {
        let mut word = |n: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            [words[(state >> 33) as usize % words.len()], if n % 12 == 11 { "\n" } else { " " }]
        };
        json!([{"type": "text", "text": (0..length).flat_map(&mut word).collect::<String>()}])
    };
    for n in 0..count {
        let mut session =
            sandbox.session(project).hours_old(n as u64).user(if n + 1 == count { RARE } else { "hello" });
        for _ in 0..28 {
            session =
                session.message("user", prose(50)).message("assistant", prose(220)).message("toolResult", prose(700));
        }
        if n % 4 == 0 {
            session = session.named("a name");
        }
        session.save();
    }
}

pub fn run() {
    let [smaller, larger] = [1000, 10_000].map(measure);
    for (at, name) in ["first page", "full search"].into_iter().enumerate() {
        report(&format!("{name} of 10,000 sessions"), "ms", larger[at], ("of 1,000", smaller[at]), Some(10.0));
    }
    measure_another("claude", &format!("{CLAUDES}.jsonl"), CLAUDES);
    measure_another("codex", CODEXS_FILE, CODEXS);
}

/// Each file is one that the real agent wrote, with its own texts filled up again. Little of it is conversation.
fn measure_another(agent: &str, file_name: &str, id: &str) {
    let sandbox = Sandbox::bare();
    let text = sandbox.saved_text(&format!("{agent}/{file_name}"), "app");
    let sentence = format!(r#"{WORDS} \"hiddenprompt\".\n"#);
    let filler_bytes = (SESSION_BYTES - text.len()) / text.matches(FILLER).count();
    let text = text.replace(FILLER, &sentence.repeat(filler_bytes.div_ceil(sentence.len())));
    let folder = match agent {
        "claude" => sandbox.claudes_folder_of("app"),
        _ => sandbox.path("home/.codex/sessions/2027/01/01"),
    };
    for n in 0..1000 {
        let own_id = format!("{n:08}{}", &id[8..]);
        sandbox.write(folder.join(file_name.replace(id, &own_id)), text.replace(id, &own_id));
    }
    sandbox.mark_as_set_up(agent);
    rustix::fs::sync();
    let count = |word| sandbox.pictl(["sessions", word, "--json"]).json().as_array().unwrap().len();
    assert_eq!(["trimmed", "quixotic", "hiddenprompt"].map(count), [1000, 0, 0]);

    // With -l, ripgrep would leave each file at its first system prompt, and find no conversation.
    for (what, word) in [("an absent word", "quixotic"), ("a word of every system prompt", "hiddenprompt")] {
        let mut pictl = || time(sandbox.command(program("pictl")).args(["sessions", word, "--json"]));
        let mut ripgrep = || time(sandbox.command("rg").args(["-i", "-c", "-F", word]).arg(&folder));
        let [ours, greps] = interleave(31, [&mut pictl, &mut ripgrep]);
        let name = format!("{what} in {} MB of {agent}'s", text.len() / 1000);
        report(&name, "ms", ours.median(), ("ripgrep", greps.median()), Some(1.5));
    }
}

/// Returns the times of the first page and of a search.
fn measure(count: usize) -> [f64; 2] {
    let sandbox = Sandbox::bare();
    fill(&sandbox, "app", count);
    rustix::fs::sync();
    let page = ["sessions", "--limit", "20", "--json"];
    let search = ["sessions", "--search", RARE, "--json"];
    assert_eq!([page, search].map(|args| sandbox.pictl(args).json().as_array().unwrap().len()), [20, 1]);
    let pictl = |args| time(sandbox.command(program("pictl")).args(args));
    let mut first_page = || {
        sandbox.pictl(["daemon", "restart"]).success();
        pictl(page)
    };
    let mut ripgrep = || time(sandbox.command("rg").args(["-i", "-l", "-F", RARE]).arg(sandbox.sessions_of("app")));
    let [pages, searches, greps] = interleave(15, [&mut first_page, &mut || pictl(search), &mut ripgrep]);

    if count == 1000 {
        let mut pi_list = || {
            let mut node = sandbox.command("node");
            node.args(["--input-type=module", "-e", PI_LIST]).arg(sandbox.folder("app")).current_dir(REPOSITORY);
            let answer = sandbox.run(&mut node).json();
            assert_eq!(answer[0], count);
            answer[1].as_f64().unwrap()
        };
        let [pi, ours] = interleave(5, [&mut pi_list, &mut first_page]);
        report(
            "first page of 1,000 sessions, fresh daemon",
            "ms",
            ours.median(),
            ("`SessionManager.list`", pi.median()),
            Some(0.01),
        );
        report("the same", "ms", ours.median(), ("the limit", 50.0), Some(1.0));
        report("full search of 1,000 sessions", "ms", searches.median(), ("ripgrep", greps.median()), Some(2.0));

        // Every session has the first two words, so a search in their order would read each file three times.
        let words = ["sessions", "upload", "retry", "quixotic"];
        assert_eq!(sandbox.pictl(words.iter().chain(&["--json"])).json().as_array().unwrap().len(), 1);
        let mut one_word =
            || time(sandbox.command("rg").args(["-i", "-l", "-F", "quixotic"]).arg(sandbox.sessions_of("app")));
        let [ours, greps] = interleave(31, [&mut || pictl(words), &mut one_word]);
        report("three words in 200 MB", "ms", ours.median(), ("ripgrep, one word", greps.median()), Some(1.5));
    }
    [pages.median(), searches.median()]
}
