// The address and the history. What the page shows follows from `place`, which is the part of the address after `#`.
// How the reader left it is in `visit`, and each entry of the history has its own.
let place = {};
let visit = newVisit();
const visits = new Map();

function newVisit() {
  return { id: Math.random(), opened: {}, lengths: {}, scroll: [0, 0], panes: {}, focus: null };
}

function addressOf(target) {
  const fields = Object.entries({ view: target.view, release: place.release, ...target });
  const query = new URLSearchParams(fields.filter(([, value]) => value));
  return `#${query}`.replaceAll("%2F", "/").replaceAll("%3A", ":");
}

const placeInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// Adds an entry to the history.
function go(address) {
  const previous = place;
  leave();
  if (address !== location.hash) history.pushState(null, "", address);
  const next = newVisit();
  // Within a view, what was unfolded stays so.
  if (placeInAddress().view === previous.view) {
    next.opened = { ...visit.opened };
    next.lengths = { ...visit.lengths };
  }
  enter(next);
  arrive(previous);
}

// Changes the present entry, so that typing does not fill the history.
function amend(changes) {
  place = { ...place, ...changes };
  visit.lengths = {};
  showPlace();
  history.replaceState({ id: visit.id }, "", addressOf(place));
}

function enter(next) {
  visit = next;
  visits.set(visit.id, visit);
  history.replaceState({ id: visit.id }, "");
  place = placeInAddress();
  showPlace();
}

// The same place and visit always give the same elements, so a position in this list names one of them.
function focusTargets() {
  const kinds = ":is(a, button, summary, input, select, [tabindex])";
  return [...document.querySelectorAll(`header ${kinds}, main > :not([hidden]) ${kinds}`)];
}

function leave() {
  visit.scroll = [scrollX, scrollY];
  visit.focus = focusTargets().indexOf(document.activeElement);
  for (const pane of document.querySelectorAll(".pane")) visit.panes[pane.id] = [pane.scrollLeft, pane.scrollTop];
}

function resume() {
  const known = visits.get(history.state?.id) ?? history.state?.visit;
  enter(known ?? newVisit());
  if (!known) return revealChoice();
  focusTargets()[visit.focus]?.focus({ preventScroll: true });
  for (const [id, position] of Object.entries(visit.panes)) document.getElementById(id).scrollTo(...position);
  scrollTo(...visit.scroll);
}

function followLink(event) {
  const link = event.target.closest("a");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || opensElsewhere) return;
  event.preventDefault();
  link.focus({ preventScroll: true });
  go(link.hash);
}

// The first click of a double click has drawn something else under the pointer.
let hasClickedLink = false;

function dropSecondClick(event) {
  if (event.detail < 2) {
    hasClickedLink = Boolean(event.target.closest("a"));
  } else if (hasClickedLink) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function startHistory() {
  // The browser would restore the position before the page has drawn what was there.
  history.scrollRestoration = "manual";
  for (const type of ["mousedown", "click"]) document.addEventListener(type, dropSecondClick, { capture: true });
  document.addEventListener("click", followLink);
  addEventListener("popstate", () => {
    leave();
    resume();
  });
  // Only the history's own state outlasts a reload.
  addEventListener("beforeunload", () => {
    leave();
    history.replaceState({ id: visit.id, visit }, "");
  });
  resume();
}
