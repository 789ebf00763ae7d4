"""A job that reprices a list of products against the shops' catalogues.

Usage: reprice.py [PROVIDER[:MODEL]]
"""

import csv
import sys
from pathlib import Path

import tine

here = Path(__file__).parent
shop = tine.shop.application([here / "catalog" / "amazon.csv", here / "catalog" / "walmart.csv"])
agent = tine.Agent(shop, model=sys.argv[1] if sys.argv[1:] else None)

with (here / "products.csv").open(newline="") as file:
    products = {product["sku"]: product for product in csv.DictReader(file)}
demands = (
    {"sku": sku, "task": "Find every offer.", "target_name": product["name"]}
    for sku, product in products.items()
)

# With out="prices.jsonl", a second run would go on where this one had stopped.
for row in agent.map(demands, key="sku"):
    name, ours = products[row.key]["name"], float(products[row.key]["price"])
    offers = [offer for offer in row.data or [] if offer["price"] and "doubt" not in offer]
    if not offers:
        print(f"{name}: {row.error or 'no shop has it'}")
        continue
    best = min(offers, key=lambda offer: offer["price"])
    advice = f"lower {ours:.2f} to" if best["price"] < ours else f"keep {ours:.2f}, against"
    print(f"{name}: {advice} {best['price']:.2f} at {best['platform']}")
