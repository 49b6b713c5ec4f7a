//! As much of MSBuild's evaluation as finds a project's properties and items.

use gvg_base::re;
use rustc_hash::FxHashMap;

use crate::languages::nominal::Element;
use crate::source::paths;

/// Imports may go round in a circle.
const MAX_IMPORTS: usize = 64;
/// A property that holds itself twice doubles each time.
const MAX_VALUE_BYTES: usize = 16 << 10;

/// Every manifest, by its path.
pub type Manifests<'m> = FxHashMap<&'m str, Element>;

#[derive(Default)]
pub struct Evaluation<'m> {
    /// By their names in lower case.
    properties: FxHashMap<String, String>,
    /// Each with what it includes.
    pub items: Vec<(&'m Element, String)>,
    /// It takes in the files of a shared project.
    pub has_shared_files: bool,
    imports: usize,
}

impl<'m> Evaluation<'m> {
    /// For a debug build of the project at `path`, for its newest target framework.
    pub fn of(manifests: &'m Manifests<'m>, path: &str) -> Self {
        let first = Self::run(manifests, path, "");
        let listed = [first.property("TargetFrameworks"), first.property("TargetFramework")].join(";");
        let newest = listed.split(';').map(str::trim).max_by_key(|name| Framework::parse(name)).unwrap_or_default();
        Self::run(manifests, path, newest)
    }

    fn run(manifests: &'m Manifests<'m>, path: &str, framework: &str) -> Self {
        let name = paths::file_name(path).trim_end_matches(".csproj");
        let given = [("configuration", "Debug"), ("targetframework", framework), ("msbuildprojectname", name)];
        let properties = given.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        let mut evaluation = Self { properties, ..Self::default() };
        let folder = paths::folder_of(path);
        let [props, targets] =
            ["Directory.Build.props", "Directory.Build.targets"].map(|it| above(manifests, folder, it));
        for file in [props, Some(path.into()), targets].into_iter().flatten() {
            evaluation.read_file(manifests, &file);
        }
        evaluation.properties.extend((!framework.is_empty()).then(|| ("targetframework".into(), framework.into())));
        evaluation
    }

    pub fn property(&self, name: &str) -> &str {
        self.properties.get(&name.to_lowercase()).map_or("", String::as_str)
    }

    fn read_file(&mut self, manifests: &'m Manifests<'m>, path: &str) {
        self.imports += 1;
        if let Some(root) = manifests.get(path).filter(|_| self.imports <= MAX_IMPORTS) {
            self.read(manifests, paths::folder_of(path), root);
        }
    }

    fn read(&mut self, manifests: &'m Manifests<'m>, folder: &str, parent: &'m Element) {
        for element in &parent.children {
            self.properties.insert("msbuildthisfiledirectory".into(), format!("/{folder}/"));
            if !self.applies(element) {
                continue;
            }
            match (&*parent.name, &*element.name) {
                ("PropertyGroup", name) => _ = self.properties.insert(name.to_lowercase(), self.expand(&element.text)),
                ("ItemGroup", _) => {
                    self.items.extend(element.attribute("Include").map(|it| (element, self.expand(it))))
                }
                (_, "Import") => {
                    let written = element.attribute("Project").unwrap_or_default();
                    self.has_shared_files |= written.ends_with(".projitems");
                    let file = match re!(r"Above\(.*?([\w.]+\.(?:props|targets))").captures(written) {
                        Some(found) if !folder.is_empty() => above(manifests, paths::folder_of(folder), &found[1]),
                        Some(_) => None,
                        None => Some(locate(folder, &self.expand(written))),
                    };
                    file.into_iter().for_each(|file| self.read_file(manifests, &file));
                }
                (_, "PropertyGroup" | "ItemGroup" | "ImportGroup" | "Choose") => self.read(manifests, folder, element),
                (_, "When" | "Otherwise") => return self.read(manifests, folder, element),
                _ => {}
            }
        }
    }

    fn expand(&self, text: &str) -> String {
        let mut length = text.len();
        let value = |found: &regex::Captures| {
            length += self.property(&found[1]).len();
            if length > MAX_VALUE_BYTES { "" } else { self.property(&found[1]) }
        };
        re!(r"\$\((\w+)\)").replace_all(text, value).into_owned()
    }

    /// Brackets are not heeded, and what is not understood does not hold.
    fn applies(&self, element: &Element) -> bool {
        let Some(condition) = element.attribute("Condition").filter(|it| !it.is_empty()) else { return true };
        let condition = self.expand(condition);
        let plain = |side: &str| side.trim_matches([' ', '\'', '(', ')']).to_lowercase();
        let framework = self.property("TargetFramework");
        let holds = |term: &str| {
            let is_negated = term.trim_start_matches([' ', '(']).starts_with('!');
            if let Some(found) = re!(r"IsTargetFrameworkCompatible\([^,]*,\s*'?([\w.]+)").captures(term) {
                let (own, needed) = (Framework::parse(framework), Framework::parse(&found[1]));
                let is_compatible = own >= needed && (own.family == needed.family || needed.family == Family::Standard);
                is_compatible != (is_negated || term.contains("false") || term.contains("!="))
            } else if let Some(found) = re!(r"\$\(TargetFramework\.(?:StartsWith|Contains)\('([^']*)").captures(term) {
                framework.contains(&found[1]) != is_negated
            } else if let Some((left, right)) = term.split_once("==") {
                plain(left) == plain(right)
            } else if let Some((left, right)) = term.split_once("!=") {
                plain(left) != plain(right)
            } else {
                (plain(term) == "true" || plain(term).contains("exists")) != is_negated
            }
        };
        re!(r"(?i)\sor\s").split(&condition).any(|all| re!(r"(?i)\sand\s").split(all).all(holds))
    }
}

/// A path that a manifest in `folder` gives. One that starts with a slash starts at the repository.
pub fn locate(folder: &str, written: &str) -> String {
    paths::join(if written.starts_with('/') { "" } else { folder }, written)
}

fn above(manifests: &Manifests, folder: &str, name: &str) -> Option<String> {
    paths::outwards(folder).map(|folder| paths::join(folder, name)).find(|path| manifests.contains_key(&**path))
}

/// Ordered from the oldest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Framework {
    family: Family,
    version: [u32; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Unknown,
    Windows,
    Standard,
    Core,
}

impl Framework {
    /// From a name such as `net8.0-windows`, `netstandard2.0`, `net472` or `v4.8`.
    pub fn parse(name: &str) -> Self {
        let Some(found) = re!(r"^(net[a-z]*|v)(\d[\d.]*)").captures(name) else {
            return Self { family: Family::Unknown, version: [0; 3] };
        };
        let is_dotted = found[2].contains('.');
        let family = match &found[1] {
            "netstandard" => Family::Standard,
            "netcoreapp" | "net" if is_dotted => Family::Core,
            _ => Family::Windows,
        };
        let parts = found[2].split(if is_dotted { "." } else { "" });
        let mut numbers = parts.filter_map(|part| part.parse().ok());
        Self { family, version: std::array::from_fn(|_| numbers.next().unwrap_or(0)) }
    }

    /// What the SDK defines for it. An unknown framework is taken for a recent one.
    pub fn symbols(self) -> Vec<String> {
        let core =
            ["NETCOREAPP1_0", "NETCOREAPP1_1", "NETCOREAPP2_0", "NETCOREAPP2_1", "NETCOREAPP2_2", "NETCOREAPP3_0"];
        let (family, all): (_, Vec<String>) = match self.family {
            Family::Unknown => return Self::parse("net10.0").symbols(),
            Family::Windows => {
                let versions = "20 30 35 40 45 451 452 46 461 462 47 471 472 48 481".split(' ');
                ("NETFRAMEWORK", versions.map(|it| format!("NET{it}")).collect())
            }
            Family::Standard => {
                let versions = "1_0 1_1 1_2 1_3 1_4 1_5 1_6 2_0 2_1".split(' ');
                ("NETSTANDARD", versions.map(|it| format!("NETSTANDARD{it}")).collect())
            }
            Family::Core => {
                let recent = (5..=self.version[0].min(99)).map(|major| format!("NET{major}_0"));
                ("NETCOREAPP", core.into_iter().chain(["NETCOREAPP3_1"]).map(String::from).chain(recent).collect())
            }
        };
        let version = |symbol: &str| Self::parse(&symbol.to_lowercase().replace('_', ".")).version;
        let reached = Vec::from_iter(all.into_iter().filter(|symbol| version(symbol) <= self.version));
        let is_unified = self.family == Family::Core && self.version[0] >= 5;
        let plain =
            [family].into_iter().chain(is_unified.then_some("NET")).map(String::from).chain(reached.last().cloned());
        plain.chain(reached.iter().map(|symbol| format!("{symbol}_OR_GREATER"))).collect()
    }
}
