// What all views have in common: the header, the choice of release, the tabs and the notes.
const VIEWS = new Map([["findings", showFindings], ["matrix", showMatrix], ["files", showFiles]]);
// A tab leads back to where the reader last was in its view.
const lastPlaces = new Map();

function showPlace() {
  const chosen = report.releases.find((each) => each.name === place.release);
  const missing = place.release && !chosen && `This report has no release ${place.release}.`;
  selectRelease(chosen ?? report.releases[report.first]);
  place.release = report.releases.length > 1 ? release.name : "";
  if (!VIEWS.has(place.view)) place.view = "findings";
  lastPlaces.set(place.view, place);
  for (const view of VIEWS.keys()) {
    const isShown = view === place.view;
    byId(view).hidden = !isShown;
    byId(`tab-${view}`).setAttribute("aria-selected", isShown);
    byId(`tab-${view}`).tabIndex = isShown ? 0 : -1;
  }
  byId("release").value = release.name;
  document.body.className = place.view;
  document.title = `${place.file ?? place.folder ?? report.title} \u2013 incguard`;
  fill(byId("notes"), missing && caveat(missing), drawFailures(), drawNotes());
  VIEWS.get(place.view)();
}

// After a link or a control was used. The focus stays where it is, unless that is gone or a file was opened.
function arrive(previous) {
  const focused = document.activeElement;
  if (focused.closest("header")) return;
  if (place.view !== previous.view || place.file !== previous.file) scrollTo(0, 0);
  if (place.file) {
    byId("file-name").focus();
  } else if (focused === document.body || focused.closest("[hidden]")) {
    const start = byId(place.view).querySelector(".finding > summary, table a[tabindex='0']");
    (start ?? byId(`tab-${place.view}`)).focus();
  }
  revealChoice();
}

// In a narrow window, the list of a cell lies below the matrix.
function revealChoice() {
  if (place.view === "matrix" && place.from) byId("matrix-cell").scrollIntoView({ block: "nearest" });
}

function drawFailures() {
  const { failures } = report;
  if (failures.length === 0) return [];
  const title = `${plural(failures.length, "reason")} why the check is incomplete`;
  const drawList = () => paged("failures", "ul", failures, (text) => make("li", {}, text));
  return folding("failures", { className: "card error", open: failures.length < FOLDED_FROM }, title, drawList);
}

function drawNotes() {
  const { baselined, suppressed } = release;
  const { notices } = report;
  const evidence = Object.keys(EVIDENCE).filter((kind) => release.evidence.includes(kind));
  const title = `${plural(notices.length, "note")} on this check`;
  const drawNotices = () => paged("notes", "ul", notices, (text) => make("li", {}, text));
  return [
    baselined && muted(`Not shown: ${plural(baselined, "older finding")}, which the baseline or --since accepts.`),
    suppressed && muted(`Not shown: ${plural(suppressed, "finding")} that the config or a comment allows.`),
    evidence.map((kind) => muted(evidenceBadge(kind), " ", EVIDENCE[kind].meaning)),
    notices.length && folding("notes", { className: "muted" }, title, drawNotices),
  ];
}

function openTab(view) {
  byId(`tab-${view}`).focus();
  go(addressOf({ ...lastPlaces.get(view), view, release: place.release }));
}

function startTabs() {
  const views = [...VIEWS.keys()];
  views.forEach((view, index) => {
    byId(`tab-${view}`).onclick = () => openTab(view);
    byId(`tab-${view}`).onkeydown = (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (move && !event.altKey && !event.metaKey) openTab(views.at((index + move) % views.length));
    };
  });
}

function startHeader() {
  byId("title").textContent = report.title;
  byId("title").className = report.state;
  byId("summary").textContent = report.summary;
  fill(byId("release"), report.releases.map(({ name, state }) => new Option(`${name} (${state})`, name)));
  byId("release").onchange = (event) => go(addressOf({ ...place, release: event.target.value }));
  byId("release-choice").hidden = report.releases.length < 2;
}

document.onkeydown = (event) => {
  const field = byId(place.view).querySelector("input");
  if (event.key === "/" && field && event.target.tagName !== "INPUT") {
    event.preventDefault();
    field.focus();
  }
};

startHeader();
startTabs();
startFindings();
startMatrix();
startFiles();
startHistory();
