# The words by which the shop reads users and answers, in English and Chinese. Each entry is an ICU pattern that ignores
# case, and its lines are joined with nothing between them. \< and \> are the ends of a word.

# -- Amounts of money ----------------------------------------------------------------------------------------------
numbers:
  {one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11,
   twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18,
   nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80,
   ninety: 90, hundred: 100, thousand: 1000, k: 1000, 零: 0, 一: 1, 二: 2, 两: 2, 三: 3, 四: 4, 五: 5,
   六: 6, 七: 7, 八: 8, 九: 9, 十: 10, 百: 100, 千: 1000, 万: 10000}
# Its groups are the digits and their multiplier; a number in words has neither.
figure: |-
  ((?<![\p{L}\d-])\d{1,2}(?: \d{3})+(?:,\d\d)?(?= ?[€₽]| euro)|\d+(?:[.,]\d+)*)(k\>|[千万])?
  |\<(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen
  |eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand)\>
  (?:[ -](?:and )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen
  |sixteen|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand)\>)*
  |[一二两三四五六七八九十百千][零一二两三四五六七八九十百千万]*
currency_before: |-
  ((?:\<[a-z]{1,2})?\p{Sc}|\<(?:usd|eur|gbp|cny|rmb|jpy|rs\.?|rm|rp)|人民币
  |\<(?-i:([A-Z]{3})(?= )))[ *]*$
currency_after: |-
  ^[ *]*(\p{Sc}|(?:(?:us[ -])?d[oó]ll?ar(?:s|es|i)?|bucks?|euros?|yuan|yen|rupees?|pesos?|quid)\>
  |(?:cents?|centavos?|centimes?)\>|доллар\p{L}*|евро|ドル|달러
  |(?:usd|eur|gbp|cny|rmb|jpy)\>|[美欧日港]?元|块钱|块|円|美金|英镑|人民币
  |(?-i:([A-Z]{3}))\>)(?! ?\d+[.,]\d|(?<=\p{Sc}) ?\d)
measure: |-
  ^(?:[a-z%"']|/\d|-[a-z]| ?(?:%|(?:inch|inches|[cm]m|m|ft|feet|[kmgt]b|[kmg]?hz|k?g|lbs?|oz
  |ounces?|ml|l|liters?|litres?|w|v|mah|stars?|h|hrs?|hours?|mins?|minutes?|days?|months?
  |years?|packs?|pieces?|pages?|items?|offers?|listings?|shops?|stores?|products?|reviews?
  |people|percent|times|out of)\>|[个件家款台种只寸克斤升米天年岁折星些点分]|英寸|毫|厘|公|小时))
price_cue_before: |-
  (?:\<(?:costs?|costing|prices?|priced|sav(?:es?|ing)|pay|spend|total|budget|under|below
  |over|above|within|between|than|up to|at most|at least|max|maximum|cheaper by)
  (?: (?:is|of|at|to|you|only|just|about|around))*
  |售价|价格|只要|仅需|便宜|省|总共|合计|预算|超过|低于|高于|不到|最多|至少|卖)[是为约在了 :*]*$
weak_price_cue_before: |-
  \<(?:at|for|is|only|just) $|\| *$
price_cue_after: |-
  ^ ?(?:以内|以下|以上|之内|or less|cheaper)

# -- What narrows a search -----------------------------------------------------------------------------------------
destination: |-
  (?:\<to (?:the )?|[寄送运发][到往至])([a-z]+(?: [a-z]+){0,3}|\p{Han}{2,8})
any_place: |-
  \<(?:ship(?:s|ped|ping)?|deliver(?:y|ed)|postage|dut(?:y|ies)|tax(?:es)?|costs?|fees?) to (?:the )?
  (?!(?:me|us|my|our|you|it|them|here|home|be|get|see|buy|find|compare
  |ship)\>)(\p{L}{2,}(?: (?-i:\p{Lu})\p{L}+){0,3})
  |^(?!.*\<compare\>).*\<to (?:the )?((?-i:\p{Lu})\p{L}+(?: (?-i:\p{Lu})\p{L}+){0,3})\W*$
  |[寄运][到往至](?![我家这])(\p{Han}{2,8}?)(?=的|多少|要|\P{Han}|$)
upper_before: |-
  (?:\<(?:(?:with|on) an? |my |(?:and )?(?:the )?price )?(?:under|below|within|up to|at most
  |(?:less|lower|cheaper) than|max(?:imum)?|budget(?: is| of| to)?|for|around|about)
  |\<(?:that |which )?(?:is |are )?(?:[a-z]+n['’]?t|not|no|nothing|never)(?: [a-z]+){0,3}?
   (?:over|above|more than|exceed(?:ing)?)
  |(?:我的)?预算(?:改成|改为|只有)?[是为在]?|(?:[不别][要能得想可以]*(?:超过|高于)|低于|不到|最多))[ :]*$
lower_before: |-
  (?:\<(?:over|above|more than|at least|between|from|(?:no|not) (?:less than|under|below))
  |超过|高于|至少|不低于) *$
upper_after: |-
  ^ *(?:(?:or (?:less|under)|budget|max(?:imum)?|tops)\>|(?:以内|以下|之内|左右|之间)的?)
budget_for_all: |-
  \<(?:for (?:everything|(?:them |it )?all(?: (?:of (?:them|it)|two|three|four|five))?|both|the (?:lot|whole \w+))
  |(?:in )?total|(?:al|all )?together|combined|in all)\>|总共|一共|加起来|合计|总(?=预算)
budget_for_each: |-
  \<(?:(?:for )?each|apiece|per item)\>|每[个件样款]
shipping: |-
  \<(?:(?:with|including|incl\.?|plus|and|after|how much is(?: the)?|what(?:['’]s| is)(?: the)?
  |about) (?:free )?(?:shipping|delivery|postage)(?: (?:costs?|fees?))?(?: and (?:duty|duties
  |tax(?:es)?))?(?: (?:for|of|on)\>)?
  |(?:what(?:['’]s| is) )?(?:the )?(?:landed|shipping|delivery) (?:costs?|prices?|fees?)(?: (?:for|of|on)\>)?
  |shipped|delivered|ship(?:s|ping)(?= to ))\>
  |的?(?:(?:[含加算]上?|包括|包含)?(?:运费|邮费)(?:和关税)?|到手价)(?:是?多少钱?)?|(?=[寄运][到往至])
evaluation: |-
  ^\W*(?:is|are)\>(?=.*\<(?:worth|good (?:deal|price|buy|value)|overpriced|expensive)\>)|\<(?:worth (?:it|buying
  |the money)|(?:an? )?good (?:deal|price|buy|value)|overpriced|evaluate|what do you think (?:of|about))\>
  |(?<!least |less |not )\<(?:too )?expensive(?=\W*$)
  |值得(?:买|入手)|值不值得?买?|划不划算|划算|怎么样|贵不贵|评价一下
insight: |-
  \<(?:(?:what(?:['’]s| is| are) )?(?:the |a )?(?:(?:typical|average|usual|normal) (?:prices?|costs?)
  |price (?:ranges?|bands?)|(?:leading|top|main) brands)(?: (?:of|for)\>)?|(?:usually|typically
  |normally) (?:costs?|(?:go|sell) for)|(?:costs? )?on average|what should i (?:expect to )?pay for)\>
  |^\W*what do(?:es)?\>(?=.*\<(?:usually|typically|normally|on average)\>)
  |的?(?:(?:一般|通常|大概)(?:都?[是卖要])?(?:多少钱|什么价位?)|价格(?:区间|范围)|行情|有哪些品牌)(?:是?多少)?
rating: |-
  (?:\<(?:with )?(?:an? )?(?:rat(?:ed|ing)(?: of)?(?: (?:at least|above|over))? ([1-5](?:\.\d)?)(?![\d.]\d)(?:\+
  | stars?)?|(?:at least )?([1-5](?:\.\d)?)\+?[ -]stars?)(?: (?:and up|or (?:more|better|higher|above)))?
  |(?:评分)?([1-5](?:\.\d)?) ?[星分]及?以上的?)
in_stock: |-
  \<(?:(?:that |which )?(?:is |are )?in stock|available now)\>|(?:有货|现货)的?

# -- Requests ------------------------------------------------------------------------------------------------------
at_a_shop: |-
  (?:\<(?:on|at|from|in|across|does)\>|在|从|(?<=compare )(?=.* prices\>)) *([a-z0-9_.-]*[a-z0-9](?: *(?:,|\<and\>
  |\<or\>|和|或) *[a-z0-9_.-]*[a-z0-9])*)(?: *[上里]面?的?)?
# A shop that the catalogue lacks is still a shop: its search fails, and the answer says so.
well_known_shop: |-
  ^(?:amazon|walmart|shein|lazada|shopee|ebay|etsy|temu|aliexpress|taobao|jd|costco|target)$
verbs: |-
  \<(?:compare(?: the)?(?: prices?)?(?: (?:for|of|on|between))?|(?:find|show|get|gimme|buy|recommend|suggest
  |(?<!my |an |the |your )(?:order|purchase)|^\W*(?:please )?(?:select|choose|pick|give|list))(?: me)?
  |(?<!do you )search(?: for)?
  |^\W*(?:need|want|got|have|sell)(?= )|tell me about|i meant|i'?ll take|price check|(?<!-)(?-i:prices?)(?=\W*$)
  |^\W*what do(?:es)?(?=.* cost\W*$)
  |^\W*wh(?:at|ich)(?=.* (?:do|would) you (?:have|sell|recommend|suggest)\>)|what(?:'?s| is| are)(?= a good
  | some good| the best)|(?:do|would) you (?:recommend|suggest)
  |(?:i'?m |i am )?(?:lo[oc]k(?:ing?)?|searching|shopping|shop) for|(?:i'?m|i am|i was|^am) (?:look(?:ing)?
  |searching|trying|hoping|interested in|after|in need of|in the market for)(?: (?:to|for|at|buying|purchasing
  |getting)\>)?
  |i(?:'?d| would| really| just)* (?:want|wanna|need|like)(?: to(?: know| see)?)?(?= )|how much(?: is| are| does
  | do)?|(?:wh(?:at|ere)(?:'?s| is| are) )?(?:(?:the|all|any|every) )*(?:best |available )?(?:prices?|offers?
  |deals?|listings?) (?:of|for|on)
  |where can i|(?:do|(?:(?:i was |just )?wondering )?(?:if|whether)) (?:you|u) (?:have|sell|carry|stock)|(?:which
  |what) (?:store|shop)s? (?:has|have|sells?)|who (?:has|sells))\>
  |比较|对比|比一比|比价|查找|搜索|推荐|购买|想要|需要|有没有|(?:我?想|我?要)?(?:找|买|搜|查)|我要|看看|多少钱|的?(?:价格|价钱)
comparison: |-
  \<(?:compare|vs|versus)\>|比较|对比|比一比|哪个
cheapest: |-
  \<(?:(?:what|which|where)(?:'?s| is| are) (?:the )?)?(?:cheapest|cheaper|cheap|lowest[ -]priced?
  |least expensive)\>|(?:哪个|哪里|哪家)?[最更]?便宜(?:一?点)?的?|最低价的?
alternative: |-
  \<(?:(?:is there |are there )?(?:an? |any )?(?:cheaper|less expensive|budget) (?:alternatives?|substitutes?
  |replacements?|options?) (?:to|for|than)|(?:any|some)thing cheaper than)\>
  |比(?=[^较比]+便宜)|的?(?:平替|替代品)
# "How about Verbatim?", "only Adesso". Its capital tells a maker that the vocabulary lacks.
only_a_maker: |-
  ^\W*(?:(?:and|ok|now) )?(?:(?:what|how) about|only|(?-i:just)|(?=\S+ only)) *((?-i:\p{Lu})[\p{L}&-]+)(?: only| instead)?\W*$
courtesies: |-
  \<(?:this time|today|tonight|for now|actually|instead|(?:what|how) about|please|pl[sz]|asap|good (?:morning
  |afternoon|evening)(?=[,.!])|(?:do you think )?(?:can|could|would) you|do you think you can|help me
  |(?:many )?(?:thanks|thank you)(?: (?:in advance|a lot|so much|very much|for (?:your|the) help))*
  |hi|hello|hey|cheers|(?:across|in|from) (?:all )?(?:the )?(?:shops|stores|platforms)|costs?(?=\W*$))\>|这次|今天|那么
  |请问|请|帮我|给我|麻烦|你好|谢谢|一下|我(?= )|[吗呢吧](?=\W*$)
# A search can ask for a size, but not for one above or below it. It orders only by lowest price.
out_of_reach: |-
  \<(?:(?:no |not )?(?:[a-z]+er|more|less) than|at (?:least|most)|up to|over|under|above
  |below) \d[\d.]* ?(?:[a-z]+|")
  |\<(?:or (?:bigger|larger|smaller|longer|shorter|more|less)|most expensive|(?:best|top|highest)[ -]rated)\>
  |(?:^ *|(?<=the ))top \d\d?(?= )
beside_a_shop: |-
  \<(?:and|only|just|now|then)\>
before_a_name: |-
  ^(?:\W*(?:the|an?|some|me|for|cheapest|is)(?= ))*\W*?(?=[\w(\[【"])
after_a_name: |-
  [,;、]|[.?!。](?= |$)| (?:and|or|vs|versus|under|below|on|at|from|for|with|in|please|that|which)(?= )|[和与跟]
forget: |-
  ^\W*(?:(?:please|can you|could you) )*forget (?:that|my|about my|what i)\>|^\W*[请你]*(?:忘掉|忘记)我?
card_pointer: |-
  \<(first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|last|cheapest|cheaper|\d{1,3}(?=st|nd|rd
  |th))(?:st|nd|rd|th)?(?: (?:one|item|offer|option|card|result)\>(?! (?:for|of|on) (?!(?:it|them|th(?:at|is|ese
  |ose))\>))|(?=,| and | or | with |\W*$))
  |(?:^\W*|about |me )(?:number |no\. ?|#)(\d{1,3})\W*$|第([一二三四五六七八九十]|\d{1,3})[个款件项]|(最后|最便宜)的?(?:那|一)[个款件]

# -- Products in a request -----------------------------------------------------------------------------------------
phrase_edges: |-
  ^(?:[\s,.?!:;。]|(?:the|an?|some|any|all|me|for|of|with|to|and|(?-i:just))(?= )|的|一?[个款台部只双副件些])+
  |(?<![\s,.?!:;。的])(?:[\s,.?!:;。的]|\<(?:for|with|and|(?-i:only))\>)+$
grammar_words: |-
  (?<!\w-)\<(?:any(?:thing)?|some(?:thing)?|ones?|in|it|its|them|they|is|are|was|there|be|must|should|only
  |made(?: up)?|make|raise|lower|increase|change|set(?= to)|like|would|will|can|this|that|thats|which|'?d|of|from
  |by|to
  |has|have|having|or|and|but|the|an?|i|im|am|my|me|now|then|ok|just|also|choose|pick|preferably|ideally|prefer
  |want|need|with|colou?r(?:ed)?|do|you|got|comes?|very|offers?|options?|brands?|more|else|others?
  |another)(?![\w-])
  |有|的|吗|呢|那|换成|改成|提高|降低|把|还是|必须|一定|只|要|是|最好|[?!]
list_separator: |-
  [,;、]|\<(?:and|or|vs|versus|against)\>\.?|和|与|跟|以及|还是|或者
description_goes_on: |-
  \<(?:that|thats|which|also|with|made|easy)\>
qualifier: |-
  (?<![\w-])(?:that|thats|which|whose|with|without|for(?: my| an?| the)?|in|on|(?<!easy |ready )to|from|made
  |having|featuring|suitable|comes?|is|are|it|they|i|also|so|because|but|preferably)(?![\w-])|[;(]
# No product is called so. Searching for such words would be a guess at a sentence.
talk: |-
  ^(?:(?:what|where|when|why|who|how)(?:'?s)?(?! to )|do(?:es)?(?:n'?t)?|did|(?:wo|ca)n'?t|if|you|we|'m
  |my(?= (?-i:[a-z])))(?![\w-])|\<my order\>
by_brand: |-
  ^\W*(?:(?:any(?:thing)?|some|ones?|only|just|and|is|are|there|made|what|show) )*(?:from|by) (\S+(?: \S+)?)$

# -- Small talk ----------------------------------------------------------------------------------------------------
asks_for_memory: |-
  what do you (?:remember|know) about me|你记得我?(?:什么|哪些)
asks_for_help: |-
  ^\W*(?:(?:hi|hello)\W+)?(?:help|what (?:else )?can you (?:do|help(?: me)? with)(?: for me)?|what do you do
  |how does this work|who are you|你(?:能|会|可以)做什么|帮助)\W*$

# -- Likes and dislikes --------------------------------------------------------------------------------------------
# The words before a trait that say how the user feels about it. The groups are those of `Cue`.
stance_cue: |-
  (\<(?:(?:don'?t|do not|no longer) (?:mind|hate|dislike)|fine with|ok(?:ay)? with)\>|不介意|不再?讨厌)
  |(\<(?:(?:rather|prefer|preferably) (?:not|no)(?: have)?|not (?:keen on|a fan of|into)
  |(?:don'?t|do not|never|no longer)(?: really)? (?:liked?|love)|dislike[sd]?)\>
  |不太?喜欢|不再喜欢|尽量不要?|最好不要?|最好别)
  |(\<(?:(?:don'?t|do not|never|won'?t) (?:want|need|buy|wear|use)|can(?:'?t|not) stand
  |hate[sd]?|detest|avoid(?:ing)?|allergic to|(?:tired|sick) of|anything but|other than|(?:is|are)n'?t
  |without|nothing|no|not|non|except)\>
  |不想要|不要|不买|不穿|不用|讨厌|受不了|避免|不含|不能是|不是|别用|别给我|别买)
  |(\<(?:must|only|has to|have to)\>|必须|一定要|只要)
  |(\<(?:love[sd]?|(?<!materials |fabrics |colors |colours |things )liked?|prefer(?:red)?|want|need|but|find
  |show)\>|喜欢|偏爱|想要|但|找)
unknown_trait: |-
  (?:\<(?:no|without|hated?|can't stand|dislike|avoid) |(?:\<(?:love|prefer) |喜欢 ?)(?=(?-i:[A-Z]))|(?:不要|讨厌) ?)
  (?!(?:the|an?|it|that|this|them|those|these|any|more|longer|less|over|thanks|thank|idea|problem|one|budget|to|my
  |materials|fabrics|colou?rs|things|items|products|stuff|clothes|anything|[a-z]{2,}ing)\>)
  ([a-z]{2,}[a-z0-9-]*)
# "Not from Aurel or Korvo". In a title, such as "Do Not Disturb", the cue has a capital too.
refusal: |-
  (?:^\W*|\<(?=(?-i:[a-z])))(?:not?|nothing|except|anything but|other than)(?: from| by)? (?!thank|problem|idea
  |i\>)([\w-]+(?: n?or [\w-]+)*)
feeling: |-
  (?<!'d |would |'d rather )\<(?:love[sd]?|liked?|prefer(?:red)?|hate[sd]?|dislike[sd]?|detest|stand|allergic
  |fan of|keen on)\>|喜欢|偏爱|讨厌|受不了|过敏
speaker: |-
  \<i\>|^\W*(?:always|never|love|hate|can't)
  |(?:^|我)(?:一直|从来|总是|真的|特别|非常|再也|最|很|对.*|也|都|就|不太?|不再(?=讨厌)|现在)*(?:喜欢|偏爱|讨厌|受不了|过敏|不[穿用买])
not_now: |-
  \<(?:used to|if i|you think)\>|以前|曾经|过去|如果|\?|吗
praise: |-
  (?<!'d |would |n't |not )\<(?:love|like) (?:the|this|that|these|those|it)\>
  |^\W*(?:the|this|that) .* (?:is|looks?) (?:so |really )?(?:great|nice|good|lovely)
  |(?<!不)喜欢[这那第]|^[这那第].*(?:不错|好看|真好|很好)
more_than_praise: |-
  \<(?:but|and|in|under|instead|budget|to|without)\>|\d\d|但|不过|预算|换
small_words: |-
  ^\W*(?:(?:please|can you|could you) )*forget (?:that|about|what)?|^\W*[请你]*忘[掉记]|\<(?:i|am|m|ve|have|really|just
  |also|still|actually|absolutely|totally|strongly|so|very much|a lot|at all|always|usually|ever|now|any ?more
  |in general|from now on
  |(?:these|nowa) ?days|today|this time|for now|wear(?:ing)?|buy(?:ing)?|us(?:e|ing)|to (?:wear|buy|use)
  |(?:materials|fabrics|colou?rs?|things)(?: like| such as)?|remember(?: that)?|stuff|products|items|clothes|ones
  |anything|(?:made )?(?:of|from)|in|for|the|an?|my|and|or|nor|s|free)\>|一直|从来|总是|真的|特别|非常|再也|现在|以后|东西|材质|过敏
  |[我最很也都就对的和或与了做]
joins: |-
  \<(?:and|but|or|nor)\>|[,/和或与但也]
accepted: |-
  ^s? (?:is|are|would be) (?:fine|ok|okay)\>|^的?也?(?:可以|行|没关系)
shoe_size: |-
  (?:my shoe size is(?: now)?|i (?:now )?wear (?:a )?size|我(?:现在)?穿|我的鞋码是) ?(\d{1,2}(?:\.5)?)
not_a_wish: |-
  ^\W*(?:does (?:it|that|this)|is (?:it|that|this)(?! a good (?:deal|price|buy)| worth)|do you think(?! you)|(?:do
  |if) i (?:liked?|loved?|hated?|prefer))\>|\<used to\>|以前|曾经
  |\<(?:(?:do|ca|wo|could|would)n'?t|cannot|do not|never)\>.* without\>
# Such a clause beside a statement leaves it as it is.
apart_from_a_statement: |-
  ^\W*(?:(?:and|so|but|please|also|now) )*(?:find|show|compare|search|recommend|remember|i (?:want|need)
  |i'?m looking|under|my budget|(?:just|only) for|today|this time|from now on|actually|hi|hello|by the way
  |please)\>|^\W*(?:帮我|请|找|推荐|我想|我要|预算|记住|这次|今天)
# "I like Aurel. Actually, no I don't."
takes_back: |-
  ^\W*+(?:(?:actually|well|wait|oh|i|do|just|only)\W++)*+(?:(?:not?|don'?t|kidding|joking)\>\W*+)(?:(?:i|do|not
  |don'?t|really)\>\W*+)*+$
pleasantry: |-
  \<(?:have an? \w+ (?:day|evening|weekend)|(?:i(?:'d| would)? )?(?:really |much )?appreciated?|(?:good)?bye
  |thank you|thanks?|great|nice|good|lovely|perfect|awesome|cool|wow|ok|okay|hmm+|interesting|i see|got it
  |(?:i )?(?:love|like) (?:it|them|these|those|this|that)|that'?s|it'?s|that|this|these|those|they|it|is|are
  |looks?|sounds?
  |so much|a lot|very|really|so|all|job)\>|谢谢你?|多谢|好的|不错|很好|真好|太棒了|真棒|好看|嗯+|知道了|看起来|这些|这个|都|挺|很|真|的|啊|呀|了

# -- Traits in a title ---------------------------------------------------------------------------------------------
denial_before: |-
  (?:\<(?:no|non|not|zero|without|free (?:of|from))[ -]|无|無|非|不含|脱|零)$
denial_after: |-
  ^(?:s?[ -]?free\>(?! (?:shipping|delivery))|フリー|不使用)

# -- What backs a constraint ---------------------------------------------------------------------------------------
speaks_of_money: |-
  \p{Sc}|\<(?:budget|bucks|grand|fiver|tenner|hundred|thousand|dollar|d[oó]lar|euro|presupuesto)|预算|予算
yes: |-
  ^\W*(?:(?:ok(?:ay)?|yes|yeah|yep|sure|fine|please|go ahead|do it|ja|oui|s[iíì]m?|да)\>|好|可以|行|是|はい)
everyday: |-
  \<(?:i|me|my|you|it|them|that|this|these|those|there|is|are|do|does|can|could|would|have|got|any\w*|some\w*
  |ones?|[sdm]
  |what|which|how|much|show|find|tell|give|get|see|search|look|compare|about|more|else|others?|another|again
  |options?|next|now|then|too|also
  |first|second|third|last|cheap\w*|best|better|prices?|costs?|please|ok|okay|yes|thanks|go|on|continue|want|need
  |no|not|budget|under)\>
  |还有|别的|其他|更多|继续|看看|便宜|哪个|多少钱|第.个|预算|[我的吗呢再找要请好有不]

# -- Baskets -------------------------------------------------------------------------------------------------------
choice_between: |-
  \<(?:or|oder|ou|vs|versus|compare)\>|或|还是|比较|对比

# -- Figures in an answer ------------------------------------------------------------------------------------------
percentage: |-
  (?<![\d.,a-z-])(\d+(?:[.,]\d+)?) ?(?:%|per ?cent\>|por c[ie]{1,2}nto|prozent|pour ?cent|per ?cento|procent
  |процент\w*)|(?<=^| )(?<!\d )%(\d+(?:,\d+)?)
range_sign: |-
  ^ ?(?:[-–—~〜到至]|to|and|bis|und|a|y|à|et|e|から) ?$
opens_range: |-
  (?:between|zwischen|entre|tra|fra)(?: \p{L}+)? $
# What ends a clause. Its group is set if that ends the sentence too.
stops: |-
  ([!?。]|(?<!\<vs|\<ca|approx|e\.g)\.(?= +[(\["“¿¡]?(?-i:[\p{Lu}\p{Lo}])| *$))|,(?!\d)|[;|()—→]|:(?!\d)| [-–](?: )

# -- Footnotes -----------------------------------------------------------------------------------------------------
speaks_of_rates: |-
  \<(?:rate|convert|conversion|exchange)|kurs\>|\<cambio|\<taux|汇率|為替
