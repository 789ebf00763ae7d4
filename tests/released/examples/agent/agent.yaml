# A help desk for a made-up team handbook. See docs/agents.md.
version: 1

prompt:
  - name: role
    text: You answer questions from the team's handbook, and from nothing else.
  - name: main_agent
    text: |
      Split the question into independent parts and dispatch one demand for each. Then answer from
      the results, and name the pages. If the handbook lacks an answer, say so and offer to file a gap.
  - name: executor
    text: |
      If your last message holds a <demand>, you are an executor. Search for it, then reply with the
      facts and their page, or with "not found".

model:
  provider: openai

limits:
  fork_width: 4
  executor_timeout_s: 60

servers:
  handbook:
    command: [python3, handbook_server.py]
    trust_hints: true

tools:
  search:
    callers: executors
    is_search: true
    timeout_s: 10
  file_gap:
    callers: main_agent
    approval: true
