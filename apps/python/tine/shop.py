"""The cross-shop shopping agent."""

import os
from collections.abc import Iterable

from ._bridge import native
from ._errors import UsageError
from ._parts import Application
from .settings import WebSearchOptions

__all__ = ["application"]


def application(
    catalogs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    *,
    currency: str = "USD",
    destination: str = "",
    data_dir: str | os.PathLike[str] | None = None,
    web: WebSearchOptions | None = None,
) -> Application:
    """The shopping application. An agent that names no model runs it on offline rules.

    Args:
        catalogs: Files that are searched in place of the imported catalogue.
        currency: Of prices and budgets that name none, and of comparisons.
        destination: The country that shipping is worked out for, unless the user names one.
        data_dir: Holds what `tine catalog import` stored, the rates and the shipping table.
        web: Turns on web search: `provider`, `url`, `api_key` and `timeout_s`.
    """
    files = [catalogs] if isinstance(catalogs, str | os.PathLike) else list(catalogs)
    if not files and not (data_dir and os.path.exists(os.path.join(data_dir, "catalog.db"))):
        raise UsageError(
            "there is no catalogue to search: pass its files, or the data_dir of an imported one"
        )
    options = {
        "catalogs": files,
        "currency": currency,
        "destination": destination,
        "data_dir": data_dir or "",
        "web": web or {},
    }
    return Application({"shop": options}, native.Model.shop_rules())
