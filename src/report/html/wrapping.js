// Breaks the columns into rows, as words into lines, and gives every item its coordinates within its row.

const CHIP_HEIGHT = 22;
const CROSSING_HEIGHT = 6;
const ROW_MARGIN = 14;
const BOX_TITLE_HEIGHT = 20;
const BOX_PADDING = 9;

function heightOf(item) {
  if (item.isChip) return CHIP_HEIGHT;
  return item.isCrossing ? CROSSING_HEIGHT : 0;
}

/** The room before a column grows with how far its wires have to climb. */
function gapBefore(column) {
  const climbOf = (item) =>
    largest(item.feeds, (feed) => (feed.heir === item ? 0 : Math.abs(feed.place - item.place) + 1));
  return 12 + Math.min(3 * largest(column.items, climbOf), 30);
}

function measureColumns(columns, widthOf) {
  for (const column of columns) {
    for (const item of column.items) item.width = item.isChip ? widthOf(item.vertex) : 0;
    column.width = largest(column.items, (item) => item.width);
    column.gap = gapBefore(column);
  }
}

function breakIntoRows(columns, width) {
  const rows = [];
  let row = null;
  columns.forEach((column, index) => {
    // The borders of a box stay with the columns next to them.
    const isTied = (at) => columns[at]?.border === "exit" || columns[at - 1]?.border === "entry";
    let needed = column.gap + column.width;
    for (let next = index + 1; isTied(next); next++) needed += columns[next].gap + columns[next].width;
    if (!row || (!isTied(index) && row.used + needed > width)) {
      rows.push((row = { columns: [], used: 2 * ROW_MARGIN, previous: columns[index - 1] }));
    }
    row.columns.push(column);
    row.used += column.gap + column.width;
    column.row = row;
  });
  return rows;
}

function placeAcross(row, width, isLast) {
  row.width = Math.max(width, row.used);
  const slack = isLast ? 0 : (row.width - row.used) / row.columns.length;
  let x = ROW_MARGIN;
  for (const column of row.columns) {
    column.x = x + column.gap + slack;
    x = column.x + column.width;
  }
}

/** An item and its heirs form a straight line. Each line lies as high as those above it allow. */
function placeDown(row) {
  // The wires that come in from the row before.
  const fed = new Set(row.columns[0].items.flatMap((item) => item.feeds));
  const carried = (row.previous?.items ?? []).filter((item) => fed.has(item));
  row.carried = new Map(carried.map((item) => [item, { vertex: item.vertex, heir: item.heir, isChip: false }]));
  const stacks = [[...row.carried.values()], ...row.columns.map((column) => column.items)];

  const lineOf = new Map();
  const lines = [];
  const top = BOX_TITLE_HEIGHT + CHIP_HEIGHT / 2 + 2;
  for (const items of stacks) {
    items.forEach((item, place) => {
      if (!lineOf.has(item)) lineOf.set(item, lines[lines.push({ y: top, below: [], above: 0 }) - 1]);
      const line = lineOf.get(item);
      if (item.heir) lineOf.set(item.heir, line);
      if (place === 0) return;
      const upper = items[place - 1];
      lineOf.get(upper).below.push({ line, distance: (heightOf(upper) + heightOf(item)) / 2 + (item.isChip ? 8 : 6) });
      line.above++;
    });
  }
  const settled = lines.filter((line) => line.above === 0);
  for (const { y, below } of settled) {
    for (const { line, distance } of below) {
      line.y = Math.max(line.y, y + distance);
      if (--line.above === 0) settled.push(line);
    }
  }
  const items = stacks.flat();
  for (const item of items) item.y = lineOf.get(item).y;
  row.height = largest(items, (item) => item.y + heightOf(item) / 2, top) + BOX_PADDING + 10;
}

function wrap(columns, width) {
  const rows = breakIntoRows(columns, width);
  let top = 0;
  rows.forEach((row, index) => {
    Object.assign(row, { index, top, next: rows[index + 1] });
    placeAcross(row, width, !row.next);
    placeDown(row);
    top += row.height;
  });
  return { rows, height: top };
}
