# How shop platforms write their exports. The first whose header fits is taken.
#
#   has        Fields or header names that the header must have.
#   when       What a row must say to count as this platform's.
#   columns    Header names for a field, in place of the vocabulary's. The first that is not empty counts.
#   patterns   What is kept of a cell: the pattern's first group. That of `options` gives each name and
#              value, and that of `children` each SKU.
#   rules      All that hold are applied to a row, in order. In `if`, "*" is anything but an empty cell,
#              "absent" is a column that the file lacks, and `repeated` is yes if an earlier row has the same id.
#                row_is  variant, of the product with its handle or parent, or else of the one above;
#                        parent, which has no price of its own; part, which is hidden unless it is a variant;
#                        or nothing, such as a picture.
#                skip    Why the row is no offer. The variants of such a product are none either.
#                set     New values for fields.
#                note    What the user is told once.
#   harmless   Columns that look as if they changed prices, and do not.
#   product_is_variant   A product's own row is its first variant. Otherwise a product with variants is no offer.
#   refusal    Why such a file cannot be imported.
version: 1

rules:
  - {if: {status: [draft, archived, disabled, inactive, hidden, deleted, "-1"]}, skip: "a draft, or archived"}
  - {if: {visible: &no ["0", "false", "no", "n", nein, non, 否]}, skip: hidden}
  - {if: {id: ["", absent], title: [total, "total:", subtotal, grand total, sum, summe, gesamt, 合计, 总计, 合計]}, skip: a total}
  - {if: {stock_policy: [continue, "true", "yes"]}, set: {stock: ""}}

# Names of columns that may change a price: these words, or any price that is not a cost, a former price or a remark.
price_hints: "discount|surcharge|rebate|markup|(?<!is)markdown|coupon|voucher|promo(?!tionid)|percentoff|ecotax|taxrate|vatrate|rabatt|aufpreis|remise|reduction|descuento|sconto|折扣|优惠|割引|customoptions|^sale$\
  |^(?!.*(?:cost|purchase|einkauf|achat|whole|compare|msrp|map|old|was|reserve|unit|currency|display|show|type|view|date|format))\
  .*(?:price|preis|prix|precio|prezzo)"

platforms:
  - name: Wix export
    has: [fieldType, name]
    columns:
      handle: [handleId, handle]
      price: [price]
      surcharge: [surcharge]
      discount_amount: [discountValue]
      discount_percent: [discountValue]
      category: [collection, categorySlugs]
      description: [description, plainDescription]
      option1_name: [productOptionName1]
      option1: [productOptionDescription1, productOptionChoices1]
      option2_name: [productOptionName2]
      option2: [productOptionDescription2, productOptionChoices2]
      option3_name: [productOptionName3]
      option3: [productOptionDescription3, productOptionChoices3]
      option4_name: [productOptionName4]
      option4: [productOptionDescription4, productOptionChoices4]
      option5_name: [productOptionName5]
      option5: [productOptionDescription5, productOptionChoices5]
      option6_name: [productOptionName6]
      option6: [productOptionDescription6, productOptionChoices6]
    # A colour comes with its code: "#ffc0cb:Pink".
    patterns: {option1: &swatch '^(?:#\w+|rgba?\([^)]*\)|[a-z]+):([^;]+)$', option2: *swatch, option3: *swatch,
               option4: *swatch, option5: *swatch, option6: *swatch}
    rules:
      - {if: {fieldType: [variant]}, row_is: variant}
      - {if: {fieldType: [media]}, row_is: nothing}
      - {if: {discountMode: [percent]}, set: {discount_amount: ""}}
      - {if: {discountMode: [amount]}, set: {discount_percent: ""}}
    harmless: [discountMode]

  - name: Magento export
    has: [sku, store_view_code]
    columns: &magento
      category: [categories]
      description: [description, short_description]
      visible: [product_online]
      children: [configurable_variations]
      options: [additional_attributes]
    patterns: &magento_patterns
      children: '(?:^|\|)sku=([^,|]+)'
      options: '(?:^|,)(color|size|material|manufacturer|brand)="?([^,"]+)'
      category: '^(?:.*,)?Default Category/([^,]+)'
    rules: &magento_rules
      - {if: {product_online: ["2"]}, skip: disabled}
      - {if: {store_view_code: ["*"], repeated: ["yes"]}, row_is: nothing, note: &views "a store view's rows are no items; the default rows are"}
      - {if: {store_view_code: ["*"], price: ["", absent]}, row_is: nothing, note: *views}
      - {if: {visibility: [not visible individually]}, row_is: part}
      - {if: {product_type: [configurable, grouped, bundle], price: ["", "0", "0.0000", "0.000000"]}, row_is: parent}
      - {if: {bundle_price_type: [dynamic]}, skip: "a bundle that is priced by its parts"}
      - {if: {product_type: [bundle], special_price: ["*"]}, set: {sale_price: ""},
         note: "a bundle's special price is a percentage, and is not used"}
      - {if: {manage_stock: ["0"], use_config_manage_stock: ["0"]}, set: {stock: ""}}
  - {name: Magento export, has: [sku, attribute_set_code], columns: *magento, patterns: *magento_patterns, rules: *magento_rules}
  - name: Magento 1 export
    has: [sku, _store, _attribute_set]
    columns: {category: [_category]}
    rules:
      - {if: {sku: [""]}, row_is: nothing}
      - {if: {status: ["2"]}, skip: disabled}
      - {if: {_type: [grouped, bundle], price: [""]}, row_is: parent}

  - {has: [Impact on price], refusal: &combinations "is PrestaShop's file of combinations, which has no names and no
      whole prices; import the products' file, or an export with a name and a price for each combination"}
  - {has: [Impact sur le prix], refusal: *combinations}
  - name: PrestaShop export
    has: [Price tax excluded]
    columns: &prestashop
      price: [Price tax included, Price (tax incl.), Prix TTC, Montant TTC, Price tax excluded, Price (tax excl.), Prix HT, Montant HT]
      discount_amount: [Discount amount, Montant de la remise]
      discount_percent: [Discount percent, Pourcentage de réduction]
      sale_start: [Discount from, Réduction de]
      sale_end: [Discount to, Réduction à]
      status: []  # In the list of products it says whether one is sold out.
    rules: &prestashop_rules
      - {if: {Visibility: [none]}, skip: hidden}
      - {if: {Visibilité: [none]}, skip: hidden}
      - {if: {Available for order: *no}, set: {stock: "0"}}
      - {if: {Disponible à la commande: *no}, set: {stock: "0"}}
  - {name: PrestaShop export, has: [Price tax included], columns: *prestashop, rules: *prestashop_rules}
  - {name: PrestaShop export, has: [Price (tax excl.), Reference], columns: *prestashop, rules: *prestashop_rules}
  - {name: PrestaShop export, has: [Prix HT, Actif], columns: *prestashop, rules: *prestashop_rules}

  - name: eBay report
    has: [Item number, Variation details]
    columns:
      handle: [Item number]
      id: [Item number]
      price: [Start price, Current price]
      sale_price: [Auction Buy It Now price, Buy It Now price]
      category: [eBay category 1 name]
      gtin: [P:EAN, P:UPC, P:ISBN]
      options: [Variation details]
    patterns: &ebay_patterns {options: '(?:^|[|;])([^=|;]+)=([^|]+?)(?=$|\||;[^=;|]+=)'}
    rules:
      - {if: {repeated: ["yes"], Variation details: ["*"]}, row_is: variant}
      - &auction {if: {Format: [auction, chinese]}, set: {price: ""}, note: "a bid is no price; an auction has one only with Buy It Now"}
  - name: eBay listing file
    has: [Action, Start price]
    columns:
      id: [Item number, ItemID, Custom label]
      price: [Start price]
      sale_price: [Buy It Now price]
      category: [Category name]
      brand: [C:Brand]
      model: [C:Model, C:MPN]
      color: [C:Color, C:Colour]
      size: [C:Size]
      condition: [Condition ID, Condition]
      options: [Relationship details]
    patterns: *ebay_patterns
    rules:
      - {if: {Relationship: [variation]}, row_is: variant}
      - {if: {Relationship: [compatibility]}, row_is: nothing}
      - {if: {Action: [end, draft, delete, info]}, skip: "a draft, or ended"}
      - *auction
      - {if: {Condition ID: ["1000"]}, set: {condition: new}}
      - {if: {Condition ID: ["1500", "1750"]}, set: {condition: open box}}
      - {if: {Condition ID: ["2000", "2010", "2020", "2030", "2500"]}, set: {condition: refurbished}}
      - {if: {Condition ID: ["2750", "2990", "3000", "3010", "4000", "5000", "6000"]}, set: {condition: used}}
      - {if: {Condition ID: ["7000"]}, set: {condition: for parts}}

  - name: Etsy listings
    has: [VARIATION 1 VALUES]
    columns: {option1_name: [VARIATION 1 NAME], option1: [VARIATION 1 VALUES], option2_name: [VARIATION 2 NAME], option2: [VARIATION 2 VALUES]}
    rules:
      - {if: {option1: ["*"]}, note: "Etsy gives one price for all variations of a listing; some may cost more"}

  - name: BigCommerce export
    has: [Item, Inventory Tracking]
    columns: {title: [Name], id: [SKU, ID], price: [Price], stock: [Current Stock], category: [], options: [Options], url: [], shipping: []}
    patterns: {options: 'Name=([^|]+)\|Value=(.+?)(?=\[#|Type=|$)'}
    rules:
      - {if: {Item: [variant]}, row_is: variant}
      - {if: {Item: [image, video]}, row_is: nothing}
      - {if: {Inventory Tracking: [none]}, set: {stock: ""}}

  - name: Squarespace export
    has: [Variant ID, Product Page]
    product_is_variant: true
    columns: {id: [SKU, Variant ID], category: [Categories], option1_name: [Option Name 1], option1: [Option Value 1],
              option2_name: [Option Name 2], option2: [Option Value 2], option3_name: [Option Name 3], option3: [Option Value 3]}
    rules:
      - {if: {title: [""]}, row_is: variant}
      - {if: {On Sale: *no}, set: {sale_price: ""}}

  - name: Shopify export
    has: [handle]
    when: {handle: ["*"]}
    product_is_variant: true
    columns: {visible: []}  # `Published` speaks of one sales channel only.
    rules:
      - {if: {title: [""]}, row_is: variant}
      - {if: {title: [""], price: [""], option1: ["", absent]}, row_is: nothing}
      - {if: {stock_tracker: [""]}, set: {stock: ""}}

  - name: WooCommerce export
    has: [row_type]
    when: {row_type: [simple, variable, variation, grouped, external]}
    rules:
      - {if: {row_type: [variation]}, row_is: variant}
      - {if: {row_type: [grouped, variable]}, row_is: parent}
      - {if: {visible: ["-1", "2"]}, skip: "a draft, or pending"}
      - {if: {category: [simple, variable, variation, grouped, external]}, set: {category: ""}}

  - {}
