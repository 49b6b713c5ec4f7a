//! Arms that are wrong: each is refused at its line, before anything is spent.

use super::{TOKEN, TOY, asking_for, assert_discreet, run, toy_study};
use crate::studies::PLAN;

#[test]
fn a_wrong_server_is_refused_with_its_cause() {
    let provider = asking_for("late_fee");
    let context = toy_study(&provider, "");
    let plan = context.read(PLAN);
    let server = |settings: &str| format!("[arm.toy.server.finder]\n{settings}");
    let imported = |settings: &str| format!("[arm.toy]\nmcp_config = '.mcp.json'\n{settings}");
    context.write("plans/.mcp.json", r#"{"servers": {"a": {"command": "sh"}, "b": {"type": "sse"}}}"#);
    let cases = [
        (server(""), "neither a `command` nor a `url`"),
        (server("command = 'sh'\nurl = 'x'"), "both a `command` and a `url`"),
        (server("command = 'sh'\nheaders = { A = 'b' }"), "has `headers`"),
        (server("url = 'x'\nenv = { A = 'b' }"), "`env` has no effect"),
        (server("comand = 'sh'"), "did you mean `command`"),
        (server(&format!("url = 'x'\nheaders = {{ Authorization = 'Bearer {TOKEN}' }}")), "written out"),
        (server(&format!("command = 'sh'\nindex = ['true', '--token', '{TOKEN}']")), "written out"),
        (server("command = '${UNSET}'"), "needs UNSET, which is not set"),
        (server("command = './absent'"), "cannot be started"),
        (server("recipe = 'serenna'"), "did you mean `serena`"),
        (server("recipe = 'serena'\nurl = 'x'"), "a recipe starts a command"),
        (format!("{TOY}excluded_tools = ['f*']"), "all tools of server `finder` are excluded"),
        (server("command = 'true'"), "did not start"),
        (format!("{TOY}tools = []"), "is allowed no tool"),
        (format!("{TOY}tools = ['forgt']"), "did you mean `forget`"),
        (format!("{TOY}index_seconds = 5"), "`index_seconds` has no effect"),
        (format!("{TOY}index = ['true']\nindex_seconds = 0"), "gives its `index` command no time to run"),
        (format!("{TOY}index = ['./absent']"), "the indexing command of server `finder` cannot be started"),
        (format!("{TOY}index = ['sh', '-c', 'echo $TOKEN is void in $PWD; exit 4']"), "[secret] is void in [repo]"),
        (format!("{TOY}{}", TOY.replace("finder", "twin")), "has a tool `find_symbol` already"),
        (TOY.replace("finder", "'a b'"), "cannot be a server's name"),
        (format!("[arm.toy]\ntools = ['graph']\n{}", TOY.replace("finder", "graph")), "rename this one"),
        ("[arm.toy]\nservers = ['a']".to_owned(), "none is named"),
        (imported(""), "server `b` of .mcp.json is neither on stdio nor on streamable HTTP"),
        (imported("servers = ['c']"), "unknown server `c`"),
        (imported("servers = []"), "gives the arm no server"),
        (imported("servers = ['a']\n[arm.toy.server.a]\ncommand = 'sh'"), "already described"),
    ];
    for (tables, says) in cases {
        context.write(PLAN, format!("{plan}{tables}"));
        let output = run(&context).exits(2).says("plans/sample.toml:").says(says);
        context.write(PLAN, &plan);
        assert_discreet(&context, &output);
    }

    context.write(PLAN, format!("{plan}{}", imported("")));
    for (setting, says) in [
        (r#""toolss": []"#, "has `toolss`: did you mean `tools`?"),
        (r#""_args": [], "ARGS": []"#, "has `ARGS`: did you mean `args`?"),
        (r#""timeout": 5, "evn": {}"#, "has `evn`: did you mean `env`?"),
        (r#""envFile": "x""#, "needs its `envFile`"),
        (r#""cwd": "absent""#, "is not a folder"),
        (r#""headersHelper": "x""#, "has `headersHelper`, which gvg does not support"),
        (r#""enabled": false"#, "gives the arm no server"),
    ] {
        context.write("plans/.mcp.json", format!(r#"{{"servers": {{"a": {{"command": "sh", {setting}}}}}}}"#));
        run(&context).exits(2).says(says);
    }
    let mistyped = format!(r#"{{"mcpServers": {{"a": {{"command": "sh", "env": "{TOKEN}"}}}}}}"#);
    for (broken, says) in [(mistyped, "`env` that is not a table"), (format!("{{\n{TOKEN}"), ".mcp.json:2:")] {
        context.write("plans/.mcp.json", broken);
        assert_discreet(&context, &run(&context).exits(2).says(says));
    }
    assert_eq!(provider.requests().len(), 0);
}
