// Puts the parts together, and holds what they share: the view that is shown, the selection and the highlight.

class Page {
  layers = [];
  pressedCard = null;

  constructor(data) {
    const { check, after, command } = data;
    document.title = `${check.model} \u00b7 tandem ${command}`;
    byId("command").textContent = command;
    byId("model").textContent = byId("model").title = check.model;
    byId("target").textContent = `${check.target} \u00b7 ${check.precision}`;

    const select = (vertex) => this.select(vertex);
    this.views = (after ? [check, after] : [check]).map((one) => new GraphView(graphOf(one), select));
    this.inspector = new Inspector(byId("inspector"), data.rules, (vertex) => {
      this.select(vertex);
      this.view.element.focus();
    });
    if (data.layers) {
      this.layers = layersOf(data, this.views[0].graph);
      this.chart = new ErrorChart(byId("chart"), this.layers, (layer) => this.selectLayer(layer));
    }
    refill(byId("summary"), { check: checkSummary, fix: fixSummary, compare: compareSummary }[command](this, data));
    refill(byId("overviews"),
      this.views.map((view, index) => this.overviewOf(view, after && ["Before", "After"][index])));
    refill(byId("graphs"), this.views.map((view) => view.element));
    this.listen();
    this.show(this.views.at(-1));
    this.view.reveal(this.layers[data.first_bad_layer]?.vertices[0]);
  }

  overviewOf(view, title) {
    if (!title) return view.overview.element;
    view.tab = html("button", {}, title);
    const tab = html("div", { class: "tab" }, view.tab, view.overview.element);
    // Before the strip hears the click, so that it scrolls a graph that is shown.
    tab.addEventListener("click", () => this.show(view), { capture: true });
    return tab;
  }

  listen() {
    const on = (id, action) => byId(id).addEventListener("click", action);
    on("zoom-in", () => this.view.zoom(1));
    on("zoom-out", () => this.view.zoom(-1));
    on("fit", () => this.view.fit());
    on("names", () => {
      const showsNames = !this.view.showsNames;
      byId("names").setAttribute("aria-pressed", showsNames);
      for (const view of this.views) view.showNames(showsNames);
    });
    on("previous-mark", () => this.stepThroughMarks(-1));
    on("next-mark", () => this.stepThroughMarks(1));
    on("clear-marks", () => this.clearMarks());
    byId("search").addEventListener("input", () => this.find());
    document.addEventListener("keydown", (event) => this.press(event));
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = () => this.stepThroughMarks(event.shiftKey ? -1 : 1);
    const keys = event.target === byId("search") ? { Enter: step } : {
      "/": () => byId("search").focus(), "+": () => this.view.zoom(1), "-": () => this.view.zoom(-1), n: step, N: step,
    };
    keys.Escape = () => {
      if (byId("inspector").contains(event.target)) this.view.element.focus();
      this.select(null);
      this.clearMarks();
    };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  show(view) {
    if (view === this.view) return;
    if (this.view) {
      this.select(null);
      this.mark([]);
    }
    this.view = view;
    for (const other of this.views) {
      other.element.hidden = other !== view;
      other.tab?.setAttribute("aria-pressed", other === view);
    }
    byId("condition").hidden = view.graph.check.verdict !== "rejected";
    refill(byId("legend"), legendOf(view.graph));
    view.refresh();
    this.find();
  }

  select(vertex, layer = vertex?.layer) {
    this.inspector.show(vertex, layer);
    this.chart?.select(layer);
    this.view.select(vertex);
    this.countMarks();
  }

  selectLayer(layer) {
    this.select(layer.vertices[0] ?? null, layer);
  }

  mark(vertices, card = null) {
    this.pressedCard?.setAttribute("aria-pressed", false);
    this.pressedCard = card;
    card?.setAttribute("aria-pressed", true);
    this.view.mark(vertices);
    this.view.reveal(vertices.find(({ isDrawn }) => isDrawn));
    this.countMarks();
  }

  clearMarks() {
    byId("search").value = "";
    this.mark([]);
  }

  find() {
    this.mark(search(this.view.graph, byId("search").value));
  }

  toggleCard(card, view, vertices) {
    const wasPressed = card === this.pressedCard;
    this.clearMarks();
    if (wasPressed) return;
    this.show(view);
    this.mark(vertices.toSorted((one, other) => (one.column ?? 0) - (other.column ?? 0)), card);
    // In a narrow window the graph is under the summary.
    view.element.scrollIntoView({ block: "nearest" });
  }

  countMarks() {
    const { marked, selected } = this.view;
    const place = marked.indexOf(selected);
    byId("marks").hidden = marked.length === 0 && byId("search").value.trim() === "";
    byId("marks-count").textContent = place < 0 ? `${marked.length} found` : `${place + 1} of ${marked.length}`;
  }

  stepThroughMarks(step) {
    const { marked, selected } = this.view;
    const place = marked.indexOf(selected);
    if (marked.length > 0) this.select(marked.at(place < 0 ? Math.min(step, 0) : (place + step) % marked.length));
  }
}

const page = new Page(JSON.parse(byId("data").textContent));
