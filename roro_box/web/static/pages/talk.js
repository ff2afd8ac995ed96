// Talking with Roro, by keyboard and by voice. This file joins the parts in talk/ to the box's messages.

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { nameOf } from "../lib/memories.js";
import { inPlainWords } from "../lib/refusals.js";
import { button, iconButton, toast } from "../lib/ui.js";
import { t } from "../lib/words.js";
import { composer } from "./talk/composer.js";
import { Face } from "./talk/face.js";
import { Line, newId } from "./talk/line.js";
import { Player } from "./talk/player.js";
import { followTasks } from "./talk/tasks.js";
import { storedTurns, Thread } from "./talk/thread.js";
import { Voice } from "./talk/voice.js";

const OPENINGS = [
  t("Tell me a story", "给我讲个故事"),
  t("Set a timer for five minutes", "定一个五分钟的计时器"),
  t("What do you know about me?", "关于我你都知道什么？"),
];

export default async function ({ main, signal }) {
  const sessionId = (localStorage.talkSession ??= newId());
  const [stored, { people }, { characters, chosen }] = await Promise.all([storedTurns(sessionId), get("/api/people"), get("/api/admin/characters")]);
  if (signal.aborted) return null;

  /** none, waiting (for the rest of a burst), thinking, or coming. */
  let reply = "none";
  let noticeKind = "";
  let [hasHumanPace, hasBeenDown, wasHeld] = [false, false, false];

  const line = new Line(sessionId, (message) => {
    ON[message.type]?.(message);
    draw();
  });
  const player = new Player(draw);
  const voice = new Voice(line, { onHold: () => player.isPlaying && interrupt(), onChange: draw });
  const face = new Face(t("Roro's face", "若若的表情"), () => ({ voice: player.level, heard: voice.level }));
  const thread = new Thread(sessionId, stored, () => refreshTasks());
  const refreshTasks = followTasks(stored.conversation, thread, signal);

  const ON = {
    joined({ human_pace }) {
      hasHumanPace = human_pace;
      voice.announce();
      refreshTasks();
    },
    down() {
      if (reply !== "none") thread.problem(t("The connection dropped before Roro had answered in full.", "若若还没答完，连接就断了。"));
      [reply, hasBeenDown] = ["none", true];
      player.duck(false);
      thread.caption("");
    },
    received({ id, is_waiting, is_secret }) {
      thread.received(id, is_secret);
      if (is_waiting && reply === "none") reply = "waiting";
    },
    stale: ({ id }) => thread.refused(id, t("the box was out of reach for too long.", "太久没有连上盒子。")),
    error: ({ id, message }) => (id ? thread.refused(id, inPlainWords(message)) : thread.problem(inPlainWords(message))),
    asr_partial: ({ text }) => thread.caption(text),
    asr_final: ({ text }) => thread.heard(text),
    asr_error({ message, is_silence }) {
      thread.caption("");
      if (!is_silence) thread.problem(message);
      else if (wasHeld) toast(t("I didn't hear anything. Speak while you hold the button.", "我没有听到声音。请按住按钮再说话。"));
    },
    notice: ({ kind }) => (noticeKind = kind),
    thinking({ unasked }) {
      reply = "thinking";
      player.stop();
      thread.caption("");
      if (!unasked) noticeKind = "";
      thread.beginReply(noticeKind);
    },
    text_delta({ content, bubble }) {
      if (!isReplying()) return; // it was on its way when the reply was interrupted
      reply = "coming";
      player.cue(thread.clause(content, bubble));
    },
    sentence: ({ emotion }) => player.cue(() => face.feel(emotion)),
    audio: ({ data }) => reply === "coming" && player.play(data),
    duck: ({ is_down }) => player.duck(is_down),
    done() {
      reply = "none";
      refreshTasks();
    },
    interrupted() {
      hush();
      refreshTasks();
    },
    goodbye: () => voice.mute(),
  };

  const isReplying = () => reply === "thinking" || reply === "coming" || player.isPlaying;
  const mayInterrupt = () => isReplying() || noticeKind === "ring"; // it would ring again

  function hush() {
    if (isReplying()) thread.cutShort();
    player.stop();
    if (reply !== "waiting") reply = "none";
  }

  function interrupt() {
    if (!mayInterrupt()) return;
    noticeKind = "";
    line.send({ type: "barge_in" });
    hush();
    if (voice.mode !== "hold") thread.caption("");
    draw();
  }

  function send(message) {
    thread.sending(message, () => send(message));
    line.deliver(message);
    draw();
  }

  function startAfresh() {
    localStorage.talkSession = newId();
    sessionStorage.removeItem("talkUnsent");
    dispatchEvent(new Event("hashchange"));
  }

  function activity() {
    if (!line.isUp) return hasBeenDown ? ["away", t("Reconnecting…", "正在重新连接…")] : ["idle", t("Connecting…", "正在连接…")];
    if (voice.mode && !voice.isOpen) return ["idle", t("Opening the microphone…", "正在打开麦克风…")];
    if (voice.mode === "hold") return ["listening", t("Listening. Let go to send", "我在听，松开发送")];
    if (player.isPlaying || reply === "coming") return ["speaking", player.isOn ? t("Speaking", "正在说话") : t("Replying", "正在回复")];
    if (reply === "thinking") return ["thinking", t("Thinking…", "正在想…")];
    if (reply === "waiting") return ["listening", t("Reading…", "正在看消息…")];
    if (voice.mode) return ["listening", t("Listening", "我在听")];
    return ["idle", t("Here with you", "我在呢")];
  }

  function draw() {
    const [name, words] = activity();
    if (voice.mode) wasHeld = voice.mode === "hold";
    if (status.textContent !== words) fill(status, words);
    if (face.element.dataset.activity !== name) face.show(name);
    if (stop === document.activeElement && !mayInterrupt()) main.focus();
    stop.hidden = !mayInterrupt();
    thread.showThinking(reply === "thinking" || (reply === "coming" && hasHumanPace && !voice.mode));
    main.classList.toggle("talk-empty", thread.isEmpty);
    main.classList.toggle("talk-aloud", voice.mode === "hands_free");
  }

  function drawSound() {
    fill(sound, icon(player.isOn ? "speaker" : "speakerOff")).setAttribute("aria-pressed", player.isOn);
  }

  const status = h("p.muted", { role: "status", "aria-label": t("What Roro is doing", "若若的状态") });
  const stop = button(t("Interrupt", "打断"), interrupt, "talk-stop", "stop");
  const sound = iconButton("speaker", t("Sound", "声音"), () => {
    player.toggle();
    drawSound();
    draw();
  });
  const form = composer({
    people,
    microphone: voice.element,
    dropZone: main,
    onSend: (words) => send({ type: "message", id: newId(), ...words }),
    onTyping: () => hasHumanPace && line.send({ type: "typing" }),
  });

  for (const type of ["click", "keydown", "pointerup"]) addEventListener(type, () => player.wake(), { signal, capture: true });
  addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && interrupt(), { signal });
  signal.addEventListener("abort", () => {
    voice.mute();
    player.close();
  });
  for (const { message } of line.unconfirmed.values()) thread.sending(message, () => send(message));
  line.keepUp(signal);
  main.classList.add("fills", "talk-page");
  drawSound();
  draw();

  return [
    h(
      "header.talk-stage",
      face.element,
      h(".talk-name", h("h1", nameOf(characters.find(({ id }) => id === chosen) ?? characters[0])), status),
      h(".talk-tools", sound, iconButton("plus", t("New conversation", "新对话"), startAfresh)),
    ),
    h(
      ".talk-welcome",
      h("p.muted", t(
        "Type to me, or tap the microphone and just talk. Where it is noisy, hold it down while you speak.",
        "可以打字，也可以点一下麦克风直接聊。周围吵的话，就按住麦克风说话。",
      )),
      h(".row", OPENINGS.map((words) => button(words, () => form.say(words)))),
    ),
    thread.element,
    h(".talk-foot", stop, form),
  ];
}
