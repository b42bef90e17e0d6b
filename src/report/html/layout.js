// Puts the vertices in columns, and orders each column. Nothing here knows of pixels.
//
// The stages follow each other as they run: stage 2k + 1 is DLA subgraph k, and the even ones hold what lies between.
// A subgraph has its columns to itself, so its box holds nothing else. One more at each end is for the crossings.

/** A wire takes a place in every column that it passes. Limiting the long ones keeps the cost linear. */
const SHORT_WIRE_COLUMNS = 12;
const MOST_LONG_WIRES = 24;

const isSubgraphStage = (stage) => stage % 2 === 1;

function assignStages(vertices) {
  // A Split whose parts are in several subgraphs is drawn in the first that reads it.
  for (const vertex of vertices.toReversed()) {
    const own = vertex.subgraph === null ? Infinity : 2 * vertex.subgraph + 1;
    vertex.lastStage = vertex.readers.reduce((least, reader) => Math.min(least, reader.lastStage), own);
    vertex.depth = 1 + largest(vertex.readers, (reader) => reader.depth);
  }
  for (const vertex of vertices) {
    const ready = largest(vertex.sources, (source) => source.stage);
    const earliest = vertex.device !== "folded" && isSubgraphStage(ready) ? ready + 1 : ready;
    vertex.stage = vertex.subgraph === null ? Math.min(earliest, vertex.lastStage) : vertex.lastStage;
    vertex.step = largest(vertex.sources, (source) => (source.stage === vertex.stage ? source.step + 1 : 0));
  }
}

function columnsOf(vertices) {
  const stages = [];
  for (const vertex of vertices) ((stages[vertex.stage] ??= [])[vertex.step] ??= []).push(vertex);
  const columns = [];
  stages.forEach((steps, stage) => {
    const add = (members, border) => {
      for (const vertex of members) vertex.column = columns.length;
      columns.push({ index: columns.length, stage, members, border });
    };
    if (isSubgraphStage(stage)) add([], "entry");
    for (const members of steps) add(members);
    if (isSubgraphStage(stage)) add([], "exit");
  });
  return columns;
}

/** Sets `reach`, the column of the last reader that a vertex's wire is drawn to. */
function assignReaches(columns) {
  let longWires = [];
  for (const column of columns) {
    longWires = longWires.filter((reach) => reach > column.index);
    for (const vertex of column.members) {
      const limit = longWires.length < MOST_LONG_WIRES ? Infinity : column.index + SHORT_WIRE_COLUMNS;
      const reached = vertex.readers.filter((reader) => reader.column <= limit);
      vertex.reach = largest(reached, (reader) => reader.column, column.index);
      vertex.reachedStages = new Set(reached.map((reader) => reader.stage));
      if (vertex.reach > column.index + SHORT_WIRE_COLUMNS) longWires.push(vertex.reach);
    }
  }
}

/**
 * An item is a vertex's chip, or its wire passing by. Each hangs under the topmost of the items that feed it, and one
 * of those that hang under an item is its `heir`, and stays in line with it. So the lines never cross each other.
 */
function orderItems(columns) {
  const tips = new Map();
  let previous = [];
  for (const column of columns) {
    const children = previous.map(() => []);
    const orphans = [];
    for (const vertex of column.members.toSorted((one, other) => other.depth - one.depth)) {
      const feeds = vertex.sources.filter((source) => source.reach >= column.index).map((source) => tips.get(source));
      const top = feeds.reduce((least, feed) => Math.min(least, feed.place), Infinity);
      (children[top] ?? orphans).push({ vertex, feeds, isChip: true });
    }
    for (const item of previous) {
      const own = children[item.place];
      const goesOn = item.vertex.reach > column.index;
      if (goesOn) own.push({ vertex: item.vertex, feeds: [item], isChip: false });
      // A wire from afar goes straight on. One that has only just crossed a border still leads to its first reader.
      item.heir = goesOn && item.vertex.column < column.index - 3 ? own.at(-1) : own[0];
    }
    column.items = previous = children.flat().concat(orphans);
    column.items.forEach((item, place) => {
      item.place = place;
      if (item.isChip) item.vertex.item = item;
      item.isCrossing = isCrossing(item, column);
      tips.set(item.vertex, item);
    });
  }
}

/** Whether this wire enters or leaves the subgraph at whose border it is. */
function isCrossing(item, column) {
  if (column.border === "entry") return item.vertex.reachedStages.has(column.stage);
  return column.border === "exit" && item.vertex.stage === column.stage;
}

function layOut(vertices) {
  assignStages(vertices);
  const columns = columnsOf(vertices);
  assignReaches(columns);
  orderItems(columns);
  return columns;
}
