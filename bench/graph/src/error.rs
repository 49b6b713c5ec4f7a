//! Why there is no graph. Trouble with a single file is no error, but a [`crate::Gap`].

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the repository {}: {cause}; give a folder that exists and that you may read", path.display())]
    Repository { path: PathBuf, cause: io::Error },

    #[error(
        "cannot keep an index in {}: {cause}; make room there, or set GVG_CACHE_DIR to a folder that you may write to",
        path.display()
    )]
    Cache { path: PathBuf, cause: io::Error },

    #[error("cannot start the indexing threads: {0}; raise the memory limit, or set RAYON_NUM_THREADS lower")]
    Threads(#[from] rayon::ThreadPoolBuildError),

    #[error("resolving {0} calls failed, which is a bug in gvg; please report it")]
    Resolver(&'static str),
}
