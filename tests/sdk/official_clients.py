"""OpenAI's and Anthropic's own clients against the mock and the server; see scripts/test-sdks."""

import signal
import subprocess
import sys
import tempfile
import unittest

import anthropic
import openai

PROGRAM = sys.argv.pop(1)
SYSTEM = "You split questions. " * 50
ASK = {"role": "user", "content": "Fork 2 ways."}
TOOL = "parallel_dispatch"
SCHEMA = {"type": "object"}
MARKED = {"type": "text", "text": SYSTEM, "cache_control": {"type": "ephemeral"}}


class OfficialClients(unittest.TestCase):
    def start(self, *flags):
        mock = self.enterContext(
            subprocess.Popen([PROGRAM, "mock", *flags], stdout=subprocess.PIPE, text=True)
        )
        self.addCleanup(mock.send_signal, signal.SIGINT)
        url = mock.stdout.readline().strip()
        # Strict validation makes each client check every reply against its own types.
        options = {"api_key": "none", "max_retries": 0, "_strict_response_validation": True}
        return (
            self.enterContext(openai.OpenAI(base_url=url, **options)),
            self.enterContext(anthropic.Anthropic(base_url=url.removesuffix("/v1"), **options)),
        )

    def test_chat_completions(self):
        chat = self.start()[0].chat.completions
        tools = [{"type": "function", "function": {"name": TOOL, "parameters": SCHEMA}}]
        fixed = {"model": "m", "tools": tools}
        with chat.stream(messages=[ASK], **fixed) as stream:
            call = stream.get_final_completion().choices[0].message.tool_calls[0]
        self.assertIn("part 1", call.function.arguments)
        messages = [ASK, {"role": "assistant", "tool_calls": [call.model_dump()]}]
        with self.assertRaises(openai.BadRequestError):
            chat.create(messages=[*messages, ASK], **fixed)
        result = {"role": "tool", "tool_call_id": call.id, "content": "[]"}
        reply = chat.create(messages=[*messages, result], **fixed)
        self.assertTrue(reply.choices[0].message.content)
        self.assertGreater(reply.usage.prompt_tokens_details.cached_tokens, 0)

    def test_responses(self):
        responses = self.start()[0].responses
        tools = [{"type": "function", "name": TOOL, "parameters": SCHEMA}]
        fixed = {"model": "m", "instructions": SYSTEM, "tools": tools}
        with responses.stream(input=[ASK], **fixed) as stream:
            call = stream.get_final_response().output[0]
        self.assertIn("part 1", call.arguments)
        with self.assertRaises(openai.BadRequestError):
            responses.create(input=[ASK, call, ASK], **fixed)
        items = [ASK, call, {"type": "function_call_output", "call_id": call.call_id, "output": "1"}]
        reply = responses.create(input=items, **fixed)
        self.assertGreater(reply.usage.input_tokens_details.cached_tokens, 0)
        with responses.stream(input=items, **fixed) as stream:
            text = "".join(e.delta for e in stream if e.type == "response.output_text.delta")
        self.assertEqual(text, reply.output_text)

    def test_messages(self):
        messages = self.start()[1].messages
        fixed = {"model": "m", "max_tokens": 99, "tools": [{"name": TOOL, "input_schema": SCHEMA}]}
        with messages.stream(system=[MARKED], messages=[ASK], **fixed) as stream:
            first = stream.get_final_message()
        self.assertEqual(len(first.content[0].input["demands"]), 2)
        history = [ASK, {"role": "assistant", "content": first.content}]
        for system, sent in (([MARKED], [*history, ASK]), ([MARKED] * 5, [ASK])):
            with self.assertRaises(anthropic.BadRequestError):
                messages.create(system=system, messages=sent, **fixed)
        result = {"type": "tool_result", "tool_use_id": first.content[0].id, "content": "[]"}
        history.append({"role": "user", "content": [result]})
        reply = messages.create(system=[MARKED], messages=history, **fixed)
        self.assertGreater(first.usage.cache_creation_input_tokens, 0)
        self.assertEqual(
            reply.usage.cache_read_input_tokens, first.usage.cache_creation_input_tokens
        )

    def test_the_server(self):
        data = self.enterContext(tempfile.TemporaryDirectory())
        shop = ["--catalog", "examples/catalog/amazon.csv", "--data", data]
        command = [PROGRAM, "serve", "--port", "0", *shop]
        server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(server.terminate)
        url = server.stdout.readline().strip() + "/v1"
        client = openai.OpenAI(base_url=url, api_key="none", _strict_response_validation=True)
        self.enterContext(client)
        self.assertEqual([model.id for model in client.models.list()], ["tine"])
        ask = {"model": "tine", "messages": [{"role": "user", "content": "Find the Korvo K2"}]}
        whole = client.chat.completions.create(**ask).choices[0].message.content
        self.assertIn("$84.00 at amazon", whole)
        with client.chat.completions.stream(**ask) as stream:
            self.assertEqual(stream.get_final_completion().choices[0].message.content, whole)

    def test_rate_limit(self):
        gpt, claude = self.start("--rpm", "1")
        gpt.chat.completions.create(model="m", messages=[ASK])
        with self.assertRaises(openai.RateLimitError):
            gpt.chat.completions.create(model="m", messages=[ASK])
        with self.assertRaises(anthropic.RateLimitError):
            claude.messages.create(model="m", max_tokens=9, messages=[ASK])


if __name__ == "__main__":
    unittest.main()
