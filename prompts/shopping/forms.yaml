# What a server that can hold a reply to a JSON Schema holds each step to. The model does not see
# them, and writes the members in this order. A small one fills in whatever it is offered, and
# chooses badly among first words. So the demands come first, and a budget or an exclusion is
# offered only after it has said that the user gave one. With no demands, it may do something else.
version: 1

plan: >-
  {"anyOf": [
    {"properties": {"parallel_dispatch": {"$ref": "#/$defs/fork"},
                    "user gives a price limit": {"const": "no"}, "user rules something out": {"const": "no"},
                    "planner": {"properties": {"category": {"$ref": "#/$defs/words"}},
                                "required": ["category"]}},
     "required": ["parallel_dispatch", "user gives a price limit", "user rules something out", "planner"]},
    {"properties": {"parallel_dispatch": {"$ref": "#/$defs/fork"},
                    "user gives a price limit": {"const": "yes"}, "user rules something out": {"const": "no"},
                    "planner": {"properties": {"category": {"$ref": "#/$defs/words"}, "budget": {"type": "number"}},
                                "required": ["category", "budget"]}},
     "required": ["parallel_dispatch", "user gives a price limit", "user rules something out", "planner"]},
    {"properties": {"parallel_dispatch": {"$ref": "#/$defs/fork"},
                    "user gives a price limit": {"const": "no"}, "user rules something out": {"const": "yes"},
                    "planner": {"properties": {"category": {"$ref": "#/$defs/words"}, "add": {"$ref": "#/$defs/exclusions"}},
                                "required": ["category", "add"]}},
     "required": ["parallel_dispatch", "user gives a price limit", "user rules something out", "planner"]},
    {"properties": {"parallel_dispatch": {"$ref": "#/$defs/fork"},
                    "user gives a price limit": {"const": "yes"}, "user rules something out": {"const": "yes"},
                    "planner": {"properties": {"category": {"$ref": "#/$defs/words"}, "budget": {"type": "number"},
                                               "add": {"$ref": "#/$defs/exclusions"}},
                                "required": ["category", "budget", "add"]}},
     "required": ["parallel_dispatch", "user gives a price limit", "user rules something out", "planner"]},
    {"properties": {"parallel_dispatch": {"properties": {"demands": {"const": []}}, "required": ["demands"]},
                    "chat_fallback": {"type": "object"}, "shopping_summary": {"type": "object"},
                    "ask_user": {"type": "object"}, "price_compare": {"type": "object"},
                    "shipping_calc": {"type": "object"}, "category_insight": {"type": "object"},
                    "forget_preference": {"type": "object"}, "fetch_original": {"type": "object"}},
     "required": ["parallel_dispatch"]}],
   "$defs": {
     "words": {"type": "string", "minLength": 1, "maxLength": 100},
     "fork": {"required": ["demands"], "properties": {"demands": {"type": "array", "minItems": 1, "maxItems": 16, "items": {
       "properties": {"task": {"$ref": "#/$defs/words"}, "expected_category": {"$ref": "#/$defs/words"},
                      "target_name": {"$ref": "#/$defs/words"}},
       "required": ["task", "expected_category"]}}}},
     "exclusions": {"type": "array", "maxItems": 5, "items": {
       "properties": {"value": {"$ref": "#/$defs/words"}, "polarity": {"const": "unwanted"}},
       "required": ["value", "polarity"]}}}}

answer: >-
  {"properties": {"reply": {"type": "string"}}, "required": ["reply"]}

search: >-
  {"required": ["item_search"], "properties": {"item_search": {
    "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}}

result: >-
  {"anyOf": [
    {"properties": {"status": {"enum": ["found", "not_found"]},
                    "item_ids": {"type": "array", "maxItems": 20, "items": {"type": "string"}}},
     "required": ["status", "item_ids"]},
    {"required": ["item_search"], "properties": {"item_search": {
      "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}},
    {"required": ["web_search"], "properties": {"web_search": {
      "properties": {"query": {"type": "string", "maxLength": 100}}, "required": ["query"]}}}]}
