// Says what the shapes in the graph mean. Only those that it has are listed.

const LEGEND = [
  ["dla", "DLA", ({ device }) => device === "dla"],
  ["gpu", "GPU", ({ device }) => device === "gpu"],
  ["inserted", "Inserted by TensorRT", ({ kind }) => kind === "inserted", "+"],
  ["gpu", "Uncertain", ({ uncertain }) => uncertain, "?"],
  ["refused", "Refused by the parser", ({ isRefused }) => isRefused, "\u00d7"],
  ["folded", "Folded", ({ device }) => device === "folded"],
  ["crossing", "Enters or leaves the DLA", ({ device }) => device === "dla"],
  ["number", "Root cause", ({ causes }) => causes.length > 0, "1"],
  ["number faulty", "First bad layer, or overflow", ({ fault }) => fault, "!"],
  ["loose", "End of a wire that is not drawn", ({ readers, reach }) => readers.some(({ column }) => column > reach)],
];

function legendOf(graph) {
  return [
    LEGEND.filter(([, , applies]) => graph.drawn.some(applies)).map(([kind, text, , sign]) =>
      html("span", {}, html("i", { class: `sample ${kind}` }, sign), text)),
    html("span", { class: "hint" }, "Rows read like lines of text."),
  ];
}
