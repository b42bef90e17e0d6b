"""The page of `--html`, as a browser shows it, and the care that is taken of its file."""

import itertools
import os

import architectures
import graph_shapes
import numpy as np
import onnx
import pytest
import zoo
from browser import CHROMIUM, DRIVER, set_screen, start_browser, wait_for_paint
from caffe_files import CaffeNet
from network import Network
from quantization import save_samples
from selenium.webdriver import ActionChains, Keys


class Page:
    def __init__(self, browser, tandem):
        self.browser, self.tandem = browser, tandem

    def open(self, *arguments, status=0):
        """Runs the command with `--html`, loads the page, and returns the command's JSON."""
        report = self.tandem.json(*arguments, "--html=page.html", status=status)
        self.browser.get((self.tandem.folder / "page.html").as_uri())
        wait_for_paint(self.browser)
        return report

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="e.textContent"):
        """The expression for each element `e`, outside the graph that is hidden."""
        script = "return [...document.querySelectorAll(arguments[0])].filter(e => !e.closest('.graph[hidden]'))"
        return self.browser.execute_script(f"{script}.map(e => {expression})", selector)

    def text(self, selector):
        return " ".join(self.each(selector))

    def labels(self, chips=".chip"):
        return self.each(f"{chips} > text")

    def click_chip(self, label):
        self.each(".chip", "e")[self.labels().index(label)].click()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def selected(self):
        return self.text("#inspector:not([hidden]) h3")

    def wires(self):
        return {tuple(wire) for wire in self.browser.execute_script(WIRES)}


WIRES = "return page.view.graph.drawn.flatMap(v => v.sources.map(source => [source.name, v.name]))"
# For each chip, its row, its corners there, and the subgraph whose box holds it.
CHIP_PLACES = """
return [...document.querySelectorAll('.row')].flatMap((row, index) => [...row.querySelectorAll('.chip')].map(chip => {
  const corners = (rect, {e, f}) => {
    const [x, y, width, height] = ['x', 'y', 'width', 'height'].map(name => rect[name].baseVal.value);
    return [e + x, f + y, e + x + width, f + y + height];
  };
  const own = corners(chip.firstChild, chip.transform.baseVal[0].matrix);
  const box = [...row.querySelectorAll('.box')].find(box => {
    const outer = corners(box.firstChild, {e: 0, f: 0});
    return outer[0] <= own[0] && outer[1] <= own[1] && own[2] <= outer[2] && own[3] <= outer[3];
  });
  return [page.view.vertexAt(chip).name, index, own, box ? Number(box.dataset.subgraph) : null];
}))"""


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM or not DRIVER:
        pytest.skip("needs chromium and chromedriver, as in Debian's packages chromium and chromium-driver")
    with start_browser() as started:
        yield started


@pytest.fixture
def page(browser, tandem):
    yield Page(browser, tandem)
    set_screen(browser)
    assert browser.get_log("browser") == []


def interrupted(tandem, names=("first", "pool", "last")):
    """Two convolutions on the DLA, and between them a pool that is too wide for it."""
    net = Network()
    x = net.conv(net.input([1, 4, 16, 16], "image"), 4, 8, name=names[0])
    x = net.op("MaxPool", net.op("Relu", x, name="relu"), kernel_shape=[9, 9], pads=[4] * 4, name=names[1])
    net.save(tandem.folder / "model.onnx", net.conv(x, 8, 2, name=names[2]))
    save_samples(net, tandem.folder / "data.npy", 2)
    return "model.onnx"


def words(text):
    return " ".join(text.split())


def test_the_graph_has_devices_boxes_and_crossings(page, tandem):
    report = page.open("check", interrupted(tandem), "--require=dla", status=1)
    assert page.labels(".chip.dla") == ["Conv", "Relu", "Conv"]
    assert page.labels(".chip.gpu") == ["MaxPool"]
    assert page.labels(".chip.input") == ["image"]
    assert len(page.each(".box.opening")) == report["dla_subgraphs"] == 2
    assert len(page.each("path.crossing")) == sum(len(s["inputs"] + s["outputs"]) for s in report["subgraphs"]) == 4


def test_the_summary_has_the_sentences_of_the_text(page, tandem):
    page.open("check", interrupted(tandem))
    text = words(tandem.run("check", "model.onnx").stdout)
    assert f"(predicted: {page.text('.headline p')[:-1]})" in text
    assert "predicted" in page.text(".headline h2")
    for sentence in page.each(".card > span:not(.title), .times + p, .command code, h2 small"):
        assert sentence in text
    assert all(time in text for time in page.each(".times b"))
    assert len(page.each(".times b")) == 2


def test_a_click_shows_shapes_rules_remedy_and_source(page, tandem):
    (problem,) = page.open("check", interrupted(tandem))["problems"]
    (rule,) = tandem.json("rules", "pool-window")["rules"]
    page.click_chip("MaxPool")
    assert page.selected() == "pool"
    assert page.each(".tensors code") == ["1\u00d78\u00d716\u00d716"] * 2
    assert "pool-window The window is 9x9" in page.text(".reason")
    assert page.text("#inspector .remedy") == problem["remedy"]
    assert page.each("#inspector a", "e.getAttribute('href')") == [source["address"] for source in rule["sources"]]
    page.one(".tensors .link").click()
    assert page.selected() == "relu"


def test_a_cause_highlights_its_nodes_and_search_finds_others(page, tandem):
    architectures.saved(architectures.feature_pyramid, tandem.folder)
    report = page.open("check", next(tandem.folder.glob("*.onnx")))
    page.one("#names").click()
    index, problem = next(each for each in enumerate(report["problems"]) if each[1]["id"] == "slice-step")
    page.each(".cause", "e")[index].click()
    assert sorted(page.labels(".marked")) == sorted(problem["nodes"])

    page.press("/", "MAXP", Keys.ENTER)
    (pool,) = [node["name"] for node in report["nodes"] if node["op"] == "MaxPool"]
    assert (page.labels(".marked"), page.selected(), page.text("#marks-count")) == ([pool], pool, "1 of 1")
    page.press("nothing")
    assert (page.labels(".marked"), page.text("#marks-count")) == ([], "0 found")


def test_the_keys_walk_the_graph(page, tandem):
    page.open("check", interrupted(tandem))
    page.one(".graph").send_keys(Keys.HOME, *[Keys.RIGHT] * 3)
    assert page.selected() == "pool"
    page.press(Keys.LEFT)
    assert page.selected() == "relu"
    page.press(Keys.ESCAPE)
    assert page.selected() == ""


@pytest.mark.parametrize("trt", ["8.0", "8.5"])
def test_inserted_layers_stand_where_they_run(page, tandem, trt):
    net = Network(opset=11)
    x = net.input([1, 64], "x")
    for _ in range(2):
        x = net.op("Relu", net.op("Add", net.op("MatMul", x, net.weights(64, 64)), net.weights(64)))
    net.save(tandem.folder / "model.onnx", x)
    report = page.open("check", "model.onnx", "--board=agx-xavier", f"--trt={trt}")
    assert page.labels(".inserted") == ["+ Shuffle"] * len(report["inserted"]) != []
    expected = {layer["name"]: layer["subgraph"] for layer in report["nodes"] + report["inserted"]}
    assert {name: box for name, _, _, box in page.browser.execute_script(CHIP_PLACES) if name in expected} == expected
    # One chain, on which only Shuffles touch the subgraphs.
    assert len(page.wires()) == len({source for source, _ in page.wires()}) == len(expected) + 1
    for source, reader in page.wires():
        assert expected.get(source) == expected.get(reader) or "reshape_" in source + reader


def test_a_detector_has_every_node_in_its_box_and_none_on_another(page, tandem):
    model = zoo.build(zoo.yolo, [1, 3, 64, 64], hollow=True, version=11)
    report = page.open("check", zoo.save_hollow(model, tandem.folder))
    places = page.browser.execute_script(CHIP_PLACES)
    boxes = {name: box for name, _, _, box in places}
    for node in report["nodes"]:
        assert node["device"] == "folded" or node["op"] == "Split" or boxes[node["name"]] == node["subgraph"]
    for (_, row, one, _), (_, other_row, other, _) in itertools.combinations(places, 2):
        assert row != other_row or any(one[at + 2] <= other[at] or other[at + 2] <= one[at] for at in (0, 1))


def test_a_caffe_layer_of_several_nodes_is_wired_as_one(page, tandem):
    net = CaffeNet(1, 3, 4, 4).add("Power", "power", "power_param { power: 2 scale: 3 shift: 1 }")
    net.add("Normalize", "norm", "norm_param { across_spatial: false channel_shared: false }", np.ones(3, np.float32))
    page.open("check", net.add("ReLU", "relu", tops="result").save(tandem.folder))
    assert page.wires() == set(itertools.pairwise(["data", "power", "norm", "relu", "result"]))
    page.click_chip("Power")
    assert page.each(".tensors .link") == ["data", "power"]


def test_a_refused_node_is_marked(page, tandem):
    architectures.saved(architectures.resizing_front_end, tandem.folder)
    report = page.open("check", next(tandem.folder.glob("*.onnx")), "--board=nano", "--jetpack=4.4")
    assert report["verdict"] == "rejected"
    assert page.text(".headline strong") == "Rejected"
    assert "\u00d7 Resize" in page.labels(".refused")


def test_fix_shows_before_and_after(page, tandem):
    report = page.open("fix", interrupted(tandem), "-o", "fixed.onnx")
    assert (page.labels(".chip.gpu"), page.labels().count("MaxPool")) == ([], 2)
    assert page.each(".figures td")[:6] == ["Verdict", "mixed", "dla", "DLA subgraphs", "2", "1"]
    assert page.text("#proof") in words(tandem.run("fix", "model.onnx", "-o", "fixed.onnx").stdout)
    assert page.each(".rewrite code") == [rewrite["id"] for rewrite in report["rewrites"]]
    assert page.each(".command code")[0] == report["trtexec"]
    page.one(".rewrite").click()
    assert (page.text(".tab [aria-pressed=true]"), page.labels(".marked.gpu")) == ("Before", ["MaxPool"])
    page.one(".tab:last-child button").click()
    assert page.labels(".chip.gpu") == []


def test_fix_lists_the_changes_of_inputs_and_outputs(page, tandem):
    net = Network()
    net.save(tandem.folder / "model.onnx", net.op("MatMul", net.input([1, 64], "x"), net.weights(64, 32)))
    page.open("fix", "model.onnx", "-o", "fixed.onnx")
    assert page.each(".change code")[0] == "float32 1x64 \u2192 float32 1x64x1x1"


def test_compare_charts_the_error_and_a_bar_selects_its_node(page, tandem):
    net = Network()
    x = net.input([1, 8, 12, 12], "x")
    for index, gain in enumerate(np.float32([0.3, 3e4, 3e-6, 0.3])):
        x = net.op("Conv", x, net.array([8, 8, 3, 3]) * gain, pads=[1] * 4, name=f"conv{index}")
    net.save(tandem.folder / "model.onnx", x)
    save_samples(net, tandem.folder / "data.npy", 2)
    report = page.open("compare", "model.onnx", "--data=data.npy", "--min-cosine=0.9999", status=1)

    layers = report["layers"]
    assert page.text(".flag text") == f"First bad layer: {report['first_bad_layer']}" == "First bad layer: conv1"
    assert len(page.each(".plot .overflow")) == sum(layer["overflow"] > 0 for layer in layers) > 0
    heights = page.each(".bar", "e.height.baseVal.value")
    assert np.argmax(heights) == np.argmin([layer["own_sqnr_db"] for layer in layers])
    assert report["advice"][0].endswith(page.each(".command code")[0])
    assert "Emulated" in page.text(".headline h2")

    page.one(".bar.first-bad").click()
    assert (page.selected(), page.labels(".selected.faulty")) == ("conv1", ["Conv"])
    page.press(Keys.RIGHT)
    (layer,) = [layer for layer in layers if layer["name"] == page.selected() == "conv2"]
    assert page.each(".accuracy td")[1] == f"{layer['sqnr_db']:.1f}"


HOSTILE = "</script><!--<script><img src=x onerror=\"document.title='broken'\">&amp;{{data}}"


@pytest.mark.parametrize("command", [["check"], ["fix", "-o", "<i>.onnx"], ["compare", "--data=data.npy"]])
def test_names_stay_text(page, tandem, command):
    path = tandem.folder / interrupted(tandem, ["__proto__", HOSTILE, "a\u2028b~~" + "long" * 25_000])
    renamed = tandem.folder / os.fsdecode(b"<b>\xff.onnx")
    renamed.write_bytes(path.read_bytes().replace(b"b~~", b"b\xff\xfe").replace(b"image", b"<img>"))
    page.open(*command, renamed.name)
    if command[0] == "fix":
        page.one(".tab button").click()

    assert page.browser.title == f"<b>\\xff.onnx \u00b7 tandem {command[0]}"
    names = []
    for key in [Keys.HOME, *[Keys.RIGHT] * 4]:
        page.one(".graph:not([hidden])").send_keys(key)
        names.append(page.selected())
    assert names == ["<img>", "__proto__", "relu", HOSTILE, r"a\u2028b\xff\xfe" + "long" * 25_000]
    assert (page.each("img"), len(page.each("script"))) == ([], 2)
    assert page.each("html", "e.scrollWidth <= e.clientWidth") == [True]


def test_the_page_needs_nothing_and_may_fetch_nothing(page, tandem):
    page.open("check", interrupted(tandem))
    assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []
    # Without the policy, this address would answer.
    attempt = "fetch('data:,text').then(() => arguments[0]('fetched'), () => arguments[0]('refused'))"
    assert page.browser.execute_async_script(attempt) == "refused"
    assert "Content Security Policy" in page.browser.get_log("browser")[0]["message"]


def test_a_narrow_dark_window_wraps_the_graph(page, tandem):
    page.open("check", interrupted(tandem))
    light = page.each("body", "getComputedStyle(e).backgroundColor")
    assert len(page.each(".row")) == 1
    set_screen(page.browser, 360, 700, "dark")
    wait_for_paint(page.browser)
    assert len(page.each(".row")) > 1
    assert page.each("html, .graph", "e.scrollWidth <= e.clientWidth") == [True, True]
    assert page.each("body", "getComputedStyle(e).backgroundColor") != light


@pytest.mark.parametrize("shape", graph_shapes.SHAPES)
def test_the_drawing_grows_in_step_with_the_nodes(page, tandem, shape):
    sizes = []
    for count in (300, 1200):
        onnx.save(shape(count), tandem.folder / "model.onnx")
        report = page.open("check", "model.onnx")
        last = report["nodes"][-1]
        page.browser.execute_script("arguments[0].value = arguments[1]", page.one("#search"), last["name"][:-1])
        page.one("#search").send_keys(last["name"][-1], Keys.ENTER)
        assert (page.selected(), page.labels(".selected.marked")) == (last["name"], [last["op"]])
        # The rows of a large graph are otherwise drawn only near the view.
        page.browser.execute_script("page.view.fill(page.view.rows)")
        assert page.each(".graph", "e.querySelectorAll('.chip.node').length") == [len(report["nodes"])]
        sizes += page.each(".graph", "e.innerHTML.length")
    assert sizes[1] < 5 * sizes[0]


COMMANDS = [["check"], ["fix", "-o", "fixed.onnx"], ["compare", "--data=data.npy"]]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_path_that_would_lose_a_file_is_refused_before_the_work(tandem, command):
    path = tandem.folder / interrupted(tandem)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    (tandem.folder / "model.cache").write_text("TRT-100300-EntropyCalibration2\n")
    (tandem.folder / "link.html").symlink_to("weights.bin")
    files = {file: file.read_bytes() for file in tandem.folder.iterdir()}

    own = {"check": [], "fix": ["fixed.onnx"], "compare": ["data.npy"]}[command[0]]
    for name in ["./model.onnx", "weights.bin", "link.html", "model.cache", *own]:
        assert "would be lost" in tandem.error(*command, "model.onnx", "--calib=model.cache", "--html", name)
    for name in [".", "missing/page.html"]:
        assert "folder" in tandem.error(*command, "model.onnx", "--html", name)
    assert "--html" in tandem.error(*command, "model.onnx", "--html", "")
    assert {file: file.read_bytes() for file in tandem.folder.iterdir()} == files


def test_the_page_does_not_take_the_name_of_a_part(tandem):
    flags = ["-o", "body.onnx", "--split-head", "--html=body.post.onnx"]
    assert "would be lost" in tandem.error("fix", interrupted(tandem), *flags)
    assert not (tandem.folder / "body.onnx").exists()


def test_a_failed_command_leaves_the_old_page(tandem):
    (page := tandem.folder / "page.html").write_text("old")
    tandem.error("check", "missing.onnx", "--html=page.html")
    assert page.read_text() == "old"
    with_page = tandem.run("check", interrupted(tandem), "--html=page.html")
    assert with_page.stdout == tandem.run("check", "model.onnx").stdout
    assert page.read_text().startswith("<!DOCTYPE html>")
