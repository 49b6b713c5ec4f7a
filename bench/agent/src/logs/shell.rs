//! Whether a shell command searches and reads, edits, or does something else.

use gvg_base::re;

use super::purpose::Purpose;

/// One program with its arguments.
#[derive(Default)]
struct Command {
    words: Vec<String>,
    /// It reads what the command before it prints, as in `cargo test | grep FAILED`.
    is_filter: bool,
    writes_a_file: bool,
}

pub(super) fn of_script(script: &str) -> Purpose {
    let mut all = Purpose::default();
    for command in commands(script) {
        let words = Vec::from_iter(command.words.iter().map(String::as_str));
        let purpose = of_words(&words);
        // A build that is sent to a file edits nothing.
        if purpose.edits || (command.writes_a_file && !purpose.does_more) {
            all |= Purpose::EDITING;
        } else if !command.is_filter {
            all |= purpose;
        }
    }
    all
}

pub(super) fn of_words(words: &[&str]) -> Purpose {
    let prefix = re!(
        r"^(?:\w+=.*|-.*|\d+[smh]?|[{}!]|\{\}|sudo|env|time|timeout|nice|xargs|command|if|then|else|elif|while|do)$"
    );
    let Some(at) = words.iter().position(|word| !prefix.is_match(word)) else { return Purpose::default() };
    let (program, arguments) = (words[at].rsplit(['/', '\\']).next().unwrap_or_default(), &words[at + 1..]);
    let is_in_place = || arguments.iter().any(|word| re!(r"^(?:-[a-zA-Z0-9]{0,3}i|--in-place)").is_match(word));
    match program.to_lowercase().trim_end_matches(".exe") {
        "sh" | "bash" | "zsh" | "pwsh" | "powershell" => match arguments {
            [.., flag, script] if re!(r"^-(?:[a-z]*c|Command)$").is_match(flag) => of_script(script),
            _ => Purpose::OTHER,
        },
        "sed" | "perl" if is_in_place() => Purpose::EDITING,
        "tee" if arguments.iter().any(|word| !word.starts_with('-') && is_kept(word)) => Purpose::EDITING,
        "patch" | "apply_patch" | "set-content" => Purpose::EDITING,
        "rg" | "grep" | "egrep" | "fgrep" | "ag" | "ack" | "ast-grep" | "find" | "fd" | "ls" | "tree" | "cat"
        | "bat" | "head" | "tail" | "sed" | "awk" | "nl" | "wc" | "less" | "codegraph" | "get-content"
        | "get-childitem" | "select-string" => Purpose::READING,
        "git" => of_git(arguments),
        "gvg" if arguments.first() == Some(&"graph") => Purpose::READING,
        "cd" | "pushd" | "popd" | "pwd" | "echo" | "printf" | "true" | "export" | "set" | "test" | "[" | "[["
        | "for" | "read" | "done" | "fi" | "tee" => Purpose::default(),
        _ => Purpose::OTHER,
    }
}

fn of_git(mut arguments: &[&str]) -> Purpose {
    loop {
        arguments = match arguments {
            ["-C" | "-c", _, rest @ ..] | ["--no-pager", rest @ ..] => rest,
            ["grep" | "ls-files" | "ls-tree" | "show" | "blame", ..] => return Purpose::READING,
            ["apply", ..] => return Purpose::EDITING,
            _ => return Purpose::OTHER,
        };
    }
}

/// Whether a file that is written is more than a temporary one.
fn is_kept(path: &str) -> bool {
    !re!(r"^(?:/dev/|/tmp/|\$\{?TMP|\$null)|\.log$").is_match(path)
}

fn commands(script: &str) -> Vec<Command> {
    let token =
        re!(r#"(?sx)(?<comment>\#[^\n]*|\\\n) | (?<copy>\d*>&[\d-]+) | (?<output>[\d&]?>>?) | (?<input><<<|<<-?|<)
        | (?<end>&&|\|\||\|&?|[;&()\n`]) | (?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|()<>`])+"#);
    let (mut commands, mut command) = (Vec::new(), Command::default());
    let (mut rest, mut redirection, mut heredoc) = (script, None, None);
    while let Some(found) = token.captures(rest) {
        let whole = found.get(0).expect("a match has a whole");
        rest = &rest[whole.end()..];
        let text = whole.as_str();
        if found.name("output").or(found.name("input")).is_some() {
            redirection = Some(text);
        } else if found.name("end").is_some() {
            let is_filter = matches!(text, "|" | "|&") || (command.is_filter && command.words.is_empty());
            commands.push(std::mem::replace(&mut command, Command { is_filter, ..Command::default() }));
            if let Some(last_line) = heredoc.take_if(|_: &mut String| text == "\n") {
                rest = after_line(rest, &last_line);
            }
        } else if found.name("comment").or(found.name("copy")).is_none() {
            match redirection.take() {
                None => command.words.push(unquoted(text)),
                Some("<<" | "<<-") => heredoc = Some(unquoted(text)),
                Some(">" | ">>" | "1>") => command.writes_a_file |= is_kept(&unquoted(text)),
                Some(_) => {}
            }
        }
    }
    commands.push(command);
    commands
}

fn after_line<'a>(text: &'a str, last: &str) -> &'a str {
    let skipped: usize = text.split_inclusive('\n').take_while(|line| line.trim() != last).map(str::len).sum();
    text[skipped..].split_once('\n').map_or("", |(_, rest)| rest)
}

fn unquoted(word: &str) -> String {
    re!(r#"(?s)'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)"#).replace_all(word, "$1$2$3").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_all(purpose: Purpose, scripts: &[&str]) {
        scripts.iter().for_each(|script| assert_eq!(of_script(script), purpose, "{script}"));
    }

    #[test]
    fn searching_and_reading() {
        assert_all(
            Purpose::READING,
            &[
                "rg -n 'a -> b; c' src 2>/dev/null | head -20",
                "cd /srv/shop && LC_ALL=C /usr/bin/grep -rn \"x > y\" . 2>&1 || true",
                "nl -ba fees.py | sed -n '1,40p'",
                "bash -lc 'git -C shop grep late_fee'",
                "for f in *.py; do echo $f; cat $f; done # then test",
                "find . -name '*.go' \\\n | xargs grep -il fee",
                "timeout 10 rg fee",
            ],
        );
    }

    #[test]
    fn editing() {
        assert_all(
            Purpose::EDITING,
            &[
                "sed -i.bak 's/a/b/' fees.py",
                "cat > fees.py <<'EOF'\nimport os\nls | make\nEOF\n",
                "echo x >> .gitignore",
                "perl -0pi -e 's/a/b/' fees.py",
                "printf x | tee fees.py",
            ],
        );
    }

    #[test]
    fn filtering_what_another_program_prints_is_no_search() {
        assert_all(
            Purpose::OTHER,
            &[
                "cargo test 2>&1 | grep FAILED | tail -5",
                "make > out.txt",
                "make | tee /tmp/out",
                "python3 - <<EOF\ncat = 1\nEOF",
                "git commit -m 'ls; grep'",
            ],
        );
        assert_eq!(of_script("ls && make"), Purpose { reads: true, edits: false, does_more: true });
    }
}
