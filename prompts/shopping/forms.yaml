# What a server that can hold a reply to a JSON Schema holds each step to. The model does not see
# them, and writes the members in this order. A small one fills in whatever it is offered, and
# chooses badly among first words. So:
# - The demands come first. Only with none may it do something else.
# - A demand's max_price can only be null. It is there to be written in place of a made-up name.
# - A query is one short phrase, since a search wants all that it names.
# - A name has no comma, or it would hold a whole list of products.
# - It makes up a budget whenever it may write one, so code reads that from the user's words.
# - Exclusions are not offered: it rules out the very product that was asked for.
version: 1

plan: >-
  {"anyOf": [
    {"properties": {
       "parallel_dispatch": {"$ref": "#/$defs/fork"},
       "planner": {"required": ["category", "budget_as_said"], "properties": {
         "category": {"$ref": "#/$defs/words"}, "budget_as_said": {"const": true}}}},
     "required": ["parallel_dispatch", "planner"]},
    {"properties": {
       "parallel_dispatch": {"properties": {"demands": {"const": []}}, "required": ["demands"]},
       "chat_fallback": {"type": "object"}, "shopping_summary": {"type": "object"},
       "ask_user": {"type": "object"}, "item_details": {"type": "object"}, "price_compare": {"type": "object"},
       "shipping_calc": {"type": "object"}, "category_insight": {"type": "object"},
       "forget_preference": {"type": "object"}, "fetch_original": {"type": "object"}},
     "required": ["parallel_dispatch"]}],
   "$defs": {
     "words": {"type": "string", "minLength": 1, "maxLength": 100},
     "phrase": {"type": "string", "pattern": "^[^ ,\"\\\\]+( [^ ,\"\\\\]+){0,5}$"},
     "name": {"type": "string", "pattern": "^[^,\"\\\\]{1,100}$"},
     "fork": {"required": ["demands"], "properties": {"demands": {"type": "array", "minItems": 1, "maxItems": 16,
       "items": {"anyOf": [{"$ref": "#/$defs/named"}, {"$ref": "#/$defs/nameless"}, {"$ref": "#/$defs/open"}]}}}},
     "named": {"required": ["task", "expected_category", "target_name"], "properties": {
       "task": {"$ref": "#/$defs/words"}, "expected_category": {"$ref": "#/$defs/words"},
       "target_name": {"$ref": "#/$defs/name"}}},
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
      "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}} WEB]}

# Takes the place of WEB if the web may be searched.
web: >-
  {"required": ["web_search"], "properties": {"web_search": {
      "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}}
