// The list of findings. Its place has `filter`, `rule`, `only`, the path of a `cause`, and `chains` to add the warnings
// that match on the way. Such errors are always shown, since a folder that fails the check must not look clean.
const OPEN_CARDS = { error: 3, warning: 1 };  // of each rule

function showFindings() {
  showFindingControls();
  const cards = release.cards.filter(({ section, cause }) => {
    if (place.rule && section.rule !== place.rule) return false;
    if (place.cause && release.paths[cause] !== place.cause) return false;
    return !place.only || place.only === "fixable" || place.only === section.severity;
  });
  const isWanted = (finding) => place.only !== "fixable" || finding.fixable;
  const { byThemselves, onTheWay } = search(cards, place.filter ?? "", isWanted);
  const errors = onTheWay.filter(({ card }) => card.section.severity === "error");
  const addsWarnings = place.chains || byThemselves.length === 0;
  const matches = oneForEachCard([...byThemselves, ...(addsWarnings ? onTheWay : errors)]);
  fill(byId("finding-status"), findingStatus(...[byThemselves, onTheWay, errors].map(findingCount)));
  fill(byId("finding-list"), release.sections.map((section) => drawSection(section, matches)));
  if (release.cards.length === 0) fill(byId("finding-list"), make("p", { className: "card" }, emptySentence()));
}

function oneForEachCard(matches) {
  const byCard = new Map();
  for (const match of matches) {
    const first = byCard.get(match.card);
    byCard.set(match.card, first ? { ...first, findings: [...first.findings, ...match.findings] } : match);
  }
  return [...byCard.values()];
}

function showFindingControls() {
  const counts = new Map();
  for (const { rule, cards } of release.sections) counts.set(rule, (counts.get(rule) ?? 0) + findingCount(cards));
  const rules = [...counts].map(([rule, count]) => [rule, `${rule} (${number(count)})`]);
  const kinds = [["", "Errors and warnings"], ["error", "Errors"], ["warning", "Warnings"]];
  if (release.cards.some((card) => card.head.fixable)) kinds.push(["fixable", "What --fix can mend"]);
  setField("finding-filter", place.filter);
  setMenu("rule-filter", [["", "All rules"], ...rules], place.rule);
  setMenu("kind-filter", kinds, place.only);
  byId("finding-controls").hidden = release.cards.length === 0;
}

function findingStatus(ownCount, wayCount, wayErrorCount) {
  if (release.cards.length === 0) return releasesThatMatch();
  if (!place.filter?.trim() && !place.rule && !place.only && !place.cause) return drawOverview();
  const showAll = link({ view: "findings" }, "", "Show all");
  if (ownCount + wayCount === 0) return ["No finding matches. ", namesakesThatMatch(), releasesThatMatch(), showAll];
  const where = "only in a chain or a list of files";
  if (ownCount === 0) return [`Matched ${where}: ${plural(wayCount, "finding")}. `, showAll];
  const cause = place.cause ? `, caused by ${place.cause}` : "";
  const warningCount = wayCount - wayErrorCount;
  const show = link({ ...place, chains: "yes" }, "", "Show those too");
  const hide = link({ ...place, chains: "" }, "", "Hide those");
  return [
    `Matched: ${number(ownCount)} of ${plural(findingCount(release.cards), "finding")}${cause}. `,
    wayErrorCount && `Also shown: ${plural(wayErrorCount, "error")} that matched ${where}. `,
    warningCount && [`Matched ${where}: ${plural(warningCount, "more warning")}. `, place.chains ? hide : show],
    !warningCount && showAll,
  ];
}

// `net/` is the folder at the top if there is one, and `/net/` is any below it.
function namesakesThatMatch() {
  const filter = `/${place.filter?.trim() ?? ""}`;
  const hasMatch = /^\/\S+\/$/.test(filter) && search(release.cards, filter).byThemselves.length;
  return hasMatch && [link({ ...place, filter }, "", "A deeper folder of that name has findings."), " "];
}

// A line that was pasted from a report may be of any release.
function releasesThatMatch() {
  if (!place.filter?.trim()) return [];
  const shown = report.releases.find(({ name }) => name === release.name);
  const matching = report.releases.filter((other) => {
    selectRelease(other);
    return other !== shown && search(release.cards, place.filter).byThemselves.length;
  });
  selectRelease(shown);
  return matching.map(({ name }) => [link({ ...place, release: name }, "", `${name} has a match.`), " "]);
}

// The first rule may fill many screens.
function drawOverview() {
  if (release.sections.length < 2) return [];
  return release.sections.map(({ rule, severity, cards }) => {
    const text = `${SIGNS[severity]} ${rule}: ${plural(findingCount(cards), severity)}`;
    return [link({ view: "findings", rule }, `badge ${severity}`, text), " "];
  });
}

function drawSection(section, allMatches) {
  const matches = allMatches.filter((match) => match.card.section === section);
  if (matches.length === 0) return [];
  const { rule, severity, reason } = section;
  return [
    make("h2", {}, rule, " ", badge(severity, plural(findingCount(matches), severity))),
    reason && muted(reason),
    paged(`${severity} ${rule}`, "div", matches, (match, index) => drawCard(match, index < OPEN_CARDS[severity])),
  ];
}

function emptySentence() {
  if (!release.complete) return "Nothing was found, but not everything could be checked.";
  const findings = release.baselined ? "new findings" : "findings";
  const where = report.releases.length > 1 ? ` in ${release.name}` : "";
  return `No ${findings}${where}, with ${plural(release.ruleCount, "rule")} applied.`;
}

function startFindings() {
  byId("finding-filter").oninput = (event) => amend({ filter: event.target.value, cause: "" });
  byId("rule-filter").onchange = (event) => go(addressOf({ ...place, rule: event.target.value, cause: "" }));
  byId("kind-filter").onchange = (event) => go(addressOf({ ...place, only: event.target.value }));
}
