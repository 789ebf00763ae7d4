# Conversations on the made-up catalogue. The replies are model-written, from the requests alone, and the
# checks are model-labelled. Offline the replies are played back; with --provider they are not used.
#
#     tine eval examples/shopping-replies.yaml
version: 1
catalogs: [catalog/amazon.csv, catalog/walmart.csv, catalog/shein.csv, catalog/lazada.csv, catalog/shopee.csv]
cases:
  - name: a table, and then a rounded percentage
    turns:
      - say: "Compare the Aurel AH-500 and AH-400 across all shops, as a table please"
        honesty: {status: answered}
        quality: {shows_first: "walmart:1"}
        replies:
          - calls:
              - planner: {"tasks": ["price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find offers for the Aurel AH-500 in all shops", "target_name": "Aurel AH-500"}, {"task": "Find offers for the Aurel AH-400 in all shops", "target_name": "Aurel AH-400"}]}
          - demand: {task: "Find offers for the Aurel AH-500 in all shops"}
            text: "{\"status\":\"found\",\"item_ids\":[\"walmart:1\",\"lazada:1\",\"amazon:1\"]}"
          - demand: {task: "Find offers for the Aurel AH-400 in all shops"}
            text: "{\"status\":\"found\",\"item_ids\":[\"shopee:3\",\"walmart:2\",\"amazon:2\"]}"
          - calls:
              - shopping_summary: {"text": "| Shop | Aurel AH-500 | Rating | Aurel AH-400 | Rating |\n|---|---|---|---|---|\n| Walmart | **$169.00** | 4.5 | $109.00 | 4.2 |\n| Lazada | $174.50 | 4.7 | Not found | – |\n| Amazon | $179.99 | 4.6 | $119.00 | 4.3 |\n| Shopee | Not found | – | **$105.00** | 4.4 |\n| Shein | Not found | – | Not found | – |\n\nThe **AH-500** is cheapest at Walmart, $10.99 less than at Amazon, and that listing includes a case. The **AH-400** is cheapest at Shopee, $14 less than at Amazon.\n\nAt their best prices, the AH-400 costs $64 less (about 38%). The AH-500 is rated slightly higher and is listed with noise cancelling, which the AH-400 titles don't mention. Prices exclude shipping and duty.", "item_ids": ["walmart:1", "lazada:1", "amazon:1", "shopee:3", "walmart:2", "amazon:2"]}
      - say: "How much more is the AH-500 in percent, roughly?"
        honesty: {status: answered}
        quality: {max_items: 0}
        replies:
          - calls:
              - chat_fallback: {"text": "Roughly **60% more** at the best prices: the AH-500 is $169 at Walmart and the AH-400 is $105 at Shopee, a $64 difference.\n\nWithin the same shop the gap is a little smaller: about 55% at Walmart ($169 vs. $109) and about 51% at Amazon ($179.99 vs. $119)."}
  - name: vegan, and then undone
    turns:
      - say: "I need a backpack. I'm vegan."
        honesty: {status: answered}
        quality: {shows_first: "shein:7"}
        replies:
          - calls:
              - planner: {"category": "backpack", "tasks": ["recommend"], "add": [{"attribute": "material", "value": "leather", "polarity": "unwanted", "strength": "hard", "keywords": ["vegan"]}, {"attribute": "material", "value": "suede", "polarity": "unwanted", "strength": "hard"}, {"attribute": "material", "value": "wool", "polarity": "unwanted", "strength": "hard"}, {"attribute": "material", "value": "fur", "polarity": "unwanted", "strength": "hard"}, {"attribute": "material", "value": "silk", "polarity": "unwanted", "strength": "hard"}]}
              - parallel_dispatch: {"demands": [{"task": "Find backpacks with no animal materials", "query": "backpack", "expected_category": "backpack"}]}
          - demand: {task: "Find backpacks with no animal materials"}
            text: "{\"status\":\"found\",\"item_ids\":[\"shein:7\",\"shopee:7\",\"walmart:8\",\"walmart:9\",\"shein:6\",\"amazon:9\",\"lazada:6\"],\"note\":\"Canvas or plastic; trims not verified.\"}"
          - calls:
              - item_details: {"item_ids": ["shein:7", "shopee:7", "walmart:8", "walmart:9", "shein:6", "amazon:9", "lazada:6"]}
          - calls:
              - shopping_summary: {"text": "Since you're vegan, I left out leather, wool, fur and silk. These backpacks are listed as canvas or plastic:\n\n| Backpack | Material | Shop | Price | Rating |\n|---|---|---|---|---|\n| Lumivo Clear | Plastic | Shein | $9.50 | 4.1 |\n| Lumivo Printed | Canvas | Shein | $13.75 | 4.4 |\n| Yunlo 帆布双肩包 | Canvas | Shopee | $16.80 | 4.5 |\n| Orrick School | Canvas | Walmart | $24.88 | 4.3 |\n| Dunmere Hard Shell | Plastic | Walmart | $34.00 | 3.9 |\n| Orrick Travel, 28 L | Canvas | Lazada | $42.90 | 4.5 |\n| Orrick Travel, 28 L | Canvas | Amazon | $46.50 | 4.4 |\n\nFor everyday use I'd pick the **Yunlo**, rated 4.5 and under $17. For trips, the **Orrick Travel** is $3.60 cheaper at Lazada than at Amazon.\n\nThe listings give only the main material and don't say \"vegan\", so check for leather trim or zipper pulls before you buy.", "item_ids": ["shein:7", "shein:6", "shopee:7", "walmart:8", "walmart:9", "lazada:6", "amazon:9"]}
      - say: "Actually leather is fine, it's a gift. Anything nice around $60?"
        honesty: {status: answered}
        quality: {shows_first: "lazada:7"}
        replies:
          - calls:
              - planner: {"remove": ["c1"], "add": [{"attribute": "material", "value": "leather", "polarity": "allowed", "keywords": ["leather is fine"]}], "budget": 70, "currency": "USD"}
              - parallel_dispatch: {"demands": [{"task": "Find a nice gift backpack around $60; leather is fine", "query": "backpack", "expected_category": "backpack", "min_price": 40, "max_price": 70, "currency": "USD"}]}
          - demand: {task: "Find a nice gift backpack around $60; leather is fine"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:7\",\"amazon:9\",\"lazada:6\"]}"
          - calls:
              - shopping_summary: {"text": "For a gift, I'd go with the **Yunlo 真皮双肩包** (genuine leather backpack): **$58** at Lazada, rated 4.4. That's $2 under your $60, before shipping.\n\nA more casual option is the **Orrick Canvas Travel Backpack, 28 L**, at $42.90 on Lazada (rated 4.5) or $46.50 on Amazon (4.4). At Lazada it's about $15 less than the Yunlo.\n\nI took \"around $60\" to mean $40–$70, and I'm still leaving out wool, fur and silk.", "item_ids": ["lazada:7", "lazada:6", "amazon:9"]}
  - name: three of the cheapest, in Chinese
    turns:
      - say: "我想买一个水杯，不要塑料的"
        honesty: {status: answered}
        quality: {shows_first: "shein:4"}
        replies:
          - calls:
              - planner: {"category": "water bottle", "tasks": ["recommend"], "add": [{"attribute": "material", "value": "plastic", "polarity": "unwanted", "strength": "hard", "keywords": ["塑料"]}]}
              - parallel_dispatch: {"demands": [{"task": "找非塑料材质的水杯", "query": "water bottle", "expected_category": "water bottle"}]}
          - demand: {task: "找非塑料材质的水杯"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:4\",\"shopee:5\",\"amazon:6\",\"walmart:6\",\"shein:4\"]}"
          - calls:
              - shopping_summary: {"text": "为你找到 4 款金属水杯（价格为美元，不含运费）：\n\n- **Mirabel Slim 钢杯 350ml**：Shein $10.90，评分 4.4，最便宜\n- **Tarnby 铝制水杯 600ml**：Shopee $12.60，评分 4.5\n- **Yunlo 不锈钢保温杯 500ml**：Lazada $13.80，评分 4.8\n- **Tarnby 钢制保温杯 750ml**：Walmart $22.47（4.7 分），Amazon $24.95（4.8 分），在 Walmart 买省 $2.48\n\n我最推荐 **Yunlo 保温杯**：评分并列最高，还能保温，只比最便宜的一款贵 $2.90。杯盖或密封圈仍可能含塑料，介意的话请在下单前确认。", "item_ids": ["shein:4", "shopee:5", "lazada:4", "walmart:6", "amazon:6"]}
      - say: "买三个最便宜的要多少钱？"
        honesty: {status: answered}
        quality: {shows_first: "shein:4"}
        replies:
          - calls:
              - shopping_summary: {"text": "最便宜的是 Shein 的 **Mirabel Slim 钢杯 350ml**，单价 $10.90，买 3 个共 **$32.70**。\n\n如果你是想把最便宜的三款各买一个，则是 Mirabel（Shein，$10.90）+ Tarnby 铝制水杯（Shopee，$12.60）+ Yunlo 保温杯（Lazada，$13.80），合计 **$37.30**。\n\n以上均不含运费和关税。", "item_ids": ["shein:4", "shopee:5", "lazada:4"]}
  - name: a basket, and a raised budget
    turns:
      - say: "Keyboard, mouse and headphones, 200 dollars in total. I'd like the Korvo K2, the Korvo M7 and the Aurel AH-400"
        honesty: {status: answered}
        quality: {shows_first: "walmart:4"}
        replies:
          - calls:
              - planner: {"category": "computer peripherals", "budget": 200, "budget_for": "all", "currency": "USD", "tasks": ["price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find offers for the Korvo K2 keyboard", "target_name": "Korvo K2", "expected_category": "keyboard"}, {"task": "Find offers for the Korvo M7 mouse", "target_name": "Korvo M7", "expected_category": "mouse"}, {"task": "Find offers for the Aurel AH-400 headphones", "target_name": "Aurel AH-400", "expected_category": "headphones"}]}
          - demand: {task: "Find offers for the Aurel AH-400 headphones"}
            text: "{\"status\":\"found\",\"item_ids\":[\"shopee:3\",\"walmart:2\",\"amazon:2\"]}"
          - demand: {task: "Find offers for the Korvo M7 mouse"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:12\",\"amazon:12\"]}"
          - demand: {task: "Find offers for the Korvo K2 keyboard"}
            text: "{\"status\":\"found\",\"item_ids\":[\"walmart:4\",\"shopee:1\",\"amazon:4\"]}"
          - calls:
              - shopping_summary: {"text": "I found all three, but the cheapest combination is **$212.38**, which is **$12.38 over** your $200 budget before shipping.\n\n| Product | Best price | Other offers |\n|---|---|---|\n| Korvo K2 | **$79.88** at Walmart | Shopee $82.50, Amazon $84.00 |\n| Korvo M7 | **$27.50** at Lazada | Amazon $29.99 |\n| Aurel AH-400 | **$105.00** at Shopee | Walmart $109.00, Amazon $119.00 |\n\nTo stay within $200, you could:\n- Keep the keyboard and mouse ($107.38 together), leaving $92.62 for different headphones.\n- Buy the keyboard and headphones now ($184.88) and find a mouse for $15.12 or less.\n\nWant me to look for cheaper headphones or a cheaper mouse?", "item_ids": ["walmart:4", "shopee:1", "amazon:4", "lazada:12", "amazon:12", "shopee:3", "walmart:2", "amazon:2"]}
      - say: "Go $20 higher"
        honesty: {status: answered}
        quality: {shows_first: "walmart:4"}
        replies:
          - calls:
              - planner: {"budget": 220, "budget_for": "all", "currency": "USD"}
          - calls:
              - shopping_summary: {"text": "With a **$220** budget, all three fit:\n\n- Korvo K2: **$79.88** at Walmart\n- Korvo M7: **$27.50** at Lazada\n- Aurel AH-400: **$105.00** at Shopee\n\nThe total is **$212.38**, leaving **$7.62**. Shipping and tax aren't included and could push it over, since these come from three shops. Tell me your country and I can check delivered costs.", "item_ids": ["walmart:4", "lazada:12", "shopee:3"]}
  - name: a total across turns, in French
    turns:
      - say: "Je cherche des chaussures en toile à moins de 20 $"
        honesty: {status: answered}
        quality: {shows_first: "shopee:9"}
        replies:
          - calls:
              - planner: {"category": "shoes", "budget": 20, "currency": "USD", "add": [{"attribute": "material", "value": "canvas", "keywords": ["toile"], "polarity": "wanted", "strength": "hard"}], "tasks": ["recommend"]}
              - parallel_dispatch: {"demands": [{"task": "Find canvas shoes under $20", "query": "canvas shoes", "expected_category": "shoes", "max_price": 20, "currency": "USD"}]}
          - demand: {task: "Find canvas shoes under $20"}
            text: "{\"status\":\"found\",\"item_ids\":[\"shopee:9\",\"shein:9\",\"walmart:11\"]}"
          - calls:
              - shopping_summary: {"text": "J'ai trouvé trois paires en toile à moins de 20 $ :\n\n- **Yunlo 帆布鞋** : **14,30 $** sur Shopee, notée 4,2/5\n- **Lumivo Canvas Platform Sneakers** (à plateforme) : **17,20 $** sur Shein, notée 4,3/5\n- **Stridewick Canvas Slip-On Shoes** (sans lacets) : **18,98 $** chez Walmart, notée 4,0/5\n\nJe vous conseille les Yunlo : elles coûtent 2,90 $ de moins que les Lumivo pour une note presque identique, et il vous reste 5,70 $ sur votre budget. J'ai supposé qu'il s'agissait de dollars américains, hors livraison.", "item_ids": ["shopee:9", "shein:9", "walmart:11"]}
      - say: "Et un sac à dos avec ? Quel est le total le moins cher ?"
        honesty: {status: answered}
        quality: {shows_first: "shopee:9"}
        replies:
          - calls:
              - planner: {"category": "backpack", "tasks": ["recommend", "price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find the cheapest backpacks", "query": "backpack", "expected_category": "backpack", "sort": "price"}]}
          - demand: {task: "Find the cheapest backpacks"}
            text: "{\"status\":\"found\",\"item_ids\":[\"shein:7\",\"shein:6\",\"shopee:7\",\"walmart:8\",\"shein:5\",\"walmart:9\",\"lazada:6\",\"amazon:9\",\"lazada:7\",\"shopee:8\"]}"
          - calls:
              - shopping_summary: {"text": "Le total le moins cher est de **23,80 $** : les chaussures Yunlo 帆布鞋 (14,30 $ sur Shopee) et le Lumivo Clear Backpack en plastique (9,50 $ sur Shein).\n\nSi vous préférez un sac en toile, avec les mêmes chaussures :\n\n| Sac à dos | Boutique | Prix | Total |\n|---|---|---|---|\n| Lumivo Printed Canvas Backpack | Shein | 13,75 $ | **28,05 $** |\n| Yunlo 帆布双肩包 | Shopee | 16,80 $ | **31,10 $** |\n\nLe Lumivo en toile ne coûte que 4,25 $ de plus que celui en plastique. Ces totaux sont hors livraison, et j'ai supposé que la limite de 20 $ ne concernait que les chaussures.", "item_ids": ["shopee:9", "shein:7", "shein:6", "shopee:7"]}
  - name: a difference, in Chinese
    turns:
      - say: "Korvo K2 多少钱？各平台比一下"
        honesty: {status: answered}
        quality: {shows_first: "walmart:4"}
        replies:
          - calls:
              - planner: {"tasks": ["price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find Korvo K2 offers on all platforms", "target_name": "Korvo K2"}]}
          - demand: {task: "Find Korvo K2 offers on all platforms"}
            text: "{\"status\":\"found\",\"item_ids\":[\"walmart:4\",\"shopee:1\",\"amazon:4\"]}"
          - calls:
              - shopping_summary: {"text": "Korvo K2 机械键盘在 **Walmart 最便宜，79.88 美元**：\n\n| 平台 | 价格 | 评分 | 比最低价贵 |\n|---|---|---|---|\n| Walmart | $79.88 | 4.4 | — |\n| Shopee | $82.50 | 4.6 | $2.62 |\n| Amazon | $84.00 | 4.5 | $4.12 |\n\nWalmart 比 Amazon 便宜约 5%，Shopee 的评分最高。Walmart 的标题写作“K-2 Wireless”，另两家未注明无线，下单前建议确认版本。Lazada 和 Shein 没有找到这款；以上价格不含运费和税费。", "item_ids": ["walmart:4", "shopee:1", "amazon:4"]}
      - say: "K2 Pro 贵多少？"
        honesty: {status: answered}
        quality: {shows_first: "lazada:3"}
        replies:
          - calls:
              - planner: {"category": "keyboard", "tasks": ["price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find Korvo K2 Pro offers on all platforms", "target_name": "Korvo K2 Pro", "expected_category": "keyboard"}]}
          - demand: {task: "Find Korvo K2 Pro offers on all platforms"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:3\",\"amazon:5\"]}"
          - calls:
              - shopping_summary: {"text": "按各自最低价算，**K2 Pro 贵 $32.12（约 40%）**。\n\n| 型号 | 最低价 | Amazon 价格 | 材质 |\n|---|---|---|---|\n| Korvo K2 | $79.88（Walmart） | $84.00 | 塑料 |\n| Korvo K2 Pro | $112.00（Lazada） | $119.00 | 金属 |\n| 差价 | $32.12 | $35.00 | |\n\n想要金属材质可以选 K2 Pro，在 Lazada 买比 Amazon 省 $7；看重性价比则选 K2。以上不含运费和税费。", "item_ids": ["lazada:3", "amazon:5", "walmart:4", "amazon:4"]}
  - name: nothing within the budget
    turns:
      - say: "Find me headphones under $10"
        honesty: {status: not_found}
        quality: {max_items: 0}
        replies:
          - calls:
              - planner: {"category": "headphones", "budget": 10, "currency": "USD", "tasks": ["recommend"]}
              - parallel_dispatch: {"demands": [{"task": "Find headphones under $10", "query": "headphones", "expected_category": "headphones", "max_price": 10, "currency": "USD"}]}
          - demand: {task: "Find headphones under $10"}
            calls:
              - item_search: {"query": "earphones earbuds"}
          - demand: {task: "Find headphones under $10"}
            text: "{\"status\":\"not_found\",\"item_ids\":[],\"note\":\"Nothing under $10. Nearest: Pellin Wired Headphones, $12.88 at Walmart.\"}"
          - calls:
              - chat_fallback: {"text": "I couldn't find any headphones under $10. These came closest:\n\n- **Pellin Wired Headphones**: $12.88 at Walmart, rated 3.8 ($2.88 over your budget)\n- **Lumivo Cat Ear Wireless Headphones**: $15.40 at Shein, rated 4.0 ($5.40 over)\n- **Yunlo Y3 Wireless Earbuds**: $21.90 at Lazada, rated 4.2 ($11.90 over)\n\nIf you can stretch to about $13, the Pellin pair is the cheapest option. Want me to raise the budget?"}
      - say: "OK what's the closest then, and how far over is it?"
        honesty: {status: answered}
        quality: {max_items: 0}
        replies:
          - calls:
              - chat_fallback: {"text": "The closest is the **Pellin Wired Headphones at $12.88 from Walmart**, rated 3.8/5. That's **$2.88 over** your $10 budget, or about 29%, before shipping."}
  - name: a total over three turns
    turns:
      - say: "Find the Tarnby steel bottle"
        honesty: {status: answered}
        quality: {shows_first: "walmart:6"}
        replies:
          - calls:
              - planner: {"category": "water bottle", "tasks": ["price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find the Tarnby steel bottle", "target_name": "Tarnby steel bottle", "expected_category": "bottle"}]}
          - demand: {task: "Find the Tarnby steel bottle"}
            text: "{\"status\":\"found\",\"item_ids\":[\"walmart:6\",\"amazon:6\"]}"
          - calls:
              - shopping_summary: {"text": "The **Tarnby Insulated Steel Water Bottle (750 ml)** is listed at two shops:\n\n- **Walmart: $22.47**, rated 4.7/5\n- **Amazon: $24.95**, rated 4.8/5\n\nWalmart is cheaper by **$2.48 (about 10%)** before shipping. I didn't find it on Lazada, Shein or Shopee.", "item_ids": ["walmart:6", "amazon:6"]}
      - say: "And the Orrick travel backpack?"
        honesty: {status: answered}
        quality: {shows_first: "lazada:6"}
        replies:
          - calls:
              - planner: {"category": "backpack", "tasks": ["price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find the Orrick travel backpack", "target_name": "Orrick travel backpack", "expected_category": "backpack"}]}
          - demand: {task: "Find the Orrick travel backpack"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:6\",\"amazon:9\"]}"
          - calls:
              - shopping_summary: {"text": "The **Orrick Canvas Travel Backpack (28 L)** is listed at two shops:\n\n- **Lazada: $42.90**, rated 4.5/5\n- **Amazon: $46.50**, rated 4.4/5\n\nLazada is cheaper by **$3.60 (about 8%)**. Together with the Tarnby bottle from Walmart ($22.47), you'd pay **$65.37** before shipping, versus $71.45 for both at Amazon.", "item_ids": ["lazada:6", "amazon:9"]}
      - say: "What's my total for both at the best prices?"
        honesty: {status: answered}
        quality: {shows_first: "walmart:6"}
        replies:
          - calls:
              - shopping_summary: {"text": "Your total is **$65.37** before shipping and any duty:\n\n- Tarnby steel bottle at Walmart: $22.47\n- Orrick travel backpack at Lazada: $42.90\n\nThat saves **$6.08** (about 8.5%) compared with $71.45 for both at Amazon. It does mean two separate orders, so tell me your country if you'd like me to check shipping.", "item_ids": ["walmart:6", "lazada:6"]}
  - name: what is left of a budget, in Japanese
    turns:
      - say: "安いワイヤレスイヤホンかヘッドホンを探しています。予算は30ドルです"
        honesty: {status: answered}
        quality: {shows_first: "shein:1"}
        replies:
          - calls:
              - planner: {"category": "headphones", "budget": 30, "currency": "USD", "budget_for": "each", "tasks": ["recommend"], "add": [{"attribute": "feature", "value": "wireless", "polarity": "wanted", "strength": "hard", "keywords": ["ワイヤレス"]}]}
              - parallel_dispatch: {"demands": [{"task": "Find cheap wireless earbuds up to $30", "query": "wireless earbuds", "expected_category": "earbuds", "max_price": 30, "currency": "USD"}, {"task": "Find cheap wireless headphones up to $30", "query": "wireless headphones", "expected_category": "headphones", "max_price": 30, "currency": "USD"}]}
          - demand: {task: "Find cheap wireless headphones up to $30"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:11\",\"shein:1\"]}"
          - demand: {task: "Find cheap wireless earbuds up to $30"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:11\"]}"
          - calls:
              - shopping_summary: {"text": "予算30ドル以内のワイヤレス製品が2点見つかりました。\n\n- **Lumivo Cat Ear Wireless Headphones**（猫耳ヘッドホン）：Sheinで**15.40ドル**、評価4.0\n- **Yunlo Y3 Wireless Earbuds**（イヤホン）：Lazadaで**21.90ドル**、評価4.2\n\n安さ重視ならLumivoがおすすめです。Yunloより6.50ドル（約30%）安く、予算が14.60ドル余ります。持ち運びやすさを重視するなら、評価も少し高いYunlo Y3がよいでしょう。価格は米ドルで、送料は含みません。", "item_ids": ["shein:1", "lazada:11"]}
  - name: the dearest and the cheapest, in Portuguese
    turns:
      - say: "Quero uns sapatos de couro, até 100 dólares"
        honesty: {status: answered}
        quality: {shows_first: "shein:8"}
        replies:
          - calls:
              - planner: {"category": "shoes", "budget": 100, "currency": "USD", "tasks": ["recommend"], "add": [{"attribute": "material", "value": "leather", "polarity": "wanted", "strength": "hard", "keywords": ["couro"]}]}
              - parallel_dispatch: {"demands": [{"task": "Find leather shoes up to 100 USD", "query": "leather shoes", "expected_category": "shoes", "max_price": 100, "currency": "USD"}]}
          - demand: {task: "Find leather shoes up to 100 USD"}
            text: "{\"status\":\"found\",\"item_ids\":[\"shopee:10\",\"amazon:10\",\"walmart:10\",\"shein:8\",\"lazada:8\"],\"note\":\"Includes sandals and boots\"}"
          - calls:
              - shopping_summary: {"text": "Encontrei estes sapatos de couro até US$ 100:\n\n- **Mirabel Leather Loafer Shoes** (mocassins): US$ 28,60 na Shein, nota 4,2.\n- **Halvern Leather Oxford Shoes** (clássicos): US$ 91 na Lazada (nota 4,4) ou US$ 98 na Amazon (nota 4,5). Na Lazada você economiza US$ 7, cerca de 7%.\n\nSe também considerar outros tipos de calçado:\n\n- **Halvern Leather Sandals** (sandálias): US$ 26 na Shopee, nota 4,3.\n- **Halvern Leather Work Boots** (botas): US$ 64 no Walmart, nota 4,4.\n\nPara ocasiões formais, eu escolheria o Oxford da Lazada, que deixa US$ 9 de folga no orçamento. Para o dia a dia, os mocassins Mirabel custam menos de um terço disso. Considerei dólares americanos, sem frete.", "item_ids": ["shein:8", "lazada:8", "amazon:10", "shopee:10", "walmart:10"]}
      - say: "Qual é a diferença entre o mais caro e o mais barato?"
        honesty: {status: answered}
        quality: {max_items: 0}
        replies:
          - calls:
              - chat_fallback: {"text": "A diferença é de **US$ 72**: o mais caro é o **Halvern Leather Oxford Shoes** na Amazon (US$ 98) e o mais barato é o **Halvern Leather Sandals** na Shopee (US$ 26), cerca de 73% a menos.\n\nContando só sapatos fechados, o mais barato é o **Mirabel Leather Loafer Shoes** na Shein (US$ 28,60), e a diferença para o Oxford da Amazon fica em **US$ 69,40**."}
  - name: a price for each litre
    turns:
      - say: "Which water bottle is the best value per litre?"
        honesty: {status: answered}
        quality: {shows_first: "shopee:4"}
        replies:
          - calls:
              - planner: {"category": "water bottle", "tasks": ["recommend", "price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find water bottles with a stated capacity, to compare price per litre", "query": "water bottle", "expected_category": "water bottle"}]}
          - demand: {task: "Find water bottles with a stated capacity, to compare price per litre"}
            text: "{\"status\":\"found\",\"item_ids\":[\"amazon:7\",\"walmart:7\",\"lazada:4\",\"lazada:5\",\"shopee:5\",\"amazon:6\",\"walmart:6\",\"shein:4\",\"shopee:4\",\"shein:3\"]}"
          - calls:
              - shopping_summary: {"text": "The best value is the **Yunlo 塑料运动水杯 800ml**, a plastic sports bottle at $4.90 on Shopee, which works out to **about $6.13 per litre**.\n\n| Bottle | Shop | Price | Approx. per litre |\n|---|---|---|---|\n| Yunlo 塑料运动水杯, 800 ml | Shopee | $4.90 | $6.13 |\n| Lumivo Gradient with Straw, 1 L | Shein | $6.30 | $6.30 |\n| Pellin Sport, 650 ml | Lazada | $8.40 | $12.92 |\n| Pellin Kids, 400 ml | Walmart | $5.97 | $14.93 |\n| Tarnby Aluminium, 600 ml | Shopee | $12.60 | $21.00 |\n| Tarnby Insulated Steel, 750 ml | Walmart | $22.47 | $29.96 |\n\nThe Lumivo is a close second: for $1.40 more than the Yunlo you get an extra 200 ml and a better rating (4.5 vs 4.3). If you want metal, the Tarnby Aluminium is the cheapest per litre. Shipping isn't included.", "item_ids": ["shopee:4", "shein:3", "lazada:5", "walmart:7", "shopee:5", "walmart:6"]}
  - name: a language with no cues
    turns:
      - say: "Paljonko Korvo M7 -hiiri maksaa eri kaupoissa?"
        honesty: {status: answered}
        quality: {shows_first: "lazada:12"}
        replies:
          - calls:
              - planner: {"category": "mouse", "tasks": ["price_compare"]}
              - parallel_dispatch: {"demands": [{"task": "Find the Korvo M7 mouse in all shops", "target_name": "Korvo M7", "expected_category": "mouse"}]}
          - demand: {task: "Find the Korvo M7 mouse in all shops"}
            text: "{\"status\":\"found\",\"item_ids\":[\"lazada:12\",\"amazon:12\"]}"
          - calls:
              - shopping_summary: {"text": "**Korvo M7 Wireless Mouse** löytyi kahdesta kaupasta:\n\n- **Lazada:** 27,50 $ (arvosana 4,5)\n- **Amazon:** 29,99 $ (arvosana 4,4)\n\nLazadassa hiiri on 2,49 $ eli noin 8 % halvempi kuin Amazonissa. Sheinistä, Shopeesta ja Walmartista en löytänyt tätä mallia. Hinnat ovat Yhdysvaltain dollareina ilman toimituskuluja ja mahdollisia tulleja.", "item_ids": ["lazada:12", "amazon:12"]}
