//! What Maven and Gradle share: the JDK, their wrappers, and a JUnit report for each class.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use gvg_base::re;

use super::{Toolchain, printed_by};

pub const TOOLCHAIN: Toolchain =
    Toolchain { programs: &["java", "javac", "mvn", "mvnw", "gradle", "gradlew"], locate, variables: &[] };

/// Both prefer the JDK of `JAVA_HOME` to that in `PATH`.
fn locate() -> Option<PathBuf> {
    let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    let java = home.map_or("java".into(), |home| Path::new(&home).join("bin/java"));
    let settings = printed_by(java, &["-XshowSettings:properties", "-version"])?.stderr;
    Some(re!(r"(?m)java\.home = (.*?)(?:/jre)?$").captures(&String::from_utf8(settings).ok()?)?[1].into())
}

/// The project's wrapper of `program`, which downloads the version that the project wants, or else `program` itself.
pub fn command(tree: &Path, program: &str) -> String {
    match tree.join(format!("{program}w")).metadata() {
        Ok(wrapper) if wrapper.permissions().mode() & 0o100 == 0 => format!("bash ./{program}w"),
        Ok(_) => format!("./{program}w"),
        Err(_) => program.into(),
    }
}

/// Runs `test`, and then copies the reports whose paths fit `pattern`, since each module writes its own.
pub fn with_reports(test: &str, pattern: &str) -> String {
    format!(
        "{test}; status=$?; mkdir {{report}}; find . -path '{pattern}' -exec cp --parents -t {{report}} {{}} +; \
         exit $status"
    )
}
