// The frame around every page: where one can go, the language, the theme and the box's warnings.

import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { icon, logo } from "./icons.js";
import { button, iconButton, note } from "./ui.js";
import { language, t, useLanguage } from "./words.js";

const GROUPS = [
  [t("Talk", "聊天"), "talk", { talk: [t("Talk", "聊天"), "talk"] }],
  [t("Home", "家"), "home", {
    now: [t("Now", "此刻"), "pulse"],
    devices: [t("Devices", "设备"), "lamp"],
    timers: [t("Timers", "提醒"), "timer"],
    satellites: [t("Satellites", "卫星"), "waves"],
    phone: [t("Phone", "电话"), "phone"],
  }],
  [t("Memory", "记忆"), "bookmark", {
    facts: [t("Facts", "事实"), "bookmark"],
    conversations: [t("History", "对话"), "lines"],
    bond: [t("Mood", "心情"), "heart"],
    characters: [t("Characters", "角色"), "face"],
    people: [t("People", "家人"), "person"],
  }],
  [t("Box", "盒子"), "box", {
    settings: [t("Settings", "设置"), "sliders"],
    models: [t("Models", "模型"), "box"],
    backups: [t("Backups", "备份"), "archive"],
    access: [t("Access", "访问"), "lock"],
  }],
];

export const PAGES = Object.assign({}, ...GROUPS.map(([, , pages]) => pages));

const pages = h("nav.pages", { "aria-label": t("Pages", "页面") });
const groups = h("nav.groups", { "aria-label": t("Sections", "分区") });
const warnings = h(".warnings");
const body = h(".body", warnings, h("main"));
const signOut = iconButton("leave", t("Sign out", "退出登录"), async () => {
  await post("/auth/sign-out");
  location.reload();
});
const shell = h(
  ".shell.bare",
  button(t("Skip to the page", "跳到正文"), () => body.lastChild.focus(), "skip"),
  h(
    "header.top",
    h(".brand", logo(), "Roro Box"),
    pages,
    h(
      ".tools",
      button(t("中文", "English"), () => useLanguage(t("zh", "en")), "quiet"),
      iconButton("contrast", t("Light or dark", "浅色或深色"), switchTheme),
      signOut,
    ),
  ),
  body,
  groups,
);

function switchTheme() {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (localStorage.theme || usual) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = localStorage.theme = other === usual ? "" : other;
}

function link(name, label, iconName, isCurrent) {
  return h("a", { href: `#/${name}`, "aria-current": isCurrent && "page" }, icon(iconName), label);
}

/** Puts a page in the frame. One that is not in the menu is shown without it. */
export function show(name, main, isSignedIn) {
  fill(pages, GROUPS.map(([title, , members]) =>
    h(
      `section.${name in members ? "current" : ""}.${"talk" in members ? "alone" : ""}`,
      h("h2", title),
      Object.entries(members).map(([page, looks]) => link(page, ...looks, page === name)),
    ),
  ));
  fill(groups, GROUPS.map(([title, iconName, members]) => link(Object.keys(members)[0], title, iconName, name in members)));
  shell.classList.toggle("bare", !(name in PAGES));
  signOut.hidden = !isSignedIn;
  document.title = name in PAGES ? `${PAGES[name][0]} · Roro Box` : "Roro Box";
  body.lastChild.replaceWith(main);
  if (!shell.isConnected) document.body.prepend(shell); // drawing it empty would only delay the page
  body.scrollTop = 0;
  pages.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (name in PAGES) showWarnings();
  else fill(warnings);
}

async function showWarnings() {
  const status = await get("/api/admin/status").catch(() => ({ warnings: {} }));
  fill(warnings, Object.values(status.warnings).map((warning) => note(warning[language], "warn")));
}

document.documentElement.lang = t("en", "zh-Hans");
document.documentElement.dataset.theme = localStorage.theme ?? "";
