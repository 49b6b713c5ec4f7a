//! One session's private copy of a task's tree, with its arm's indexes built there.

use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use gvg_base::Result;
use gvg_sandbox::Workspace;
use gvg_study::Run;

use super::{PreparedEdit, blocking};
use crate::PreparedArms;

/// Dropping it blocks while the files are removed.
pub(crate) struct SessionWorkspace {
    pub workspace: Arc<Workspace>,
    /// How long the indexing commands of the plan's servers took.
    pub index_time: Option<Duration>,
}

impl SessionWorkspace {
    pub async fn open(arms: &PreparedArms, run: &Run<'_>, edit: &PreparedEdit) -> Result<Self> {
        let prepared = arms.of(run);
        let (task, start) = (Arc::clone(&edit.task), prepared.view.checkout.path.clone());
        let (indexers, redactor) = (prepared.servers.indexers.clone(), arms.redactor.clone());
        let indexes = run.arm.needs_index().then(|| arms.cache.indexes());
        let tree = start.clone();
        let workspace = Arc::new(blocking(move || task.workspace(&tree)).await?);
        let downloads = OptionFuture::from(prepared.downloads.as_ref().map(|it| it.get(&prepared.servers, &workspace)));
        let (downloaded, launcher) = (downloads.await.transpose()?, prepared.launcher_in(&workspace));
        blocking(move || {
            downloaded.iter().try_for_each(|downloaded| workspace.copy_server_home(downloaded))?;
            let index_time = indexers.run(&launcher, &redactor)?;
            if index_time.is_some() {
                workspace.ignore_additions()?;
            }
            if let Some(indexes) = indexes {
                // The session then finds its index ready, as it does for a question.
                let index = gvg_tools::graph::index_of_copy(workspace.tree().path(), &start, &indexes);
                index.and_then(|index| index.graph()).map_err(crate::arms::cannot_index)?;
            }
            Ok(Self { workspace, index_time })
        })
        .await
    }

    pub async fn close(self) {
        blocking(move || drop(self)).await;
    }
}
