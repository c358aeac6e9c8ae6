// One card: a finding, or all the findings that have one cause.
const FOLDED_FROM = 9;  // steps of a chain, or rows of a list
const STEPS_BEFORE_FOLD = 3;

// `findings` are those of the card's that were asked for.
function drawCard({ card, findings, isOnTheWay }, open) {
  const { head, section } = cardAbout(card, findings[0]);
  const share = `${number(findings.length)} of its ${plural(card.findings.length, "finding")}`;
  const title = [
    make("span", { className: "path" }, placeParts(head.file, head.line)),
    " ",
    head.message,
    findings.some((finding) => finding.fixable) && fixBadge(),
    findings.length < card.findings.length && [" ", badge("plain", share)],
    isOnTheWay && [" ", badge("plain", "matches in its chain or its files")],
  ];
  const className = `card finding ${section.severity}`;
  return folding(card.key, { className, open }, title, () => drawDetails(card, findings));
}

function drawDetails(card, findings) {
  const first = cardAbout(card, findings[0]);
  return [
    card.sentences.map((sentence) => make("p", { className: "sentence" }, sentence)),
    card.findingsTitle && drawFindings(card, findings),
    first.chain.length ? drawChain(first) : drawPlace(first),
    card.cutTitle && drawCut(card),
    first.relatedTitle && drawRelated(first),
    first.head.origin && muted("Shown in ", make("code", {}, placeText(first.head.origin))),
  ];
}

function drawPlace({ head, code }) {
  const item = make("li", { className: "end" }, fileLink(head.file, head.line), code && make("pre", {}, code));
  return make("ol", { className: "chain" }, item);
}

function drawFindings(card, findings) {
  const key = `${card.key} findings`;
  const isNarrowed = findings.length < card.findings.length;
  const title = isNarrowed ? `${number(findings.length)} of the ${card.findingsTitle}` : card.findingsTitle;
  const open = isNarrowed && findings.length < FOLDED_FROM;
  const drawRow = ({ file, line, message }) => {
    return make("li", {}, fileLink(file, line), " ", make("span", { className: "muted" }, message));
  };
  return folding(key, { open }, title, () => paged(key, "ul", findings, drawRow));
}

function drawCut(card) {
  const key = `${card.key} cut`;
  const open = card.cut.length < FOLDED_FROM;
  const drawRow = (step) => make("li", {}, bothEnds(step), remarks(step));
  return folding(key, { open }, card.cutTitle, () => paged(key, "ul", card.cut, drawRow));
}

function drawRelated(card) {
  const key = `${card.key} related`;
  return folding(key, {}, card.relatedTitle, () => {
    const evidence = card.areSources ? routeEvidence(card) : new Map();
    const drawRow = (file) => make("li", {}, fileLink(file), remarks({ evidence: evidence.get(file) }));
    return paged(key, "ul", filesOfList(card.related), drawRow);
  });
}

const isFaultOf = (card, step) => card.faults.some((fault) => isAtFault(step, fault));
const helpsToRemove = (card, step) => card.removals.some((removal) => isAtFault(step, removal));

// A long chain shows its first steps, its last one and those to remove. The stretches between them are folded.
function drawChain(card) {
  const { chain } = card;
  const isMarked = (step) => isFaultOf(card, step) || helpsToRemove(card, step);
  const isAlwaysShown = (index) => index < STEPS_BEFORE_FOLD || index === chain.length - 1 || isMarked(chain[index]);
  const items = [];
  let stretch = [];
  for (const index of chain.keys()) {
    if (chain.length >= FOLDED_FROM && !isAlwaysShown(index)) {
      stretch.push(index);
      continue;
    }
    items.push(drawStretch(card, stretch), drawStep(card, index));
    stretch = [];
  }
  return make("ol", { className: "chain" }, items);
}

function drawStretch(card, indexes) {
  const drawSteps = () => indexes.map((index) => drawStep(card, index));
  if (indexes.length < 2) return drawSteps();
  const title = `${number(indexes.length)} more steps`;
  const details = folding(`${card.key} step ${indexes[0]}`, {}, title, () => make("ol", {}, drawSteps()));
  return make("li", { className: "fold" }, details);
}

function drawStep(card, index) {
  const step = card.chain[index];
  const isFault = isFaultOf(card, step);
  const item = make("li", { className: "step" },
    fileLink(step.source, step.line),
    isFault && [" ", badge(card.section.severity, `${SIGNS[card.section.severity]} at fault`)],
    helpsToRemove(card, step) && [" ", badge("plain", "removing this helps")],
    step.code && make("pre", {}, step.code),
    remarks(step));
  item.classList.toggle("fault", isFault);
  item.classList.toggle("inferred", step.evidence === INFERRED);
  item.classList.toggle("reached", step.evidence === REACHED);
  // In a cycle of folders, one include's target is not the next one's source.
  const goesOn = card.chain[index + 1]?.source === step.target;
  return [item, !goesOn && make("li", { className: "end" }, fileLink(step.target))];
}
