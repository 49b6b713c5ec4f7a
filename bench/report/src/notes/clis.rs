//! What a reader must know about runs that an agent CLI made.

use std::collections::BTreeSet;

use gvg_analysis::{RunResult, group_by};
use gvg_session::{CliDeviation, CliRun, Kind, UsageSource};
use gvg_study::Record;

use crate::wording::numbers::{counted, joined};

const FILE_TOOLS_ONLY: &str = "on questions it had only tools that read and search files. Its shell, its subagents and its \
                               tools that edit or reach the web were removed, so the baseline is not the CLI as a team \
                               uses it.";

/// Notes on the `records` that count, model by model.
pub(super) fn notes<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<String> {
    let runs = records.filter_map(|record| Some((record, record.cli.as_ref()?)));
    let by_model = group_by(runs, |(record, _)| (record.agent, &record.model));
    let of_model = |((agent, model), runs): (_, Vec<_>)| {
        remarks(&runs).into_iter().map(move |remark| format!("{model} in {agent}: {remark}"))
    };
    by_model.into_iter().flat_map(of_model).collect()
}

/// For the first screen and for a paper, which have no notes.
pub(crate) fn removed_tools(runs: &[RunResult]) -> Option<String> {
    let records = runs.iter().filter_map(RunResult::record).filter(|record| record.is_finished());
    let stripped = records.filter(|record| record.cli.as_ref().is_some_and(|cli| had_file_tools_only(record, cli)));
    let agents = BTreeSet::from_iter(stripped.map(|record| record.agent.to_string()));
    (!agents.is_empty()).then(|| {
        format!(
            "On questions, {} had only tools that read and search files. Its shell, subagents, editing and web tools were \
             removed, so the baseline is not the agent as a team uses it.",
            joined(agents, ", ")
        )
    })
}

fn had_file_tools_only(record: &Record, cli: &CliRun) -> bool {
    record.kind != Kind::Edit && !cli.departures.contains(&CliDeviation::OtherTools)
}

fn remarks(runs: &[(&Record, &CliRun)]) -> Vec<String> {
    let such = |is_such: fn(&CliRun) -> bool| match runs.iter().filter(|(_, cli)| is_such(cli)).count() {
        0 => None,
        count => Some(counted(count, "run")),
    };
    let versions = BTreeSet::from_iter(runs.iter().filter_map(|(record, _)| record.versions.cli.as_ref()));
    let mut remarks = vec![match versions.len() {
        0 | 1 => format!("version {}.", listed(versions)),
        _ => format!("versions {} ran, so the runs may not be comparable.", listed(versions)),
    }];
    remarks.push(
        "gvg cannot stop a CLI from reading the prompt cache of earlier runs, so its costs are with a shared cache."
            .into(),
    );
    let departures = BTreeSet::from_iter(runs.iter().flat_map(|(_, cli)| &cli.departures));
    if runs.iter().any(|(record, cli)| had_file_tools_only(record, cli)) {
        remarks.push(FILE_TOOLS_ONLY.to_owned());
    }
    remarks.extend(departures.into_iter().map(|departure| explain(*departure).to_owned()));

    remarks.extend(such(|cli| cli.usage_source == UsageSource::Cli).map(|runs| {
        format!(
            "the tokens of {runs} are the CLI's own count, which may leave out its background calls and failed calls."
        )
    }));
    remarks.extend(such(|cli| cli.disagreement.is_some()).map(|count| {
        let pairs = || runs.iter().filter_map(|(record, cli)| Some((record.usage(), cli.disagreement?)));
        let metered: u64 = pairs().map(|(metered, _)| metered.total()).sum();
        let own: u64 = pairs().map(|(_, own)| own.total()).sum();
        format!("in {count} the CLI's count differs from the meter's, which is used: {own} tokens against {metered}.")
    }));
    remarks.extend(
        such(|cli| !cli.offer_checked)
            .map(|runs| format!("in {runs} nothing shows which tools were offered, only which were used.")),
    );
    remarks.extend(such(|cli| !cli.refused.is_empty()).map(|count| {
        let tools = listed(runs.iter().flat_map(|(_, cli)| &cli.refused));
        format!("in {count} the model tried a tool outside its arm, and was refused: {tools}.")
    }));
    remarks.extend(such(|cli| !cli.own_tools.is_empty()).map(|count| {
        format!("{count} called other tools of the CLI: {}.", listed(runs.iter().flat_map(|(_, cli)| &cli.own_tools)))
    }));
    let premium: f64 = runs.iter().filter_map(|(record, _)| record.premium_requests).sum();
    remarks.extend((premium > 0.0).then(|| format!("these runs took {premium:.2} premium requests.")));
    remarks
}

fn explain(departure: CliDeviation) -> &'static str {
    match departure {
        CliDeviation::ServedFileTools => {
            "gvg served it view, grep and glob over MCP, in place of file tools of its own."
        }
        CliDeviation::OtherTools => {
            "it had its usual tools, its shell included, in a sandbox and in every arm that has tools."
        }
        CliDeviation::Network => {
            "the plan gave its sandbox the network, as a vendor's login needs, so its shell and its web tools could \
             have fetched later versions of the code."
        }
        CliDeviation::DeferredTools => "the plan let it defer tools, so the model may have had to search for an arm's.",
        CliDeviation::ExtraArguments => "the plan gave it extra arguments.",
    }
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    joined(BTreeSet::from_iter(names), ", ")
}
