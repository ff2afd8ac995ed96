"""When a call should end although its goal is not met: a brush-off, or going round in circles.

Hanging up on someone who is helping costs more than one turn too many, so a doubtful case is left
to the language model. The rules read `plain` text and do not rely on its punctuation.
"""

from collections import Counter
from collections.abc import Sequence

from anyascii import anyascii

from roro_box.language import MONTHS, WEEKDAYS, WORD
from roro_box.numerals import with_digits
from roro_box.skills.requests import either, gap, plain, rule, words, yes_or_no
from roro_box.sounds_like import similarity

_LONGEST = 2000  # characters read of an utterance: two minutes of speech
_SHORT_WORDS = 2  # "yes please" may well answer two questions
_SHORT_CHARACTERS = 3  # and so may 都可以
_SHARED = 0.7  # of the words of the two utterances, for them to say the same
_SHARED_DESPITE_A_SWAP = 0.8  # in a brief sentence, one word swapped is a new answer
_SOUNDS_THE_SAME = 0.85  # allows for the recogniser's slips, as "where house" for "warehouse"

# Parts that several rules share

_DAY = words(
    "|".join(f"{day.lower()}s?" for day in WEEKDAYS),
    "tomorrow|tonight|yesterday|weekends?|weekdays?|mornings?|afternoons?|evenings?|noon",
)
_DAY_ZH = "(?:周|星期|礼拜)[一二三四五六日天末1-7]|[明后昨前][天晚早年]|[上中下]午|[早晚]上"
_HOUR = words(r"\d{1,2}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve")
_OTHER_TIME = either(
    _DAY,
    words(r"that (?:day|week|night|time)|next \w{1,9}|on the \w{1,12}(?:st|nd|rd|th)"),
    words(f"(?:at|from|until|till) {_HOUR}|(?<!bye )then$"),
    _DAY_ZH,
    words("in " + either(*MONTHS).lower()),
    r"那[天会时]|当天|到时|下个?[周月]|[\d一二三四五六七八九十两][号点](?![事忙急])",
)
_NOW = words("(?:right )?now|at the (?:moment|minute)|at present|currently")
_NOW_ZH = either("现在|这会儿?|目前|暂时|正在?|手头上?|这边")
_VERY = "(?:(?:really|very|just|a bit|a little|kind of|so|too|quite|rather|actually|still) ){0,2}"
_PARTICLES_ZH = "[了啦啊呀吧哈哦呢的嘛]{0,2}"
_THANKS = words("thanks?(?: you)?(?: very much| anyway| though)?|sorry|cheers|mate|love|dear")
_THANKS_ZH = "谢谢[你您]?|不好意思|抱歉"
_CLAUSE_END = f"(?= ?(?:$|[.,?]|{_THANKS}|{_THANKS_ZH}))"
_END = f"(?:[ .,]|{_THANKS}|{_THANKS_ZH}|[了啦啊呀吧哈哦]){{0,8}}$"
_CALL = words("call|ring|phone")
_THEM = words("him|her|them")
_IN_CHARGE = words("manager|boss|owner|doctor|supervisor")
_YOU_ZH = "[你您]们?"
_WE_WILL = words(
    "(?:i|we|he|she|they|someone|somebody|[a-z]{3,12}) (?:will|can|shall)(?: have to)?"
)

# What ends a call, whatever else is said

_ANNOUNCEMENT = either(
    words(
        "(?:after|at) the (?:tone|beep)|(?:please|to) (?:leave|record) (?:a|your) message",
        "(?:to|is) the voice ?mail|voice ?mail (?:service|box|of)|mail ?box is",
        "(?:number|person|subscriber|customer|party|mobile|phone)"
        " (?:that )?you (?:have |are )?"
        "(?:dial+ed|called|calling|trying to reach)",
        "(?:not|no longer) in service|call can not be (?:completed|connected)",
        "(?:take|answer) your call|your call (?:is important|has been|can not)",
        "(?:can not|unable to|not able to) (?:come|get) to the phone|leave a message and",
        f"press (?:{_HOUR}|zero|star|hash|the (?:hash|pound|star))|line is (?:busy|engaged)",
        "all (?:of )?our (?:lines|agents|operators|advis[eo]rs|representatives) are",
        "(?:call|try) (?:back|again) during",
    ),
    "[拨呼][打叫]的(?:电话|用户|号码)|[是为]空号|已[关停]机|无法接通",
    "无人接听|不在服务区|稍[后候]再拨",
    "[嘀滴哔音]一?声?[之以]?后.{0,4}留言|请留言|语音(?:信箱|留言)|来电提醒|非(?:工作|营业)时间",
    r"请按[\d零一二三四五六七八九井星]|正在通话中|暂停服务|忙线中|无法接听",
    "[坐座]席.{0,2}忙|(?:工作|营业)时间内?再?(?:来电|致电|拨打)",
)
_MACHINE = words(
    "robots?|robocalls?|bots?|machines?|computers?|recordings?|a ?i|automated|artificial"
)
_MACHINE_ZH = either("机器人?|人工智能|ai|电脑|录音")
_HUMAN = words("(?:real|actual|live) (?:person|human)|human")
_NO_MACHINES = either(
    words("not(?! mind)|never|refuse|no way")
    + gap(20)
    + words(
        "(?:talk|speak|deal|chat)(?:ing)? (?:to|with)|(?:take|accept|answer) calls from|this with"
    )
    + f" (?:an? |some |any )?{_MACHINE}",
    words("not (?:do|take|accept)|no|hate") + " (?:robots|robocalls|bots|(?:automated|ai) calls)",
    words(
        "(?:want|rather|prefer|only|let me|can i|could i)(?: to)? (?:talk|speak|deal) (?:to|with)"
    )
    + f" (?:an? )?{_HUMAN}",
    _MACHINE + gap(8) + words("no thanks?|no way|forget it"),
    words("rather|prefer to") + f" (?:talk|speak) (?:to|with) {_THEM}",
    f"{_MACHINE_ZH}.{{0,4}}(?:算了|免了|不聊|不说)",
    f"{words('have|get|put|give me')} an? {_HUMAN}",
    f"{_CALL} (?:me |us )?(?:back )?{words('himself|herself|themselves|personally')}",
    f"(?:不|别|懒得).{{0,3}}[跟和与同]{_MACHINE_ZH}.{{0,1}}[说讲聊谈废沟]|不接{_MACHINE_ZH}",
    "[让叫换找要转].{0,3}(?:真人|活人|人工)",
    "[让叫].{0,4}(?:本人|自己|亲自)(?:来?[给跟和]我|来?打|联系)",
)
_LEAVE_ME_ALONE = either(
    words("stop|quit") + " " + words("calling|ringing|phoning|bothering|pestering|harassing"),
    words("(?:do not|never)(?: ever| you)? (?:call|ring|phone|contact|bother)")
    + f"(?: me| us| here| this number)?(?: again| any ?more|{_END})",
    words("take|remove|delete")
    + gap(16)
    + words("(?:off|from)(?: of)? your")
    + gap(12)
    + words("list|database|records|system"),
    words(
        "(?:remove|delete|lose) (?:my|this|our) number",
        "leave (?:me|us) alone|^go away|get lost$|(?:piss|bugger|fuck) off|do not call list",
        "(?:this is|sounds like) (?:a scam|spam|harassment)|(?:block|report)(?:ing)? (?:you|this)",
        "(?:take|accept|want|do) (?:cold|sales|unsolicited|marketing) calls",
    ),
    "(?:别|不要|不许)(?:再|老|总)是?(?:给我们?)?(?:打(?![包折开印车针扫算错])|来电|联系)",
    f"(?:别|不要|不用)再?(?:给我们?)?打(?:电话|来|过来)?了{_END}",
    "(?:别|不要)再?来?(?:烦|骚扰|打扰)我|骚扰电话|诈骗电话|骗子|拉黑|再打.{0,4}(?:报警|投诉)|^滚",
    "把我的?(?:号码|电话).{0,6}删",
)
_HANGING_UP = either(
    words("i (?:am|will)(?: going to| have to)? hang(?:ing)? up"),
    f"(?:^|[,.]|[我先那了样]|我[要得就])挂(?:电话)?[了啦]{_END}",
)
_FINAL = rule(_ANNOUNCEMENT, _NO_MACHINES, _LEAVE_ME_ALONE, _HANGING_UP)

# What ends a call, unless they carry on with it in the same breath

_WRONG_NUMBER = either(
    "(?<!gave you the )(?<!given you the )(?<!read the )(?<!at the )"
    + words("wrong (?:phone )?(?:number|person|house|place|guy|extension|department)(?! of)"),
    words("misdial+ed"),
    words(r"(?:not|no longer) (?:his|her|their|\w{1,12} is) (?:number|phone)"),
    words("(?:he|she|they) (?:has |have )?moved (?:out|away)"),
    words(
        r"(?:no ?one|nobody)(?: here)? (?:by|of|with) that name",
        "(?:no ?one|nobody) (?:called|named)",
        r"there is no \w{1,12} (?:here|at this number)|never heard of (?:him|her|them)",
        "not (?:live|work) here|no longer (?:lives|works) here",
        "not know any(?:one|body) (?:by|called)",
    ),
    "[打拨]错(?!了?[一几两]?个?字)|找错(?:人|了|地方)|号码?[搞弄]错|换人了",
    "没有?(?:这个?|你[说找]的这?个?)人|查无此人",
    "不是[你您]要?找的|这[里儿]不是|不归我们?管|[问找]别人吧|搬走了",
    "不认识(?:这个?人|[他她你])|没有?[叫姓].{1,4}的|离职了|不在这[儿里]?[干住做]了",
)
_NOT_INTERESTED = either(
    words(f"not {_VERY}interested|no interest")
    + r"(?! in (?!(?:this|that|it|any\w{0,5}|what\w{0,4}|your|buying)\b))",
    words("not (?:want|need) (?:any|anything|whatever you are selling)") + _END,
    words("whatever you are selling|not buying anything|not looking (?:for|to buy) anything"),
    f"(?:^|[,.]|我们?|{_THANKS_ZH}|[这那][个些]|暂时|真的?|说了)(?:不太?感兴趣|没有?(?:什么)?兴趣)",
    words("no thanks?(?: you)?") + gap(8) + words("not for (?:me|us)") + _END,
    f"^(?:我们?)?(?:暂时)?不考虑{_END}",
    f"没有?这(?:个|方面的?)需[要求]|不需要(?:这[种类些]|{_YOU_ZH}的)",
    f"(?:(?:不需要|不用|不买|没空)[了,]?){{2}}{_END}",
    f"^(?:{_THANKS_ZH})?,?(?:我们?)?(?:暂时)?不需要{_END}",
)
_LATER = words(
    "later|(?:some )?(?:another|other) (?:time|day)|tomorrow|tonight|next week|in (?:a|an|half)",
    r"(?:after|in|around) \w{1,9}|this (?:afternoon|evening)|on \w{3,6}day",
)
_LATER_ZH = either(
    "[等过待]一?[会下]儿?|一会儿?|[晚迟]一?[点些]儿?",
    "稍[后候晚]|回头|改天|下次|以后|之后|有空|[完班]了?后?",
    _DAY_ZH,
)
_CALL_LATER = either(
    rf"(?<!\bi )(?<!\bwe )\b{_CALL}(?: me| us)? (?:back|again)\b",
    rf"{words('you|please|just|maybe|to')} {_CALL}(?: me| us)? {_LATER}",
    rf"(?:^|[.,]){_CALL}(?: me| us)? {_LATER}|{_CALL} (?:later|another time)",
    f"{_CALL} (?:me|us|you) {_LATER}|you try {_LATER}",
    words("try (?:again|me|us|him|her|back|calling)") + f"(?: again| back)? {_LATER}",
    words("(?:talk|speak|do this)(?: to you| about (?:it|this))? (?:later|another time)"),
    f"{_LATER_ZH}(?:{_YOU_ZH})?再(?:给我)?(?:打(?![折包印针扫算款]|一[针次])|联系|来电|聊)",
    f"{_LATER_ZH}(?:给我打|打给我|打过来|打来|联系)|换个时间再?打",
    f"回来你?再打|(?:改天|回头|以后|下次|商量|考虑|看看)再说{_END}",
    "发个?(?:短信|邮件|微信)(?:给我)?吧",
)
_CAN_NOT_TALK = either(
    words(
        "(?:can not|not able to|unable to)(?: really)? (?:talk|speak|chat)"
        f"(?: to you| on the phone)?(?:{_CLAUSE_END}| {_NOW}| (?:i|we|at|today|call|can))",
        "(?:no|not (?:have|got)(?: the)?) time (?:for this|to talk|to chat)",
        "(?:now|this) is not (?:really )?(?:a good|the best|a great) (?:time|moment)",
        "not want to (?:talk|discuss|hear)(?! to| with)",
        "caught me at a bad|^(?:sorry,? ?)?not (?:right )?now",
    ),
    "(?:不太?方便|没法|不能|没空|没时间|没工夫)(?:接听?电话|接听|[说讲通]话|聊|[跟和听][你您])",
    f"不方便[说讲接]|没[工功]夫{_END}",
)
_GETTING_BACK = either(
    words("(?:get|come) back to you|be in touch|return your call|leave it with (?:me|us)"),
    words("and (?:then )?let you know"),
    f"(?<!was going to )(?<!meant to ){_CALL} you back",
    f"{_WE_WILL} "
    + words(
        "let you know(?! the| that| now| right)",
        "(?:call|ring|phone|contact) you|give you a (?:call|ring)",
    ),
    words("(?:have|get|ask|tell)") + rf" (?:\w{{1,12}} ){{1,2}}(?:to )?{_CALL} (?:you|back)\b",
    words("(?:just|please|better to|have to) (?:send (?:us |me )?an e ?mail|e ?mail (?:us|me))"),
    words("put (?:it|that) in (?:writing|an e ?mail)|(?:text|e ?mail|message) (?:me|us) instead"),
    f"(?:专人|同事|有人|客服).{{0,3}}(?:联系{_YOU_ZH}|{_YOU_ZH}联系)",
    f"(?:{_LATER_ZH}|[再会]|到时候?)(?:我们?)?[再会]?(?:尽快|及时|主动)?"
    + either(
        f"(?:联系|通知|答复|回复|打给|回){_YOU_ZH}", f"[给跟和]{_YOU_ZH}(?:联系|回|打电话|答复)"
    ),
    f"给{_YOU_ZH}回(?:个?电|过去|个?话|复)|等(?:我们的?)?(?:通知|消息)|回拨",
    f"[让叫].{{1,4}}(?:联系{_YOU_ZH}|给{_YOU_ZH}[回打]|[回打]给{_YOU_ZH})",
)
_TAKING_A_MESSAGE = either(
    words(
        "(?:take|leave)(?: him| her| them)? a message|leave (?:me )?your (?:name and )?number",
        "pass (?:it|that|this|(?:the|your) (?:message|details|number)) (?:on|along|to)",
        "(?:forward|relay) (?:it|that|this|your)|(?:he|she) gets (?:the|your) message",
        "pass (?:on|along) (?:the|your)|give (?:him|her|them) (?:the|your) message",
    ),
    f"{_WE_WILL} (?:let {_THEM} know|tell {_THEM}(?! to))",
    f"{_WE_WILL} (?:make a note and )?tell the {_IN_CHARGE}",
    "转告|转达|[带捎传]个?(?:话|口信)|留个?言|留个(?:电话|联系方式)",
    f"[帮给替]{_YOU_ZH}(?:记(?:录?一?下来?|录|着)(?:{_PARTICLES_ZH}{_CLAUSE_END}|回头|等)|反馈)",
    "(?:回头|回来|到时候?|我会)我?再?(?:[跟和给](?:[他她]们?|老板|经理|领导)[说讲]|告诉[他她])",
)
_GOODBYE = rule(
    "(?<!say )(?<!saying )"
    + words(
        "good ?bye|bye(?: now| for now| then)?|cheerio|good day$",
        "have a (?:nice|good|great|lovely) (?:day|one|evening)",
        f"(?:got to|gotta|have to|need to|must|better) (?:go|run|dash)(?: now)?{_CLAUSE_END}",
    )
    + _END,
    words("(?:i|have) (?:really )?(?:got to|gotta|have to|need to|must) (?:go|run|dash)")
    + r"(?= (?:now|i|my|some\w{0,4}|the|there is|sorry)\b|[.,])",
    f"(?:再见|拜拜|先这样|就这样吧|不[跟和]?你?[说聊]了){_END}",
)
# A goodbye after an answer is the proper end of a call.
_ANSWER = rule(
    _OTHER_TIME, _HOUR, r"\d|[块元]", words("pounds|dollars|euros|yes|got it"), "收到|我会"
)
_DEFLECTS = rule(
    _WRONG_NUMBER, _NOT_INTERESTED, _CALL_LATER, _CAN_NOT_TALK, _GETTING_BACK, _TAKING_A_MESSAGE
)

# What ends a call if it is so now, and is an answer if it is so on Friday

_OCCUPIED = either(
    rf"(?:^|\b(?:i am|we are|sorry)[ ,]){_VERY}"
    + words(
        "busy|tied up|swamped|in the middle of|(?:in|(?:going|heading) into) a meeting",
        "in a (?:rush|hurry)|on (?:another|the other) (?:call|line)",
        "with a (?:customer|patient|client)",
        f"driving(?={_CLAUSE_END}| {_NOW}| can| i can)",
    ),
    words("(?:not (?:really )?a good|bad) (?:time|moment)") + f"(?: {_NOW}|{_CLAUSE_END})",
    words("(?:we are|(?:office|shop|store) is) (?:(?:now|currently) closed|closed (?:right )?now)"),
    "(?:^|我们?|[,.思])"
    + f"{_NOW_ZH}{{0,2}}"
    + either(
        "在(?:开车(?![过去来])|开会|忙|上课)|开着[车会]|(?<=正)(?:开车|开会)|开[车会]呢|忙着",
        f"(?:有点儿?|[很太挺正]|比较|特别)忙|没空{_PARTICLES_ZH}{_CLAUSE_END}",
    ),
    f"{_NOW_ZH}我?(?:不太?方便|没有?(?:空(?![位房桌的])|时间)|还?有点?事(?!情?[要想]?问)|走不开|忙)",
    words("office is closed") + "(?! on)",
    "我们(?:已经|都)?下班了",
)
_SOMEONE = either(_IN_CHARGE, words(r"he|she|mum|mom|dad|wife|husband|(?:mrs?|ms|dr)[. ]\w{1,12}"))
_ABSENT = either(
    f"{_SOMEONE} (?:is|has|just) (?:just |currently )?"
    + words(
        "not (?:here|in|home|at home|around|available)(?! in| the| a )|unavailable|away",
        "(?:(?:gone|stepped|popped|went) )?out(?! of (?!the office|town))|in a meeting",
        "on (?:holiday|vacation|leave)|gone home|left for the day|asleep|on another (?:line|call)",
    ),
    words(f"just missed {_THEM}"),
    rf"(?:^|[.,]|sorry |afraid )(?!it|that)\w{{1,12}} is not (?:here|in|(?:at )?home)"
    f"(?: {_NOW}| today|{_CLAUSE_END})",
    "(?:[他她]|本人|经理|老板|负责人|主任|医生|老师|师傅|先生|女士|[爸妈总])"
    "(?:人|今天|现在|这会儿?|刚刚?|暂时){0,2}"
    "(?:不在(?![乎意]|(?:名单|列表|范围|计划))|没在|出去了|出差|出门了|下班了|休假|在开会)",
)
_UNAVAILABLE = rule(_OCCUPIED, _ABSENT)
_NAMES_ANOTHER_TIME = rule(_OTHER_TIME)
_NAMES_NOW = rule(_NOW, words("(?:out|away|office|holiday|leave) until"), "现在|这会|正在|回来")

# Signs that they are still helping

_CARRIES_ON = rule(
    words(
        "(?:hold|hang) on|hold the line|bear with|(?:one|just a|give me a) (?:moment|sec|second)",
        "go (?:ahead|on)",
        "let me (?:just )?(?:check|look|see|get|find)(?!.{0,40} (?:back to you|you back|you know))",
        "put you through|transfer you|(?:call|ring) (?:back )?any ?time",
        "(?:i|we) can (?:help|check|look|do|book|answer|take (?:the|your) (?:booking|order))",
        "can i help|(?:what|how) about|what is (?:it|this) about|(?:make it|be) quick",
        "(?<!me )(?<!us )instead",
        "i have (?:got )?a (?:minute|moment|second)|i meant|do you have|(?<!not )works",
        "(?:is|would be) (?:fine|good|free|ok|okay)",
        "(?:i|we) will (?:be there|come(?! back)|take it)",
        "but (?:i|we) can(?! not| take a| pass| call| ring)",
        "i will (?:go and )?(?:get|fetch) (?:him|her)(?! to)",
        "count me in|see you (?:on|at|then|there)|(?:no need|not need|not have) to (?:call|ring)",
        "(?:tell you|let you know) in a (?:moment|sec|second)",
    ),
    words("(?:call|ring|phone|contact|let|back to) (?:you|me|us)")
    + gap(12)
    + words("if(?! any| we)|when (?:i|we|he|she|you) (?:am|are|is|arrives?|gets? there)"),
    f"稍等|别挂|转接|(?<![听跟和]){_YOU_ZH}(?:先|请|快|接着|继续)?[说讲](?:吧|{_CLAUSE_END})|请[说讲]|长话短说",
    f"[帮给]{_YOU_ZH}(?:查|看|叫|找|约|订|办)|我(?:来|先|去)?(?:[查看](?:一下|[查看下])(?!再))",
    "[跟和找]我说?(?:就|也)|我也(?:能|可以)|我们?俩?都[去来]|怎么样",
    "(?<![不可])(?:可以|没问题)(?![吗么])(?:的|$|[.,])|应该是|我是说",
    "我会?(?:准时|一定|肯定)[到来去]|到了.{0,6}(?:联系|打|通知)|不用再?(?:回电|转告)",
)


def brushes_off(said: str) -> bool:
    """True if the other side is ending or deflecting the call, or is a recorded announcement."""
    text = plain(said[:_LONGEST])
    if _FINAL.search(text):
        return True
    if _CARRIES_ON.search(text):
        return False
    if _GOODBYE.search(text) and not _ANSWER.search(text):
        return True
    is_about_now = _NAMES_NOW.search(text) or not _NAMES_ANOTHER_TIME.search(text)
    return bool(_DEFLECTS.search(text) or (is_about_now and _UNAVAILABLE.search(text)))


# Going round in circles

_PADDING = rule(
    words(
        "(?:like|as) i (?:just )?(?:said|say|told you)",
        "i (?:have )?(?:just |already )?(?:said|told you)",
        "um+|uh+|erm?|oh|ah|well|so|look|again|sorry|please|really|just|actually|i am afraid",
        "the|an?|still|sir|madam",
    ),
    f"我?(?:刚才?|都|已经|不是){{1,2}}(?:跟{_YOU_ZH})?说[了过]了?吗?|我说[了过]了?|不好意思",
    "你说(?=什么|啥|$)|[嗯呃啊呀吧哦哎唉呢嘛啦的了真]|就是|[这那]个|1(?:下|直|定|般|样)",
)
# Words that a rewording swaps freely.
_SMALL_WORD = rule(
    words("to|of|at|in|on|for|over|it|this|that|is|are|be|do|will|would|have|need|must|got|and"),
    "这边|就行|可以|[能你您得要是在面都也就还才先去到]",
)
_OPENING_NO = rule("^no(?:,| (?=(?:i|we|you|it|he|she|they)\\b))")
_STOCK_ANSWER = rule(
    words("(?:i|we) (?:do not )?think so|(?:i|we|it|that) (?:can|will|do|am|are|is)(?: not)?$"),
    words("(?:i|we) can do that|(?:that |it )?works(?: for me)?|(?:to|for|by|with) me$"),
    "是这样|知道了|明白了",
)
_NON_ANSWER = rule(
    words(
        "h[eau]llo|hi|hey|what(?: was that| did you say)?|huh|eh|pardon(?: me)?|sorry|excuse me",
        "(?:say (?:that |it )?|come )again|who is (?:this|that|it|calling|there)|who",
        "(?:are you|(?:is )?any(?:one|body)) there|can you hear me|(?:i )?can not hear(?: you)?",
        "(?:i )?(?:do not know|am not sure|have no idea)",
    ),
    "喂|[你您]好|什么|啥|你?是?(?:谁|哪位)|我?听不[清见到]楚?|听得[到见]吗|再说一遍|^啊",
    "我?也?不(?:知道|清楚)",
)
_NEGATION = rule(
    words("not|no|never|nothing|nobody|none|without|un(?:available|able|paid)"), "[不没别无未]"
)
_PARTICULAR = rule(
    r"\d+(?:\.\d+)?|[零一二两三四五六七八九十百千万]",
    _DAY,
    words(
        "|".join(MONTHS).lower(),
        r"first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{3,5}teen)th",
        "twentieth|thirtieth|half|quarter|today|next|last|before|after|[ap] ?m$",
    ),
    "[今明后昨前][天晚早年]|[上中下]午|[早晚]上|[上下]个?(?:周|月|星期)|(?<=[周期拜])[日天末]|半",
    "[大中小](?=[号杯份码车床])",
)


def repeats(said: str, earlier: Sequence[str]) -> bool:
    """True if `said` is in essence what the other side said last. `earlier` is oldest first.

    A short answer never counts, and a non-answer such as "hello?" counts on its third time running.
    """
    if not earlier:
        return False
    now, *before = (plain(text[:_LONGEST]) for text in (said, *reversed(earlier[-2:])))
    if asked := _non_answers(now):
        return len(before) == 2 and all(asked & _non_answers(text) for text in before)
    if _is_short_answer(now) or _is_short_answer(before[0]):
        return False
    new, old = _gist(now), _gist(before[0])
    return _facts(new) == _facts(old) and _say_the_same(new, old)


def _non_answers(text: str) -> set[str]:
    """The likes of "hello?" in the text; empty if it holds anything else as well."""
    if WORD.search(_PADDING.sub("", _NON_ANSWER.sub("", text))):
        return set()
    # 我听不清楚 and 听不清 are the same.
    return {found.strip("我你也楚") for found in _NON_ANSWER.findall(text)}


def _gist(text: str) -> str:
    # Numbers first, since "a hundred" needs its "a".
    return _PADDING.sub(" ", with_digits(_OPENING_NO.sub("", text)))


def _is_short_answer(text: str) -> bool:
    gist = _gist(text)
    most = _SHORT_WORDS if gist.isascii() else _SHORT_CHARACTERS
    if len(set(WORD.findall(gist))) <= most:
        return True
    rest = _STOCK_ANSWER.sub("", text.rstrip("."))
    return not rest or yes_or_no(rest) is not None or yes_or_no(text) is not None


def _facts(gist: str) -> tuple[list[str], int]:
    """What makes a like sentence a new answer: its numbers, days and count of negations."""
    return _PARTICULAR.findall(gist), len(_NEGATION.findall(gist))


def _say_the_same(new: str, old: str) -> bool:
    if similarity(new, old) >= _SOUNDS_THE_SAME:
        return True
    first, second = _sounds(new), _sounds(old)
    added, dropped = (first - second).total(), (second - first).total()
    shared = 1 - (added + dropped) / max(first.total() + second.total(), 1)
    return shared >= (_SHARED_DESPITE_A_SWAP if added and dropped else _SHARED)


def _sounds(gist: str) -> Counter[str]:
    """Its words that carry meaning. In pinyin, a character and its homophone are one."""
    return Counter(anyascii(word).lower() for word in WORD.findall(_SMALL_WORD.sub(" ", gist)))
