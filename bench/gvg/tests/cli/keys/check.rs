use serde_json::Value;

use crate::context::Context;
use crate::studies::QUESTIONS;

/// Each finding of the sample as `id kind`.
fn findings(context: &Context) -> Vec<String> {
    let output = context.gvg(&["questions", "check", "--json"]);
    let list = |value: &Value| value.as_array().unwrap().clone();
    let mut found = Vec::new();
    for question in list(&output.json()["sets"][0]["questions"]) {
        let id = question["id"].as_str().unwrap().trim_start_matches("sample-");
        found.extend(list(&question["findings"]).iter().map(|it| format!("{id} {}", it["kind"].as_str().unwrap())));
    }
    output.exits(i32::from(!found.is_empty()));
    found
}

fn pin_again(context: &Context) {
    context.gvg(&["repo", "add", "./sample", "--replace"]).ok();
}

/// Makes `question` the sample's only one.
fn ask(context: &Context, question: &str) {
    context
        .write(QUESTIONS, format!("format = 1\nrepo = 'sample'\nchecked = 'user'\n[[question]]\nid = 'q'\n{question}"));
}

#[test]
fn the_sample_holds_and_shows_its_lines() {
    let said = Context::with_sample().gvg(&["questions", "check", "sample", "--show"]).ok().stdout;
    assert!(
        said.contains("- Desk.take_back at shed/desk.py:41\n      shed/desk.py:41: fee = late_fee(loan)"),
        "{said}"
    );
    assert!(said.ends_with("16 questions, 39 lines of evidence, nothing found\n"), "{said}");
}

#[test]
fn a_key_that_is_off_by_one_line_fails_with_its_digest_or_without() {
    let context = Context::with_sample();
    context.edit(QUESTIONS, "desk.py:41#", "desk.py:42#");
    assert_eq!(findings(&context), ["callers-1 shifted"]);

    let off = "type = 'error'\nsubject = 'no renewals'\nprompt = 'Which function and line?'\n\
               key = [{ symbol = 'check_may_renew', line = 'shed/rules.py:27' }]";
    ask(&context, off);
    context.gvg(&["questions", "check", "--update"]).exits(1);
    assert_eq!(findings(&context), ["q no-digest", "q unsupported", "q unaccounted"]);
    ask(&context, &off.replace(":27", ":28"));
    context.gvg(&["questions", "check", "--update"]).ok().says("updated 1 line");
    assert!(context.read(QUESTIONS).contains("\"shed/rules.py:28#"));
}

#[test]
fn after_a_new_pin_shifted_lines_move_and_every_other_byte_stays() {
    let context = Context::with_sample();
    context.edit(QUESTIONS, "key = [\n", "key = [ # mine\n");
    let before = format!("\u{feff}{}", context.read(QUESTIONS).replace('\n', "\r\n"));
    context.write(QUESTIONS, &before);
    context.edit("sample/shed/reminders.py", "def word_reminder", "# New.\n\ndef word_reminder");
    pin_again(&context);
    assert_eq!(findings(&context), ["callers-1 shifted", "callers-2 shifted"]);
    assert_eq!(context.read(QUESTIONS), before);

    context.gvg(&["questions", "check", "--update"]).ok().says("updated 2 lines");
    let moved = before.replace("reminders.py:11#", "reminders.py:13#").replace("reminders.py:20#", "reminders.py:22#");
    assert_eq!(context.read(QUESTIONS), moved);
}

#[test]
fn a_changed_line_a_new_caller_and_a_line_with_twins_need_a_new_look() {
    let context = Context::with_sample();
    context.edit("sample/shed/settings.py", "= 75", "= 80");
    context.write(
        "sample/shed/quote.py",
        "def quote(fees, loan):\n    # late_fee(loan)\n    return fees.late_fee(loan)\n",
    );
    context.edit("sample/shed/mail.py", "    outbox.save()", "    if text:\n        outbox.save()\n    outbox.save()");
    pin_again(&context);
    let said = context.gvg(&["questions", "check", "--update"]).exits(1).stdout;
    assert!(said.contains("questions to review: sample-callers-1, sample-callers-2, sample-config-1\n"), "{said}");
    assert!(said.contains("quote.py:3 may call late_fee") && !said.contains("quote.py:2"), "{said}");
    assert!(said.contains("may have moved to any of: 24, 25"), "{said}");
}

#[test]
fn doubtful_keys_are_flagged_until_the_flag_is_accepted() {
    let context = Context::with_sample();
    let original = context.read(QUESTIONS);
    for (old, new, expected) in [
        ("By which calls does renew_command", "Through check_may_renew, how does renew_command", "chain-2 given-away"),
        ("value of LATE_CENTS_PER_DAY?", "value of LATE_CENTS_PER_DAY, 75 or 80?", "config-1 given-away"),
        ("add_letter defined? Give the file:line.", "add_letter defined? One line.", "definition-2 not-asked"),
        ("the save method of Outbox", "save", "callers-2 ambiguous"),
        ("  { symbol = \"word_reminder\"", "# ", "callers-1 unaccounted"),
        ("  { symbol = \"account_command\"", "# ", "impact-1 unaccounted"),
        ("  { symbol = \"describe_loan\"", "# ", "callees-2 unaccounted"),
        ("symbol = \"outbox_path\"", "symbol = \"store_path\"", "env-1 unsupported"),
        ("value = \"1200\"", "value = \"120\"", "config-2 unsupported"),
    ] {
        context.write(QUESTIONS, &original);
        context.edit(QUESTIONS, old, new);
        assert_eq!(findings(&context), [expected]);
        let (id, flag) = expected.split_once(' ').unwrap();
        context.edit(QUESTIONS, &format!("{id}\"\n"), &format!("{id}\"\naccept = ['{flag}']\n"));
        assert_eq!(findings(&context), [""; 0]);
    }
}

#[test]
fn a_qualified_subject_is_not_ambiguous_whatever_else_the_prompt_says() {
    let context = Context::with_sample();
    context.edit(QUESTIONS, "the save method of Outbox?", "Outbox.save? Store your answer in a list.");
    assert_eq!(findings(&context), [""; 0]);
}

#[test]
fn a_badly_written_fact_is_an_error_with_its_line() {
    let context = Context::with_sample();
    for (fact, cause) in [
        ("{ symbol = 'a' }", "exactly one of `line`"),
        ("{ evidence = 'a.py:1' }", "names nothing"),
        ("{ symbol = 'a', value = 'b', line = 'a.py:1' }", "a symbol and a value"),
        ("{ file = 'a.py' }", "names no line"),
        ("{ line = 'a.py:0' }", "names no line"),
        ("{ line = 'a.py:1#xyz' }", "damaged digest"),
        ("{ line = '../a.py:1' }", "not a path in the repository"),
        ("{ lines = 'a.py:1' }", "did you mean `line`?"),
        ("{ line = 'a.py:1', optional = true }", "any answer would pass"),
        ("{ line = 'a.py:1' }, 'word'", "mixes facts and bare words"),
    ] {
        ask(&context, &format!("type = 'env'\nprompt = 'Which line?'\nkey = [{fact}]"));
        context.gvg(&["questions", "check"]).exits(2).says("questions/sample.toml:8: ").says(cause);
    }
}

#[test]
fn a_wrong_key_is_unsupported_and_its_correction_is_not() {
    let context = Context::with_sample();
    context.write(
        "sample/core.py",
        "LIMIT = 5  # was 7\nDEPTH = 4\nRATE = 0.5\nSPAN = (\n    60 * 24\n)\n\
         def leaf(): pass\ndef inner(): leaf()\ndef outer(): inner()\ndef top(): outer()\ndef idle(): pass\n",
    );
    pin_again(&context);
    let value = |value: &str, line: u32| format!("{{ value = '{value}', evidence = 'core.py:{line}' }}");
    let names = |names: &[(&str, u32)]| {
        Vec::from_iter(names.iter().map(|(name, line)| format!("{{ symbol = '{name}', evidence = 'core.py:{line}' }}")))
            .join(", ")
    };
    let (leaf, inner, outer, idle) = (("leaf", 7), ("inner", 8), ("outer", 9), ("idle", 11));
    for (question_type, subject, wrong, right) in [
        ("config", "LIMIT", value("4", 1), value("5", 1)),
        ("config", "LIMIT", value("7", 1), value("5", 1)),
        ("config", "RATE", value("5", 3), value("0.5", 3)),
        ("config", "SPAN", value("60", 4), value("60*24", 4)),
        ("definition", "leaf", "{ line = 'core.py:8' }".into(), "{ line = 'core.py:7' }".into()),
        ("chain", "leaf", names(&[inner, outer]), names(&[outer, inner])),
        ("chain", "leaf", names(&[outer]), names(&[outer, inner])),
        ("callers", "leaf", names(&[inner, idle]), names(&[inner])),
        ("callees", "inner", names(&[leaf, idle]), names(&[leaf])),
        ("impact", "leaf", names(&[inner, outer, idle]), names(&[inner, outer])),
    ] {
        let from = if question_type == "chain" { "from = 'top'" } else { "" };
        let head = format!("type = '{question_type}'\nsubject = '{subject}'\n{from}\nprompt = 'What, on which line?'");
        ask(&context, &format!("{head}\nkey = [{wrong}]"));
        assert!(findings(&context).contains(&"q unsupported".to_owned()), "{wrong}");
        ask(&context, &format!("{head}\nkey = [{right}]"));
        context.gvg(&["questions", "check", "--update"]).ok();
    }
}

#[test]
fn a_verb_that_opens_a_sentence_names_no_type() {
    let context = Context::with_sample();
    context.edit(QUESTIONS, "the save method of Outbox?", "the save method of Outbox? Store your answer in a list.");
    assert_eq!(findings(&context), [""; 0]);
}
