# What the model is told of the shopping tools. Arguments are checked against these schemas.
version: 1

planner:
  description: >-
    Changes the constraints, by a fair reading of the user's words. Praise changes none. Tell the user what it
    marks "assumed".
  parameters:
    type: object
    properties:
      tasks:
        type: array
        items: {type: string, enum: [recommend, evaluate, price_compare, shipping]}
      new_goal: {type: boolean, description: Drop all constraints first.}
      category: {type: string, description: "The kind of product, in English. Another one is a new goal."}
      budget: {type: number, minimum: 0}
      budget_for: {type: string, enum: [each, all]}
      currency: {type: string, description: ISO code}
      destination: &destination {type: string, description: ISO country code}
      add:
        type: array
        maxItems: 20
        items:
          type: object
          required: [value, polarity]
          properties:
            attribute: {type: string, description: "material, color, brand, size or feature"}
            value: {type: string, minLength: 1, description: In English.}
            keywords: {type: array, maxItems: 10, items: {type: string}, description: "The user's words for it."}
            polarity: {type: string, enum: [wanted, unwanted, allowed]}
            strength: {type: string, enum: [hard, soft]}
      remove: {type: array, items: {type: string}, description: 'Ids of constraints, or "budget".'}

parallel_dispatch:
  description: >-
    Starts one executor for each demand and returns their offers. "relaxed" marks those of a looser search.
  finish_hint: >-
    reply without a tool call: {"status": "found" or "not_found", "item_ids": [...], "note": "..."}
  demand:
    type: object
    required: [task]
    properties:
      task: {type: string, minLength: 1}
      query: &query {type: string, description: A few keywords.}
      platform: &text {type: string}
      target_name: *text
      expected_category: *text
      cheaper_than: {type: string, description: "A named product, to find cheaper alternatives to."}
      part: {type: string, description: "Under one budget for all, demands with the same part are alternatives."}
      quantity: {type: integer, minimum: 1, maximum: 9999}
      min_price: &price {type: number, minimum: 0}
      max_price: *price
      currency: *text
      brand: *text
      min_rating: &min_rating {type: number, minimum: 0, maximum: 5}
      in_stock: &in_stock {type: boolean}
      sort: &sort {type: string, enum: [relevance, price]}

item_search:
  description: >-
    Searches the catalogue, under the demand's filters. Of "total_recall" items read, "rejected" counts those
    dropped, by reason. "nearest" are misses, and no cards. A "doubt" says why an item may not be right; "loose": all have one.
  # Follows the description in an application that has product sources.
  with_sources: >-
    It also asks live shops. One under could_not_search gave no answer: never say that it lacks an item.
  parameters:
    type: object
    required: [query]
    properties:
      query: *query
      platform: *text
      target_name: *text
      expected_category: *text
      cheaper_than: *text
      min_price: *price
      max_price: *price
      currency: *text
      brand: *text
      min_rating: *min_rating
      in_stock: *in_stock
      sort: *sort
      limit: {type: integer, minimum: 1, maximum: 200}

item_details:
  description: Gives each item's description, attributes and weight.
  parameters:
    type: object
    required: [item_ids]
    properties:
      item_ids: {type: array, minItems: 1, maxItems: 12, items: {type: string}}

price_compare:
  description: Groups items by product, cheapest offer first.
  parameters:
    type: object
    required: [item_ids]
    properties:
      item_ids: &item_ids {type: array, maxItems: 200, items: {type: string}}

shipping_calc:
  description: Gives each item's landed cost, with shipping and duty. Null is unknown.
  parameters:
    type: object
    required: [item_ids]
    properties:
      item_ids: *item_ids
      destination: *destination

category_insight:
  description: Gives price bands, leading brands and ratings for a kind of product.
  parameters:
    type: object
    required: [category]
    properties:
      category: {type: string, minLength: 1}
      platform: *text

web_search:
  description: >-
    For an executor whose demand has "web_search": true, once item_search has found nothing. Finds pages, with no price.
  parameters:
    type: object
    required: [query]
    properties:
      query: {type: string, minLength: 1}

shopping_summary:
  description: >-
    Ends the turn with this text and a card for each item, in order. In place of a figure you may write a formula over
    item ids, and code fills it in: {{2 * shop:17 + shop:40}}, {{budget - shop:17}}, {{(shop:40 - shop:17) / shop:40 %}}.
  parameters:
    type: object
    required: [text, item_ids]
    properties:
      text: &words {type: string, minLength: 1}
      item_ids: *item_ids

chat_fallback:
  description: Ends the turn with this text and no cards.
  parameters:
    type: object
    required: [text]
    properties:
      text: *words
