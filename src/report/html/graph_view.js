// One graph on the screen: its zoom, its selection, its highlights and its keys.

const SCALES = [0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.15, 1.3, 1.6, 2];
const READABLE_SCALE = 0.8;
const USUAL_SCALE = 0.9;
const GENEROUS_SCALE = 1.3;
/** A larger graph fits no screen at a readable scale, and its rows are drawn only when they come near the view. */
const MOST_DRAWN_AT_ONCE = 600;

class GraphView {
  owners = new WeakMap();
  rows = [];
  marked = [];
  selected = null;
  showsNames = false;

  constructor(graph, onSelect) {
    this.graph = graph;
    this.isLarge = graph.drawn.length > MOST_DRAWN_AT_ONCE;
    this.columns = layOut(graph.drawn);
    this.sequence = this.columns.flatMap(({ items }) => items.filter((item) => item.isChip).map((item) => item.vertex));
    this.overview = new Overview(this.columns, (column) => {
      if (column && this.rows.length > 0) this.element.scrollTop = column.row.top * this.scale;
    });
    this.element = html("div", {
      class: "graph", tabindex: 0, role: "application", "aria-label": "The graph. The arrow keys move between nodes.",
      click: (event) => onSelect(this.vertexAt(event.target)),
      pointerover: (event) => this.addTooltip(event.target),
      scroll: () => this.showWindow(),
      keydown: (event) => {
        const vertex = event.altKey || event.ctrlKey || event.metaKey ? null : this.vertexFor(event.key);
        if (!vertex) return;
        event.preventDefault();
        onSelect(vertex);
      },
    });
    new ResizeObserver(() => this.refresh()).observe(this.element);
  }

  /** Draws the graph if it is shown for the first time, or at a new width. */
  refresh() {
    const width = this.element.clientWidth;
    if (width > 0 && width !== this.width) {
      this.width = width;
      this.draw(this.scale ?? (this.isLarge ? null : this.fittingScale(READABLE_SCALE)) ?? USUAL_SCALE);
    }
    this.showWindow();
  }

  measure() {
    measureColumns(this.columns, (vertex) => chipWidth(labelOf(vertex, this.showsNames)));
  }

  /** The largest scale at which all of the graph is in view, if there is one from `least` up. */
  fittingScale(least) {
    this.measure();
    const room = this.element.clientHeight - 8;
    return SCALES.findLast((scale) =>
      scale >= least && scale <= GENEROUS_SCALE && wrap(this.columns, this.width / scale).height * scale <= room);
  }

  fit() {
    this.draw(this.fittingScale(0) ?? SCALES[0]);
  }

  zoom(steps) {
    this.draw(SCALES[clamp(SCALES.indexOf(this.scale) + steps, 0, SCALES.length - 1)]);
  }

  showNames(showsNames) {
    this.showsNames = showsNames;
    this.width = 0;
    this.refresh();
  }

  draw(scale) {
    const anchor = this.rowAt(this.element.scrollTop)?.columns[0];
    this.scale = scale;
    this.measure();
    this.rows = wrap(this.columns, this.width / scale).rows;
    for (const row of this.rows) {
      row.element = html("div", { class: "row" });
      row.element.style.width = `${Math.floor(row.width * scale + 0.01)}px`;
      row.element.style.height = `${row.height * scale}px`;
    }
    refill(this.element, this.rows.map((row) => row.element));
    if (anchor) this.element.scrollTop = anchor.row.top * scale;
    if (!this.isLarge) this.fill(this.rows);
    this.reveal(this.selected);
    this.showWindow();
  }

  fill(rows) {
    for (const row of rows.filter(({ wires }) => !wires)) {
      row.element.append(drawRow(row, this.graph.check, this.showsNames, this.owners));
      this.trace(row);
    }
  }

  rowAt(y) {
    return this.rows.findLast((row) => row.top * this.scale <= y + 1);
  }

  showWindow() {
    const { scrollTop, clientHeight } = this.element;
    if (this.rows.length === 0 || clientHeight === 0) return;
    const [first, last] = [this.rowAt(Math.max(scrollTop, 0)), this.rowAt(scrollTop + clientHeight)];
    this.fill(this.rows.slice(Math.max(first.index - 4, 0), last.index + 5));
    this.overview.showWindow(first.columns[0].index, last.columns.at(-1).index);
  }

  vertexAt(target) {
    return this.owners.get(target.closest(".chip, .crossing")) ?? null;
  }

  /** Made when first needed, since most are never seen. */
  addTooltip(target) {
    const vertex = this.vertexAt(target);
    const shape = target.closest(".chip, .crossing");
    if (!vertex || shape.querySelector("title")) return;
    const name = shortened(vertex.name, 120);
    const heading = shape === vertex.chip ? `${name}, ${placementText(vertex)}` : `Crosses the border, from ${name}`;
    const shapes = vertex.outputs.slice(0, 4).map((tensor) => shapeText(tensor.shape));
    shape.append(svg("title", {}, [heading, ...shapes].join("\n")));
  }

  mark(vertices) {
    for (const vertex of this.marked) setState(vertex, "marked", false);
    for (const vertex of vertices) setState(vertex, "marked", true);
    this.marked = vertices;
    this.element.classList.toggle("has-marks", vertices.length > 0);
    this.overview.showMarks(vertices);
  }

  select(vertex) {
    if (this.selected) setState(this.selected, "selected", false);
    if (vertex) setState(vertex, "selected", true);
    this.selected = vertex;
    this.feeders = new Set(vertex?.sources);
    for (const row of this.rows) if (row.wires) this.trace(row);
    this.reveal(vertex);
  }

  /** Colours the wires from the selected vertex, and those that lead to it. */
  trace(row) {
    const vertex = this.selected;
    const leadsHere = ({ source, reader, column }) =>
      reader ? reader === vertex : column < vertex.column && vertex.column <= source.reach && this.feeders.has(source);
    const pieces = vertex ? row.wires.filter((piece) => piece.source === vertex || leadsHere(piece)) : [];
    const path = pieces.map((piece) => piece.path).join("");
    if (path !== row.traced.getAttribute("d")) row.traced.setAttribute("d", path);
  }

  reveal(vertex) {
    if (!vertex?.isDrawn || this.rows.length === 0) return;
    const y = (this.columns[vertex.column].row.top + vertex.item.y) * this.scale;
    const { scrollTop, clientHeight } = this.element;
    const margin = CHIP_HEIGHT * this.scale;
    if (y < scrollTop + margin || y > scrollTop + clientHeight - margin) this.element.scrollTop = y - clientHeight / 2;
    this.showWindow();
  }

  /** Left and right go through all chips in order. Up and down go to the nearest one that way. */
  vertexFor(key) {
    if (key === "Home" || key === "End") return this.sequence.at(key === "Home" ? 0 : -1);
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
    if (!step) return null;
    const place = this.sequence.indexOf(this.selected);
    if (place < 0) return this.sequence[0];
    const neighbour = this.sequence[place + step];
    if (key === "ArrowLeft" || key === "ArrowRight" || neighbour?.column === this.selected.column) return neighbour;

    const { row, x } = this.columns[this.selected.column];
    const columns = this.rows[row.index + step]?.columns.filter(({ members }) => members.length > 0) ?? [];
    const nearest = columns.toSorted((one, other) => Math.abs(one.x - x) - Math.abs(other.x - x))[0];
    return nearest?.items.filter((item) => item.isChip).at(step > 0 ? 0 : -1).vertex;
  }
}
