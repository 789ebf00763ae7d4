# How shop platforms write their exports. The first whose header fits is taken.
#
#   has        Lists of fields or header names. The header must have all of one list.
#   when       What a row must say to count as this platform's.
#   columns    Header names for a field, in place of the vocabulary's. The first that is not empty counts.
#   patterns   What is kept of a cell: the pattern's first group. That of `options` gives each name and
#              value, and that of `children` each SKU.
#   amended_by What a row says if its filled cells replace those of the first row with the same id.
#   rules      Those whose `if` holds, and whose `unless` does not, are applied to a row, in order. Values are extended shell
#              patterns, which no empty cell matches. "0" is any zero, "absent" is a column that the file lacks,
#              and `repeated` is yes if an earlier row has the same id.
#                row_is  variant, of the product with its handle or parent, or else of the one above;
#                        parent, which has no price of its own; part, which is hidden unless it is a variant;
#                        or nothing, such as a picture.
#                skip    Why the row is no offer. The variants of such a product are none either.
#                set     New values for fields.
#                note    What the user is told once.
#   product_is_variant   A product's own row is its first variant. Otherwise a product with variants is no offer.
#   refusal    Why such a file cannot be imported.
version: 1

rules:
  - {if: {status: [draft, archived, disabled, inactive, hidden, deleted, "-1"]}, skip: "a draft, or archived"}
  - {if: {visible: &no ["0", "false", "no", "n", nein, non, nee, nie, 否]}, skip: hidden}
  - {if: {id: ["", absent], title: [total, "total:", subtotal, grand total, sum, summe, gesamt, 合计, 总计, 合計]}, skip: a total}
  - {if: {stock_policy: [continue, "true", "yes"]}, set: {stock: ""}}

# Patterns for a whole cell or header name, since a word more may say the opposite. They see only its letters
# and digits, in lower case and without accents.
wordings:
  in_stock: >-
    \d*(?:true|yes|y|ja|oui|si|是|instock|available|unlimited|limitedavailability|lowstock|(?:only)?\d*left(?:instock)?
    |auflager|vorratig|verfugbar|lieferbar|disponible|disponibile|enstock|有货|现货|あり|在庫あり)\d*
  sold_out: >-
    \d*(?:false|no|n|nein|non|否|(?:temporarily)?outofstock|soldout|nostock|notinstock|(?:currently)?unavailable|notavailable
    |nolongeravailable|discontinued|nicht(?:auflager|vorratig|verfugbar)|ausverkauft|indisponible|nondisponible|rupturedestock
    |agotado|sinstock|esaurito|无货|没有货|缺货|售罄|なし|在庫なし|在庫切れ|売り切れ|在庫がありません)\d*
  new: >-
    \d*(?:(?:brand)?new|newcondition|newwith(?:out)?(?:tags|box)|newinbox|neverused|unused|(?:brand)?neu|neu(?:mit|ohne)(?:etikett|karton)
    |neuf(?:(?:avec|sans)(?:etiquettes?|boite))?|nuevo(?:(?:con|sin)(?:etiquetas|caja))?|nuovo(?:(?:con|senza)(?:etichette|scatola))?
    |novo|nieuw|baru|全新|新品)\d*
  used: usedcondition
  refurbished: refurbishedcondition
  no_brand: nobrand|unbranded|markenlos|sansmarque|sinmarca|senzamarca|tidakadamere?k
  free: free|freeshipping|freedelivery|gratis|gratuit|kostenlos|versandkostenfrei|包邮|免运费|免邮|無料|送料無料
  before_tax: .*(?:excl|exkl|escl|zzgl|netto|siniva|semiva).*|(?:net|prixht|montantht).*
  # These words, or any price that is not a cost, a former price or a remark.
  changes_prices: >-
    sale|.*(?:discount(?!mode)|surcharge|rebate|markup|(?<!is)markdown|coupon|voucher|promo(?!tionid)|percentoff|ecota[xs]|taxrate|vatrate
    |rabatt|aufpreis|remise|reduction|descuento|sconto|折扣|优惠|割引|customoptions).*
    |(?!.*(?:cost|purchase|einkauf|achat|whole|compare|strike|msrp|map|old|was|reserve|mindest|bestoffer|unit|currency|display|show
    |afficher|mostrar|type|view|date|format)).*(?:price|preis|prix|precio|prezzo|prijs).*

# What the platforms call the columns below in other languages or versions. A remark in brackets does not count.
translations:
  Item number: [Item ID, Artikelnummer, Numéro de l'objet, Numéro d'objet, Número de artículo, Numero oggetto, Numero dell'oggetto, Objectnummer]
  Custom label: [Bestandseinheit, Libellé personnalisé, Etiqueta personalizada, Etichetta personalizzata]
  Variation details: [Variantendetails, Variationsdetails, Details zur Variante, Détails de la variante, Détails des variantes,
                      Detalles de la variante, Detalles de la variación, Dettagli variante, Dettagli della variante]
  Start price: [Startpreis, Prix de départ, Precio de salida, Precio inicial, Prezzo di partenza, Prezzo iniziale, Startprijs]
  Current price: [Aktueller Preis, Prix actuel, Precio actual, Prezzo attuale, Prezzo corrente, Huidige prijs]
  Buy It Now price: [Auction Buy It Now price, Sofort-Kaufen-Preis, Sofort-Kaufen-Preis der Auktion, Sofort-Kaufen-Preis bei Auktion,
                     Auktion Sofort-Kaufen-Preis, Prix Achat immédiat, Prix d'achat immédiat, Precio ¡Cómpralo ya!,
                     Precio de ¡Cómpralo ya!, Prezzo Compralo Subito]
  Format: [Angebotsformat, Format de vente, Formato]
  Action: [Aktion, Acción, Azione]
  Relationship: [Beziehung, Relation, Relación, Relazione]
  Relationship details: [Beziehungsdetails, Details zur Beziehung, Détails de la relation, Detalles de la relación, Dettagli relazione]
  Condition ID: [Zustands-ID, Artikelzustands-ID, ID de l'état]
  Category name: [eBay category 1 name, Category Leaf Name, Kategoriename, eBay-Kategorie 1 Name, Name der eBay-Kategorie 1, Nom de la catégorie]
  C:Brand: [C:Marke, C:Marque, C:Marca]
  C:Model: [C:Modell, C:Modèle, C:Modelo, C:Modello]
  C:MPN: [C:Herstellernummer, C:Numéro de pièce fabricant]
  C:Color: [C:Colour, C:Farbe, C:Couleur, C:Colore]
  C:Size: [C:Größe, C:Taille, C:Talla, C:Taglia]

  VARIATION 1 NAME: [VARIATIONSNAME 1, NOM VARIATION 1, NOMBRE DE LA VARIACIÓN 1, NOMBRE VARIANTE 1, NOME VARIANTE 1]
  VARIATION 1 VALUES: [VARIATIONSWERT 1, VARIATIONSWERTE 1, VALEURS VARIATION 1, VALORES DE LA VARIACIÓN 1, VALORES VARIANTE 1, VALORI VARIANTE 1]
  VARIATION 2 NAME: [VARIATIONSNAME 2, NOM VARIATION 2, NOMBRE DE LA VARIACIÓN 2, NOMBRE VARIANTE 2, NOME VARIANTE 2]
  VARIATION 2 VALUES: [VARIATIONSWERT 2, VARIATIONSWERTE 2, VALEURS VARIATION 2, VALORES DE LA VARIACIÓN 2, VALORES VARIANTE 2, VALORI VARIANTE 2]

  Price tax included: [Price (tax incl.), Prix TTC, Montant TTC, Preis (inkl. MwSt.), Preis brutto, Precio (imp. incl.),
                       Precio impuestos incluidos, Prezzo (tasse incl.), Prezzo tasse incluse, Cena brutto, Prijs (incl. btw)]
  Price tax excluded: [Price (tax excl.), Prix HT, Montant HT, Preis (zzgl. MwSt.), Preis (exkl. MwSt.), Preis netto, Precio (imp. excl.),
                       Precio impuestos excluidos, Prezzo (tasse escl.), Prezzo tasse escluse, Cena netto, Prijs (excl. btw)]
  Base price: [Prix de base, Grundpreis, Precio base, Prezzo base]
  Final price: [Prix final, Endpreis, Precio final, Prezzo finale]
  Impact on price: [Impact sur le prix, Impacto en el precio, Impatto sul prezzo, Auswirkung auf den Preis]
  Discount amount: [Montant de la remise, Rabattbetrag, Valor del descuento, Importo sconto]
  Discount percent: [Pourcentage de réduction, Rabatt in Prozent, Porcentaje de descuento, Porcentaje del descuento, Percentuale sconto]
  Discount from: [Réduction de, Rabatt von, Descuento desde, Sconto dal]
  Discount to: [Réduction à, Rabatt bis, Descuento hasta, Sconto fino al]
  Reference: [Référence, Artikel-Nr., Referencia, Referencia nº, Riferimento, Indeks, Referentie]
  Status: [État, Estado, Stato]
  Visibility: [Visibilité, Sichtbarkeit, Visibilidad, Visibilità]
  Available for order: [Disponible à la commande, Bestellbar, Disponible para pedidos, Disponibile per l'ordine]

platforms:
  - name: Wix export
    has: [[fieldType, name]]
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

  - name: Magento export
    has: [[sku, store_view_code], [sku, attribute_set_code]]
    amended_by: {store_view_code: [default]}
    columns:
      category: [categories]
      description: [description, short_description]
      visible: [product_online]
      percent_paid: [special_price]
      created: [created_at]  # It shows whether dates start with the day or the month.
      children: [configurable_variations, associated_skus]
      options: [additional_attributes]
    patterns:
      # "sku=A,size=S|sku=B,size=M", or a group's "A=1.0000,B=1.0000".
      children: '(?:^|[|,])(?:sku=)?((?<=sku=)[^,|]+|[^=,|]+(?==[\d.]+(?:,|$)))'
      options: '(?:^|,)(color|size|material|manufacturer|brand)="?([^,"]+)'
      category: '^(?:.*,)?Default Category/([^,]+)'
    rules:
      - {if: &view {store_view_code: ["*"], repeated: ["yes"]}, note: "a store view's rows are no items; those of the view \"default\" amend their products"}
      - {if: {store_view_code: ["*"], repeated: ["yes"], price: ["*"]}, unless: &shown {store_view_code: [default]},
         note: &own_prices "other store views have prices of their own, which are not used"}
      - {if: {store_view_code: ["*"], repeated: ["yes"], special_price: ["*"]}, unless: *shown, note: *own_prices}
      - {if: *view, row_is: nothing}
      - {if: {store_view_code: ["*"], price: ["", absent]}, unless: {product_type: [configurable, grouped]}, row_is: nothing,
         note: "a store view's rows are no items without their product's"}
      - {if: {product_online: ["2"]}, skip: disabled}
      - {if: {visibility: [not visible individually, "1", nicht einzeln sichtbar, einzeln nicht sichtbar, non visible individuellement,
                           no visible individualmente, non visibile individualmente]}, row_is: part}
      - {if: {product_type: [configurable, grouped, bundle], price: ["", "0"]}, row_is: parent}
      - {if: {bundle_price_type: [dynamic]}, skip: "a bundle that is priced by its parts"}
      - {if: {bundle_price_type: [fixed], product_type: [bundle]}, note: "a bundle's price is that without its options, which may cost more"}
      # A bundle's special price is the percentage to pay.
      - {if: &bundle {product_type: [bundle]}, set: {sale_price: ""}}
      - {unless: *bundle, set: {percent_paid: ""}}
      - {if: {manage_stock: ["0"], use_config_manage_stock: ["0"]}, set: {stock: ""}}
  - name: Magento 1 export
    has: [[sku, _store, _attribute_set]]
    columns: {category: [_category]}
    rules:
      - {if: {sku: [""]}, row_is: nothing}
      - {if: {status: ["2"]}, skip: disabled}
      - {if: {_type: [grouped, bundle], price: [""]}, row_is: parent}

  - name: PrestaShop export
    has: [[Price tax excluded, Product ID], [Price tax included, Product ID], [Price tax excluded, visible], [Price tax included, visible],
          [Price tax excluded, Reference], [Price tax included, Reference], [Price tax excluded, Discount percent],
          [Price tax included, Discount percent], [Price tax excluded, Discount amount], [Price tax included, Discount amount]]
    columns:
      id: [Product ID, ID, Reference, SKU]
      price: [Price tax included, Price tax excluded]
      surcharge: [Impact on price]
      discount_amount: [Discount amount]
      discount_percent: [Discount percent]
      sale_start: [Discount from]
      sale_end: [Discount to]
    # In the list of products, `Status` is 1 if one is sold out, so it hides none.
    rules:
      - {if: {Visibility: [none]}, skip: hidden}
      - {if: {Out of stock action: ["1"], stock: ["0", "-*"]}, set: {stock: ""}}
      - {if: {Available for order: *no}, set: {stock: "0"}}
  - name: PrestaShop 1.6 export
    has: [[Base price, Final price, Reference]]
    columns: {price: [Final price, Base price], visible: [Status]}
  - has: [[Impact on price]]
    refusal: "is PrestaShop's file of combinations, which has no names and no
      whole prices; import the products' file, or an export with a name and a price for each combination"

  - name: eBay listing file
    has: [[Action, Start price]]
    columns:
      id: [Item number, Custom label]
      price: [Start price]
      sale_price: [Buy It Now price]
      category: [Category name]
      brand: [C:Brand]
      model: [C:Model, C:MPN]
      color: [C:Color]
      size: [C:Size]
      gtin: &ebay_codes [P:EAN, P:UPC, P:ISBN, Product:EAN, Product:UPC, Product:ISBN, EAN, UPC, ISBN]
      condition: [Condition ID, Condition]
      options: [Relationship details]
    patterns: &ebay_patterns
      options: '(?:^|[|;])([^=|;]+)=([^|]+?)(?=$|\||;[^=;|]+=)'
      category: '^(.+) \(\d+\)$'
    rules:
      - {if: {Relationship: [variation, variante]}, row_is: variant}
      - {if: {Relationship: [compatibility]}, row_is: nothing}
      - {if: {Action: [end, draft, delete, info]}, skip: "a draft, or ended"}
      - &auction {if: {Format: &bids [auction, chinese, auktion, "enchère*", subasta, asta, "asta online", veiling]}, set: {price: ""},
                  note: &no_bid "a bid is no price; an auction has one only with Buy It Now"}
      - &buy_now {if: {Buy It Now price: ["*"]}, unless: {Buy It Now price: ["0"]}, set: {price: ""}}
      # A template may add the name: "3000-Used".
      - {if: {Condition ID: ["1000*"]}, set: {condition: new}}
      - {if: {Condition ID: ["1500*", "1750*"]}, set: {condition: open box}}
      - {if: {Condition ID: ["20*", "2500*"]}, set: {condition: refurbished}}
      - {if: {Condition ID: ["2750*", "2990*", "30*", "4000*", "5000*", "6000*"]}, set: {condition: used}}
      - {if: {Condition ID: ["7000*"]}, set: {condition: for parts}}
  - name: eBay report
    has: [[Item number, Variation details], [Item number, Start price], [Item number, Bids]]
    columns:
      handle: [Item number]
      id: [Item number]
      price: [Start price, Current price, Price, Preis]
      sale_price: [Buy It Now price]
      category: [Category name]
      gtin: *ebay_codes
      options: [Variation details]
    patterns: *ebay_patterns
    rules:
      - {if: {repeated: ["yes"], Variation details: ["*"]}, row_is: variant}
      # A listing's own row has all the choices, as in "Color=Red;Blue|Size=S;M". A filtered report may lack it.
      - {if: {Variation details: ["*"]}, unless: {Variation details: ["*;+([!=;|])?([;|]*)"]}, row_is: variant}
      - *auction
      - {if: {Type: *bids}, set: {price: ""}, note: *no_bid}
      - *buy_now

  - name: Etsy listings
    has: [[VARIATION 1 VALUES]]
    columns: {option1_name: [VARIATION 1 NAME], option1: [VARIATION 1 VALUES], option2_name: [VARIATION 2 NAME], option2: [VARIATION 2 VALUES]}
    rules:
      - {if: {option1: ["*"]}, note: "Etsy gives one price for all variations of a listing; some may cost more"}

  - name: BigCommerce export
    has: [[Item, Inventory Tracking]]
    columns: {title: [Name], id: [SKU, ID], price: [Price], stock: [Current Stock], category: [], options: [Options], url: [], shipping: []}
    patterns: {options: 'Name=([^|]+)\|Value=(.+?)(?=\[#|Type=|$)'}
    rules:
      - {if: {Item: [variant]}, row_is: variant}
      - {if: {Item: [image, video]}, row_is: nothing}
      - {if: {Inventory Tracking: [none]}, set: {stock: ""}}

  - name: Squarespace export
    has: [[Variant ID, Product Page]]
    product_is_variant: true
    columns: {id: [SKU, Variant ID], category: [Categories], option1_name: [Option Name 1], option1: [Option Value 1],
              option2_name: [Option Name 2], option2: [Option Value 2], option3_name: [Option Name 3], option3: [Option Value 3],
              option4_name: [Option Name 4], option4: [Option Value 4], option5_name: [Option Name 5], option5: [Option Value 5],
              option6_name: [Option Name 6], option6: [Option Value 6]}
    rules:
      - {if: {title: [""]}, row_is: variant}
      - {if: {On Sale: *no}, set: {sale_price: ""}}

  - name: Shopify export
    has: [[handle]]
    when: {handle: ["*"]}
    product_is_variant: true
    columns: {visible: []}  # `Published` speaks of one sales channel only.
    rules:
      - {if: {title: [""]}, row_is: variant}
      - {if: {title: [""], price: [""], option1: ["", absent]}, row_is: nothing}
      - {if: {stock_tracker: [""]}, set: {stock: ""}}

  - name: WooCommerce export
    has: [[row_type]]
    when: {row_type: &types [simple, "simple,*", variable, "variable,*", variation, "variation,*", grouped, "grouped,*", external, "external,*"]}
    rules:
      - {if: {row_type: [variation, "variation,*"]}, row_is: variant}
      - {if: {row_type: [grouped, "grouped,*", variable, "variable,*"]}, row_is: parent}
      - {if: {visible: ["-1", "2"]}, skip: "a draft, or pending"}
      - {if: {category: *types}, set: {category: ""}}

  - has: [[]]
