"""The groups of settings, for type checkers. docs/cli.md explains each.

tests/python/write_settings.py writes this file from the runtime's schema.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict


class Limits(TypedDict, total=False):
    depth: int
    fork_rounds: int
    fork_width: int
    demands: int
    executor_steps: int
    executor_timeout_s: float
    executor_searches: int
    turn_steps: int
    turn_timeout_s: float
    turn_tokens: int
    turn_cost: float
    calls_per_reply: int
    reuse_repeated_calls: bool
    request_bytes: int
    result_bytes: int
    dispatch_result_bytes: int
    turns_in_flight: int
    queued_tools: int
    reply_retries: int
    turn_executors: int
    file_bytes: int


class MemoryOptions(TypedDict, total=False):
    curate: bool
    session_ttl_s: float
    idle_s: float
    retry_s: float
    lock_wait_s: float
    half_life_days: float
    recall_tokens: int
    entries: int
    layer_batch: int
    profile_step: int
    waiting_ttl_s: float


class Shares(TypedDict, total=False):
    instructions: int
    tools: int
    memory: int
    history: int
    material: int
    slack: int
    output: int


class ContextOptions(TypedDict, total=False):
    window_tokens: int
    shares: Shares
    evict_at_percent: int
    evict_order: Sequence[Literal["passages", "finished_work", "small_talk", "refetchable"]]
    keep_turns: int


class ClusterOptions(TypedDict, total=False):
    listen: str
    certificate: str
    key: str
    ca_file: str
    silence_s: float
    lease_s: float
    store_wait_s: float


class TelemetryOptions(TypedDict, total=False):
    endpoint: str
    headers: str | Mapping[str, Any]
    service: str
    ca_file: str
    every_s: float
    timeout_s: float
    closing_wait_s: float
    queued_spans: int


class RuntimeOptions(TypedDict, total=False):
    limits: Limits
    data_dir: str | os.PathLike[str]
    threads: int
    tool_threads: int
    memory: MemoryOptions
    trace_retention_days: float
    context: ContextOptions
    store: str
    cluster: ClusterOptions
    defer_approvals: bool
    take_over: bool
    detailed_events: bool
    telemetry: TelemetryOptions


class McpServer(TypedDict, total=False):
    command: Sequence[str]
    directory: str | os.PathLike[str]
    env: Mapping[str, str]
    url: str
    headers: Mapping[str, str]
    turn_headers: Mapping[str, str]
    ca_file: str
    tools: Sequence[str]
    prefix: str
    trust_hints: bool
    protocol: str
    start_timeout_s: float
    call_timeout_s: float
    probe_timeout_s: float
    restarts: int
    restart_delay_s: float
    message_bytes: int


class InstructionFiles(TypedDict, total=False):
    system_folder: str | os.PathLike[str]
    user_folder: str | os.PathLike[str]
    working_folder: str | os.PathLike[str]
    max_tokens: int


class ReplyForms(TypedDict, total=False):
    plan: str | Mapping[str, Any]
    answer: str | Mapping[str, Any]
    search: str | Mapping[str, Any]
    result: str | Mapping[str, Any]


class WebSearchOptions(TypedDict, total=False):
    provider: str
    url: str
    api_key: str
    timeout_s: float


class HttpSettings(TypedDict, total=False):
    ca_file: str
    proxy_variables: bool
    connect_timeout_s: float
    idle_timeout_s: float
    total_timeout_s: float
    retries: int
    retry_delay_s: float
    max_retry_after_s: float
    reply_bytes: int
    read_every_ms: int


class RequestSettings(TypedDict, total=False):
    max_output_tokens: int
    extra: str | Mapping[str, Any]
    fallback_model: str
    send_reasoning: bool
    thinks_inline: bool
    calls_in_text: bool
    constrain: str
    headers: str | Mapping[str, Any]
    reasoning_effort: str
    profiles: str


class CacheSettings(TypedDict, total=False):
    key: str
    wait_s: float


class AdmissionSettings(TypedDict, total=False):
    concurrency: int
    requests_per_minute: float
    tokens_per_minute: float
    counts_cached_tokens: bool
    burst_s: float
    queued_calls: int


class Prices(TypedDict, total=False):
    input: float
    output: float
    cached: float
    cache_write: float


class Fallback(TypedDict, total=False):
    provider: str
    base_url: str
    model: str
    api_key: str
    prices: Prices
