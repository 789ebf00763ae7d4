// Small files of our own, in the forms that the platforms export.

#include <fmt/format.h>

#include "shop/import/record.hpp"
#include "tests/shop/import/loaded.hpp"

namespace tine::shop {

TEST_CASE(
    "Wix: surcharges add, discounts subtract, and hidden products take their variants along") {
  const Loaded loaded(
      "handleId,fieldType,name,sku,price,surcharge,visible,discountMode,discountValue,inventory,"
      "productOptionName1,productOptionDescription1\n"
      "a,Product,Lamp,L1,50.0,,true,AMOUNT,5.0,InStock,,\n"
      "b,Product,Vase,,20.0,,true,PERCENT,10.0,InStock,Color,#ffc0cb:Pink;#000000:Black\n"
      "b,Variant,,V1,,0.0,true,,,InStock,,#ffc0cb:Pink\n"
      "b,Variant,,V2,,10.0,true,,,OutOfStock,,#000000:Black\n"
      "b,Variant,,V3,,1.0,false,,,InStock,,#ffffff:White\n"
      "c,Product,Old Rug,,9.0,,false,PERCENT,0.0,InStock,Size,S\n"
      "c,Variant,,R1,,2.0,true,,,InStock,,S\n");
  CHECK(loaded.offers() == "Lamp $45.00; Vase - Pink $18.00; Vase - Black $27.00");
  CHECK(loaded.item("V1").color == "Pink");
  CHECK(loaded.item("V2").in_stock == false);
  CHECK(Loaded("handleId;fieldType;name;price;surcharge;discountMode;discountValue\n"
               "a;Product;Sofa;9.999,00;;AMOUNT;1.000\na;Variant;;;−5;;\n")
            .offers() == "Sofa $8,994.00");
}

TEST_CASE("PrestaShop: the price is not the empty unit price, and a discount counts in its days") {
  const Loaded loaded(
      "Product ID;Active (0/1);Name *;Price tax excluded;Wholesale price;Discount amount;Discount "
      "percent;Discount from (yyyy-mm-dd);Discount to (yyyy-mm-dd);UPC;EAN13;Quantity;Unit price\n"
      "1;1;Lamp;50;20;;;;;;4006381333931;5;\n"
      "2;1;Tea;6;3;;50;2001-01-01;2999-01-01;;;9;24\n"
      "3;1;Vase;20;9;5;;2001-01-01;2001-02-01;;;0;\n"
      "4;0;Rug;9;4;;;;;;;1;\n");
  CHECK(loaded.offers() == "Lamp $50.00; Tea $3.00; Vase $20.00");
  CHECK(loaded.item("1").gtin == "04006381333931");
  CHECK(loaded.item("3").in_stock == false);
  CHECK(loaded.noted("before tax"));
  check_refused("Product ID*;Attribute (Name:Type:Position)*;Impact on price\n1;Color:color:0;2\n",
                "file of combinations");
}

TEST_CASE("Magento: store views, disabled products and parents are no offers") {
  const Loaded loaded(
      "sku,store_view_code,attribute_set_code,product_type,name,product_online,price,special_price,"
      "qty,is_in_stock,description,configurable_variations\n"
      "L,,Default,simple,Lamp,1,50.000000,45.000000,5.0000,1,,\n"
      "L,fr,Default,simple,Lampe,,,,,,,\n"
      "R,,Default,simple,Rug,2,9.000000,,5.0000,1,,\n"
      "V-P,,Default,simple,Vase-Pink,1,20.000000,,0.0000,0,,\n"
      "V,,Default,configurable,Vase,1,20.000000,,0.0000,1,Blown glass,\"sku=V-P,color=Pink\"\n");
  CHECK(loaded.offers() == "Lamp $45.00; Vase-Pink $20.00");
  CHECK(loaded.item("V-P").description == "Blown glass");
  CHECK(loaded.item("V-P").in_stock == false);
  CHECK(Loaded("sku,store_view_code,name,price,visibility\nL,default,Lamp,5,Catalog\n"
               "B,default,Bulb,1,Not Visible Individually\n")
            .offers() == "Lamp $5.00");
}

TEST_CASE("Wix's new catalogue: a variant has its own price, and a former price needs no notice") {
  const Loaded loaded(
      "handle,fieldType,name,visible,price,strikethroughPrice,productOptionName1,"
      "productOptionChoices1\n"
      "mug,PRODUCT,Mug,TRUE,,,Colour,#FFFFFF:White;#000000:Black\n"
      "mug,VARIANT,,TRUE,30,35,Colour,White\n"
      "mug,VARIANT,,FALSE,32,,Colour,Black\n"
      "mug,MEDIA,,,,,,\n");
  CHECK(loaded.offers() == "Mug - White $30.00");
  CHECK_FALSE(loaded.noted("not understood"));
}

TEST_CASE("PrestaShop's list of products gives the price with tax in each language") {
  for (const std::string names :
       {"Name;Price (tax excl.);Price (tax incl.);Quantity", "Nom;Montant HT;Montant TTC;Quantité",
        "Name;Preis (zzgl. MwSt.);Preis (inkl. MwSt.);Menge",
        "Nombre;Precio (imp. excl.);Precio (imp. incl.);Cantidad",
        "Nome;Prezzo (tasse escl.);Prezzo (tasse incl.);Quantità",
        "Nazwa;Cena (netto);Cena (brutto);Ilość"}) {
    for (const char* id : {"Product ID;", "SKU;"}) {
      const Loaded loaded(id + names + "\n7;Mug;10.000000;12.1;0\n");
      CAPTURE(names);
      CHECK(loaded.offers() == "Mug $12.10");
      CHECK(loaded.item("7").in_stock == false);
      CHECK(loaded.notices.empty());
    }
  }
  CHECK(Loaded("ID;Name;Reference;Base price;Final price;Status\n1;Mug;M;10;12;1\n2;Cup;C;5;6;0\n")
            .offers() == "Mug $12.00");
}

TEST_CASE("Magento: a special price counts while it lasts and is lower, or is a bundle's share") {
  const Loaded loaded(
      "sku,store_view_code,product_type,name,price,special_price,special_price_from_date,special_"
      "price_to_date\n"
      "A,,simple,Lamp,50,40,\"Jan 5, 2020\",\"Mar 5, 2999\"\n"
      "B,,simple,Vase,50,40,\"Jan 5, 2999\",\n"
      "C,,simple,Rug,50,60,,\n"
      "D,,simple,Mug,50,40,soon,\n"
      "E,,bundle,Kit,50,90,,\n");
  CHECK(loaded.offers() == "Lamp $40.00; Vase $50.00; Rug $50.00; Mug $50.00; Kit $45.00");
}

TEST_CASE("Magento: the default store view amends its product, and another's prices get a notice") {
  const Loaded loaded(
      "sku,store_view_code,name,product_online,price,special_price,special_price_to_date\n"
      "L,,Lamp,1,50,,\nL,fr,Lampe,,45,,\nL,default,,,,35,\n"
      "V,,Vase,1,50,30,\nR,,Rug,1,9,,\n"
      "V,default,,,,,3/15/20\nR,default,,2,,,\n");
  CHECK(loaded.offers() == "Lamp $35.00; Vase $50.00");
  CHECK(loaded.noted("other store views have prices"));
}

TEST_CASE("Magento: a hidden child is sold through its parent, and a listed one without it") {
  CHECK(Loaded("sku,store_view_code,product_type,name,product_online,visibility,price,configurable_"
               "variations,associated_skus\n"
               "S6,,simple,Strap 6 ft,1,Not Visible Individually,14,,\n"
               "S,,grouped,Straps,1,Catalog,,,\"S6=0.0000,S8=0.0000\"\n"
               "T1,,simple,Tee S,1,Not Visible Individually,8,,\n"
               "T2,,simple,Tee M,1,Catalog,9,,\n"
               "T,,configurable,Tee,2,Catalog,,\"sku=T1,size=S|sku=T2,size=M\",\n")
            .offers() == "Strap 6 ft $14.00; Tee M $9.00");
}

TEST_CASE("a file's other dates settle whether the day or the month comes first") {
  const auto days = [](const char* other) {
    const ReadOptions options;
    FileReport report("shop.csv");
    Record record;
    record[Field::created] = other;
    return Survey([&](const auto& use) { use(record); }, options, report).days("2/1/20");
  };
  CHECK(days("6/23/16, 4:30 PM") == std::vector<std::string>{"2020-02-01"});
  CHECK(days("23/06/2016 16:30") == std::vector<std::string>{"2020-01-02"});
  CHECK(days("2016-06-23") == std::vector<std::string>{"2020-01-02", "2020-02-01"});
}

TEST_CASE("eBay and Etsy are known by translated headers") {
  const Loaded ebay(
      "Artikelnummer;Titel;Variantendetails;Verfügbare "
      "Menge;Format;Währung;Startpreis;Sofort-Kaufen-Preis;Zustand\n"
      "1;Vase;\"Farbe=Rosa;Blau\";5;Festpreis;EUR;20,00;;Neu mit Etikett\n"
      "1;Vase;Farbe=Blau;0;Festpreis;EUR;24,00;;\n"
      "2;Uhr;;1;Auktion;EUR;1,00;;Gebraucht\n"
      "3;Lampe;;1;Auktion;EUR;1,00;30,00;Gebraucht\n");
  CHECK(ebay.offers() == "Vase - Blau €24.00; Uhr unknown; Lampe €30.00");
  CHECK(ebay.item("1").condition.empty());
  CHECK(ebay.item("1").in_stock == false);
  const Loaded listings(
      "*Action(SiteID=Germany|Currency=EUR);CustomLabel;*Title;*ConditionID;C:Marke;Relationship;"
      "RelationshipDetails;*StartPrice\n"
      "Add;T;Shirt;3000-Gebraucht;Korvo;;\"Größe=S;M\";\n"
      ";;;;;Variation;Größe=S;8,50\n");
  CHECK(listings.item("T-s").condition == "used");
  CHECK(listings.item("T-s").brand == "Korvo");
  for (const std::string names : {"TITRE,PRIX,CODE_DEVISE,VALEURS VARIATION 1",
                                  "TITEL,PREIS,WÄHRUNGSCODE,VARIATIONSWERT 1"}) {
    const Loaded etsy(names + "\nPanier,20,EUR,\"25 cm,40 cm\"\n");
    CHECK(etsy.offers() == "Panier €20.00");
    CHECK(etsy.noted("some may cost more"));
  }
}

TEST_CASE("eBay: variations have their own prices, and a bid is no price") {
  const Loaded report(
      "Item number,Title,Variation details,Custom label (SKU),Available quantity,Format,Currency,"
      "Start price,Auction Buy It Now price,Current price,Condition\n"
      "110000000001,Vase,Color=Pink;Black,,5,FIXED_PRICE,USD,20.0,,20.0,New\n"
      "110000000001,Vase,Color=Pink,V1,5,FIXED_PRICE,USD,20.0,,20.0,New\n"
      "110000000001,Vase,Color=Black,V2,0,FIXED_PRICE,USD,24.0,,24.0,New\n"
      "1.1E+11,Old Clock,,,1,AUCTION,USD,0.99,,3.5,Used\n"
      "1.1E+11,Old Lamp,,,1,AUCTION,USD,0.99,30.0,3.5,Used\n");
  CHECK(report.offers() ==
        "Vase - Pink $20.00; Vase - Black $24.00; Old Clock unknown; Old Lamp $30.00");
  const Loaded listings(
      "*Action(SiteID=UK|Country=GB|Currency=GBP|Version=1193),CustomLabel,*Title,*ConditionID,"
      "Relationship,RelationshipDetails,*StartPrice,*Quantity\n"
      "Add,T,Tee,3000,,Size=S;M,,\n"
      ",T-S,,,Variation,Size=S,8,2\n"
      ",T-M,,,Variation,Size=M,9,2\n");
  CHECK(listings.offers() == "Tee - S £8.00; Tee - M £9.00");
  CHECK(listings.item("T-S").condition == "used");
}

TEST_CASE("eBay: a report without the listing's own row keeps every variation") {
  const Loaded report(
      "Item number,Title,Variation details,Custom label (SKU),Available quantity,Format,Currency,"
      "Start price,Auction Buy It Now price,Current price,Condition\n"
      "110000000001,Vase,Color=Pink,V1,5,FIXED_PRICE,USD,20.0,,20.0,New\n"
      "110000000001,Vase,Color=Black,V2,2,FIXED_PRICE,USD,24.0,,24.0,New\n");
  CHECK(report.offers() == "Vase - Pink $20.00; Vase - Black $24.00");
  const Loaded whole(
      "Item number,Title,Variation details,Start price\n"
      "7,Sock,Color=Red;Blue;Size=S;M,4\n7,Sock,Color=Red;Size=S,5\n7,Sock,Color=Blue;Size=M,6\n");
  CHECK(whole.offers() == "Sock - Red / S $5.00; Sock - Blue / M $6.00");
}

TEST_CASE("Etsy: a list of SKUs makes a short id, and variations get a notice") {
  std::string skus = "TEE_0";
  for (int number = 1; number < 60; ++number) skus += fmt::format(",TEE_{}", number);
  const Loaded loaded(
      "TITLE,PRICE,CURRENCY_CODE,QUANTITY,VARIATION 1 NAME,VARIATION 1 VALUES,SKU\n"
      "Tee,12.5,EUR,9,Size,\"S,M\",\"" +
      skus + "\"\n");
  CHECK(loaded.offers() == "Tee €12.50");
  CHECK(loaded.catalog.index().item(0).id.size() < 30);
  CHECK(loaded.noted("some may cost more"));
}

TEST_CASE("Shopify and WooCommerce: barcodes, overselling, and private or pending rows") {
  const Item item =
      Loaded(
          "Handle,Title,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,"
          "Variant Price,Barcodes\nmug,Mug,shopify,0,CONTINUE,5,4006381333931\n")
          .item("mug");
  CHECK(item.gtin == "04006381333931");
  CHECK(item.in_stock != false);
  CHECK(Loaded("ID,Type,Name,Published,Regular price\n1,simple,Mug,1,5\n2,simple,Cup,0,5\n"
               "3,simple,Jug,2,5\n4,simple,Pan,'-1,5\n")
            .offers() == "Mug $5.00");
}

TEST_CASE("a Merchant fee is read from its own place, and a postcode's is not the country's") {
  const auto fees = [](const std::string& heading, const std::string& cell) {
    const Loaded loaded("id\ttitle\tprice\t" + heading + "\n1\tMug\t5 USD\t" + cell + '\n');
    return to_json(loaded.item("1"), true)["shipping"];
  };
  CHECK(fees("shipping", "US::Standard:16.00 USD:1:1:2:3") == Json{{"US", 16}});
  CHECK(fees("shipping(country:price:min_handling_time)", "US:7 USD:1") == Json{{"US", 7}});
  CHECK(fees("shipping(country:postal_code:price)", "US:80302:1 USD,US::9 USD") == Json{{"US", 9}});
  CHECK(Loaded("id\tstructured_title\tprice\n1\tdefault:\"Mug\"\t5 USD\n").offers() == "Mug $5.00");
}

TEST_CASE("an empty column gives way to a full one, and an unread discount gets a notice") {
  CHECK(Loaded("title,name,price,regular price\n,Mug,,5\n").offers() == "Mug $5.00");
  CHECK(Loaded("title,price,member discount\nMug,5,10\n").noted("\"member discount\" may change"));
  CHECK(Loaded("title,price,Aktionspreis\nMug,5,4\n").noted("\"Aktionspreis\" may change"));
  CHECK(Loaded("title,price,member discount,cost price\nMug,5,0,2\n").notices.empty());
  CHECK(Loaded("title,EAN,UPC\nMug,Does not apply,036000291452\n").item("1").gtin ==
        "00036000291452");
}

}  // namespace tine::shop
