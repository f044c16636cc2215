//! Runs real Pis with the scripted model, and saves what the dashboards show. `scripts/screenshots` runs it.

#[path = "../e2e/support/mod.rs"]
mod support;
mod svg;

use std::fs;
use std::path::{Path, PathBuf};

use support::pi::PiCommand;
use support::*;
use svg::{DARK, LIGHT, Palette};

const REFUNDS: [&str; 2] = [include_str!("refunds-before.txt"), include_str!("refunds-after.txt")];
const ANSWER: &str = "## Done\n\nRefunds now go through the ledger, so a partial refund can **no longer** exceed what was paid.\n\n\
    - `refunds.ts` checks the balance inside the transaction\n- two new tests cover partial refunds\n\n\
    All 48 tests pass. Should I keep the old endpoint?";

fn main() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.pictl_home().join("config.toml"), "[notify]\ntmux = false\n");
    // Pi opens with a warning for each of these that it does not find. Nothing here runs them.
    for tool in ["fd", "rg"] {
        sandbox.script(sandbox.agent_dir().join("bin").join(tool), "exit 1");
    }
    let pis = start_pis(&sandbox);

    let pane = sandbox.tmux().window_in("docs", &sandbox.folder("storefront"));
    pane.resize(112, 22);
    pane.run("clear; pictl");
    pane.wait_screen("2. No");
    save_in_both("dashboard", &pane);
    pane.resize(80, 24);
    pane.press(&["Down", "C-r"]);
    pane.wait_screen("(y) Yes");
    save_in_both("custom-dialog", &pane);
    pane.press(&["C-c"]);
    wait_until("the shell", || pane.format("#{alternate_on}"), |on| on == "0");

    for (width, height) in [(160, 10), (80, 10), (34, 18)] {
        pane.resize(width, height);
        pane.run("clear; pictl ls");
        pane.wait_screen_that("a new list", |screen| screen.starts_with('?') && screen.contains("idle"));
        save_in_both(&format!("ls-{width}"), &pane);
        pane.run("clear");
        pane.wait_screen_that("an empty screen", |screen| !screen.contains("idle"));
    }
    pane.resize(34, 24);
    pane.run("pictl sidebar");
    pane.wait_screen("idle");
    save_in_both("sidebar", &pane);
    pane.press(&["C-c"]);
    wait_until("the shell", || pane.format("#{alternate_on}"), |on| on == "0");

    for (theme, name, palette) in [("dark", "in-pi", &DARK), ("light", "in-pi-light", &LIGHT)] {
        let pane = sandbox.tmux().window_in("docs", &sandbox.folder("handbook"));
        pane.resize(112, 26);
        let pi = themed(&sandbox, theme).in_pane(&pane);
        pi.submit("/dashboard");
        pane.wait_screen("2. No");
        save(name, &pane, palette);
        pane.kill();
        sandbox.wait_rows(pis.len());
    }

    // These come last, because a preview reads the result that it shows.
    for (width, height) in [(160, 40), (80, 24), (44, 24), (112, 26)] {
        pane.resize(width, height);
        save_every_screen(&pane, width);
    }
}

fn save_every_screen(pane: &Pane, width: u16) {
    let after = |keys: &[&str], text: &str, name: &str| {
        pane.press(keys);
        pane.wait_screen(text);
        save_in_both(&format!("{name}-{width}"), pane);
    };
    let back_to = |text: &str| {
        pane.press(&["Escape"]);
        pane.wait_screen(text);
    };
    pane.run("clear; pictl");
    after(&[], "2. No", "list");
    after(&["?"], "Press a key", "menu");
    after(&["+", "Add coupons to the cart.", "C-j", "One for each order.", "Tab"], "~/billing-api", "form");
    pane.press(&["BTab", "C-u", "BSpace", "C-u"]);
    back_to("type to filter");
    after(&["Down", "Down", "Space", "Space", "C-r", "Rebase on main"], "Rebase on main", "marked");
    pane.press(&["C-u"]);
    back_to("unmark");
    back_to("enter jump");
    after(&["refunds"], "tests pass", "answer");
    after(&["C-v"], "Done", "full-screen");
    pane.press(&["C-v", "C-d"]);
    pane.wait_frame(&["ledger"], &["History"]);
    if width == 160 {
        pane.type_text("/balance <\rcWhat about a refund of exactly the balance?\r");
    }
    // The syntax colours come after the first screen.
    wait_until("colours", || pane.styled_screen(), |screen| screen.contains("5mimport"));
    after(&[], if width > 44 { "exactly the" } else { "import" }, "review");
    pane.press(&["q"]);
    pane.wait_screen("History");
    after(&["C-u", "Tab", "C-g"], "SESSION", "saved");
    after(&["Tab"], "base main", "tasks");
    after(&["Tab"], "finished", "history");
    pane.press(&["C-c"]);
    wait_until("the shell", || pane.format("#{alternate_on}"), |on| on == "0");
}

fn themed(sandbox: &Sandbox, theme: &str) -> PiCommand {
    sandbox.pi().env("COLORTERM", "truecolor").args(["--use-theme", theme])
}

/// Eight Pis in three repositories, each awaited in the state that the pictures show.
fn start_pis(sandbox: &Sandbox) -> Vec<Pi> {
    let start = |command: PiCommand, place: &str, name: &str, replies: Vec<Reply>, state: &str| {
        let (repo, branch) = place.split_once('/').unwrap();
        let pane = sandbox.tmux().window_in(repo, &checkout(sandbox, repo, branch));
        let pi = command.args(["--name", name]).in_pane(&pane);
        if !replies.is_empty() {
            // A label's cost would show in the picture or not, by which call happened to end first.
            sandbox.model().on_label(name, Reply::text("a-label").usage(0, 0));
            sandbox.model().on(name, replies);
            pi.submit(&format!("Please {name}."));
        }
        pi.wait_state(state);
        pi
    };
    let plain = || themed(sandbox, "dark");
    let write = |path: &str, content: &str| ("write", json!({"path": path, "content": content}));
    let edit = |lines: usize| Reply::tools([write(&format!("src/part-{lines}.ts"), &"new\n".repeat(lines))]);
    let refunds = Reply::tools([
        write("src/refunds.ts", REFUNDS[1]),
        write("test/refunds.test.ts", &"test.todo(\"a partial refund\");\n".repeat(2)),
        write("package-lock.json", &"{}\n".repeat(3000)),
    ]);
    let clean = Reply::bash("rm -rf dist node_modules/.cache");
    let push = Reply::bash("git push --force-with-lease origin v2");
    let no_credit = Reply::http_error(400, "credit balance is too low");
    let thinking = Reply::text("").held(&Gate::default());
    sandbox.script("bin/npm", "sleep 600");
    vec![
        start(
            plain().with_gate(),
            "storefront/fix-upload-retry",
            "fix upload",
            vec![edit(14), clean],
            "waiting/dialog",
        ),
        start(
            plain().with_permission_system(),
            "billing-api/v2",
            "rotate keys",
            vec![edit(31), push],
            "waiting/dialog",
        ),
        start(plain(), "billing-api/main", "migrate invoices", vec![no_credit], "error"),
        start(plain(), "billing-api/refunds", "refunds", vec![refunds, Reply::text(ANSWER)], "finished"),
        start(
            plain(),
            "storefront/checkout-redesign",
            "checkout",
            vec![edit(120), Reply::bash("npm test")],
            "running/tool",
        ),
        start(plain(), "storefront/main", "audit the cart", vec![thinking], "running/generating"),
        start(plain(), "handbook/onboarding", "onboarding", vec![], "waiting/editor"),
        start(plain(), "handbook/main", "plan the release", vec![], "waiting/editor"),
    ]
}

/// The repository's own folder for `main`, and a linked worktree for any other branch.
fn checkout(sandbox: &Sandbox, repo: &str, branch: &str) -> PathBuf {
    let main = sandbox.folder(repo);
    let git = |args: &str| {
        let mut command = sandbox.command("git");
        command.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(args.split(' '));
        sandbox.run(command.current_dir(&main)).success();
    };
    if !main.join(".git").exists() {
        sandbox.write(main.join("src/refunds.ts"), REFUNDS[0]);
        ["init -qb main", "add .", "commit -qm first"].into_iter().for_each(git);
    }
    if branch == "main" {
        return main;
    }
    git(&format!("worktree add -qb {branch} ../trees/{branch}"));
    sandbox.folder("trees").join(branch)
}

fn save_in_both(name: &str, pane: &Pane) {
    save(name, pane, &DARK);
    save(&format!("{name}-light"), pane, &LIGHT);
}

fn save(name: &str, pane: &Pane, palette: &Palette) {
    let folder = Path::new(sandbox::SHARED).join("screenshots");
    let screen = pane.tmux.run(["capture-pane", "-peN", "-t", &pane.id]);
    fs::create_dir_all(&folder).unwrap();
    let picture = svg::draw(&screen, pane.format("#{pane_width}").parse().unwrap(), palette);
    fs::write(folder.join(format!("{name}.svg")), picture).unwrap();
}
