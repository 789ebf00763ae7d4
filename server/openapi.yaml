openapi: 3.1.0
info:
  title: Tine
  version: "1"
  description: An agent that forks, over HTTP. Later versions may add fields, events and error codes.
security: [{token: []}, {}]

paths:
  /v1/models:
    get:
      summary: The one model, tine.
      responses:
        "200":
          description: A list in OpenAI's shape.
          content:
            application/json:
              schema:
                type: object
                required: [object, data]
                properties: {data: {type: array, items: &model {$ref: "#/components/schemas/Model"}}}
        default: &refusal {$ref: "#/components/responses/Refusal"}
  /v1/models/{model}:
    get:
      summary: That model.
      parameters: [{name: model, in: path, required: true, schema: &text {type: string}}]
      responses:
        "200": {description: The model., content: {application/json: {schema: *model}}}
        default: *refusal
  /v1/chat/completions:
    post:
      summary: A turn, in OpenAI's format. Other fields, system messages and tools are ignored.
      parameters: &repeatable
        - {name: Idempotency-Key, in: header, schema: *text, description: A repeat within a day gets the same turn.}
        - &last_event {name: Last-Event-ID, in: header, schema: *text, description: A stream goes on after this event.}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [messages]
              properties:
                messages: &messages
                  type: array
                  items: {type: object, required: [role], properties: {role: *text, content: {}}}
                stream: &flag {type: boolean}
                stream_options: {type: object, properties: {include_usage: *flag}}
      responses:
        "200":
          description: "The completion, or its chunks and then [DONE] or an error."
          content:
            application/json:
              schema:
                type: object
                required: [id, object, created, model, choices, usage, tine]
                properties: {tine: &result {$ref: "#/components/schemas/Result"}}
            text/event-stream: &stream {schema: *text}
        "204": &seen {description: Last-Event-ID names the final event.}
        default: *refusal
  /v1/agui:
    post:
      summary: A turn, as an AG-UI run. A repeated runId gets the same turn.
      parameters: [*last_event]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [threadId, runId, messages]
              properties:
                threadId: *text
                runId: *text
                messages: *messages
                resume:
                  description: Answers to interrupts. A payload has approved, and may have editedArgs or a reason.
                  type: array
                  items:
                    type: object
                    required: [interruptId, status]
                    properties: {interruptId: *text, status: {enum: [resolved, cancelled]}, payload: {}}
      responses:
        "200": {description: Events that end with RUN_FINISHED or RUN_ERROR., content: {text/event-stream: *stream}}
        "204": *seen
        default: *refusal

  /v1/agent:
    get:
      summary: What the agent says of itself, and who is asking.
      responses:
        "200":
          description: What an empty chat shows.
          content:
            application/json:
              schema:
                type: object
                required: [name, purpose, examples, user, signed_in, memory]
                properties:
                  name: *text
                  purpose: *text
                  examples: {type: array, items: *text}
                  user: *text
                  signed_in: {type: boolean, description: False if the server has no tokens.}
                  memory: {type: [object, "null"], description: "Null for an agent with none. After idle_s, the curator reads an open session."}
        default: *refusal
  /v1/chats:
    get:
      summary: The user's 40 sessions that were last active, each with its topic.
      responses: &chats
        "200":
          description: The latest first.
          content:
            application/json:
              schema:
                type: object
                required: [chats, more]
                properties:
                  chats: {type: array, items: {allOf: [{$ref: "#/components/schemas/Session"}], required: [topic]}}
                  more: *flag
        default: *refusal
  /v1/chats/before/{session}:
    get:
      summary: The next 40, after that one in the list.
      parameters: [{name: session, in: path, required: true, schema: *text}]
      responses: *chats
  /v1/sessions:
    get:
      summary: The user's sessions, oldest first.
      responses:
        "200":
          description: The sessions.
          content:
            application/json:
              schema:
                type: object
                required: [sessions]
                properties: {sessions: {type: array, items: &session {$ref: "#/components/schemas/Session"}}}
        default: *refusal
    post:
      summary: An id that nobody can guess. The session begins with its first turn.
      responses:
        "201":
          description: The id.
          content: {application/json: {schema: {type: object, required: [id], properties: {id: *text}}}}
        default: *refusal
  /v1/sessions/{session}:
    parameters: &in_session [{name: session, in: path, required: true, schema: *text}]
    get:
      summary: A session with its constraints and its last 100 turns.
      responses:
        "200":
          description: The session.
          content:
            application/json:
              schema:
                allOf: [*session]
                required: [state, constraints, recalled, running_turn, last_turns]
                properties:
                  state: {description: The application's. For the shop it holds the constraints.}
                  constraints:
                    description: What holds in the session, in the application's words.
                    type: array
                    items: {type: object, required: [label, value], properties: {label: *text, value: *text}}
                  recalled: {type: array, items: *text, description: The keys of the memory's entries that its next turn gets.}
                  running_turn: {type: [string, "null"]}
                  open_turn: {oneOf: [&open_turn {$ref: "#/components/schemas/OpenTurn"}, {type: "null"}]}
                  last_turns:
                    type: array
                    items:
                      type: object
                      required: [id, text, result]
                      properties: {id: *text, text: *text, result: {oneOf: [*result, {type: "null"}]}}
        default: *refusal
    delete:
      summary: Cancels its turn and ends it. The curator then reads it; its trace stays.
      responses: &done
        "204": {description: Done.}
        default: *refusal
  /v1/sessions/{session}/turns:
    parameters: *in_session
    post:
      summary: Runs a turn. It goes on if the client leaves.
      parameters: *repeatable
      requestBody: &words
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: *text
                stream: *flag
                pinned: *flag
                reopen: {type: boolean, description: A session that has ended goes on with its history. Otherwise its id begins a new one.}
                files:
                  description: Pictures and PDFs, each in base64 or as a data URL.
                  type: array
                  items: {type: object, required: [data], properties: {name: *text, data: *text}}
      responses: &turn
        "200":
          description: The result, also of a turn that failed; or its events.
          content:
            application/json: {schema: *result}
            text/event-stream: &events
              schema: {type: string, description: Each event's name and data make an Event.}
        "204": *seen
        default: *refusal
  /v1/sessions/{session}/answer:
    parameters: *in_session
    post:
      summary: Answers the agent's question. It is refused with 409 if none is open.
      parameters: *repeatable
      requestBody: *words
      responses: *turn
  /v1/sessions/{session}/approvals:
    parameters: *in_session
    post:
      summary: Approves or denies calls that wait, and goes on with their turn. It is safe to repeat.
      parameters: [*last_event]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [decisions]
              properties:
                stream: *flag
                decisions:
                  type: array
                  items:
                    type: object
                    required: [call, approved]
                    properties:
                      call: *text
                      approved: *flag
                      arguments: {type: object, description: In place of the call's own.}
                      reason: {type: string, description: For a denial. The model reads it.}
      responses: *turn
  /v1/sessions/{session}/cancel:
    parameters: *in_session
    post:
      summary: Cancels its turn, and returns once that has ended.
      responses:
        "200":
          description: Whether one was open.
          content: {application/json: {schema: {type: object, required: [cancelled], properties: {cancelled: *flag}}}}
        default: *refusal
  /v1/requests/{key}/cancel:
    post:
      summary: Cancels the turn with that Idempotency-Key. If its request reaches this server only later, it gets a 409.
      parameters: [{name: key, in: path, required: true, schema: *text}]
      responses:
        "200":
          description: The turn's id, once it has ended; null if there is none.
          content: {application/json: {schema: {type: object, required: [turn], properties: {turn: {type: [string, "null"]}}}}}
        default: *refusal
  /v1/sessions/{session}/trace:
    parameters: *in_session
    get:
      summary: Its trace, for tine replay and tine trace.
      responses:
        "200": {description: JSON Lines., content: {application/jsonl: {schema: *text}}}
        default: *refusal
  /v1/sessions/{session}/timeline:
    parameters: *in_session
    get:
      summary: Its trace as the viewer reads it.
      responses:
        "200":
          description: Lanes, steps and requests, and whether it replays.
          content:
            application/json:
              schema: {type: object, required: [version, session, turns, messages, prefixes, replay]}
        default: *refusal
  /v1/runs:
    get:
      summary: The user's turns, of ended sessions too. A server without users adds its named jobs.
      parameters:
        - {name: q, in: query, schema: *text, description: "Words that a run's request, answer, errors, executors' labels or ids must all hold."}
        - {name: show, in: query, schema: {enum: [all, problems, open, jobs]}}
        - {name: order, in: query, schema: {enum: [newest, oldest, slowest, dearest, failures]}}
        - {name: in, in: query, schema: *text, description: "A job's id, to list its shards."}
        - {name: offset, in: query, schema: {type: integer, minimum: 0}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 50}}
      responses:
        "200":
          description: One page of them.
          content:
            application/json:
              schema:
                type: object
                required: [runs, matches, unread, group]
                properties:
                  matches: {type: integer}
                  unread: {type: integer, description: Traces that it has yet to read. Ask again until there are none.}
                  runs:
                    type: array
                    items: &run
                      type: object
                      required: [kind, id, turn, session, user, text, status, error, unix_ms, us, usage, parts, finished, failed]
                      properties:
                        kind: {enum: [turn, job]}
                        us: {type: integer, description: "How long it took, in microseconds."}
                        parts: {type: integer, description: "A turn's demands, or a job's rows."}
                  group: {oneOf: [*run, {type: "null"}]}
        default: *refusal
  /v1/runs/{id}:
    get:
      summary: The trace of a listed turn as the viewer reads it, with what runs marked as running.
      parameters:
        - {name: id, in: path, required: true, schema: *text}
        - {name: unless, in: query, schema: *text, description: The stamp of an earlier response.}
      responses:
        "200":
          description: As a session's timeline.
          content:
            application/json:
              schema: {type: object, required: [version, id, stamp, session, turns, messages, prefixes, replay]}
        "204": {description: Nothing has changed.}
        default: *refusal
  /v1/turns:
    get:
      summary: The user's turns that run, were interrupted or need approval.
      responses:
        "200":
          description: The turns, oldest first.
          content:
            application/json:
              schema: {type: object, required: [turns], properties: {turns: {type: array, items: *open_turn}}}
        default: *refusal
  /v1/turns/{turn}:
    parameters: &in_turn [{name: turn, in: path, required: true, schema: *text}]
    get:
      summary: Waits for a turn that is open or of the last day.
      responses:
        "200": {description: Its result., content: {application/json: {schema: *result}}}
        default: *refusal
  /v1/turns/{turn}/events:
    parameters: *in_turn
    get:
      summary: Its events, which end with exactly one that is named finished.
      parameters: [*last_event]
      responses:
        "200": {description: The events., content: {text/event-stream: *events}}
        "204": *seen
        default: *refusal

  /v1/memory:
    get:
      summary: What is remembered of the user.
      responses:
        "200":
          description: As tine memory list gives it.
          content:
            application/json:
              schema:
                type: object
                required: [preferences, facts, agreements, sessions_to_curate]
                properties:
                  preferences: &entries
                    type: array
                    items: {type: object, required: [key, text], properties: {key: *text, text: *text}}
                  facts: *entries
                  agreements: *entries
        default: *refusal
    delete:
      summary: Erases all of it. Sessions and traces stay.
      responses: *done
  /v1/memory/{kind}/{id}:
    delete:
      summary: Erases a topic or a theme, a stored message or search, or a score of the profile, and what rests on it.
      parameters:
        - {name: kind, in: path, required: true, schema: {enum: [notes, messages, profile]}}
        - {name: id, in: path, required: true, schema: *text, description: "Its id in /v1/user, or the score's name."}
      responses: *done
  /v1/memory/{key}:
    delete:
      summary: Forgets the entries that a key or a word names, and all that came of them.
      parameters: [{name: key, in: path, required: true, schema: *text}]
      responses:
        "200":
          description: Their keys.
          content:
            application/json:
              schema: {type: object, required: [forgotten], properties: {forgotten: {type: array, items: *text}}}
        default: *refusal
  /v1/user:
    get:
      summary: The user's memory in full.
      responses:
        "200":
          description: As /v1/memory, with every topic and the stored messages and searches.
          content:
            application/json:
              schema: {type: object, required: [preferences, facts, agreements, profile, important, broad_themes, themes, topics, messages, searches]}
        default: *refusal
    delete:
      summary: Erases the user's memory, sessions and traces.
      responses: *done

  /healthz:
    get:
      summary: The process is serving.
      security: []
      responses: &probe
        "200": {description: It is., content: {application/json: {schema: {type: object, required: [status]}}}}
        default: *refusal
  /readyz:
    get:
      summary: It takes new turns. 503 while it drains, or cannot store a turn.
      security: []
      responses: *probe
  /metrics:
    get:
      summary: For Prometheus.
      responses:
        "200": {description: The text format., content: {text/plain: {schema: *text}}}
        default: *refusal

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Refusal:
      description: The request was not served. A 429 or a 503 may be tried again.
      headers: {Retry-After: {schema: {type: integer}}}
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: &error {$ref: "#/components/schemas/Error"}}}
  schemas:
    Error: {type: object, required: [code, message], properties: {code: *text, message: *text, type: *text}}
    Model: {type: object, required: [id, object, created, owned_by]}
    Session:
      type: object
      required: [id, user, status, turns, opened, last_active]
      properties: {id: *text, user: *text, status: {enum: [open, ended, expired]}, turns: {type: integer}}
    OpenTurn:
      type: object
      required: [id, session, status]
      properties:
        id: *text
        session: *text
        status: {enum: [running, interrupted, needs_approval]}
        pending: &pending
          type: array
          items:
            type: object
            required: [id, tool, arguments]
            properties: {id: *text, tool: *text, arguments: {type: object}}
    Result:
      type: object
      required: [turn, session, status, text, items, forks, usage]
      additionalProperties: false
      properties:
        turn: *text
        session: *text
        status: {enum: [answered, partial, not_found, needs_input, needs_approval, failed]}
        pending: *pending
        resumed: {type: object, description: The result of an interrupted turn that was finished first.}
        text: *text
        items: {type: array, items: {type: object}}
        output: {description: The typed answer, if the agent has an output schema.}
        limits: {type: array, items: {type: object, required: [limit, message]}}
        sources: {type: array, items: {type: object, required: [n, source]}}
        forks:
          type: array
          items:
            type: object
            required: [index, demand, status]
            properties: {status: &fork_status {enum: [found, not_found, failed, timed_out, cancelled]}}
        usage: {type: object, required: [model_calls, input_tokens, cached_tokens, output_tokens]}
        error: *error
    Event:
      type: object
      required: [event, data]
      oneOf:
        - properties: {event: {const: started}, data: {required: [turn, session]}}
        - properties: {event: {const: fork_started}, data: {required: [agent, demand]}}
        - properties:
            event: {const: fork_finished}
            data: {required: [agent, status], properties: {status: *fork_status, error: *error}}
        - properties: {event: {const: tool_called}, data: {required: [agent, tool]}}
        - properties: {event: {const: merging}, data: {required: [agent]}}
        - properties: {event: {enum: [text, notice, limit]}, data: {required: [text]}}
        - properties: {event: {const: finished}, data: *result}
