// The elements that the views share. All text goes into the page as text nodes, never as markup.
const PAGE_SIZE = 50;
const SIGNS = { error: "\u2715", warning: "\u25b3" };
const EVIDENCE = {
  [INFERRED]: {
    label: "inferred",
    meaning: "Doxygen's map does not state this include. It was worked out from where the boxes lie.",
  },
  [REACHED]: {
    label: "maybe indirect",
    meaning: "The one file pulls in the other, directly or through other files. The input does not say which.",
  },
};
const PROBLEM_LABELS = {
  "missing": "not found",
  "ambiguous": "not resolved",
  "case": "wrong letter case",
  "unread-header": "not read",
  "outside-docs": "not in the docs",
};

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// `children` may be nested lists, and those that are false or empty are left out.
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function make(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), children);
}

const muted = (...children) => make("p", { className: "muted" }, children);
const listTitle = (title, count) => make("h3", {}, `${title} (${number(count)})`);
const caveat = (text) => make("p", { className: "caveat" }, text);
const badge = (kind, text) => make("span", { className: `badge ${kind}` }, text);
const fixBadge = () => [" ", badge("good", "--fix can mend this")];
const link = (target, className, ...children) => make("a", { href: addressOf(target), className }, children);

function placeText({ file, line }) {
  return line ? `${release.paths[file]}:${line}` : release.paths[file];
}

function placeParts(file, line) {
  const path = release.paths[file];
  const nameStart = release.kinds[file] === EXTERNAL ? 0 : path.lastIndexOf("/") + 1;
  const folder = make("span", { className: "folder" }, path.slice(0, nameStart));
  return [folder, make("wbr", {}), placeText({ file, line }).slice(nameStart)];
}

function fileLink(file, line) {
  if (!isInGraph(file)) return make("span", { className: "path" }, placeParts(file, line));
  return link({ view: "files", file: release.paths[file] }, "path", placeParts(file, line));
}

function bothEnds(step) {
  return [fileLink(step.source, step.line), " \u2192 ", fileLink(step.target)];
}

function evidenceBadge(evidence) {
  const { label, meaning } = EVIDENCE[evidence];
  return make("span", { className: "badge unsure", title: meaning }, label);
}

function remarks(step) {
  return [
    step.evidence && [" ", evidenceBadge(step.evidence)],
    step.condition && [" ", make("code", { className: "muted" }, `when ${step.condition}`)],
  ];
}

function cardLink(card, finding = card.head) {
  const { rule, severity } = card.section;
  const target = { view: "findings", rule, filter: filterFor(finding) };
  return link(target, `badge ${severity}`, `${SIGNS[severity]} ${severity}: ${rule}`);
}

// `drawEnds` shows those of the include's two files that the list's title does not give.
function edgeList(key, edges, drawEnds) {
  return paged(key, "ul", edges, (edge) => {
    const step = stepOf(edge);
    const problem = release.problems.get(edge);
    const isHere = (finding) => finding.file === step.source && finding.line === step.line;
    return make("li", { className: severityOf(edge) },
      drawEnds(step),
      isImport(edge) && [" ", badge("plain", "import")],
      problem && [" ", badge("unsure", PROBLEM_LABELS[problem])],
      cardsAgainst(edge).map((card) => [" ", cardLink(card, card.findings.find(isHere))]),
      remarks(step));
  });
}

function fileList(key, files) {
  return paged(key, "ul", files, (file) => make("li", {}, fileLink(file)));
}

function countedEdges(edges) {
  const direct = edges.filter((edge) => !isReached(edge));
  const reachedCount = edges.length - direct.length;
  if (reachedCount === 0) return countedDirectEdges(direct);
  const reached = `${plural(reachedCount, "link")} that may be indirect`;
  return direct.length ? `${countedDirectEdges(direct)}, and ${reached},` : reached;
}

function countedDirectEdges(edges) {
  const count = edges.length;
  const importCount = edges.filter(isImport).length;
  if (importCount === 0) return plural(count, "include");
  if (importCount === count) return plural(count, "import");
  return `${number(count)} includes and imports`;
}

// A long list is drawn a page at a time. The visit knows by `key` how far.
function paged(key, tag, items, draw) {
  const list = make(tag, {});
  const more = make("button", { className: "more" });
  const extendTo = (length) => {
    const start = list.children.length;
    items.slice(start, length).forEach((item, index) => list.append(draw(item, start + index)));
    const left = items.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${number(left)} left)`;
  };
  more.onclick = () => {
    const start = list.children.length;
    visit.lengths[key] = start + 4 * PAGE_SIZE;
    extendTo(visit.lengths[key]);
    list.children[start].querySelector("a, summary")?.focus();
  };
  extendTo(visit.lengths[key] ?? PAGE_SIZE);
  return [list, more];
}

// Its content exists only while it is open. The visit knows by `key` whether it is.
function folding(key, { className = "", open = false }, title, drawContent) {
  const summary = make("summary", {}, title);
  const details = make("details", { className }, summary);
  const setOpen = (isOpen) => {
    details.open = isOpen;
    summary.nextSibling?.remove();
    if (isOpen) details.append(make("div", {}, drawContent()));
  };
  summary.onclick = (event) => {
    event.preventDefault();
    visit.opened[key] = !details.open;
    setOpen(!details.open);
  };
  setOpen(visit.opened[key] ?? open);
  return details;
}

// An address may ask for what this release does not have. The menu must still show what is in force.
function setMenu(id, choices, chosen = "") {
  const menu = fill(byId(id), choices.map(([value, label]) => new Option(label, value)));
  if (!choices.some(([value]) => value === chosen)) menu.append(new Option(chosen, chosen));
  menu.value = chosen;
}

// Setting a field to what it holds already would move the caret.
function setField(id, text = "") {
  if (byId(id).value !== text) byId(id).value = text;
}
