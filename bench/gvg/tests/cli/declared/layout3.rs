//! GRACE 3, in `docs/`.

use super::{assert_holds, declared, edit, findings, unpack};
use crate::context::Context;

const KILN: &str = r#"
--- docs/knowledge-graph.xml
<KnowledgeGraph><Project>
  <M-KILN STATUS="done"><purpose>Fires pots.</purpose><path>src/main.rs</path>
    <depends>M-UNITS</depends><annotations><fn-main PURPOSE="Start & stop"/></annotations></M-KILN>
  <M-HEAT><depends>none</depends></M-HEAT>
  <M-UNITS><purpose>Degrees.</purpose><path>src/units.rs</path></M-UNITS>
  <M-GLAZE STATUS="planned"><purpose>Later.</purpose><path>src/glaze.rs</path></M-GLAZE>
  <CrossLink from="M-KILN" to="M-HEAT"/>
</Project></KnowledgeGraph>
--- docs/development-plan.xml
<DevelopmentPlan><Modules>
  <M-HEAT><contract><purpose>Heats.</purpose></contract><target><source>src/heat.rs (new)</source></target></M-HEAT>
</Modules></DevelopmentPlan>
--- docs/verification-plan.xml
<VerificationPlan>
  <V-M-KILN MODULE="M-KILN"><module-checks><check-1>cargo test kiln</check-1></module-checks></V-M-KILN>
  <V-M-HEAT MODULE="M-HEAT"><test-files><file>src/heat.rs (inline)</file></test-files></V-M-HEAT>
  <V-M-UNITS><scenarios><scenario-1>None are lost.</scenario-1></scenarios></V-M-UNITS>
  <V-M-GLAZE><scenarios><scenario-1>It shines.</scenario-1></scenarios></V-M-GLAZE>
</VerificationPlan>
--- docs/requirements.xml
<RequirementsAnalysis/>
--- docs/technology.xml
<TechnologyStack/>
--- Cargo.toml
[package]
name = "kiln"
--- src/main.rs
mod heat;
mod units;
fn main() { heat::raise(units::HOT) }
--- src/heat.rs
pub fn raise(_: u32) {}
--- src/units.rs
pub const HOT: u32 = 900;
"#;
const DRIFT: &[&str] = &["drift", "--allow", "markup_missing"];

fn kiln() -> Context {
    let context = Context::new();
    unpack(&context, "", KILN);
    context
}

#[test]
fn modules_are_merged_from_the_graph_and_the_plan() {
    let context = kiln();
    assert_eq!([findings(&context, &["lint"]), findings(&context, DRIFT)].concat(), [""; 0]);
    assert_holds(
        &declared(&context, &["impact", "raise"]).ok().stdout,
        &["main src/main.rs:3 [M-KILN]", "$ cargo test kiln"],
    );
    edit(&context, "docs/knowledge-graph.xml", "from=\"M-KILN\"", "from=\"M-OVEN\"");
    assert_eq!(
        findings(&context, DRIFT),
        ["stale_crosslinks docs/knowledge-graph.xml:7", "undeclared_dependency src/main.rs:3"]
    );
}

#[test]
fn a_broken_verification_plan_is_one_finding_and_not_one_a_module() {
    let context = kiln();
    edit(&context, "docs/verification-plan.xml", "None are", "Vec<u8> is never");
    for arguments in [&["lint"], DRIFT] {
        assert_eq!(findings(&context, arguments), ["malformed_xml docs/verification-plan.xml:4"]);
    }
    assert_holds(&declared(&context, &["impact", "raise"]).ok().stdout, &["its verification entries are unknown"]);
}
