//! pictl beside ATM, worktrunk, `tmux` plus `ps`, Pi's own session list and ripgrep, interleaved in one run. Linux only.
//!
//! `scripts/bench` installs those programs and runs this.
//! An argument picks one part: `live`, `idle`, `attach`, `sessions`, `startup`, `new`, `git`, `review`, `backlog`, `tasks` or `many-tasks`.

mod atm;
mod attach;
mod backlog;
mod changes;
mod dashboard;
mod fake_pis;
mod git;
mod idle;
mod live;
mod measure;
mod new;
mod review;
mod sessions;
mod startup;
#[path = "../../tests/e2e/support/mod.rs"]
mod support;
mod tasks;
mod terminal;

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); _] = [
        ("live", live::run),
        ("idle", idle::run),
        ("attach", attach::run),
        ("sessions", sessions::run),
        ("startup", startup::run),
        ("new", new::run),
        ("git", git::run),
        ("review", review::run),
        ("backlog", backlog::run),
        ("tasks", tasks::run),
        ("many-tasks", tasks::run_with_many),
    ];
    if !named.iter().any(|word| word == idle::NO_HEADING) {
        println!("| measure | pictl | beside | ratio | target |\n|---|---|---|---|---|");
    }
    for (_, run) in parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|word| word == name)) {
        run();
    }
}
