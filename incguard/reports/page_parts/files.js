// Any file's findings, includes and includers. Its place has `search` and `file`.
// What an unresolved include says of the name that it leads to. The first that applies is shown.
const PROBLEM_SENTENCES = {
  "ambiguous": "This name was not resolved to one file.",
  "case": "This name was not found, but the project has it in other letter case.",
  "unread-header": "This header is outside the project and was not read, but it leads to files of the project.",
  "outside-docs": "The docs have no page for this header. The project may still have it.",
  "missing": "This name was not found on the search path.",
};
// A line with an include, as an editor, grep or a diff shows it, or only its `<a.h>`. It may be half typed.
const PASTED_INCLUDE = /(?:^|#\s*\w+)\s*(["<])([^">]*)/;

function showFiles() {
  setField("file-search", place.search);
  const found = searchFiles(place.search ?? "");
  const drawRow = (file) => {
    const row = link({ view: "files", search: place.search, file: release.paths[file] }, "path", placeParts(file));
    if (release.paths[file] === place.file) row.setAttribute("aria-current", "true");
    return make("li", {}, row);
  };
  fill(byId("file-list"), make("h3", {}, plural(found.length, "file")), paged("files", "ul", found, drawRow));
  fill(byId("file-view"), drawChosenFile());
}

function searchFiles(query) {
  const [, opening, spelling] = query.match(PASTED_INCLUDE) ?? [];
  const typed = wordsOf(spelling ?? query).map((word) => splitPlace(word).path.replace(/^(\.\.\/)+/, ""));
  if (typed.length === 0) return ownFiles();
  const words = typed.map(simplified);
  const paths = simplePaths();
  let found = release.files.filter((file) => words.every((word) => paths[file].includes(word)));
  if (found.length === 0) {
    const isMeant = fromAboveProject(words.join(" "));
    found = release.files.filter((file) => isMeant(paths[file]));
  }
  return bestFirst(found, typed.at(-1), opening === "<");
}

// The file that was named comes first, in its own letter case. Of its namesakes, the most included is the likeliest.
function bestFirst(files, name, isInAngles) {
  const includerCounts = new Int32Array(release.files.length);
  for (const target of release.targets) includerCounts[target]++;
  const outside = release.paths.indexOf(`<${name}>`);
  // The check took <time.h> for the system's, whatever time.h the project has.
  const meant = isInAngles && files.includes(outside) && !release.candidates.has(outside) ? [outside] : [];
  const tests = [
    (path) => endsWithPath(name, path),
    (path) => endsWithPath(path, name) || path === `<${name}>`,
    (path) => endsWithPath(simplified(path), simplified(name)),
  ];
  const mostIncludedFirst = (a, b) => includerCounts[b] - includerCounts[a];
  const named = tests.flatMap((test) => files.filter((file) => test(release.paths[file])).sort(mostIncludedFirst));
  const own = files.filter((file) => release.kinds[file] !== EXTERNAL);
  return [...new Set([...meant, ...named, ...own, ...files])];
}

function drawChosenFile() {
  if (!place.file) return muted("Choose a file to see its findings, what it includes and what includes it.");
  const file = release.paths.indexOf(place.file);
  const heading = make("h2", { id: "file-name", className: "path", tabIndex: -1 }, place.file);
  if (file < 0 || !isInGraph(file)) {
    return [heading, muted(`${report.releases.length > 1 ? release.name : "This report"} has no such file.`)];
  }
  const includers = edgesWhere((_, target) => target === file);
  if (release.kinds[file] === EXTERNAL) return [heading, drawExternal(file, includers), drawIncluders(file, includers)];
  return [
    heading,
    release.kinds[file] === NAME_ONLY && muted("The input gives only the end of this file's path, and not its folder."),
    drawCost(file),
    drawFileFindings(file),
    drawIncludes(file),
    drawIncluders(file, includers),
  ];
}

function drawCost(file) {
  const cost = release.costs?.files[file];
  if (!cost) return null;
  const [own, withAll, units] = cost;
  const sizes = `${byteSize(own)}, and ${byteSize(withAll)} with all that it pulls in.`;
  const sentence = make("p", {}, `${sizes} It is compiled into ${plural(units, "unit")}.`);
  const drawMethod = () => muted(release.costs.method);
  const method = folding("cost", { className: "muted" }, "How this report counts bytes", drawMethod);
  return make("div", { id: "file-cost" }, sentence, method);
}

function byteSize(count) {
  const [scale, unit] = [[1e9, "GB"], [1e6, "MB"], [1e3, "kB"]].find(([each]) => count >= each * 0.99995) ?? [];
  return scale ? `${(count / scale).toFixed(1)} ${unit}` : `${count} B`;
}

function drawExternal(file, includers) {
  const problems = new Set(includers.map((edge) => release.problems.get(edge)));
  const problem = Object.keys(PROBLEM_SENTENCES).find((each) => problems.has(each));
  if (!problem) return muted("No file of the project was found under this name.");
  const candidates = release.candidates.get(file) ?? [];
  const title = problem === "unread-header" ? "It leads to" : "It may mean";
  return [
    muted(PROBLEM_SENTENCES[problem]),
    candidates.length && [listTitle(title, candidates.length), fileList("candidates", candidates)],
  ];
}

function drawFileFindings(file) {
  const own = [];
  const caused = [];
  for (const card of release.cards) {
    const findings = card.findings.filter((finding) => finding.file === file);
    if (findings.length) own.push({ card, findings });
    const above = card.cause === file ? card.findings.filter((finding) => finding.file !== file) : [];
    if (above.length) caused.push({ card, findings: above });
  }
  const filter = filterFor({ file });
  const onTheWay = search(release.cards, filter).onTheWay.filter(({ card }) => card.cause !== file);
  const otherCount = findingCount(onTheWay);
  const noun = own.length || caused.length ? "other finding" : "finding";
  const others = link({ view: "findings", filter, chains: "yes" }, "", plural(otherCount, noun));
  const rows = [...own.map(drawFileFinding), ...caused.map(drawCaused)];
  return [
    rows.length && [findingsTitle(findingCount(own), findingCount(caused)), make("ul", {}, rows)],
    otherCount && muted("It has a part in ", others, "."),
  ];
}

function findingsTitle(ownCount, causedCount) {
  if (causedCount === 0) return listTitle("Findings", ownCount);
  const shares = `${number(ownCount)} in this file, and ${number(causedCount)} that it causes`;
  return make("h3", {}, `Findings (${number(ownCount + causedCount)}): ${shares}`);
}

function drawFileFinding({ card, findings }) {
  const drawOne = (finding) => make("div", {},
    lineNumber(finding.line),
    finding.message,
    " ",
    cardLink(card, finding),
    finding.fixable && fixBadge());
  return make("li", { className: card.section.severity }, findings.map(drawOne));
}

function drawCaused({ card, findings }) {
  const { rule, severity } = card.section;
  const target = { view: "findings", rule, cause: release.paths[card.cause] };
  return make("li", { className: severity },
    `It puts ${plural(findings.length, "file")} over the limit, or further over. `,
    link(target, `badge ${severity}`, `${SIGNS[severity]} ${plural(card.findings.length, severity)}: ${rule}`));
}

const lineNumber = (line) => line && make("code", { className: "muted" }, `${line}: `);

// A list for each kind of edge that there is, under its title.
function drawEdgeLists(edges, titles, drawEnds) {
  if (edges.length === 0) return listTitle(titles.includes, 0);
  const drawList = (title, some) => some.length && [listTitle(title, some.length), edgeList(title, some, drawEnds)];
  const direct = edges.filter((edge) => !isReached(edge));
  return [
    drawList(titles.includes, direct.filter((edge) => !isImport(edge))),
    drawList(titles.imports, direct.filter(isImport)),
    drawList(titles.reached, edges.filter(isReached)),
  ];
}

function drawIncludes(file) {
  const titles = { includes: "Includes", imports: "Imports", reached: "Pulls in, maybe indirectly" };
  const includes = edgesWhere((source) => source === file);
  return [
    drawEdgeLists(includes, titles, (step) => [lineNumber(step.line), fileLink(step.target)]),
    release.gaps.has(file) && muted(release.texts[release.gaps.get(file)]),
  ];
}

function drawIncluders(file, includers) {
  const titles = { includes: "Included by", imports: "Imported by", reached: "Pulled in, maybe indirectly, by" };
  const possible = unresolvedEdges().filter((edge) => candidatesOf(edge).includes(file));
  const unresolved = `${countedEdges(possible)} that could not be resolved`;
  return [
    possible.length && caveat(`The count below may be too low: ${unresolved} may mean this file.`),
    drawEdgeLists(includers, titles, (step) => fileLink(step.source, step.line)),
    possible.length && [listTitle("May also be used by", possible.length), edgeList("possible", possible, bothEnds)],
    !release.hasAllIncludes && muted("Not all of the project's includes are known, so other files may use it too."),
  ];
}

function startFiles() {
  byId("file-search").oninput = (event) => amend({ search: event.target.value });
  byId("file-search").onkeydown = (event) => {
    const first = byId("file-list").querySelector("a");
    if (event.key === "Enter" && first) go(first.hash);
  };
}
