// Says when the kernel has gone, and what to do. The kernel is asked only when the user does something, because
// Binder ends idle kernels on purpose, and any message would keep this one alive.

const PATIENCE = 5_000;
const CHECK_EVERY = 15_000;
// Only Voilà gives kernelId. VS Code gives neither.
const { baseUrl, kernelId } = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");

// "server" or "kernel" if that is known to have gone, and otherwise null.
async function whatHasGone() {
  if (!baseUrl) return null;
  const path = kernelId ? `api/kernels/${kernelId}` : "api";
  const response = await fetch(`${baseUrl}${path}?no_track_activity=1`, { cache: "no-store" }).catch(() => null);
  if (!response || response.redirected) return "server"; // Binder redirects the address of a server that has ended
  if (response.ok) return null;
  return response.status === 404 ? "kernel" : "server";
}

// The notice's text, and perhaps a link to follow it.
function advice(trouble, binder) {
  const autosaved = document.querySelector("[data-kept]");
  if (trouble === "server" && binder) {
    const page = location.pathname.slice(baseUrl.length) + location.hash;
    const href = `${binder}?urlpath=${encodeURIComponent(page)}`;
    return [
      "The server is not answering. If you are online, Binder has ended this session, and reloading will not help. ",
      autosaved ? "A new session may offer your autosave, but Binder does not always allow it. " : "",
      Object.assign(document.createElement("a"), { href, target: "_blank", textContent: "Start a new session" }),
    ];
  }
  const restart = kernelId ? "reload the page" : "run the notebook's cells again";
  const text = {
    server: `The server is not answering. Check your connection, or start the program again, and then ${restart}.`,
    kernel: `This page has stopped, perhaps from being left idle. To carry on, ${restart}.`,
    silence: `Python is busy, or has stopped. If this stays, ${restart}.`,
  }[trouble];
  return [text, autosaved ? " Your autosave will be offered." : ""];
}

function render({ model, el }) {
  reviveLateWidgets(model.widget_manager);
  el.classList.add("emc-connection");
  const notice = el.appendChild(document.createElement("p"));
  Object.assign(notice, { className: "emc-note emc-warn", hidden: true }).setAttribute("role", "alert");
  let timer = null, silent = false, shown = null;

  // Of widgets inside one another, only the outermost speaks.
  const outermost = () => el.closest(".emc") && !el.closest(".emc").parentElement?.closest(".emc");
  const show = (trouble) => {
    if (trouble === shown) return;
    shown = trouble;
    notice.hidden = !trouble;
    // An open dialog would cover it, and only the kernel can close that.
    ((trouble && el.closest(".emc").querySelector("dialog[open]")) || el).append(notice);
    notice.replaceChildren(...(trouble ? advice(trouble, model.get("binder")) : []));
  };
  const check = async () => {
    if (outermost() && !document.hidden) show((await whatHasGone()) ?? (silent ? "silence" : null));
  };
  const ping = (event) => {
    if (timer || !el.closest(".emc")?.contains(event.target) || !outermost()) return;
    timer = setTimeout(() => {
      timer = null;
      silent = true;
      show(shown ?? "silence");
      check();
    }, PATIENCE);
    // It goes after the click's own message, so that a click which stops Python is noticed too.
    setTimeout(() => {
      try {
        model.send({});
      } catch {
        // The connection is closed, and the timer will say so.
      }
    });
  };
  model.on("msg:custom", () => {
    clearTimeout(timer);
    timer = null;
    silent = false;
    show(null);
  });

  const removed = new AbortController(), options = { capture: true, signal: removed.signal };
  for (const kind of ["click", "keydown"]) document.addEventListener(kind, ping, options);
  document.addEventListener("visibilitychange", check, options);
  const checking = setInterval(() => {
    if (shown === "kernel" && !model.get("binder")) return; // only on Binder does the server go next
    if (kernelId || shown) check();
  }, CHECK_EVERY);
  return () => (removed.abort(), clearInterval(checking), clearTimeout(timer));
}

export default { render };
