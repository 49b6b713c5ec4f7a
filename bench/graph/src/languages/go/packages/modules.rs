//! From an import path to a folder, as `go.mod` and `go.work` say.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::languages::Manifest;
use crate::source::paths;

/// A module path, and the folder that holds the module if the repository does.
type Places = FxHashMap<String, Option<String>>;

#[derive(Default)]
pub struct Modules {
    /// By the folder of each `go.mod`: the module itself, its workspace and its replacements.
    views: FxHashMap<String, Places>,
    /// The modules whose path only one `go.mod` claims.
    by_path: Places,
}

impl Modules {
    pub fn new(manifests: &[Manifest]) -> Self {
        let of_kind = |kind| {
            let files = manifests.iter().map(|manifest| (paths::split(&manifest.path), manifest.text.as_str()));
            files.filter(move |((_, name), _)| *name == kind).map(|((folder, _), text)| (folder, text))
        };
        let mut modules = Self::default();
        let mut paths = FxHashMap::default();
        for (folder, text) in of_kind("go.mod") {
            let Some(words) = directives(text, "module").next() else { continue };
            // The standard library's packages are imported without their module's name.
            let path = if words[0] == "std" { "" } else { words[0] };
            paths.insert(folder, path);
            let own = (path.to_owned(), Some(folder.to_owned()));
            modules.views.insert(folder.into(), replacements(folder, text).chain([own.clone()]).collect());
            modules.by_path.entry(own.0).and_modify(|place| *place = None).or_insert(own.1);
        }
        for (folder, text) in of_kind("go.work") {
            let used: Vec<_> = directives(text, "use").filter_map(|words| join(folder, words[0])).collect();
            // The replacements of each module hold for all, those of the workspace overrule them, and so do the modules.
            let mut shared: Places =
                used.iter().filter_map(|used| modules.views.get(used)).flat_map(Places::clone).collect();
            shared.extend(replacements(folder, text));
            shared.extend(used.iter().filter_map(|used| Some((paths.get(&**used)?.to_string(), Some(used.clone())))));
            for used in used {
                modules.views.insert(used, shared.clone());
            }
        }
        modules
    }

    /// Without a `go.mod`, finds the root's import path as the prefix under which most of `folders` are imported.
    pub fn guess_root<'i>(&mut self, imports: impl Iterator<Item = &'i str>, is_package: impl Fn(&str) -> bool) {
        let mut votes: FxHashMap<&str, usize> = FxHashMap::default();
        for import in imports.collect::<FxHashSet<_>>() {
            for (at, _) in import.match_indices('/').filter(|(at, _)| is_package(&import[at + 1..])) {
                *votes.entry(&import[..at]).or_default() += 1;
            }
        }
        // One match may be chance: a folder `errors`, and a library of that name.
        let best = votes.into_iter().filter(|(prefix, count)| *count > 1 && prefix.contains('.'));
        if let Some((prefix, _)) = best.max_by_key(|&(prefix, count)| (count, prefix)) {
            self.views.insert(String::new(), Places::from_iter([(prefix.to_owned(), Some(String::new()))]));
        }
    }

    fn view(&self, folder: &str) -> Option<&Places> {
        paths::outwards(folder).find_map(|folder| self.views.get(folder))
    }

    pub fn contains(&self, folder: &str) -> bool {
        self.view(folder).is_some()
    }

    /// The folders that may hold `import`, as seen from the folder `from`, likeliest first.
    pub fn folders(&self, from: &str, import: &str) -> impl Iterator<Item = String> {
        let view = self.view(from);
        let in_modules = paths::outwards(import).filter_map(move |module| {
            let place = view.and_then(|view| view.get(module)).or_else(|| self.by_path.get(module))?;
            join(place.as_ref()?, &import[module.len()..])
        });
        import.starts_with('.').then(|| join(from, import)).flatten().into_iter().chain(in_modules)
    }
}

/// `None` if the path leaves the repository.
fn join(folder: &str, relative: &str) -> Option<String> {
    Some(paths::join(folder, relative)).filter(|path| paths::below(path, "..").is_none())
}

fn replacements(folder: &str, text: &str) -> impl Iterator<Item = (String, Option<String>)> {
    directives(text, "replace").filter_map(move |words| {
        let target = words.iter().skip_while(|word| **word != "=>").nth(1)?;
        Some((words[0].to_owned(), target.starts_with('.').then(|| join(folder, target)).flatten()))
    })
}

/// The words, at least one, after each `verb`, also where one `verb (` leads a block of lines.
fn directives<'t>(text: &'t str, verb: &str) -> impl Iterator<Item = Vec<&'t str>> {
    let mut block = None;
    text.lines().filter_map(move |line| {
        let line = line.split("//").next().unwrap_or_default().trim();
        if let Some(opened) = line.strip_suffix('(') {
            block = Some(opened.trim());
            return None;
        } else if line == ")" {
            block = None;
        }
        let mut words = line.split_whitespace().map(|word| word.trim_matches(['"', '`']));
        (block.or_else(|| words.next())? == verb).then(|| words.collect::<Vec<_>>()).filter(|words| !words.is_empty())
    })
}
