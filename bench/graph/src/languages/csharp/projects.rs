//! The projects of a repository: their files, what they refer to, and the symbols that they define.

use rustc_hash::FxHashMap;

use super::extract;
use super::msbuild::{Evaluation, Framework, Manifests, locate};
use crate::languages::Project;
use crate::languages::nominal::facts::Facts;
use crate::languages::nominal::{Element, Unit, Units};
use crate::source::{Language, Name, NameSet, paths};

const TEST_PACKAGES: [&str; 4] = ["Microsoft.NET.Test.Sdk", "MSTest", "TUnit", "xunit.runner.visualstudio"];

pub fn units(project: &Project<Facts>) -> Units {
    let manifests: Manifests = project.manifests.iter().map(|it| (&*it.path, Element::parse(&it.text))).collect();
    let projects = Vec::from_iter(project.manifests.iter().map(|it| &*it.path).filter(|it| it.ends_with(".csproj")));
    // Projects in one folder share their files. The first unit holds the files of no project.
    let (mut by_folder, mut by_name, mut firsts) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
    for &path in &projects {
        let unit = *by_folder.entry(paths::folder_of(path)).or_insert_with(|| {
            firsts.push(path);
            firsts.len()
        });
        by_name.insert(paths::file_name(path).trim_end_matches(".csproj"), unit);
    }
    let mut list = vec![Unit { defines: defines(&Evaluation::default()), ..Unit::default() }];
    for path in firsts {
        let (folder, evaluation) = (paths::folder_of(path), Evaluation::of(&manifests, path));
        let mut unit = Unit {
            // Where projects share a folder, only the first is read.
            is_closed: !evaluation.has_shared_files
                && projects.iter().filter(|it| paths::folder_of(it) == folder).count() == 1,
            is_test: evaluation.property("IsTestProject").eq_ignore_ascii_case("true"),
            defines: defines(&evaluation),
            ..Unit::default()
        };
        let mut usings = String::new();
        for (item, included) in
            evaluation.items.iter().flat_map(|(item, all)| all.split(';').map(move |it| (item, it.trim())))
        {
            match &*item.name {
                "ProjectReference" => {
                    let path = locate(folder, included);
                    let named = || by_name.get(paths::file_name(&path).trim_end_matches(".csproj"));
                    let found = by_folder
                        .get(paths::folder_of(&path))
                        .filter(|_| manifests.contains_key(&*path))
                        .or_else(named);
                    unit.is_closed &= found.is_some();
                    unit.references.extend(found);
                }
                // A sample may use the package that is built beside it.
                "PackageReference" | "Reference" => {
                    unit.references.extend(included.split(',').next().and_then(|name| by_name.get(name)));
                    unit.is_test |= TEST_PACKAGES.contains(&included);
                }
                "Compile" => {
                    unit.is_closed &=
                        paths::below(&locate(folder, included), folder).is_some() && !included.starts_with(['\\', '$'])
                }
                "Using" => usings += &using(item, included),
                _ => {}
            }
        }
        if !usings.is_empty() {
            unit.prelude = Some(extract::extract(path, Language::CSharp.grammar().parse(&usings).root()).1);
        }
        list.push(unit);
    }
    let unit_of = |path| paths::outwards(paths::folder_of(path)).find_map(|it| by_folder.get(it).copied()).unwrap_or(0);
    Units { list, of_file: project.files.iter().map(|file| unit_of(&file.path)).collect() }.with_indirect_references()
}

fn using(item: &Element, target: &str) -> String {
    match (item.attribute("Alias"), item.attribute("Static")) {
        (Some(alias), _) => format!("global using {alias} = {target};\n"),
        (_, Some(is_static)) if is_static.eq_ignore_ascii_case("true") => format!("global using static {target};\n"),
        _ => format!("global using {target};\n"),
    }
}

fn defines(evaluation: &Evaluation) -> NameSet {
    let named = ["TargetFramework", "TargetFrameworkVersion"].map(|name| Framework::parse(evaluation.property(name)));
    let implied = named[0].max(named[1]).symbols();
    let written = evaluation.property("DefineConstants").split([';', ',', ' ', '\n']).map(str::trim);
    written.chain(["DEBUG", "TRACE"]).chain(implied.iter().map(String::as_str)).map(Name::new).collect()
}
