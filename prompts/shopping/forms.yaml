# What a server that can hold a reply to a JSON Schema holds each step to. The model does not see
# them, and writes the members in this order. A small one fills in whatever it is offered, and
# chooses badly among first words. So:
# - The demands come first. Only with none may it do something else.
# - A demand's max_price can only be null. It is there to be written in place of a made-up name.
# - A query is one short phrase, since a search wants all that it names.
# - A budget is offered, since the planner drops one that the user did not name. Exclusions are not:
#   a small model rules out the very product that was asked for.
version: 1

plan: >-
  {"anyOf": [
    {"properties": {
       "parallel_dispatch": {"required": ["demands"], "properties": {
         "demands": {"type": "array", "minItems": 1, "maxItems": 16, "items": {"$ref": "#/$defs/named"}}}},
       "planner": {"properties": {"category": {"$ref": "#/$defs/words"}}, "required": ["category"]}},
     "required": ["parallel_dispatch", "planner"]},
    {"properties": {
       "parallel_dispatch": {"$ref": "#/$defs/fork"},
       "planner": {"required": ["category", "budget"], "properties": {"category": {"$ref": "#/$defs/words"},
         "budget": {"anyOf": [{"type": "integer", "minimum": 0, "maximum": 9999999}, {"type": "null"}]}}}},
     "required": ["parallel_dispatch", "planner"]},
    {"properties": {
       "parallel_dispatch": {"properties": {"demands": {"const": []}}, "required": ["demands"]},
       "chat_fallback": {"type": "object"}, "shopping_summary": {"type": "object"},
       "ask_user": {"type": "object"}, "price_compare": {"type": "object"},
       "shipping_calc": {"type": "object"}, "category_insight": {"type": "object"},
       "forget_preference": {"type": "object"}, "fetch_original": {"type": "object"}},
     "required": ["parallel_dispatch"]}],
   "$defs": {
     "words": {"type": "string", "minLength": 1, "maxLength": 100},
     "phrase": {"type": "string", "pattern": "^[^ ,\"\\\\]+( [^ ,\"\\\\]+){0,5}$"},
     "fork": {"required": ["demands"], "properties": {"demands": {"type": "array", "minItems": 1, "maxItems": 16,
       "items": {"anyOf": [{"$ref": "#/$defs/named"}, {"$ref": "#/$defs/nameless"}, {"$ref": "#/$defs/open"}]}}}},
     "named": {"required": ["task", "expected_category", "target_name"], "properties": {
       "task": {"$ref": "#/$defs/words"}, "expected_category": {"$ref": "#/$defs/words"},
       "target_name": {"$ref": "#/$defs/words"}}},
     "nameless": {"required": ["task", "expected_category", "target_name", "query"], "properties": {
       "task": {"$ref": "#/$defs/words"}, "expected_category": {"$ref": "#/$defs/words"},
       "target_name": {"type": "null"}, "query": {"$ref": "#/$defs/phrase"}}},
     "open": {"required": ["task", "expected_category", "max_price", "query"], "properties": {
       "task": {"$ref": "#/$defs/words"}, "expected_category": {"$ref": "#/$defs/words"},
       "max_price": {"type": "null"}, "query": {"$ref": "#/$defs/phrase"}}}}}

answer: >-
  {"properties": {"reply": {"type": "string"}}, "required": ["reply"]}

search: >-
  {"required": ["item_search"], "properties": {"item_search": {
    "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}}

result: >-
  {"anyOf": [
    {"properties": {"status": {"enum": ["found", "not_found"]}}, "required": ["status"]},
    {"required": ["item_search"], "properties": {"item_search": {
      "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}},
    {"required": ["web_search"], "properties": {"web_search": {
      "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}}]}
