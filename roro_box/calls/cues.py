"""Kinds of cue that someone on the phone is getting rid of the caller, or is still helping.

A kind is a few classes of word near each other, since no two people use the same phrase. The
patterns read `tidy` text, and every gap in them has a bound, which keeps the time linear.
"""

from roro_box.language import MONTHS, WEEKDAYS
from roro_box.skills.requests import either, gap, plain, rule, words

_LONGEST = 2000  # characters read of an utterance: two minutes of speech
_TIDY_FORMS = [
    (rule(spoken), form)
    for spoken, form in [
        (r"[,?]|\.(?!\d)", " "),  # recognisers punctuate as they please
        (words("u+[mh]+|e+r+m*|a+h+|o+h+|h?m+h?m+|eh|i mean|honestly|actually|really|just"), " "),
        ("[嗯呃哎唉诶哦噢喔嘞哟]呀?|(?<![女婴幼])儿(?![子童科])", ""),
        (" +", " "),
        ("(?<=[^ -~]) | (?=[^ -~])", ""),
        (r"\b(\w{1,12})(?: \1\b){1,4}", r"\1"),
        (words("cannae|canny|unable to|not able to"), "can not"),
        (words("dinnae"), "do not"),
        (words("dunno"), "do not know"),
        (words("gotta"), "got to"),
        (words("y all|ya|ye|yous"), "you"),
        (words("em"), "them"),
        ("[您侬]", "你"),
        ("[俺咱]|阿拉", "我"),
        ("[她伊]", "他"),
        ("没得|冇|木有", "没有"),
        ("[莫甭]|不要(?=再|老|总|打)", "别"),
        ("啥子?", "什么"),
        ("晓得", "知道"),
        ("星期|礼拜", "周"),
    ]
]


def tidy(said: str) -> str:
    """`plain` text without punctuation, hesitations or stutters, and with dialect made standard."""
    text = plain(said[:_LONGEST])
    for spoken, form in _TIDY_FORMS:
        text = spoken.sub(form, text)
    return text.strip()


# Classes of word

DAY = either(
    words(either(*WEEKDAYS).lower() + "s?|tomorrow|tonight|yesterday|week(?:end|day)s?"),
    words("mornings?|afternoons?|evenings?|noon", either(*MONTHS).lower().replace("may|", "")),
    "周[一二三四五六日天末1-7]|[明后昨前][天晚早年]|[上中下]午|[早晚]上",
)
_NUMBER = words(r"\d{1,4}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve")
_NUMBER_ZH = r"[\d零一二三四五六七八九十两百千半]"
_TRAILING = either(
    words("thanks?|you|sorry|cheers|mate|love|dear|pal|now|then|ok|okay|alright|though|please"),
    "[ 了啦啊呀吧哈呢的嘛噻]|谢谢你?|不好意思|抱歉",
)
_END = _TRAILING + "{0,10}$"
_LATER = words(
    "later|(?:another|other|better|different) (?:time|day)|some ?time|tomorrow|tonight|after",
    "next (?:week|month)|this (?:afternoon|arvo|evening)|(?:mon|tues|wednes|thurs|fri)day",
    r"in (?:an?|half|about|the morning|\w{1,8} minutes)|when (?:i|we|he|she|things)",
)
_LATER_ZH = either(
    f"[等过待]一?[会下阵]|一会|[晚迟]一?[点些]|过{_NUMBER_ZH}{{1,3}}个?[钟分小天]|过几天|明天",
    "稍[后候晚]|回头|改天|下[次回周午]|晚上|[以之]后|有空|空了|[完班]了|回来|到时|换个时间",
)
_PHONE = words(
    "(?:call|ring|contact)(?:ing)?|phone|hit (?:me|us) up",
    "(?:reach|catch|get hold of) (?:me|him|her)",
    "(?:give|gie) (?:me|us|you|him|her) a (?:call|ring|bell|buzz|shout)",
)
_PHONE_ZH = either(
    "打(?![包折开印车针扫算错款卡疫理磨的球字架工]|一[针次]|[八九七五]折)", "联系|联络|来电|回电"
)
_THEM = words("him|her|them")
_SOMEONE = words(
    "he|she|they|manager|boss|owner|doctor|supervisor|colleague|mum|mom|dad|wife|husband|missus",
    r"(?:mrs?|ms|miss|dr) \w{1,12}|(?:person|lady|guy|one) who (?:\w{1,9} ){1,3}?(?=is|has)",
)
_SOMEONE_ZH = either(
    "他|本人|机主|经理|老板|店长|领导|负责|主[任管]|[医先]生|老[师公婆伴]|师傅|女士|[爸妈总]|的人"
)
_MACHINE = either(
    words("robo(?:t|call)?s?|bots?|machines?|computers?|recordings?|a ?i|automated|artificial"),
    words("(?:virtual|digital) assistants?"),
    "(?:机器|智能|电脑|录音|自动语音|语音助手)",
)
_HUMAN = either(
    words("(?:real|actual|live|proper) (?:person|people)|humans?|(?:to|with) a person"),
    "真人|活人|人工(?!智)",
)
_WILL = words("will|shall|can(?! not)|going to|let me|would|have to")

# Whatever else is said, these end a call

FINAL = rule(
    # A recording
    words(
        "(?:after|at) the (?:tone|beep)|(?:please|to) (?:leave|record) (?:a|your) message",
        "(?:to|is|reached) (?:the )?voice ?mail|voice ?mail (?:service|box|of)|mail ?box is",
        "(?:number|person|subscriber|customer|party|mobile|phone) (?:that )?you (?:have |are )?"
        "(?:dial+ed|called|calling|trying to reach)|(?:call|try) (?:back|again) during",
        "(?:not|no longer) in service|(?:take|answer) your call|your call (?:is|has|can|will|may)",
        "can not (?:come|get) to the phone|leave (?:me |us )?a message and|lines? (?:is|are) busy",
        f"press (?:{_NUMBER}|zero|star|hash|the (?:hash|pound|star)) (?:for|to|now|or)",
        f"(?:for|to) (?:\\w{{1,12}} ){{1,5}}press {_NUMBER}",
        "in the queue please|if this is an emergency",
        "all (?:of )?our (?:lines|agents|operators|advis[eo]rs|representatives)",
    ),
    "[拨呼][打叫]的(?:电话|用户|号码)|[是为]空号|已[关停]机|无法接[通听]|不在服务区|稍[后候]再拨",
    "[嘀滴哔音]一?声?[之以]?后.{0,4}留言|请留言",
    "语音(?:信箱|留言)|来电提醒|非(?:工作|营业)时间|是下班时间",
    f"请按(?:{_NUMBER_ZH}|[井星])|正在通话中|欢迎致电.{0, 30}(?:时间|请)",
    "[坐座]席.{0,2}忙|(?:工作|营业)时间内?再?[来致拨]",
    # Never again
    words("stop|quit|sick of|fed up|tired of")
    + gap(16)
    + words("calling|calls|ringing|phoning|bothering|pestering|harassing|my phone"),
    words("do not|never|rather you did not") + "(?: ever| you)? (?:call|ring|phone|contact|bother)"
    f"(?: me| us| here| this \\w{{1,6}})?(?: again| any ?more|{_END})",
    words("take|remove|delete|get") + gap(20) + words("(?:off|from)(?: of)? (?:your|whatever)"),
    words(
        "(?:remove|delete|lose) (?:my|this|our) number|leave (?:me|us) alone|^go away|get lost$",
        "(?:piss|bugger|fuck|sod|clear) off|do not call list|(?:block|report)(?:ing)? you",
        "(?:block|report)(?:ing)? this number|(?:cold|sales|unsolicited|marketing|nuisance) calls",
    ),
    f"别(?:再|老|总)是?(?:给我们?|往这)?{_PHONE_ZH}|别(?:给我们?)?打(?:电话|来|过来)?了{_END}",
    "别再?来?(?:烦|骚扰|打扰)我|拉黑|再打.{0,6}(?:报警|投诉|举报)|^滚|(?:号码?|电话).{0,6}删",
    # Hanging up
    words(
        "i (?:am|will)(?: going to| have to){0,2} "
        "(?:hang(?:ing)? up|put(?:ting)? the phone down|end(?:ing)? (?:the|this) call)"
    ),
    f"(?:^|[我先那了样啊吧当的空思]|我[要得就])挂(?:电话)?[了啦]{_END}",
)

# Cues for a brush-off

REFUSES_A_MACHINE = rule(
    words("not(?! mind| know| reali[sz]e| tell you were)|never(?! \\w{2,6}(?:ed|en))|refuse|hate")
    + gap(45)
    + words("to|with|from|do|take|accept|like|trust|want|answer|having")
    + f" (?:an? |some |any |no )?(?:\\w{{1,9}} )?{_MACHINE}(?! before| wash)",
    _MACHINE + gap(24) + words("no thanks?|no way|forget it|not (?:doing|having|talking)"),
    words("want|rather|sooner|prefer|only|need|let me|can i|could i|get|have|put")
    + gap(24)
    + _HUMAN,
    words("call|ring|phone|contact|speak|talk|hear")
    + gap(20)
    + words("(?:him|her|them)sel(?:f|ves)|personally"),
    words("need|have|has|must|rather|prefer|only")
    + gap(16)
    + words("call|ring|phone|contact|speak|talk|deal")
    + gap(24)
    + words("direct(?:ly)?|account holder"),
    f"(?:不(?![错介是知])|别|懒得|没法|拒绝).{{0,4}}[跟和与同对接给向].{{0,3}}{_MACHINE}",
    f"{_MACHINE}.{{0,8}}(?:算了|免了|不[聊说谈接理受]|什么好|什么可|说不[清着明])",
    f"[让叫换找要转只].{{0,4}}{_HUMAN}",
    f"(?:[让叫请得要].{{0,6}}(?:自己|自个|亲自)|本人).{{0,4}}(?:{_PHONE_ZH}|来[说讲问]|[跟和找]我)",
)
WRONG_NUMBER = rule(
    words("have|got|is|sorry|no|nope|nah|mate|dial+ed|called|rung|think|be")
    + " (?:the |a )?wrong "
    + words("(?:phone )?number|person|house|place|guy|shop|extension|department"),
    words(
        r"not (?:think|sure|reckon) (?:\w{1,5} ){1,4}right (?:number|person|place)",
        r"^wrong number|misdial+ed|dial+ed (?:it )?wrong|check (?:the|your) number",
        r"(?:not|no longer) (?:his|her|their|\w{1,12} is) (?:number|phone)|never heard of \w{2,12}",
        "(?:no ?one|nobody|anyone|anybody)(?: here)? (?:(?:by|of|with) that name|called|named)",
        r"no \w{1,12} (?:at|on) this number|(?:he|she|they) (?:has |have )?moved (?:out|away)",
        "not (?:live|work|stay) here|no longer (?:lives|works|with us)|left the company",
        "(?:private|residential) (?:house|number|residence|line)|(?:got|had) this (?:number|phone)",
        "not know who (?:that|he|she) is|not know any \\w{2,12}$",
    ),
    "[打拨]错(?!了?[一几两]?个?字)|找错(?:人|了|地方)|号码?[搞弄]错|换人了|[对看查核]一?下号码",
    "(?<!查到)没有?(?:这个?|你[说找]的这?个?)人|不是你要?找的|不认识(?:这个?人|[他你]|什么)|我不姓",
    "没有?[叫姓].{1,4}的|离职了|不在这里?[干住做]了|号码?.{0,3}[刚新]才?[办换买]|[问找]别人吧",
)
DOUBTS_THE_NUMBER = rule(
    words(r"no \w{1,12} here|not (?:our|my|the right) (?:department|person)"),
    words("this is not (?:the|a|an|him|her)|by mistake|i am (?:only )?the (?:cleaner|temp)"),
    words(r"this is (?:a|an|the) (?:\w{1,9} )?(?:shop|house|home|garage|restaurant|office|mobile)"),
    "[搞弄整]错了|打岔|私人(?:手机|电话|号)|我们?这[里边]?不?是|你找(?:谁|哪)|不归我们?管|管不了|搬走了",
)
NOT_INTERESTED = rule(
    words("not (?:\\w{1,6} ){0,2}interested|no interest")
    + r"(?! in (?!(?:this|that|it|any\w{0,5}|what\w{0,4}|your|buying)\b))",
    words("not (?:want|need) (?:any|anything|these calls)") + _END,
    words("whatever (?:it is|you are|this is)") + gap(30) + words("not|no"),
    words(
        "not (?:buying|looking for) anything"
        "|not looking to (?:buy|switch|change|sell)|not (?:do|take part in) surveys"
    ),
    words("no thanks?(?: you)?") + gap(8) + words("not for (?:me|us)") + _END,
    "(?:^|^我们?|[思谢歉了啊]我?|[这那][个些]我?|暂时|真的?)(?:不太?感兴趣|没有?(?:什么)?兴趣)",
    "没有?这(?:个|方面的?)(?:需[要求]|打算|计划|意向)|不需要(?:这[种类些]|你们?的)",
    "推销.{0,8}不|已经有合作|什么[也都]不(?:要|买|需要)",
    f"(?:(?:不需要|不用|不[买办要]|没空)了?){{2}}{_END}",
    f"^(?:谢谢|不好意思)?(?:我们?)?(?:暂时)?不(?:需要|考虑){_END}",
)
PUTS_IT_OFF = rule(
    rf"(?<!\bi )(?<!\bwe ){_PHONE}(?: me| us| you)? (?:back|again)\b",
    either(_PHONE, words("try (?:me|us|again|back|him|her|calling)|you try")) + gap(16) + _LATER,
    words("talk|speak|chat|do this") + gap(12) + words("later|(?:another|other) (?:time|day)"),
    f"{_LATER_ZH}.{{0,5}}(?:{_PHONE_ZH}|再[聊谈问]|跟你说|[找问][我他])",
    f"再(?:打过来|打来|联系)|再说吧|再[说讲]{_END}",
)
WILL_GET_BACK = rule(
    words(
        "(?:get|come|getting) back to (?:you|him|her|them)"
        "|(?:be|get) in (?:touch|contact)|reach out"
    ),
    words("return your call|leave (?:it|that) with (?:me|us)|you will hear (?:back|from)"),
    either(_WILL, words("and|get|have|ask|tell"))
    + gap(20)
    + words(
        "let (?:you|him|her|them) know(?! the| now| right)",
        "(?:call|ring|phon|contact|e ?mail)(?:e|ing)? you",
        "give you a (?:call|ring|bell|buzz|shout)|follow up",
    ),
    f"(?:{_LATER_ZH}|[再会让叫]|专人|有人).{{0,6}}"
    + either("(?:联系|通知|答复|回复|打给|告诉|找|回)你", "给[你他]们?.{0,2}(?:回|信|答复|消息)"),
    f"(?:{_LATER_ZH}|[再会让叫]|专人|有人).{{0,6}}[跟和给与]你们?{_PHONE_ZH}",
    "给你们?(?:回(?:个?[电话信]|过去|复)|打[过回]去)|等.{0,3}(?:通知|消息|回复|电话)|回[拨访]",
)
TAKES_A_MESSAGE = rule(
    words("take|leave|give|pop|put|stick|gets")
    + gap(12)
    + words("(?:a|the|your) (?:message|voice ?mail)"),
    words("leave|pop|stick") + gap(8) + words("a note|your (?:name|number|details)"),
    words("pass|forward|relay") + gap(16) + words("on|along|message"),
    words("you (?:called|rang|phoned)") + _END,
    f"{_WILL}{gap(16)} (?:tell (?:{_THEM}|the {_SOMEONE})(?! to (?!call|ring|phone))|mention it)",
    "转告|转达|[带捎传]个?(?:话|口信)|留个?言",
    "留[个下].{0,2}(?:电话|联系方式|号码)|反[馈映](?:一下|上|给)",
    f"(?:{_LATER_ZH}|我会|[帮替]你).{{0,3}}(?:[跟和给]{_SOMEONE_ZH}们?[说讲]|告诉他)",
)
SENDS_ELSEWHERE = rule(
    words("better|best|have to|need to|please|you (?:can|could|should)|(?:can|could) you|easier")
    + gap(36)
    + words("e ?mail|in writing|the post|web ?site|online|the app|text (?:me|us)|head office"),
    words("(?:send|drop|shoot|ping) (?:me|us) an? (?:e ?mail|text|message)|^e ?mail (?:me|us)"),
    words("put (?:it|that) in (?:writing|an e ?mail)|(?:text|e ?mail|message) (?:me|us) instead"),
    "加.{0,3}微信|(?<!我)(?<!给你)发.{0,3}(?:短信|邮件|邮箱|微信)",
    "[去上到].{0,3}(?:官网|公众号|小程序)",
    words("(?:by|via|in an) e ?mail"),
    words("contact|call|ring|try|speak to") + gap(20) + words("department|team|head office"),
    "打.{0,3}(?:客服|总部|热线|前台)|你[去找问]{1,2}我.{1,3}[去吧]|电话里.{0,2}[不没]",
    words("not") + gap(40) + words("over the phone"),
)
CAN_NOT_TALK = rule(
    words("can not (?:talk|speak|chat|stop|do this|deal with this)(?! for| to (?!you))"),
    words("no|not") + gap(14) + words("time (?:for (?:this|that|it)|to (?:talk|chat|go))"),
    words("now is|this is") + gap(8) + words("not|bad") + gap(8) + words("great|good|time|ideal"),
    words("not want to (?:talk|discuss|hear)|caught me|^(?:sorry )?not (?:right )?now"),
    "(?:不太?方便|没法|不能|没有?空|没有?时间|没[工功]夫"
    "|顾不上)(?:接听?电话|接听|[说讲通]话|聊|[跟和听]你)",
    f"不太?方便[说讲接]|没[工功]夫{_END}|电话里.{{0,2}}[说讲]不|不[跟和]?你?[说聊讲]了",
)
OCCUPIED = rule(
    r"(?:^|\b(?:i am|we are|sorry|it is) )(?:(?!not |was |were |been )\w{1,8} ){0,3}?"
    + words(
        "busy|tied up|swamped|slammed|rammed|flat out|manic|in the middle of|rushed off|mid",
        "in(?:to)? (?:a meeting|a rush|a hurry|class|surgery)",
        "on (?:another|the other) (?:call|line)",
        "with a (?:customer|patient|client)|driving(?! (?:down|up|over|there|to|in|so)\\b)",
        "cooking|running late|about to|at work|up a",
        "on (?:the|a) (?:motorway|highway|road|roof|job|train|school run)|(?:now|currently) closed",
    ),
    words("hands (?:are )?full|(?:someone|somebody) (?:is )?at the door|closed (?:right )?now"),
    words("got (?:a queue|a line|customers)|(?:not a (?:good|great)|bad) (?:time|moment)"),
    words("office is closed|(?:have to|can (?:it|this)) wait"),
    "(?<!刚才)(?<!刚)[在正].{0,2}(?:开车(?![过去来])|[开有]会"
    "|忙|上[课班]|做饭|干活|高速|带孩子|陪客)|不太?方便$|[开干忙上骑做]着",
    "开[车会]呢|(?:有点|[很太挺正]|比较|特别)忙|忙不过来",
    "忙[得死]|走不开|腾不[开出]|来客人|有客人|赶时间",
    f"(?:现在|这会|手[头上]).{{0,2}}(?:不太?方便"
    f"|没有?(?:空(?![位房桌的])|时间)|有点?事|忙)|没空{_END}",
    "我们(?:已经|都)?下班了",
)
ABSENT = rule(
    f"{_SOMEONE} (?:is |has |are )?(?:\\w{{1,9}} )??"
    + words(
        "not (?:here|in|home|at home|around|available|back)(?! in| the| a )|unavailable|away",
        "(?:gone|stepped|popped|nipped|went) (?:out|home|to lunch)|asleep|left for the day",
        "(?<=is )(?:out of (?:the office|town)|out(?! of)|off)|in a meeting|at (?:lunch|work)",
        "on (?:holiday|vacation|leave|lunch|another (?:line|call))",
    ),
    words(f"missed {_THEM}"),
    r"(?:^|sorry |afraid )(?!it|that)\w{1,12} is not (?:here|in|(?:at )?home)(?! the| a )\b",
    f"{_SOMEONE_ZH}.{{0,4}}"
    "(?:(?<!在)不在(?![乎意]|名单|列表|范围|计划)|没在|出去|出差|出门|下班了|[休请]假|休息|在开会)",
)
NOT_DECIDING = rule(
    words(
        "think (?:about it|it over)|have a (?:\\w{1,6} )?(?:think|read)"
        "|(?:talk|speak|check) (?:to|with) (?:my|the)"
    ),
    words("(?:open|raise|log) a (?:ticket|case)|look into (?:it|that|this)|could not tell you"),
    "商量|研究|考虑(?:考虑|一?下)|再(?:看看|想想)|说不[好准]",
    "做不了主|请示|[给帮]你[登记][记录]?一?下|记下来",
)
SUSPICIOUS = rule(
    words(
        "scam(?:s|mers?)?|spam|fraud|harassment|telemarket\\w{2,3}"
        "|sales (?:thing|pitch)|selling something|not falling for"
    ),
    words("save your breath|not for (?:me|us)"),
    words("(?:how|where) did you get (?:my|this|our) number|wast(?:e|ing) (?:of )?my time"),
    "诈骗|骗[子人]|上当|骚扰|烦不烦|烦死|有完没完|推销|哪.{0,4}我的?(?:号码|电话)",
)
LEAVING = rule(
    words("(?:got|have|need|going) to|must|better")
    + " (?:go|run|dash|shoot|get on|get going|let you go|leave it there)"
    + either(_END, " " + words(r"now|i|my|some\w{0,4}|the|there is|sorry|bye")),
    "我得(?:走|去忙)了|先忙了|我先忙",
)
GOODBYE = rule(
    "(?<!say )"
    + words("good ?bye|bye|cheerio|ta ra|good day|have a (?:nice|good|great|lovely) (?:day|one)")
    + _END,
    f"(?:再见|拜拜|先这样|就这样吧){_END}",
)
NOW = rule(
    words(
        "now|at the (?:moment|minute)|at present|currently"
        "|(?:out|away|office|leave) (?:until|till?)"
    ),
    "现在|这会|目前|正在|手[头上]|回来",
)

# Hints: common in answers too, but seldom several at once

HINTS = (
    rule(  # the call itself is the subject
        words("call(?:s|ing)?|ring(?:ing)?|phon(?:e|ing)|number|speak(?:ing)?|talk(?:ing)?|line"),
        "电话|打[来过给]|号码|联系|[跟和听]你[说讲聊]|[问找]他",
    ),
    rule(  # putting off
        words(
            "later|wait|(?:an)?other (?:time|day)|some (?:point|time)"
            "|(?:few|couple(?: of)?|working|business) days|a (?:bit|while)"
        ),
        words("when (?:i|we|he|she|they)|leave (?:it|you)|get a chance|for now"),
        "[等过待]一?[会阵]|看情况|晚一?[点些]|回头|改天|[以之]后",
        "有空|空了|回来|再[说看问]|有(?:结果|消息|需要)",
    ),
    rule(  # it is up to someone else
        words(
            "(?:deals?|dealing) with|handles?|in charge|up to (?:him|her|my|the)|not (?:up to )?me"
        ),
        words("(?:ask|past|with|to) (?:my|the|our) (?!door)\\w{2,9}(?:er|or|lord|fe|band|ss|son)"),
        words("some(?:one|body)|the (?:right|best) person|get hold of"),
        "领导|老板|经理|上面|家里人|负责|[在来他]管|不归|别人|不清楚|[个换]人",
    ),
    rule(  # refusing
        words("not") + gap(12) + words("want|need|give|giving|discuss|share|allowed|comfortable"),
        words("can not|no thanks?|rather|sooner|prefer|(?:we are|i am) (?:all )?(?:good|set|fine)"),
        "不(?:[要用办买想跟]|需要|方便|能)|没法|顾不上|算了|别",
    ),
    rule(  # sending them on their way
        words("(?:you|it) (?:will|would) (?:have to|need to|best|be better)|try|going to have to"),
        "要不|你(?:还是|直接|得|去)|我得|麻烦你",
    ),
    rule(  # out of patience
        words(
            "^(?:yeah |no )?(?:look|listen)|you (?:people|lot)|told you|how many times|seriously"
        ),
        words(
            "(?:these|your) calls|(?:second|third|fourth) time|every day|enough|for \\w{3,8} sake"
        ),
        "^行了|行了行了|好了好了|多少[遍次]|怎么[又老还]|天天",
        "一天到晚|都说了|费劲|烦(?!你)|干嘛|(不.)\\1",
    ),
    rule(  # something else has their attention
        words(
            "baby|kids|screaming|crying|signal|battery|breaking up|tunnel|boarding|deep in|queue"
        ),
        words("doorbell|boiling|burning|ladder|shower|shift|other line"),
        "孩子|哭|信号|没电|进电梯|锅|排队|医院|马上要|正.{1,5}呢",
    ),
    rule(words("sorry|afraid|unfortunately|apologi[sz]e|anyway"), "不好意思|抱歉|对不[起住]"),
    rule(f"(?<!the )(?<!our )(?<!my ){_MACHINE}"),
    rule(_HUMAN, "[喊叫找换让]个?人"),
)

# Cues against

INVITES = rule(
    words(
        "(?:hold|hang) on|hold the line|bear with|(?:one|a) (?:moment|sec|second)|not hang up",
        "(?<!to )go (?:ahead|on)|fire away|shoot$",
        "let me (?:check|look|see(?! how)|get|find|grab|pull)|be quick",
        "put you through|transfer you|make it quick|i will (?:go and )?(?:get|fetch) (?:him|her)$",
        "(?:i|we) can (?:help|check|look|do|book|answer|tell you|fit|sort|take (?:the|your|that))",
        r"(?:have|got) (?:a|\w{1,8}) (?:minutes?|mins)|(?<!me )(?<!us )instead|i meant",
        "but(?! (?:(?:i|we|he|she) (?:am |do |can )?not|thanks?|sorry|no|not|yeah|anyway)\\b)",
    ),
    "稍等|别挂|转接|(?<![听跟和给])你(?:先|请|快|接着|继续|直接)?[说讲问](?!的)|请[说讲]|长话短说",
    "[帮给]你(?:查|看|叫|找|约|订|办|改)",
    "我(?:来|先|去)?[查看翻](?:一下|[查看下翻])(?!再)|应该是|我是说",
    "[跟和找]我说?(?:就|也)|我也?(?:能|可以|知道)|不过|但是",
)
ASKS = rule(
    words(
        "(?:what|which)(?! a | with|ever| you| i | it | he | she | this | that )",
        "how (?:many|much|long|big|old|about|can i)",
        "(?:do|did|would) (?:you|they) (?:have|want|like)",
        "(?:is|was) (?:it|that|there)(?! ok| alright| all right)",
        "(?:when|where) (?:is|do|would|did)",
    ),
    "多少|多[大久长]|几[点位个号岁斤]|哪[天个一种]",
    "什么(?:时[候间]|事|名)|怎么样|贵姓|对吧|是.{1,8}还是",
)
SETTLES = rule(
    words(
        "(?:i|we) will (?:be there|come(?! back)|take it)|count (?:me|us)|put (?:me|us) down",
        "see you (?:on|at|then|there)|(?:no need|not need|not have) to (?:call|ring)|any ?time",
        "(?:is|would be) (?:fine|good|free)|(?<!not )(?<!longer )(?<!who )works(?! here)|booked",
        "all (?:done|set|sorted)|confirmed|confirmation",
        "(?:is|are) ready|to collect|in a (?:moment|sec)",
        r"(?:minutes|mins|hour) (?:off|away|before)",
        r"if (?:anything|there (?:is|are)|you (?:need|have|get|want))|on (?:his|the|my) way",
        "when (?:i|we|he|she|you) (?:(?:am|are|is) (?:outside|near|close|here)"
        "|arrives?|gets? there)",
        f"(?:know|tell {_THEM}) (?:it is|that|about|the){gap(30)}{DAY}",
        "before (?:he|we|they) (?:comes?|arrives?|sets? off)",
    ),
    "(?<![不可])(?:可以|没问题)(?:的|$)",
    "我会?(?:准时|一定|肯定)[到来去]|我们?俩?都[去来]|[订约改办修做洗]好了",
    "(?:到了|快到|之前|提前|出发前).{0,6}(?:联系|打|通知)",
    "不用再?(?:回电|转告|打电话)|随时|有(?:问题|变)",
    f"(?:转告|告诉)他{DAY}|放心",
)
# What was meant once, or is read from a screen, is not being said to the caller.
NOT_MEANT = rule(
    words(
        "(?:was|were) (?:going|about|meaning) to|meant to"
        "|meaning to|forgot to|sorry i (?:did|never)"
    )
    + r"(?: \w{1,9}){1,4}",
    words("it says|gave you the|given you the|says here") + r"(?: \w{1,9}){1,4}",
    "(?:正想|正要|正准备|本来[想要]|一直[说想]|忘了|写[的着]是?|显示).{1,7}",
)
OTHER_TIME = rule(
    DAY,
    words(
        r"that (?:day|week|night|time)|next \w{1,9}|on the \w{1,12}(?:st|nd|rd|th)|(?<!bye )then$"
    ),
    words(f"(?:at|from|until|till|half|past) {_NUMBER}"),
    f"那[天会时]|当天|到时|下个?[周月]|{_NUMBER_ZH}[号点](?![事忙急])",
)
AN_ANSWER = rule(
    OTHER_TIME.pattern,
    _NUMBER,
    words("pounds|quid|dollars|bucks|euros|yes|yep|got it|lovely|perfect|great|will do|noted"),
    words("letting (?:me|us) know|cancel(?:led)?|no problem"),
    r"\d|[块元]|收到|我会|知道了|好的|记住|取消",
)
