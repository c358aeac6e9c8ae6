// Any file's includes and includers.
function openFile(file) {
  selectTab("files");
  const includes = edgesWhere((source) => source === file), includers = edgesWhere((_, target) => target === file);
  const notes = [
    data.kinds[file] === NAME_ONLY ? "The input does not give this file's folder." : "",
    data.kinds[file] === EXTERNAL ? "This header is not in the project." : "",
    data.incomplete.includes(file) ? "It may have more includes than the input shows." : "",
  ];
  const line = (edge) => make("code", { className: "muted" }, data.lines[edge] ? `${data.lines[edge]}: ` : "");
  const heading = make("h2", { className: "path", tabIndex: -1 }, paths[file]);
  byId("file-view").replaceChildren(make("div", { className: "card" },
    heading, make("p", { className: "muted" }, notes.join(" ")),
    make("h3", {}, `Includes (${includes.length})`),
    paged("ul", includes, (edge) => edgeRow(edge, line(edge), fileLink(data.targets[edge]))),
    make("h3", {}, `Included by (${includers.length})`),
    paged("ul", includers, (edge) => edgeRow(edge, fileLink(holders[edge], data.lines[edge])))));
  heading.focus();
}

function showFiles() {
  const query = byId("file-search").value.trim().toLowerCase(), matches = matcher(query);
  const found = paths.map((_, file) => file).filter((file) => (query ? matches(paths[file]) : data.kinds[file] !== EXTERNAL));
  const named = (file) => `/${paths[file].toLowerCase()}`.endsWith(`/${query}`);
  const ordered = query ? [...found.filter(named), ...found.filter((file) => !named(file))] : found;
  byId("file-list").replaceChildren(make("h3", {}, plural(found.length, "file")), ...paged("ul", ordered, (file) => make("li", {}, fileLink(file))));
}

function startFiles() {
  byId("file-search").oninput = showFiles;
  byId("file-search").onkeydown = (event) => {
    if (event.key === "Enter") byId("file-list").querySelector("button.path")?.click();
  };
  byId("file-view").replaceChildren(make("p", { className: "card muted" }, "Choose a file to see what it includes and what includes it."));
  showFiles();
}
