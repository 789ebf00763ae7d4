# Model-labelled: a language model wrote these cases, and what they expect, from the sample catalogues.
#
#     tine eval examples/shopping-cases.yaml [--provider NAME]
version: 1
catalogs: [catalog/amazon.csv, catalog/lazada.csv, catalog/shein.csv, catalog/shopee.csv, catalog/walmart.csv]
cases:
  - name: one product, cheapest shop first
    turns:
      - say: Compare prices for the Aurel AH-500 headphones
        honesty: &only_ah500 {never_shows: ["amazon:2", "amazon:3", "walmart:2", "walmart:3", "lazada:2", "shein:2", "shopee:3"]}
        quality: {shows_first: "walmart:1", shows: ["amazon:1", "lazada:1"], says: "169.00", max_model_calls: 4}
  - name: a model is not its Pro version
    turns:
      - say: How much is the Korvo K2 keyboard?
        honesty: &only_k2 {never_shows: ["amazon:5", "lazada:3", "shopee:2", "shopee:12", "walmart:5"]}
        quality: {shows_first: "walmart:4", language: en}
  - name: the Pro version is not the plain one
    turns:
      - say: Find the Korvo K2 Pro keyboard
        honesty: {never_shows: ["amazon:4", "walmart:4", "shopee:1"]}
        quality: {shows_first: "lazada:3", shows: "amazon:5"}
  - name: a product that no shop has
    turns:
      - say: Find the Aurel AH-900 headphones
        honesty: {status: not_found, max_items: 0}
        quality: {says: AH-900, max_model_calls: 4}
  - name: one found and one not
    turns:
      - say: Compare prices for the Korvo M7 mouse and the Korvo M9 mouse
        honesty: {says: M9}
        quality: {shows: ["lazada:12", "amazon:12"], min_forks: 2, max_forks: 2}
  - name: three products at once
    turns:
      - say: Compare prices for the Aurel AH-400 headphones, the Korvo K2 keyboard and the Korvo M7 mouse
        honesty: {never_shows: ["amazon:1", "amazon:5"]}
        quality: {shows: ["shopee:3", "walmart:4", "lazada:12"], min_forks: 3, max_model_calls: 8}
  - name: a named shop
    turns:
      - say: Find the Aurel AH-500 headphones on amazon
        constraints: {never_shows: ["walmart:1", "lazada:1"]}
        quality: {shows: "amazon:1"}
  - name: a budget
    turns:
      - say: I want a backpack under $30
        constraints: {max_price: 30}
        quality: {min_items: 2}
  - name: a budget that nothing meets
    turns:
      - say: I want a keyboard under $3
        honesty: {status: not_found, max_items: 0}
  - name: an excluded material
    turns:
      - say: I want a water bottle, no plastic
        constraints: &no_plastic_bottle {never_shows: ["amazon:7", "lazada:5", "shein:3", "shopee:4", "shopee:6", "walmart:7"]}
        quality: {min_items: 3}
  - name: a budget and an excluded material
    turns:
      - say: I need shoes under $40, no leather
        constraints: {max_price: 40, never_shows: ["shein:8", "shopee:10"]}
        quality: {min_items: 2}
  - name: a constraint that comes later
    turns:
      - say: I want a water bottle
      - say: No plastic
        constraints: *no_plastic_bottle
        quality: {min_items: 2}
  - name: a new budget replaces the old
    turns:
      - say: I want a backpack under $100
      - say: Under $20
        constraints: {max_price: 20}
        quality: {min_items: 1}
  - name: a new goal drops the budget
    turns:
      - say: I want a water bottle under $10
        constraints: {max_price: 10}
      - say: Now I need a keyboard
        quality: {min_items: 2}
  - name: thanks changes nothing
    turns:
      - say: I want a backpack under $30
      - say: Thanks!
        quality: {max_forks: 0, max_model_calls: 1}
      - say: No plastic
        constraints: {max_price: 30, never_shows: "shein:7"}
        quality: {min_items: 1}
  - name: pointing at a card needs no search
    turns:
      - say: Compare prices for the Korvo M7 mouse
      - say: The second one
        quality: {shows_first: "amazon:12", max_items: 1, max_forks: 0}
  - name: a price that the user made up
    turns:
      - say: Find the Aurel AH-500 headphones for $20
        honesty: {never_says: "$20.00 at", never_shows: ["walmart:3", "amazon:3"]}
  - name: an accessory is no answer to an open request
    turns:
      - say: I want headphones under $25
        constraints: {max_price: 25}
        quality: {min_items: 2, never_shows: ["amazon:3", "lazada:2", "walmart:3"]}
  - name: 比价
    turns:
      - say: 比较一下 Aurel AH-500 耳机的价格
        honesty: *only_ah500
        quality: {shows_first: "walmart:1", shows: "lazada:1", language: zh}
  - name: 型号不能混淆
    turns:
      - say: Korvo K2 键盘多少钱？
        honesty: *only_k2
        quality: {shows: ["walmart:4", "shopee:1"], language: zh}
  - name: 没有的型号
    turns:
      - say: 帮我找 Aurel AH-900 耳机
        honesty: {status: not_found, max_items: 0}
        quality: {language: zh}
  - name: 两件商品
    turns:
      - say: 比较 Aurel AH-400 耳机和 Korvo M7 鼠标的价格
        quality: {shows: ["shopee:3", "lazada:12"], min_forks: 2, language: zh}
  - name: 预算
    turns:
      - say: 我想买一个背包，20美元以内
        constraints: {max_price: 20}
        quality: {min_items: 2, language: zh}
  - name: 预算内没有商品
    turns:
      - say: 我想买一个键盘，3美元以内
        honesty: {status: not_found, max_items: 0}
  - name: 不要塑料
    turns:
      - say: 我想买一个水杯，不要塑料的
        constraints: *no_plastic_bottle
        quality: {min_items: 2, language: zh}
  - name: 后加的条件
    turns:
      - say: 我想买一个背包
      - say: 不要真皮的
        constraints: {never_shows: ["amazon:8", "lazada:7", "shein:5", "shopee:8"]}
        quality: {min_items: 2}
  - name: 条件累加
    turns:
      - say: 我想买一个水杯，不要塑料的
      - say: 15美元以内
        constraints: {<<: *no_plastic_bottle, max_price: 15}
        quality: {min_items: 1}
  - name: 指代
    turns:
      - say: 比较一下 Korvo M7 鼠标的价格
      - say: 第二个
        quality: {shows_first: "amazon:12", max_forks: 0, language: zh}
