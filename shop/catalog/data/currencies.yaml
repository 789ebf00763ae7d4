# How currencies are written, besides their ISO codes.
spellings:
  AED: ["د.إ", dhs]
  AUD: ["a$", "au$"]
  BRL: ["r$"]
  CAD: ["c$", "ca$"]
  CHF: ["fr.", sfr, "sfr."]
  CZK: [kč]
  CNY: ["¥", "cn¥", 元, 块, 块钱, 人民币, yuan, rmb, renminbi]
  EUR: ["€", euro, euros, 欧元]
  GBP: ["£", pound, pounds, 英镑]
  HKD: ["hk$", 港币, 港元]
  IDR: [rp]
  INR: ["₹", rs, "rs.", rupee, rupees]
  JPY: [円, "jp¥", yen, 日元]
  KRW: ["₩", 원, 韩元]
  MYR: [rm]
  NZD: ["nz$"]
  PHP: ["₱"]
  PLN: [zł]
  RON: [lei]
  RUB: ["₽", руб, "руб."]
  SGD: ["s$"]
  THB: ["฿", baht]
  TRY: ["₺", tl]
  TWD: ["nt$"]
  UAH: ["₴", грн, "грн."]
  USD: ["$", "us$", "us $", dollar, dollars, bucks, 美元, 美金]
  VND: ["₫", đ, vnđ]

# Signs that these currencies use too. Such a sign means one of them only where that one is expected.
shared:
  "$": [ARS, AUD, BRL, CAD, CLP, COP, HKD, MXN, NZD, SGD, TWD]
  "¥": [JPY]
  元: [HKD, MOP, TWD]
  "£": [EGP]
  rs: &rupees [LKR, NPR, PKR]
  rs.: *rupees
  kr: &crowns [DKK, ISK, NOK, SEK]
  kr.: *crowns
  r: [ZAR]

# In a spreadsheet's number format, the locale after the sign says whose dollar or yen it is.
in_formats: {"¥-411": JPY, "￥-411": JPY, "$-1009": CAD, "$-C09": AUD, "$-1409": NZD, "$-1004": SGD, "$-C04": HKD,
             "$-404": TWD, "$-80A": MXN, kr-41D: SEK, kr-414: NOK, kr.-406: DKK}
