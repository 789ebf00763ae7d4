# What a server that can hold a reply to a JSON Schema holds each step to. They are narrower than
# the tools, because a small model fills in whatever it is offered. It writes members in this order.
version: 1

plan: >-
  {"type": "object", "required": ["parallel_dispatch"], "additionalProperties": false, "properties": {
    "parallel_dispatch": {"type": "object"}}}

answer: >-
  {"type": "object", "required": ["reply"], "additionalProperties": false, "properties": {
    "reply": {"type": "string"}}}

search: >-
  {"type": "object", "required": ["item_search"], "additionalProperties": false, "properties": {
    "item_search": {"type": "object", "required": ["query"], "additionalProperties": false,
                    "properties": {"query": {"type": "string", "maxLength": 80}}}}}

result: >-
  {"type": "object", "required": ["status"], "additionalProperties": false, "properties": {
    "status": {"enum": ["found", "not_found"]}}}
