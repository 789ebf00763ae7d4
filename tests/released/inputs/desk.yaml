version: 1
prompt:
  - {name: role, text: You are the refund desk.}
  - {name: customer, changes: per_user, text: "You are serving {{user}}."}
  - {name: today, changes: per_turn, text: "Today is {{date}}."}
examples:
  - {user: "Can I return it?", assistant: "Yes, within 30 days [2]."}
documents:
  paths: [../examples/refunds/policies]
ask_user: true
fork: {mode: inherit}
model: {provider: openai, name: scripted, prices: {input: 1, output: 4}}
servers:
  orders:
    command: [python3, orders_server.py]
    directory: ../examples/refunds
    trust_hints: true
tools:
  get_order: {shown_fields: [id, status, items.name]}
