"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const number = (n) => n.toLocaleString("en");
const counted = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;
const share = (n, all, ...nouns) => (n === all ? "" : `${number(n)} of `) + counted(all, ...nouns);
const sum = (items, count) => items.reduce((total, item) => total + count(item), 0);

// Strings become text nodes, so nothing of the user's is ever parsed as markup.
function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}
const code = (text) => make("code", "", text);
const quiet = (text) => text && make("span", "quiet", text);
const button = (label, onclick) => Object.assign(make("button", "", label), { type: "button", onclick });
const alternating = (parts, tag) => parts.map((part, index) => (index % 2 ? make(tag, "", part) : part));
const prose = (text) => alternating(text.split(/`([^`]+)`/), "code");

// Draws a page of items at a time, so that the length of a list never slows the page.
function paged(items, draw, step, className = "") {
  const list = make("div", className);
  let shown = 0;
  const more = button("", () => Object.assign(extend(step * 5), { tabIndex: -1 }).focus());
  function extend(count) {
    const nodes = items.slice(shown, shown + count).map((item, index) => draw(item, shown + index));
    list.append(...nodes);
    shown += nodes.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
    return nodes[0];
  }
  extend(step);
  return make("div", "", list, more);
}

// Its body is drawn when it is first opened.
function fold(className, summary, body, open = false) {
  const node = make("details", className, make("summary", "", ...summary));
  node.ontoggle = () => node.open && node.children.length === 1 && node.append(make("div", "", ...body()));
  node.open = open;
  node.ontoggle();
  return node;
}

function copyButton(label, text, shown) {
  const node = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text);
      node.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(shown);
      node.textContent = "Selected: copy it with the keyboard";
    }
  });
  node.onblur = () => (node.textContent = label);
  return node;
}

function snippet(label, text) {
  const shown = make("pre", "", text);
  return make("div", "snippet", shown, copyButton(label, text, shown));
}

// Filters

const saveFilters = () => history.replaceState(
  Object.fromEntries([...document.querySelectorAll("input, select")].map((field) => [field.id, field.value])), "");

// `narrow` gives the part of an item that holds every word, or nothing. Each facet names an item's values for one
// select, whose options count what choosing them would leave under all the other filters.
function searchable(name, { items, narrow, facets = {}, status, draw, step }) {
  const search = byId(`${name}-search`);
  if (!search) return;
  const selects = Object.entries(facets).map(([id, valuesOf]) => {
    const values = [...new Set(items.flatMap(valuesOf))];
    byId(id).append(...["", ...values].map((value) => new Option(value, value)));
    return [byId(id), valuesOf];
  });
  function redraw() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const holds = (...texts) => {
      const whole = texts.join(" ").toLowerCase();
      return words.every((word) => whole.includes(word));
    };
    const found = words.length ? items.map((item) => narrow(item, holds)).filter(Boolean) : items;
    const passing = (spared) => found.filter((item) =>
      selects.every(([select, valuesOf]) => select === spared || !select.value || valuesOf(item).includes(select.value)));
    for (const [select, valuesOf] of selects) {
      const counts = new Map();
      for (const item of passing(select)) {
        for (const value of ["", ...valuesOf(item)]) counts.set(value, (counts.get(value) ?? 0) + 1);
      }
      for (const option of select.options) option.text = `${option.value || "all"} (${number(counts.get(option.value) ?? 0)})`;
    }
    const shown = passing();
    byId(`${name}-shown`).textContent = status(shown);
    byId(`${name}-list`).replaceChildren(paged(shown, (item, index) => draw(item, index, shown.length), step));
  }
  for (const field of [search, ...selects.map(([select]) => select)]) {
    field.value = history.state?.[field.id] ?? "";
    if (field.selectedIndex < 0) field.value = "";
    field.oninput = () => (redraw(), saveFilters());
  }
  redraw();
}

// Findings

function pictures(sources) {
  const figures = (wrap) => make("div", "pair", ...sources.map((src, index) => {
    const alt = ["Found", "Withheld"][index];
    return make("figure", "", wrap(Object.assign(make("img"), { src, alt })), make("figcaption", "", alt));
  }));
  const dialog = byId("enlarged");
  dialog.onclick = () => dialog.close();
  const enlarge = () => {
    dialog.replaceChildren(figures((image) => image), button("Close"));
    dialog.showModal();
  };
  return figures((image) => Object.assign(button(image, enlarge), { title: "Enlarge" }));
}

const sides = (texts) => make("div", "sides", ...texts.map((parts, index) => make("figure", "",
  make("figcaption", "", ["Found", "Withheld"][index]),
  Object.assign(make("blockquote", "", ...alternating(parts, "mark")), { dir: "auto" }))));

const waiver = (summary, text, home) => text && fold("waiver", [summary], () => [
  make("p", "quiet", ...prose(`Add this under \`waivers:\` in \`${home}\`, with your reason.`)),
  snippet("Copy waiver", text)]);

function drawSpot(spot, cause) {
  const times = spot.count > 1 && counted(spot.count, "time");
  return make("div", "spot",
    code(spot.path), " ", quiet([spot.location, times].filter(Boolean).join(" · ")),
    spot.message && make("p", "", ...prose(spot.message)),
    spot.sides.length ? sides(spot.sides) : spot.excerpt.length && make("pre", "", ...alternating(spot.excerpt, "mark")),
    spot.origin && make("p", "", "Matches ", code(spot.origin)),
    spot.repeated.length && make("p", "quiet", `Repeated in ${spot.repeated.join(", ")}.`),
    spot.pictures.length && pictures(spot.pictures),
    waiver("If this place is harmless", spot.waiver, cause.home));
}

function drawFix(cause) {
  if (cause.severity === "waived") return make("p", "fix", make("strong", "", "Waived because: "), cause.reason);
  const words = make("span", "", ...prose(cause.remedy));
  const sentence = make("p", "", make("strong", "", "Fix: "), words);
  if (!cause.setting) {
    return make("div", "fix snippet", sentence, copyButton("Copy fix", cause.remedy.replaceAll("`", ""), words));
  }
  const lead = cause.remedy.includes(cause.setting) ? "Add this to " : "To exclude it, add this to ";
  const end = cause.setting.endsWith("]") ? ", or to that list if it is there:" : ":";
  return make("div", "fix", sentence, make("p", "quiet", lead, code(cause.registry), end), snippet("Copy fix", cause.setting));
}

const filesOf = (spots) => new Set(spots.map((spot) => spot.path).filter(Boolean)).size;

function drawCause(cause, index, shown) {
  const files = filesOf(cause.spots);
  return fold(`card cause ${cause.severity}`, [
    make("span", "title", ...prose(cause.title)),
    make("span", "facts", make("strong", "", cause.severity), code(cause.rules.join(" + ")),
      cause.files && quiet(share(files, cause.files, "file"))),
  ], () => [
    drawFix(cause),
    paged(cause.spots, (spot) => drawSpot(spot, cause), 4),
    waiver("If it is harmless", cause.waiver, cause.home),
  ], shown === 1 || (index < 2 && cause.severity === "error"));
}

searchable("causes", {
  items: data.causes.map((cause) => ({ ...cause, files: filesOf(cause.spots) })),
  narrow(cause, holds) {
    const about = [cause.title, cause.reason, ...cause.rules].join(" ");
    const spots = cause.spots.filter((spot) =>
      holds(about, spot.path, spot.location, spot.message, spot.excerpt.join(""), spot.origin,
        ...spot.sides.map((parts) => parts.join("")), ...spot.repeated));
    return spots.length && { ...cause, spots };
  },
  facets: { severity: (cause) => [cause.severity], rule: (cause) => cause.rules },
  status: (causes) => (data.causes.length
    ? `${share(causes.length, data.causes.length, "cause")}, in ${counted(filesOf(causes.flatMap((cause) => cause.spots)), "file")}`
    : "Nothing was found."),
  draw: drawCause,
  step: 30,
});

// Links

function drawHost(host, index, shown) {
  const row = ([first, second, count]) => make("div", "row", code(first), quiet(number(count)), make("small", "quiet", second));
  return fold("card", [
    code(host.host),
    make("span", "facts", host.routine && quiet("routine"),
      quiet(`${counted(host.count, "link")} in ${counted(host.files.length, "file")}`)),
  ], () => [
    paged(host.addresses, ([address, path, count]) =>
      row([address, `${count > 1 && host.files.length > 1 ? "such as in" : "in"} ${path}`, count]), 10),
    host.unlisted && make("p", "quiet", `Not listed: ${counted(host.unlisted, "more link")} to this host.`),
    make("h3", "", "Where"),
    paged(host.files, row, 5),
  ], shown === 1);
}

searchable("hosts", {
  items: data.hosts,
  narrow(host, holds) {
    const addresses = host.addresses.filter(([address, path]) => holds(host.host, address, path));
    if (addresses.length) return { ...host, addresses };
    return host.files.some(([path]) => holds(host.host, path)) && host;
  },
  facets: { "host-kind": (host) => [host.routine ? "routine" : "to check"] },
  status: (hosts) => (data.hosts.length
    ? share(hosts.length, data.hosts.length, "host") + (hosts.some((host) => host.routine)
      ? ". Routine ones come last: placeholders, and what formats, licences and our own documents name." : "")
    : "There is no outside address."),
  draw: drawHost,
  step: 15,
});

// Repairs

// The line in three parts, of which the second is what the other line lacks. It is cut between words.
function changedPart(line, other) {
  const [own, others] = [line, other].map((text) => text.split(/([^\p{L}\p{N}])/u));
  const most = Math.min(own.length, others.length);
  let [head, tail] = [0, 0];
  while (head < most && own[head] === others[head]) head++;
  while (tail < most - head && own.at(-1 - tail) === others.at(-1 - tail)) tail++;
  return [own.slice(0, head), own.slice(head, own.length - tail), own.slice(own.length - tail)].map((part) => part.join(""));
}

function drawDiff(lines) {
  const sign = (index) => lines[index]?.[0];
  return paged(lines, (line, index) => {
    if (line[0] !== "-" && line[0] !== "+") {
      return make("div", "hunk", line.replace(/^@@ -(\d+)\S* \S+ @@/, "line $1").replace(/^\\ /, ""));
    }
    const step = line[0] === "-" ? 1 : -1;
    const isPair = sign(index + step) === (step > 0 ? "+" : "-")
      && sign(index - step) !== line[0] && sign(index + 2 * step) !== sign(index + step);
    const parts = isPair ? changedPart(line.slice(1), lines[index + step].slice(1)) : [line.slice(1)];
    return make(step > 0 ? "del" : "ins", "", make("span", "sign", line[0]), ...alternating(parts, "mark"));
  }, 45, "diff");
}

function drawRepair(repair, index, shown) {
  const others = repair.paths.length - 1;
  const [removed, added] = ["-", "+"].map((sign) => sum(repair.diff, (line) => line[0] === sign));
  const summary = [
    make("span", "", code(repair.paths[0]), others && ` and ${counted(others, "more file")}, changed alike`),
    make("span", "facts", make("span", "quiet", ...prose(repair.what)),
      repair.diff.length && quiet(`−${number(removed)} +${number(added)}`)),
  ];
  if (!others && !repair.diff.length) return make("div", "card", make("div", "heading", ...summary));
  return fold("card", summary, () => [
    repair.diff.length && drawDiff(repair.diff),
    others && paged(repair.paths, (path) => make("div", "row", code(path)), 5),
  ], shown === 1 || (index === 0 && repair.diff.length > 0));
}

const filesIn = (repairs) => new Set(repairs.flatMap((repair) => repair.paths.map((path) => path.split("!/")[0]))).size;

searchable("repairs", {
  items: data.repairs.map((repair) => ({ ...repair, text: [repair.what, ...repair.diff].join("\n") })),
  narrow(repair, holds) {
    const paths = repair.paths.filter((path) => holds(path, repair.text));
    return paths.length && { ...repair, paths };
  },
  status: (repairs) => share(filesIn(repairs), filesIn(data.repairs), "file"),
  draw: drawRepair,
  step: 15,
});

// Files

for (const name of ["files", "coverage"]) {
  searchable(name, {
    items: data[name],
    narrow: (row, holds) => holds(...row) && row,
    facets: { [`${name}-kind`]: ([, kinds]) => kinds },
    status: (rows) => share(rows.length, data[name].length, "entry", "entries"),
    draw: ([path, kinds, size, note]) => make("div", "row", code(path), quiet(size),
      make("small", "quiet", make("strong", "", kinds.join(", ")), note && " · ", ...prose(note))),
    step: name === "files" ? 20 : 10,
  });
}

for (const node of document.querySelectorAll(".prose")) node.replaceChildren(...prose(node.textContent));
// A jump within the page makes a history entry of its own, which has to know the filters too.
addEventListener("popstate", saveFilters);
