//! The host's own programs in a workspace: an arm's servers, and an agent CLI.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::registries::Registries;
use super::{Ports, Site, Workspace};
use crate::isolation::init::SOCKETS;
use crate::isolation::{Confined, Installed, Mount};
use crate::{Command, Job, Launcher, Options, SERVER_HOME, TREE};

/// Holds single programs of the host. It comes last in `PATH`, so that an image's own are preferred.
const PROGRAMS: &str = "/gvg/bin";

const CERTIFICATES: &str = "/gvg/certificates.pem";
/// With these, `npx` and `uvx` run what they have downloaded before, and do not ask for a newer version.
const OFFLINE: [&str; 2] = ["NPM_CONFIG_OFFLINE", "UV_OFFLINE"];

/// An agent CLI, and what it needs besides its installation. The job's `tree` is not used.
pub struct AgentJob<'a> {
    pub job: Job,
    /// Programs that it looks for in `PATH`.
    pub helpers: Vec<PathBuf>,
    /// Each is shown at its own path.
    pub read_only: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// All that it can reach. With `None` it has the host's network.
    pub ports: Option<&'a Ports>,
}

impl Workspace {
    /// Starts servers and their indexing commands in the tree, with a home of their own and no network.
    pub fn launcher(&self) -> Launcher {
        Launcher::inside(Arc::clone(&self.site))
    }

    pub fn open_ports(&self, numbers: &[u16]) -> io::Result<Ports> {
        Ports::open(numbers, &self.site.folder.path)
    }

    /// The agent's shell finds the same toolchain and home as a [`crate::Script`].
    pub fn agent_command(&self, agent: &AgentJob, options: Options) -> io::Result<Command> {
        let mut confined = self.site.confined_with_toolchain(agent.ports.is_none());
        let folders = self.site.add_job(&agent.job, &mut confined)?;
        confined.path[1].extend(folders);
        for helper in agent.helpers.iter().filter_map(|name| crate::locate(name)) {
            confined.mounts.push(single_program(&helper)?);
        }
        confined.mounts.extend(agent.read_only.iter().filter_map(|path| Mount::at_own_path(path)));
        confined.mounts.extend(agent.writable.iter().map(|path| Mount::writable(path, path)));
        // Copilot CLI does not start without certificates, which a small image lacks.
        if let Some(bundle) = certificates().filter(|_| self.site.isolation.settings.image.is_some()) {
            confined.mounts.push(Mount::read_only(&bundle, CERTIFICATES));
            confined.env.entry("SSL_CERT_FILE".to_owned()).or_insert_with(|| CERTIFICATES.to_owned());
        }
        if let Some(ports) = agent.ports {
            confined.mounts.push(Mount::read_only(ports.sockets.path(), SOCKETS));
            confined.ports.clone_from(&ports.numbers);
        }
        self.site.isolation.command(confined, options)
    }
}

impl Site {
    pub(crate) fn server_command(&self, job: &Job, launcher: &Launcher, options: Options) -> io::Result<Command> {
        let mut confined = self.confined(SERVER_HOME, launcher.has_network);
        if launcher.has_network {
            Registries::without_secrets().add_to(&mut confined);
        } else {
            confined.env.extend(OFFLINE.map(|name| (name.to_owned(), "true".to_owned())));
        }
        confined.path[0] = self.add_job(job, &mut confined)?;
        launcher.helpers.iter().try_for_each(|helper| self.add_helper(helper, &mut confined))?;
        if job.tree != Path::new(TREE) && job.tree.starts_with(TREE) {
            let change_folder = ["/bin/sh", "-c", r#"cd "$0" && exec "$@""#].map(OsString::from);
            confined.words.splice(..0, change_folder.into_iter().chain([job.tree.clone().into()]));
        }
        confined.path[0].extend(self.isolation.settings.path.clone());
        let scripts = job.args.iter().map(Path::new).filter(|path| path.is_absolute() && path.is_file());
        let shown = scripts.filter_map(|script| Installed::choices_for_script(script).find(|path| self.may_show(path)));
        confined.mounts.extend(shown.filter_map(Mount::at_own_path));
        self.isolation.command(confined, options)
    }

    /// Adds the program, its installation and its variables. Returns the installation's folders of programs.
    fn add_job(&self, job: &Job, confined: &mut Confined) -> io::Result<Vec<PathBuf>> {
        let variables = job.env.iter().filter(|(name, _)| !["HOME", "PATH", "TMPDIR"].contains(&name.as_str()));
        confined.env.extend(variables.map(|(name, value)| (name.clone(), value.clone())));
        confined.path[1].push(PROGRAMS.into());
        // The tree, its environment or the image may have what the host lacks.
        let installed = if job.program.starts_with(TREE) { None } else { Installed::find(&job.program) };
        let Some(Installed { mut executable, arguments, mut paths }) = installed else {
            confined.words =
                [job.program.clone().into()].into_iter().chain(job.args.iter().map(OsString::from)).collect();
            return Ok(Vec::new());
        };
        paths.retain(|path| self.may_show(path));
        let is_shown =
            |file: &Path| paths.iter().chain(&self.isolation.sandbox.system()).any(|it| file.starts_with(it));
        let script = arguments.last().map(Path::new).filter(|script| !is_shown(script));
        confined.mounts.extend(paths.iter().map(PathBuf::as_path).chain(script).filter_map(Mount::at_own_path));
        if !is_shown(&executable) {
            confined.mounts.push(single_program(&executable)?);
            executable = executable.file_name().unwrap_or_default().into();
        }
        confined.words =
            [executable.into()].into_iter().chain(arguments).chain(job.args.iter().map(OsString::from)).collect();
        Ok(paths.iter().map(|path| path.join("bin")).filter(|bin| bin.is_dir()).collect())
    }

    /// Puts a program of the host, if it is installed, at the end of `PATH`.
    fn add_helper(&self, name: &Path, confined: &mut Confined) -> io::Result<()> {
        let Some(file) = crate::locate(name) else { return Ok(()) };
        let folders =
            Vec::from_iter(crate::installation(name).into_iter().filter(|it| it.is_dir() && self.may_show(it)));
        let is_shown = folders.iter().chain(&self.isolation.sandbox.system()).any(|folder| file.starts_with(folder));
        confined.mounts.extend(folders.iter().filter_map(|folder| Mount::at_own_path(folder)));
        match file.parent().filter(|_| is_shown) {
            Some(folder) => confined.path[1].push(folder.to_owned()),
            None => confined.mounts.push(single_program(&file)?),
        }
        Ok(())
    }

    fn may_show(&self, path: &Path) -> bool {
        self.isolation.hidden.objection(path).is_none()
    }
}

/// The host's bundle of trusted certificates.
fn certificates() -> Option<PathBuf> {
    let usual = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
    let named = std::env::var_os("SSL_CERT_FILE").map(PathBuf::from);
    named.into_iter().chain(usual.map(PathBuf::from)).find_map(|path| path.canonicalize().ok())
}

fn single_program(file: &Path) -> io::Result<Mount> {
    Ok(Mount::read_only(&file.canonicalize()?, Path::new(PROGRAMS).join(file.file_name().unwrap_or_default())))
}
