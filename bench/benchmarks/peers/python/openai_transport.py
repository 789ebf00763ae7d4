"""The HTTP client for peers that call the model through the `openai` package."""

import httpx2
import openai

MOST_CONNECTIONS = 10_000


def unthrottled_client() -> httpx2.AsyncClient:
    """Uses aiohttp, which the `openai` package recommends for many calls at once."""
    limits = httpx2.Limits(
        max_connections=MOST_CONNECTIONS,
        max_keepalive_connections=MOST_CONNECTIONS,
        keepalive_expiry=600,
    )
    # A busy event loop can take longer to finish connecting than the default allows.
    return openai.DefaultAioHttpClient(limits=limits, timeout=600)
