# What the model is told of the shopping tools. Arguments are checked against these schemas.
version: 1

planner:
  description: Changes the session's constraints, and says what the user asks for. Returns the constraints.
  parameters:
    type: object
    properties:
      tasks:
        type: array
        items: {type: string, enum: [recommend, evaluate, price_compare, shipping]}
      new_goal: {type: boolean, description: Drop all constraints first.}
      category: {type: string, description: "The kind of product, in English. Another one is a new goal."}
      budget: {type: number, minimum: 0}
      currency: {type: string, description: "ISO code of the budget, if the user named one."}
      destination: &destination {type: string, description: "ISO code of the country to ship to, if the user named one."}
      add:
        type: array
        maxItems: 20
        items:
          type: object
          required: [value, polarity]
          properties:
            attribute: {type: string, description: "material, color, brand, size or feature"}
            value: {type: string, minLength: 1, description: In English.}
            keywords: {type: array, maxItems: 10, items: {type: string}, description: "The user's word for it, and translations."}
            polarity: {type: string, enum: [wanted, unwanted, allowed]}
            strength: {type: string, enum: [hard, soft]}
      remove: {type: array, items: {type: string}, description: 'Ids of constraints, or "budget".'}

parallel_dispatch:
  description: Starts one executor for each demand, side by side, and returns the picked offers.
  finish_hint: >-
    reply without a tool call: {"status": "found" or "not_found", "item_ids": [...], "note": "..."}
  demand:
    type: object
    required: [task]
    properties:
      task: {type: string, minLength: 1, description: What to look for.}
      platform: &platform {type: string, description: Search this shop only.}
      target_name: &target_name {type: string, description: Brand and model of one named product.}
      expected_category: &expected_category {type: string, description: The kind of product.}
      min_price: &price {type: number, minimum: 0}
      max_price: *price
      currency: &currency {type: string, description: "ISO code of the price bounds, if the user named one."}
      brand: &brand {type: string}
      min_rating: &min_rating {type: number, minimum: 0, maximum: 5}
      in_stock: &in_stock {type: boolean}
      sort: &sort {type: string, enum: [relevance, price]}

item_search:
  description: Searches the catalogue. An executor's demand overrides every argument but query and limit.
  # Follows the description in an application that has product sources.
  with_sources: >-
    It also asks live shops. One under could_not_search gave no answer: never say that it lacks an item.
  parameters:
    type: object
    required: [query]
    properties:
      query: {type: string, description: A few keywords.}
      platform: *platform
      target_name: *target_name
      expected_category: *expected_category
      min_price: *price
      max_price: *price
      currency: *currency
      brand: *brand
      min_rating: *min_rating
      in_stock: *in_stock
      sort: *sort
      limit: {type: integer, minimum: 1, maximum: 200}

price_compare:
  description: Groups items by product, cheapest offer first.
  parameters:
    type: object
    required: [item_ids]
    properties:
      item_ids: &item_ids {type: array, maxItems: 200, items: {type: string}}

shipping_calc:
  description: Works out each item's landed cost from its price, shipping and duty. Null is unknown.
  parameters:
    type: object
    required: [item_ids]
    properties:
      item_ids: *item_ids
      destination: *destination

category_insight:
  description: Gives price bands, leading brands and ratings for a kind of product. It says nothing of any one item.
  parameters:
    type: object
    required: [category]
    properties:
      category: {type: string, minLength: 1}
      platform: *platform

web_search:
  description: Finds pages about a named product that item_search did not find. They have no price.
  parameters:
    type: object
    required: [query]
    properties:
      query: {type: string, minLength: 1}

shopping_summary:
  description: Ends the turn with this text and a card for each item, in the order given.
  parameters:
    type: object
    required: [text, item_ids]
    properties:
      text: &text {type: string, minLength: 1}
      item_ids: *item_ids

chat_fallback:
  description: Ends the turn with this text and no cards.
  parameters:
    type: object
    required: [text]
    properties:
      text: *text
