//! The examples in each command's `--help`.

use clap::Command;

const EXAMPLES: &[&str] = &[
    "gvg try ../my-service",
    "gvg try ../my-service --model claude-haiku-4-5 --agent claude-code",
    "gvg init my-study",
    "gvg repo add https://github.com/BurntSushi/ripgrep --commit 14.1.1",
    "gvg repo sync kubernetes --from /data/kubernetes",
    "gvg repo list",
    "gvg questions generate ripgrep",
    "gvg questions import keys.csv --repo ripgrep --name by-hand",
    "gvg questions check sample --show",
    "gvg tasks mine my-service --last 200",
    "gvg tasks mine my-service --setup 'mvn -q verify' --test 'mvn -o test; cp -r target/surefire-reports {report}'",
    "gvg tasks import swe-bench-lite.jsonl --id pallets__flask-4992",
    "gvg tasks check my-service-edits",
    "gvg plan check sample --pilot results/pilot",
    "gvg plan freeze sample",
    "gvg plan amend sample --reason 'A key missed a call'",
    "gvg run sample --dry-run",
    "gvg run sample --model scripted --jobs 8",
    "gvg report sample --format json",
    "gvg report runs.csv --out analysis",
    "gvg report sample --usage usage.json --format html > worth.html",
    "gvg usage ~/.claude/projects ~/.codex/sessions --out usage.json",
    "gvg usage team-logs --since 2026-11-01 --until 2026-11-30 --price my-model=3,15,0.3,3.75",
    "gvg compare march april",
    "gvg compare ../last-release/plans/nightly.toml nightly --max-bill-rise 20",
    "gvg compare models models --model haiku=sonnet",
    "gvg status",
    "gvg show 3f2a9c",
    "gvg verify sample",
    "gvg grade sample sample-callers-1 < answer.txt",
    "gvg grade my-service-edits my-service-edits-3f2a9c41 < fix.patch",
    "gvg sandbox --repo ../my-service --setup 'npm ci' 'npm test'",
    "gvg graph index --repo ../my-service",
    "gvg graph def late_fee",
    "gvg graph callers Desk.take_back",
    "gvg graph callees Desk.take_back --depth 2",
    "gvg graph chain borrow_command late_fee",
    "gvg graph impact shed/fees.py:late_fee --depth 3",
    "gvg graph outline shed/fees.py",
    "gvg graph overview shed",
    "gvg graph edges --json",
    "gvg graph score --scip index.scip",
    "gvg declared draft --write",
    "gvg declared lint",
    "gvg declared drift --since main",
    "gvg declared impact late_fee",
    "gvg declared context late_fee",
    "gvg declared trace --log app.log",
    "gvg declared mode post_migration",
    "gvg declared strip ../stripped",
    "gvg declared portability my-service --repo ../my-service > questions/overview.toml",
    "gvg declared hooks install --drift",
    "gvg declared hooks remove",
    "gvg mcp --repo ../my-service",
    "gvg cache show",
    "gvg cache clear",
    "gvg completions bash > ~/.gvg.bash   # and source that in ~/.bashrc",
    "gvg completions fish > ~/.gvg.fish   # and source that in config.fish",
];

pub fn added_to(command: Command) -> Command {
    below(command, "gvg")
}

/// Each command gets the examples that begin with its words.
fn below(command: Command, words: &str) -> Command {
    command.mut_subcommands(|command| {
        let words = format!("{words} {}", command.get_name());
        let own = EXAMPLES.iter().filter(|example| format!("{example} ").starts_with(&format!("{words} ")));
        let examples = String::from_iter(own.map(|example| format!("\n  {example}")));
        if examples.is_empty() {
            return command;
        }
        let remarks = command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
        below(command.after_help(format!("{remarks}Examples:{examples}")), &words)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn undescribed(command: &Command) -> Vec<String> {
        let name = command.get_name();
        let arguments = command.get_arguments().filter(|it| it.get_help().is_none());
        let examples = command.get_after_help().is_none().then(|| name.to_owned());
        let below = command.get_subcommands().filter(|it| !it.is_hide_set()).flat_map(undescribed);
        arguments.map(|it| format!("{name} {}", it.get_id())).chain(examples).chain(below).collect()
    }

    #[test]
    fn each_command_has_some_and_says_what_its_arguments_are() {
        assert_eq!(undescribed(&crate::interface()), [""; 0]);
    }

    #[test]
    fn each_is_a_valid_command_line() {
        for example in EXAMPLES {
            let arguments = example.split(['<', '>']).next().unwrap().split('\'');
            let words = arguments.enumerate().flat_map(|(at, part)| match at % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            });
            crate::interface().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
        }
    }
}
