"""Joins the page's modules into one script, since the box has no Node to run a bundler.

A browser caches nothing from a site whose certificate it warned about, so a phone would otherwise
fetch some 25 files, in four waves, at every visit. Each module still runs only when first imported.
"""

import json
import re
from collections.abc import Mapping

_IMPORT = re.compile(r'^import \{([^}]*)\} from (".+");$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.MULTILINE)
_DEFAULT = re.compile(r"^export default ", re.MULTILINE)
_OTHER_FORM = re.compile(r"^(?:import|export) .*", re.MULTILINE)
_LOADER = """const root = new URL(".", import.meta.url).href;
const loaded = {};
const load = (url) => (loaded[url] ??=
  modules[url.href.slice(root.length)]((path) => load(new URL(path, url)), { url }));
"""


def bundle(modules: Mapping[str, str], entry: str) -> str:
    """For the folder that the modules' names start from. No module may import itself in a cycle."""
    table = "".join(
        f"{json.dumps(name)}: {_as_function(name, modules[name])},\n" for name in modules
    )
    return f"const modules = {{\n{table}}};\n{_LOADER}load(new URL({json.dumps(entry)}, root));\n"


def _as_function(name: str, source: str) -> str:
    exported = _EXPORT.findall(source)
    source = _IMPORT.sub(
        lambda m: f"const {{{m[1].replace(' as ', ': ')}}} = $need({m[2]});", source
    )
    source, has_default = _DEFAULT.subn("const $default = ", _EXPORT.sub("", source))
    if other := _OTHER_FORM.search(source):
        raise ValueError(f"{name} has a form of import or export that is not joined: {other[0]}")
    source = source.replace("import.meta", "$meta").replace("import(", "(async (p) => $need(p))(")
    returned = ", ".join([*exported, *["default: $default"] * has_default])
    return f"($need, $meta) => {{\n{source}\nreturn {{ {returned} }};\n}}"
