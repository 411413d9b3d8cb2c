"""A tool-calling loop. The model is a script here; a real one takes the same messages and tools.

Run: python examples/tool_loop.py
"""

import json
import re
from typing import Any

from demo_site import running_site

from dsh_network import Client

Message = dict[str, Any]


def scripted_model(messages: list[Message], tools: list[Message]) -> Message:
    """Answers as an OpenAI-style chat API does: it opens the page, looks for the fact, and reports it."""
    last = messages[-1]["content"]
    if messages[-1]["role"] == "user":
        arguments = {"url": last.split()[-1]}
    elif fact := re.search(r"The lighthouse was first lit.*", last):
        return {"role": "assistant", "content": fact[0]}
    else:
        arguments = {"cacheId": re.findall(r'cacheId="(\w+)"', last)[0], "find": "first lit"}
    function = {"name": "web_fetch", "arguments": json.dumps(arguments)}
    return {
        "role": "assistant",
        "tool_calls": [{"id": f"call-{len(messages)}", "type": "function", "function": function}],
    }


def answer(net: Client, question: str) -> str:
    messages: list[Message] = [{"role": "user", "content": question}]
    while True:
        reply = scripted_model(messages, net.tools("openai"))
        messages.append(reply)
        if not reply.get("tool_calls"):
            return str(reply["content"])
        for call in reply["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            result = net.call_tool(name, arguments)
            print(f"{name} {arguments} -> {len(result.text)} characters")
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result.text})


if __name__ == "__main__":
    # The demo site is on loopback, which is refused by default.
    with running_site() as site, Client(allow_private_network=True) as net:
        print(answer(net, f"When was the lighthouse first lit? See {site.url}/lighthouse"))
