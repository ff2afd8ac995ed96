"""The short keys of Home Assistant's discovery, for the keys that Roro reads."""

from typing import Any

from roro_box.home.mqtt.values import as_topic

_STEMS = {
    "bri": "brightness",
    "clr_temp": "color_temp",
    "rgb": "rgb",
    "hs": "hs",
    "xy": "xy",
    "pct": "percentage",
    "mode": "mode",
    "temp": "temperature",
    "pow": "power",
}
_ENDINGS = {
    "cmd_t": "command_topic",
    "cmd_tpl": "command_template",
    "stat_t": "state_topic",
    "stat_tpl": "state_template",
    "val_tpl": "value_template",
}
_WORDS = {
    **{word: word for word in ("on", "off", "open", "stop", "lock", "locked", "unlocked")},
    **{word: word for word in ("opening", "closing", "stopped", "locking", "unlocking")},
    "cls": "close",
    "clsd": "closed",
    "unlk": "unlock",
    "jam": "jammed",
    "avail": "available",
    "not_avail": "not_available",
}
LONG_KEYS = {
    **_ENDINGS,
    **{f"{s}_{e}": f"{_STEMS[s]}_{_ENDINGS[e]}" for s in _STEMS for e in _ENDINGS},
    **{f"pl_{short}": f"payload_{long}" for short, long in _WORDS.items()},
    **{f"stat_{short}": f"state_{long}" for short, long in _WORDS.items()},
    "avty": "availability",
    "avty_mode": "availability_mode",
    "avty_t": "availability_topic",
    "avty_tpl": "availability_template",
    "b_tpl": "blue_template",
    "bri_scl": "brightness_scale",
    "bri_tpl": "brightness_template",
    "cdevs": "child_devices",
    "clr_temp_k": "color_temp_kelvin",
    "clr_temp_tpl": "color_temp_template",
    "cmd_off_tpl": "command_off_template",
    "cmd_on_tpl": "command_on_template",
    "cmps": "components",
    "cns": "connections",
    "curr_temp_t": "current_temperature_topic",
    "curr_temp_tpl": "current_temperature_template",
    "dev": "device",
    "dev_cla": "device_class",
    "en": "enabled_by_default",
    "ent_cat": "entity_category",
    "exp_aft": "expire_after",
    "g_tpl": "green_template",
    "ids": "identifiers",
    "max_k": "max_kelvin",
    "max_mirs": "max_mireds",
    "migr_discvry": "migrate_discovery",
    "min_k": "min_kelvin",
    "min_mirs": "min_mireds",
    "o": "origin",
    "off_dly": "off_delay",
    "on_cmd_type": "on_command_type",
    "opt": "optimistic",
    "p": "platform",
    "pos": "reports_position",
    "pos_clsd": "position_closed",
    "pos_open": "position_open",
    "pos_t": "position_topic",
    "pos_tpl": "position_template",
    "r_tpl": "red_template",
    "ret": "retain",
    "sa": "suggested_area",
    "set_pos_t": "set_position_topic",
    "set_pos_tpl": "set_position_template",
    "spd_rng_max": "speed_range_max",
    "spd_rng_min": "speed_range_min",
    "stat_val_tpl": "state_value_template",
    "sup_clrm": "supported_color_modes",
    "t": "topic",
    "temp_unit": "temperature_unit",
    "uniq_id": "unique_id",
    "unit_of_meas": "unit_of_measurement",
}


def spelt_out(config: dict[str, Any]) -> dict[str, Any]:
    """With long keys, and with `~` filled in. A bundle's components are left as they are."""
    base = config.get("~")
    if base is not None:
        base = as_topic(base, "~")

    def expanded(values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        long: dict[str, Any] = {LONG_KEYS.get(key) or key: each for key, each in values.items()}
        for key, value in long.items():
            if key.endswith("topic") and isinstance(value, str) and base:
                if value.startswith("~"):
                    long[key] = base + value[1:]
                elif value.endswith("~"):
                    long[key] = value[:-1] + base
        return long

    whole: dict[str, Any] = expanded(config)
    for key in whole.keys() & {"device", "origin", "availability"}:
        inner = whole[key]
        whole[key] = list(map(expanded, inner)) if isinstance(inner, list) else expanded(inner)
    return whole
