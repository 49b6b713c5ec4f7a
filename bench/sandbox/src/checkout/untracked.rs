//! Which untracked files are left out of a checkout. Nobody has chosen to share those.

use std::path::Path;

use gvg_base::{Result, re};

use super::excerpt::{excerpt, is_documentation, name};
use super::left_out::Reason;
use super::tree::has_source_ending;

/// Why all of `folder` is left out. Go projects commit `vendor/`, so it stays in a folder that `stands_for_commit`.
pub fn folder_reason(folder: &Path, stands_for_commit: bool) -> Option<Reason> {
    let holds = |path: &str| folder.join(path).exists();
    if holds("pyvenv.cfg") || holds("conda-meta") || (holds("bin/activate") && holds("bin/python")) {
        return Some(Reason::Dependencies);
    }
    match name(folder).as_str() {
        "node_modules" | "bower_components" | "jspm_packages" | ".pnpm-store" | ".yarn" | "site-packages"
        | "dist-packages" | "__pypackages__" | ".eggs" | ".tox" | ".nox" | ".venv" | ".bundle" | ".terraform" => {
            Some(Reason::Dependencies)
        }
        "registry" | "git" if folder.parent().is_some_and(|it| it.ends_with(".cargo")) => Some(Reason::Dependencies),
        "vendor" if holds("autoload.php") || (holds("modules.txt") && !stands_for_commit) => Some(Reason::Dependencies),
        "bundle" if folder.ends_with("vendor/bundle") => Some(Reason::Dependencies),
        "pods" if holds("Manifest.lock") => Some(Reason::Dependencies),
        ".env" | ".envs" | ".secrets" | ".ssh" | ".gnupg" | ".aws" | ".kube" => Some(Reason::Secret),
        "__pycache__" | ".gradle" | ".hg" | ".svn" | ".jj" | ".bzr" => Some(Reason::Cache),
        _ => holds("CACHEDIR.TAG").then_some(Reason::Cache),
    }
}

pub fn is_secret(file: &Path) -> Result<bool> {
    // Editors put marks around the names of their copies.
    let name = name(file).trim_matches(['#', '~']).replace(".#", "");
    let is_template = has_template_name(&name);
    let is_code = has_source_ending(file);
    let shows_examples = is_template || is_code || is_documentation(&name);
    // `.env.js` holds values, whereas `app.env.js` reads them.
    let is_dotenv = re!(r"^\.env(?:rc)?(?:$|[^a-z])").is_match(&name) && !is_template && !name.ends_with(".d.ts");
    if is_dotenv || (!shows_examples && (has_secret_name(&name) || file.ends_with(".docker/config.json"))) {
        return Ok(true);
    }
    let text = excerpt(file)?;
    let is_public = || re!(r"-----BEGIN [A-Z0-9 ]*(?:CERTIFICATE|PUBLIC KEY)").is_match(&text);
    Ok(holds_private_key(&text)
        || (!shows_examples && begins_private_key(&text))
        || (name.ends_with(".pem") && !is_public()))
}

/// Only a format may follow the word, since `.env.example.bak` and `.env.dist.prod` may have been filled in.
fn has_template_name(name: &str) -> bool {
    let names = re!(r"(?x)
        (?:^|[._-]) (?:example|sample|template|tmpl|tpl|dist)
        (?: \.(?: env | jsonc? | ya?ml | toml | ini | cfg | conf | properties | csv | txt | tfvars | xml | md
                | [cm]?[jt]s | py | php | sh | erb | jinja ) )? $
    ");
    names.is_match(name)
}

fn has_secret_name(name: &str) -> bool {
    let names = re!(r"(?x)
        # dotenv files
        \.env(?:$|[.~]) | ^\.(?:flaskenv|renviron|dev\.vars|secrets?\.)
        | ^env\.(?:local|dev|development|prod|production|stage|staging|test)$
        # private keys and their stores
        | ^id_(?:rsa|dsa|ecdsa|ed25519) | \.(?:key|p8|pk8|jwk|p12|pfx|ppk|jks|keystore|kdbx)$
        # the logins of tools
        | ^[._]netrc | ^\.(?:npmrc|pypirc|pgpass|git-credentials|htpasswd|my\.cnf|s3cfg|boto|dockercfg|vault-token)
        | ^\.?mcp\.json$ | ^(?:settings\.local|local\.settings)\.json$
        | kubeconfig$ | \.tfstate | \.tfvars | ^\.[a-z_]+_history$
        # files that say what they hold
        | (?:^|[._-])(?:secrets?|credentials)(?:[._-][a-z]+)?\.(?:json|ya?ml|toml|ini|cfg|conf|properties|csv|txt)$
        | ^\.?(?:secrets?|credentials)$ | ^client_secret.*\.json$ | service[_-]?account.*\.json$ | ^token\.json$
    ");
    names.is_match(name) && !name.ends_with(".pub")
}

fn begins_private_key(text: &str) -> bool {
    re!(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])|^PuTTY-User-Key-File-").is_match(text)
}

/// Whether `text` holds the key material itself, even inside a string. Code that only names the header line does not.
fn holds_private_key(text: &str) -> bool {
    let key = re!(r#"(?x)
        -----BEGIN\ [A-Z0-9\ ]*PRIVATE\ KEY(?:\ BLOCK)?-----
        (?: [\s"'+,] | \\[rn] | [A-Za-z-]+:\ [^\n\\]* )*
        [A-Za-z0-9+/]{40}
        | ----\ BEGIN\ SSH2\ [A-Z\ ]*PRIVATE\ KEY\ ----\s
        | "kty"\s*:[^{}]*"d"\s*:\s*"[\w-]{40}
        | AGE-SECRET-KEY-1[A-Z0-9]{58}
    "#);
    key.is_match(text)
}
