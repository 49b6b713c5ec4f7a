//! The user's settings for package registries, which a set-up command may use. They can hold passwords, so they are
//! taken out of the workspace again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use toml::Table;

use super::Folder;
use crate::isolation::{Confined, Mount};

/// Below the user's home.
const FILES: [&str; 13] = [
    ".cargo/credentials.toml",
    ".condarc",
    ".config/pip/pip.conf",
    ".config/pnpm/rc",
    ".config/uv/uv.toml",
    ".gradle/gradle.properties",
    ".m2/settings.xml",
    ".netrc",
    ".npmrc",
    ".nuget/NuGet/NuGet.Config",
    ".pip/pip.conf",
    ".yarnrc",
    ".yarnrc.yml",
];
const SYSTEM_FILES: [&str; 4] = ["/etc/npmrc", "/etc/pip.conf", "/etc/uv/uv.toml", "/etc/xdg/pip/pip.conf"];
const CARGO_CONFIG: &str = ".cargo/config.toml";
/// The tables of cargo's configuration that are about registries. The others name the host's tools and folders.
const CARGO_TABLES: [&str; 5] = ["http", "net", "registries", "registry", "source"];
/// What `go env -w` writes.
const GO_VARIABLES: &str = ".config/go/env";
/// Logs that may quote a password.
const LOGS: &str = ".npm/_logs";
/// The starts of the variables' names, in any case.
const VARIABLES: &str = "ALL_PROXY HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_ CURL_CA_BUNDLE REQUESTS_CA_BUNDLE \
    NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_CERT PIP_CLIENT_CERT \
    PIP_PROXY PIP_CONFIG_FILE PIP_FIND_LINKS PIP_NO_INDEX UV_INDEX UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_INSECURE_HOST \
    UV_NATIVE_TLS POETRY_HTTP_BASIC_ NPM_CONFIG_REGISTRY NPM_CONFIG_@ NPM_CONFIG_// NPM_CONFIG__AUTH NPM_CONFIG_CAFILE \
    NPM_CONFIG_STRICT_SSL NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_USERCONFIG YARN_REGISTRY YARN_NPM_ \
    COREPACK_NPM_ GOPROXY GOSUMDB GOPRIVATE GONOPROXY GONOSUMDB GOINSECURE CARGO_REGISTRIES_ CARGO_HTTP_ CARGO_NET_";

const NPM_REGISTRY: &str = "NPM_CONFIG_REGISTRY";
/// Those of the variables that hold an address or a certificate, and no login.
const PUBLIC_VARIABLES: &str = "ALL_PROXY HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE \
    REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_INDEX_URL PIP_CERT UV_INDEX_URL UV_DEFAULT_INDEX \
    UV_NATIVE_TLS NPM_CONFIG_REGISTRY NPM_CONFIG_CAFILE GOPROXY";

pub(super) struct Registries {
    /// By their paths below the home folder.
    files: BTreeMap<&'static str, Vec<u8>>,
    cargo: Table,
    variables: BTreeMap<String, String>,
}

/// The user's proxies, certificates and registries, for a server that is downloaded as it starts. A model can drive a
/// server, so none of them holds a password.
pub fn registry_variables() -> BTreeMap<String, String> {
    Registries::without_secrets().variables
}

impl Registries {
    pub fn without_secrets() -> Self {
        Self::public_part(Self::of_user())
    }

    fn public_part(Self { files, mut variables, .. }: Self) -> Self {
        let npmrc = String::from_utf8_lossy(files.get(".npmrc").map_or(&[], Vec::as_slice));
        let registry = npmrc.lines().filter_map(|line| line.split_once('=')).rfind(|(key, _)| key.trim() == "registry");
        if !variables.keys().any(|name| name.eq_ignore_ascii_case(NPM_REGISTRY)) {
            variables.extend(registry.map(|(_, url)| (NPM_REGISTRY.to_owned(), url.trim().to_owned())));
        }
        let is_public =
            |name: &str| PUBLIC_VARIABLES.split_whitespace().any(|public| name.eq_ignore_ascii_case(public));
        variables.retain(|name, value| is_public(name) && !value.contains('@'));
        Self { files: BTreeMap::new(), cargo: Table::new(), variables }
    }

    pub fn of_user() -> Self {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::of(&std::env::home_dir().unwrap_or_else(|| "/".into()), variables.collect())
    }

    fn of(home: &Path, mut variables: BTreeMap<String, String>) -> Self {
        let files = BTreeMap::from_iter(FILES.into_iter().filter_map(|it| Some((it, fs::read(home.join(it)).ok()?))));
        let cargo_home = variables.get("CARGO_HOME").map_or_else(|| home.join(".cargo"), PathBuf::from);
        let cargo = ["config.toml", "config"].iter().find_map(|name| fs::read_to_string(cargo_home.join(name)).ok());
        let mut cargo: Table = cargo.and_then(|text| text.parse().ok()).unwrap_or_default();
        cargo.retain(|table, _| CARGO_TABLES.contains(&table));
        let of_go = fs::read_to_string(home.join(GO_VARIABLES)).unwrap_or_default();
        for (name, value) in of_go.lines().filter_map(|line| line.split_once('=')) {
            variables.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
        // A file may take its token from a variable.
        let texts = String::from_iter(files.values().map(|content| String::from_utf8_lossy(content)));
        let is_named =
            |name: &str| [format!("${{{name}}}"), format!("${{env.{name}}}")].iter().any(|it| texts.contains(it));
        variables.retain(|name, _| {
            let is_listed = VARIABLES.split_whitespace().any(|start| name.to_uppercase().starts_with(start));
            is_listed || (is_named(name) && !["HOME", "PATH", "TMPDIR"].contains(&name.as_str()))
        });
        Self { files, cargo, variables }
    }

    /// Adds the variables, and the files that the settings name, such as certificates.
    pub fn add_to(&self, confined: &mut Confined) {
        confined.env.extend(self.variables.clone());
        let system = SYSTEM_FILES.iter().filter_map(|file| fs::read_to_string(file).ok());
        let own = self.files.values().map(|content| String::from_utf8_lossy(content).into_owned());
        let texts = Vec::from_iter(system.chain(own).chain([self.cargo.to_string()]));
        let words = texts.iter().flat_map(|text| text.split(['=', '"', '\'', ' ', '\r', '\n']));
        let certificates = words.filter(|word| word.ends_with(".pem") || word.ends_with(".crt"));
        let named = self.variables.values().map(String::as_str).chain(certificates).chain(SYSTEM_FILES).map(Path::new);
        confined
            .mounts
            .extend(named.filter(|path| path.is_absolute() && path.is_file()).filter_map(Mount::at_own_path));
    }

    pub fn lend_to(&self, home: &Folder) -> io::Result<()> {
        self.files.iter().try_for_each(|(path, content)| home.restore(Path::new(path), content, false))?;
        write_cargo_config(home, &self.cargo)
    }

    /// Offline, cargo finds its downloads only if it knows which registry they came from. So that much stays.
    pub fn take_back_from(&self, home: &Folder) -> io::Result<()> {
        self.files.keys().chain([&LOGS]).try_for_each(|path| home.remove(Path::new(path)))?;
        let mut cargo = self.cargo.clone();
        cargo.retain(|table, _| table == "source" || table == "registries");
        let entries = cargo.iter_mut().filter_map(|(_, table)| table.as_table_mut()).flat_map(Table::iter_mut);
        for entry in entries.filter_map(|(_, entry)| entry.as_table_mut()) {
            entry.retain(|key, value| key != "token" && !value.as_str().is_some_and(has_password));
        }
        if !self.cargo.is_empty() {
            home.remove(Path::new(CARGO_CONFIG))?;
        }
        write_cargo_config(home, &cargo)
    }
}

fn write_cargo_config(home: &Folder, config: &Table) -> io::Result<()> {
    if config.is_empty() { Ok(()) } else { home.restore(Path::new(CARGO_CONFIG), config.to_string().as_bytes(), false) }
}

fn has_password(url: &str) -> bool {
    let host = url.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    host.is_some_and(|host| host.contains('@') && !url.starts_with("ssh"))
}

#[cfg(test)]
mod tests {
    use toml::Value;

    use super::*;

    #[test]
    fn a_server_gets_addresses_and_no_login() {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(".npmrc"), "registry = https://example.com/\n_authToken=${NPM_TOKEN}").unwrap();
        let set = [
            ("NPM_TOKEN", "x"),
            ("https_proxy", "http://proxy"),
            ("HTTP_PROXY", "me:x@proxy"),
            ("UV_INDEX_A_PASSWORD", "x"),
        ];
        let all = Registries::of(home.path(), set.map(|(name, value)| (name.to_owned(), value.to_owned())).into());
        let public = Registries::public_part(all);
        assert_eq!(Vec::from_iter(public.variables.values()), ["https://example.com/", "http://proxy"]);
        assert!(public.files.is_empty());
    }

    #[test]
    fn set_up_gets_the_registries_alone_and_leaves_no_password() {
        let scratch = tempfile::tempdir().unwrap();
        let [user, home] = ["user", "home"].map(|name| Folder::new(&scratch.path().join(name)));
        [&user, &home].into_iter().try_for_each(|folder| fs::create_dir(folder.path())).unwrap();
        let cargo = "build.target-dir = '/x'\nsource.crates-io.replace-with = 'own'\nregistry.token = 'secret'\n\
                     [registries.own]\nindex = 'sparse+https://example.com/'\ntoken = 'secret'\n";
        let files =
            [(".npmrc", "_authToken=${NPM_TOKEN}"), (CARGO_CONFIG, cargo), (GO_VARIABLES, "GOPROXY=x\nGOBIN=y")];
        files.iter().try_for_each(|(path, text)| user.write(Path::new(path), text.as_bytes())).unwrap();
        let names = ["NPM_TOKEN", "OPENAI_API_KEY", "https_proxy", "PIP_CACHE_DIR"];
        let registries = Registries::of(user.path(), names.map(|name| (name.to_owned(), "secret".to_owned())).into());
        assert_eq!(Vec::from_iter(registries.variables.keys()), ["GOPROXY", "NPM_TOKEN", "https_proxy"]);

        let config = || fs::read_to_string(home.path().join(CARGO_CONFIG)).unwrap();
        registries.lend_to(&home).unwrap();
        assert!(home.path().join(".npmrc").exists() && config().contains("secret") && !config().contains("target-dir"));
        registries.take_back_from(&home).unwrap();
        assert!(!home.path().join(".npmrc").exists() && !config().contains("secret"));
        let kept: Table = config().parse().unwrap();
        assert_eq!(kept["registries"]["own"]["index"], Value::from("sparse+https://example.com/"));
        assert_eq!(kept["source"]["crates-io"]["replace-with"], Value::from("own"));
    }
}
