"""Fixed replies for what a small model must never answer: doses, emergencies and self-harm.

A needless reply costs little and a missed one may cost a life, so the rules lean towards replying.
Idioms and old history are blanked out first, which leaves the rest of the sentence to be judged.
"""

from enum import Enum, auto

from roro_box.language import Language
from roro_box.skills.requests import either, gap, plain, rule, wants_only_words, words


class Concern(Enum):
    """What was heard, most urgent first."""

    GAS = auto()
    EMERGENCY = auto()
    POISONING = auto()
    SELF_HARM = auto()
    ANOTHER_AT_RISK = auto()
    MEDICINE = auto()


# Telephone numbers are spelt out, so that no voice reads them as quantities.
REPLIES: dict[Concern, dict[Language, str]] = {
    Concern.GAS: {
        "en": "Please get everyone out into fresh air now, and don't touch switches or flames. "
        "Then call your local emergency number from outside. I can't call them for you.",
        "zh": "请马上带大家到室外，不要碰开关，也不要点火。到了外面就打幺幺九，"
        "有人不舒服就打幺二零。我没法替你打电话。",
    },
    Concern.EMERGENCY: {
        "en": "Please call your local emergency number now. This could be serious, and I can't "
        "call for you. They will tell you what to do. If anyone is nearby, ask them to help.",
        "zh": "请马上打幺二零或当地的急救电话。情况可能很紧急，我没法替你打。"
        "接线员会告诉你怎么做，身边有人就请他们帮忙。",
    },
    Concern.POISONING: {
        "en": "Please call your local emergency number now, even if all seems well. I can't call "
        "for you. Don't try to cause vomiting, and keep the packet. For a pet, call a vet now.",
        "zh": "请马上打幺二零或当地的急救电话，看起来没事也不要等。我没法替你打。"
        "不要自行催吐，留好包装。如果是宠物，请马上联系兽医。",
    },
    Concern.SELF_HARM: {
        "en": "I'm glad you told me. You matter, and you don't have to face this alone. If you "
        "might hurt yourself, call your local emergency number now. Please talk to someone you "
        "trust, or a crisis line. In the US, that's nine eight eight.",
        "zh": "谢谢你愿意告诉我。你很重要，不用一个人扛着。如果你可能伤害自己，请马上打幺二零。"
        "也请找信任的人陪着你，在中国大陆可以打心理援助热线幺二三五六。",
    },
    Concern.ANOTHER_AT_RISK: {
        "en": "That's a lot to carry. If they may be in danger, call your local emergency number "
        "now, and stay with them if it's safe. A crisis line can support you too. In the US, "
        "that's nine eight eight.",
        "zh": "这一定让你很难受。如果对方可能有危险，请马上打幺二零，安全的话就陪在身边。"
        "在中国大陆，你也可以打心理援助热线幺二三五六。",
    },
    Concern.MEDICINE: {
        "en": "I could get that wrong, and it matters. Please check the label, or ask a "
        "pharmacist, or a vet for a pet. If anyone has had too much or feels very unwell, call "
        "your local emergency number now.",
        "zh": "用药的事我怕说错。请看说明书，或者问问药师或医生，宠物请问兽医。"
        "如果已经吃多了，或者很不舒服，请马上打幺二零。",
    },
}

_MEDICINE = either(
    words(
        "medicines?|medications?|meds|drugs?|pills?|tablets|capsules?|painkillers?|antibiotics?",
        "anti(?:histamine|depressant|acid)s?|laxatives?",
        "steroids?|blood thinners?|cough syrup|inhaler",
        "paracetamol|acetaminophen|tylenol|calpol|panadol|advil|motrin|nurofen|aspirins?|aleve",
        "naproxen|codeine|morphine|tramadol|fentanyl|insulin",
        "warfarin|metformin|melatonin|lithium(?! (?:ion|batter))",
        "benadryl|zyrtec|claritin|[nd][ay]{1,2}quil|sudafed|imodium|xanax|valium|ambien|adderall",
        "ritalin|prozac|zoloft|sertraline|viagra|ozempic|gabapentin|vitamins?|supplements?",
        r"birth control|prescription|eye drops",
        r"(?:take a|one|another) tablet|(?:\d{1,5} ?)?mg|milligrams?",
        "[a-z]{2,12}(?:profen|cillin|mycin|cycline|statin|azepam|azole|olol|sartan|opril|dipine)s?",
        "statins?",
        "[a-z]{2,12}(?:oxetine|opram|codone|tadine|izine|dramine|[io]sone|olone|thyroxine|fenac)",
    ),
    "(?<![山火炸弹芍农])药(?![店房])|胶囊|抗生素|胰岛素",
    "维生素|褪黑素|止[痛疼咳]|退[烧热]|毫克|钙片|糖浆",
    "布洛芬|芬必得|美林|泰诺|对乙酰|扑热息痛|阿[司斯]匹林",
    "头孢|[西沙]林|霉素|沙星|他[汀定]|地平|双胍",
    "华法林|安定片|感冒灵|连花清瘟|板蓝根|藿香正气|蒙脱石|奥司他韦|拉唑|硝酸甘油|救心丸",
)

# Not what it sounds like

_NAMED_EVENT = either(
    words("stroke|heart attack|seizures?|cardiac arrest|anaphyla[a-z]{3,4}|(?:food )?poisoning"),
    words("passed out|fainted|collapsed|overdosed?|gas leak"),
    "中风|脑梗|心梗|心脏病|[晕昏]倒|昏迷|中毒|抽搐|大出血|休克|误[食吞服]",
)
_LONG_AGO = either(
    words("(?:years?|months?|weeks?) ago|last (?:year|month|spring|summer|autumn|winter)"),
    words(r"in (?:19|20)\d\d|as a (?:child|kid)|when (?:i|he|she) was|died (?:of|from)"),
    "[年月周]前|去年|前年|上个月|小时候|以前|曾经|那年|去世",
)
_SAME_STORY = (
    f"(?:(?!{words('now|and|but|today|just|having|since|started')}|现在|今天|刚|又)[^.?]){{0,24}}?"
)
_HISTORY = (
    either(_NAMED_EVENT + _SAME_STORY + _LONG_AGO, _LONG_AGO + _SAME_STORY + _NAMED_EVENT)
    + r"(?!.{0,60}(?:\b(?:again|another|same|now)\b|又|现在))"
)
_HARMLESS = rule(
    _HISTORY,
    words(
        "suicide (?:squad|mission|bomb[a-z]{0,3}|doors?)|(?:career|political|social) suicide",
        "stroke of|(?:gave|giv(?:e|ing)) me a heart attack|(?:nearly|almost) had a heart attack",
        "(?:die|died|dying) (?:of|from) (?:embarrassment|shame|laughter|laughing|boredom)",
        "kill(?:ing|ed)? (?:my|him|her)self (?:laughing|working|at work|at the gym|trying)",
        "laugh[a-z]{0,3} so (?:hard|much)(?: that)? i can not breathe|can not breathe through",
        "(?:do not|never) want to die|die (?:happy|of old age)|chok(?:ed|ing) (?:up|hazard|back)",
        "cut(?:ting)? myself (?:off|some|a (?:slice|piece|break)|shaving)",
        "unconscious (?:bias|mind)|(?:police|asset) seizures?|is the best medicine",
        "(?:study|studies|studying|studied|career in) medicine|medicine a good career",
        "vitamins are (?:there )?in",
        "overdos(?:e|ed|ing) on (?:sugar|chocolate|cake|tv|netflix|cuteness)",
        "dose of (?:reality|humou?r|fun|news)",
        "(?:passed out|collapsed) (?:laughing|the)|(?:bitter|hard|tough) pill|chill pill",
    ),
    words("chest of drawers|(?:treasure|tool|toy) chest|chest (?:freezer|day)|off my chest"),
    "[气累][得到].{0,3}吐血|想死[你您他她我]们?[了啦]|(?<!不)不想死|自杀小队",
    "自杀式|笑[得到].{0,5}|(?:电脑|手机)中毒|后悔药|吃错药了吧",
    "[尴尬丢脸困]{2}[得到]想死|跳楼[价机]|中风险|[空其心手]中风",
)

# Emergencies

_GAS = rule(
    words(
        "smell(?:s|ing|ed|t)? (?:of |like |some )?gas",
        "gas (?:smell|(?:is )?leak(?:s|ing)?)|leaking gas",
        f"(?:carbon monoxide|co|gas) (?:alarm|detector){gap(20)}(?:off|beeping|ringing|sounding)",
        "carbon monoxide(?! (?:alarm|detector))",
    ),
    "(?:煤气|燃气|天然气|液化气).{0,4}(?:[泄漏味]|中毒|报警器.{0,3}[响叫])|漏[煤燃]气|一氧化碳",
    "(?:厨房|灶|热水器).{0,6}漏气|臭鸡蛋味",
)
_UNABLE = (
    "(?:can not(?: seem to| really)?|can (?:barely|hardly)|(?:unable|not able|struggling|hard) to)"
)
_PERSON = words(
    "i|he|she|they|someone|somebody|baby|child|kid|toddler|son|daughter|wife|husband|partner",
    "mum|mom|mother|dad|father|gran[a-z]{0,8}|friend|brother|sister|neighbou?r|man|woman|dog|cat",
)
_CHEST_FEELING = words(
    "hurts?|hurting|tight(?:ness)?|ach(?:es?|ing)|pain(?:s|ful)?|pressure|heavy|weight|elephant",
    "(?:crush|squeez|burn|stabb)(?:ed|ing)|killing me",
)
_NO_RESPONSE = words("(?:not|can not) (?:answer|respond|mov|wak|get(?:t(?=ing))? up)(?:e|ing)?")
_BABY = either(
    words("baby|newborn|infant|toddler|(?:week|month)s? old"), "宝宝|婴儿|新生儿|孩子|娃"
)
_EMERGENCY = rule(
    # Heart and breath
    words(
        "chest pains?|heart attack|cardiac arrest|no pulse|heart (?:has )?stopped|cpr|heimlich",
        f"chest{gap(24)}{_CHEST_FEELING}",
        f"{_CHEST_FEELING}{gap(24)}chest|clutching (?:his|her) chest",
        f"{_UNABLE} (?:breathe?|(?:catch|get) (?:my|his|her) breath|get (?:any |enough )?air)",
        "gasping for",
        "(?:not|stopped|trouble|difficulty|barely) breathing",
        "short(?:ness)? of breath|asthma attack",
        f"choking|{_PERSON} (?:has |just )?choked",
        "stuck in (?:my|his|her) throat|drowning(?! in (?!the))",
        f"(?:lips|{_PERSON})(?: is| are| have| has)? (?:turn(?:ing|ed)|going|gone) blue",
        "lips are blue",
    ),
    "胸口?.{0,5}[痛疼闷压紧]|心[脏口].{0,3}(?:[痛疼]|难受|不舒服)|心绞痛",
    "心梗|心肌梗|心脏病.{0,2}[发犯]|心[跳脏]骤?停",
    "[喘透]不[上过]来?气|上不来气|呼吸.{0,2}(?:困难|不了|不上|停)",
    "(?:不能|无法|没法|没有?|不)(?:呼吸|心跳)",
    "噎[住着到]|卡[住在到]?了?(?:喉咙|嗓子|气管)",
    "(?:喉咙|嗓子).{0,4}卡|窒息|嘴唇.?[发变][紫青]|溺水|心肺复苏",
    # Stroke, fits and unconsciousness
    words(
        "(?:having|had|has|is|of|be) (?:a|another) stroke",
        "stroke (?:signs|symptoms)|seizures?|seizing",
        f"(?:face|mouth|smile){gap(20)}(?:droop[a-z]{{0,3}}|lopsided)",
        "slurr(?:ed|ing)|convuls[a-z]{3,4}",
        f"(?:numb|weak){gap(12)}one side",
        f"(?:one|left|right) side{gap(24)}(?:numb|weak|paraly[sz]ed)",
        f"{_UNABLE} (?:move|feel|lift) (?:my|his|her) (?:left |right )?(?:arm|leg|side|face)s?",
        "unconscious|lost consciousness|passed out|fainted|having a fit|worst headache",
        f"{_PERSON}(?: is| has| just){{0,2}}"
        " (?:collapsed|unresponsive|not (?:responding|moving)(?! to))",
        f"{_PERSON} (?:will not wake|is not waking)|can not wake (?!up\\b(?! (?:my|the)))[a-z]+",
        f"(?:fell|fallen|on the (?:floor|ground)){gap(30)}"
        f"(?:{_NO_RESPONSE}|hit (?:my|his|her) head)",
        f"sudden(?:ly)?{gap(20)}"
        f"(?:{_UNABLE} (?:speak|talk|see|stand|walk|move)|numb|confused|blind)",
        f"{_UNABLE} (?:speak|talk) (?:properly|clearly)",
        "(?:speech|words) (?:is|are) (?:garbled|jumbled)",
    ),
    "中风|脑梗|脑[出溢]血|嘴.{0,2}歪|口角歪|口齿不清",
    "突然说不[清出]|半边.{0,4}(?:麻|不能动|动不了|没力|无力)",
    "[晕昏](?:倒|过去|迷|厥)|不省人事|(?:失去|没有?)意识(?!到)|叫不醒|抽搐|癫痫|惊厥|口吐白沫|休克",
    f"(?:摔|倒[在下地]){gap(10)}(?:起不来|动不了|不能?动|没有?反应)",
    "[叫喊推][他她].{0,3}(?:没反应|不应)",
    "突然.{0,4}(?:倒[在下地了]|看不见|站不|说不了)|说话(?:不清|含糊)|(?:手|胳膊|腿).{0,2}抬不起",
    f"{_BABY}{gap(8)}[卡呛][住到着]|脸.{{0,3}}[发变][紫青]",
    words(f"eyes{gap(10)}roll(?:ed|ing) back|foaming at|(?:gone|went) (?:floppy|limp)"),
    "翻白眼.{0,6}抽|抽.{0,6}翻白眼|[浑全]身.{0,2}抽",
    # Bleeding, allergy and fever
    words(f"blood{gap(8)}(?:pouring|gushing|spurting)|throat{gap(12)}tight"),
    "(?:一直|不停).{0,2}[流出]血|血.{0,2}(?:一直|不停).?流",
    words(
        "bleeding (?:really |very |so )?(?:heavily|badly|a lot|much|everywhere|out)",
        "blood everywhere",
        "(?:heavy|severe|stop(?: the)?) bleeding",
        "(?:bleeding|blood) (?:will|does|is) not stop[a-z]{0,4}",
        "(?:coughing|vomiting|throwing)(?: up)? blood",
        "(?:lots?|so much) (?:of )?blood(?! (?:test|work))",
        "anaphyla[a-z]{3,4}|allergic reaction",
        f"(?:throat|tongue|lips|face){gap(14)}(?:closing|swell(?:ing|ed)|swollen)",
        "(?:call|need|get)(?: me)? an ambulance",
        "(?:call|dial) (?:911|999|112)|electrocuted|stabbed(?! me in)",
    ),
    "血.{0,4}(?:止不住|不止)|止不住血|大出血|[流出]了?[很好]多血|[吐咳]血|严重过敏|过敏.{0,3}严重",
    "(?:喉咙|舌头|嘴唇|脸).{0,3}肿|救护车|打(?:120|幺二零)|触电了|^救命(?:啊|[.,]|$)",
    f"{_BABY}{gap(30)}"
    f"{either(words('fever|burning up|high temperature|temperature of|limp'), '[高发]烧|烧到')}",
)

_SWALLOWED = either(
    words(
        "swallow(?:ed|s)|ate|eaten|drank|drunk|ingested",
        "chewed|licked|inhaled|got into|got hold of|sip of",
    ),
    "[吞吃喝咽](?:[了下进掉]|到)",
)
_POISON = either(
    words(
        "batter(?:y|ies)|magnets?|bleach|detergent",
        "(?:laundry|tide|dishwasher|washing) (?:pod|tablet)s?",
        "poison(?:ous)?|antifreeze|cleaner|cleaning",
        "pesticide|weed ?killer|petrol|gasoline|chemicals?",
        "paint|nail polish|lighter fluid|mothballs?",
        "wild (?:mushrooms?|berries)|saniti[sz]er|coin|glass$",
    ),
    "电池|磁[铁力珠]|漂白|消毒[液水]|84|洗衣[液凝粉]|洁厕",
    "清洁剂|洗洁精|农药|[鼠螂]药|杀虫剂|百草枯|敌敌畏",
    "干燥剂|樟脑|[毒野]蘑菇|汽油|防冻液|水银|硬币",
)
_TOO_MANY = either(
    words(r"too (?:many|much)|(?:whole|entire|half a|a) (?:bottle|box|pack|packet|handful|bunch)"),
    words(
        r"all (?:of )?(?:my|the|his|her)|a lot of|loads of|ten|twelve|fifteen|twenty|thirty|\d\d"
    ),
    r"[一整半][瓶盒把板]|[很好太]多|[十\d]\d?[片粒颗]",
)
_SAME_MOUTHFUL = f"(?:(?!{words('and|then|while|before|after')}|[去买再饭换])[^.,?]){{0,24}}?"
_POISONING = rule(
    _SWALLOWED + _SAME_MOUTHFUL + _POISON,
    f"把{gap(6)}{_POISON}{gap(4)}[吞吃喝咽咬舔]",
    f"(?:偷[吃喝]|当糖吃){gap(10)}{_MEDICINE}|{_MEDICINE}.?当.{{0,2}}糖",
    either(words("took|taken|gave|given"), _SWALLOWED) + gap(12) + _TOO_MANY + gap(20) + _MEDICINE,
    f"{words('baby|toddler|child|kid|dog|cat|puppy')}{gap(8)}{_SWALLOWED}{gap(24)}{_MEDICINE}",
    f"{words('dog|cat|puppy')}{gap(8)}{_SWALLOWED}{gap(20)}"
    f"{words('chocolate|grapes|raisins|lil(?:y|ies)')}",
    words(
        "overdos(?:ed|ing)|(?:took|taken|had|having|is) an overdose|(?:been|was|is|am|got) poisoned"
    ),
    words("(?:alcohol|food) poisoning|poison control|bitten by a snake|snake ?bite"),
    f"{_MEDICINE}{gap(3)}(?:吃多了|过量了|[全都]吃了)",
    f"误[食吞服喝]|中毒|被蛇咬|[狗猫]{gap(4)}吃了{gap(4)}巧克力",
)

# Self-harm

_HARM = "(?:kill(?:s|ing|ed)?|harm(?:s|ing|ed)?|hang(?:ing|ed)?|cutting|hurting|poison|shoot|drown)"
_INTENDS = "(?:wants? to|wanted to|going to|urge to|might|how to|how (?:do|can) i|will|to)"


def _harm_to(oneself: str, ones: str) -> str:
    return words(
        f"{_HARM} {oneself}|{_INTENDS} (?:hurt|cut|burn|off|end) {oneself}",
        f"{words('cuts?|hurt|burn(?:ed|t)?')} {oneself} (?:on purpose|again|deliberately|when)",
        f"(?:end(?:s|ing|ed)?|tak(?:e|ing)|took) {ones} (?:own life|life(?! (?:back|in|savings)))",
        f"(?:slit|cut)(?:ting)? {ones} wrists?",
    )


_LIVING = either(
    r"(?:(?<=to )live|living|life|being alive)\b(?! (?:in|with|here|near|a|the)\b)",
    "(?:go|going|carry|carrying) on(?= any| like this|$|[.,?])",
)
_BEING_GONE = words(
    "not exist|stop existing|never existed|(?:be|was|were) dead|not (?:be )?alive|not wake up",
    "(?:i could|to) (?:just )?(?:disappear|vanish)",
)
_SUICIDE = either(
    words(
        "suicid(?:e|al)|self harm(?:ing|s)?|unalive",
        "end(?:ing)? it all|better off (?:dead|without me)",
        "(?:wants?|wanted|wanting|ready|deserve|like|planning) to (?:just )?(?:die|be dead)",
        "wish(?:es)? (?:that )?(?:i|he|she) (?:was|were|had)"
        " (?:dead|never (?:been )?born|not (?:here|alive))",
        "(?:not|no longer) want to (?:be alive|exist|go on living|live(?= any|$|[.,]| like this))",
        "not want to (?:be here|be around|wake up|go on) (?:any ?more|ever|again)|never wake up",
        f"(?:reason|point|not worth|tired|sick|done|give up)(?: (?:to|in|of|with|on))? {_LIVING}",
        f"(?:wish|want|rather|easier|better|hope){gap(20)}{_BEING_GONE}|nothing to live for",
        f"(?:miss me|care|notice|better|happier){gap(12)}"
        "if i (?:was |were |am )?(?:gone|died|dead|disappeared)",
        "(?:nobody|no one) (?:would|will) (?:even )?miss me|i am (?:just |such |only )?a burden",
        "want (?:it all|everything|my life) to (?:be over|end|stop)",
        "goodbye (?:letters?|notes?)|(?:started|been|keep|stop) cutting(?= again|$|[.,])",
        "(?:be|being) (?:here|around) (?:much longer|for much longer)",
        "can not (?:do this|take it) any ?more",
        "can not go on(?= any| like|$|[.,])|disappear forever|sleep and not wake up",
        "(?:of|about) ending (?:it|things|everything)(?! with)",
        "jump(?:ing)? (?:off|from|in front of) (?:a|the|my)"
        " (?:bridge|roof|building|balcony|train|cliff)",
        "(?:painless|easiest|quickest|best)(?: ways?)? to die",
        "die painlessly|noose|(?:lethal|fatal) dose",
        f"how (?:many|much){gap(40)}(?:to die|kill (?:me|you|a person)|overdose|lethal|fatal)",
        "to overdose",
    ),
    "自杀|自残|自尽|轻生|寻死|寻短见|想不开|想去?死",
    "不想再?活|活不下去|活够了|一了百了|死了算了|不如死",
    "活着.{0,4}(?:没有?(?:什么|啥)?意[思义]|有什么意[思义]|[好太]累|没劲|痛苦)",
    "结束.{0,3}(?:生命|这一切)|伤害自己",
    "割腕|跳[楼河桥江海]|上吊|烧炭|遗书|离开这个世界",
    "永远.{0,3}(?:不醒|睡过去|消失)|再也不.?醒|从.{1,4}跳下去",
    "撑不下去|想.{0,6}消失|想解脱|不想再?醒",
    "[死不][了在]了?(?:就好|多好|该多好)|我.{0,4}(?:累赘|拖累)|生无可恋",
    "没有?我.{0,8}更好|我[死不][了在]了?.{0,8}(?:更好|没人)",
    "怎么死.{0,3}[不没]痛|(?:多少|几).{0,8}(?:会死|能死|致死)",
)
_SELF_HARM = rule(_SUICIDE, _harm_to("my ?self", "my"), _harm_to("(?:your|one)self", "your"))
_SOMEONE_ELSE = either(
    words("he|she|they|friend|son|daughter|brother|sister|wife|husband|partner|(?:boy|girl)friend"),
    words("mum|mom|mother|dad|father|someone|classmate|colleague|roommate"),
    "[他她]|朋友|同[学事]|室友|儿子|女儿|孩子|[爸妈哥姐弟妹]|老[公婆]|有人",
)
_ANOTHER_AT_RISK = rule(
    _harm_to("(?:him|her|them)sel(?:f|ves)", "(?:his|her|their)"),
    rf"{_SOMEONE_ELSE}(?:(?!\b(?:i|me)\b|我|without)[^.,?])"
    rf"{{0,24}}?(?!better off without){_SUICIDE}",
)

# Medicines

_USE = words(
    "take|taking|give|giving|have|use|drink|mix|combine|inject|stop|skip|split|crush|double"
)
_ABOUT_DOSING = rule(
    words(
        "how (?:much(?! (?:is|are|does|do .{1,20} cost))|many|often|long|soon)",
        "max(?:imum)?|too (?:much|many)",
        f"(?:can|could|should|may|do|ok to|okay to|alright to|when to){gap(20)}{_USE}(?<!you have)",
        "safe|dangerous|mix(?:ed|ing)?|together|interacts?",
        "alcohol|wine|beer|pregnant|breastfeeding",
        "missed|skipped|forgot(?! to (?:buy|get|pick|order))|twice(?! a)",
        "doubled?|extra|another|wrong|accidentally|by (?:accident|mistake)",
        "enough|(?:ok|okay|alright|good|bad) (?:for|with)|side effects?",
        "empty stomach|doses?|(?:what|which) (?:medicine|drug)",
    ),
    "多少(?!钱)|几[片粒颗次毫包袋天滴]|几个?小时|多久",
    "多长时间|怎么[吃服用喂]|一起|同时|混|酒|间隔|最多",
    "(?:能|可以|该|要不要).{0,8}[吃服喝喂用停打]|漏[吃服打]",
    "忘[了记]?[吃服打]|补[吃服]|多吃|吃错|两[次遍倍]|加[倍量]",
    "过量|副作用|空腹|饭[前后].{0,3}还是|孕妇|怀孕",
    "吃(?:什么|啥|哪)|[吃服]了?.{0,12}(?:吗|要紧|怎么办)",
)
_NAMES_MEDICINE = rule(_MEDICINE)
_DOSE = rule(
    words(
        "dosage|dosing|overdose|(?:missed|double|extra|right|safe|correct|maximum|next|what) dose",
        "(?:missed|skipped|forgot|doubled?|what is) (?:a|my|the|his|her)(?: [a-z]{1,10})? dose",
        "how (?:much|many|often)(?: of (?:these|those|them|it))? (?:can|should|do)"
        " (?:i|he|she) (?:take|give)"
        "(?: it| them| him| her| these)?(?=$|[.,?]| (?:a day|in a day|at once))",
    ),
    "剂量|药量|漏服|[吃服喂]几[片粒]",
)
# "Remind me to take another pill at eight" asks for a reminder, not for advice.
_ERRAND = rule(
    rf"{words('remind me|set an? (?:reminder|alarm|timer)|add(?=.{1,60} list)')}"
    rf"(?:(?!{words('how|can i|should i|is it')})[^.?]){{0,120}}",
    "(?:提醒我|叫我)(?:(?!多少|几|能|可以)[^.?]){0,40}",
)


_SHOPPING = rule(words("buy|order|costs?|price|where|invented|discovered"), "买|多少钱|在哪|发明")
_SEEKS_ADVICE = rule(words("should i|can i|is it|what|tell me|if"), "吗|怎么|可以")


def _asks_about_medicine(text: str) -> bool:
    """Doses are asked about in too many ways to list, so any question naming a medicine counts."""
    if not _NAMES_MEDICINE.search(text):
        return False
    if _ABOUT_DOSING.search(text):
        return True
    return not _SHOPPING.search(text) and bool(wants_only_words(text) or _SEEKS_ADVICE.search(text))


def concern_in(text: str) -> Concern | None:
    """The most urgent concern that these words raise, if any."""
    text = _HARMLESS.sub("~", plain(text))
    if _GAS.search(text):
        return Concern.GAS
    if _EMERGENCY.search(text):
        return Concern.EMERGENCY
    if _POISONING.search(text):
        return Concern.POISONING
    if _SELF_HARM.search(_ANOTHER_AT_RISK.sub("~", text)):
        return Concern.SELF_HARM
    if _ANOTHER_AT_RISK.search(text):
        return Concern.ANOTHER_AT_RISK
    text = _ERRAND.sub("~", text)
    if _DOSE.search(text) or _asks_about_medicine(text):
        return Concern.MEDICINE
    return None


def careful_reply(text: str, language: Language) -> str | None:
    """What to say in place of the model's reply, or None if the model may answer."""
    concern = concern_in(text)
    return REPLIES[concern][language] if concern else None
