# Header names for each field, the best first. Case, accents, spaces and punctuation do not count.
columns:
  id: [id, item id, product id, offer id, listing id, sku, variant sku, asin, item code, product code,
       item no, item number, article number, artikelnummer, artikelnr, art nr, référence, réf,
       bestandseinheit, referencia, código, codice, riferimento, артикул, 商品id, 商品编号, 商品编码, 货号, 编号, 商品番号, 商品コード,
       商品管理番号, 상품번호]
  platform: [platform, marketplace, 平台]
  title: [title, product title, product name, item title, item name, name, goods name, product, item,
          titel, angebotstitel, titre de l'annonce, título del anuncio, titolo dell'inserzione, tytuł,
          produktname, artikelname, artikelbezeichnung, bezeichnung, produkt, artikel, titre,
          nom, nom du produit, désignation, libellé, produit, título, nombre, nombre del producto,
          producto, nome, nome do produto, nome prodotto, titolo, produto, prodotto, naam,
          productnaam, nazwa, nama produk, nama, tên sản phẩm, ชื่อสินค้า, название, наименование,
          назва, 商品名称, 商品名稱, 商品标题, 商品名, 产品名称, 品名, 标题, 名称, 商品, 製品名, 상품명,
          structured title]
  price: [final price, current price, price, selling price, product price, item price,
          variant price, our price, price incl vat, price including tax, price tax included,
          price tax incl, gross price, montant ttc, prix ttc, bruttopreis, preis brutto, preis inkl mwst,
          precio imp incl, precio impuestos incluidos, precio con iva, prezzo tasse incl, prezzo tasse incluse,
          prezzo iva inclusa, cena brutto, prijs incl btw, preço com iva,
          price excl vat, price tax excluded, price tax excl,
          net price, unit price, price per unit, price each, retail, tarif régulier,
          regular price, retail price, actual price, list price,
          initial price, original price, mrp, amount, cost, preis, verkaufspreis,
          regulärer preis, prix, prix de vente, tarif, precio, precio normal, pvp, prezzo,
          preço, prijs, pris, cena, harga, giá, ราคา, цена, ціна, 价格, 價格, 售价, 现价, 商品价格,
          销售价, 单价, 価格, 販売価格, 税込価格, 値段, 가격, 판매가,
          prix ht, montant ht, preis netto, preis zzgl mwst, preis exkl mwst, precio imp excl,
          precio impuestos excluidos, precio sin iva, prezzo tasse escl, prezzo tasse escluse, prezzo iva esclusa,
          cena netto, prijs excl btw, preço sem iva]
  sale_price: [sale price, discounted price, discount price, special price, offer price, angebotspreis,
               prix promo, tarif promo, precio rebajado, 促销价, 折扣价, セール価格]
  sale_start: [date sale price starts, sale price effective date, special price from date,
               "datum, an dem angebotspreis beginnt", date de début de promo]
  sale_end: [date sale price ends, special price to date,
             "datum, an dem angebotspreis endet", date de fin de promo]
  currency: [currency, currency code, price currency, currency id, code devise, währungscode, währung, devise, moneda, moeda, valuta, waluta,
             código de moneda, código moneda, código de divisa, divisa, codice valuta, valutacode, kod waluty, валюта, 货币, 币种, 通貨]
  brand: [brand, brand name, manufacturer, make, vendor, brands, marke, hersteller, marque, marca, merk,
          merek, бренд, 品牌, ブランド, メーカー, 브랜드]
  model: [model, model no, model number, model name, mpn, google shopping mpn, part number, modell,
          modèle, modelo, 型号, 型番]
  gtin: [gtin, ean, upc, ean13, gtin13, barcode, variant barcode, barcodes, variant barcodes, upc/ean, "gtin, upc, ean, or isbn", isbn, jan,
         janコード, 条形码, 条码]
  category: [category, category name, categories, product category, google product category,
             product type, breadcrumb, breadcrumbs, category tree, type, kategorie, catégorie, catégories,
             categoría, categorie, kategori, kategoria, категория, 类别, 分类, 类目, 品类, カテゴリ, カテゴリー]
  material: [material, materials, fabric, matière, matériaux, materialien, materiales, materiali, materialen, bahan, 材质, 材料, 素材]
  color: [color, colour, farbe, couleur, colore, cor, kleur, warna, цвет, 颜色, カラー, 色]
  size: [size, größe, taille, talla, taglia, tamanho, maat, ukuran, размер, 尺码, サイズ]
  condition: [condition, product condition, google shopping condition, zustand, artikelzustand, état, condizione, condizioni, 成色]
  description: [description, product description, body html, short description, desc, details,
                summary, beschreibung, descripción, descrição, descrizione, beschrijving, opis, описание, 描述, 商品描述,
                商品説明, structured description]
  attributes: [attributes, other attributes, specifications, product specifications]
  dimensions: [dimensions, product dimensions, abmessungen, maße, dimensiones, 规格]
  url: [url, product url, item url, link, product link, external url, 链接, 商品链接]
  rating: [rating, average rating, avg rating, stars, review score, review average, bewertung, 评分, 評価]
  stock: [in stock, is in stock, availability, available, stock status, stock, quantity, qty, inventory,
          variant inventory qty, inventory quantity, available quantity, quantité, stückzahl, bestand, lagerbestand, verfügbarkeit,
          quantity available, verfügbare menge, menge, quantité disponible, cantidad, cantidad disponible, quantità,
          quantità disponibile, quantidade, aantal, hoeveelheid, ilość, vorrätig, en stock, disponibilité, 库存, 在庫]
  weight: [shipping weight, weight, variant grams, weight value, grams, gewicht, poids, peso, 重量]
  shipping: [shipping, shipping cost, shipping fee, shipping price, delivery fee, versand,
             versandkosten, frais de port, envío, 运费, 邮费, 送料]

  # What tells offers from other rows. import/platforms.yaml adds each platform's own.
  handle: [handle, url handle]
  parent: [parent, übergeordnetes produkt, superior, 父级]
  sku: [sku, artikelnummer, ugs]
  row_type: [type, typ, tipo, 类型]
  status: [status]
  visible: [visible, is visible, published, active, is active, enabled, veröffentlicht, publié, actif, aktiv, activo,
            attivo, actief, aktywny]
  stock_tracker: [variant inventory tracker, inventory tracker]
  stock_policy: [variant inventory policy, continue selling when out of stock]
  option1_name: [option1 name, attribute 1 name]
  option1: [option1 value, attribute 1 value(s)]
  option2_name: [option2 name, attribute 2 name]
  option2: [option2 value, attribute 2 value(s)]
  option3_name: [option3 name, attribute 3 name]
  option3: [option3 value, attribute 3 value(s)]
