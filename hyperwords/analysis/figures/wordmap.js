"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const map = byId("map");
const LINE = 16, GAP = 5, EDGE = 40, STEP = 60, ZOOM_STEP = 1.6, MOST_ZOOM = 200, MOST_MATCHES = 12, LONGEST_TAP = 6;

// Every word that can be searched for. The mapped ones come first, and have a place.
const words = data.words.map((word, at) => ({ word, at, count: data.counts?.[at], ...data.places[at] }));
const mapped = words.slice(0, data.places.length);
const isMapped = word => word.at < mapped.length;
const wordsAt = numbers => (numbers ?? []).map(at => words[at]);
const colourOf = cluster => data.colours[(cluster - 1) % data.colours.length];
const counted = number => number.toLocaleString("en");

const extent = way => [Math.min(...mapped.map(each => each[way])), Math.max(...mapped.map(each => each[way]))];
const [[west, east], [south, north]] = [extent("x"), extent("y")];
const wholeView = () => ({ x: (west + east) / 2, y: (south + north) / 2, zoom: 1 });
let view = wholeView(), chosen = null;

// Words are only ever set as text, never as markup.
function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  element.textContent = text;
  return element;
}

// The view

// Pixels for one unit of the map, across and up
function scales() {
  const fit = (pixels, span) => view.zoom * Math.max(pixels, 1) / (span || 1);
  return [fit(map.clientWidth - 2 * EDGE, east - west), fit(map.clientHeight - EDGE, north - south)];
}

// In pixels from the middle
function offsetOf(word, [across, up] = scales()) {
  return [(word.x - view.x) * across, (view.y - word.y) * up];
}

// The word that stands for the chosen one on the map
const anchor = () => chosen && (isMapped(chosen) ? chosen : words[data.beside[chosen.at][0]]);

function move(dx, dy) {
  const [across, up] = scales();
  view.x -= dx / across;
  view.y += dy / up;
}

// The point (dx, dy) pixels from the middle stays where it is, unless that would push the chosen word out of sight.
function zoom(factor, [dx, dy]) {
  const reach = [map.clientWidth / 2, map.clientHeight / 2];
  const before = anchor() && offsetOf(anchor());
  move(-dx, -dy);
  view.zoom = Math.min(Math.max(view.zoom * factor, 0.5), MOST_ZOOM);
  move(dx, dy);
  if (before?.every((offset, way) => Math.abs(offset) <= reach[way])) {
    const limits = before.map((offset, way) => Math.max(Math.abs(offset), reach[way] - EDGE));
    move(...offsetOf(anchor()).map((offset, way) => Math.min(Math.max(offset, -limits[way]), limits[way]) - offset));
  }
}

function zoomOnChosen(factor) {
  if (anchor()) Object.assign(view, { x: anchor().x, y: anchor().y });
  zoom(factor, [0, 0]);
  draw();
}

function showWhole() {
  view = wholeView();
  draw();
}

// A label is shown where it covers no other. The chosen word and its neighbours go first, then those that were asked for.
function draw() {
  const [width, height, scale] = [map.clientWidth, map.clientHeight, scales()];
  const related = chosen ? [chosen, ...wordsAt(data.beside[chosen.at]), ...wordsAt(data.neighbours[chosen.at])] : [];
  const near = new Set(related.filter(isMapped)), taken = [];
  for (const each of new Set([...near, ...mapped.filter(word => word.asked), ...mapped])) {
    const [dx, dy] = offsetOf(each, scale), x = width / 2 + dx, y = height / 2 + dy;
    const length = near.has(each) || each.asked ? each.boldLength : each.length;
    const isInside = ([left, down]) => x + left >= 0 && x + left + length <= width && Math.abs(dy + down) <= (height - LINE) / 2;
    const isFree = ([left, down]) => !taken.some(box => x + left < box.right && box.left < x + left + length && Math.abs(y + down - box.y) < LINE);
    const places = [[GAP, 0], [-GAP - length, 0], [-length / 2, -11], [-length / 2, 11]];
    if (near.has(each) || each.asked) places.push([GAP, -LINE], [GAP, LINE], [-GAP - length, -LINE], [-GAP - length, LINE]);
    const place = places.find(offset => isInside(offset) && isFree(offset));
    const states = { chosen: each === chosen, near: near.has(each), far: chosen && !near.has(each), asked: each.asked, labelled: place };
    each.group.setAttribute("class", Object.keys(states).filter(name => states[name]).join(" "));
    each.group.setAttribute("transform", `translate(${x} ${y})`);
    each.label.style.display = place ? "" : "none";
    if (place) {
      each.label.setAttribute("x", place[0]);
      each.label.setAttribute("y", place[1]);
      taken.push({ left: x + place[0] - GAP, right: x + place[0] + length + GAP, y: y + place[1] });
    }
  }
  remember();
}

// The address holds the view, so that a reload or a link brings it back. Safari limits how often it may change.
let pending;
function remember() {
  clearTimeout(pending);
  pending = setTimeout(() => {
    const state = Object.entries(view).map(([name, value]) => [name, value.toFixed(3)]);
    history.replaceState(null, "", `#${new URLSearchParams(chosen ? [["word", chosen.word], ...state] : state)}`);
  }, 100);
}

function recall() {
  const state = new URLSearchParams(location.hash.slice(1));
  const [x, y, level] = ["x", "y", "zoom"].map(name => parseFloat(state.get(name)));
  const word = words.find(each => each.word === state.get("word")) ?? null;
  if (![x, y, level].every(Number.isFinite)) return word ? goTo(word) : choose(null);
  view = { x, y, zoom: Math.min(Math.max(level, 0.5), MOST_ZOOM) };
  choose(word);
}

// The panel

function list(id, listed) {
  byId(id).replaceChildren();
  for (const each of listed) {
    const button = add(add(byId(id), "li"), "button", each.word);
    button.classList.toggle("absent", !isMapped(each));
    button.onclick = () => {
      goTo(each);
      map.focus({ preventScroll: true });  // The button is gone.
    };
  }
  return listed.length > 0;
}

function choose(word, longer = []) {
  chosen = word;
  byId("details").hidden = !word;
  byId("help").hidden = Boolean(word);
  byId("answer").hidden = true;
  if (word) {
    const seen = word.count ? `Seen ${counted(word.count)} ${word.count === 1 ? "time" : "times"}.` : "";
    byId("word").textContent = word.word;
    byId("facts").textContent = `${seen} ${isMapped(word) ? "" : "It is not on the map."}`;
    list("neighbours", wordsAt(data.neighbours[word.at]));
    byId("own").hidden = !list("forms", wordsAt(data.forms[word.at]));
    byId("beside").hidden = !list("mapped", wordsAt(data.beside[word.at]));
    byId("alike").hidden = !list("longer", longer);
    byId("key").hidden = !byId("details").querySelector(".absent");
    byId("panel").scrollTop = 0;
  }
  draw();
}

function goTo(word, longer) {
  chosen = word;
  const roomy = Math.sqrt(mapped.length * 4000 / (map.clientWidth * map.clientHeight));  // 4,000 pixels for each word
  view = { x: anchor().x, y: anchor().y, zoom: Math.max(view.zoom, roomy) };
  choose(word, longer);
}

// The search

// From the strictest to the loosest: as it is spelt, in any case and with any joiner, and without accents or quotation marks.
const spelt = text => text.trim().normalize();
const folded = text => spelt(text).toLowerCase().replaceAll("’", "'").replace(/[\s_-]+/g, " ");
const bare = text => folded(text).normalize("NFKD").replace(/\p{Diacritic}|^\p{P}+|\p{P}+$/gu, "").replaceAll("ß", "ss");
const byCount = [...words].sort((first, second) => (second.count ?? 0) - (first.count ?? 0));
const spellings = [spelt, folded, bare].map(spell => [spell, new Map([...byCount].reverse().map(each => [spell(each.word), each]))]);
const find = typed => spellings.map(([spell, known]) => spell(typed) && known.get(spell(typed))).find(Boolean);
for (const each of words) each.bare = bare(each.word) || each.word;

function search(typed) {
  if (!typed.trim()) return choose(null);
  const found = find(typed), start = bare(typed) || typed;
  const longer = byCount.filter(each => each !== found && each.bare.startsWith(start)).slice(0, MOST_MATCHES);
  if (found) return goTo(found, longer);
  choose(null);
  const parts = typed.split(/[\s,]+/).map(find).filter(Boolean);
  const offer = longer.length ? "These begin in the same way:" : parts.length ? "Look for its words one at a time:" : "";
  // A phrase may be common and yet have no vector.
  const why = /[\s,]/.test(typed.trim()) ? "is several words, which this page does not have as one." : data.absent;
  byId("reason").textContent = `“${typed.trim()}” ${why} ${offer}`;
  list("matches", longer.length ? longer : parts);
  [byId("answer").hidden, byId("help").hidden] = [false, true];
}

// Fingers, the mouse and the keyboard

const pointers = new Map();
let travelled = 0;

function fromMiddle(event) {
  const box = map.getBoundingClientRect();
  return [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
}

// The middle of the fingers, and how far apart the first two are
function grip() {
  const [first, second = first] = pointers.values();
  return { middle: first.map((value, way) => (value + second[way]) / 2), span: Math.hypot(first[0] - second[0], first[1] - second[1]) };
}

map.onpointerdown = event => {
  travelled = pointers.size ? Infinity : 0;
  pointers.set(event.pointerId, fromMiddle(event));
};
window.onpointermove = event => {
  if (!pointers.has(event.pointerId)) return;
  const before = grip();
  pointers.set(event.pointerId, fromMiddle(event));
  const after = grip(), shift = after.middle.map((value, way) => value - before.middle[way]);
  travelled += Math.hypot(...shift);
  move(...shift);
  if (before.span && after.span) zoom(after.span / before.span, after.middle);
  draw();
};
window.onpointerup = window.onpointercancel = event => pointers.delete(event.pointerId);
map.onclick = event => {
  if (travelled < LONGEST_TAP) choose(mapped.find(each => each.group.contains(event.target)) ?? null);
};
map.addEventListener("wheel", event => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), fromMiddle(event));  // A pinch on a trackpad has ctrlKey.
  draw();
}, { passive: false });

const pan = (dx, dy) => () => { move(dx * STEP, dy * STEP); draw(); };
const [closer, farther] = [() => zoomOnChosen(ZOOM_STEP), () => zoomOnChosen(1 / ZOOM_STEP)];
const KEYS = {
  ArrowLeft: pan(1, 0), ArrowRight: pan(-1, 0), ArrowUp: pan(0, 1), ArrowDown: pan(0, -1),
  "+": closer, "=": closer, "-": farther, 0: showWhole, Escape: () => choose(null), "/": () => byId("search").select(),
};
byId("explorer").onkeydown = event => {
  if (event.target === byId("search")) {
    if (event.key === "Enter") map.focus({ preventScroll: true });  // On a phone, that puts the keyboard away.
  } else if (KEYS[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    KEYS[event.key]();
  }
};
byId("search").oninput = event => search(event.target.value);
byId("closer").onclick = closer;
byId("farther").onclick = farther;
byId("whole").onclick = showWhole;
window.onresize = draw;
window.onhashchange = () => location.hash.includes("=") && recall();

for (const each of [...mapped].reverse()) {  // The first words are labelled most often, so they go on top.
  each.group = add(map, "g");
  each.group.setAttribute("fill", colourOf(each.cluster));
  add(each.group, "title", each.word);
  add(each.group, "circle").setAttribute("r", 2.5);
  each.label = add(each.group, "text", each.word);
}
for (const each of mapped) each.length = each.label.getComputedTextLength();
for (const each of mapped) each.group.setAttribute("class", "near");
for (const each of mapped) each.boldLength = each.label.getComputedTextLength();
data.clusters.forEach((name, at) => { add(byId("clusters"), "li", `● ${name.replace(/, …$/, "")}`).style.color = colourOf(at + 1); });
recall();
map.focus({ preventScroll: true });
