//! The tool through its arguments and its text, on real files.

use gvg_session::count_tokens;

use super::*;

#[test]
fn schema_instructions_and_routing_rule_cost_at_most_400_tokens() {
    let tokens = [&serde_json::to_string(&spec()).unwrap(), INSTRUCTIONS, ROUTING_RULE].map(count_tokens);
    assert!(tokens.iter().sum::<usize>() <= 400, "{tokens:?}");
    eprintln!("{tokens:?}");
}
