// Lays the map out, zooms and pans it, and carries its tokens by pointer or keyboard. The kernel decides what a drop means.

const TOKEN_RADIUS = 20; // pixels kept clear round a token of the usual size
const SMALL_AREA = 100; // pixels
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const LAID_OUT_BY = ["style", ...["place", "places", "to", "from", "via", "kind", "mode", "beside", "battle", "corners", "picture"].map((key) => `data-${key}`)];
const placeOf = (node) => node.dataset.place.split(" ").map(Number);
const placesIn = (text) => (text ? text.split(" ").map((pair) => pair.split(",").map(Number)) : []);
const setAttributes = (node, values) => Object.entries(values).forEach(([name, value]) => node.setAttribute(name, value));
const pixelsAt = ([x, y]) => ({ left: `${x}px`, top: `${y}px` });
const yardsText = (yards) => `${Math.round(yards).toLocaleString("en")} ${Math.round(yards) === 1 ? "yard" : "yards"}`;

// Puts what the kernel drew in yards on the screen. The camera lives here, so a redraw keeps the zoom.
class MapView {
  camera = new Camera();
  tokens = new Map(); // by name
  size = 1; // of tokens, as a share of the usual
  battle = null;
  held = null; // { name, to }: the token being carried, and the place that it has reached
  remark = null; // { text, at }
  areas = new Map(); // by name
  draft = null; // { name, corners }: an area as it is being reshaped
  afterDraw = () => {};

  constructor(el) {
    this.el = el;
    this.changes = new MutationObserver(() => this.draw());
    this.changes.observe(el, { subtree: true, childList: true, attributeFilter: LAID_OUT_BY });
    new ResizeObserver(() => this.draw()).observe(el);
  }

  find(selector) {
    return this.el.querySelector(selector);
  }

  get mode() {
    return this.find(".emc-ground").dataset.mode; // none while looking back
  }

  draw() {
    try {
      this.layOut();
    } finally {
      this.changes.takeRecords(); // these were our own, and after a fault they would bring it on again for ever
    }
  }

  layOut() {
    const { el, camera } = this, ground = this.find(".emc-ground"), size = [el.clientWidth, el.clientHeight];
    if (!ground || !size[0]) return;
    if (ground.dataset.battle !== this.battle) Object.assign(camera, { fitted: null, following: true });
    this.battle = ground.dataset.battle;
    const pieces = [...el.querySelectorAll(".emc-piece")];
    const { places, least } = this.find(".emc-terrain").dataset, leastYards = Math.max(least, ...pieces.map((piece) => 5 * piece.dataset.reach));
    if (!this.held && !this.draft) camera.follow([...pieces.map(placeOf), ...placesIn(places)], leastYards, size);
    const room = Math.sqrt((size[0] * size[1]) / (pieces.length || 1)) * Math.sqrt(camera.scale / (camera.fitted?.scale ?? 1));
    this.size = Math.round(10 * clamp(0.6, Math.sqrt(room / 165), 1.2)) / 10; // in steps, since a new size redraws every token
    this.tokens = new Map(pieces.map((piece) => [piece.dataset.key, this.measure(piece)]));
    this.drawGround();
    this.drawAreas();
    const walls = [...this.areas.values()].filter(({ area }) => area.matches(".emc-blocks:not(.emc-lapsed), [data-look=gate]"));
    spread([...this.tokens.values()], TOKEN_RADIUS * this.size, walls.map(({ points }) => points));
    this.drawMelees();
    this.drawArrows();
    const keptClear = [...el.querySelectorAll(".emc-map-tools > *, .emc-map-key, .emc-scale, .emc-absent, .emc-head")];
    const taken = placeNames([...this.tokens.values()], TOKEN_RADIUS * this.size, camera.inset(5), keptClear.map((node) => this.boxOf(node)));
    this.drawAreaNames(taken);
    this.drawTokens();
    this.drawSketch();
    this.afterDraw();
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.el.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  boxOf(node) {
    const { left, top, width, height } = node.getBoundingClientRect(), corner = this.pointOf({ clientX: left, clientY: top });
    return bounds([corner, plus(corner, [width, height])]);
  }

  measure(piece) {
    const point = this.camera.point(placeOf(piece)), angle = (piece.dataset.facing * Math.PI) / 180, name = piece.querySelector(".emc-name");
    const circles = rowOfCircles(piece.dataset.half * this.size, angle, TOKEN_RADIUS * this.size);
    return { piece, name, point, at: point, circles, due: piece.matches(".emc-due"), nameSize: [name.offsetWidth + 1, name.offsetHeight] };
  }

  drawGround() {
    const { scale, square } = this.camera, [x0, y0] = this.camera.point([0, 0]);
    const values = { scale, square: `${square * scale}px`, x0: `${x0}px`, y0: `${y0}px` };
    // Setting these on the whole map would restyle every token.
    for (const layer of this.el.querySelectorAll(".emc-ground, .emc-soil, .emc-scale")) {
      for (const [name, value] of Object.entries(values)) layer.style.setProperty(`--${name}`, value);
    }
    this.el.classList.toggle("emc-crowded", this.tokens.size > 16);
    this.find(".emc-scale span").textContent = yardsText(square);
    const picture = this.find(".emc-picture"), [east, north, across] = this.find(".emc-terrain").dataset.picture?.split(" ").map(Number) ?? [];
    if (picture) Object.assign(picture.style, pixelsAt(this.camera.point([east, north])), { width: `${across * scale}px` });
  }

  cornersOf(area) {
    return this.draft?.name === area.dataset.key ? this.draft.corners : placesIn(area.dataset.corners);
  }

  drawAreas() {
    this.areas = new Map();
    for (const area of this.el.querySelectorAll(".emc-area")) {
      const points = this.cornersOf(area).map((place) => this.camera.point(place)), seen = clipped(points, this.camera.inset(-20));
      const outline = seen.length ? `M${seen.join("L")}Z` : "M0 0";
      area.querySelector(".emc-soil").style.clipPath = `path("${outline}")`;
      for (const path of area.querySelectorAll("path")) path.setAttribute("d", outline);
      this.areas.set(area.dataset.key, { area, points, name: area.querySelector(".emc-area-name") });
      if (points.length) this.drawHandles(area, points); // a new outline starts with none
    }
  }

  // A corner that is being added has no handle of its own yet, so it keeps the one from the middle of its edge.
  drawHandles(area, points) {
    const added = this.draft?.name === area.dataset.key && this.draft.isNew ? this.draft.corner : null;
    const edges = edgesOf(points.filter((_, n) => n !== added));
    for (const handle of area.querySelectorAll(".emc-handle")) {
      const n = Number(handle.dataset.corner), edge = edges[n] ?? edges[0], onEdge = "new" in handle.dataset;
      Object.assign(handle.style, pixelsAt(!onEdge ? edge[0] : n + 1 === added ? points[added] : midway(...edge)));
      handle.toggleAttribute("data-crowded", onEdge && apart(...edge) < 44);
    }
  }

  // The topmost choose first, since a ford has less room than its river. A small area keeps the names of those beneath off it.
  drawAreaNames(taken) {
    const areas = [...this.areas.values()].reverse(), sizes = areas.map(({ name }) => [name.offsetWidth, name.offsetHeight]);
    areas.forEach((each, n) => {
      const { box, crowded } = placeAreaName(each.points, sizes[n], this.camera.inset(5), taken);
      each.at = box && [box.left + sizes[n][0] / 2, box.top];
      Object.assign(each.name.style, pixelsAt(box ? [box.left, box.top] : [-999, 0]));
      each.name.toggleAttribute("data-crowded", crowded);
      const whole = bounds(each.points);
      if (Math.max(whole.right - whole.left, whole.bottom - whole.top) < SMALL_AREA) taken.push(whole);
    });
  }

  drawTokens() {
    const tethers = [], pointers = [];
    for (const { piece, name, point, at, nameBox, crowded, doubtful } of this.tokens.values()) {
      const offset = (to) => plus(to, point, -1).map((pixels) => `${Math.round(pixels)}px`).join(" ");
      Object.assign(piece.style, pixelsAt(point));
      Object.assign(piece.querySelector(".emc-counter").style, { translate: offset(at), scale: this.size });
      for (const ring of piece.querySelector(".emc-rings").children) {
        const radius = (ring.dataset.yards * this.camera.scale).toFixed(1);
        if (ring.getAttribute("r") !== radius) ring.setAttribute("r", radius);
      }
      name.style.translate = offset([nameBox.left, nameBox.top]);
      name.toggleAttribute("data-crowded", crowded);
      if (apart(point, at) > 12) tethers.push(`M${point}L${at}`);
      const edge = [clamp(nameBox.left + 6, at[0], nameBox.right - 6), clamp(nameBox.top, at[1], nameBox.bottom)];
      if (doubtful) pointers.push(`M${edge}L${towards(at, edge, 14 * this.size)}`);
    }
    this.find(".emc-tethers path").setAttribute("d", tethers.join(""));
    this.find(".emc-pointers path").setAttribute("d", pointers.join(""));
  }

  drawMelees() {
    for (const link of this.el.querySelectorAll(".emc-melee")) {
      link.setAttribute("d", `M${this.tokens.get(link.dataset.from).at}L${this.tokens.get(link.dataset.to).at}`);
    }
  }

  drawArrows() {
    for (const arrow of this.el.querySelectorAll(".emc-arrow")) {
      const { kind, from, to, via } = arrow.dataset, clear = 15 * this.size;
      const start = this.tokens.get(from).at, end = to ? this.tokens.get(to).at : this.camera.point(placeOf(arrow));
      const bend = kind === "move" || kind === "charge" ? 0 : Math.max(34 * this.size, apart(start, end) / 7);
      const head = { charge: 14, attack: 12, struck: 8 }[kind] ?? 10;
      const corners = placesIn(via).map((place) => this.camera.point(place));
      const paths = routePaths(start, corners, end, { bend, head, clearStart: clear, clearEnd: to ? clear : 0 });
      paths.forEach((path, n) => arrow.children[n].setAttribute("d", path));
    }
  }

  // The other token, or the gate, that the one being carried is over, if any. The Storyteller places on the ground alone.
  get under() {
    const landing = this.camera.point(this.held.to), radius = TOKEN_RADIUS * this.size;
    const covers = ([name, token]) => name !== this.held.name && circlesOf(token).some((at) => apart(at, landing) < 0.8 * radius);
    const isGate = ([, { area, points }]) => "breakable" in area.dataset && isOver(points, landing, 6);
    return this.mode === "place" ? null : (([...this.tokens].find(covers) ?? [...this.areas].findLast(isGate))?.[0] ?? null);
  }

  drawSketch() {
    const token = this.held?.to && this.tokens.get(this.held.name), caption = this.find(".emc-caption"), refusal = this.find(".emc-refusal");
    let { remark } = this;
    this.find(".emc-sketch").toggleAttribute("data-carrying", Boolean(token));
    if (token) {
      const landing = this.camera.point(this.held.to), stride = Number(token.piece.dataset[this.mode] ?? 0), { under } = this;
      setAttributes(this.find(".emc-stride"), { cx: token.point[0], cy: token.point[1], r: stride * this.camera.scale });
      setAttributes(this.find(".emc-ghost path"), { d: `M${token.at}L${landing}` });
      setAttributes(this.find(".emc-landing"), { cx: landing[0], cy: landing[1] });
      const where = under ? `To ${under}` : yardsText(apart(placeOf(token.piece), this.held.to));
      remark = { text: stride ? `${where} · up to ${stride} a tick` : where, at: landing };
    }
    if (caption.textContent !== (remark?.text ?? "")) caption.textContent = remark?.text ?? "";
    if (remark) this.putBeside(caption, remark.at);
    const refused = refusal && (this.tokens.get(refusal.dataset.beside) ?? this.areas.get(refusal.dataset.beside));
    if (refusal) this.putBeside(refusal, refused?.at ?? this.camera.point(this.camera.centre));
  }

  // Above a point if there is room, else below it, and always in view.
  putBeside(node, [x, y]) {
    const { left, right, top, bottom } = this.camera.inset(8), { offsetWidth: width, offsetHeight: height } = node;
    const above = y - 30 - height;
    node.style.left = `${clamp(left, x - width / 2, right - width)}px`;
    node.style.top = `${clamp(top, above > top + 30 ? above : y + 30, bottom - height)}px`;
  }

  zoom(how) {
    if (how === "fit") this.camera.fit();
    else this.camera.zoom(how === "in" ? 1.5 : 1 / 1.5);
  }

  bringIntoView(place) {
    const [x, y] = this.camera.point(place), { left, right, top, bottom } = this.camera.inset(24, 44);
    const shift = [clamp(left, x, right) - x, clamp(top, y, bottom) - y];
    if (shift[0] || shift[1]) this.camera.pan(shift);
  }

  // A place as precise as the zoom can tell: whole yards, or tenths in a duel.
  rounded(place) {
    return place.map((yards) => Number(yards.toFixed(this.camera.scale > 4 ? 1 : 0)));
  }

  drop(send) {
    if (this.held?.to) send(["drop", this.held.name, this.rounded(this.held.to), this.under]);
    this.held = null;
  }
}

function followPointers(map, send) {
  const { el, camera } = map, pointers = new Map(); // those that are down, and where each was last
  const onControl = (event) => event.target.closest(".emc-map-tools, .emc-absent, .emc-refusal");

  el.addEventListener("pointerdown", (event) => {
    if (event.button || onControl(event)) return;
    const piece = event.target.closest(".emc-piece"), pressed = map.pointOf(event);
    pointers.set(event.pointerId, pressed);
    map.held = piece && map.mode && pointers.size === 1 ? { name: piece.dataset.key, pressed } : null;
    map.remark = null;
    map.find("details").open = false;
    (piece ?? map.find(".emc-ground")).focus({ preventScroll: true });
    el.setPointerCapture(event.pointerId);
    map.draw();
  });
  el.addEventListener("pointermove", (event) => {
    const was = pointers.get(event.pointerId), now = map.pointOf(event);
    if (!was) return;
    pointers.set(event.pointerId, now);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (map.held?.pressed) {
      if (map.held.to || apart(map.held.pressed, now) > 6) map.held.to = camera.place(now); // less is only a click
      return map.drawSketch();
    }
    if (other) camera.zoom(apart(now, other) / (apart(was, other) || 1), towards(was, other, apart(was, other) / 2));
    camera.pan(plus([0, 0], plus(now, was, -1), 1 / pointers.size));
    map.draw();
  });
  const lift = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    const at = map.pointOf(event), offMap = !within(bounds([at]), camera.inset(0));
    if (map.held?.to && offMap) map.remark = { text: "That is off the map, so nothing has changed. Zoom out to go farther.", at };
    else if (event.type === "pointerup") map.drop(send);
    map.held = null;
    map.draw();
  };
  el.addEventListener("pointerup", lift);
  el.addEventListener("pointercancel", lift);
  el.addEventListener("wheel", (event) => {
    if (!event.cancelable || onControl(event)) return; // it cannot be cancelled if the page was already scrolling
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1; // some mice count in lines
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) camera.pan([-event.deltaX * pixels, 0]);
    else camera.zoom(Math.exp(clamp(-0.4, -event.deltaY * pixels * (event.ctrlKey ? 0.01 : 0.002), 0.4)), map.pointOf(event));
    map.draw();
  }, { passive: false });
  el.addEventListener("click", ({ target }) => {
    if (!target.dataset.zoom) return;
    map.zoom(target.dataset.zoom);
    map.draw();
  });
}

function followKeys(map, send) {
  const { el, camera } = map;

  const pickNext = (step) => {
    const ground = map.mode === "place" ? el.querySelectorAll(".emc-area-name, .emc-handle") : [];
    const stops = [...el.querySelectorAll(".emc-piece, .emc-absent button"), ...ground], here = stops.indexOf(document.activeElement);
    const next = stops.at(here < 0 ? Math.min(0, step) : (here + step) % stops.length);
    next?.focus({ preventScroll: true });
    if (next?.dataset.place) map.bringIntoView(placeOf(next));
    else if (next?.matches(".emc-handle")) map.bringIntoView(camera.place([next.style.left, next.style.top].map(parseFloat)));
    else if (next?.matches(".emc-area-name") && !map.areas.get(next.parentElement.dataset.key).at) map.bringIntoView(map.cornersOf(next.parentElement)[0]);
  };
  const walk = (piece, arrow, squares) => {
    map.held = { name: piece.dataset.key, to: plus(map.held?.to ?? placeOf(piece), arrow, camera.square * squares) };
    map.bringIntoView(map.held.to);
  };

  el.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event, arrow = ARROW_KEYS[key], piece = map.mode ? event.target.closest(".emc-piece") : null;
    if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) return;
    const control = el.querySelector(`[aria-keyshortcuts~="${CSS.escape(key.toUpperCase())}"]`);
    if (arrow && piece) walk(piece, arrow, shiftKey ? 1 : 0.2);
    else if (arrow) camera.pan([-50 * arrow[0], 50 * arrow[1]]);
    else if (key.toUpperCase() === "N") pickNext(shiftKey ? -1 : 1);
    else if (key === "Enter" && map.held) map.drop(send);
    else if (key === "Escape" && map.held) map.held = null;
    else if (key === "Escape") map.find(".emc-ground").focus({ preventScroll: true });
    else if (piece && (key === "[" || key === "]")) send(["turn", piece.dataset.key, key === "]" ? 45 : -45]);
    else if (control) control.click();
    else return;
    event.preventDefault();
    event.stopPropagation();
    map.remark = null;
    map.draw();
  });
  el.addEventListener("focusout", () => {
    if (!map.held || map.held.pressed) return;
    map.held = null;
    map.drawSketch();
  });
}

const mapExtras = []; // other files add behaviour here: (map, send) => void

extras.push(({ el, send }) => {
  const map = new MapView(el);
  followPointers(map, send);
  followKeys(map, send);
  mapExtras.forEach((extra) => extra(map, send));
});
