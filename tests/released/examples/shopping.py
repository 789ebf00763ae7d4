"""The shopping agent, over the sample catalogues. Usage: shopping.py [PROVIDER[:MODEL]]"""

import sys
from pathlib import Path

import tine

catalogs = Path(__file__).parent / "catalog"
shop = tine.shop.application([catalogs / "amazon.csv", catalogs / "walmart.csv"])
agent = tine.Agent(shop, model=sys.argv[1] if sys.argv[1:] else None)

result = agent.run(
    "Compare prices for the Aurel AH-500 headphones, the Korvo K2 keyboard and the Aurel AH-900"
)
print(result.text)
for item in result.items:
    print(f"{item['price']:>8.2f}  {item['title']}  [{item['id']}]")
