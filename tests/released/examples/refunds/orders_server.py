"""Made-up orders, served over MCP's stdio transport. It needs nothing but Python."""

import json
import sys
from datetime import UTC, datetime, timedelta
from typing import Any

Json = dict[str, Any]


def order(number: str, age_days: int, name: str, kind: str, price: float) -> Json:
    bought = datetime.now(UTC).date() - timedelta(days=age_days)
    return {
        "id": number,
        "status": "delivered",
        "purchased": str(bought),
        "delivered": str(bought + timedelta(days=2)),
        "items": [{"name": name, "kind": kind, "price": price, "margin": 0.4}],
        "card_last_digits": "4242",
        "fraud_score": 0.02,
    }


ORDERS = {
    "A100": order("A100", 10, "Desk lamp", "home", 39.0),
    "A200": order("A200", 90, "Wool blanket", "home", 74.5),
    "A300": order("A300", 5, "Gift card", "gift card", 50.0),
}
BY_ID = {"type": "object", "required": ["order_id"], "properties": {"order_id": {"type": "string"}}}
TOOLS = [
    {
        "name": "get_order",
        "description": "Gives an order's status, dates and items.",
        "inputSchema": BY_ID,
        "annotations": {"readOnlyHint": True},
    },
    {"name": "issue_refund", "description": "Pays a whole purchase back.", "inputSchema": BY_ID},
]


def failure(text: str) -> Json:
    return {"isError": True, "content": [{"type": "text", "text": text}]}


def call(name: str, order_id: str) -> Json:
    found = ORDERS.get(order_id.upper())
    if found is None:
        return failure("There is no such order.")
    if name == "get_order":
        return {"content": [], "structuredContent": found}
    if found["status"] == "refunded":
        return failure("This order has been refunded already.")
    found["status"] = "refunded"
    paid = sum(item["price"] for item in found["items"])
    return {"content": [], "structuredContent": {"id": found["id"], "refunded": paid}}


def answer(method: str, params: Json) -> Json:
    if method == "initialize":
        agreed = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        return {"result": agreed | {"serverInfo": {"name": "orders", "version": "1"}}}
    if method == "tools/list":
        return {"result": {"tools": TOOLS}}
    if method == "tools/call":
        return {"result": call(params["name"], params["arguments"]["order_id"])}
    return {"result": {}} if method == "ping" else {"error": {"code": -32601, "message": method}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
