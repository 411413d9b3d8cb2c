"""A model that makes the calls its prompt lists, as `CALL [["web_search", {...}], ...]`, and then says "Done."."""

import json
import re
import uuid


def script(*calls):
    return "CALL " + json.dumps(calls)


def answer(exchange):
    """A route for `/v1/messages`, in the Anthropic-style stream that dsh expects."""
    calls = _calls_still_to_make(json.loads(exchange.seen.body)["messages"])
    blocks = [
        (
            {"type": "tool_use", "id": f"call_{uuid.uuid4().hex}", "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for name, arguments in calls
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = [{"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    exchange.reply(stream, content_type="text/event-stream")


def _calls_still_to_make(messages):
    for message in reversed(messages):
        if message["role"] == "assistant":
            break
        content = message["content"]
        for text in [content] if isinstance(content, str) else [block.get("text", "") for block in content]:
            if found := re.search(r"CALL (\[.*\])", text):
                return json.loads(found[1])
    return []
