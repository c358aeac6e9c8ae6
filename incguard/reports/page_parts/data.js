// The report's data, and the release that is shown. A file is an index into `paths`, and an edge is one include.
const report = JSON.parse(document.getElementById("data").textContent);
const PROJECT = "0", NAME_ONLY = "1", EXTERNAL = "2";
const INFERRED = 1, REACHED = 2;
const SEVERITIES = ["error", "warning"];

let release;
const unpacked = new Map();

function selectRelease(packed) {
  if (!unpacked.has(packed)) unpacked.set(packed, unpackRelease(packed));
  release = unpacked.get(packed);
}

function unpackRelease(packed) {
  const sections = packed.sections.map((section, index) => unpackSection(section, index, packed));
  const cards = sections.flatMap((section) => section.cards);
  return {
    ...packed,
    sections,
    cards,
    files: packed.counts.map((_, file) => file),
    sources: edgeSources(packed),
    faults: faultsBySource(cards),
    imports: new Set(packed.imports),
    problems: new Map(packed.problems),
    gaps: new Map(packed.gaps),
    candidates: new Map(packed.candidates),
  };
}

function unpackSection(packed, index, tables) {
  const section = { ...packed };
  section.cards = packed.cards.map((card, position) => {
    const key = `${index}.${position}`;
    const whole = Object.assign(unpackCard(card, tables), { section, key });
    card.parts?.forEach((part, row) => (whole.findings[row].card = { ...unpackCard(part, tables), section, key }));
    return whole;
  });
  return section;
}

// `head` is shown in the place of `findings`. For most rules it is the only one.
function unpackCard(packed, { texts, steps }) {
  const text = (index = 0) => texts[index];
  const finding = ([file, line, message, fixable, originFile, originLine]) => {
    const origin = originFile === undefined ? null : { file: originFile, line: originLine };
    return { file, line, message: text(message), fixable, origin };
  };
  const step = (index) => {
    const [source, target, line, evidence, condition, code] = steps[index];
    return { source, target, line, evidence, condition: text(condition), code: text(code) };
  };
  const head = finding(packed.head);
  return {
    head,
    findings: packed.findings?.map(finding) ?? [head],
    findingsTitle: text(packed.findingsTitle),
    cause: packed.cause?.[0],
    code: text(packed.code),
    sentences: (packed.sentences ?? []).map(text),
    chain: (packed.chain ?? []).map(step),
    removals: (packed.removals ?? []).map(step),
    cut: (packed.cut ?? []).map(step),
    cutTitle: text(packed.cutTitle),
    related: packed.related ?? 0,
    areSources: Boolean(packed.areSources),
    relatedTitle: text(packed.relatedTitle),
    faults: (packed.faults ?? []).map(([source, target, line]) => ({ source, target, line })),
  };
}

// Includes with one remedy share a card, and each has one of its own too, for its chain and its sources.
const cardAbout = (card, finding) => finding.card ?? card;

function edgeSources({ counts, targets }) {
  const sources = new Int32Array(targets.length);
  let start = 0;
  counts.forEach((count, file) => {
    sources.fill(file, start, start + count);
    start += count;
  });
  return sources;
}

function faultsBySource(cards) {
  const faults = new Map();
  for (const card of cards) {
    for (const fault of card.faults) {
      if (!faults.has(fault.source)) faults.set(fault.source, []);
      faults.get(fault.source).push({ ...fault, card });
    }
  }
  return faults;
}

// A list is stored as how many files to skip and how many to take, in turn.
function filesOfList(list) {
  const runs = release.lists[list];
  const files = [];
  let file = 0;
  for (let index = 0; index < runs.length; index += 2) {
    file += runs[index];
    for (let taken = 0; taken < runs[index + 1]; taken++) files.push(file++);
  }
  return files;
}

function edgesWhere(isWanted) {
  const { sources, targets } = release;
  const edges = [];
  for (let edge = 0; edge < sources.length; edge++) {
    if (isWanted(sources[edge], targets[edge], edge)) edges.push(edge);
  }
  return edges;
}

// In the form of a chain's step.
function stepOf(edge) {
  return {
    source: release.sources[edge],
    target: release.targets[edge],
    line: release.lines[edge],
    evidence: Number(release.evidence[edge]),
    condition: release.texts[release.conditions[edge]],
  };
}

function isAtFault(step, fault) {
  return step.source === fault.source && step.target === fault.target && (!fault.line || step.line === fault.line);
}

// The cards that ask for this include to be removed, errors first.
function cardsAgainst(edge) {
  const faults = release.faults.get(release.sources[edge]);
  if (!faults) return [];
  const step = stepOf(edge);
  return [...new Set(faults.filter((fault) => isAtFault(step, fault)).map((fault) => fault.card))];
}

// For each file that pulls in the include at fault, the evidence for its best route there: that of its weakest step.
function routeEvidence({ chain }) {
  const last = chain.at(-1);
  const evidence = new Map([[last.source, last.evidence]]);
  const edgesTo = release.files.map(() => []);
  release.targets.forEach((target, edge) => edgesTo[target].push(edge));
  const pending = [last.source];
  for (const target of pending) {
    for (const edge of edgesTo[target]) {
      const source = release.sources[edge];
      const ofRoute = Math.max(evidence.get(target), Number(release.evidence[edge]));
      if (evidence.get(source) <= ofRoute) continue;
      evidence.set(source, ofRoute);
      pending.push(source);
    }
  }
  return evidence;
}

// A generated or outside header is no such edge: it only leads to its candidates.
function unresolvedEdges() {
  const withCandidates = [...release.problems.keys()].filter((edge) => release.candidates.has(release.targets[edge]));
  return withCandidates.filter((edge) => release.problems.get(edge) !== "unread-header");
}

const candidatesOf = (edge) => release.candidates.get(release.targets[edge]);
const isImport = (edge) => release.imports.has(edge);
const isReached = (edge) => Number(release.evidence[edge]) === REACHED;
const severityOf = (edge) => cardsAgainst(edge)[0]?.section.severity ?? "";
const ownFiles = () => release.files.filter((file) => release.kinds[file] !== EXTERNAL);
// Other paths, such as the config's, have no kind and no page.
const isInGraph = (file) => file < release.kinds.length;
