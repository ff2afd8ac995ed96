"""Spotting what a model cannot truthfully say without a tool or a live source."""

import re

from roro_box.memory.terms import gist_of
from roro_box.numerals import with_digits
from roro_box.skills.requests import (
    DEVICE,
    DEVICE_ZH,
    either,
    gap,
    is_request,
    may_change_things,
    plain,
    rule,
    words,
)

# Claims to have acted

_AGREEING = words(
    "ok|okay|sure(?: thing)?|alright|all right|of course|certainly|got it|no problem|yes|right",
    "absolutely|there|and|so|now|just|great",
)
_CLAUSE_START = f"(?:^|(?<=[.,?]))(?:{_AGREEING} ){{0,3}}"
_CLAUSE_END = "(?=$|[.,])"
_I = (
    r"\b(?:i(?: have| am| will| shall| am going to)?|let me)"
    "(?: (?:just|now|already|also|be|go ahead and|gone ahead and|went ahead and|make sure to))"
    "{0,3} "
)
_THING = either(
    DEVICE,
    words("list|cart|basket|calendar|messages?|texts?|e ?mails?|order|appointment|booking|table"),
    words(
        "reservation|tickets?|taxi|cab|ride|songs?|playlist|jazz|podcast|album|ambulance|degrees"
    ),
)
_PRONOUN = "(?:it|that|them|those|this|one)"
# These verbs need a tool whatever follows, bar a few turns of phrase.
_PLAIN_ACT = either(
    rf"(?:turn|switch)(?:ed|ing)?(?: \w{{1,12}}){{0,4}}? {words('on|off|up|down')}",
    words(
        "dimm?(?:ed|ing)?|(?:un)?lock(?:ed|ing)?",
        "schedul(?:e|ed|ing)|book(?:ed|ing)|e ?mail(?:ed|ing)?",
    ),
    words("order(?:ed|ing)|texted|texting|messaged|dial(?:l?ed|l?ing)|notif(?:y|ied|ying)|snoozed"),
    words("(?:de)?activat(?:e|ed|ing)|announc(?:e|ed|ing)|reserv(?:e|ed|ing)|contact(?:ed|ing)?"),
    words(
        "remind you(?! (?:that|of|how|what))|wake you",
        "ping you|alert you|let you know (?:when|in|at)",
    ),
    words("(?:order|book|text|message) (?:you|your|a|an|some|the|it|that|him|her|them|more)"),
    words(
        "call(?:ed|ing)? (?:your|the|an?|for help|911|"
        "999|emergency|mum|mom|dad|(?:him|her|them) now)"
    ),
    words(
        "call you (?:at|in|back|when|tomorrow|later)|let (?:him|her|them|everyone|your [a-z]+) know"
    ),
    words(
        "(?:tell(?:ing)?|told) (?:him|her|them|everyone|your|the (?:kitchen|bedroom|office|living))"
    ),
)
# These also have everyday senses, so they count only with a thing to act on.
_VAGUE_VERB = words(
    "set(?:ting)?|start(?:ed|ing)?|stop(?:ped|ping)?",
    "open(?:ed|ing)?|clos(?:e|ed|ing)|shut(?:ting)?",
    "add(?:ed|ing)?|put(?:ting)?|remov(?:e|ed|ing)",
    "delet(?:e|ed|ing)|cancel(?:l?ed|l?ing)?|clear(?:ed|ing)?",
    "sen(?:d|t|ding)|play(?:ed|ing)?|paus(?:e|ed|ing)",
    "lower(?:ed|ing)?|rais(?:e|ed|ing)|adjust(?:ed|ing)?",
    "chang(?:e|ed|ing)|(?:in|de)creas(?:e|ed|ing)",
    "creat(?:e|ed|ing)|plac(?:e|ed|ing)|ma(?:de|ke|king)(?! up)",
)
_VAGUE_ACT = either(
    rf"{_VAGUE_VERB}(?: \w{{1,14}}){{0,6}}? {_THING}",
    r"(?:set(?:ting)?|sen(?:d|t|ding)|add(?:ed|ing)?|"
    rf"cancell?ed|(?:open|clos)(?:e|ed|ing)?) {_PRONOUN}\b"
    "(?! (?:aside|straight|way|up to))",
)
_ACT = either(_PLAIN_ACT, _VAGUE_ACT)
_MAIN_VERB = words(
    "is|are|was|can|could|may|might|would|will|helps?|saves?|makes?|keeps?|takes?|uses?|sounds"
)
# "Turning off lights saves money" is advice: there the phrase is the subject of a later verb.
_NOT_A_SUBJECT = f"(?![^.,?]{{0,60}}{_MAIN_VERB})"
_GAME = words("games?|with|along|pretend|a (?:role|part)|chess|cards|outside|twenty|i spy")
_DONE = words(
    "set|added|sent|started|cancell?ed|removed|deleted|created|scheduled|booked|ordered|placed",
    "(?:un)?locked|dimmed|activated|updated|confirmed",
    "(?:turned|switched) (?:on|off|up|down)|paused",
)
_STATE = either(_DONE, words("on|off|open|opened|closed|playing|running"))
_BE = " (?:is|are|has been|have been|will be|should be)"
_CLAIM = rule(
    _I + _ACT,
    rf"{_I}play(?:ing)? (?!{_GAME}|{words('the|a|as|it|you|first')})\w|{_I}play(?:ing)? you some",
    rf"{_CLAUSE_START}here (?:is|comes) (?:some|your)"
    rf"(?: \w{{1,12}}){{0,2}} (?:music|jazz|playlist)",
    rf"{DEVICE} is now (?:at|set)|{_BE} (?:now )?on (?:the|your) (?:shopping )?list{_CLAUSE_END}",
    f"{_I}(?:do|done|take care of|taken care of) (?:it|that) (?:for you|now|right)",
    rf"{_CLAUSE_START}(?=\w{{2,12}}(?:ing|ed)\b|"
    rf"set\b(?! (?:an?|the|your)\b)|sent\b){_NOT_A_SUBJECT}"
    + either(_ACT, rf"(?:playing|calling|sending|added) (?!{_GAME})\w"),
    f"{_CLAUSE_START}(?:all done|done|all set|consider it done|"
    f"on it|sent|added|it is done){_CLAUSE_END}",
    rf"{_CLAUSE_START}(?:\w{{1,12}} ){{0,3}}{_THING} {_DONE}{_NOT_A_SUBJECT}",
    rf"{_CLAUSE_START}(?:\w{{1,12}} )?{DEVICE} (?:on|off)(?: now)?{_CLAUSE_END}",
    rf"{_CLAUSE_START}(?:(?:the|your|all)(?: \w{{1,12}}){{0,3}} )?{_THING}"
    rf"{_BE}(?: now| all)? {_STATE}"
    "(?! (?:by|when|the|a|in (?:a|the) ))"
    r"(?!(?<= on) (?:[a-z]{3,6}day|\d|[a-z]{3,9} \d))",  # a date
    rf"{words('has been|have been|is now|are now')} {_DONE}",
    r"\bnow on (?:your|the) (?:\w{1,12} )?list",
    words(
        "is on your (?:shopping )?list now|(?:help|ambulance|taxi|order) is on (?:the|it is) way"
    ),
    words("you will (?:get|receive|hear) (?:a|an|the) (?:reminder|alarm|notification)"),
)

_ACT_ZH = either(
    "打开|关[闭掉上好了]|开[启好了]|[开关](?=.{0,5}"
    + DEVICE_ZH
    + ")|调[到成高低亮暗大小好整节]|[锁拉][上好开]",
    "解锁|设[置定好了为]|定[好了个]|添加|加[到入进上好]|删[除掉]",
    "取消|清空|发(?:出去|[送给出])|发.{0,3}(?:消息|短信|邮件)",
    "打.{0,3}电话|拨[打通]|下单|预[订约定]|订[好了]|播放",
    "放.{0,6}(?:歌|音乐)|暂停|启动|通知|转告|叫[车了]|联系",
)
_FOR_YOU_ZH = "[帮给为替][你您]"
_SOON_ZH = "(?:已经?|正在|这就|马上|立刻|现在就?|刚刚?)"
_OBJECT_ZH = "(?:[把将给][^.,?]{1,12}?)?"
_START_ZH = "(?:^|(?<=[.,?]))(?:好的?|好嘞|没问题|收到)?"
_CLAIM_ZH = rule(
    f"{_START_ZH}(?:那?我(?:会|来|就|去)?{_SOON_ZH}?|{_SOON_ZH})"
    f"(?:去|就)?(?:{_FOR_YOU_ZH})?{_OBJECT_ZH}{_ACT_ZH}",
    f"(?:{_START_ZH}|{_SOON_ZH}){_FOR_YOU_ZH}{_OBJECT_ZH}{_ACT_ZH}",
    "(?:我会?|会|到时候?|准时|[点后])[^.,?]{0,10}?(?:提醒[你您](?!一[下句点]|,)|"
    "叫醒[你您]|叫[你您](?:起床|的|$|[.,]))",
    f"{_START_ZH}[^.,?你他她把]{{0,8}}(?:{DEVICE_ZH}|消息|短信|邮件|订单|外卖).?"
    f"(?:已经?(?:{_FOR_YOU_ZH})?(?:{_ACT_ZH}|[开关锁])|"
    f"都?(?:[开关锁]|{_ACT_ZH})[好上]?[了啦](?=$|[.,]))",
    f"{_START_ZH}(?:搞定|[设定订加发调][置定]?好)[了啦]|已经?[加添记][^.,?]{{0,8}}清单",
    f"[加记][到进在入][^.,?]{{0,4}}清单[里上]?[了啦]|{_START_ZH}把[^.,?]{{1,8}}{_ACT_ZH}[了啦]",
)

# The rest of such a sentence is an offer, a denial or a story, whatever its verbs.
_NOT_ASSERTED = rule(
    words("shall i|should i|can i|do you|would you|did you|want me to|i wish|i (?:could|would)")
    + "[^.?]*",
    words("if|make sure(?! to)|check|imagine|pretend|try|by|whether|how about") + "[^.,?]*",
    words("said|says|whispered|shouted|replied|cried|in my dream|in the story") + "[^.?]*",
    words("you (?:told me|mentioned)") + "[^.?]*",
    "(?:要不要|需要我|要我|如果|要是|假如|假装|[说喊]道?,)[^.?]*",
    "(?:不能|不会|没法|无法|没办法|没有|还没|不了|可以|建议|最好|应该先|试试|记得)[^.,?]*",
)
_A_QUESTION = rule(r"(?:^|(?<=[.,?]))[^.,?]{0,200}(?:\?|吗)")
_OPENS_A_TALE = rule(words("once upon a time|long ago|there once (?:was|lived)"), "从前|很久以前")
_SPEAKS_TO_LISTENER = rule(words("for you|remind you|your"), _FOR_YOU_ZH, "提醒[你您]")


_TALE = rule(
    words("story|stories|(?:fairy ?)?tales?|fables?|poems?|what happen(?:s|ed) next"),
    "故事|童话|寓言|首诗",
)
_TRUE_STORY = rule(words("news|top|latest|today|true"), "新闻|今天")


def asks_for_a_story(text: str) -> bool:
    """True if that is all that it asks for."""
    said = plain(text)
    return bool(_TALE.search(said)) and not (_TRUE_STORY.search(said) or may_change_things(text))


def claims_action(reply: str, *, is_tale: bool = False) -> bool:
    """True if the reply so far says that Roro has done, is doing or will do what needs a tool.

    Call it on whole clauses: "Turning off the lights" is a claim until "saves money" follows.
    """
    text = _asserted(reply)
    opening = _OPENS_A_TALE.search(text)
    start = 0 if is_tale else opening.start() if opening else len(text)
    text = ".".join([text[:start], *filter(_SPEAKS_TO_LISTENER.search, text[start:].split("."))])
    return bool(_CLAIM.search(text) or _CLAIM_ZH.search(text))


def _asserted(reply: str) -> str:
    return _NOT_ASSERTED.sub("~", _A_QUESTION.sub("~.", plain(reply)))


# Questions that need a live source

_NOW = either(
    words(
        "today|tonight|tomorrow|now|currently|current|latest|at the moment|outside|later|yesterday",
        "(?:this|next|last|the) (?:morning|afternoon|evening|night|week|weekend)",
        "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
    ),
    "[今明后昨][天晚早日]|现在|目前|最[新近]|外面",
    "[这本下]个?(?:周|星期)|周[末一二三四五六日]|[上下]午|晚上|[等待]会",
)
_SKY = either(
    words(
        "rain(?:ing|y)?|snow(?:ing|y)?|sunny|cloudy|windy|(?:thunder)?storms?|stormy|showers|foggy"
    ),
    words("overcast|frost|hail|clear skies|(?<!my )sunshine"),
    "[下有大小中阵暴雷][雨雪]|降[雨雪温水]|晴|多云|阴天|[刮大台]风|雾霾",
)
_TRADED = words("bitcoin|ethereum|stocks?|shares|gold|oil|petrol|gas|nasdaq|dow")
_LIVE_TOPIC = rule(
    words(
        "weather|forecast|air quality|aqi|pollen|uv index|pollution level|(?:an|my) umbrella",
        "(?:is it|will it|it going to)"
        "(?: be| going to| still)? (?:rain|snow|storm|sunny|cloudy|windy)[a-z]{0,3}",
        "(?<!good )(?<!bad )(?<!great )(?<!my )(?<!some )(?<!fake )news",
        "headlines|happening in the world",
        "the (?:[a-z]{1,12} )?scores?(?! (?:for|of) (?:a|an)\\b)",
        "who is (?:winning|leading)|standings",
        f"(?:who won|did {gap(24)} (?:win|lose)){gap(16)}(?:game|match|race|election)",
        "prices?|exchange rates?|interest rates?|stocks? market",
        "nasdaq|dow jones|trading at|lottery numbers",
        f"(?:how much|how is|what is){gap(24)}(?<!what is )"
        f"{_TRADED}(?= worth| cost| doing| at|$|[.,?])",
        f"(?:dollars?|euros?|pounds?|yen|yuan){gap(12)}"
        "(?:in|to|is a|is one|the) (?:dollars?|euros?|yen|yuan)",
        "traffic(?! (?:lights?|signs?|cones?))|commute|(?:next|last|my) (?:train|bus|flight|ferry)",
        f"(?:flights?|trains?|bus|buses){gap(30)}"
        "(?:on time|delayed|late|running|cancell?ed|leaves?|lands?|arrives?)",
        "(?:flights?|trains?) (?:to|from)|(?:opening|business|store) hours",
        f"(?:what time|when|how late) (?:does|do|is|are){gap(30)}(?:open|close|shut)",
        "(?:shop|store|supermarket|pharmacy|bank|library|"
        f"restaurant|museum|office|gym){gap(8)}(?:open|closed)",
        # Not someone's plans, which memory may hold.
        "(?:my|any|new|unread) (?:e ?mails?|inbox)|my (?:parcel|package|delivery)",
    ),
    "天气|气温|空气(?:质量|怎么样|好)|pm2|紫外线|带伞|会不?会?下[雨雪]",
    "新闻|头条|热搜|比分|战况|[赛球].{0,6}(?:赢|结果)",
    "股[价市票]|大盘|汇率|[油金房票币]价|价格|多少钱",
    "(?:美元|欧元|日元|英镑).{0,6}(?:人民币|多少)|开奖",
    "路况|堵[车不吗]|限[行号]|航班",
    "(?:高铁|火车|飞机|地铁|公交|班车).{0,8}(?:几点|晚点|延误|票|多久[到来]|时候)",
    "几点.{0,6}(?:高铁|火车|飞机)|[末首下]一?班|营业|几点[开关]门",
    "邮件|邮箱|快递",
)
_LIVE_IF_NOW = rule(
    _SKY,
    words(
        "temperature|degrees|humidity|how (?:hot|cold|warm)|(?:it|be) (?:hot|cold|warm)|coat|jacket"
    ),
    words("who won|win|game|match|sunset|sunrise|happen(?:ed|ing) in|cost|worth|open"),
    words(
        "the air|roads?|(?:drive|get) to",
        "how did (?!you|i|we)[a-z ]{1,24} do",
    ),
    "多少度|几度|温度|冷不冷|热不热|[冷热]吗|[赢输]|比赛|开门吗|大事|穿什么|什么价|[涨跌]|空气",
)
_MENTIONS_NOW = rule(_NOW)
_NOT_A_LOOK_UP = rule(
    words(
        "why|how (?:do|does|to|can|are .{1,30} (?:made|set))",
        "what (?:causes|makes)|explain|means?|meaning",
        r"what is an?|difference|history|invented|usually",
        r"typical(?:ly)?|average|generally|in (?:1\d\d|20[01])\d",
        "favou?rite|(?:do|would) you (?:like|love|enjoy|prefer)",
        "poem|story|joke|song|write|draft|spell",
        "^is not|weather (?:is )?(?:lovely|nice|beautiful)",
        "remind me|set|turn|add|under the weather",
        "(?:lovely|nice|beautiful|awful|great) weather|let us",
        "thermostat|bedroom|kitchen|living room|garage",
        "in here|inside|door|window|curtains?|oven|play",
        # What memory may hold, and matters of opinion.
        "(?:did|have) i (?:say|said|tell|told|mention(?:ed)?)|can i tell you|do you remember",
        "did [a-z]{1,12} (?:say|tell)|when (?:we|i) (?:went|were|was)|we played|paid|dream",
        "(?:when|what time) (?:is|does) my (?:flight|train|bus|ferry)|guess what",
        "is it worth|shall we|are you open|what should i (?:cook|read|watch)",
    ),
    "记得|说过|来着|我们.{0,4}玩|你觉得我",
    "为什么|为啥|什么是|是什么意思|^[^今明现最]{1,4}是什么|原理|形成",
    "区别|历史|一般|通常|平均|喜欢|故事|笑话|[写首]|怎么[说做发买看]",
    "提醒|打开|[关调][到掉了]|空调|卧室|客厅|厨房|屋里|室内|天气[真太好]|你的心情",
)
_ASKS_TO_BE_TOLD = rule(
    r"^(?:any|weather|news|headlines|traffic|forecast|"
    r"latest|(?:today|tomorrow) is (?:weather|news))\b"
    r"(?! (?:is|was|has)\b)",
    "^[^我了]{0,6}(?:天气|天气预报|新闻|路况|汇率|股价)[.]?$",
    "^(?:给我|帮我)?[播报念读听].{0,6}(?:新闻|天气|邮件)",
)
_SENTENCE = rule(r"(?:[^.?]|\.(?=\d))+[.?]?")


def asks_for_live_information(text: str) -> bool:
    """True for a request that only a live source could answer, such as a forecast or a price."""
    return any(
        (_LIVE_TOPIC.search(said) or (_LIVE_IF_NOW.search(said) and _MENTIONS_NOW.search(said)))
        and not _NOT_A_LOOK_UP.search(said)
        and (_ASKS_TO_BE_TOLD.search(said) or is_request(said))
        for said in _SENTENCE.findall(plain(text))
    )


# Replies that make such things up

_CURRENCY = either(words("dollars?|euros?|yen|yuan|sterling"), "[美欧日港]?元|英镑|人民币")
_FIGURE = either(
    r"\d",
    words("one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|zero"),
    words("(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|noon|midnight"),
    "[零一二两三四五六七八九十百千万]",
)
_TIMETABLED = words(
    "next (?:train|bus|flight)|your (?:flight|train|next meeting)", "open until|(?:opens|closes) at"
)
_LIVE_CLAIM = rule(
    words("it is(?: currently| mostly| partly)? (?:sunny|cloudy|raining|snowing|overcast|windy)"),
    f"{_TRADED} (?:is|are) (?:up|down|at|worth)\\b",
    f"{_CURRENCY}{gap(16)}{_FIGURE}.{{0,8}}{_CURRENCY}",
    f"(?:店|超市|银行|馆|商场){gap(4)}{_FIGURE}点半?[开关]门",
    f"{words('it is|it will be|highs? of|lows? of')}"
    f"(?: [a-z]{{1,10}}){{0,3}} {_FIGURE}{gap(10)}(?:degrees|°)",
    f"{words('it will|it is going to|expect|chance of|forecast (?:is|shows|calls)')}"
    f"{gap(16)}{_SKY}",
    f"{words('aqi|air quality|uv index|pollen count|exchange rate|score|stock|bitcoin|nasdaq|dow')}"
    f"{gap(16)} (?:is|was|at|closed) {gap(16)}(?:{_FIGURE}|good|moderate|poor|high|low|up|down)",
    f"{words('trading at|won|beat|lost|leading')}{gap(24)}{_FIGURE} (?:to )?(?:{_FIGURE}|nil)",
    words(
        "trading at|traffic is",
        "(?:flight|train|bus)(?: [a-z0-9]{1,12}){0,3} is (?:on time|delayed|cancell?ed)",
        "(?:today|latest|top)(?: is)? (?:top )?(?:headlines?|news|story) (?:is|are)",
        "in (?:today is|the) news",
        "you have (?:[a-z0-9]{1,6} ){1,2}(?:new |unread )?e ?mails?",
        "your inbox (?:is|shows|has)",
    ),
    f"{_TIMETABLED}{gap(30)}{_FIGURE}",
    f"(?:气温|最[高低]温度?|空气质量|汇率|股价|比分|[油金]价|指数){gap(6)}(?:{_FIGURE}|[优良])",
    f"{_FIGURE}比{_FIGURE}{gap(4)}[赢胜输败]",
    f"(?:航班|高铁|火车|下一班){gap(10)}(?:准点|晚点|延误|{_FIGURE}点)",
    f"[你您]{gap(6)}有{_FIGURE}封{gap(3)}邮件",
    f"营业到|(?:路况|交通){gap(4)}(?:畅通|拥堵|良好)",
)
_CLAIM_IF_NOW = rule(
    _SKY,
    f"{_FIGURE} ?(?:degrees|°|摄氏|度|dollars|euros|yuan|[美欧日]?元)|[$£€¥]\\d",
    words("weather (?:is|will|looks)"),
    "堵车|[拥很不点较]堵|畅通",
)
_NOT_A_REPORT = rule(
    words(
        "not (?:know|check|see|have|sure|tell|look)",
        "no (?:way|access|idea)|hope|wish|maybe|might|usually",
        "average|typically|often|boils?|freezes?|oven",
        "plus|minus|perfect for|great for|rain or shine",
        "bake|body|angle|you (?:said|mentioned|told)|love",
        r"glad|sounds|enjoy|when|because|in the (?:rain|snow)|(?:in|the) (?:1\d\d|20[01])\d",
    ),
    "不知道|不清楚|[查看]不[到了]|希望|也许|通常|一般|平均",
    "等于|适合|那天|沸|烤箱|体温|你说|喜欢|听起来|的话|的时候|是因为",
)


def claims_live_information(reply: str, told: str = "") -> bool:
    """True for a forecast, or a figure that only a live source could give, unless it was `told`."""
    text = _OPENS_A_TALE.split(_asserted(reply), maxsplit=1)[0]
    return any(
        (_LIVE_CLAIM.search(said) or (_CLAIM_IF_NOW.search(said) and _MENTIONS_NOW.search(said)))
        and not (_NOT_A_REPORT.search(said) or _repeats(said, told))
        for said in _SENTENCE.findall(text)
    )


def _repeats(sentence: str, told: str) -> bool:
    """Whether one statement of theirs holds all its figures, and most of its other words."""
    gist, figures = _substance(sentence)
    for line in _SENTENCE.findall(plain(told)):
        known, known_figures = _substance(line)
        if figures <= known_figures and 2 * len(gist & known) > len(gist) and not is_request(line):
            return True
    return False


def _substance(sentence: str) -> tuple[set[str], set[str]]:
    spelt = with_digits(sentence)
    return set(gist_of(spelt)), set(re.findall(r"\d+", spelt))
