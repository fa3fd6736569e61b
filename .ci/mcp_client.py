"""Drives the MCP server with the official Python client, which validates each answer's schema.

Usage: .ci/mcp_client.py BINARY
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

Json = dict[str, Any]

CALLS: dict[str, tuple[Json, str]] = {
    "select": ({"phase": "review", "capabilities": ["java", "api"]}, "select --phase review --capabilities java,api"),
    "context": ({"intent": "code", "task": "FEAT-02"}, "context --intent code --task FEAT-02"),
    "classify": ({"action": ["audit"]}, "classify --action audit"),
    "route": ({"task": "deploy"}, "route deploy"),
    "gate": ({"mode": "lite", "red_flag": ["leak"]}, "gate phase --mode lite --red-flag leak"),
    "check": ({}, "check"),
}


async def drive(binary: str, root: Path) -> None:
    def command(line: str) -> Json:
        answer: Json = json.loads(subprocess.run([binary, "--format=json", *line.split()], cwd=root, capture_output=True).stdout)
        return answer

    command("init --example")
    async with Client(StdioServerParameters(command=binary, args=["mcp"], cwd=root)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == list(CALLS)
        for tool, (arguments, line) in CALLS.items():
            result = await client.call_tool(tool, arguments)
            assert not result.is_error and result.structured_content == command(line), result
            print(f"{tool}: the command's own JSON")

        async def budget() -> int:
            answer = (await client.call_tool("route", {"task": "deploy", "mode": "lite"})).structured_content
            return int(answer["budget"])

        assert await budget() == 3
        (root / ".skillrules/rules.toml").write_text("[choose.limits]\nlite.then.max_skills = 1\n")
        assert await budget() == 1
        assert (await client.call_tool("check", {"paths": [".."]})).is_error
        assert (await client.call_tool("select", {"phase": 7})).is_error
        assert await budget() == 1
        print("it saw an edited rule, and went on after bad calls")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(drive(sys.argv[1], Path(folder)))
