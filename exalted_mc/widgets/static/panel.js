// Shows the kernel's HTML, changing only what differs so that focus and open details survive, and reports what users do.

const TYPED = "textarea, input:not([type=checkbox], [type=radio], [type=file])";
const shown = new WeakMap(); // element -> the HTML that it was last made to match

function syncControl(node) {
  if (node.matches("input[type=checkbox], input[type=radio]")) node.checked = node.defaultChecked;
  else if (node.matches("select")) node.selectedIndex = Math.max(0, [...node.options].findIndex((o) => o.defaultSelected));
  else if (!node.dataset.typing && node.type !== "file" && node.value !== node.defaultValue) node.value = node.defaultValue;
  showReading(node);
}

// The text node is kept, since `morph` pairs up children by their place.
function showReading(slider) {
  if (slider.dataset.readings) slider.nextElementSibling.firstChild.data = JSON.parse(slider.dataset.readings)[slider.value];
}

function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return node;
  if (node.nodeName !== wanted.nodeName || node.dataset?.key !== wanted.dataset?.key) {
    node.replaceWith(wanted);
    return wanted;
  }
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return node;
  }
  const theirs = (name) => ["open", "data-typing", "popover"].includes(name);
  for (const { name } of [...node.attributes]) if (!theirs(name) && !wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (!theirs(name) && node.getAttribute(name) !== value) node.setAttribute(name, value);
  const had = [...node.childNodes], children = [...wanted.childNodes];
  children.forEach((child, i) => (had[i] ? morph(had[i], child) : node.append(child)));
  had.slice(children.length).forEach((child) => child.remove());
  return node;
}

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

async function copy(button) {
  const source = button.parentElement.parentElement.querySelector("textarea");
  source.select();
  await navigator.clipboard?.writeText(source.value); // without https it stays selected, to copy by hand
  button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
}

// VS Code puts all outputs in one frame far taller than its window. In a frame, open over the part that is in view.
function openDialog(dialog, panel) {
  if (window === window.top) return dialog.showModal();
  const wholeFrame = document.body.appendChild(document.createElement("div"));
  wholeFrame.style.cssText = "position:fixed;inset:0;pointer-events:none";
  const observer = new IntersectionObserver(([{ intersectionRect: inView }]) => {
    observer.disconnect();
    wholeFrame.remove();
    panel.style.setProperty("--view-top", `${inView.top}px`);
    panel.style.setProperty("--view-height", `${inView.height || screen.height}px`);
    if (dialog.isConnected && !dialog.open) dialog.showModal();
  });
  observer.observe(wholeFrame);
}

// The labels of boxes whose text waits for their own button. Each is given once, so that a second Esc closes the dialog.
function unsentIn(dialog) {
  const boxes = [...dialog.querySelectorAll("form [data-typing]")];
  boxes.forEach((box) => delete box.dataset.typing);
  return boxes.filter((box) => box.value.trim()).map((box) => box.ariaLabel);
}

// A new refusal or remark comes into view. A banner that is out of sight floats over the window, so that the page stays put.
const announced = new WeakMap(); // alert -> its text when it was last shown
function showAlerts(panel) {
  for (const alert of panel.querySelectorAll("[role=alert], .emc-banner")) {
    const text = alert.hidden ? "" : alert.textContent, { left, top, width, height } = alert.getBoundingClientRect();
    if (announced.get(alert) === text) continue;
    announced.set(alert, text);
    if (!text) continue;
    if (!(alert.matches(".emc-banner") && alert.showPopover && window === window.top)) alert.scrollIntoView({ block: "nearest" });
    else if (!alert.contains(document.elementFromPoint(left + width / 2, top + height / 2))) (alert.popover = "manual", alert.showPopover());
  }
}

function jump(part) {
  part.tabIndex = -1;
  part.focus();
}

const extras = []; // other files add behaviour here: ({ el, send }) => void

// The widget that the user last worked in, shared by every panel on the page.
const user = (globalThis.exaltedUser ??= { shell: null });
user.notice ??= (event) => (user.shell = event.target.closest?.(".emc"));
for (const kind of ["pointerdown", "keydown"]) document.addEventListener(kind, user.notice, true);

function render({ model, el }, views) {
  views.add(el);
  el.classList.add("emc-panel");
  el.dataset.lmSuppressShortcuts = "true";
  let nodes = new Map(), awaited = null, focused = null, timer;

  const settle = () => {
    if (awaited) return; // the kernel has not yet seen the user's latest change
    el.querySelectorAll("[data-do]:is(input, select, textarea)").forEach(syncControl);
    const wants = el.querySelector("[data-focus]"), token = wants?.dataset.focus;
    const typing = document.activeElement?.dataset?.typing;
    if (wants && token !== focused && !typing && user.shell?.contains(el)) wants.focus({ preventScroll: true });
    focused = token;
    // Asking only once the last answer is on screen keeps a slow kernel from falling behind.
    const timed = el.querySelector("[data-after]");
    clearTimeout(timer);
    if (timed) timer = setTimeout(() => send(callOf(timed)), timed.dataset.after);
  };
  const draw = () => {
    const parts = model.get("parts").map(([key, html]) => [key, html || model.get("image")]), next = new Map(), keys = new Set(parts.map(([key]) => key));
    for (const [key, node] of nodes) {
      if (keys.has(key)) continue;
      if (node.open && node.close) (node.close(), el.closest(".emc")?.querySelector("[data-focus]")?.focus({ preventScroll: true }));
      node.remove();
    }
    parts.forEach(([key, html], i) => {
      let node = nodes.get(key);
      if (!node) node = parse(html);
      else if (shown.get(node) !== html) node = morph(node, parse(html));
      if (el.children[i] !== node) el.insertBefore(node, el.children[i] ?? null);
      shown.set(node, html);
      next.set(key, node);
    });
    // The story has its newest tick on top, where a browser that holds the reader's place would leave it unseen.
    if (el.matches(".emc-log") && !nodes.has(parts[0]?.[0])) el.scrollTop = 0;
    nodes = next;
    // Of two views of one widget, only the one that the user is working in opens a dialog.
    const shells = [...views].map((view) => view.closest(".emc")).filter((shell) => shell?.isConnected);
    if (el.closest(".emc") === (shells.find((shell) => shell.contains(user.shell)) ?? shells[0]))
      el.querySelectorAll("dialog:not([open])").forEach((dialog) => openDialog(dialog, el));
    if (user.shell?.contains(el)) showAlerts(el);
    settle();
  };
  const send = (call, buffers) => {
    awaited = Math.random().toString(36).slice(2);
    el.setAttribute("aria-busy", "true");
    model.send({ id: awaited, call }, undefined, buffers);
  };
  const callOf = (node) => {
    const call = JSON.parse(node.dataset.do);
    return call[0] === "escape" ? [...call, ...unsentIn(node.closest("dialog"))] : call;
  };

  el.addEventListener("click", (event) => {
    const rule = event.target.closest("[data-rule]"), node = event.target.closest("[data-do]");
    if ("copy" in event.target.dataset) copy(event.target);
    else if (rule) (event.preventDefault(), send(["rule", rule.dataset.rule]));
    else if ("jump" in event.target.dataset) jump(el.closest(".emc").querySelector(event.target.dataset.jump));
    // The second half of a double click would land on whatever has taken the button's place.
    else if (node?.matches("button, summary, [role=button]") && (event.detail < 2 || "repeat" in node.dataset)) send(callOf(node));
  });
  // Folds, menus and boxes open without the kernel's knowing, and Play would redraw them under the user's hand.
  for (const kind of ["pointerdown", "keydown"])
    el.addEventListener(kind, ({ target }) => {
      if (target.closest("summary, select, input, svg")) el.closest(".emc")?.querySelector("[data-pause]")?.click();
    });
  el.addEventListener("input", (event) => {
    const node = event.target;
    if (node.matches(TYPED)) node.dataset.typing = "true";
    // Someone else may resolve the tick while the cursor is still in a roll's box, so each key is sent at once.
    if ("eager" in node.dataset) send([...callOf(node), node.value]);
    showReading(node);
  });
  const commit = async (node) => {
    if (!node.dataset.do || (node.matches(TYPED) && !node.dataset.typing)) return;
    delete node.dataset.typing;
    if ("eager" in node.dataset) return;
    if (node.type === "file") {
      const [file] = node.files;
      if (!file) return;
      // An oversized message would close the socket, so the kernel is told only the size.
      const contents = file.size > node.dataset.limit ? new ArrayBuffer(0) : await file.arrayBuffer();
      send([...callOf(node), file.name, file.size], [contents]);
      node.value = "";
    } else send([...callOf(node), node.type === "checkbox" ? node.checked : node.validity.badInput ? "?" : node.value]);
  };
  el.addEventListener("change", (event) => commit(event.target));
  // Typing that ends on the value that it began with makes no change event, and the box would never follow the kernel again.
  el.addEventListener("focusout", ({ target }) => target.dataset?.typing && commit(target));
  el.addEventListener("paste", ({ target }) => {
    if (target.matches("textarea")) setTimeout(() => commit(target));
  });
  el.addEventListener("submit", (event) => {
    event.preventDefault();
    send([...callOf(event.target), Object.fromEntries(new FormData(event.target))]);
    if ("reset" in event.target.dataset) event.target.reset();
  });
  // An emptied box is no longer being typed in, so the next roll's box may take the focus from it.
  el.addEventListener("reset", ({ target }) => [...target.elements].forEach((node) => delete node.dataset.typing));
  el.addEventListener("keydown", (event) => {
    const node = event.target;
    if (event.key === "Enter" && node.matches("[data-rule]")) (event.preventDefault(), node.click());
    if (node.matches("[role=tab]")) ({ ArrowLeft: node.previousElementSibling, ArrowRight: node.nextElementSibling })[event.key]?.focus();
    if (event.key === "Escape" && node.name === "successes") node.blur(); // or JupyterLab's next keys would be a roll
    // After picking a target, typing a number goes straight to the box for its roll.
    if (/^\d$/.test(event.key) && node.matches("select, button")) node.closest("[data-digits]")?.querySelector("[name=successes]")?.focus();
    if (event.key === "Enter" && node.matches(TYPED) && !node.matches("textarea") && !event.isComposing) {
      event.preventDefault(); // JupyterLab swallows what Enter would do by itself
      node.form ? node.form.requestSubmit() : commit(node);
      if (node.dataset.enter) (send([node.dataset.enter]), node.select());
    }
  });
  el.addEventListener("cancel", (event) => {
    if (event.target.matches("dialog")) (event.preventDefault(), commit(document.activeElement), send(callOf(event.target)));
  }, true);

  const served = () => {
    if (model.get("served") !== awaited) return;
    awaited = null;
    el.removeAttribute("aria-busy");
    settle();
  };
  // Tabbing into a box selects its text. If the kernel then rewrites it, typing must still replace it.
  const reselecting = (update) => () => {
    const node = document.activeElement, was = node?.value;
    update();
    if (node?.matches("input") && node.value !== was) node.select();
  };
  model.on("change:parts", reselecting(draw));
  model.on("change:image", draw);
  model.on("change:served", reselecting(served));
  extras.forEach((extra) => extra({ el, send }));
  draw();
  return () => (clearTimeout(timer), views.delete(el));
}

function initialize({ model }) {
  model.on("msg:custom", ({ download }, buffers) => {
    const link = Object.assign(document.createElement("a"), { download, href: URL.createObjectURL(new Blob(buffers)) });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}

export default () => {
  const views = new Set();
  return { initialize, render: (view) => render(view, views) };
};
