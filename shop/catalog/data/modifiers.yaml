# The words around a product's name. A key is the usual spelling; its list gives the others.

# After a model's name, these make it another model.
variants:
  {pro: [], max: [], plus: [], mini: [], ultra: [], lite: [], air: [], se: [], fe: [], xl: [],
   ti: [], xt: [], super: [], edge: [], compact: [], prime: [], neo: [], play: [], zoom: [],
   performance: [], life: [],
   ii: [mark ii, mk ii, mkii, mk2, mark 2], iii: [mark iii, mk iii, mkiii, mk3, mark 3],
   iv: [mark iv, mk iv, mk4], v2: [], v3: [], v4: [], v5: [], v6: []}

# Variants that are everyday adjectives too. After a long code they only describe.
vague_variants: [air, compact, edge, life, mini, performance, ultra, zoom]

colors:
  {black: [黑色, ブラック, schwarz, noir, negro, nero, zwart], white: [白色, ホワイト, weiß, blanc, blanco, bianco, wit],
   red: [红色, レッド, rot, rouge, rojo, rosso, rood], blue: [蓝色, ブルー, blau, bleu, azul, blu, blauw],
   green: [绿色, グリーン, grün, vert, verde, groen], yellow: [黄色, イエロー, gelb, jaune, amarillo, giallo, geel],
   pink: [粉色, ピンク, rosa, roze], purple: [紫色, パープル, lila, morado, paars], orange: [橙色, オレンジ, naranja, arancione, oranje],
   brown: [棕色, ブラウン, braun, marron, marrone, bruin], grey: [gray, 灰色, grau, gris, grigio, grijs],
   silver: [银色, シルバー, silber, argent, plata, argento, zilver], gold: [金色, ゴールド, oro, dorado, goud],
   cyan: [], magenta: [], beige: [], cream: [], violet: [], graphite: [], charcoal: [], navy: [], teal: [],
   turquoise: [], aqua: [], burgundy: [], plum: [], ivory: []}
materials:
  {plastic: [塑料], metal: [金属], leather: [皮革, 真皮, 牛皮, レザー, 本革], canvas: [帆布], glass: [玻璃],
   steel: [stainless steel, stainless, 不锈钢, ステンレス], aluminium: [aluminum, 铝合金], silicone: [硅胶],
   nylon: [尼龙], cotton: [纯棉], wood: [wooden, 木质]}

conditions:
  {refurbished: [renewed, refurb, remanufactured, reconditioned, generalüberholt, reconditionné,
                 翻新],
   used: [pre owned, second hand, gebraucht, 二手, 中古], open box: [], for parts: [not working]}

# Titles that each give one answer to a question, and not the same, are of different products.
choices:
  packaging: {retail: [box, boxed], oem: [tray, bulk]}
  wearer: {men: [], women: [], kids: []}
  strength: {eau de parfum: [edp], eau de toilette: [edt], eau de cologne: []}

# A cable or an adapter may carry several of these. It is of the sort that its title names first.
sorts: [displayport, dvi, ethernet, firewire, hdmi, vga]

# These describe a product but do not name one.
attributes:
  {wireless: [cordless, 无线, ワイヤレス], wired: [有线], bluetooth: [蓝牙], mechanical: [机械],
   noise cancelling: [noise canceling, anc, 降噪], waterproof: [防水], portable: [便携],
   insulated: [保温], gaming: [游戏], sport: [运动], running: [跑步], travel: [旅行],
   hiking: [登山, 徒步], laser: [激光], inkjet: [喷墨], color: [colour, 彩色], digital: [数码],
   men: [mens, herren, homme, hombre, uomo, heren, 男士, 男款, メンズ], women: [ladies, damen, femme, mujer, donna, dames, 女士, 女款, レディース],
   kids: [children, 儿童], lightweight: [轻便],
   over ear: [头戴式], in ear: [入耳式],
   integrated: [built in], freestanding: [free standing], dual sim: [], sim free: [unlocked],
   battery life: [battery powered, 续航], stereo: [], smart: [智能], usb: [], hdmi: [], lcd: [],
   led: [], oled: [], hd: [], uhd: [ultra hd], hdr: [], dvd: [], rgb: [], wifi: [wi fi], 3d: [], 4k: [],
   8k: [], 3g: [], 4g: [], 5g: [], lte: [], 720p: [], 1080p: [], 1080i: [], mp3: [], ddr2: [],
   ddr3: [], ddr4: [], ddr5: [], boxed: [], oem: [], retail: [], bulk: [],
   top mount: [], bottom mount: [], custom fit: [], case pack: [], 10/100: [], 10/100/1000: [],
   series: [w series], dual core: [], quad core: [],
   long sleeve: [长袖], short sleeve: [短袖], sensitive skin: [], dry skin: [], dead skin: [],
   skin care: [],
   system: [], set: [], bundle: [combo, 套装], generation: [gen], edition: [], model: [], version: [], tv out: []}

# What follows names the product that this one is made for.
fits: [for, fits, fit for, compatible, compatible with, works with, to fit, to protect,
       replaces, für, pour, para, 适用于,
       适用, 适配, 兼容]

# What follows comes with the product.
extras: [with, w, includes, including, incl, without, mit, avec, 附带, 赠送, 带, 含, 送]

fillers: [a, an, the, and, or, of, in, on, to, by, from, my, me, some, any, new, best, good, nice,
          cheap, cheapest, price, buy, find, genuine, original, official, finish, 的, 一个, 一款,
          便宜, 最便宜, 价格, 新款, 正品]

# For each dimension its units, with their sizes. Amounts of one dimension can be compared.
units:
  bytes: {mb: 0.001, gb: 1, go: 1, tb: 1000}
  volume: {ml: 1, cl: 10, qt: 946, quart: 946, l: 1000, liter: 1000, litre: 1000, 毫升: 1, 升: 1000}
  ounces: {oz: 1, ounce: 1}
  weight: {kg: 1, 公斤: 1, g: 0.001, gram: 0.001, 克: 0.001}
  dose: {mg: 1, mcg: 0.001}
  pounds: {lb: 1, lbs: 1, pound: 1}
  inches: {inch: 1, in: 1, zoll: 1, 英寸: 1, 寸: 1}
  feet: {ft: 1, feet: 1, foot: 1}
  length: {mm: 1, cm: 10, m: 1000, meter: 1000, metre: 1000, 米: 1000}
  count: {pack: 1, pk: 1, pcs: 1, piece: 1, count: 1, ct: 1, pair: 1, 个装: 1, 只装: 1}
  sheets: {sheet: 1}
  pages: {page: 1}
  pins: {pin: 1}
  ports: {port: 1}
  frequency: {mhz: 1, ghz: 1000}
  refresh: {hz: 1}
  power: {w: 1, watt: 1}
  charge: {mah: 1}
  pixels: {mp: 1, megapixel: 1}
  speed: {rpm: 1}
  rate: {mbps: 1, gbps: 1000}
  hours: {hour: 1, hr: 1, 小时: 1}

# One unit of the first dimension is so many of the second.
conversions: {inches: [length, 25.4], feet: [length, 304.8], pounds: [weight, 0.4536]}
# Starts of codes that name a standard, not a product.
standards: [cat5, cat6, cat7, ddr, gddr, lga, pc2, pc3, pc4, rj11, rj45, usb2, usb3, 80211]

# Endings of a code that leave the model the same: FS105NA is an FS105. An ending that abbreviates
# a colour in the title needs no entry.
code_endings:
  colors: [b, k, s, r, p, l, g, w, bk, blk, wh, wht, sl, slv, sil, ss, rd, red, bl, blu, gy, pk]
  regions: [na, nas, nar, us, usa, uk, eu, gb, ca, cn, au, de, jp, aba, abu, bu, su]
  # These may follow one or two letters for the stand or the tuner: UE55NU8000TXXU.
  markets: [xaa, xac, xru, xxc, xxh, xxn, xxu, xxy, xza, xzc, xzg, xzt]
