// The header and the tabs. Each view is built when it is first shown.
const unstarted = new Map([["findings", startFindings], ["matrix", startMatrix], ["files", startFiles]]);
const views = [...unstarted.keys()];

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

document.title = `incguard: ${data.title}`;
Object.assign(byId("title"), { textContent: data.failures.length ? "The check is incomplete" : data.title, className: data.state });
byId("summary").textContent = data.summary;
byId("failures").append(...data.failures.map((text) => make("p", { className: "card error" }, text)));
selectTab("findings");
