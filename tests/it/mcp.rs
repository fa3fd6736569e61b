use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, items};

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    calls: u32,
}

impl Client {
    fn start(project: &Sandbox, line: &str) -> Self {
        let mut server = project
            .command(line)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            calls: 0,
        };
        let about = json!({"name": "test", "version": "1"});
        client.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}),
        );
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        client
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params})
                .to_string(),
        );
        let mut replies = (&mut self.replies)
            .lines()
            .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == self.calls).unwrap()["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    fn refusal(&mut self, tool: &str, arguments: Value, cause: &str) {
        let result = self.call(tool, arguments);
        assert!(
            result["isError"] == true && result["content"].to_string().contains(cause),
            "{result}"
        );
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn each_tool_gives_its_commands_json_within_its_own_schemas() {
    let project = Sandbox::example();
    let mut client = Client::start(&project, "mcp");
    let listed = client.request("tools/list", json!({}))["tools"].take();
    assert_eq!(
        column(&listed, "name"),
        ["select", "context", "classify", "route", "gate", "check"]
    );
    // Gemini CLI takes none of a server's tools if a field's schema is `true`.
    for schema in listed
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|tool| [&tool["inputSchema"], &tool["outputSchema"]])
    {
        assert!(
            schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .all(|(_, field)| field.is_object()),
            "{schema}"
        );
    }
    assert_eq!(listed[3]["inputSchema"]["required"], json!(["task"]));
    let pack = project.run("select --phase review --detect").json("pack");
    project.write("pack.json", pack.to_string());
    let scores =
        json!({"intent": 1, "architecture": 2, "risk": 3, "verification": 4, "execution": 5});
    for (arguments, line) in [
        (
            json!({"phase": "plan", "capabilities": ["java", "api"], "include_optional": true, "budget": 900}),
            "select --phase plan --capabilities java,api --include-optional --budget 900",
        ),
        (
            json!({"card": {"intent_type": "code"}, "task": "FEAT-02", "explain": true}),
            "context --intent code --task FEAT-02 --explain",
        ),
        (
            json!({"action": ["create"], "inputs": "cli"}),
            "classify --action create --inputs cli",
        ),
        (
            json!({"task": "--test a column"}),
            "route -- '--test a column'",
        ),
        (
            json!({"mode": "strict", "scores": scores}),
            "gate phase --mode strict --scores intent=1,architecture=2,risk=3,verification=4,execution=5",
        ),
        (
            json!({"pack": pack, "score": 9}),
            "gate review --pack pack.json --score 9",
        ),
        (json!({"paths": [".claude"]}), "check .claude"),
    ] {
        let tool = items(&listed)
            .find(|tool| line.starts_with(tool["name"].as_str().unwrap()))
            .unwrap();
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        jsonschema::validate(&tool["inputSchema"], &arguments).unwrap();
        let answer =
            client.call(tool["name"].as_str().unwrap(), arguments)["structuredContent"].take();
        jsonschema::validate(&tool["outputSchema"], &answer).unwrap();
        assert_eq!(
            answer,
            serde_json::from_str::<Value>(&project.run(&format!("--format json {line}")).stdout)
                .unwrap()
        );
    }
}

#[test]
fn a_bad_call_is_a_tool_error_and_the_next_one_works() {
    let project = Sandbox::example();
    let mut client = Client::start(&project, "mcp");
    client.refusal(
        "select",
        json!({"phase": "ship", "detect": true}),
        "ASSET_PHASE_INVALID",
    );
    client.refusal("route", json!({"mode": "lite"}), "needs `task`");
    client.refusal("select", json!({"paths": ["../x"]}), "outside the root");
    client.refusal("select", json!({"changed": true}), "needs a git work tree");
    client.refusal("select", json!({"phsae": "plan"}), "did you mean `phase`?");
    client.refusal("route", json!({"task": {"a": 1}}), "takes text");
    client.refusal("classify", json!({"action": "create"}), "inputs");
    client.refusal("check", json!({"fix": true}), "takes no `fix`");
    client.send("{torn");
    assert_eq!(
        client.call("gate", json!({"mode": "lite"}))["structuredContent"]["passed"],
        true
    );
}

#[test]
fn nothing_outside_the_root_is_read() {
    let project = Sandbox::example();
    project
        .skill("../private/secret", "Secret roses.")
        .write("../card.json", "{}");
    let mut client = Client::start(&project, "mcp");
    client.refusal(
        "check",
        json!({"paths": ["../private"]}),
        "outside the root",
    );
    client.refusal(
        "route",
        json!({"task": "roses", "skills": [project.path("../private")]}),
        "outside the root",
    );
    client.refusal(
        "context",
        json!({"card": "../card.json"}),
        "outside the root",
    );
    client.refusal(
        "select",
        json!({"phase": "plan", "detect": true, "patterns": ".."}),
        "outside the root",
    );
    for option in ["root", "rules", "template"] {
        client.refusal("check", json!({option: ".."}), "takes no");
    }
    #[cfg(unix)]
    {
        project.link(".claude/skills/secret", "../../../private/secret");
        assert_eq!(
            client.call("route", json!({"task": "secret roses"}))["structuredContent"]["ranking"],
            json!([])
        );
    }
}

#[test]
fn rules_edited_between_calls_are_seen() {
    let project = Sandbox::new();
    project.write("../extra.toml", "[choose.limits]\nlite.then.max_skills = 1");
    let mut client = Client::start(&project, "--rules ../extra.toml mcp");
    let mut budget = |mode| {
        client.call("route", json!({"task": "x", "mode": mode}))["structuredContent"]["budget"]
            .take()
    };
    assert_eq!([budget("lite"), budget("strict")], [1, 5]);
    project.rules("[choose.limits]\nstrict.then.max_skills = 2");
    assert_eq!(budget("strict"), 2);
    project.rules("[choose.limits");
    client.refusal("route", json!({"task": "x"}), "rules.toml:2");
}

#[test]
fn tools_speak_of_the_projects_own_values_and_take_a_card_as_text() {
    let project = Sandbox::with_rules("[settings.gate]\ncriteria.style = 10");
    let mut client = Client::start(&project, "mcp");
    let listed = client.request("tools/list", json!({}))["tools"].take();
    assert!(
        listed[4]["description"]
            .as_str()
            .unwrap()
            .contains("execution, style")
    );
    let answer = client.call("context", json!({"card": "{\"intent_type\": \"answer\"}"}));
    assert_eq!(answer["structuredContent"]["for_intent"], "answer");
    client.refusal("route", json!({}), "needs `task`");
}
