//! Maven's and Gradle's modules, and their source sets.
//!
//! A build script may do anything, so what a module is seen to depend on only decides between classes of one name.

use gvg_base::re;
use rustc_hash::FxHashMap;

use crate::languages::nominal::facts::Facts;
use crate::languages::nominal::{Element, Unit, Units};
use crate::languages::{Manifest, Project};
use crate::source::paths;

pub fn is_manifest(path: &str) -> bool {
    paths::file_name(path) == "pom.xml" || paths::ends_with_any(path, &[".gradle", ".gradle.kts"])
}

#[derive(Default)]
struct Module {
    /// An artifact's id, or else the name of the folder.
    name: Option<String>,
    dependencies: Vec<String>,
    test_roots: Vec<String>,
}

impl Module {
    fn read(&mut self, Manifest { path, text }: &Manifest) {
        if !path.ends_with(".xml") {
            let projects = re!(r#"project\(\s*(?:path\s*[:=]\s*)?["']([^"']+)["']"#).captures_iter(text);
            self.dependencies.extend(projects.filter_map(|found| found[1].rsplit(':').next().map(String::from)));
            return;
        }
        let pom = Element::parse(text);

        self.name = artifact(&pom);
        self.dependencies.extend(pom.all("dependencies").flat_map(|it| it.all("dependency")).filter_map(artifact));
        for root in pom.all("build").flat_map(|build| build.all("testSourceDirectory")) {
            let relative = re!(r"^\$\{(project\.)?basedir\}/").replace(&root.text, "");
            self.test_roots.push(paths::join(paths::folder_of(path), &relative));
        }
    }
}

fn artifact(element: &Element) -> Option<String> {
    element.all("artifactId").next().map(|id| id.text.clone())
}

pub fn units(project: &Project<Facts>) -> Units {
    let mut modules: FxHashMap<&str, Module> = FxHashMap::default();
    for manifest in &project.manifests {
        modules.entry(paths::folder_of(&manifest.path)).or_default().read(manifest);
    }
    // Each unit is a module's folder, and whether it is that module's tests.
    let (mut units, mut positions) = (Units::default(), FxHashMap::default());
    let mut keys = Vec::new();
    for file in &project.files {
        // A root script may define modules that have none of their own.
        let conventional = file.path.rsplit_once("/src/").map(|(folder, _)| folder);
        let mut folders = paths::outwards(paths::folder_of(&file.path));
        let folder = folders.find(|it| modules.contains_key(it) || Some(*it) == conventional).unwrap_or_default();
        let mut roots = modules.get(folder).into_iter().flat_map(|module| &module.test_roots);
        let is_declared_test = roots.any(|root| paths::below(&file.path, root).is_some());
        let source_set = paths::below(&file.path, folder).and_then(|rest| rest.strip_prefix("src/")?.split('/').next());
        let is_test = is_declared_test || (file.outline.is_test && source_set.is_some_and(|set| set != "main"));
        units.of_file.push(*positions.entry((folder, is_test)).or_insert_with(|| {
            keys.push((folder, is_test));
            keys.len() - 1
        }));
    }
    let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, (folder, _)) in keys.iter().enumerate().filter(|(_, (_, is_test))| !is_test) {
        let name = modules.get(folder).and_then(|module| module.name.as_deref());
        by_name.entry(name.unwrap_or(paths::file_name(folder))).or_default().push(at);
    }
    for &(folder, is_test) in &keys {
        let dependencies = modules.get(folder).into_iter().flat_map(|module| &module.dependencies);
        let others = dependencies.filter_map(|name| by_name.get(name.as_str())).flatten();
        let references = others.chain(positions.get(&(folder, false))).copied().collect();
        units.list.push(Unit { references, is_test, ..Unit::default() });
    }
    units.with_indirect_references()
}
