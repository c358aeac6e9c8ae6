// The list of findings.
function drawChain(steps, finding) {
  const items = steps.flatMap(([source, target, line, evidence, condition, code], index) => {
    const atFault = paths[source] === finding.path && target === finding.target;
    const item = make("li", { className: `${EVIDENCE[evidence]} ${atFault ? "fault" : ""}` },
      fileLink(source, line), code ? make("pre", {}, texts[code]) : make("br", {}), remarks(evidence, condition));
    const goesOn = steps[index + 1] && steps[index + 1][0] === target;
    return goesOn ? [item] : [item, make("li", { className: "end" }, fileLink(target))];
  });
  return make("ol", { className: "chain" }, items);
}

function listTitle(finding) {
  if (finding.tangle) return `${plural(finding.total, "member")} of this tangle`;
  if (finding.limit) return `${plural(finding.total, "file")} over the limit`;
  return `${plural(finding.total, "file")} reach this include`;
}

function drawListed(finding) {
  const value = (index) => (finding.values.length ? make("span", { className: "muted" }, ` ${finding.values[index]}`) : "");
  const rows = paged("ul", finding.listed, (file, index) => make("li", {}, fileLink(file), value(index)));
  const rest = finding.total - finding.listed.length;
  return make("details", {}, make("summary", {}, listTitle(finding)), rows, rest ? make("p", { className: "muted" }, `and ${rest} more`) : "");
}

const findingCount = (blocks) => blocks.reduce((sum, block) => sum + block.count, 0);

function drawDetails(finding) {
  const parts = finding.sentences.map((sentence) => make("p", { className: "sentence" }, sentence));
  if (finding.chain.length) parts.push(drawChain(finding.chain, finding));
  if (finding.cut.length > 1) {
    const rows = finding.cut.map(([source, target, line]) => make("li", {}, fileLink(source, line), " \u2192 ", fileLink(target)));
    parts.push(make("h3", {}, "Includes to cut"), make("ul", {}, rows));
  }
  if (finding.total > 1) parts.push(drawListed(finding));
  if (finding.origin) parts.push(make("p", { className: "muted" }, "Shown in ", make("code", {}, finding.origin)));
  return parts.length ? parts : [make("p", { className: "muted" }, "There is no chain to show.")];
}

function drawFinding(finding, severity, open) {
  const card = make("details", { className: `card finding ${severity}`, open },
    make("summary", {}, make("span", { className: "path" }, pathParts(finding.path, finding.line)), finding.message));
  const fill = () => card.open && card.children.length === 1 && card.append(...drawDetails(finding));
  card.ontoggle = fill;
  fill();
  return card;
}

function searchText(finding) {
  const files = [...finding.listed, ...finding.chain.map((step) => step[1])];
  return (finding.text ??= [finding.path, finding.message, ...files.map((file) => paths[file] ?? file)].join(" "));
}

function showFindings() {
  const matches = matcher(byId("finding-filter").value);
  const chosen = byId("rule-filter").value;
  const sections = data.rules.flatMap((rule, index) => {
    const wanted = !chosen || chosen === rule.severity || chosen === String(index);
    const findings = wanted ? rule.findings.filter((finding) => matches(`${rule.id} ${searchText(finding)}`)) : [];
    if (!findings.length) return [];
    const heldCount = findingCount(rule.findings);
    const held = rule.total > heldCount ? ` This page holds the ${heldCount} worst of ${rule.total}.` : "";
    const opened = rule.severity === "error" ? 3 : 1;
    return [
      make("h2", {}, rule.id, " ", make("span", { className: `badge ${rule.severity}` }, plural(findingCount(findings), rule.severity))),
      make("p", { className: "muted" }, rule.reason + held),
      ...paged("div", findings, (finding, place) => drawFinding(finding, rule.severity, place < opened)),
    ];
  });
  const empty = data.rules.length ? "No finding matches." : data.complete ? "Every rule holds." : "No findings.";
  byId("finding-list").replaceChildren(...(sections.length ? sections : [make("p", { className: "card" }, empty)]));
}

function startFindings() {
  byId("rule-filter").replaceChildren(new Option("All rules", ""), new Option("Errors", "error"), new Option("Warnings", "warning"),
    ...data.rules.map((rule, index) => new Option(`${rule.id} (${rule.total})`, index)));
  byId("finding-filter").oninput = byId("rule-filter").onchange = showFindings;
  if (report.notices.length) {
    byId("notices").replaceChildren(make("h2", {}, "Notes"), ...paged("ul", report.notices, (text) => make("li", { className: "muted" }, text)));
  }
  showFindings();
}
