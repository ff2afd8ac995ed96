// Opens the page that the address names: #/facts?q=tea is pages/facts.js.
// A page's default export gets {main, signal, parts, query} and returns its content.

import { get, sleep } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { PAGES, show } from "./lib/shell.js";
import { card, note } from "./lib/ui.js";
import { t } from "./lib/words.js";

const RETRY_MS = 1500;

let leaving = new AbortController();
let state = null;

const load = (name) => import(`./pages/${name}.js`);

function pageFor(asked) {
  if (asked === "claim") return "sign-in";
  return Object.hasOwn(PAGES, asked) || asked === "setup" ? asked : "talk";
}

async function open() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  const [path, query] = location.hash.slice(2).split("?");
  const [asked, ...parts] = path.split("/");
  const main = h("main", { tabindex: -1 });
  let [name, mayMend] = [asked, false];
  try {
    const asking = state?.is_signed_in ? state : get("/auth/state");
    const usual = load((name = pageFor(asked))); // meanwhile, since most visits are signed in
    state = await asking;
    const page = await (state.is_signed_in ? usual : load((name = "sign-in")));
    fill(main, await page.default({ main, signal, parts, query: new URLSearchParams(query), state }));
    main.dataset.page = name;
  } catch (error) {
    mayMend = error.status === 503 || error.status === 0;
    fill(main, error.status === 503 ? starting() : note(error.message, "bad"));
  }
  if (signal.aborted) return;
  show(name, main, Boolean(state?.is_signed_in));
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  if (mayMend) await sleep(RETRY_MS);
  if (mayMend && !signal.aborted) open();
}

function starting() {
  return card(
    t("Roro is getting ready", "若若正在准备"),
    h("progress"),
    h("p.muted", t("This page opens by itself once the models are loaded. ", "模型加载好以后，这一页会自动打开。"),
      h("a", { href: "#/models" }, t("See how far they are", "查看进度"))),
  );
}

addEventListener("hashchange", open);
addEventListener("signed-out", () => state?.is_signed_in && location.reload());
addEventListener("signed-in", open);
open();
