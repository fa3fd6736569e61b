//! The top page of `--help`, with the commands grouped by what a user is doing.

use std::fmt::Write;

use clap::CommandFactory;
use clap::builder::StyledStr;

use super::args::Cli;

const GROUPS: [(&str, &[&str]); 6] = [
    ("See what agents get", &["audit", "diff", "select", "list"]),
    ("Find and mend faults", &["check", "explain"]),
    (
        "Guide an agent's work",
        &["context", "route", "task", "gate"],
    ),
    ("Write skills and catalogs", &["new", "classify", "carve"]),
    ("Connect clients", &["init", "export", "hook", "mcp"]),
    (
        "Change the rules, and set up your shell",
        &["rules", "completions"],
    ),
];

/// The command line with that page. clap itself can only list the commands under one heading.
pub fn grouped() -> clap::Command {
    let cli = Cli::command();
    let heading = *cli.get_styles().get_header();
    let literal = *cli.get_styles().get_literal();
    let mut page = StyledStr::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        let _ = writeln!(page, "\n{heading}{title}:{heading:#}");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let about = command.get_about().cloned().unwrap_or_default();
            let _ = writeln!(
                page,
                "  {literal}{:11}{literal:#}  {about}",
                command.get_name()
            );
        }
    }
    let _ = write!(
        page,
        "\n{heading}Options of every command:{heading:#}\n{{options}}{{after-help}}"
    );
    cli.help_template(page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        for command in Cli::command().get_subcommands() {
            let groups = GROUPS
                .iter()
                .filter(|(_, names)| names.contains(&command.get_name()));
            assert_eq!(groups.count(), 1, "{}", command.get_name());
        }
    }
}
