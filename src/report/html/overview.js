// The whole model as one strip in running order: its devices, what is highlighted, and what is in view.

class Overview {
  constructor(columns, onPick) {
    this.count = columns.length;
    this.ticks = svg("path");
    this.window = html("div", { class: "window", hidden: "" });
    const click = (event) => {
      const { left, width } = this.element.getBoundingClientRect();
      onPick(columns[clamp(Math.floor(((event.clientX - left) / width) * this.count), 0, this.count - 1)]);
    };
    this.element = html("div", { class: "overview", "aria-hidden": true, click },
      this.stagesOf(columns),
      svg("svg", { viewBox: `0 0 ${this.count} 1`, preserveAspectRatio: "none" }, this.ticks),
      this.window);
  }

  stagesOf(columns) {
    const stages = [];
    for (const column of columns) (stages[column.stage] ??= []).push(column);
    return stages.map((own, stage) => {
      const hasGpu = own.some(({ members }) => members.some(({ device }) => device === "gpu"));
      if (!isSubgraphStage(stage) && !hasGpu) return null;
      const [device, number] = isSubgraphStage(stage) ? ["dla", ` ${(stage - 1) / 2}`] : ["gpu", ""];
      const part = html("div", { class: `stage ${device}` },
        html("span", {}, device.toUpperCase()), html("b", {}, number));
      return this.span(part, own[0].index, own.at(-1).index);
    });
  }

  span(element, first, last) {
    element.style.left = `${(100 * first) / this.count}%`;
    element.style.width = `${(100 * (last + 1 - first)) / this.count}%`;
    return element;
  }

  showMarks(vertices) {
    const columns = new Set(vertices.filter(({ isDrawn }) => isDrawn).map(({ column }) => column));
    this.ticks.setAttribute("d", Array.from(columns, (column) => `M${column + 0.5} 0v1`).join(""));
  }

  showWindow(first, last) {
    this.span(this.window, first, last).hidden = first === 0 && last === this.count - 1;
  }
}
