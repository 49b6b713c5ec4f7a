//! One module a language.

mod class_based;
mod csharp;
mod go;
mod java;
mod python;
mod rust;
mod typescript;

use crate::Profile;

/// It dereferences to its profile. A new variant needs a resolver in `gvg-graph`, which the compiler asks for, and a
/// row in `gvg/tests/cli/languages.rs`, which that test asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, strum::EnumIter)]
pub enum Language {
    Go,
    Python,
    Rust,
    /// JavaScript too.
    TypeScript,
    Java,
    CSharp,
}

impl std::ops::Deref for Language {
    type Target = Profile;

    #[inline]
    fn deref(&self) -> &Profile {
        match self {
            Self::Go => &go::PROFILE,
            Self::Python => &python::PROFILE,
            Self::Rust => &rust::PROFILE,
            Self::TypeScript => &typescript::PROFILE,
            Self::Java => &java::PROFILE,
            Self::CSharp => &csharp::PROFILE,
        }
    }
}

/// The scripted agent's grep patterns while it does not know the language. Each has to fit all of them.
pub mod any_language {
    pub const DEFINITION: &str = r"\b(def|class|fn|struct|enum|trait|type|func(tion| \(.*\))?|interface|const|var|static|async|private|protected) NAME\b";
    /// A method that no keyword introduces.
    pub const METHOD: &str = super::typescript::METHOD;
    /// A type, or a block of its methods.
    pub const TYPE: &str = r"(class|interface|trait|^type|^impl(<.*>|.* for)?) NAME\b";
    pub const MENTION: &str = r"\bNAME([(<\[]|::<|;$| as |(: .*)? = )|@NAME\b";
    pub const CAPITALISED_MENTION: &str = r"\bNAME([(<\[]| as |(: .*)? = )|(<|class |default )NAME\b";
    pub const LEAD_IN: &str = r"^[a-hp].*\n(\B.*\n){0,REACH}[ \t]";
    pub const TEST_GLOBS: &str = "!*[._]test.*,!test{,s},!vendor";
}
