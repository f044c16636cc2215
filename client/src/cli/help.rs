//! What `--help` adds to each command's own description: its group, and its examples.

use std::fmt::Write;

use clap::Command;

use super::GROUPS;

const WIDTH: usize = 80;
const NAME_WIDTH: usize = 13;

const FOOTER: &str = "\
`pictl COMMAND --help` shows a command's options and examples.

A TARGET names one agent: words from `pictl ls`, its id or the first four
characters of that, a tmux pane such as %3, or a pid.

Exit codes: 0 done, 1 failed, 2 usage, 3 no such target or ambiguous, 4 busy,
124 timed out.";

/// A command's name and its examples.
pub type Examples = (&'static str, &'static [&'static str]);

pub fn with_help(mut pictl: Command) -> Command {
    for (name, examples) in entries() {
        pictl = pictl.mut_subcommand(name, |command| command.after_help(example_section(examples)));
    }
    let template =
        format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{}{{options}}{{after-help}}", overview(&pictl));
    pictl.help_template(template).after_help(FOOTER)
}

fn entries() -> impl Iterator<Item = &'static Examples> {
    GROUPS.iter().flat_map(|(_, entries)| *entries)
}

fn example_section(examples: &[&str]) -> String {
    let heading = if examples.len() == 1 { "Example" } else { "Examples" };
    let style = *clap::builder::Styles::styled().get_header();
    format!("{style}{heading}:{style:#}\n  {}", examples.join("\n  "))
}

/// Every command under its group's heading, and then the heading of the options.
fn overview(pictl: &Command) -> String {
    let heading_style = *pictl.get_styles().get_header();
    let name_style = *pictl.get_styles().get_literal();
    let mut text = String::new();
    for (heading, entries) in GROUPS {
        let _ = writeln!(text, "{heading_style}{heading}:{heading_style:#}");
        for (name, _) in *entries {
            let about = pictl.find_subcommand(name).and_then(Command::get_about).map(ToString::to_string);
            let about = about.unwrap_or_default();
            // What follows a semicolon is detail, which the command's own help has.
            let summary = about.split(';').next().unwrap_or_default();
            let lines = textwrap::wrap(summary, WIDTH - NAME_WIDTH - 2).join(&format!("\n  {:NAME_WIDTH$}", ""));
            let _ = writeln!(text, "  {name_style}{name:NAME_WIDTH$}{name_style:#}{lines}");
        }
        text.push('\n');
    }
    text + &format!("{heading_style}Options:{heading_style:#}\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::command;

    #[test]
    fn every_command_is_in_one_group() {
        let pictl = command();
        let mut declared: Vec<_> =
            pictl.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name).collect();
        let mut grouped: Vec<_> = entries().map(|(name, _)| *name).collect();
        declared.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, declared);
    }

    #[test]
    fn every_example_is_a_valid_use_of_its_command() {
        for (name, example) in entries().flat_map(|(name, examples)| examples.iter().map(move |it| (name, it))) {
            let call = example[example.find("pictl").unwrap()..].split(['>', ')']).next().unwrap();
            let words_of = |(at, part): (usize, &'static str)| match at % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            };
            let parsed = command().try_get_matches_from(call.split('"').enumerate().flat_map(words_of));
            assert_eq!(parsed.expect(example).subcommand_name().unwrap_or("dashboard"), *name);
        }
    }

    #[test]
    fn the_overview_and_a_commands_help() {
        let mut pictl = command().term_width(80);
        insta::assert_snapshot!("overview", pictl.render_help());
        insta::assert_snapshot!("close", pictl.find_subcommand_mut("close").unwrap().render_long_help());
    }
}
