"""The words of a house in both languages, so that 台灯 finds "Desk lamp" and "kitchen" 厨房."""

import re
from dataclasses import dataclass

from roro_box.language import HAN

# Each entry is a meaning, in English, and then other ways to say it.
_ROOMS = """
    kitchen 厨房; livingroom living_room lounge sitting_room 客厅 起居室
    bedroom bed_room 卧室 睡房; master_bedroom main_bedroom 主卧 主卧室; second_bedroom 次卧
    guestroom guest_room 客房 客卧; bathroom bath_room restroom washroom 浴室 卫生间 洗手间
    toilet 厕所; office study 办公室 书房; diningroom dining_room 餐厅 饭厅
    hallway hall corridor 走廊 过道; lobby 大厅; garage 车库; entrance entryway 玄关 入口 门厅
    balcony 阳台; garden yard 花园 院子; porch 门廊; patio 露台; nursery 婴儿房
    kidsroom kids_room children's_room 儿童房; basement cellar 地下室; attic loft 阁楼
    laundry laundry_room 洗衣房; stairs staircase 楼梯; pantry 储藏室; shed
"""
_THINGS = """
    light lighting 灯 灯光 电灯; lamp; desk_lamp table_lamp 台灯; floor_lamp 落地灯; bulb 灯泡
    ceiling_light overhead_light 吸顶灯 顶灯; pendant chandelier 吊灯
    bedside_lamp bedside_light 床头灯; night_light nightlight 夜灯 小夜灯
    light_strip led_strip 灯带; spotlight 射灯; downlight 筒灯; fan 风扇 电扇 电风扇
    ceiling_fan 吊扇; exhaust_fan extractor_fan 排气扇 排风扇; switch 开关
    plug socket outlet 插座 插头; curtain drape 窗帘; blind 百叶窗 百叶帘 卷帘; shutter
    shade 遮阳帘; window 窗 窗户; skylight 天窗; door 门; gate 院门 铁门; main_door 大门; lock 锁
    valve 阀门 阀; airconditioner air_conditioner air_conditioning aircon air_con ac a_c 空调 冷气
    thermostat 温控器 恒温器; heater heating radiator 暖气 取暖器 加热器
    water_heater boiler 热水器; kettle 水壶 烧水壶 热水壶 电水壶; fridge refrigerator 冰箱
    freezer 冰柜; oven 烤箱; microwave 微波炉; tv television telly t_v 电视 电视机
    humidifier 加湿器; dehumidifier 除湿机; pump 水泵; purifier air_purifier 净化器 空气净化器
    washer washing_machine 洗衣机; dryer 烘干机; dishwasher 洗碗机
    coffee_machine coffee_maker 咖啡机; rice_cooker 电饭煲; computer pc 电脑; printer 打印机
    router 路由器; range_hood cooker_hood 抽油烟机 油烟机; phone 手机; charger 充电器
    sprinkler; toaster; stove; blanket 电热毯; vacuum 扫地机 吸尘器; radio 收音机; speaker 音箱
"""
_OTHERS = """
    temperature temp 温度; humidity 湿度; battery 电量 电池; power 功率; sensor 传感器
    motion 运动 人体; left 左 左侧 左边; right 右 右侧 右边; front 前; back rear 后; side 侧
    main 主; top; bottom; wall 墙; outdoor outside 室外 户外; indoor inside 室内; big large 大
    small little 小; north 北; south 南; east 东; west 西; upstairs 楼上; downstairs 楼下; bed 床
    desk 书桌; table 桌; sofa couch 沙发; first_floor 1st_floor 一楼 一层 1楼
    second_floor 2nd_floor 二楼 二层 2楼; red 红; green 绿; blue 蓝
    third_floor 3rd_floor 三楼 三层 3楼; movie film cinema 电影 观影; mode 模式; night 夜间; day
    shopping grocery groceries 购物; todo to_do 待办; list 清单 列表
"""
_NUMBERS = """
    1 one 一 一号 1号; 2 two 二 二号 2号; 3 three 三 三号 3号; 4 four 四 四号 4号
    5 five 五 五号 5号; 6 six 六 六号 6号; 7 seven 七 七号 7号; 8 eight 八 八号 8号
    9 nine 九 九号 9号; 10 ten 十 十号
"""
# They carry a command's meaning, so none is ever taken for a misheard part of a name.
_GRAMMAR = """
    on; off; out; up; down; open; close; closed; shut; unlock; locked; unlocked; turn; set; make
    not; no; don't; never; is; are; was; the; a; my; our; your; all; any; in; of; to; at; and; it
    timer; what; how; percent; brightness; 开; 关; 把; 将; 的; 别; 不; 没; 了; 吗; 是; 在; 和
    打开; 关闭; 关掉
"""


def _entries(*tables: str) -> list[list[str]]:
    return [entry.split() for entry in re.split(r"[;\n]", "\n".join(tables)) if entry.strip()]


_MEANINGS = {
    word.replace("_", " "): tuple(entry[0].split("_"))
    for entry in _entries(_ROOMS, _THINGS, _OTHERS, _NUMBERS, _GRAMMAR)
    for word in entry
}
ROOM_WORDS = {_MEANINGS[entry[0].replace("_", " ")] for entry in _entries(_ROOMS)}
THING_WORDS = {entry[0].split("_")[-1] for entry in _entries(_THINGS)}
GRAMMAR_WORDS = {entry[0] for entry in _entries(_GRAMMAR)}
KNOWN_WORDS = {word for meaning in _MEANINGS.values() for word in meaning}

_PIECE = re.compile(rf"[{HAN}]|\d+|[^\W\d_{HAN}]+(?:'[a-z]+)?")
_LONGEST_ENTRY_PIECES = 5
_BY_PIECES = {tuple(_PIECE.findall(words)): meaning for words, meaning in _MEANINGS.items()}


@dataclass(frozen=True)
class Word:
    meaning: tuple[str, ...]
    start: int
    end: int


def pieces_of(text: str) -> list[re.Match[str]]:
    """Words, numbers and Chinese characters, in lower case."""
    return list(_PIECE.finditer(text.lower().replace("’", "'")))


def words_of(text: str) -> list[Word]:
    pieces, words, first = pieces_of(text), [], 0
    spelt = [piece[0] for piece in pieces]
    while first < len(pieces):
        for last in range(min(first + _LONGEST_ENTRY_PIECES, len(pieces)) - 1, first - 1, -1):
            before = spelt[first:last]
            meaning = _BY_PIECES.get((*before, spelt[last])) or _BY_PIECES.get(
                (*before, _singular(spelt[last]))
            )
            if meaning:
                break
        words.append(
            Word(meaning or (_singular(spelt[first]),), pieces[first].start(), pieces[last].end())
        )
        first = last + 1
    return words


def meaning_of(text: str) -> tuple[str, ...]:
    """The same for every way to say a name."""
    return tuple(part for word in words_of(text) for part in word.meaning if part != "的")


def _singular(word: str) -> str:
    return re.sub(r"'s$|(?<=ch|sh)es$|(?<=..[^s])s$", "", word) if word.endswith("s") else word
