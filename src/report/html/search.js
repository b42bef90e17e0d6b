// Finds vertices by their names, ops, devices, tensors, shapes and rules.

function searchTextOf(vertex) {
  const words = [vertex.name, vertex.op, vertex.kind === "node" ? "" : vertex.kind];
  if (vertex.device !== "none") words.push(vertex.device);
  for (const tensor of vertex.outputs) words.push(tensor.name ?? "", shapeText(tensor.shape).replaceAll("\u00d7", "x"));
  for (const tensor of vertex.inputs) if (tensor.constant) words.push(tensor.name);
  for (const { rule } of vertex.reasons) words.push(rule);
  for (const { id } of vertex.causes) words.push(id);
  return words.join("\n").toLowerCase();
}

/** Those that have every word of the query, in running order. One of exactly that name comes first. */
function search(graph, query) {
  const words = query.toLowerCase().replaceAll("\u00d7", "x").split(/\s+/).filter(Boolean);
  if (words.length === 0) return [];
  const found = graph.all.filter((vertex) => {
    vertex.searchText ??= searchTextOf(vertex);
    return words.every((word) => vertex.searchText.includes(word));
  });
  const isExact = (vertex) => vertex.name === query.trim();
  return found.filter(isExact).concat(found.filter((vertex) => !isExact(vertex)));
}
