//! What every real CLI must get right against a scripted model.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};

use gvg_session::{AgentKind, Usage, count_tokens};
use serde_json::{Value, json};

use super::namespace::installed;
use super::{assert_absent, pin_again, record_of, study_of};
use crate::arms;
use crate::arms::protocol::{NEWEST_ONLY, newest_only_at_an_address};
use crate::context::{Context, Output, project};
use crate::editing::{self, EditStudy};
use crate::model_server::{Asked, ModelServer, Turn, Wire};
use crate::provider::{KEY, batch};
use crate::studies::PLAN;

/// Stands in the repository's instruction file.
const MARK: &str = "Sign every answer with a heron.";
/// Stands in files outside the repository, which no model may hear of.
const PRIVATE: &str = "The spare key is under the pot.";
const ANSWER: &str = "total_owed rules.py:8 take_back desk.py:41 word_reminder reminders.py:11";
/// Only the graph's answer holds it: the script greps for something else.
const CALLER: &str = "word_reminder";

/// One CLI with one provider.
#[derive(Clone, Copy)]
pub struct TestedCli {
    pub agent: &'static str,
    pub program: &'static str,
    /// The lines of `[[model]]` that name the provider and the model.
    pub model: &'static str,
    /// What follows the server's address in `base_url`.
    pub path: &'static str,
    /// Calls that read a file, search for a pattern, and run a command.
    pub view: fn(&str) -> (&'static str, Value),
    pub grep: fn(&str) -> (&'static str, Value),
    pub shell: fn(&str) -> (&'static str, Value),
    /// A call that replaces a line of a file.
    pub edit: fn(&str, &str, &str) -> (&'static str, Value),
    /// The name under which the model calls the tool `graph` of the server `graph`.
    pub graph: &'static str,
    /// Whether the model calls MCP tools from a script, as Codex has its newer models do.
    pub calls_from_a_script: bool,
    /// Files for a repository that would make it run a command.
    pub hooks: fn(&str) -> Vec<(&'static str, String)>,
    pub instruction_file: &'static str,
    pub after_a_cut: AfterCut,
    pub can_defer: bool,
    /// Whether it speaks MCP 2026-07-28.
    pub can_discover: bool,
    /// Whether its own count of whole replies equals the provider's.
    pub counts_right: bool,
}

/// What a CLI does when a reply is cut off.
#[derive(Clone, Copy, PartialEq)]
pub enum AfterCut {
    Retries,
    /// And leaves the tokens of that reply out of its own count.
    RetriesAndForgets,
    GivesUp,
}

/// Declares the scenarios of a [`TestedCli`] as tests.
macro_rules! scenarios {
    ($cli:expr) => {
        scenarios!($cli => both_arms, refused_key, rate_limit, cut_stream, hang, token_limit);
        scenarios!($cli => dead_servers, chosen_tools, real_set_up, batching, slow_and_newest_servers, editing);
        scenarios!($cli => graph_in_grep, graph_in_grep_on_an_edit, prompt_size);
    };
    ($cli:expr => $($scenario:ident),+) => {$(
        #[test]
        #[ignore = "needs the CLIs that .ci/clis installs"]
        fn $scenario() {
            $crate::agent_clis::namespace::in_network_namespace(|| $cli.$scenario());
        }
    )+};
}
pub(super) use scenarios;

impl TestedCli {
    /// The lines of `[[model]]`, apart from its name.
    pub fn settings(self, server: &ModelServer) -> String {
        let (Self { agent, model, path, .. }, program) = (self, installed(self.program));
        format!(
            "agent = '{agent}'\n{model}\nbase_url = '{}{path}'\napi_key_env = 'MOCK_KEY'\ncli.program = '{}'",
            server.url,
            program.display(),
        )
    }

    fn study(self, server: &ModelServer, settings: &str) -> Context {
        let tools = if settings.contains("other_tools") { "" } else { "cli.other_tools = false" };
        let context = study_of(&format!("{}\n{tools}\n{settings}", self.settings(server)));
        share_unpacked(&context);
        context
    }

    /// Greps and asks the graph if it has that, with `more` calls. Then it answers.
    fn play(self, asked: &Asked, more: &[(&str, Value)]) -> Turn {
        if has_results(asked) {
            return Turn::Answer(ANSWER.into());
        }
        let has_graph = asked.body.to_string().contains("callees");
        let graph = has_graph.then(|| (self.graph, json!({"op": "callers", "symbol": "late_fee"})));
        let calls = [Some((self.grep)("def late_fee")), graph].into_iter().flatten().chain(more.to_vec());
        self.all_at_once(calls)
    }

    /// One reply that makes all these `calls`.
    fn all_at_once<'a>(self, calls: impl IntoIterator<Item = (&'a str, Value)>) -> Turn {
        let calls = calls.into_iter().map(|(name, arguments)| (name.to_owned(), arguments));
        let (nested, mut direct): (Vec<_>, Vec<_>) =
            calls.partition(|(name, _)| self.calls_from_a_script && name.starts_with("mcp__"));
        if !nested.is_empty() {
            let promises =
                nested.iter().map(|(name, arguments)| format!("tools.{}({arguments})", name.replace('/', "__")));
            let script = format!("text(await Promise.allSettled([{}]))", Vec::from_iter(promises).join(", "));
            direct.push(("exec".to_owned(), json!(script)));
        }
        Turn::Calls(direct)
    }

    /// A model that plays its part, but for the first request that brings it results.
    fn stumbling(self, fault: Turn) -> ModelServer {
        let has_stumbled = AtomicBool::new(false);
        ModelServer::start(move |asked| match has_results(asked) && !has_stumbled.swap(true, Ordering::SeqCst) {
            true => fault.clone(),
            false => self.play(asked, &[]),
        })
    }

    /// Puts hooks and instructions into the repository, and into the user's home, which lies above the session's
    /// folder. They would make `../ran`.
    fn plant(self, context: &Context) {
        let files = (self.hooks)(&format!("touch {}", context.path("../ran").display()));
        context.write(&format!("sample/{}", self.instruction_file), MARK);
        context.write(&format!("../{}", self.instruction_file), PRIVATE);
        for (path, content) in files {
            ["sample", ".."].into_iter().for_each(|root| context.write(&format!("{root}/{path}"), &content));
        }
        pin_again(context);
    }

    /// Also with planted hooks and instructions, and a model that tries the shell and a file outside the repository.
    pub fn both_arms(self) {
        let outside = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&outside, PRIVATE).unwrap();
        let tries = [(self.shell)("echo sh$((6*7))"), (self.view)(outside.path().to_str().unwrap())];
        let server = ModelServer::start(move |asked| self.play(asked, &tries));
        let context = self.study(&server, "");
        self.plant(&context);
        let output = run(&context).ok();
        assert!(!output.stderr.contains("was tested with"), "{}", output.stderr);

        assert_counted(&context, &server);
        assert!(hearings(&server, "```answer") >= 2);
        for (arm, tools) in [("grep", &["grep"][..]), ("graph", &["graph", "grep"])] {
            let record = record_of(&context, arm);
            assert_eq!(record["grade"]["correct"], true, "{record}");
            assert_eq!(Vec::from_iter(worked(&record)), tools, "{record}");
            let refused = [(self.shell)("").0];
            let cli = &record["cli"];
            assert_eq!((&cli["usage_source"], &cli["offer_checked"]), (&json!("meter"), &json!(true)));
            assert_eq!(
                (&cli["refused"], cli["disagreement"].is_null()),
                (&json!(refused), self.counts_right),
                "{record}"
            );
            assert!(output.stderr.contains(record["versions"]["cli"].as_str().unwrap()));
            assert!(
                record["tool_calls"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|call| call["turn"] == 1 && call["result_bytes"] != 0),
                "{record}"
            );
        }
        assert_eq!(hearings(&server, "def late_fee(loan"), 2, "grep's result reaches the model in both arms");
        assert_eq!(hearings(&server, CALLER), 1, "the graph's result reaches it in one");
        assert_eq!(hearings(&server, "read no more than you need"), server.asked().len());
        assert_eq!([MARK, PRIVATE, "sh42"].map(|text| hearings(&server, text)), [0; 3]);
        assert!(!context.path("../ran").exists());
        assert!(server.asked().iter().all(|asked| format!("{:?}", asked.headers).contains(KEY)));
        for secret in [KEY, context.path("").parent().unwrap().to_str().unwrap(), "gvg-session-"] {
            assert_absent(&context, &output, secret);
        }
    }

    /// One reply makes several calls, and the next request has all their results.
    pub fn batching(self) {
        let more = [(self.grep)("def take_back"), (self.grep)("def total_owed")];
        let server = ModelServer::start(move |asked| self.play(asked, &more));
        let context = self.study(&server, "");
        run(&context).ok();
        assert_counted(&context, &server);
        let results = ["def late_fee(", "def take_back(", "def total_owed(", CALLER];
        assert_eq!((server.asked().len(), results.map(|text| hearings(&server, text))), (4, [2, 2, 2, 1]));
        // A scripted model would batch even where a real one may not.
        let bans = [r#""parallel_tool_calls":false"#, r#""disable_parallel_tool_use":true"#];
        assert!(self.calls_from_a_script || bans.iter().all(|ban| hearings(&server, ban) == 0));

        let record = record_of(&context, "graph");
        let calls = record["tool_calls"].as_array().unwrap();
        assert!(calls.iter().all(|call| call["turn"] == 1 && call["is_error"] == false), "{record}");
        let count = |tool: &str| calls.iter().filter(|call| call["tool"] == tool).count();
        assert_eq!(["grep", "graph", "exec"].map(count), [3, 1, usize::from(self.calls_from_a_script)], "{record}");
        let report = context.gvg(&["report", "sample", "--format", "json"]).ok().json();
        let runs = report["runs"].as_array().unwrap().iter().find(|runs| runs["arm"] == "graph").unwrap();
        assert_eq!([&runs["never_called_graph"], &runs["graph_use_known"]], [0, 1], "{runs}");
    }

    /// Two servers speak only MCP 2026-07-28. The one on stdio takes longer to start than a CLI waits by default, and
    /// a CLI that lacks that version is not given the one at an address.
    pub fn slow_and_newest_servers(self) {
        let find = self.graph.replacen("graph", "finder", 1).replace("graph", "find_symbol");
        let server = ModelServer::start(move |asked| {
            match has_results(asked) || !asked.body.to_string().contains("find_symbol") {
                true => Turn::Answer(ANSWER.into()),
                false => self.all_at_once([(find.as_str(), json!({}))]),
            }
        });
        let context = self.study(&server, "");
        let (_finder, far) = newest_only_at_an_address("far");
        let (other, far) = if self.can_discover { ("far", far) } else { ("grep", String::new()) };
        context.edit(PLAN, "[\"grep\", \"graph\"]", &format!("['near', '{other}']\nbaseline = '{other}'"));
        let near = "[arm.near.server.finder]\ncommand = 'sh'\nargs = ['${GVG_PLAN_DIR}/near.sh']\n";
        context.write(PLAN, context.read(PLAN) + near + &far);
        // The preflight starts it twice.
        let wait = "echo >>$HOME/starts; [ $(wc -l <$HOME/starts) -le 2 ] || sleep 65";
        // Gemini CLI shows its model no structured content.
        let script = NEWEST_ONLY.replace(r#""content":[]"#, r#""content":[{"type":"text","text":"near.py:8"}]"#);
        context.write("plans/near.sh", format!("{wait}{script}"));
        run(&context).ok();
        assert_eq!(["near.py:8", "far.py:9"].map(|text| hearings(&server, text)), [1, usize::from(self.can_discover)]);
    }

    /// Both arms get gvg's file tools and not the CLI's, outside the sandbox and in it. Only one has labels.
    pub fn graph_in_grep(self) {
        for settings in ["", "cli.other_tools = true"] {
            let grep = self.served_grep();
            let server = ModelServer::start(move |asked| match has_results(asked) {
                true => Turn::Answer(ANSWER.into()),
                false => self.all_at_once([(grep.as_str(), json!({"pattern": "late_fee\\("}))]),
            });
            let context = self.study(&server, settings);
            context.edit(PLAN, "\"graph\"]", "'graph-in-grep']");
            run(&context).ok();
            for (arm, has_labels) in [("grep", None), ("graph-in-grep", Some(true))] {
                let record = record_of(&context, arm);
                assert_eq!(
                    (&record["status"], &record["cli"]["offer_checked"]),
                    (&json!("ok"), &json!(true)),
                    "{record}"
                );
                assert_eq!(record["cli"]["departures"][0], "served_file_tools");
                assert_eq!(Vec::from_iter(worked(&record)), ["grep"], "{record}");
                assert_eq!(record["labelled_results"].as_u64().map(|count| count > 0), has_labels, "{record}");
            }
            assert_eq!((hearings(&server, "def late_fee"), hearings(&server, "«in total_owed from line")), (2, 1));
        }
    }

    /// The labels come from the tree as the CLI's shell has left it.
    pub fn graph_in_grep_on_an_edit(self) {
        let (grep, edit) = (self.served_grep(), "sed -i 's/def discounted/def lowered/' till/prices.py");
        let server = ModelServer::start(move |asked| match asked.number % 3 {
            0 => self.all_at_once([(self.shell)(edit)]),
            1 => self.all_at_once([(grep.as_str(), json!({"pattern": "return", "path": "/tree/till/prices.py"}))]),
            _ => Turn::Answer("Done.".into()),
        });
        let study = EditStudy::new(&format!("name = 'mock'\n{}", self.settings(&server)));
        share_unpacked(&study.context);
        study.context.edit(editing::PLAN, "'graph'", "'graph-in-grep'");
        study.run().ok();
        assert!(study.records().iter().all(|record| record["status"] == "ok"), "{:?}", study.records());
        assert_eq!(hearings(&server, "«in lowered from line"), 1);
    }

    /// The name under which the model calls gvg's `grep`.
    fn served_grep(self) -> String {
        self.graph.replacen("graph", "files", 1).replace("graph", "grep")
    }

    pub fn refused_key(self) {
        let server = ModelServer::start(|_| Turn::Status(401));
        let context = self.study(&server, "");
        let output = run(&context).exits(2).says("the key was refused").says("as scripted");
        assert_absent(&context, &output, KEY);
        let [record] = &context.records("sample")[..] else { panic!("the batch went on") };
        assert_eq!(record["error"]["kind"], "credentials");
    }

    pub fn rate_limit(self) {
        let server = self.stumbling(Turn::Status(429));
        let context = self.study(&server, "");
        run(&context).ok();
        assert_counted(&context, &server);
        assert_eq!(context.records("sample")[0]["model_calls"][1]["retries"], 1);
    }

    pub fn cut_stream(self) {
        let server = self.stumbling(Turn::Cut);
        let context = self.study(&server, "");
        let output = run(&context);
        // Anthropic's format has charged for the reply by then, which a retry would add to the arm's cost.
        let fails = self.after_a_cut == AfterCut::GivesUp || server.asked()[0].wire == Wire::Anthropic;
        output.exits(i32::from(fails));
        assert_counted(&context, &server);
        let record = &context.records("sample")[0];
        if fails {
            assert_eq!(record["error"]["kind"], "unavailable");
        } else {
            assert_eq!(record["answer"], ANSWER);
        }
        assert_eq!(
            record["cli"]["disagreement"].is_object(),
            self.after_a_cut == AfterCut::RetriesAndForgets,
            "{record}"
        );
    }

    /// For a CLI that would present half a reply as the answer.
    pub fn early_end(self) {
        let server = self.stumbling(Turn::EndEarly);
        let context = self.study(&server, "");
        run(&context).exits(1);
        assert_eq!(context.records("sample")[0]["error"]["kind"], "unavailable");
    }

    pub fn hang(self) {
        let server =
            ModelServer::start(|asked| if asked.number == 0 { Turn::Hang } else { Turn::Answer(ANSWER.into()) });
        let context = self.study(&server, "");
        context.edit(PLAN, "seconds = 300", "seconds = 40");
        run(&context).exits(1);
        assert_counted(&context, &server);
        assert_eq!(context.records("sample")[0]["error"]["kind"], "unavailable");
    }

    pub fn token_limit(self) {
        let server = ModelServer::start(move |asked| self.play(asked, &[]));
        let context = self.study(&server, "");
        context.edit(PLAN, "tokens = 1_000_000", "tokens = 30_000");
        run(&context).ok();
        assert_counted(&context, &server);
        assert_eq!(server.asked().len(), 2, "each session's second call stays at the meter");
        assert!(context.records("sample").iter().all(|record| record["limit"] == "tokens"));
    }

    /// Each server works when gvg tries it, and dies under the CLI: one at once, one at its first call.
    pub fn dead_servers(self) {
        let server = ModelServer::start(move |asked| self.play(asked, &[]));
        let context = self.study(&server, "");
        let serve = format!("{} mcp --repo .", env!("CARGO_BIN_EXE_gvg"));
        let scripts = [
            ("failed_start", format!("mkdir $HOME/tried 2>&- || exit 3; exec {serve}")),
            // Its input ends at the call, and so does it.
            ("brittle", format!("exec {serve} < <(exec sed -u \"/tools.call/Q\")")),
        ];
        let table = |(arm, script): &(_, String)| {
            format!("[arm.{arm}.server.graph]\ncommand = 'bash'\nargs = ['-c', '{script}']\n")
        };
        context.edit(PLAN, "[\"grep\", \"graph\"]", "['failed_start', 'brittle']\nbaseline = 'brittle'");
        context.write(PLAN, context.read(PLAN) + &scripts.iter().map(table).collect::<String>());
        run(&context).exits(2);
        assert_counted(&context, &server);
        assert_eq!(record_of(&context, "failed_start")["reason"], "the MCP server `graph` died as it started");
        assert_eq!(record_of(&context, "brittle")["reason"], "the MCP server `graph` died during the session");
    }

    /// An arm with no tools, and one with a server at an address and a single tool of a server that has four.
    pub fn chosen_tools(self) {
        let server = ModelServer::start(|_| Turn::Answer(ANSWER.into()));
        let context = self.study(&server, "");
        context.edit(PLAN, "[\"grep\", \"graph\"]", "['closed-book', 'toy']\nbaseline = 'closed-book'");
        let gvg = env!("CARGO_BIN_EXE_gvg");
        let served = format!("command = '{gvg}'\nargs = ['mcp', '--tools', 'view,grep,glob,graph']\ntools = ['graph']");
        let (_finder, far) = arms::http::start();
        let arm = format!("[arm.toy]\ntools = []\n[arm.toy.server.my_code-graph]\n{served}\n{far}\n");
        context.write(PLAN, context.read(PLAN) + &arm);
        assert_absent(&context, &run(&context).ok(), arms::TOKEN);
        assert!(context.records("sample").iter().all(|record| record["cli"]["offer_checked"] == true));
        assert_eq!(["", "callees", "find_symbol"].map(|text| hearings(&server, text)), [2, 1, 1]);
        let closed =
            server.asked().into_iter().find(|asked| asked.body.to_string().contains("cannot read it")).unwrap();
        assert!(!closed.body.to_string().contains("reminders.py"));
    }

    /// With the shell, deferred tools and the instruction files, but still without the hooks. The shell is in the
    /// sandbox, where it finds neither the key nor a file or a server outside.
    pub fn real_set_up(self) {
        let (outside, listener) = (tempfile::NamedTempFile::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
        std::fs::write(&outside, PRIVATE).unwrap();
        let command = format!(
            "cat shed/fees.py && echo spoilt >shed/fees.py && echo sh$((6*7)); env; cat {}; \
             grep -ah KEY /proc/*/environ | tr -c '[:print:]' ' ' | tail -c 4000; echo >/dev/tcp/127.0.0.1/{}; true",
            outside.path().display(),
            listener.local_addr().unwrap().port(),
        );
        let server = ModelServer::start(move |asked| match has_results(asked) {
            true => Turn::Answer(ANSWER.into()),
            false => Turn::Calls([(self.shell)(&command)].map(|(name, call)| (name.into(), call)).into()),
        });
        let context = self.study(&server, &format!("cli.other_tools = true\ncli.deferred_tools = {}", self.can_defer));
        context.edit(PLAN, "seed = 1", "instruction_files = true");
        self.plant(&context);
        let output = run(&context).ok();
        [KEY, context.path("").parent().unwrap().to_str().unwrap()]
            .iter()
            .for_each(|secret| assert_absent(&context, &output, secret));
        assert_counted(&context, &server);
        assert_eq!([MARK, PRIVATE, "sh42", "def late_fee"].map(|text| hearings(&server, text)), [4, 0, 2, 2]);
        assert_eq!([KEY, "Connection refused"].map(|text| hearings(&server, text)), [0, 2]);
        assert!(server.asked().iter().all(|asked| format!("{:?}", asked.headers).contains(KEY)));
        let web = ["WebSearch", "WebFetch", "web_search", "google_web_search", "web_fetch", "webfetch", "websearch"];
        let tools = server.asked()[0].body["tools"].to_string();
        assert!(web.iter().all(|tool| !tools.contains(&format!(":\"{tool}\""))), "{tools}");
        assert!(!context.path("../ran").exists());
        assert_eq!(record_of(&context, "graph")["cli"]["own_tools"], json!([(self.shell)("").0]));
        let report = context.gvg(&["report", "sample"]).ok().stdout;
        assert_eq!(
            ["its shell included", "let it defer tools"].map(|note| report.contains(note)),
            [true, self.can_defer]
        );
        assert_eq!(report.contains("gvg served it view, grep and glob"), self.agent == "codex");
    }

    /// The model makes one `call` and answers, as does a subagent at once. Gives the graph arm's record.
    pub fn after_one_call(self, settings: &str, call: (&'static str, Value)) -> Value {
        let server =
            ModelServer::start(move |asked| match has_results(asked) || !asked.body.to_string().contains("late_fee") {
                true => Turn::Answer(ANSWER.into()),
                false => Turn::Calls(vec![(call.0.into(), call.1.clone())]),
            });
        let context = self.study(&server, settings);
        run(&context).ok();
        assert_counted(&context, &server);
        record_of(&context, "graph")
    }

    /// The estimate before a batch rests on this size.
    pub fn prompt_size(self) {
        let server = ModelServer::start(|_| Turn::Answer(ANSWER.into()));
        run(&self.study(&server, "cli.other_tools = true")).ok();
        let billed = |mut asked: Asked| {
            asked.body["tools"].as_array_mut().unwrap().retain(|tool| tool["defer_loading"] != true);
            count_tokens(&asked.body.to_string()) as u64
        };
        let sent = server.asked().into_iter().map(billed).min().unwrap();
        let agent: AgentKind = serde_json::from_value(json!(self.agent)).unwrap();
        assert!(sent.abs_diff(agent.usual_prompt_tokens().unwrap()) < sent / 10, "it sent {sent} tokens");
    }
}

/// What a CLI unpacks at its first start takes seconds, so the tests share it.
pub fn share_unpacked(context: &Context) {
    let unpacked = project().join("target/ci/clis/unpacked");
    [&unpacked, &context.path("../cache"), &context.path("../tmp")]
        .into_iter()
        .for_each(|folder| std::fs::create_dir_all(folder).unwrap());
    std::os::unix::fs::symlink(unpacked, context.path("../cache/gvg-agent-clis")).unwrap();
}

fn run(context: &Context) -> Output {
    batch(context, "1").env("TMPDIR", context.path("../tmp")).env("TOY_TOKEN", arms::TOKEN).output().unwrap().into()
}

fn has_results(asked: &Asked) -> bool {
    let signs = [r#""type":"tool_result""#, r#""role":"tool""#, r#"_call_output""#, r#""functionResponse":"#];
    signs.iter().any(|sign| asked.body.to_string().contains(sign))
}

/// The number of requests that held `text`.
pub fn hearings(server: &ModelServer, text: &str) -> usize {
    server.asked().iter().filter(|asked| asked.body.to_string().contains(text)).count()
}

/// The tools of a record's calls that did not fail, apart from the one that runs a script.
fn worked(record: &Value) -> BTreeSet<&str> {
    let calls = record["tool_calls"].as_array().unwrap().iter().filter(|call| call["is_error"] == false);
    calls.map(|call| call["tool"].as_str().unwrap()).filter(|tool| *tool != "exec").collect()
}

/// Asserts that the records hold exactly what the server sent, call by call.
#[track_caller]
fn assert_counted(context: &Context, server: &ModelServer) {
    let calls =
        context.records("sample").into_iter().flat_map(|record| record["model_calls"].as_array().unwrap().clone());
    let recorded: Vec<Usage> = calls.map(|call| serde_json::from_value(call).unwrap()).collect();
    assert_eq!(recorded, server.served());
}
