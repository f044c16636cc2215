//! The manual's walkthrough: each of its commands is typed into a terminal, and must print what the page shows.

use std::fs;
use std::path::Path;

use crate::finishing::sh;
use crate::support::sandbox::REPOSITORY;
use crate::support::*;

const CONFIRMATION: &str = "[y/N]";

/// A command of the page, and the lines that the page shows under it.
struct Step {
    command: String,
    output: String,
}

/// The terminal of someone who follows the page.
struct Reader {
    sandbox: Sandbox,
    terminal: Pane,
    /// The server that the page starts.
    tour: Tmux,
    /// The terminal itself, or a pane of `tour` while that is attached.
    shell: Pane,
    /// A real model does not lead to its question before `pictl new` has returned.
    deletion: Gate,
}

#[test]
fn each_command_of_the_walkthrough_prints_what_the_page_shows() {
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/walkthrough.md")).unwrap();
    let mut reader = Reader::new();
    reader.sandbox.write("home/pictl-tour/ask.ts", blocks(&page, "ts")[0]);

    for step in steps(&page) {
        reader.follow(&step);
        if step.command.contains("Delete") {
            reader.deletion.release();
        }
    }

    let shop = reader.sandbox.folder("pictl-tour/shop");
    let script = "git status --short; git branch; git log --format=%s";
    assert_eq!(sh(&reader.sandbox, &shop, script), "* main\nAdd cake\nDelete notes\nAdd coffee\nfirst\n");
    assert!(!shop.join("notes.txt").exists());
    reader.sandbox.wait_rows(0);
}

fn script_the_model(sandbox: &Sandbox, deletion: &Gate) {
    let model = sandbox.model();
    let edit = Reply::tool("write", json!({"path": "prices.txt", "content": "tea 3\ncoffee 4\n"}));
    model.on("Add coffee", [edit, Reply::text("I added coffee at 4.")]);
    let cake = Reply::bash("echo cake 5 >> prices.txt && git commit -am 'Add cake'");
    model.on("Add cake", [cake, Reply::text("I added cake at 5.")]);
    let delete = Reply::bash("git rm notes.txt && git commit -m 'Delete notes'");
    model.on("Delete", [delete.held(deletion), Reply::text("I deleted notes.txt.")]);
    model.on("Commit your", [Reply::bash("git commit -am 'Add coffee'"), Reply::text("I committed the new price.")]);
    let resolve = "git rebase main; git checkout main prices.txt; echo cake 5 >> prices.txt; git add prices.txt
        GIT_EDITOR=true git rebase --continue";
    model.on("conflicts with main", [Reply::bash(resolve), Reply::text("I rebased on main, and kept both prices.")]);
}

impl Reader {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let deletion = Gate::default();
        script_the_model(&sandbox, &deletion);
        sandbox.write("home/.gitconfig", "[user]\nname = T\nemail = t@example.com\n[core]\npager = cat\n");
        // A login shell would reset PATH.
        sandbox.write("home/.tmux.conf", "set -g default-command 'exec env PS1=\"$ \" bash --noprofile --norc'\n");
        let terminal = sandbox.terminal();
        Self { tour: sandbox.tmux_named("tour"), shell: terminal.clone(), terminal, sandbox, deletion }
    }

    fn follow(&mut self, step: &Step) {
        match step.command.as_str() {
            "tmux -L tour" => {
                self.enter(step);
                self.wait_viewing("#{pane_id}", "%0");
                self.shell = self.tour.pane("%0");
            }
            "tmux -L tour kill-server" => {
                self.enter(step);
                self.shell = self.terminal.clone();
                self.shell
                    .wait_screen_that("tmux to exit", |screen| screen.trim_start().starts_with("$ tmux -L tour\n"));
                self.wait_output();
            }
            "pictl" => self.look_at_dashboard(step),
            "pictl next" => {
                self.check(step).unwrap();
                self.wait_viewing("#{window_name}", "tidy");
                self.terminal.press(&["C-b"]);
                self.terminal.press(&["l"]);
                self.wait_viewing("#{pane_id}", "%0");
            }
            // A person is slow enough for the list to have caught up. This test has to ask again.
            "pictl ls" | "pictl tasks" | "pictl history" => eventually("the list of the page", || self.check(step)),
            _ => self.check(step).unwrap_or_else(|difference| panic!("{difference}")),
        }
    }

    /// Runs the step to its end, and compares its output with the page's.
    fn check(&self, step: &Step) -> Result<(), String> {
        self.enter(step);
        if let Some((_, rest)) = step.output.split_once(CONFIRMATION) {
            self.shell.wait_screen(CONFIRMATION);
            self.shell.run(rest.lines().next().unwrap().trim());
        }
        let printed = self.wait_output();
        let mut both = [normalise(&printed), normalise(&step.output)];
        // Pis that work side by side end in any order.
        if step.command == "pictl history" {
            both.iter_mut().for_each(|lines| lines.sort());
        }
        if both[0] == both[1] {
            return Ok(());
        }
        Err(format!("$ {}\n{printed}\n\nbut the page has:\n{}", step.command, step.output))
    }

    /// The page shows only the top of the screen.
    fn look_at_dashboard(&self, step: &Step) {
        self.enter(step);
        let shown = normalise(&step.output);
        wait_until("the dashboard of the page", || normalise(&self.screen()), |screen| screen.starts_with(&shown));
        self.shell.press(&["Escape"]);
        self.shell.wait_screen("$ pictl\n$");
    }

    /// Types the command at the top of an empty screen.
    fn enter(&self, step: &Step) {
        self.shell.wait_screen("$");
        self.shell.press(&["C-l"]);
        self.shell.wait_screen_that("an empty screen", |screen| screen.trim() == "$");
        self.shell.run(&step.command);
    }

    /// Awaits the next prompt, and returns the lines between the command and that prompt.
    fn wait_output(&self) -> String {
        let screen = wait_until("the next prompt", || self.screen(), |screen| screen.ends_with("\n$"));
        let lines: Vec<_> = screen.lines().collect();
        lines[1..lines.len() - 1].join("\n")
    }

    /// With wrapped lines joined, and with the page's name for the home directory.
    fn screen(&self) -> String {
        let screen = self.shell.tmux.run(["capture-pane", "-p", "-J", "-t", &self.shell.id]);
        screen.trim().replace(self.sandbox.path("home").to_str().unwrap(), "/home/you")
    }

    fn wait_viewing(&self, format: &str, wanted: &str) {
        let viewed = || self.tour.try_run(["list-clients", "-F", format]).stdout;
        wait_until(&format!("the reader to view {wanted}"), viewed, |viewed| viewed.trim() == wanted);
    }
}

/// The text of each fenced block in that language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for line in blocks(page, "console").into_iter().flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push(Step { command: command.into(), output: String::new() }),
            None => steps.last_mut().unwrap().output += &format!("{line}\n"),
        }
    }
    steps
}

/// The lines that have text, without what differs from run to run: ids, ages, costs and widths.
fn normalise(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| line.split_whitespace().map(normalise_word).collect::<Vec<_>>().join(" "));
    // Whether the model and the pane fit depends on the ages.
    let without_end = |line: String| line.split(" mock/m1 %").next().unwrap().trim_end_matches(" mock/m1").into();
    lines.filter(|line| !line.is_empty()).map(without_end).collect()
}

fn normalise_word(word: &str) -> &str {
    let bare = word.trim_end_matches('.');
    let is_id = bare.len() >= 6 && bare.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
    let is_age = word.strip_suffix(['s', 'm']).is_some_and(|number| number.parse::<u32>().is_ok());
    if is_id {
        "ID"
    } else if is_age {
        "AGE"
    } else if word.starts_with("$0.") {
        "COST"
    } else if word.starts_with("refs/pictl/") {
        "REF"
    } else if word.starts_with('─') {
        "─"
    } else {
        word
    }
}
