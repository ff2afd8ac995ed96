// Backups: how safe the data is, and the way back to an earlier day.

import { get, head, post, remove, restart, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inPlainWords } from "../lib/refusals.js";
import { badge, button, card, dialog, field, heading, iconButton, input, list, live, note, passwordField, titled, toast } from "../lib/ui.js";
import { ago, bytes, moment, t } from "../lib/words.js";

const PATH = "/api/admin/backups";

export default async function ({ signal }) {
  const draw = (state, refresh) => [
    state.damage && damage(state.damage),
    standing(state, refresh),
    saved(state, refresh),
  ];
  return [
    heading(t("Backups", "备份"), t(
      "Memories, alarms, pairings, characters and settings, saved every day.",
      "记忆、闹钟、配对、角色和设置，每天自动保存。",
    )),
    await live(() => get(PATH), draw, { signal, everyMs: 30000 }),
    card(
      t("Forgetting", "遗忘"),
      h("p.muted", t(
        "What Roro has forgotten stays forgotten after a restore, but older backup files still hold it.",
        "若若忘掉的事，恢复备份以后也不会回来，但较早的备份文件里仍然存着。",
      )),
      h("p", h("a", { href: "#/facts" }, t("Let facts fade, or reset the memory", "让事实淡去，或清空记忆"))),
    ),
  ];
}

function damage({ at, aside }) {
  const dismiss = async () => {
    await remove(`${PATH}/damage`);
    dispatchEvent(new Event("hashchange")); // the frame shows the warning too
  };
  return card(
    t("The database was damaged", "数据库曾经损坏"),
    h("p", t(
      `It was replaced on ${moment(at)}. Check your alarms and reminders. If this happens again, replace the SD card.`,
      `已于 ${moment(at)} 替换。请检查闹钟和提醒。如果再次发生，请更换存储卡。`,
    )),
    h("p.muted.small", t("Whatever was left of it is kept in ", "损坏的文件保留在 "), h("code", aside)),
    h(".row", button(t("Dismiss the warning", "不再提醒"), dismiss)),
  );
}

function standing({ newest, folder, keep, trouble, is_on_own_disk }, refresh) {
  const backUp = async () => {
    const { is_new } = await post(PATH);
    toast(is_new ? t("Saved and checked.", "已保存并校验。") : t("Nothing has changed since the last backup.", "上次备份以后没有变化。"));
    if (document.querySelector(".warnings > *")) dispatchEvent(new Event("hashchange"));
    else await refresh();
  };
  const title = trouble ? t("The backups are out of reach", "找不到备份的位置")
    : newest ? t(`Last backup: ${ago(newest.made_at)}`, `上次备份：${ago(newest.made_at)}`)
    : t("No backup yet", "还没有备份");
  return card(
    null,
    h(".row", h("h2", title), newest?.is_stale && badge(t("Too old", "太久了"), "warn")),
    Boolean(trouble) && note(inPlainWords(trouble), "bad"),
    h("p.muted", t(`The newest ${keep} are kept in `, `最近的 ${keep} 份保存在 `), h("code", folder)),
    is_on_own_disk && note(t(
      "That is the box's own disk, so if it fails the backups go with it. Choose a USB stick, or download one now and then.",
      "这是盒子自己的存储卡，卡坏了备份也会一起丢失。建议改存到 U 盘，或者不时下载一份。",
    )),
    h(
      ".row",
      button(t("Back up now", "立即备份"), backUp, "primary", "archive"),
      h("a.button", { href: "#/settings/backup" }, t("Change the place", "更改位置")),
    ),
  );
}

/** A backup holds the settings' secrets, so the box wants a recent sign-in before one leaves or is restored. */
async function withPassword(work) {
  try {
    return await work();
  } catch (error) {
    if (error.status !== 428) throw error;
    const signIn = (typed) => post("/auth/sign-in", typed);
    if (await dialog(t("Your password, once more", "请再输入一次密码"), passwordField(), t("Go on", "继续"), signIn)) return work();
    throw new Error(t("That needs your password.", "这一步需要密码。"));
  }
}

async function save(name) {
  await withPassword(() => head(`${PATH}/${name}`));
  h("a", { href: `${PATH}/${name}`, download: name }).click();
}

function saved({ backups, count, most_bytes }, refresh) {
  const row = ({ name, made_at, bytes: size }) => {
    const download = t(`Download the backup of ${moment(made_at)}`, `下载 ${moment(made_at)} 的备份`);
    const title = t(`Go back to ${moment(made_at)}?`, `恢复到 ${moment(made_at)}？`);
    const send = ({ keep_settings }) => withPassword(() => post(`${PATH}/restore`, { name, keep_settings }));
    return [
      titled(moment(made_at), `${ago(made_at)} · ${bytes(size)}`),
      iconButton("download", download, () => save(name)),
      button(t("Restore", "恢复"), () => restore(title, null, send, refresh), "quiet"),
    ];
  };
  const upload = ({ file, keep_settings }) => {
    if (file.size > most_bytes) throw new Error(t("That file is too large to be a backup.", "这个文件太大，不是备份。"));
    return withPassword(() => post(withQuery(`${PATH}/upload`, { keep_settings }), file));
  };
  const fromFile = () => {
    const file = field(t("Backup file", "备份文件"), input("file", { type: "file", accept: ".zip", required: true }));
    return restore(t("Restore from a file", "从文件恢复"), file, upload, refresh);
  };
  const older = count - backups.length;
  return card(
    t("Saved backups", "已有的备份"),
    list(backups, row, t("Backups will be listed here.", "备份会列在这里。")),
    older > 0 && h("p.muted.small", t(`${older} older ones are in the folder.`, `文件夹里还有 ${older} 份更早的。`)),
    h("p.muted.small", t(
      "A backup holds everything that was said, and the passwords in your settings. Keep it private.",
      "备份里有全部对话，以及设置中的各种密码，请妥善保管。",
    )),
    h(".row", button(t("Restore from a file", "从文件恢复"), fromFile)),
  );
}

async function restore(title, chooser, send, refresh) {
  const waiting = h("progress", { hidden: true, "aria-label": t("Restoring", "正在恢复") });
  let answer;
  const submit = async (values) => {
    waiting.hidden = false;
    await restart(async () => (answer = await send(values))).finally(() => (waiting.hidden = true));
  };
  const children = [
    chooser,
    h("p", t(
      "Roro restarts with the memories, alarms and pairings of that day. The present ones are set aside, and your password stays.",
      "若若会重启，记忆、闹钟和配对都回到那一天。现在的数据会另外留存，你的密码不变。",
    )),
    field(t("Keep the present settings", "保留现在的设置"), input("keep_settings", { type: "checkbox" })),
    waiting,
  ];
  if (!(await dialog(title, children, t("Restore and restart", "恢复并重启"), submit))) return;
  toast(t(`Restored the backup of ${moment(answer.made_at)}.`, `已恢复 ${moment(answer.made_at)} 的备份。`));
  if (answer.note) toast(answer.note, "bad");
  await refresh();
}
