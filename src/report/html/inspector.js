// What there is to know about the selected vertex: its tensors, the rules that it breaks, and its error.

const MOST_TENSORS_LISTED = 40;

class Inspector {
  constructor(element, rules, onSelect) {
    this.element = element;
    this.rules = new Map(rules.map((rule) => [rule.id, rule]));
    this.onSelect = onSelect;
  }

  /** `layer` is what `compare` measured. A cast of an input or output has that and no vertex. */
  show(vertex, layer) {
    this.element.hidden = !vertex && !layer;
    if (this.element.hidden) return;
    const { name, op } = vertex ?? layer;
    const isPredicted = vertex && vertex.device !== "none";
    refill(this.element,
      html("div", { class: "heading" },
        op && html("span", { class: `tag ${(vertex ?? layer).device}` }, shortened(op, 60)),
        html("h3", {}, name),
        vertex && html("span", { class: "placement" }, isPredicted && "Predicted: ", placementText(vertex)),
        html("button", { "aria-label": "Close", click: () => this.onSelect(null) }, "\u00d7")),
      html("div", { class: "panes" },
        vertex && this.tensors(vertex), layer && this.accuracy(layer), vertex && this.reasons(vertex)));
    this.element.scrollTop = 0;
  }

  link(vertex, text = vertex.name) {
    return html("button", { class: "link", title: shortened(text, 400), click: () => this.onSelect(vertex) },
      shortened(text, 60));
  }

  tensors(vertex) {
    const rowsOf = (role, tensors, otherEnd) => {
      const rows = tensors.slice(0, MOST_TENSORS_LISTED).map((tensor) => {
        const other = otherEnd(tensor);
        const name = tensor.name ?? (other ? `${role === "in" ? "from" : "to"} ${other.name}` : "");
        return [
          role === "in" && tensor.constant ? "constant" : role,
          html("code", {}, shapeText(tensor.shape)),
          tensor.type,
          other && other !== vertex ? this.link(other, name) : shortened(name, 60),
        ];
      });
      const more = tensors.length - rows.length;
      return more > 0 ? [...rows, [role, `and ${more} more`]] : rows;
    };
    return html("div", {}, table("tensors", [
      ["Tensor", "Shape", "Type", "Name"],
      ...rowsOf("in", vertex.inputs, (tensor) => (tensor.users ? tensor.route?.[0] : vertex.sources[0])),
      ...rowsOf("out", vertex.outputs, (tensor) => tensor.users?.[0] ?? vertex.readers[0]),
    ]));
  }

  accuracy(layer) {
    const facts = [
      `Cosine ${layer.cosine}`, `largest value ${layer.range}`,
      `${layer.overflow} overflow`, `${layer.saturation} saturated`,
    ];
    return html("div", { class: "accuracy" },
      table("figures", [
        [`Emulated, ${layer.device.toUpperCase()} ${layer.precision}`, "Total", "Own", "Inherited"],
        ["Signal to noise, dB", layer.total_db, layer.own_db, layer.inherited_db],
      ]),
      html("p", { class: "quiet" }, facts.join(" \u00b7 ")),
      layer.flags.length > 0 && html("p", { class: "fault" }, layer.flags.join(". "), "."));
  }

  reasons(vertex) {
    const parts = vertex.reasons.map((reason) => this.reason(reason, vertex));
    // The other causes come from the model as a whole, or from a layer inserted for this node.
    for (const cause of vertex.causes) {
      if (vertex.reasons.some(({ rule }) => cause.rules.includes(rule))) continue;
      parts.push(html("div", { class: "reason" },
        html("p", {}, html("code", {}, cause.id), " ", cause.message), html("p", { class: "remedy" }, cause.remedy)));
    }
    if (vertex.node) parts.unshift(html("p", {}, "TensorRT inserts this layer for ", this.link(vertex.node), "."));
    const remark = (text) => parts.push(html("p", { class: "quiet" }, text));
    if (!vertex.isDrawn) remark("It follows from weights and shapes alone, and is not drawn.");
    if (parts.length === 0 && vertex.device === "dla" && !vertex.layer) remark("It breaks no rule.");
    return parts.length > 0 && html("div", {}, parts);
  }

  reason({ rule: id, message }, vertex) {
    const rule = this.rules.get(id);
    const remedy = vertex.causes.find((cause) => cause.rules.includes(id))?.remedy ?? rule?.remedy;
    const source = ({ title, address }) =>
      address.startsWith("https://") ? html("a", { href: address, target: "_blank", rel: "noreferrer" }, title) : title;
    return html("div", { class: "reason" },
      html("p", {}, html("code", { title: rule?.requirement ?? "" }, id), " ", capitalized(message), "."),
      remedy && html("p", { class: "remedy" }, remedy),
      rule && html("p", { class: "quiet sources" },
        capitalized(rule.confidence), rule.sources.map((one) => [" \u00b7 ", source(one)])));
  }
}
