// A seat's page: one websocket, and a stand-in for the widget model, so that the widgets' own scripts run unchanged.
// page.py puts MODULES, PLOTLY_HASH and MOST_BYTES above this.

const SILENCE = 35_000; // the table sends a heartbeat more than twice in this time
const NOT_A_CALL = 4400, TOO_FAST = 4429;
const FINAL = {
  4401: "This link does not fit any seat. It may be cut short, or revoked. Ask the Storyteller for a new one.",
  4409: "This seat is open in too many other places. Reload the page to play here.",
};
const notice = document.querySelector(".emc-seat-notice"), chartBox = document.querySelector(".emc-fill");
const say = (text) => Object.assign(notice, { textContent: text, hidden: !text });
const reviveLateWidgets = () => {}; // chart.js calls it

class Model {
  listeners = {};
  constructor(values, send) {
    Object.assign(this, { values, send });
  }
  get(key) {
    return this.values[key];
  }
  on(event, listener) {
    (this.listeners[event] ??= []).push(listener);
  }
  set(key, value) {
    this.values[key] = value;
    this.listeners[`change:${key}`]?.forEach((listener) => listener());
  }
}

let socket, retry, chart, stamp = "", heard = 0, wait = 500, wasUrgent = false;
const models = {};
const unanswered = new Map(); // by id; they are sent again on reconnecting, and the table takes each only once

function served(panel, id) {
  unanswered.delete(id);
  models[panel].set("served", id);
}

function send(panel, { id, call }) {
  const text = JSON.stringify({ id, panel, stamp, call });
  if (new Blob([text]).size > MOST_BYTES) {
    say("That is too long to send.");
    return served(panel, id);
  }
  unanswered.set(id, { panel, text });
  if (socket.readyState === WebSocket.OPEN) socket.send(text);
}

function loadPlotly() {
  const script = Object.assign(document.createElement("script"), { src: "plotly.js", integrity: PLOTLY_HASH });
  exaltedPlotly.promised = true;
  script.onload = () => Object.assign(exaltedPlotly, { arrived: true }).resolve(Plotly);
  document.head.append(script);
}

function showFigure(json) {
  chartBox.hidden = !json;
  if (chart) chart.set("json", json);
  else if (json) {
    chart = new Model({ json, _dom_classes: ["emc-fill"] }, loadPlotly);
    MODULES.chart.render({ model: chart, el: chartBox });
  }
}

// A phone may be in a pocket, or showing another tab.
function announce() {
  const { urgent, title } = document.querySelector(".emc-seat-status > *")?.dataset ?? {};
  document.title = `${urgent ? "● Your turn · " : ""}${title ?? "Exalted"}`;
  if (urgent && !wasUrgent) {
    scrollTo({ top: 0, behavior: "smooth" });
    if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(150);
  }
  wasUrgent = Boolean(urgent);
}

// A stunt takes a while to write, and a phone may reload the page meanwhile.
const draftKey = (box) => `${location.pathname} ${box.getAttribute("aria-label")}`;
document.addEventListener("input", ({ target }) => target.name === "words" && sessionStorage.setItem(draftKey(target), target.value));
document.addEventListener("reset", ({ target }) => target.words && sessionStorage.removeItem(draftKey(target.words)));

// Ready also asks for any stunt that is written but not sent, or the tick would go by without it.
document.addEventListener("click", ({ target }) => {
  if (!target.matches(".emc-seat-status .emc-primary")) return;
  for (const box of document.getElementsByName("words")) if (box.value.trim()) box.form.requestSubmit();
}, true);

// If the tick goes by first, he is told so until he next taps anything.
let unsent = "";
document.addEventListener("click", () => unsent && say((unsent = "")));

function restoreDrafts() {
  for (const box of document.getElementsByName("words")) box.value ||= sessionStorage.getItem(draftKey(box)) ?? "";
}

function receive({ data }) {
  const message = JSON.parse(data);
  [heard, wait, stamp] = [Date.now(), 500, message.stamp ?? stamp];
  const drafts = [...document.getElementsByName("words")].filter((box) => box.value.trim());
  for (const [name, parts] of Object.entries(message.panels ?? {})) {
    const had = new Map(models[name].get("parts"));
    models[name].set("parts", parts.map(([key, html]) => [key, html ?? had.get(key)]));
  }
  if ("figure" in message) showFigure(message.figure);
  if (message.served) served(...message.served);
  if (drafts.some((box) => !box.isConnected)) unsent = "A stunt that you wrote was not sent. Its words will be in its box when that comes back. Tap to dismiss.";
  say(unsent);
  announce();
  restoreDrafts();
}

function closed({ code }) {
  if (FINAL[code]) {
    heard = Infinity;
    Object.values(models).forEach((model) => model.set("parts", []));
    showFigure("");
    return say(FINAL[code]);
  }
  if (code === TOO_FAST || code === NOT_A_CALL) unanswered.forEach(({ panel }, id) => served(panel, id));
  say(code === TOO_FAST ? "That was too much at once. Reconnecting…" : "The table is not answering. This page will catch up when it does.");
  wait = Math.min(2 * wait, 5000);
  retry = setTimeout(connect, wait);
}

function connect() {
  clearTimeout(retry);
  if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
  heard = Date.now();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}/socket`);
  socket.onopen = () => {
    socket.send(location.hash.slice(1));
    unanswered.forEach(({ text }) => socket.send(text));
  };
  Object.assign(socket, { onmessage: receive, onclose: closed });
}

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => Object.assign(document.body.dataset, { jpThemeLight: !dark.matches, jpThemeName: dark.matches });
dark.onchange();
for (const el of document.querySelectorAll("[data-panel]")) {
  const name = el.classList[0];
  models[name] = new Model({ parts: [], served: "" }, (message) => send(name, message));
  MODULES[el.dataset.panel]().render({ model: models[name], el });
}
// A phone that has slept may hold a dead socket without knowing.
const checkPulse = () => Date.now() - heard > SILENCE && connect();
setInterval(checkPulse, 3000);
document.addEventListener("visibilitychange", checkPulse);
addEventListener("hashchange", () => location.reload());
connect();
