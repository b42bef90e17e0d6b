// The side of the page: the answer of each command, in the sentences of its text view.

const VERDICT_TONES = { dla: "good", mixed: "doubtful", gpu: "bad", rejected: "bad" };
const VERDICT_TITLES = { dla: "All on the DLA", mixed: "Mixed", gpu: "All on the GPU", rejected: "Rejected" };

const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);
const remarks = (texts) => texts.map((text) => html("p", { class: "remark" }, text));

function headline(label, title, tone, sentence) {
  return html("section", { class: `headline ${tone}` },
    html("h2", {}, label), html("strong", {}, title), html("p", {}, capitalized(sentence), "."));
}

function verdictOf(check, label) {
  return headline(label, VERDICT_TITLES[check.verdict], VERDICT_TONES[check.verdict], check.summary);
}

function commandBox(command) {
  // A word is a block of its own, or lines would break between the dashes of a flag.
  const code = html("code", {}, command.split(/( )/).map((word) => (word === " " ? word : html("span", {}, word))));
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    // Where the browser denies the clipboard, the command is at least selected.
    target.textContent = await navigator.clipboard?.writeText(command).then(() => "Copied", () => null) ?? "Selected";
  };
  return html("div", { class: "command" }, code, html("button", { click: copy }, "Copy"));
}

function estimateOf({ estimate }) {
  if (!estimate) return null;
  const longest = Math.max(estimate.dla_ms, estimate.gpu_ms);
  const bar = (device, label, ms) => {
    const length = html("i", { class: device });
    length.style.width = `${(100 * ms) / longest}%`;
    return [html("span", {}, label), html("span", {}, length), html("b", {}, `${ms} ms`)];
  };
  return section(["Estimate ", html("small", {}, estimate.error)],
    html("div", { class: "times" },
      estimate.dla_ms && bar("dla", "With the DLA", estimate.dla_ms), bar("gpu", "GPU alone", estimate.gpu_ms)),
    estimate.judgement && html("p", { class: "quiet" }, estimate.judgement));
}

/** Pressing it highlights these vertices of the view. */
function card(page, view, vertices, className, heading, ...lines) {
  const content = [html("span", { class: "title" }, heading), lines];
  if (vertices.length === 0) return html("div", { class: `card ${className}` }, content);
  const click = () => page.toggleCard(button, view, vertices);
  const button = html("button", { class: `card ${className}`, "aria-pressed": false, click }, content);
  return button;
}

function tallyOf(vertices) {
  const inserted = vertices.filter(({ kind }) => kind === "inserted").length;
  const nodes = vertices.length - inserted;
  return [nodes > 0 && counted(nodes, "node"), inserted > 0 && `${inserted} inserted`].filter(Boolean).join(", ");
}

function causesOf(page, view, title) {
  const cards = view.graph.causes.map(({ number, id, message, remedy, vertices }) =>
    card(page, view, vertices, "cause",
      [html("span", { class: "number" }, String(number)), html("code", {}, id), html("small", {}, tallyOf(vertices))],
      html("span", {}, shortened(message, 380)),
      html("span", { class: "remedy" }, remedy)));
  return cards.length > 0 && section(title, cards);
}

function checkSummary(page, { check, next }) {
  return [
    verdictOf(check, "Verdict, predicted"),
    remarks(check.remarks),
    estimateOf(check),
    causesOf(page, page.views[0], "Root causes"),
    section(`Next, ${next.purpose}`, commandBox(next.command)),
  ];
}

function fixSummary(page, data) {
  const [before, after] = page.views;
  const rewrites = data.rewrites.map(({ id, facts, description, nodes }) =>
    card(page, before, nodes.map((place) => before.graph.nodes[place]), "rewrite",
      [html("code", {}, id), html("small", {}, facts)], html("span", {}, description)));
  const changes = data.io_changes.map(([tensor, was, is, elements]) =>
    html("p", { class: "change" },
      html("b", {}, tensor), html("code", {}, `${was} \u2192 ${is}`), `Elements: ${elements}`));
  const files = [...data.parts, data.cache].filter(Boolean);
  return [
    verdictOf(data.after, "Verdict after the fix, predicted"),
    remarks(data.after.remarks),
    html("section", {}, table("figures", [["Predicted", "Before", "After"], ...data.figures])),
    html("p", { class: `remark ${data.verified ? "good" : ""}`, id: "proof" }, data.proof),
    section(data.rewrites_title, rewrites),
    changes.length > 0 && section("Inputs and outputs that change", changes),
    causesOf(page, after, "What remains"),
    remarks(data.notes),
    estimateOf(data.after),
    section(data.parts.length > 1 ? "Wrote, in running order" : "Wrote",
      files.map((file) => html("p", {}, html("code", {}, file)))),
    data.trtexec && section("Next, build it on the board", commandBox(data.trtexec)),
    data.trtexec_standalone && section("Or as a standalone loadable", commandBox(data.trtexec_standalone)),
    causesOf(page, before, "Root causes before the fix"),
  ];
}

function compareSummary(page, data) {
  const bad = page.layers[data.first_bad_layer];
  const passed = bad ? ["Passed, with a bad layer", "doubtful"] : ["Passed", "good"];
  const [title, tone] = data.passed ? passed : ["Falls short", "bad"];
  const advice = data.advice.map(({ text, command }) => [html("p", {}, text), command && commandBox(command)]);
  const outputs = data.outputs.map(([cosine, ratio, error, name]) => [shortened(name, 80), cosine, ratio, error]);
  return [
    headline("Emulated, against FP32", title, tone, data.outcome),
    bad && section("First bad layer",
      html("button", { class: "card first-bad", click: () => page.selectLayer(bad) },
        html("span", { class: "title" },
          html("span", { class: "number" }, "!"), html("code", {}, shortened(bad.name, 200))),
        html("span", {}, `${bad.op} on the ${bad.device.toUpperCase()}, in ${bad.precision}`))),
    advice.length > 0 && section("Advice", advice),
    html("section", {}, table("figures", [["Output", "Cosine", "SNR, dB", "Largest error"], ...outputs])),
    remarks(data.notes),
    section("Placement, predicted", html("p", {}, capitalized(data.check.summary), ".")),
    remarks(data.check.remarks),
    causesOf(page, page.views[0], "What keeps layers off the DLA"),
  ];
}
