//! `gvg run --shard`

use std::collections::BTreeSet;
use std::process::Stdio;

use crate::context::{Context, Output};
use crate::provider::{Provider, answer, batch, study};
use crate::studies::PLAN;

fn listing(context: &Context, shard: &str, variables: &[(&str, &str)]) -> Output {
    let mut command = context.command(&["run", "sample", "--dry-run", "--shard", shard]);
    command.envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
fn shards_side_by_side_give_the_unsharded_table() {
    let [whole, sharded] = [(); 2].map(|()| Context::with_sample());
    whole.shorten_sample(4);
    sharded.shorten_sample(4);
    whole.gvg(&["run", "sample"]).ok();
    let start = |shard| sharded.command(&["run", "sample", "--shard", shard]).stderr(Stdio::piped()).spawn().unwrap();
    for shard in ["1/3", "2/3", "3/3"].map(start) {
        Output::from(shard.wait_with_output().unwrap()).ok();
    }
    sharded.gvg(&["report", "sample"]).ok();
    let timeless = |context: &Context| {
        let report = context.read("analysis/sample/report.json");
        String::from_iter(report.lines().filter(|line| !line.contains("\"wall_ms\"")))
    };
    assert_eq!(timeless(&sharded), timeless(&whole));
    assert_eq!(sharded.files("results").keys().filter(|name| name.ends_with("-of-3.jsonl")).count(), 3);
}

#[test]
fn each_pair_is_in_exactly_one_shard() {
    let context = Context::with_sample();
    let mut all = BTreeSet::new();
    for shard in ["1/3", "2/3", "3/3"] {
        let lines = listing(&context, shard, &[]).ok().stdout;
        let questions: Vec<_> = lines.lines().map(|line| line.split_whitespace().nth(2).unwrap().to_owned()).collect();
        assert!((10..=12).contains(&questions.len()));
        assert!(questions.chunks(2).all(|pair| pair[0] == pair[1] && all.insert(pair[0].clone())));
    }
    assert_eq!(all.len(), 16);
}

#[test]
fn shards_split_the_budget_and_what_was_spent_before() {
    let provider = Provider::start(|_, _| answer());
    let context = study(&provider, "openai", 8);
    context.edit(PLAN, "runs = 500", "runs = 8");
    let shard = |shard| Output::from(batch(&context, "4").args(["--shard", shard]).output().unwrap());
    shard("1/2").exits(1).says("4 runs finished");
    shard("1/2").exits(1).says("0 runs finished");
    // Of four shards, the first and third have had their share.
    for (part, finished) in [("1/4", 0), ("2/4", 2), ("3/4", 0), ("4/4", 2)] {
        shard(part).exits(1).says(&format!("{finished} runs finished"));
    }
    assert_eq!(provider.requests().len(), 8);
}

#[test]
fn only_different_shards_of_one_split_run_side_by_side() {
    let provider = Provider::held(|_, _| answer());
    let context = study(&provider, "openai", 2);
    let shard = |shard| {
        let mut command = batch(&context, "1");
        command.args(["--shard", shard]).stderr(Stdio::piped()).spawn().unwrap()
    };
    let running = [shard("1/2"), shard("2/2")];
    provider.await_requests(2);
    for overlapping in ["1/2", "3/3", "1/1"] {
        Output::from(shard(overlapping).wait_with_output().unwrap()).exits(2).says("running shard 1/2 of this plan");
    }
    provider.release(4);
    running.into_iter().for_each(|shard| drop(Output::from(shard.wait_with_output().unwrap()).ok()));
    assert_eq!(provider.requests().len(), 4);
}

#[test]
fn schedulers_name_the_shard() {
    let context = Context::with_sample();
    let slurm = |[id, min, max, step, count]: [&'static str; 5]| {
        let names = ["ID", "MIN", "MAX", "STEP", "COUNT"].map(|name| &*format!("SLURM_ARRAY_TASK_{name}").leak());
        Vec::from_iter(names.into_iter().zip([id, min, max, step, count]))
    };
    listing(&context, "auto", &slurm(["0", "0", "3", "1", "4"])).ok().says("shard 1/4");
    listing(&context, "auto", &slurm(["30", "10", "30", "10", "3"])).ok().says("shard 3/3");
    listing(&context, "auto/8", &slurm(["5", "2", "5", "3", "2"])).ok().says("shard 5/8");
    listing(&context, "auto", &slurm(["2", "1", "7", "1", "3"])).exits(2).says("does not map to a shard");
    listing(&context, "auto/4", &[("JOB_COMPLETION_INDEX", "3")]).ok().says("shard 4/4");
    listing(&context, "auto", &[("JOB_COMPLETION_INDEX", "0"), ("JOB_COMPLETIONS", "2")]).ok().says("shard 1/2");
    listing(&context, "auto", &[("JOB_COMPLETION_INDEX", "0")]).exits(2).says("not of how many");
    listing(&context, "auto", &[]).exits(2).says("found neither");
    for wrong in ["0/4", "5/4", "1/0", "2", "auto/x"] {
        listing(&context, wrong, &[]).exits(2).says("is not a valid shard");
    }
}
