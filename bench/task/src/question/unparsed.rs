//! The files that grep shows and no parser of ours reads. A key may lack what they hold.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{fs, io};

use gvg_base::re;
use gvg_graph::{Graph, Reason};
use gvg_lang::{Language, paths};

pub struct Unparsed {
    pub path: String,
    pub kind: FileKind,
    /// `path` may have lost bytes that are not UTF-8.
    location: PathBuf,
}

/// Only prose and settings are known by their names, so what nobody thought of counts as code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// Nothing in it runs, not even its examples.
    Prose,
    /// Settings, data and shell scripts. They may name code or embed a little of it, but nothing imports them.
    Settings,
    Code,
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        let name = paths::file_name(path);
        let prose = re!(concat!(
            r"(?i)\.(md|markdown|rst|adoc|asciidoc|txt)$",
            r"|^(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|news)(-[a-z]+)?$"
        ));
        let settings = re!(concat!(
            r"(?i)\.(json[c5l]?|ndjson|ya?ml|toml|ini|cfg|conf|properties|env|lock|xml|[ct]sv|log|svg|s?css|tf|tfvars",
            r"|[cf]sproj|slnx?|props|targets|resx|ruleset",
            r"|sh|bash|zsh|fish|ps1|bat|mk)$|^\.[\w-]+$|^\.env\.|^(Dockerfile|Containerfile|Makefile|justfile|Procfile)\b"
        ));
        if prose.is_match(name) {
            Self::Prose
        } else if settings.is_match(name) || Language::all().any(|it| it.files.settings.contains(&name)) {
            Self::Settings
        } else {
            Self::Code
        }
    }
}

impl Unparsed {
    /// Every file but for the graph's source files, prose and other people's code, by path. Like grep, it follows no link.
    pub fn all(graph: &Graph) -> Vec<Self> {
        let vendored = graph.gaps().iter().filter(|gap| gap.reason == Reason::ThirdParty);
        let vendored: HashSet<_> = vendored.map(|gap| graph.root().join(&gap.path)).collect();
        let (mut folders, mut files) = (vec![graph.root().to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let location = entry.path();
                match entry.file_type() {
                    _ if entry.file_name() == ".git" || vendored.contains(&location) => {}
                    Ok(kind) if kind.is_dir() => folders.push(location),
                    Ok(kind) if kind.is_file() => files.push(Self::at(graph, location)),
                    _ => {}
                }
            }
        }
        // The graph also reads components, notebooks and scripts. No second reading confirms what it finds there.
        let is_parsed = |path: &str| graph.file(path).is_some() && Language::of(path).is_some();
        files.retain(|file| file.kind != FileKind::Prose && !is_parsed(&file.path));
        files.sort_by(|a, b| a.location.cmp(&b.location));
        files
    }

    pub fn at(graph: &Graph, location: PathBuf) -> Self {
        let path = location.strip_prefix(graph.root()).unwrap_or(&location).to_string_lossy().into_owned();
        Self { kind: FileKind::of(&path), path, location }
    }

    /// The language that its name suggests, in any case of letters.
    pub fn language(&self) -> Option<Language> {
        Language::of(&self.path.to_ascii_lowercase())
    }

    /// Gives `visit` each line with its number. A file ends where it turns out to be binary, unless it is named as source.
    pub fn each_line(&self, mut visit: impl FnMut(u32, &str)) -> io::Result<()> {
        let is_source = self.language().is_some();
        for (number, line) in (1..=u32::MAX).zip(gvg_base::text::lines(&self.location)?) {
            let line = line?;
            if !is_source && line.contains('\0') {
                break;
            }
            // In a notebook, a name may follow an escaped line break or tab.
            let is_escaped = line.contains('\\');
            visit(number, &if is_escaped { line.replace("\\n", "  ").replace("\\t", "  ") } else { line });
        }
        Ok(())
    }

    /// Whether `line` of this file may be code. In settings, that is an embedded script's definition or its read of a
    /// variable.
    pub fn is_code(&self, line: &str) -> bool {
        let embedded =
            re!(r"\b(def|function) \w+\(|[gG]etenv|LookupEnv|\benviron\b|\b(process|meta|Deno)\.env\b|\benv::var");
        self.kind == FileKind::Code || embedded.is_match(line)
    }
}
