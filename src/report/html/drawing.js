// Draws one row of the graph as SVG: the subgraphs' boxes, the wires, the crossings and the chips.

const LONGEST_LABEL = 24;
const ruler = document.createElement("canvas").getContext("2d");
const textWidths = new Map();

/** At the size and weight that graph.css gives the chips. */
function textWidth(text) {
  if (textWidths.size === 0) ruler.font = `500 12px ${getComputedStyle(document.body).fontFamily}`;
  if (!textWidths.has(text)) textWidths.set(text, ruler.measureText(text).width);
  return textWidths.get(text);
}

function labelOf(vertex, showsNames) {
  const showsOp = vertex.kind === "inserted" || (vertex.kind === "node" && !showsNames);
  const text = shortened(showsOp ? vertex.op.replace("Normalization", "Norm") : vertex.name, LONGEST_LABEL);
  if (vertex.isRefused) return `\u00d7 ${text}`;
  if (vertex.kind === "inserted") return `+ ${text}`;
  return vertex.uncertain ? `${text} ?` : text;
}

const chipWidth = (label) => Math.ceil(textWidth(label)) + 14;
const diamond = (x, y) => `M${x - 6} ${y}l6 -6l6 6l-6 6z`;

/** As in "on the GPU". */
function placementText(vertex) {
  if (vertex.kind === "input" || vertex.kind === "output") return `the model's ${vertex.kind}`;
  if (vertex.isRefused) return "refused by the parser";
  if (vertex.device === "folded") return "folded, and never runs";
  if (vertex.device === "dla") return `on the DLA, in subgraph ${vertex.subgraph}`;
  return vertex.uncertain ? "on the GPU, but uncertain" : "on the GPU";
}

function chipClass(vertex) {
  const states = { refused: vertex.isRefused, faulty: vertex.fault, marked: vertex.marked, selected: vertex.selected };
  return ["chip", vertex.kind, vertex.device, ...Object.keys(states).filter((name) => states[name])].join(" ");
}

/** The state is "marked" or "selected". The chip may not have been drawn yet. */
function setState(vertex, state, isOn) {
  vertex[state] = isOn;
  vertex.chip?.classList.toggle(state, isOn);
}

function drawChip({ vertex, width, y }, column, label) {
  const radius = { none: CHIP_HEIGHT / 2, gpu: 1.5 }[vertex.device] ?? 6;
  const badge = vertex.fault ?? (vertex.causes[0] && String(vertex.causes[0].number));
  const top = -CHIP_HEIGHT / 2;
  return svg("g", { class: chipClass(vertex), transform: `translate(${column.x + column.width / 2} ${y})` },
    svg("rect", { x: -width / 2, y: top, width, height: CHIP_HEIGHT, rx: radius }),
    svg("text", { y: 4 }, label),
    badge && svg("g", { class: "badge", transform: `translate(${width / 2} ${top + 1})` },
      svg("circle", { r: 7 }), svg("text", { y: 3.3 }, badge)));
}

/** The longest title that the box has room for. */
function boxTitles(check, number, width, opens, closes) {
  const { layers, share, bytes_in, bytes_out } = check.subgraphs[number];
  const name = `DLA subgraph ${number}`;
  const facts = [layers, `${share} of the ${check.share_of}`, `${bytes_in} in`];
  const choices = opens ? [3, 2, 1].map((count) => [name, ...facts.slice(0, count)].join(" \u00b7 ")) : [];
  const left = [...choices, opens && name, `DLA ${number}`].find((text) => text && textWidth(text) < width - 14) ?? "";
  const right = `${bytes_out} out`;
  return [left, closes && textWidth(left) + textWidth(right) < width - 30 ? right : ""];
}

/** A box that goes on in another row runs off the edge. */
function drawBox(row, columns, check) {
  const [first, last] = [columns[0], columns.at(-1)];
  const [opens, closes] = [first.border === "entry", last.border === "exit"];
  const [left, right] = [opens ? first.x : 0, closes ? last.x : row.width];
  const isOwn = ({ vertex }) => vertex.stage === first.stage || vertex.reachedStages.has(first.stage);
  const items = columns.flatMap((column) => column.items).filter(isOwn);
  const lowest = largest(items, (item) => item.y + heightOf(item) / 2);
  const number = (first.stage - 1) / 2;
  const [title, ending] = boxTitles(check, number, right - left, opens, closes);
  const x = opens ? left : -20;
  return svg("g", { class: `box ${opens ? "opening" : ""}`, "data-subgraph": number },
    svg("rect", { x, y: 1, width: (closes ? right : right + 20) - x, height: lowest + BOX_PADDING - 1, rx: 9 }),
    svg("text", { x: left + (opens ? 9 : ROW_MARGIN), y: 15 }, title),
    ending && svg("text", { x: right - 9, y: 15, "text-anchor": "end" }, ending));
}

function boxesOf(row, check) {
  const runs = [];
  for (const column of row.columns.filter(({ stage }) => isSubgraphStage(stage))) {
    if (runs.at(-1)?.[0].stage !== column.stage) runs.push([]);
    runs.at(-1).push(column);
  }
  return runs.map((columns) => drawBox(row, columns, check));
}

/** The row's pieces of wire. Each has a `source`, a `column` that it leads to, and a `reader` if it ends there. */
function wiresOf(row) {
  const pieces = [];
  const add = (source, column, reader, path) => pieces.push({ source, column: column.index, reader, path });
  const edgeOf = (item, column, side) => column.x + (column.width + side * item.width) / 2;
  row.columns.forEach((column, index) => {
    const before = row.columns[index - 1];
    const from = before ? before.x + before.width : ROW_MARGIN;
    const to = column.x - (column.border ? 0 : 3);
    const middle = (from + to) / 2;
    for (const item of column.items) {
      for (const feed of item.feeds) {
        const [x, y] = before ? [edgeOf(feed, before, 1), feed.y] : [0, row.carried.get(feed).y];
        const bend = y === item.y ? "" : `H${from}C${middle} ${y} ${middle} ${item.y} ${to} ${item.y}`;
        add(feed.vertex, column, item.isChip && item.vertex, `M${x} ${y}${bend}H${edgeOf(item, column, -1)}`);
      }
    }
  });
  for (const item of row.next?.carried.keys() ?? []) {
    const last = row.columns.at(-1);
    add(item.vertex, last, null, `M${edgeOf(item, last, 1)} ${item.y}H${row.width}`);
  }
  return pieces;
}

/** Where a wire is left out, its ends are rings under the chips, or diamonds if it is a crossing. */
function drawLooseEnds({ vertex, width, y }, column) {
  const end = (others, side) => {
    if (others.length === 0) return null;
    const [x, bottom] = [column.x + (column.width + side * (width - 12)) / 2, y + CHIP_HEIGHT / 2 + 1];
    const crosses = others.some((other) => other.subgraph !== vertex.subgraph);
    if (crosses) return svg("path", { class: "loose crossing", d: diamond(x, bottom) });
    return svg("circle", { class: "loose", cx: x, cy: bottom, r: 3 });
  };
  return [
    end(vertex.sources.filter((source) => source.reach < vertex.column), -1),
    end(vertex.readers.filter((reader) => reader.column > vertex.reach), 1),
  ];
}

/** Notes the row's `wires`, each vertex's `chip`, and in `owners` the vertex that an element stands for. */
function drawRow(row, check, showsNames, owners) {
  row.wires = wiresOf(row);
  const own = (element, vertex) => (owners.set(element, vertex), element);
  const shapes = [];
  let arrows = "";
  for (const column of row.columns) {
    for (const item of column.items) {
      const { vertex } = item;
      if (item.isCrossing) shapes.push(own(svg("path", { class: "crossing", d: diamond(column.x, item.y) }), vertex));
      if (!item.isChip) continue;
      vertex.chip = own(drawChip(item, column, labelOf(vertex, showsNames)), vertex);
      shapes.push(vertex.chip, drawLooseEnds(item, column));
      if (item.feeds.length > 0) arrows += `M${column.x + (column.width - item.width) / 2} ${item.y}l-5 -3v6z`;
    }
  }
  row.traced = svg("path", { class: "traced" });
  return svg("svg", { viewBox: `0 0 ${row.width} ${row.height}`, "aria-hidden": true },
    boxesOf(row, check),
    svg("path", { class: "wires", d: row.wires.map(({ path }) => path).join("") }),
    svg("path", { class: "arrows", d: arrows }),
    row.traced, shapes);
}
