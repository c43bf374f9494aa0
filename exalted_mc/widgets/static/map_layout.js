// The map's geometry: what is in view, and where tokens and names go so that none hides another. It touches no element.

const clamp = (low, value, high) => Math.max(low, Math.min(high, value));
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const plus = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times];
const direction = (from, to) => plus([0, 0], plus(to, from, -1), 1 / (apart(from, to) || 1));
const towards = (from, to, pixels) => plus(from, direction(from, to), pixels);

function bounds(points, margin = 0) {
  const xs = points.map(([x]) => x), ys = points.map(([, y]) => y);
  return { left: Math.min(...xs) - margin, right: Math.max(...xs) + margin, top: Math.min(...ys) - margin, bottom: Math.max(...ys) + margin };
}
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;

// The first of 1, 2, 5, 10, 20, 50… that is at least this.
function roundUp(yards) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(yards)));
  return [1, 2, 5, 10].map((step) => step * power).find((size) => size >= yards);
}

// Places are yards east and north; points are pixels from the map's top left.
class Camera {
  size = [0, 0];
  centre = [0, 0];
  scale = 1; // pixels a yard
  fitted = null; // the centre and scale that would show the armies best
  following = true; // until the user zooms or pans

  point([x, y]) {
    return [this.size[0] / 2 + (x - this.centre[0]) * this.scale, this.size[1] / 2 - (y - this.centre[1]) * this.scale];
  }

  place([x, y]) {
    return [this.centre[0] + (x - this.size[0] / 2) / this.scale, this.centre[1] - (y - this.size[1] / 2) / this.scale];
  }

  inset(across, down = across) {
    return { left: across, right: this.size[0] - across, top: down, bottom: this.size[1] - down };
  }

  get square() {
    return roundUp(52 / this.scale);
  }

  // So that moves can be seen, it holds still until someone nears the edge or the armies have shrunk to half the view.
  follow(places, leastYards, size) {
    const resized = apart(size, this.size) > 0;
    this.size = size;
    if (!places.length) return;
    const { left, right, top, bottom } = bounds(places), [width, height] = size;
    const across = (width - clamp(80, width / 4, 170)) / Math.max(leastYards, right - left);
    const down = (height - clamp(130, height / 3, 170)) / Math.max(leastYards, bottom - top);
    const first = !this.fitted;
    this.fitted = { centre: [(left + right) / 2, (top + bottom) / 2], scale: Math.max(1e-5, Math.min(across, down)) };
    const inView = within(bounds(places.map((place) => this.point(place))), this.inset(28, 48));
    if (this.following && (first || resized || !inView || this.fitted.scale > 2 * this.scale)) this.fit();
  }

  fit() {
    Object.assign(this, this.fitted, { following: true });
  }

  pan([x, y]) {
    this.following = false;
    this.centre = plus(this.centre, [-x, y], 1 / this.scale);
  }

  zoom(times, about = plus([0, 0], this.size, 0.5)) {
    const place = this.place(about);
    this.scale = clamp(Math.min(this.scale, (this.fitted?.scale ?? 1) / 8), this.scale * times, 80);
    this.pan(plus(about, this.point(place), -1));
  }
}

// A token takes up a row of circles along its front: one for a person, and more for a wide unit. These are their offsets.
function rowOfCircles(halfWidth, angle, radius) {
  const wing = Math.max(0, halfWidth - 0.6 * radius), each = Math.ceil(wing / radius), along = [Math.cos(angle), Math.sin(angle)];
  return Array.from({ length: 2 * each + 1 }, (_, n) => plus([0, 0], along, each ? (wing * (n - each)) / each : 0));
}
const circlesOf = ({ at, circles }) => circles.map((offset) => plus(at, offset));

// How close two tokens' circles come, or Infinity if plainly more than `near`. It runs for every pair, so it builds nothing.
function gapBetween(a, b, near) {
  const x = a.at[0] - b.at[0], y = a.at[1] - b.at[1], endA = a.circles[0], endB = b.circles[0];
  if (Math.abs(x) > Math.abs(endA[0]) + Math.abs(endB[0]) + near || Math.abs(y) > Math.abs(endA[1]) + Math.abs(endB[1]) + near) return Infinity;
  let least = Infinity;
  for (const p of a.circles) for (const q of b.circles) least = Math.min(least, (x + p[0] - q[0]) ** 2 + (y + p[1] - q[1]) ** 2);
  return Math.sqrt(least);
}

const isLeftOf = ([a, b], [x, y]) => (b[0] - a[0]) * (y - a[1]) > (b[1] - a[1]) * (x - a[0]);
const cuts = (one, other) => isLeftOf(one, other[0]) !== isLeftOf(one, other[1]) && isLeftOf(other, one[0]) !== isLeftOf(other, one[1]);

// Nudge tokens off their true points until those in a melee stand side by side, but never across these walls or gates.
function spread(tokens, radius, walls) {
  const edges = new Map(tokens.map((token) => [token, walls.filter((wall) => !isOver(wall, token.at, 0)).flatMap(edgesOf)]));
  const nudge = (token, [x, y], pixels) => {
    const ways = [[x, y], [0, y], [x, 0]].map((way) => plus(token.at, way, pixels)); // it may slide along one
    token.at = ways.find((to) => !edges.get(token).some((edge) => cuts(edge, [token.at, to]))) ?? token.at;
  };
  for (let round = 0, moved = true; moved && round < 24; round++) {
    moved = false;
    tokens.forEach((a, index) => {
      for (const b of tokens.slice(0, index)) {
        const gap = gapBetween(a, b, 2 * radius);
        if (gap > 2 * radius - 1) continue;
        const away = apart(a.at, b.at) ? direction(b.at, a.at) : [Math.cos(index * 2.4), Math.sin(index * 2.4)];
        nudge(a, away, radius - gap / 2);
        nudge(b, away, gap / 2 - radius);
        moved = true;
      }
    });
  }
}

// Give each token's name the first free box round it, if possible one that is plainly nearest to it, and else it is `doubtful`.
// Those who are due choose first; with no room, a name is `crowded`.
// It returns all the boxes that are then taken.
function placeNames(tokens, radius, view, obstacles) {
  const taken = [...obstacles, ...tokens.flatMap((token) => circlesOf(token).map((at) => bounds([at], 0.8 * radius)))];
  for (const token of [...tokens].sort((a, b) => b.due - a.due)) {
    const [width, height] = token.nameSize, [x, y] = token.at, body = bounds(circlesOf(token), radius);
    const middle = clamp(view.left, x - width / 2, view.right - width);
    const corners = [
      [middle, body.bottom], [middle, body.top - height], [body.right, y - height / 2], [body.left - width, y - height / 2],
      [x, body.bottom], [x - width, body.bottom], [x, body.top - height], [x - width, body.top - height],
    ];
    const boxes = corners.map((corner) => bounds([corner, plus(corner, token.nameSize)]));
    const open = within(bounds([token.at]), view) ? boxes.filter((box) => within(box, view) && !taken.some((other) => overlap(box, other))) : [];
    const isOwn = (margin) => ({ left, top }) => {
      const centre = [left + width / 2, top + height / 2];
      return tokens.every((other) => other === token || apart(centre, other.at) >= margin * apart(centre, token.at));
    };
    const plain = open.find(isOwn(1.2)), free = plain ?? open.find(isOwn(1)) ?? open[0];
    if (free) taken.push(free);
    Object.assign(token, { nameBox: free || boxes[0], crowded: !free, doubtful: free && !plain });
  }
  return taken;
}

// The paths of an arrow's shaft and head. A bend keeps two who attack each other from sharing one line.
function arrowPaths(from, to, { bend, clearStart, clearEnd, head }) {
  const [dx, dy] = direction(from, to), control = plus(plus(from, plus(to, from, -1), 0.5), [-dy, dx], bend);
  const start = towards(from, control, clearStart), tip = towards(to, control, clearEnd);
  const [ux, uy] = direction(control, to), neck = plus(tip, [ux, uy], -head);
  return [`M${start}Q${control} ${neck}`, `M${tip}L${plus(neck, [-uy, ux], head / 2)}L${plus(neck, [uy, -ux], head / 2)}Z`];
}

// As arrowPaths, for an arrow that goes by way of some corners.
function routePaths(from, corners, to, options) {
  const via = corners.filter((corner) => apart(corner, from) > options.clearStart && apart(corner, to) > options.clearEnd + options.head);
  if (!via.length) return arrowPaths(from, to, options);
  const [shaft, head] = arrowPaths(via.at(-1), to, { ...options, clearStart: 0 });
  return [`M${[towards(from, via[0], options.clearStart), ...via].join("L")}${shaft.replace("M", "L")}`, head];
}

const midway = (a, b) => plus(a, plus(b, a, -1), 0.5);
const edgesOf = (polygon) => polygon.map((point, n) => [point, polygon[(n + 1) % polygon.length]]);
const crossing = ([a, b], axis, at) => plus(a, plus(b, a, -1), (at - a[axis]) / (b[axis] - a[axis]));

// The part of a polygon that is in a box. A river may be millions of pixels long, which browsers draw badly.
function clipped(polygon, { left, right, top, bottom }) {
  for (const [axis, at, sign] of [[0, left, 1], [0, right, -1], [1, top, 1], [1, bottom, -1]]) {
    const kept = (point) => sign * (point[axis] - at) >= 0;
    polygon = edgesOf(polygon).flatMap(([a, b]) => [...(kept(a) ? [a] : []), ...(kept(a) === kept(b) ? [] : [crossing([a, b], axis, at)])]);
  }
  return polygon;
}

// The stretches of a level line that are inside a polygon, as [left, right].
function spansAt(polygon, y) {
  const xs = edgesOf(polygon).filter(([a, b]) => a[1] < y !== b[1] < y).map((edge) => crossing(edge, 1, y)[0]).sort((a, b) => a - b);
  return xs.flatMap((x, n) => (n % 2 ? [] : [[x, xs[n + 1]]]));
}
const isOver = (polygon, [x, y], slack) => [-slack, 0, slack].some((down) => spansAt(polygon, y + down).some(([left, right]) => left - slack <= x && x <= right + slack));

// A box for an area's name: on the part of it that is in view or, if the name would hide it, beside it.
function placeAreaName(polygon, size, view, taken) {
  const seen = clipped(polygon, view), [width, height] = size;
  if (!seen.length) return { crowded: true };
  const { left, right, top, bottom } = bounds(seen), [x, y] = midway([left, top], [right, bottom]);
  const levels = [0.5, 0.3, 0.7, 0.15, 0.85, 0.4, 0.6].map((share) => top + share * (bottom - top));
  // Clipping a ring leaves a sliver along the view's edge, where there is no wall.
  const on = levels.flatMap((level) => spansAt(seen, level).filter(([from, to]) => to - from > 0.5).map(([from, to]) => [(from + to) / 2, level]));
  const beside = [[x, bottom + height / 2 + 5], [x, top - height / 2 - 5], [right + width / 2 + 5, y], [left - width / 2 - 5, y]];
  const small = right - left < width + 12 && bottom - top < 5 * height;
  const fits = ([x]) => view.left <= x - width / 2 && x + width / 2 <= view.right; // or it would be pushed into the middle of a ring
  const boxes = (small ? [...beside, ...on] : [...on, ...beside.filter(fits)]).map(([x, y]) => {
    const corner = [clamp(view.left, x - width / 2, view.right - width), y - height / 2];
    return bounds([corner, plus(corner, size)]);
  });
  const free = boxes.find((box) => within(box, view) && !taken.some((other) => overlap(box, other)));
  if (free) taken.push(free);
  return { box: free ?? boxes[0], crowded: !free };
}
