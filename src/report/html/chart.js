// The error by layer. The axis is the signal to noise, upside down, so that a taller bar is a larger error.

const CHART = { height: 172, top: 30, bottom: 16, narrowestBar: 4, widestBar: 44, margin: 6, faintestError: 100 };

/** From the words of the text view. What is no number is as bad as can be. */
function decibelsOf(text) {
  if (text === "exact") return Infinity;
  return Number.isFinite(Number(text)) ? Number(text) : -Infinity;
}

class ErrorChart {
  selected = -1;

  constructor(element, layers, onSelect) {
    this.layers = layers;
    const ratios = layers.flatMap((layer) => [layer.own_db, layer.total_db]).map(decibelsOf)
      .filter((ratio) => Math.abs(ratio) < CHART.faintestError);
    this.worst = clamp(-20 * Math.ceil(largest(ratios, (ratio) => -ratio) / 20), -40, 0);
    this.best = clamp(20 * Math.ceil(largest(ratios, (ratio) => ratio + 5) / 20), 40, CHART.faintestError);

    const pick = (index) => layers.length > 0 && onSelect(layers[clamp(index, 0, layers.length - 1)]);
    this.plot = html("div", {
      class: "plot", tabindex: 0, role: "application",
      "aria-label": "Error by layer. The arrow keys move between layers.",
      click: (event) => pick(this.indexAt(event)),
      pointermove: (event) => this.describe(layers[this.indexAt(event)]),
      keydown: (event) => {
        const { selected } = this;
        const index = { ArrowLeft: selected - 1, ArrowRight: selected + 1, Home: 0, End: Infinity }[event.key];
        if (index === undefined) return;
        event.preventDefault();
        pick(index);
      },
    });
    element.hidden = false;
    refill(element,
      html("div", { class: "toolbar" }, html("h2", {}, "Error by layer, emulated"), this.key()),
      html("div", { class: "frame" }, this.axis(), this.plot));
    new ResizeObserver(() => this.draw()).observe(this.plot);
  }

  key() {
    const entry = (kind, text) => html("span", {}, html("i", { class: `sample ${kind}` }), text);
    return html("div", { class: "key" },
      entry("own", "Its own error"),
      this.layers.some(({ device }) => device === "gpu") && entry("own-gpu", "on the GPU"),
      entry("total", "With what it inherits"),
      this.layers.some(({ overflow }) => overflow > 0) && entry("overflow", "Overflow"),
      this.layers.some(({ wantsFp16 }) => wantsFp16) && entry("keep", "Keep in FP16"));
  }

  get levels() {
    return Array.from({ length: (this.best - this.worst) / 20 + 1 }, (_, step) => this.worst + 20 * step);
  }

  yOf(ratio) {
    const share = (clamp(ratio, this.worst, this.best) - this.worst) / (this.best - this.worst);
    return CHART.top + share * (CHART.height - CHART.top - CHART.bottom);
  }

  xOf(index) {
    return CHART.margin + (index + 0.5) * this.pitch;
  }

  indexAt(event) {
    return Math.floor((event.clientX - this.plot.firstChild.getBoundingClientRect().left - CHART.margin) / this.pitch);
  }

  describe(layer) {
    this.plot.title = layer ? `${shortened(layer.name, 80)}: own ${layer.own_db}, total ${layer.total_db} (dB)` : "";
  }

  axis() {
    return svg("svg", { class: "axis", width: 62, height: CHART.height, "aria-hidden": true },
      svg("text", { transform: `translate(11 ${this.yOf((this.best + this.worst) / 2)}) rotate(-90)` },
        "Signal to noise, dB"),
      this.levels.map((level) => svg("text", { class: "level", x: 54, y: this.yOf(level) + 4 }, String(level))));
  }

  bar(layer, index) {
    const [x, floor] = [this.xOf(index), this.yOf(Infinity)];
    const y = Math.min(this.yOf(decibelsOf(layer.own_db)), floor - 1);
    const width = Math.max(this.pitch * 0.72, this.pitch - 8);
    const kind = layer.isFirstBad ? "first-bad" : layer.device;
    return [
      svg("rect", { class: `bar ${kind}`, x: x - width / 2, y, width, height: floor - y }),
      layer.overflow > 0 && svg("path", { class: "overflow", d: `M${x} ${CHART.top - 11}l4.5 8h-9z` }),
      layer.wantsFp16 && svg("circle", { class: "keep", cx: x, cy: floor + 8, r: 3.5 }),
    ];
  }

  flag(index, width) {
    const x = this.xOf(index);
    const side = x < width - 340 ? 1 : -1;
    return svg("g", { class: "flag" },
      svg("path", { d: `M${x} 3V${this.yOf(decibelsOf(this.layers[index].own_db))}` }),
      svg("text", { x: x + 6 * side, y: 13, "text-anchor": side > 0 || x < 200 ? "start" : "end" },
        `First bad layer: ${shortened(this.layers[index].name, 36)}`));
  }

  draw() {
    const room = this.plot.clientWidth - 2 * CHART.margin;
    const pitch = clamp(room / this.layers.length, CHART.narrowestBar, CHART.widestBar);
    if (room === this.room) return;
    Object.assign(this, { room, pitch });
    const width = Math.floor(Math.max(room, pitch * this.layers.length)) + 2 * CHART.margin;
    const firstBad = this.layers.findIndex((layer) => layer.isFirstBad);
    const totals = this.layers.map((layer, index) => `${this.xOf(index)},${this.yOf(decibelsOf(layer.total_db))}`);
    const y = CHART.top - 14;
    this.cursor = svg("rect", { class: "cursor", y, width: pitch, height: CHART.height - y - 1 });
    refill(this.plot, svg("svg", { width, height: CHART.height, "aria-hidden": true },
      svg("path", { class: "grid", d: this.levels.map((level) => `M0 ${this.yOf(level)}H${width}`).join("") }),
      this.cursor,
      firstBad >= 0 && this.flag(firstBad, width),
      this.layers.map((layer, index) => this.bar(layer, index)),
      svg("polyline", { class: "total", points: totals.join(" ") })));
    this.reveal(firstBad);
    this.select(this.layers[this.selected]);
  }

  select(layer) {
    this.selected = this.layers.indexOf(layer);
    if (!this.cursor) return;
    this.cursor.setAttribute("x", layer ? this.xOf(this.selected) - this.pitch / 2 : -100);
    this.reveal(this.selected);
  }

  reveal(index) {
    const { scrollLeft, clientWidth } = this.plot;
    const x = this.xOf(index);
    if (index >= 0 && (x < scrollLeft || x > scrollLeft + clientWidth)) this.plot.scrollLeft = x - clientWidth / 2;
  }
}

/** Gives the layers of a comparison their vertices and their flags, and the vertices their layers. */
function layersOf(data, graph) {
  const kept = new Set(data.fp16_layers);
  return data.layers.map((measured, index) => {
    const layer = { ...measured, isFirstBad: index === data.first_bad_layer, wantsFp16: kept.has(index) };
    layer.vertices = measured.nodes.map((place) => graph.nodes[place]);
    layer.flags = [
      layer.isFirstBad && "The first bad layer",
      layer.overflow > 0 && "It overflows FP16",
      layer.wantsFp16 && "Keep it in FP16",
    ].filter(Boolean);
    for (const vertex of layer.vertices) {
      if (!vertex.layer?.isFirstBad) vertex.layer = layer;
      if (layer.isFirstBad || layer.overflow > 0) vertex.fault = "!";
    }
    return layer;
  });
}
