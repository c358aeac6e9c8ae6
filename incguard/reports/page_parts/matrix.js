// The dependency matrix. Its place has `by`, `folder`, `files` and `skip`, and `from` and `to` for one cell.
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// The table that is drawn. It stays while only the chosen cell changes.
let matrix = {};

function showMatrix() {
  const scope = matrixScope();
  const key = addressOf(scope);
  setMenu("matrix-mode", matrixModes(), scope.by);
  if (key !== matrix.key) {
    const parts = matrixParts(scope);
    matrix = { key, scope, parts, cells: matrixCells(parts), noCell: findingsWithNoCell(parts) };
    fill(byId("matrix-trail"), drawTrail(scope));
    fill(byId("matrix-table"), drawTable()).scrollTo(0, 0);
    fill(byId("matrix-caveat"), matrixCaveat());
    setTabStop(byId("matrix-table").querySelector("a"));
  }
  showCell();
}

function matrixModes() {
  const modes = [["folders", "Folders"]];
  if (release.groups.length) modes.push(["groups", "Groups"]);
  if (release.buildTargets.length) modes.push(["targets", "Targets"]);
  return modes;
}

function firstMode() {
  if (release.groups.length && release.kinds.includes(NAME_ONLY)) return "groups";
  return release.buildTargets.length ? "targets" : "folders";
}

function matrixScope() {
  const isChosen = matrixModes().some(([mode]) => mode === place.by);
  const skip = Math.max(parseInt(place.skip) || 0, 0);
  if (isChosen) return { view: "matrix", by: place.by, folder: place.folder ?? "", files: place.files, skip };
  const by = firstMode();
  return { view: "matrix", by, folder: by === "folders" ? firstFolder() : "", skip: 0 };
}

function drawTrail({ by, folder }) {
  if (by !== "folders") return [];
  const links = [link({ view: "matrix", by }, "path", "project/")];
  let path = "";
  for (const name of folder.split("/").slice(0, -1)) {
    path += `${name}/`;
    links.push(link({ view: "matrix", by, folder: path }, "path", `${name}/`));
  }
  return links;
}

function matrixCaveat() {
  const shown = new Set(matrix.parts.filter((part) => !part.outside).flatMap((part) => part.files));
  const mayHaveCell = (edge) => [release.sources[edge], ...candidatesOf(edge)].some((file) => shown.has(file));
  const edges = unresolvedEdges().filter(mayHaveCell);
  return [
    release.evidence.includes(REACHED) && "In brackets: links that may be indirect, and so are no known includes. ",
    edges.length && `Not counted: ${countedEdges(edges)} that could not be resolved to one file.`,
  ];
}

function drawTable() {
  const { parts } = matrix;
  if (parts.every((part) => part.outside)) return muted("There are no files here.");
  const name = (part) => make("span", { className: "path" }, part.name);
  const heading = (part) => (part.opens ? link(part.opens, "path", part.name) : name(part));
  const drawRow = (part, row) => make("tr", {},
    make("th", { scope: "row", title: part.name }, make("div", {}, heading(part), drawRowMarks(row))),
    parts.map((_, column) => drawCell(row, column)));
  const columns = parts.map((part) => make("th", { scope: "col", title: part.name }, name(part)));
  const table = make("table", {},
    make("thead", {}, make("tr", {}, make("th", { className: "corner" }, "from \u2193 to \u2192"), columns)),
    make("tbody", {}, parts.map(drawRow)));
  for (const each of table.querySelectorAll("a")) each.tabIndex = -1;
  return table;
}

function drawRowMarks(row) {
  return SEVERITIES.map((severity) => {
    const count = matrix.noCell[row].filter((section) => section.severity === severity).length;
    const mark = badge(severity, `${SIGNS[severity]} ${number(count)}`);
    mark.title = `${plural(count, severity)} with no cell`;
    return count && mark;
  });
}

function cellTitle(row, column) {
  const edges = matrix.cells[row][column];
  return `${countedEdges(edges)} from ${matrix.parts[row].name} to ${matrix.parts[column].name}`;
}

function cellPlace(row, column) {
  return { ...matrix.scope, from: matrix.parts[row].name, to: matrix.parts[column].name };
}

function worstSeverity(edges) {
  return SEVERITIES.find((severity) => edges.some((edge) => severityOf(edge) === severity));
}

function shortCount(edges) {
  const reachedCount = edges.filter(isReached).length;
  const directCount = edges.length - reachedCount;
  return [directCount && number(directCount), reachedCount && `(${number(reachedCount)})`].filter(Boolean).join(" ");
}

function shareAtFault(edges, severity) {
  const atFault = edges.filter((edge) => severityOf(edge) === severity);
  const share = `${SIGNS[severity]} ${shortCount(atFault)}`;
  return atFault.length === edges.length ? share : `${share} of ${shortCount(edges)}`;
}

function drawCell(row, column) {
  const edges = matrix.cells[row][column];
  const cell = document.createElement("td");
  if (row === column) cell.className = "self";
  if (edges.length === 0) return cell;
  const worst = worstSeverity(edges);
  const cellLink = link(cellPlace(row, column), "", worst ? shareAtFault(edges, worst) : shortCount(edges));
  cellLink.title = cellTitle(row, column) + (worst ? `, with ${worst}s` : "");
  cellLink.setAttribute("aria-label", cellLink.title);
  cell.classList.add(worst ?? "used");
  return fill(cell, cellLink);
}

// In a large matrix they are hard to find.
function drawMarkedCells() {
  const cells = matrix.cells.flatMap((ofRow, row) => ofRow.map((edges, column) => ({ row, column, edges })));
  return SEVERITIES.map((severity) => {
    const marked = cells.filter(({ edges }) => edges.some((edge) => severityOf(edge) === severity));
    const drawRow = ({ row, column, edges }) => {
      const target = cellPlace(row, column);
      const share = shareAtFault(edges, severity);
      return make("li", {}, link(target, "path", `${target.from} \u2192 ${target.to}`), " ", badge(severity, share));
    };
    return marked.length && [make("h3", {}, `Cells with ${severity}s`), paged(severity, "ul", marked, drawRow)];
  });
}

function drawFindingsWithNoCell() {
  const sections = new Set(matrix.noCell.filter((_, row) => !matrix.parts[row].outside).flat());
  if (sections.size === 0) return [];
  const drawRule = ({ rule, severity }) => {
    const target = { view: "findings", rule, filter: matrix.scope.folder };
    return [link(target, `badge ${severity}`, `${SIGNS[severity]} ${rule}`), " "];
  };
  return make("div", { id: "no-cell" },
    make("h3", {}, "Findings with no cell"),
    muted("They are about a whole file, such as its depth, or an outside header. Their rows are marked."),
    release.sections.filter((section) => sections.has(section)).map(drawRule));
}

function showCell() {
  const row = matrix.parts.findIndex((part) => part.name === place.from);
  const column = matrix.parts.findIndex((part) => part.name === place.to);
  const edges = matrix.cells[row]?.[column];
  matrix.unchoose?.();
  if (!edges?.length) {
    const opening = matrix.parts.some((part) => part.opens) ? ", or a row's name to open it" : "";
    const help = muted(`Choose a cell to list what it counts${opening}.`);
    fill(byId("matrix-cell"), help, drawMarkedCells(), drawFindingsWithNoCell());
    return;
  }
  choose(byId("matrix-table").querySelector("tbody").rows[row].cells[column + 1].firstChild);
  const worstFirst = [...SEVERITIES, ""].flatMap((severity) => edges.filter((edge) => severityOf(edge) === severity));
  const close = link(matrix.scope, "close", "Close");
  fill(byId("matrix-cell"), make("h2", {}, cellTitle(row, column)), edgeList("cell", worstFirst, bothEnds), close);
  byId("matrix-cell").scrollTo(0, 0);
}

// The link of the chosen cell leads back to the table alone.
function choose(cellLink) {
  const { hash } = cellLink;
  cellLink.href = addressOf(matrix.scope);
  cellLink.setAttribute("aria-current", "true");
  matrix.unchoose = () => {
    cellLink.href = hash;
    cellLink.removeAttribute("aria-current");
  };
  setTabStop(cellLink);
  revealInPane(cellLink);
}

// Browsers take a cell that lies under the row and column names for visible.
function revealInPane(cellLink) {
  const pane = byId("matrix-table");
  const corner = pane.querySelector(".corner").getBoundingClientRect();
  const cell = cellLink.closest("td, th");
  const { top, bottom, left, right } = cell.getBoundingClientRect();
  const frame = pane.getBoundingClientRect();
  pane.scrollTop += Math.min(top - corner.bottom, 0) + Math.max(bottom - frame.top - pane.clientHeight, 0);
  if (cell.tagName === "TH") return;
  pane.scrollLeft += Math.min(left - corner.right, 0) + Math.max(right - frame.left - pane.clientWidth, 0);
}

// The table is one stop for the Tab key, and the arrow keys move within it.
function setTabStop(chosen) {
  byId("matrix-table").querySelector("a[tabindex='0']")?.setAttribute("tabindex", "-1");
  chosen?.setAttribute("tabindex", "0");
}

function moveInMatrix(event) {
  let cell = event.target.closest("td, th");
  // With Alt, the arrows go back and forward.
  if (!cell || !MOVES[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, right] = MOVES[event.key];
  const { rows } = cell.closest("table");
  do {
    cell = rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + right];
  } while (cell && !cell.querySelector("a"));
  const next = cell?.querySelector("a") ?? nextRowsFirst(event.target, down);
  if (!next) return;
  revealInPane(next);
  next.focus();
}

// A sparse matrix may have cells that share no row or column with the others.
function nextRowsFirst(cellLink, down) {
  const rows = [...cellLink.closest("tbody").rows].filter((row) => row.querySelector("a"));
  if (down === 0) return null;
  return rows[rows.indexOf(cellLink.closest("tr")) + down]?.querySelector("a");
}

function startMatrix() {
  byId("matrix-mode").onchange = (event) => go(addressOf({ view: "matrix", by: event.target.value }));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && place.view === "matrix" && place.from) go(addressOf(matrix.scope));
  });
  byId("matrix-table").onkeydown = moveInMatrix;
  byId("matrix-table").addEventListener("focusin", (event) => setTabStop(event.target.closest("a")));
}
