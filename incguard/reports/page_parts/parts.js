// The rows of the matrix, which are its columns too, and what its cells count.
const MAX_PARTS = 150;
const MAX_FILES_BESIDE_FOLDERS = 20;

// A part has a `name` and `files`. It may have the place that it `opens`, and it may be `outside` what was opened.
function matrixParts(scope) {
  const { by, folder, files, skip } = scope;
  const { parts, noun, others } = by === "folders" ? folderParts(folder, files) : namedParts(by);
  parts.sort((a, b) => b.files.length - a.files.length);
  const filesOf = (some) => some.flatMap((part) => part.files);
  const shown = parts.slice(skip, skip + MAX_PARTS).sort((a, b) => a.name.localeCompare(b.name, "en"));
  const [before, after] = noun === "files" ? ["earlier", "more"] : ["larger", "smaller"];
  const opening = (count) => ({ ...scope, skip: count });
  const end = skip + MAX_PARTS;
  const previous = Math.max(skip - MAX_PARTS, 0);
  const rest = [
    { name: `(${after} ${noun})`, files: filesOf(parts.slice(end)), opens: opening(end) },
    { name: `(${before} ${noun})`, files: filesOf(parts.slice(0, skip)), opens: opening(previous), outside: true },
    ...others.map((part) => ({ ...part, outside: part.outside || skip > 0 })),
  ];
  return [...shown, ...rest].filter((part) => part.files.length);
}

// The folders and the files in `folder`.
function folderParts(folder, hasOnlyFiles) {
  const here = { files: [] };
  const unplaced = { name: "(folder unknown)", files: [], outside: folder !== "" };
  const elsewhere = { name: "(elsewhere)", files: [], outside: true };
  const folders = new Map();
  const partOf = (file) => {
    const path = release.paths[file];
    if (release.kinds[file] === NAME_ONLY) return unplaced;
    if (!path.startsWith(folder)) return elsewhere;
    const name = path.slice(folder.length, path.indexOf("/", folder.length) + 1);
    if (!name) return here;
    if (!folders.has(name)) {
      folders.set(name, { name, files: [], opens: { view: "matrix", by: "folders", folder: folder + name } });
    }
    return folders.get(name);
  };
  for (const file of ownFiles()) partOf(file).files.push(file);
  const filePart = (file) => {
    const path = release.paths[file];
    return { name: path.slice(folder.length), files: [file], opens: { view: "files", file: path } };
  };
  const subfolders = [...folders.values()];
  if (folder === "" && subfolders.length === 0) return { parts: ownFiles().map(filePart), noun: "files", others: [] };
  if (hasOnlyFiles || subfolders.length === 0) {
    const below = { name: "(subfolders)", files: subfolders.flatMap((part) => part.files), outside: true };
    return { parts: here.files.map(filePart), noun: "files", others: [below, unplaced, elsewhere] };
  }
  const named = filesWithOwnRow(here.files);
  const rest = {
    name: named.length ? "(other files here)" : "(files here)",
    files: here.files.filter((file) => !named.includes(file)),
    opens: { view: "matrix", by: "folders", folder, files: "only" },
  };
  return { parts: subfolders, noun: "folders", others: [...named.map(filePart), rest, unplaced, elsewhere] };
}

// Many files would crowd out the folders beside them. Then only those that are to be edited have a row, errors first.
function filesWithOwnRow(files) {
  if (files.length <= MAX_FILES_BESIDE_FOLDERS) return files;
  const here = new Set(files);
  const toEdit = release.cards.flatMap((card) => [card.head.file, ...card.faults.map((fault) => fault.source)]);
  const chosen = [...new Set(toEdit)].filter((file) => here.has(file)).slice(0, MAX_FILES_BESIDE_FOLDERS);
  return chosen.sort((a, b) => a - b);
}

// A file that is in several groups counts for the first.
function namedParts(by) {
  const left = new Set(ownFiles());
  const lists = by === "groups" ? release.groups : release.buildTargets;
  const parts = lists.map(([name, list]) => ({ name, files: filesOfList(list).filter((file) => left.delete(file)) }));
  return { parts, noun: by, others: [{ name: "(other files)", files: [...left] }] };
}

function rowsOfFiles(parts) {
  const rows = new Int32Array(release.files.length).fill(-1);
  parts.forEach((part, row) => part.files.forEach((file) => (rows[file] = row)));
  return rows;
}

// For each row and column, the edges from the one to the other. Those between two parts outside are left out.
function matrixCells(parts) {
  const rows = rowsOfFiles(parts);
  const cells = parts.map(() => parts.map(() => []));
  release.targets.forEach((target, edge) => {
    const row = rows[release.sources[edge]];
    const column = rows[target];
    if (row < 0 || column < 0 || (parts[row].outside && parts[column].outside)) return;
    cells[row][column].push(edge);
  });
  return cells;
}

// For each row, the section of each finding there that no cell can show: one about a whole file, or an outside header.
function findingsWithNoCell(parts) {
  const ofRows = parts.map(() => []);
  const rows = rowsOfFiles(parts);
  for (const card of release.cards) {
    const inCells = card.faults.filter((fault) => release.kinds[fault.target] !== EXTERNAL);
    const withCell = new Set(inCells.map((fault) => fault.source));
    // The include to remove, from a cycle or to keep a limit, need not be in the files that the findings are at.
    if (withCell.size && (card.findings.length === 1 || card.cause !== undefined)) continue;
    for (const { file } of card.findings) {
      const row = rows[file] ?? -1;
      if (row >= 0 && !withCell.has(file)) ofRows[row].push(card.section);
    }
  }
  return ofRows;
}

// The matrix opens on the folder that holds the errors, or else all of the project.
function firstFolder() {
  const errors = release.cards.filter((card) => card.section.severity === "error");
  const ends = errors.flatMap((card) => card.faults).flatMap((fault) => [fault.source, fault.target]);
  const places = errors.flatMap((card) => card.findings).map((finding) => finding.file);
  const atFault = [...ends, ...places].filter((file) => isInGraph(file) && release.kinds[file] !== EXTERNAL);
  const paths = (atFault.length ? atFault : ownFiles()).map((file) => release.paths[file]);
  const above = (path) => path.slice(0, path.slice(0, -1).lastIndexOf("/") + 1);
  let folder = above(paths[0] ?? "");
  for (const path of paths) {
    while (!path.startsWith(folder)) folder = above(folder);
  }
  return folder;
}
