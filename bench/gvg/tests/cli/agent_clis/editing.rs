//! Each real CLI fixes a task with its own tools, in the sandbox.

use serde_json::{Value, json};

use super::scenarios::{TestedCli, hearings};
use crate::editing::EditStudy;
use crate::model_server::{ModelServer, Turn};
use crate::provider::KEY;
use crate::tasks::history::{BUG, FIXED, PRICES};

impl TestedCli {
    pub fn editing(self) {
        let call = |(name, arguments): (&str, Value)| (name.to_owned(), arguments);
        let server = ModelServer::start(move |asked| match asked.number % 4 {
            0 => {
                let graph = (self.graph, json!({"op": "callers", "symbol": "discounted"}));
                let graph = asked.body.to_string().contains("callees").then_some(graph);
                let view = (self.agent != "codex").then(|| (self.view)(&format!("/tree/{PRICES}")));
                let look = (self.shell)(&format!("cat {PRICES}; ls -a; env"));
                Turn::Calls([view, graph, Some(look)].into_iter().flatten().map(call).collect())
            }
            1 => Turn::Calls(vec![call((self.edit)(&format!("/tree/{PRICES}"), &line(BUG), &line(FIXED)))]),
            2 => Turn::Calls(vec![call((self.shell)("python3 run_tests.py /tmp/report.xml && echo sh$((6*7))"))]),
            // The second session ends without a word, for the CLIs that do not ask again.
            _ if asked.number == 7 && ["codex", "copilot", "opencode"].contains(&self.agent) => {
                Turn::Answer(String::new())
            }
            _ => Turn::Answer("Done.".into()),
        });
        let study = EditStudy::new(&format!("name = 'mock'\n{}", self.settings(&server)));
        super::scenarios::share_unpacked(&study.context);
        study.run().ok();

        study.assert_fixed(&server);
        assert_eq!(["sh42", "LATER.md", KEY].map(|text| hearings(&server, text)), [2, 0, 0]);
        for arm in ["grep", "graph"] {
            let record = study.record(arm);
            let calls = record["tool_calls"].as_array().unwrap();
            assert!(calls.iter().all(|call| call["is_error"] == false), "{record}");
            assert_eq!(calls.iter().any(|call| call["tool"] == "graph"), arm == "graph", "{record}");
            assert!(record["cli"]["departures"].is_null(), "{record}");
        }
    }
}

fn line(formula: &str) -> String {
    format!("    return {formula}")
}
