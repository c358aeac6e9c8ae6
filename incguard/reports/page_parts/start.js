// The header, the choice of release and the tabs. Each view is built when it is first shown for a release.
const starters = new Map([["findings", startFindings], ["matrix", startMatrix], ["files", startFiles]]);
const views = [...starters.keys()];
let unstarted = new Map();

function selectRelease(index) {
  loadRelease(index);
  unstarted = new Map(starters);
  selectTab(views.find((view) => !byId(view).hidden));
}

function selectTab(chosen) {
  for (const view of views) {
    byId(view).hidden = view !== chosen;
    byId(`tab-${view}`).setAttribute("aria-selected", view === chosen);
    byId(`tab-${view}`).tabIndex = view === chosen ? 0 : -1;
  }
  unstarted.get(chosen)?.();
  unstarted.delete(chosen);
}

views.forEach((view, index) => {
  byId(`tab-${view}`).onclick = () => selectTab(view);
  byId(`tab-${view}`).onkeydown = (event) => {
    const move = { ArrowLeft: views.length - 1, ArrowRight: 1 }[event.key];
    if (!move) return;
    const next = views[(index + move) % views.length];
    selectTab(next);
    byId(`tab-${next}`).focus();
  };
});

document.onkeydown = (event) => {
  const search = document.querySelector("section:not([hidden]) input");
  if (event.key === "/" && search && event.target.tagName !== "INPUT") {
    event.preventDefault();
    search.focus();
  }
};

document.title = `incguard: ${report.title}`;
byId("title").textContent = report.failures.length ? "The check is incomplete" : report.title;
byId("title").className = report.state;
byId("summary").textContent = report.summary;
byId("failures").append(...report.failures.map((text) => make("p", { className: "card error" }, text)));
byId("release").append(...report.releases.map((release, index) => new Option(`${release.name} (${release.state})`, index)));
byId("release").value = report.first;
byId("release").onchange = () => selectRelease(byId("release").value);
byId("release-choice").hidden = report.releases.length < 2;
selectRelease(report.first);
