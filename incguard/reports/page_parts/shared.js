// The data, and the few ways in which it is shown. All text goes into the page as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const PROJECT = "0", NAME_ONLY = "1", EXTERNAL = "2";
const EVIDENCE = ["", "inferred", "reached"];
const PAGE_SIZE = 50;

// These describe the release that is shown.
let data, paths, texts, holders, faults;

function loadRelease(index) {
  data = report.releases[index];
  paths = data.paths;
  texts = data.texts;
  holders = new Int32Array(data.targets.length);
  let start = 0;
  data.counts.forEach((count, file) => {
    holders.fill(file, start, start + count);
    start += count;
  });
  faults = new Map(data.faults.map(([source, target, severity]) => [source * paths.length + target, severity]));
}

const faultOf = (edge) => faults.get(holders[edge] * paths.length + data.targets[edge]) || "";
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function edgesWhere(wanted) {
  const edges = [];
  for (let edge = 0; edge < holders.length; edge++) if (wanted(holders[edge], data.targets[edge])) edges.push(edge);
  return edges;
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

function pathParts(path, line) {
  const cut = path.startsWith("<") ? 0 : path.lastIndexOf("/") + 1;
  return [make("span", { className: "folder" }, path.slice(0, cut)), path.slice(cut), line ? `:${line}` : ""];
}

function fileLink(file, line) {
  if (typeof file === "string") return make("span", { className: "path" }, file);
  return make("button", { className: "path", onclick: () => openFile(file) }, pathParts(paths[file], line));
}

function remarks(evidence, condition) {
  return [
    evidence ? make("span", { className: "badge inferred" }, report.remarks[evidence]) : "",
    condition ? make("code", { className: "muted" }, `when ${texts[condition]}`) : "",
  ];
}

function edgeRow(edge, ...ends) {
  return make("li", { className: faultOf(edge) }, ends, " ", remarks(+data.evidence[edge], data.conditions[edge]));
}

// A long list is drawn a page at a time.
function paged(tag, items, draw) {
  const list = make(tag, {});
  const more = make("button", { className: "more" });
  const extend = () => {
    const start = list.children.length;
    list.append(...items.slice(start, start + (start ? 4 : 1) * PAGE_SIZE).map((item, index) => draw(item, start + index)));
    const left = items.length - list.children.length;
    Object.assign(more, { hidden: !left, textContent: `Show more (${left.toLocaleString("en")} left)` });
  };
  more.onclick = extend;
  extend();
  return [list, more];
}

function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
