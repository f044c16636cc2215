//! Runs real Pis with the scripted model, and saves what the dashboards show. `scripts/screenshots` runs it.

#[path = "../e2e/support/mod.rs"]
mod support;
mod svg;

use std::fs;
use std::path::Path;

use support::*;
use svg::{DARK, LIGHT, Palette};

fn main() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux();
    let model = sandbox.model();
    // Pi opens with a warning for each of these that it does not find. Nothing here runs them.
    for tool in ["fd", "rg"] {
        sandbox.script(sandbox.agent_dir().join("bin").join(tool), "exit 1");
    }
    let themed = |theme: &str| sandbox.pi().env("COLORTERM", "truecolor").args(["--use-theme", theme]);
    let start = |session: &str, project: &str, branch: &str, name: &str, replies: Vec<Reply>| {
        sandbox.write(format!("home/{project}/.git/HEAD"), format!("ref: refs/heads/{branch}\n"));
        let pane = tmux.window_in(session, &sandbox.folder(project));
        tmux.run(["rename-window", "-t", &pane.id, &name.replace(' ', "-")]);
        pane.resize(104, 30);
        let pi = themed("dark").with_probe().args(["--name", name]).in_pane(&pane);
        if !replies.is_empty() {
            // A label's cost would show in the picture or not, by which call happened to end first.
            model.on_label(name, Reply::text(&name.replace(' ', "-")).usage(0, 0));
            model.on(name, replies);
            pi.submit(&format!("Please {name}."));
        }
        pi
    };
    let answer = "Uploads over 5 MB failed because the retry sent an **empty body**: the stream was already spent.\n\n\
        - `upload.ts` now reopens the file for each attempt\n- a new test covers the second attempt\n\nAll 48 tests pass.";
    let pis = [
        (start("web", "storefront", "fix/upload", "fix the upload", vec![Reply::text(answer)]), "finished"),
        (start("web", "checkout", "main", "add refunds", vec![Reply::bash("sleep 600")]), "running/tool"),
        (start("api", "gateway", "v2", "rotate the keys", vec![Reply::tool("confirm", json!({}))]), "waiting/dialog"),
        (start("api", "billing", "main", "migrate invoices", vec![Reply::final_error()]), "error"),
        (
            start("api", "search", "perf", "tune ranking", vec![Reply::text("").held(&Gate::default())]),
            "running/generating",
        ),
        (start("docs", "handbook", "main", "plan the release", vec![]), "waiting/editor"),
    ];
    for (pi, state) in &pis {
        pi.wait_state(state);
    }

    let dashboard = tmux.window_in("docs", &sandbox.folder("storefront"));
    dashboard.resize(112, 28);
    dashboard.run("pictl");
    dashboard.wait_screen("Allow the probe?");
    dashboard.press(&["Down", "Down"]);
    dashboard.wait_screen("All 48 tests pass");
    save("dashboard", &dashboard, &DARK);
    save("dashboard-light", &dashboard, &LIGHT);
    dashboard.resize(60, 15);
    dashboard.wait_screen_that("a narrow list", |screen| !screen.contains("MODEL") && screen.contains("enter jump"));
    save("dashboard-small", &dashboard, &DARK);
    dashboard.resize(112, 16);
    dashboard.press(&["Tab"]);
    dashboard.wait_screen("⦿");
    save("saved", &dashboard, &DARK);

    let (pi, _) = &pis[0];
    pi.pane.resize(112, 24);
    pi.submit("/dashboard");
    pi.pane.wait_screen("1 of 6");
    save("in-pi", &pi.pane, &DARK);
    pi.pane.resize(60, 15);
    pi.pane.wait_screen_that("a narrow overlay", |screen| !screen.contains("FOR") && screen.contains('╯'));
    save("in-pi-small", &pi.pane, &DARK);

    let pane = tmux.window("docs");
    pane.resize(112, 22);
    themed("light").in_pane(&pane).submit("/dashboard");
    pane.wait_screen("1 of 7");
    save("in-pi-light", &pane, &LIGHT);
}

fn save(name: &str, pane: &Pane, palette: &Palette) {
    let folder = Path::new(sandbox::SHARED).join("screenshots");
    let screen = pane.tmux.run(["capture-pane", "-peN", "-t", &pane.id]);
    fs::create_dir_all(&folder).unwrap();
    let picture = svg::draw(&screen, pane.format("#{pane_width}").parse().unwrap(), palette);
    fs::write(folder.join(format!("{name}.svg")), picture).unwrap();
}
