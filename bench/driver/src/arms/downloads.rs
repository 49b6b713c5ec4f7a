//! What an editing task's servers must download, as `npx` and `uvx` do, although their sandbox has no network.
//!
//! They are run once beforehand with the network, on an empty tree and with no agent. Each session starts from a copy
//! of the home that this leaves. So no code of the repository runs online, and no commit of it can be in that home.

use std::path::Path;
use std::sync::Arc;

use gvg_agent::MountedServer;
use gvg_base::{OrProblem, Result};
use gvg_sandbox::{TREE, Workspace};
use tokio::sync::OnceCell;

use super::servers::ArmServers;
use crate::Redactor;

/// One arm's, on one repository.
#[derive(Clone, Default)]
pub(crate) struct Downloads(Arc<OnceCell<Arc<Workspace>>>);

impl Downloads {
    /// The workspace whose server home holds them. It is isolated like `model`.
    pub async fn get(&self, servers: &ArmServers, model: &Workspace) -> Result<Arc<Workspace>> {
        let download = async || {
            let workspace = model.empty_twin()?;
            for cwd in servers.working_directories() {
                let folder = workspace.tree().path().join(cwd.strip_prefix(TREE).unwrap_or(Path::new("")));
                std::fs::create_dir_all(&folder).or_problem("write", &folder)?;
            }
            let launcher = workspace.launcher().with_helpers(&servers.helpers).with_network();
            // An empty tree may well make them fail, after the download. Any other failure shows again in the preflight.
            let (indexers, own) = (servers.indexers.clone(), launcher.clone());
            drop(tokio::task::spawn_blocking(move || indexers.run(&own, &Redactor::default())).await);
            for config in &servers.configs {
                MountedServer::stop_all(Vec::from_iter(MountedServer::start(config, &launcher).await)).await;
            }
            Ok(Arc::new(workspace))
        };
        self.0.get_or_try_init(download).await.cloned()
    }
}
