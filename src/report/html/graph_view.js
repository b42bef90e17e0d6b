// One graph on the screen: its zoom, its selection, its highlights and its keys.

const SCALES = [0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.15, 1.3, 1.6, 2];
const READABLE_SCALE = 0.8;
const USUAL_SCALE = 0.9;
const GENEROUS_SCALE = 1.3;

class GraphView {
  owners = new WeakMap();
  rows = [];
  marked = [];
  selected = null;
  showsNames = false;

  constructor(graph, onSelect) {
    this.graph = graph;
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
      this.draw(this.scale ?? this.fittingScale(READABLE_SCALE) ?? USUAL_SCALE);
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
    for (const vertex of this.graph.drawn) vertex.wires = [];
    refill(this.element, this.rows.map((row) => {
      const holder = html("div", { class: "row" }, drawRow(row, this.graph.check, this.showsNames, this.owners));
      holder.style.width = `${Math.floor(row.width * scale + 0.01)}px`;
      holder.style.height = `${row.height * scale}px`;
      return holder;
    }));
    if (anchor) this.element.scrollTop = anchor.row.top * scale;
    this.mark(this.marked);
    this.select(this.selected);
    this.showWindow();
  }

  rowAt(y) {
    return this.rows.findLast((row) => row.top * this.scale <= y + 1);
  }

  showWindow() {
    const { scrollTop, clientHeight } = this.element;
    if (this.rows.length === 0 || clientHeight === 0) return;
    const [first, last] = [this.rowAt(Math.max(scrollTop, 0)), this.rowAt(scrollTop + clientHeight)];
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
    for (const vertex of this.marked) vertex.chip?.classList.remove("marked");
    for (const vertex of vertices) vertex.chip?.classList.add("marked");
    this.marked = vertices;
    this.element.classList.toggle("has-marks", vertices.length > 0);
    this.overview.showMarks(vertices);
  }

  select(vertex) {
    this.selected?.chip?.classList.remove("selected");
    for (const path of this.element.querySelectorAll(".traced[d]")) path.removeAttribute("d");
    this.selected = vertex;
    if (!vertex?.chip) return;
    vertex.chip.classList.add("selected");
    const paths = new Map();
    const leadsHere = ({ source, reader, column }) =>
      reader ? reader === vertex : column < vertex.column && vertex.column <= source.reach;
    const incoming = vertex.sources.flatMap(({ wires }) => wires.filter(leadsHere));
    for (const { row, path } of incoming.concat(vertex.wires)) paths.set(row, (paths.get(row) ?? "") + path);
    for (const [row, path] of paths) row.traced.setAttribute("d", path);
    this.reveal(vertex);
  }

  reveal(vertex) {
    if (!vertex?.chip) return;
    const y = (this.columns[vertex.column].row.top + vertex.item.y) * this.scale;
    const { scrollTop, clientHeight } = this.element;
    const margin = CHIP_HEIGHT * this.scale;
    if (y < scrollTop + margin || y > scrollTop + clientHeight - margin) this.element.scrollTop = y - clientHeight / 2;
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
