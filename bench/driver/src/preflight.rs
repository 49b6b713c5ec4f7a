//! Starts each arm once before anything is spent. That proves that it works, and shows what sessions will see.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use gvg_agent::{ArmSpec, Cli, MountedServer, context};
use gvg_base::{Digest, Problem, Result};
use gvg_sandbox::Workspace;
use gvg_session::{CliDeviation, NoBudget, Policy, Server, ToolSpec, provider_name};
use gvg_study::{Model, Plan, Run, SealedPrompt, Study, Versions};
use gvg_task::Task;
use gvg_task::question::block_request;

use crate::editing::SessionWorkspace;
use crate::{CliTools, InstalledCli, PreparedArms};

pub struct Preflight {
    /// One for each model, arm and repository, and another for that repository's editing tasks.
    pub(crate) previews: BTreeMap<[String; 3], Arc<SessionPreview>>,
    pub clis: Vec<InstalledCli>,
}

/// What a session will see. The prompt, tools and versions are redacted, so they are the same on every machine.
pub(crate) struct SessionPreview {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub versions: Versions,
    /// The digest of the fields above and of the tree.
    pub digest: Digest,
    pub servers: Vec<Server>,
    /// This text comes from the repository, so it is not sealed.
    pub instruction_file: String,
}

impl Preflight {
    pub async fn run(study: &Study, plan: &Plan, models: &[Model], arms: &PreparedArms) -> Result<Self> {
        let (mut previews, mut clis) = (BTreeMap::new(), Vec::new());
        let mut with_usual_tools = Vec::new();
        for model in models {
            // Where the plan asks for them, they are part of the setup.
            let is_default = model.cli.as_ref().is_some_and(|cli| cli.other_tools.is_none());
            if is_default && matches!(CliTools::of(study, plan, model), Ok(CliTools::Usual(_))) {
                with_usual_tools.push(&model.name);
            }
            clis.extend(InstalledCli::of(model, &arms.redactor).await?);
        }
        let runs = Vec::from_iter(plan.runs().filter(|run| run.repetition == 1 && models.contains(run.model)));
        arms.require_indexed(&runs)?;
        for run in runs {
            arms.of(&run).view.check(run.task, run.arm)?;
            if let Entry::Vacant(new) = previews.entry(key(&run)) {
                let cli = clis.iter().find(|cli| cli.model == run.model.name).map(|cli| cli.version.clone());
                let mut preview = SessionPreview::of_first(arms, &run, cli).await.map_err(|problem| {
                    let (arm, repo) = (&run.arm.name, &run.task.repo().name);
                    let cause = format!("arm `{arm}` does not work on `{repo}`: {}", problem.cause);
                    Problem { cause: arms.redactor.text(&cause), ..problem }
                })?;
                if with_usual_tools.contains(&&run.model.name) && run.task.as_edit().is_none() {
                    preview.digest = Digest::of(&(&preview.digest, CliDeviation::OtherTools));
                }
                new.insert(Arc::new(preview));
            }
            previews[&key(&run)].check_window(arms, &run)?;
        }
        Ok(Self { previews, clis })
    }

    pub(crate) fn preview(&self, run: &Run) -> Arc<SessionPreview> {
        Arc::clone(&self.previews[&key(run)])
    }

    /// Whether the model's CLI is not installed. Its version is then unknown, and so is what a session would see.
    pub fn lacks_cli(&self, model: &Model) -> bool {
        model.cli.is_some() && self.clis.iter().all(|cli| cli.model != model.name)
    }

    /// The prompts and tools, as a seal stores them.
    pub fn prompts(&self) -> Vec<SealedPrompt> {
        let prompt = |(key, preview): (&[String; 3], &Arc<SessionPreview>)| {
            let [model, arm, repo] = key.clone();
            SealedPrompt { model, arm, repo, system: preview.system.clone(), tools: preview.tools.clone() }
        };
        self.previews.iter().map(prompt).collect()
    }
}

pub(crate) fn key(run: &Run) -> [String; 3] {
    let edits = if run.task.as_edit().is_some() { " (editing)" } else { "" };
    [run.model.name.clone(), run.arm.name.clone(), format!("{}{edits}", run.task.repo().name)]
}

impl SessionPreview {
    async fn of_first(arms: &PreparedArms, run: &Run<'_>, cli: Option<String>) -> Result<Self> {
        let Some(edit) = &arms.of(run).edit else { return Self::of(arms, run, cli, None).await };
        let copy = SessionWorkspace::open(arms, run, edit).await?;
        let preview = Self::of(arms, run, cli, Some(&copy.workspace)).await;
        copy.close().await;
        preview
    }

    async fn of(
        arms: &PreparedArms,
        run: &Run<'_>,
        cli: Option<String>,
        workspace: Option<&Arc<Workspace>>,
    ) -> Result<Self> {
        let (prepared, redactor) = (arms.of(run), &arms.redactor);
        let mut arm = arms.spec(run, Vec::new(), Arc::new(NoBudget), workspace)?;
        let mut mounted = Vec::new();
        for config in arms.builtin_server(run, workspace).iter().chain(&prepared.servers.configs) {
            let started = MountedServer::start(config, &arm.launcher).await.and_then(|mounted| {
                run.model.cli.iter().try_for_each(|cli| Cli::check_server(cli.agent, &mounted.server))?;
                add_tools(&mut arm, mounted)
            });
            mounted.push(started.map_err(|problem| match run.arm.servers.get(&config.name) {
                Some(server) if !config.is_builtin => server.place.problem(problem.cause, problem.remedy),
                _ => problem,
            })?);
        }
        let mut system = redactor.text(&arm.system_prompt(mounted.iter().filter_map(|it| it.client.instructions())));
        let mut tools = Vec::from_iter(arm.tools.iter().map(|tool| redactor.spec(tool.spec())));
        context::add_policy_prompt(run.arm.policy(), &mut system, &mut tools);
        let identity = |MountedServer { client, server, .. }: &MountedServer| {
            // Two servers may report the same name, so a plan's server goes by its name in the plan.
            let name = if server.is_builtin { client.name() } else { &server.name };
            (redactor.text(name), redactor.text(client.version()))
        };
        let gvg = env!("CARGO_PKG_VERSION").to_owned();
        let versions = Versions { gvg, servers: mounted.iter().map(identity).collect(), cli };
        let servers = mounted.iter().map(|it| it.server.clone()).collect();
        MountedServer::stop_all(mounted).await;
        prepared.servers.copy.iter().for_each(|copy| copy.take_baseline());
        // Each editing task has a tree of its own, which its setup names by commit.
        let tree = workspace.is_none().then_some(&prepared.view.checkout.tree.digest);
        let digest = Digest::of(&(tree, &system, &tools, &versions));
        Ok(Self { system, tools, versions, digest, servers, instruction_file: arm.instruction_file() })
    }

    /// Checks that the parts of a request that are never cut fit the window. Otherwise every run would fail.
    fn check_window(&self, arms: &PreparedArms, run: &Run) -> Result<()> {
        if run.model.window.is_none() {
            return Ok(());
        }
        let system = self.system.clone() + &self.instruction_file;
        arms.of(run).context.for_agent(run).check(&system, &self.tools, &arms.prompt(run)).map_err(|error| {
            let cause = format!("in arm `{}` and for question `{}`, {error}", run.arm.name, run.task.id());
            run.model.place.problem(cause, "raise `window`, or lower `max_output_tokens`")
        })
    }

    /// The `seen` digest that a new record of `task` with this `setup` would get.
    pub fn seen(&self, setup: &Digest, task: &dyn Task) -> Digest {
        Digest::of(&(setup, &self.digest, block_request(task.kind())))
    }
}

/// Refuses a tool whose name is taken.
fn add_tools(arm: &mut ArmSpec, mounted: MountedServer) -> Result<MountedServer> {
    for tool in &mounted.tools {
        let name = &tool.spec().name;
        let is_the_policys = arm.context.policy == Policy::Layered && name == context::RECALL;
        if is_the_policys || arm.tool_names().any(|other| other == *name) {
            let cause = format!(
                "the arm has a tool `{name}` already, and server `{}` has one of the same name",
                mounted.server.name
            );
            let is_renamed = mounted.server.tools.iter().any(|own| own != name && provider_name(own) == *name);
            let note = if is_renamed { " (providers take only 64 letters, digits, `_` and `-` of a name)" } else { "" };
            let cause = cause + note;
            return Err(Problem::new(cause, "leave one of the two out, with `tools`"));
        }
        arm.tools.push(Arc::clone(tool));
    }
    Ok(mounted)
}
