//! Fills in one server's settings. Each value that comes from the environment is a secret from then on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gvg_base::Result;
use gvg_sandbox::Repo;
use gvg_study::{EnvFile, McpServer, Template};

use crate::Redactor;

/// The files that an interpreter only reads.
const SCRIPTS: [&str; 9] = ["cjs", "dll", "jar", "js", "mjs", "py", "rb", "sh", "ts"];

/// A repository, and the places where it lies.
#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    pub repo: &'a Repo,
    /// The user's own checkout, if the repository is a folder of this machine.
    pub original: Option<&'a Path>,
    /// The pinned files, of which `tree` is a copy.
    pub pinned: &'a Path,
    /// Where a server finds the repository.
    pub tree: &'a Path,
}

pub(super) struct Variables<'a> {
    name: &'a str,
    server: &'a McpServer,
    places: Places<'a>,
    redactor: &'a mut Redactor,
}

impl<'a> Variables<'a> {
    pub fn new(name: &'a str, server: &'a McpServer, places: Places<'a>, redactor: &'a mut Redactor) -> Self {
        for secret in server.launch.values_to_hide() {
            redactor.hide_secret(&secret);
        }
        Self { name, server, places, redactor }
    }

    /// A user's configuration names their own checkout, in which nothing may be written. So that becomes the copy.
    pub fn text(&mut self, template: &Template) -> Result<String> {
        let text = self.fill(template, self.places.tree)?;
        let Some(original) = self.places.original.filter(|_| self.server.is_imported()) else { return Ok(text) };
        // A study may lie in the repository that it measures, and no copy has the study's files.
        let plan_folder = &self.server.plan_folder;
        let is_the_studys = plan_folder.starts_with(original) && text.contains(&*plan_folder.to_string_lossy());
        Ok(if is_the_studys { text } else { Redactor::replace_path(&text, original, self.places.tree) })
    }

    fn fill(&mut self, template: &Template, tree: &Path) -> Result<String> {
        let lookup = |variable: &str| match variable {
            "GVG_REPO" => Some(tree.display().to_string()),
            "GVG_REPO_NAME" => Some(self.places.repo.name.clone()),
            "GVG_PLAN_DIR" => Some(self.server.plan_folder.display().to_string()),
            _ => {
                let value = std::env::var(variable).ok().filter(|value| !value.trim().is_empty())?;
                self.redactor.hide_secret(&value);
                Some(value)
            }
        };
        template.fill(lookup).map_err(|variable| {
            let cause = format!("server `{}` needs {variable}, which is not set", self.name);
            self.server.place.problem(cause, format!("export {variable}"))
        })
    }

    pub fn table(&mut self, templates: &BTreeMap<String, Template>) -> Result<BTreeMap<String, String>> {
        templates.iter().map(|(name, template)| Ok((name.clone(), self.text(template)?))).collect()
    }

    /// The variables of the server's `env_file` and `env`. Git ignores such a file, so it is read where the user has it.
    pub fn environment(&mut self) -> Result<BTreeMap<String, String>> {
        let (launch, project) = (&self.server.launch, self.project());
        let mut env = BTreeMap::new();
        if let Some(path) = &launch.env_file {
            let path = project.join(self.fill(path, project)?);
            let file = EnvFile::read(&path).map_err(|error| {
                let cause = format!("server `{}` needs its `envFile` {}: {error}", self.name, path.display());
                self.server.place.problem(self.redactor.text(&cause), "create that file")
            })?;
            file.values_to_hide().iter().for_each(|secret| self.redactor.hide_secret(secret));
            env = file.0;
        }
        env.extend(self.table(&launch.env)?);
        Ok(env)
    }

    pub fn working_directory(&mut self) -> Result<PathBuf> {
        let Some(cwd) = &self.server.launch.cwd else { return Ok(self.places.tree.to_owned()) };
        let cwd = PathBuf::from_iter(self.places.tree.join(self.text(cwd)?).components());
        if cwd.strip_prefix(self.places.tree).map_or(cwd.is_dir(), |inner| self.places.pinned.join(inner).is_dir()) {
            return Ok(cwd);
        }
        let cause = format!("the `cwd` of server `{}` is not a folder", self.name);
        Err(self
            .server
            .place
            .problem(cause, "a relative `cwd` starts at the repository's root, and only committed folders exist there"))
    }

    /// A bare name is looked for in `PATH`, and a path starts at `folder`. Editors start it at the project.
    pub fn program(&mut self, template: &Template, folder: &Path, cwd: &Path) -> Result<PathBuf> {
        let program = self.text(template)?;
        if !program.contains('/') {
            return Ok(program.into());
        }
        let path =
            if self.server.is_imported() && !folder.join(&program).exists() { cwd } else { folder }.join(program);
        Ok(self.uncommitted(&path).unwrap_or(path))
    }

    pub fn arguments(&mut self, templates: &[Template], cwd: &Path) -> Result<Vec<String>> {
        let argument = |template| {
            let text = self.text(template)?;
            let is_script = text.rsplit_once('.').is_some_and(|(_, extension)| SCRIPTS.contains(&extension));
            let script = is_script.then(|| self.uncommitted(&cwd.join(&text))).flatten();
            Ok(script.map_or(text, |script| script.display().to_string()))
        };
        templates.iter().map(argument).collect()
    }

    /// The user's own file for a `path` that the copy lacks, such as a server that is built or installed in the project.
    fn uncommitted(&self, path: &Path) -> Option<PathBuf> {
        let inner = path.strip_prefix(self.places.tree).ok().filter(|_| self.server.is_imported())?;
        Some(self.project().join(inner)).filter(|own| own.is_file() && !self.places.pinned.join(inner).exists())
    }

    /// The folder that the user's client has open. Its configuration lies there, or in a folder such as `.vscode`.
    fn project(&self) -> &'a Path {
        let folder = &*self.server.folder;
        let is_hidden = folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        self.places.original.or(folder.parent().filter(|_| is_hidden)).unwrap_or(folder)
    }
}
