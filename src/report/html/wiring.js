// Joins a check's nodes, inserted layers, inputs and outputs into one graph of vertices.

function vertexOf(kind, fields) {
  return {
    kind, op: "", device: "none", subgraph: null, reasons: [], inputs: [], outputs: [], causes: [],
    sources: [], readers: [], before: [], after: [], ...fields,
  };
}

const sameShape = (one, other) => String(one) === String(other);
const shareSubgraph = (one, other) => one.subgraph !== null && one.subgraph === other.subgraph;

function insertedVertex(layer, node) {
  const vertex = vertexOf("inserted", {
    name: layer.name, op: layer.op, device: layer.device, subgraph: layer.subgraph, reasons: layer.reasons, node,
    inputs: [{ shape: layer.input_shape }], outputs: [{ shape: layer.output_shape }],
  });
  (layer.before ? node.before : node.after).push(vertex);
  return vertex;
}

/** A product and its bias are one layer on the DLA, so the Shuffle behind the product stands behind both. */
function moveBehindFusedNodes(nodes) {
  for (const node of nodes) {
    const result = node.outputs[0];
    if (node.outputs.length !== 1 || result.isOutput || result.users.length !== 1) continue;
    if (!shareSubgraph(node, result.users[0])) continue;
    result.users[0].after.unshift(...node.after.filter((layer) => layer.device === "gpu"));
    node.after = node.after.filter((layer) => layer.device !== "gpu");
  }
}

/** Adds vertices in running order. A tensor's `route` is its writer, and then the inserted layers that it passes. */
class Wiring {
  drawn = [];

  add(vertex, sources) {
    vertex.isDrawn = true;
    vertex.sources = [...new Set(sources)];
    for (const source of vertex.sources) source.readers.push(vertex);
    this.drawn.push(vertex);
    return vertex;
  }

  sourceOf(tensor, reader) {
    tensor.route ??= [this.add(vertexOf("input", { name: tensor.name, outputs: [tensor] }), [])];
    return tensor.route.findLast((vertex) => shareSubgraph(vertex, reader)) ?? tensor.route.at(-1);
  }

  addNode(node) {
    const operands = node.inputs.filter((tensor) => !tensor.constant);
    const slots = operands.map((tensor) => ({ tensor, shape: tensor.shape, source: this.sourceOf(tensor, node) }));
    for (const layer of node.before) {
      const outside = slots.filter(({ source }) => !shareSubgraph(source, node));
      const slot = outside.find(({ shape }) => sameShape(shape, layer.inputs[0].shape)) ?? outside[0] ?? slots[0];
      this.add(layer, slot ? [slot.source] : []);
      if (!slot) continue;
      Object.assign(slot, { shape: layer.outputs[0].shape, source: layer });
      if (node.subgraph !== null) slot.tensor.copies.set(node.subgraph, layer);
    }
    // A subgraph fetches a reshaped tensor once for all its readers.
    const copyOf = ({ tensor, source }) => source.node !== node && tensor.copies.get(node.subgraph);
    this.add(node, slots.map((slot) => copyOf(slot) || slot.source));
    this.addResults(node);
  }

  addResults(node) {
    for (const tensor of node.outputs) tensor.route = [node];
    let slot = 0;
    for (const layer of node.after) {
      const last = node.outputs[slot].route.at(-1);
      const continues = last === node || sameShape(last.outputs[0].shape, layer.inputs[0].shape);
      if (!continues && slot + 1 < node.outputs.length) slot++;
      const route = node.outputs[slot].route;
      route.push(this.add(layer, [route.at(-1)]));
    }
  }
}

/** A cause covers its nodes, and the layers inserted for them that break one of its rules. */
function causeOf(problem, index, nodes, insertedFor) {
  const cause = { ...problem, number: index + 1 };
  const breaksRule = (vertex) => vertex.reasons.some(({ rule }) => problem.rules.includes(rule));
  cause.vertices = problem.nodes.flatMap((place) => {
    const node = nodes[place];
    const layers = (insertedFor.get(node) ?? []).filter(breaksRule);
    return breaksRule(node) || layers.length === 0 ? [node, ...layers] : layers;
  });
  for (const vertex of cause.vertices) vertex.causes.push(cause);
  return cause;
}

/** `drawn` is in running order. `all` also has the nodes that only work out weights and shapes. */
function graphOf(check) {
  const tensors = check.tensors.map((tensor) => ({ ...tensor, users: [], copies: new Map() }));
  const pick = (indices) => indices.map((index) => tensors[index]);
  const nodes = check.nodes.map((node) =>
    vertexOf("node", { ...node, inputs: pick(node.inputs), outputs: pick(node.outputs) }));
  const inserted = check.inserted.map((layer) => insertedVertex(layer, nodes[layer.node]));
  const insertedFor = new Map(nodes.map((node) => [node, [...node.before, ...node.after]]));
  for (const index of check.refused) nodes[index].isRefused = true;
  for (const tensor of pick(check.outputs)) tensor.isOutput = true;
  for (const node of nodes) for (const tensor of node.inputs) tensor.users.push(node);
  moveBehindFusedNodes(nodes);

  const wiring = new Wiring();
  const isConstant = (tensor) => tensor.constant;
  for (const node of nodes) {
    const isIdle = node.device === "folded" && node.reasons.length + insertedFor.get(node).length === 0;
    if (isIdle && (node.inputs.every(isConstant) || node.outputs.every(isConstant))) {
      for (const tensor of node.outputs) tensor.constant = true;
    } else {
      wiring.addNode(node);
    }
  }
  for (const tensor of pick(check.outputs)) {
    const output = vertexOf("output", { name: tensor.name, inputs: [tensor] });
    wiring.add(output, tensor.route ? [tensor.route.at(-1)] : []);
  }
  const causes = check.problems.map((problem, index) => causeOf(problem, index, nodes, insertedFor));
  const all = wiring.drawn.concat(nodes.filter((node) => !node.isDrawn));
  return { check, nodes, inserted, causes, drawn: wiring.drawn, all };
}
