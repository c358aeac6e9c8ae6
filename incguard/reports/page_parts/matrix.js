// The dependency matrix. `partOf` gives each file's row, or -1.
const OUTSIDE = "(elsewhere)", HERE = "(files here)", UNPLACED = "(folder unknown)";
const MAX_PARTS = 150;
let matrixFolder = "";

function folderPart(file) {
  const path = paths[file];
  if (data.kinds[file] === NAME_ONLY) return UNPLACED;
  if (!path.startsWith(matrixFolder)) return OUTSIDE;
  const end = path.indexOf("/", matrixFolder.length);
  return end < 0 ? HERE : path.slice(matrixFolder.length, end + 1);
}

function matrixParts() {
  let labels = paths.map((_, file) => (data.kinds[file] === EXTERNAL ? null : "(other files)"));
  const mode = byId("matrix-mode").value;
  if (mode !== "folders") {
    for (const [name, files] of Object.entries(data[mode]).reverse()) for (const file of files) labels[file] = name;
  } else {
    labels = labels.map((label, file) => label && folderPart(file));
  }
  const sizes = new Map();
  for (const label of labels) if (label) sizes.set(label, (sizes.get(label) || 0) + 1);
  const largest = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a));
  const names = largest.slice(0, MAX_PARTS).sort((a, b) => a.startsWith("(") - b.startsWith("(") || a.localeCompare(b));
  const rows = new Map(names.map((name, row) => [name, row]));
  if (largest.length > MAX_PARTS) names.push("(smaller folders)");
  return { names, partOf: labels.map((label) => (label ? rows.get(label) ?? MAX_PARTS : -1)) };
}

function showCell(button, names, partOf, row, column) {
  byId("matrix-table").querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", "false");
  button.setAttribute("aria-pressed", "true");
  const rank = (edge) => ["error", "warning", ""].indexOf(faultOf(edge));
  const edges = edgesWhere((source, target) => partOf[source] === row && partOf[target] === column).sort((a, b) => rank(a) - rank(b));
  byId("matrix-cell").replaceChildren(make("div", { className: "card" },
    make("h3", {}, `${plural(edges.length, "include")} from ${names[row]} to ${names[column]}`),
    paged("ul", edges, (edge) => edgeRow(edge, fileLink(holders[edge], data.lines[edge]), " \u2192 ", fileLink(data.targets[edge])))));
  byId("matrix-cell").scrollIntoView({ block: "nearest" });
}

function openFolder(folder) {
  matrixFolder = folder;
  showMatrix();
  byId("matrix-trail").lastElementChild.focus();
}

function showMatrix() {
  const { names, partOf } = matrixParts();
  const counts = names.map(() => names.map(() => 0)), marks = names.map(() => []);
  data.targets.forEach((target, edge) => partOf[target] >= 0 && partOf[holders[edge]] >= 0 && counts[partOf[holders[edge]]][partOf[target]]++);
  for (const [source, target, severity] of data.faults) {
    if (partOf[target] >= 0 && marks[partOf[source]][partOf[target]] !== "error") marks[partOf[source]][partOf[target]] = severity;
  }
  const byFolders = byId("matrix-mode").value === "folders";
  const cell = (row, column) => {
    const count = counts[row][column], mark = marks[row][column];
    const title = `${plural(count, "include")} from ${names[row]} to ${names[column]}${mark ? `, with ${mark}s` : ""}`;
    const button = count ? make("button", { title, ariaLabel: title, onclick: () => showCell(button, names, partOf, row, column) }, count) : "";
    return make("td", { className: mark || (row === column ? "self" : count ? "used" : "") }, button);
  };
  const heading = (name) => (byFolders && name.endsWith("/")
    ? make("button", { className: "path", onclick: () => openFolder(matrixFolder + name) }, name) : make("span", { className: "path" }, name));
  byId("matrix-table").replaceChildren(make("table", {},
    make("thead", {}, make("tr", {}, make("th", {}), names.map((name) => make("th", { scope: "col" }, make("span", { className: "path" }, name))))),
    make("tbody", {}, names.map((name, row) => make("tr", {}, make("th", { scope: "row" }, heading(name)), names.map((_, column) => cell(row, column)))))));
  const steps = byFolders ? ["", ...matrixFolder.split("/").slice(0, -1)] : [];
  byId("matrix-trail").replaceChildren(...steps.map((name, index) => make("button",
    { className: "path", onclick: () => openFolder(steps.slice(1, index + 1).map((step) => `${step}/`).join("")) }, `${name || "project"}/`)));
  byId("matrix-cell").replaceChildren();
}

// Arrow keys go to the next cell that has includes.
function moveInMatrix(event) {
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] || [];
  let cell = event.target.closest("td, th");
  if (!cell || down === undefined) return;
  event.preventDefault();
  const rows = cell.closest("table").rows;
  do cell = rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + right];
  while (cell && !cell.querySelector("button"));
  cell?.querySelector("button").focus();
}

// The matrix opens on the folder that holds the errors, or else all of the project.
function firstFolder() {
  const errors = data.faults.filter((fault) => fault[2] === "error").flatMap((fault) => fault.slice(0, 2));
  const placed = (errors.length ? errors : paths.map((_, file) => file)).filter((file) => data.kinds[file] === PROJECT);
  const above = (folder) => folder.slice(0, folder.lastIndexOf("/", folder.length - 2) + 1);
  let folder = placed.length ? above(`${paths[placed[0]]}/`) : "";
  for (const file of placed) while (!paths[file].startsWith(folder)) folder = above(folder);
  return folder;
}

function startMatrix() {
  const hasGroups = Object.keys(data.groups).length > 0;
  byId("matrix-mode").replaceChildren(new Option("Folders", "folders"));
  if (hasGroups) byId("matrix-mode").append(new Option("Groups", "groups"));
  if (Object.keys(data.buildTargets).length > 0) byId("matrix-mode").append(new Option("Targets", "buildTargets", true, true));
  if (hasGroups && data.kinds.includes(NAME_ONLY)) byId("matrix-mode").value = "groups";
  byId("matrix-mode").onchange = showMatrix;
  byId("matrix-table").onkeydown = moveInMatrix;
  matrixFolder = firstFolder();
  showMatrix();
}
