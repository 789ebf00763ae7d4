# What differs between providers and models. For one model, these apply in order: `defaults`, the
# entries of `models` that match it, its provider, and the matching entries of that provider's
# `models`. An entry matches if one of its `starts` begins the name, or follows a "/" or "." in it.
# The setting request.profiles names a file of the same form, which goes over this one.
#
# like            The provider that this one, or these models, are otherwise like.
# format          openai-chat, openai-responses or anthropic-messages
# body            The only fields that are sent besides the model, the tools and the messages.
# cap_field       Takes request.max_output_tokens; cache_key_field takes cache.key. "" sends none.
# effort_field    The path that takes request.reasoning_effort.
# reasons_like    The provider whose format is needed for tools together with reasoning.
# reasoning_field Each assistant message must have it.
# binds_reasoning Reasoning is refused once anything before it has changed.
# fills_cap       Fields that make the model write up to its cap. Only load tests send them.
# marker          Marks the end of the prefix and of an inherited history; with marks_history, also
#                 the end of each request.
# readable_at     When other requests can read what one wrote: start, first_token or end.
# writes_needed   Requests after which the shared prefix is in the cache.
# min_cache_tokens  A shorter prefix is never cached, so no call waits for it.
# window_tokens   Caps context.window_tokens. 0: unknown.
# max_tools       0: any number.
# takes           pictures and PDFs. What it leaves out is refused before any call.
# usage           Paths to the counts, a later one winning.
# errors          Parts of an error's body, in lower case, that tell its class.
# throttle_s      How long a 429 is retried, whatever http.retries says.
# has_quota       False for a server of your own, which needs no careful start.
# constrain       How a reply of a known shape is asked for. tool_choice: by that field. schema: by
#                 response_format, with tool_choice none, for servers that hold the whole reply to
#                 a grammar. none: not at all; the reply is still checked.
# own_call        Fields for a call that the runtime made, such as an executor's first search.
# has_props       The server tells its slots and its window at /props.
# patience        Multiplies the time limits that the user has left at their defaults.
# prices          By a model's exact name, for a million tokens at the provider's own base_url, as
#                 of prices_date. `long` holds for a request with more than so many tokens.
version: 1

defaults:
  format: openai-chat
  base_url: ""
  key_variable: ""
  model: default
  body: {stream_options: {include_usage: true}}
  cap_field: max_tokens
  effort_field: reasoning_effort
  reasons_like: ""
  fills_cap: {}
  cache_key_field: ""
  marker: {}
  marks_history: false
  reasoning_field: ""
  binds_reasoning: false
  readable_at: end
  writes_needed: 1
  cache_ttl_s: 300
  min_cache_tokens: 0
  window_tokens: 0
  max_tools: 0
  takes: [pictures, PDFs]
  throttle_s: 0
  has_quota: true
  constrain: none
  own_call: {}
  has_props: false
  patience: 1
  prices: {}
  prices_date: ""
  usage:
    input: [prompt_tokens]
    input_leaves_out_cache: false
    output: [completion_tokens]
    total: [total_tokens]
    cached: [prompt_cache_hit_tokens, prompt_tokens_details/cached_tokens]
    cache_write: [prompt_tokens_details/cache_write_tokens]
  errors:
    no_credit: [insufficient_quota, insufficient balance]
    unauthorized: [invalid_api_key, api key not valid]
    unknown_model: [model_not_found, model not found, "' not found", model not exist, unknown model,
                    not a valid model, does not exist, is not found for api version, try pulling it]
    context_too_long: [context_length_exceeded, maximum context length, exceeds the context window,
                       prompt is too long, input token count, range of input length,
                       available context size]

# What holds wherever a model is served. The facts and the prices are from litellm 1.115.1's list.
models:
  - {starts: [gpt-4o], window_tokens: 128000, min_cache_tokens: 1024}
  - {starts: [gpt-5], window_tokens: 272000, min_cache_tokens: 1024}
  - {starts: [gpt-4.1, gpt-5.6, gpt-6], window_tokens: 922000, min_cache_tokens: 1024}
  - {starts: [claude-haiku-4-5, claude-opus-4-5], window_tokens: 200000, min_cache_tokens: 4096}
  - {starts: [claude-sonnet-4-6, claude-opus-4-8, claude-sonnet-5], window_tokens: 1000000, min_cache_tokens: 1024}
  - {starts: [claude-opus-4-6], window_tokens: 1000000, min_cache_tokens: 4096}
  - {starts: [claude-opus-4-7], window_tokens: 1000000, min_cache_tokens: 2048}
  - starts: [claude-haiku-5, claude-sonnet-5-5, claude-opus-5, claude-fable-5]
    window_tokens: 1000000
    min_cache_tokens: 512
  - {starts: [claude-], binds_reasoning: true}
  - {starts: [claude-3, claude-haiku-4, claude-sonnet-4, claude-opus-4], binds_reasoning: false}
  - {starts: [gemini-3], window_tokens: 1048576, min_cache_tokens: 4096}

providers:
  openai:
    base_url: https://api.openai.com/v1
    key_variable: OPENAI_API_KEY
    model: gpt-6-luna
    cap_field: max_completion_tokens
    constrain: tool_choice
    cache_key_field: prompt_cache_key
    models:
      - {starts: [gpt-3, gpt-4, gpt-5, gpt-6], max_tools: 128}
      # These cache only at breakpoints; earlier models refuse one.
      - starts: &with_breakpoints [gpt-5.6, gpt-5.7, gpt-5.8, gpt-5.9, gpt-6]
        marker: &breakpoint {prompt_cache_breakpoint: {mode: explicit}}
        cache_ttl_s: 1800
      # Chat Completions refuses their tools together with reasoning, and only some can do without.
      - {starts: [gpt-5.4, gpt-5.6, gpt-6], reasons_like: openai-responses}
      - {starts: [gpt-5.4-pro, gpt-6, gpt-7], like: openai-responses}
      - starts: [gpt-5.6, gpt-6-luna, gpt-6-sol, gpt-6.1-terra]
        like: ""
        body: {reasoning_effort: none}
    prices_date: &prices_date "2026-12-31"
    prices: &openai_prices
      gpt-5.6-luna: {input: 0.2, output: 1.2, cached: 0.02, cache_write: 0.25,
        long: {above_tokens: 272000, input: 0.4, output: 1.8, cached: 0.04, cache_write: 0.5}}
      gpt-5.6-terra: {input: 2, output: 12, cached: 0.2, cache_write: 2.5,
        long: {above_tokens: 272000, input: 4, output: 18, cached: 0.4, cache_write: 5}}
      gpt-5.6-sol: {input: 5, output: 30, cached: 0.5, cache_write: 6.25,
        long: {above_tokens: 272000, input: 10, output: 45, cached: 1, cache_write: 12.5}}
      gpt-6-luna: {input: 0.1, output: 0.5, cached: 0.01, cache_write: 0.125,
        long: {above_tokens: 272000, input: 0.2, output: 0.75, cached: 0.02, cache_write: 0.25}}
      gpt-6.1-terra: {input: 1, output: 5, cached: 0.05, cache_write: 1.25,
        long: {above_tokens: 272000, input: 2, output: 7.5, cached: 0.1, cache_write: 2.5}}
      gpt-6-sol: {input: 2, output: 10, cached: 0.2, cache_write: 2.5,
        long: {above_tokens: 272000, input: 4, output: 15, cached: 0.4, cache_write: 5}}
      gpt-6.2-sol: {input: 2, output: 10, cached: 0.1, cache_write: 2.5,
        long: {above_tokens: 272000, input: 4, output: 15, cached: 0.2, cache_write: 5}}
      gpt-6.3-astra: {input: 8, output: 40, cached: 0.4, cache_write: 10,
        long: {above_tokens: 272000, input: 16, output: 60, cached: 0.8, cache_write: 20}}

  openai-responses:
    format: openai-responses
    base_url: https://api.openai.com/v1
    key_variable: OPENAI_API_KEY
    model: gpt-6-luna
    body: {stream_options: null, store: false}
    cap_field: max_output_tokens
    effort_field: reasoning/effort
    constrain: tool_choice
    cache_key_field: prompt_cache_key
    usage:
      input: [input_tokens]
      output: [output_tokens]
      cached: [input_tokens_details/cached_tokens]
      cache_write: [input_tokens_details/cache_write_tokens]
    models:
      - starts: [gpt-5, gpt-6, gpt-7, o1, o3, o4]
        body: {include: [reasoning.encrypted_content]}
      - starts: *with_breakpoints
        marker: *breakpoint
        cache_ttl_s: 1800
    prices_date: *prices_date
    prices: *openai_prices

  anthropic:
    format: anthropic-messages
    base_url: https://api.anthropic.com
    key_variable: ANTHROPIC_API_KEY
    model: claude-haiku-5-5
    body: {stream_options: null, max_tokens: 8192}
    effort_field: output_config/effort
    marker: &ephemeral {cache_control: {type: ephemeral}}
    marks_history: true
    readable_at: first_token
    usage:
      input: [input_tokens]
      input_leaves_out_cache: true
      output: [output_tokens]
      cached: [cache_read_input_tokens]
      cache_write: [cache_creation_input_tokens]
    errors:
      no_credit: [credit balance, billing_error, spend_limit_reached, usage limits]
    models:
      # Later ones refuse a forced call.
      - starts: [claude-3, claude-haiku-4, claude-sonnet-4, claude-opus-4]
        constrain: tool_choice
      # Their thinking counts against the cap.
      - starts: [claude-haiku-5, claude-sonnet-5, claude-opus-5, claude-fable-5]
        body: {max_tokens: 24000}
    prices_date: *prices_date
    prices:
      claude-haiku-4-5: {input: 1, output: 5, cached: 0.1, cache_write: 1.25}
      claude-haiku-5-5: {input: 0.1, output: 0.5, cached: 0.01, cache_write: 0.125,
        long: {above_tokens: 100000, input: 0.5, output: 2.5, cached: 0.05, cache_write: 0.625}}
      claude-sonnet-4-6: {input: 3, output: 15, cached: 0.3, cache_write: 3.75}
      claude-sonnet-5-5: {input: 2, output: 10, cached: 0.1, cache_write: 2.5}
      claude-opus-5-5: {input: 4, output: 20, cached: 0.2, cache_write: 5}
      claude-fable-5-2: {input: 8, output: 40, cached: 0.2, cache_write: 10}

  dashscope:
    # An account may have a host of its own: WORKSPACE.ap-southeast-1.maas.aliyuncs.com.
    base_url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
    key_variable: DASHSCOPE_API_KEY
    model: qwen3.8-flash
    body: {parallel_tool_calls: true}
    marker: *ephemeral
    marks_history: true
    throttle_s: 60
    usage:
      cache_write: [prompt_tokens_details/cache_creation_input_tokens]
    # Its insufficient_quota is a throttle.
    errors: {no_credit: [arrearage]}
    models:
      - {starts: [qwen], min_cache_tokens: 1024}
    prices_date: *prices_date
    prices:
      qwen3.8-flash: {input: 0.15, output: 0.47, cached: 0.016, cache_write: 0.2}
      qwen3.8-max: {input: 2, output: 6, cached: 0.25}

  deepseek:
    base_url: https://api.deepseek.com
    key_variable: DEEPSEEK_API_KEY
    model: deepseek-flash
    reasoning_field: reasoning_content
    writes_needed: 2  # It stores a prefix once two requests have shared it.
    cache_ttl_s: 3600
    models:
      - {starts: [deepseek-v4-pro], takes: []}
    prices_date: *prices_date
    prices:
      deepseek-flash: {input: 0.3, output: 1.2, cached: 0.006}
      deepseek-v4-pro: {input: 1.32, output: 3.96, cached: 0.044}

  gemini:
    base_url: https://generativelanguage.googleapis.com/v1beta/openai
    key_variable: GEMINI_API_KEY
    model: gemini-3.8-flash
    cache_ttl_s: 180
    errors: {no_credit: []}  # It words a throttle as a quota.
    models:
      # These refuse a call without a signature, and take this in place of one. Older names are
      # routed to them.
      - starts: [gemini-]
        own_call: {extra_content: {google: {thought_signature: skip_thought_signature_validator}}}
    prices_date: *prices_date
    prices:
      gemini-3.5-flash-lite: {input: 0.3, output: 2.5, cached: 0.03}
      gemini-3.8-flash: {input: 0.75, output: 3.75, cached: 0.075}

  openrouter:
    base_url: https://openrouter.ai/api/v1
    key_variable: OPENROUTER_API_KEY
    model: openrouter/auto
    cache_key_field: session_id
    effort_field: reasoning/effort
    models:
      - starts: [anthropic/, qwen/]
        marker: *ephemeral
        marks_history: true
      - starts: [openai/gpt-5.6, openai/gpt-6]
        marker: *breakpoint

  # The model is the name of your deployment.
  azure:
    like: openai
    base_url: https://{resource}.openai.azure.com/openai/v1
    key_variable: AZURE_OPENAI_API_KEY

  # OpenAI's models. docs/providers.md says how to reach the others.
  bedrock:
    like: openai-responses
    base_url: https://bedrock-mantle.us-east-1.api.aws/openai/v1
    key_variable: AWS_BEARER_TOKEN_BEDROCK
    model: openai.gpt-6-luna

  vertex:
    like: gemini
    base_url: https://aiplatform.googleapis.com/v1/projects/{project}/locations/global/endpoints/openapi
    key_variable: VERTEX_ACCESS_TOKEN
    model: google/gemini-3.8-flash

  vllm:
    base_url: http://127.0.0.1:8000/v1
    model: ""  # The one that it serves.
    readable_at: start
    constrain: tool_choice
    fills_cap: {ignore_eos: true}
    has_quota: false
    takes: [pictures]

  llama.cpp:
    base_url: http://127.0.0.1:8080/v1
    fills_cap: {ignore_eos: true}
    cache_ttl_s: 3600
    constrain: schema
    has_props: true
    has_quota: false
    takes: [pictures]
    patience: 12  # On a few cores, it takes minutes to read a prompt.

  ollama:
    base_url: http://127.0.0.1:11434/v1
    constrain: schema
    has_quota: false
    takes: [pictures]
    patience: 12
