//! How the handles are written as JSON.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{File, Site, Symbol, UseKind};
use crate::source::EntryPoint;

impl Serialize for File<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.path())
    }
}

impl Serialize for Symbol<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut symbol = serializer.serialize_struct("Symbol", 9)?;
        symbol.serialize_field("name", self.name())?;
        symbol.serialize_field("owner", &self.owner())?;
        if let Some(parameters) = self.parameters() {
            symbol.serialize_field("parameters", parameters)?;
        }
        symbol.serialize_field("kind", &self.kind())?;
        symbol.serialize_field("file", &self.file())?;
        symbol.serialize_field("line", &self.line())?;
        symbol.serialize_field("first_line", self.lines().start())?;
        symbol.serialize_field("last_line", self.lines().end())?;
        symbol.serialize_field("test", &self.is_test())?;
        symbol.serialize_field("entry", &self.entry().as_ref().map(EntryPoint::to_string))?;
        symbol.end()
    }
}

impl Serialize for Site<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut site = serializer.serialize_struct("Site", 5)?;
        site.serialize_field("file", &self.file())?;
        site.serialize_field("line", &self.line())?;
        site.serialize_field("name", self.name())?;
        site.serialize_field("caller", &self.caller())?;
        site.serialize_field("reference", &(self.kind() == UseKind::Reference))?;
        site.end()
    }
}
