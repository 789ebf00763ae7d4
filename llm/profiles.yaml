# What differs between providers. `defaults` comes first, then the provider, then each entry of its
# `models` that has a start of the model's name.
#
# format          openai-chat, openai-responses or anthropic-messages
# body            The only fields that are sent besides the model, the tools and the messages.
# cap_field       Takes request.max_output_tokens; cache_key_field takes cache.key. "" sends none.
# fills_cap       Fields that make the model write up to its cap. Only load tests send them.
# marker          Marks the end of the prefix and of an inherited history; with marks_history, also
#                 the end of each request.
# readable_at     When other requests can read what one wrote: start, first_token or end.
# writes_needed   Requests after which the shared prefix is in the cache.
# usage           Paths to the counts, a later one winning.
# errors          Parts of an error's body, in lower case, that tell its class.
# throttle_s      How long a 429 is retried, whatever http.retries says.
# constrain       How a reply of a known shape is asked for. tool_choice: by that field. schema: by
#                 response_format, with tool_choice none, for servers that hold the whole reply to
#                 a grammar. none: not at all; the reply is still checked.
# own_call        Fields for a call that the runtime made, such as an executor's first search.
# has_props       The server tells its slots and its window at /props.
# patience        Multiplies the time limits that the user has left at their defaults.
version: 1

defaults:
  format: openai-chat
  key_variable: ""
  model: default
  body: {stream_options: {include_usage: true}}
  cap_field: max_tokens
  fills_cap: {}
  cache_key_field: ""
  marker: {}
  marks_history: false
  reasoning_field: ""
  readable_at: end
  writes_needed: 1
  cache_ttl_s: 300
  throttle_s: 0
  constrain: none
  own_call: {}
  has_props: false
  patience: 1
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
    unknown_model: [model_not_found, model not found, model not exist, unknown model, not a valid model,
                    does not exist, is not found for api version, try pulling it]
    context_too_long: [context_length_exceeded, maximum context length, exceeds the context window,
                       prompt is too long, input token count, range of input length,
                       available context size]

providers:
  openai:
    base_url: https://api.openai.com/v1
    key_variable: OPENAI_API_KEY
    model: gpt-4.1-mini
    cap_field: max_completion_tokens
    constrain: tool_choice
    cache_key_field: prompt_cache_key
    models:
      # These cache only at breakpoints; earlier models refuse one.
      - starts: &with_breakpoints [gpt-5.6, gpt-5.7, gpt-5.8, gpt-5.9, gpt-6]
        marker: &breakpoint {prompt_cache_breakpoint: {mode: explicit}}
        cache_ttl_s: 1800
      # It refuses tools together with reasoning here, though not in Responses.
      - starts: [gpt-5.6]
        body: {reasoning_effort: none}

  openai-responses:
    format: openai-responses
    base_url: https://api.openai.com/v1
    key_variable: OPENAI_API_KEY
    model: gpt-4.1-mini
    body: {stream_options: null, store: false}
    cap_field: max_output_tokens
    constrain: tool_choice
    cache_key_field: prompt_cache_key
    usage:
      input: [input_tokens]
      output: [output_tokens]
      cached: [input_tokens_details/cached_tokens]
      cache_write: [input_tokens_details/cache_write_tokens]
    models:
      - starts: [gpt-5, gpt-6, o1, o3, o4]
        body: {include: [reasoning.encrypted_content]}
      - starts: *with_breakpoints
        marker: *breakpoint
        cache_ttl_s: 1800

  anthropic:
    format: anthropic-messages
    base_url: https://api.anthropic.com
    key_variable: ANTHROPIC_API_KEY
    model: claude-haiku-4-5
    body: {stream_options: null, max_tokens: 8192}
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

  dashscope:
    base_url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
    key_variable: DASHSCOPE_API_KEY
    model: qwen-plus
    body: {parallel_tool_calls: true}
    marker: *ephemeral
    marks_history: true
    throttle_s: 60
    usage:
      cache_write: [prompt_tokens_details/cache_creation_input_tokens]
    # Its insufficient_quota is a throttle.
    errors: {no_credit: [arrearage]}

  deepseek:
    base_url: https://api.deepseek.com
    key_variable: DEEPSEEK_API_KEY
    model: deepseek-v4-flash
    reasoning_field: reasoning_content  # Each assistant message must have it.
    writes_needed: 2  # It stores a prefix once two requests have shared it.
    cache_ttl_s: 3600

  gemini:
    base_url: https://generativelanguage.googleapis.com/v1beta/openai
    key_variable: GEMINI_API_KEY
    model: gemini-2.5-flash
    cache_ttl_s: 180
    errors: {no_credit: []}  # It words a throttle as a quota.
    models:
      # These refuse a call without a signature, and take this in place of one.
      - starts: [gemini-3]
        own_call: {extra_content: {google: {thought_signature: skip_thought_signature_validator}}}

  openrouter:
    base_url: https://openrouter.ai/api/v1
    key_variable: OPENROUTER_API_KEY
    model: openrouter/auto
    cache_key_field: session_id
    models:
      - starts: [anthropic/, qwen/]
        marker: *ephemeral
        marks_history: true
      - starts: [openai/gpt-5.6, openai/gpt-6]
        marker: *breakpoint

  vllm:
    base_url: http://127.0.0.1:8000/v1
    readable_at: start
    constrain: tool_choice
    fills_cap: {ignore_eos: true}

  llama.cpp:
    base_url: http://127.0.0.1:8080/v1
    fills_cap: {ignore_eos: true}
    cache_ttl_s: 3600
    constrain: schema
    has_props: true
    patience: 12  # On a few cores, it takes minutes to read a prompt.

  ollama:
    base_url: http://127.0.0.1:11434/v1
    constrain: schema
    patience: 12
