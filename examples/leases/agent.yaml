# Typed results from made-up leases. See docs/agents.md.
version: 1

prompt: You review leases. Dispatch one executor for each lease that the user names.

documents:
  paths: [leases]

model:
  provider: llama.cpp

require: fork

fork:
  demand:
    type: object
    required: [lease]
    properties:
      lease: {type: string, maxLength: 40, description: The name of one lease}
  first_search: {tool: search_documents, arguments: {query: lease}}
  result:
    type: object
    required: [lease, notice_days, rent]
    additionalProperties: false
    properties:
      lease: {type: string}
      notice_days: {type: integer}
      rent: {type: number}

# A constrained reply has its members in alphabetical order, so a small model reasons before it picks.
output:
  type: object
  required: [because, lease]
  additionalProperties: false
  properties:
    because: {type: string}
    lease: {type: string}
