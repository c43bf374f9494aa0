// While the map is in Place mode, moves and reshapes its areas by pointer or keyboard. The kernel accepts or refuses each shape.

// What is being carried is `map.draft`: { name, corners, corner, isNew }. With no `corner`, it is the whole area.
// A draft that is `traced` gains a corner with each click, until it is closed.
class AreaEditor {
  pressed = null; // { id, at, node, corners }: the pointer that is down on an area or on the bare ground
  wanted = null; // the selector of what should have the focus once the kernel has answered

  constructor(map, send) {
    Object.assign(this, { map, send });
  }

  get chosen() {
    return this.map.find(".emc-chosen");
  }

  // A draft of the area that this name, soil or handle belongs to. A handle in the middle of an edge becomes a corner.
  pickUp(node) {
    const area = node.closest(".emc-area"), corners = [...this.map.cornersOf(area)], isNew = "new" in node.dataset;
    let corner = node.dataset.corner && Number(node.dataset.corner);
    if (isNew) corners.splice(++corner, 0, midway(corners[corner - 1], corners[corner % corners.length]));
    return { name: area.dataset.key, corners, corner, isNew };
  }

  shift(corners, by) {
    const { map } = this, { draft } = map;
    draft.corners = corners.map((place, n) => (draft.corner === undefined ? plus(place, map.rounded(by)) : n === draft.corner ? map.rounded(plus(place, by)) : place));
  }

  putDown() {
    const { draft } = this.map;
    draft.sent = true; // it stays on show until the answer comes
    this.ask(["reshape", draft.name, draft.corners], draft.corner === undefined ? null : `.emc-handle[data-corner="${draft.corner}"]`);
  }

  ask(call, focusOn = null) {
    this.wanted = focusOn;
    this.send(call);
  }

  choose(area) {
    if (area !== this.chosen) this.ask(["choose", area?.dataset.key ?? null]);
  }

  add(kind) {
    const { camera } = this.map;
    this.leaveTracing();
    this.map.find(".emc-ground").focus({ preventScroll: true });
    camera.following = false;
    this.map.draft = null;
    this.ask(["add", kind || null, camera.centre, Math.min(...camera.size) / camera.scale], ".emc-chosen .emc-area-name");
  }

  get tracing() {
    return Boolean(this.map.draft?.traced && !this.map.draft.sent);
  }

  // Starts a new outline for the chosen area, or ends it. One with too few corners is given up.
  toggleTracing() {
    const { map } = this;
    map.find(".emc-ground").focus({ preventScroll: true });
    map.remark = this.tracing ? null : { text: "Click its corners in turn, and then the first again.", at: [map.camera.size[0] / 2, map.camera.size[1] - 10] };
    if (!this.tracing) map.draft = { name: this.chosen.dataset.key, corners: [], traced: true };
    else if (map.draft.corners.length > 2) this.putDown();
    else map.draft = null;
    map.draw();
  }

  // An outline looks finished before it is closed, so turning to something else finishes it.
  leaveTracing() {
    if (!this.tracing) return;
    this.map.remark = null;
    if (this.map.draft.corners.length > 2) this.send(["reshape", this.map.draft.name, this.map.draft.corners]);
    this.map.draft = null;
    this.map.draw();
  }

  trace(point) {
    const { map } = this, { corners } = map.draft, isOn = (corner) => corner && apart(map.camera.point(corner), point) < 10;
    if (corners.length > 2 && isOn(corners[0])) return this.toggleTracing();
    if (!isOn(corners.at(-1))) corners.push(map.rounded(map.camera.place(point)));
    map.draw();
  }

  // What Delete would do now, as a label and a call.
  get erasing() {
    const focus = this.map.el.contains(document.activeElement) ? document.activeElement : null;
    const piece = focus?.closest(".emc-piece"), area = focus?.closest(".emc-area") ?? this.chosen;
    if (piece) return piece.closest(".emc-preparing") ? [`Take ${piece.dataset.key} off the map`, ["lift", piece.dataset.key]] : null;
    if (!area || focus?.matches("[data-new]")) return null;
    if (!focus?.matches(".emc-handle")) return [`Delete ${area.dataset.key}`, ["erase", area.dataset.key]];
    return ["Delete corner", ["reshape", area.dataset.key, this.map.cornersOf(area).filter((_, n) => n !== Number(focus.dataset.corner))]];
  }

  erase() {
    const call = this.erasing?.[1], corner = document.activeElement.dataset.corner;
    if (!call) return;
    this.map.draft = null;
    this.map.find(".emc-ground").focus({ preventScroll: true });
    this.ask(call, corner ? `.emc-handle[data-corner="${Math.max(0, corner - 1)}"]` : null);
  }

  drawButtons() {
    const { map } = this;
    if (map.mode !== "place") this.leaveTracing();
    if (map.draft && !(map.mode === "place" && map.areas.has(map.draft.name))) map.draft = null;
    map.el.toggleAttribute("data-tracing", this.tracing);
    const labels = { trace: this.tracing ? "Finish" : this.chosen && "Redraw", erase: !this.tracing && this.erasing?.[0] };
    for (const [key, label] of Object.entries(labels)) {
      const button = map.find(`[data-${key}]`);
      if (button) button.hidden = !label;
      if (button && label) button.firstChild.data = label;
    }
  }

  answered() {
    if (this.map.draft?.sent) this.map.draft = null;
    this.map.draw();
    const focus = document.activeElement;
    if (this.wanted && (focus === document.body || this.map.el.contains(focus))) this.map.find(this.wanted)?.focus({ preventScroll: true });
    this.wanted = null;
    this.drawButtons();
  }
}

// These listeners capture, so that they come before the map's own. What they leave alone pans and zooms as usual.
function editByPointer(editor) {
  const { map } = editor, { el, camera } = map;
  const listen = (kind, listener) => el.addEventListener(kind, listener, true);

  listen("pointerdown", (event) => {
    const node = event.target;
    if (editor.pressed) { // a second finger
      editor.pressed = null;
      if (!editor.tracing) map.draft = null;
      return map.draw();
    }
    if (map.mode !== "place" || event.button || !event.isPrimary || !node.closest(".emc-area, .emc-ground")) return;
    editor.pressed = { id: event.pointerId, at: map.pointOf(event), node };
    if (editor.tracing || !node.closest(".emc-chosen")) return;
    event.stopPropagation();
    el.setPointerCapture(event.pointerId);
    (node.closest(".emc-handle") ?? editor.chosen.querySelector(".emc-area-name")).focus({ preventScroll: true });
    map.draft = editor.pickUp(node);
    editor.pressed.corners = map.draft.corners;
  });
  // The browser would give the focus to whatever was pressed.
  listen("mousedown", (event) => (editor.pressed || event.target.closest(".emc-edits")) && event.preventDefault());
  listen("pointermove", (event) => {
    const { pressed } = editor, now = map.pointOf(event);
    if (pressed?.id !== event.pointerId) return;
    pressed.moved ||= apart(pressed.at, now) > 4;
    if (!pressed.moved || !pressed.corners || !map.draft) return;
    editor.shift(pressed.corners, plus(camera.place(now), camera.place(pressed.at), -1));
    map.draw();
  });
  const lift = (event) => {
    const { pressed } = editor, finished = event.type === "pointerup";
    if (pressed?.id !== event.pointerId) return;
    editor.pressed = null;
    const clicked = finished && !pressed.moved;
    if (editor.tracing) return clicked && editor.trace(pressed.at);
    if (!pressed.corners) return clicked && editor.choose(pressed.node.closest(".emc-area"));
    if (finished && map.draft && (pressed.moved || map.draft.isNew)) editor.putDown();
    else map.draft = null;
    map.draw();
  };
  listen("pointerup", lift);
  listen("pointercancel", lift);
  listen("click", ({ target, detail }) => {
    if (detail > 1) return;
    if ("draw" in target.dataset) editor.add(target.dataset.draw);
    if ("trace" in target.dataset) editor.toggleTracing();
    if ("erase" in target.dataset) editor.erase();
  });
}

function editByKeys(editor) {
  const { map } = editor, { el, camera } = map;

  const walk = (node, arrow, squares) => {
    if (!map.draft || map.draft.sent) map.draft = editor.pickUp(node);
    const { draft } = map;
    editor.shift(draft.corners, plus([0, 0], arrow, camera.square * squares));
    if (draft.corner !== undefined) map.bringIntoView(draft.corners[draft.corner]);
  };

  el.addEventListener("keydown", (event) => {
    const { key, target } = event, area = target.closest(".emc-area"), carrying = map.draft && !map.draft.sent;
    if (map.mode !== "place" || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Delete" || key === "Backspace") editor.tracing ? map.draft.corners.pop() : editor.erase();
    else if (key === "Enter" && editor.tracing) editor.toggleTracing();
    else if (key === "Escape" && carrying) map.draft = null;
    else if (key === "Escape" && editor.chosen && !map.held) (map.find(".emc-ground").focus({ preventScroll: true }), editor.choose(null));
    else if (!area || editor.tracing) return;
    else if (ARROW_KEYS[key]) walk(target, ARROW_KEYS[key], event.shiftKey ? 1 : 0.2);
    else if (key !== "Enter") return;
    else if (carrying) editor.putDown();
    else if ("new" in target.dataset) ((map.draft = editor.pickUp(target)), editor.putDown());
    else editor.choose(area);
    event.preventDefault();
    event.stopPropagation();
    map.draw();
  }, true);
  el.addEventListener("focusin", () => editor.drawButtons());
  el.addEventListener("focusout", ({ relatedTarget }) => {
    if (document.hasFocus() && !el.contains(relatedTarget) && !editor.pressed) editor.leaveTracing();
    if (!map.draft || map.draft.sent || editor.pressed || editor.tracing) return;
    map.draft = null;
    map.draw();
  });
}

mapExtras.push((map, send) => {
  const editor = new AreaEditor(map, send);
  editByPointer(editor);
  editByKeys(editor);
  new MutationObserver(() => map.el.hasAttribute("aria-busy") || editor.answered()).observe(map.el, { attributeFilter: ["aria-busy"] });
  map.afterDraw = () => editor.drawButtons();
});
