// Which findings a filter means. Each of its words must match.
// A finding matches by itself through its place, rule, message and the include at fault. A word with `/` or a line in
// it is a place, and is compared only with the finding's own, so that a folder gives the findings that are in it.
// A card matches on the way if the words are anywhere on it, as in its chain or its lists of files.
const withSlashes = (text) => text.replaceAll("\\", "/");
const simplified = (text) => withSlashes(text).toLowerCase();
const endsWithPath = (path, end) => `/${path}`.endsWith(`/${end}`);

function simplePaths() {
  release.simplePaths ??= release.paths.map(simplified);
  return release.simplePaths;
}

function splitPlace(word) {
  const [, path, line] = word.match(/^(?:\.\/)?(.*?)(?::(\d+)(?::\d+)?)?:?$/s);
  return { path, line: Number(line ?? 0) };
}

// A bare name would be found within other names too.
function filterFor(where) {
  const text = placeText(where);
  return text.includes("/") || where.line ? text : `./${text}`;
}

function wordsOf(query) {
  // In the text report, a place may have an arrow before it, and its target or a remark after. Code has its number.
  const text = withSlashes(query).trim().replace(/^(→|->|\d+ \|) +/, "").replace(/ +(→|->) .*| {2}\(.*\)$/, "");
  if (!text) return [];
  // A line of the text report, or of a compiler, stands for the place that it starts with.
  const reportLine = text.match(/^(.+?:\d+):\d+: /);
  if (reportLine) return [reportLine[1]];
  const { path } = splitPlace(simplified(text));
  const isPathWithSpaces = path.includes(" ") && simplePaths().some((known) => known.includes(path));
  return isPathWithSpaces ? [text] : text.split(/\s+/);
}

// The narrowest reading that any path bears out: `net/` is the folder at the top if there is one, not `drivers/net/`.
function pathTest({ path, line }) {
  const known = simplePaths();
  // A folder is among the paths if it is in a cycle, and still stands for its files.
  const readings = path.endsWith("/") ? [] : [(each) => each === path];
  if (path.endsWith("/")) {
    readings.push((each) => each.startsWith(path), (each) => each.includes(`/${path}`));
  } else if (line) {
    readings.push((each) => endsWithPath(each, path));
  }
  readings.push((each) => each.includes(path));
  const reading = readings.find((test) => known.some(test));
  return reading ?? fromAboveProject(path);
}

// A pasted path may start above the project. Then its longest end that the project has is meant.
function fromAboveProject(path) {
  const steps = path.split("/");
  const ends = steps.map((_, start) => steps.slice(start).join("/")).filter(Boolean);
  const tests = ends.map((end) => (each) => `${each}/`.startsWith(end.replace(/\/?$/, "/")));
  return tests.find((test) => simplePaths().some(test)) ?? (() => false);
}

// Two files may differ only in letter case. Then the one that was typed is meant.
function filesAt(wanted) {
  const found = simplePaths().map(pathTest({ ...wanted, path: simplified(wanted.path) }));
  if (wanted.path.endsWith("/")) return found;
  const isAsTyped = (path) => endsWithPath(path, wanted.path) || endsWithPath(wanted.path, path);
  const asTyped = release.paths.map((path, file) => found[file] && isAsTyped(path));
  return asTyped.includes(true) ? asTyped : found;
}

function termOf(typed) {
  const word = simplified(typed);
  const wanted = splitPlace(typed);
  const isPlace = word.includes("/") || wanted.line > 0;
  const files = isPlace ? filesAt(wanted) : simplePaths().map((path) => path.includes(word));
  // The text report gives line 1 for a finding that has none.
  const isAt = (file, line) => files[file] && (!wanted.line || wanted.line === (line || 1));
  // Other words may have a `/` too, as a condition may.
  const isText = !isPlace || !files.includes(true);
  return { word, isText, hasLine: wanted.line > 0, files, isAt };
}

const stepText = (step) => `${step.code} ${step.condition && `when ${step.condition}`}`;

function ownText(card, finding) {
  if (finding.text === undefined) {
    const { chain } = cardAbout(card, finding);
    const atFault = chain.filter((step) => step.source === finding.file && step.line === finding.line);
    finding.text = simplified([card.section.rule, finding.message, card.code, ...atFault.map(stepText)].join(" "));
  }
  return finding.text;
}

function cardText(card) {
  card.text ??= simplified([ownText(card, card.head), ...card.sentences, ...card.chain.map(stepText)].join(" "));
  return card.text;
}

function matchesByItself(card, finding, term) {
  if (term.isAt(finding.file, finding.line)) return true;
  if (term.hasLine && finding.origin) return term.isAt(finding.origin.file, finding.origin.line);
  return term.isText && ownText(card, finding).includes(term.word);
}

function matchesOnTheWay(card, term) {
  const steps = [...card.chain, ...card.cut, ...card.removals, ...card.faults];
  const places = [card.head, ...card.findings].flatMap((finding) => [finding, finding.origin ?? finding]);
  if (places.some(({ file, line }) => term.isAt(file, line))) return true;
  if (steps.some((step) => term.isAt(step.source, step.line))) return true;
  if (term.hasLine) return false;
  if (steps.some((step) => term.files[step.target])) return true;
  if (term.isText && cardText(card).includes(term.word)) return true;
  return filesOfList(card.related).some((file) => term.files[file]);
}

// Gives two lists of a card with those of its findings that match.
function search(cards, query, isWanted = () => true) {
  const terms = wordsOf(query).map(termOf);
  const byThemselves = [];
  const onTheWay = [];
  for (const card of cards) {
    const wanted = card.findings.filter(isWanted);
    const isMatch = (finding) => terms.every((term) => matchesByItself(card, finding, term));
    let findings = wanted.filter(isMatch);
    // The cause of a limit's findings, where its card is shown, need not have one itself.
    if (findings.length === 0 && card.cause !== undefined && isMatch(card.head)) findings = wanted;
    if (findings.length) byThemselves.push({ card, findings });
    const matched = new Set(findings.map((finding) => cardAbout(card, finding)));
    const others = [...new Set(wanted.map((finding) => cardAbout(card, finding)))].filter((part) => !matched.has(part));
    const matching = new Set(others.filter((part) => terms.every((term) => matchesOnTheWay(part, term))));
    const reached = wanted.filter((finding) => matching.has(cardAbout(card, finding)));
    if (reached.length) onTheWay.push({ card, findings: reached, isOnTheWay: true });
  }
  return { byThemselves, onTheWay };
}

const findingCount = (matches) => matches.reduce((sum, match) => sum + match.findings.length, 0);
