// Each command returns the views of its result: the text, the verbose text, the JSON and, if it has one, the page.

#include "native/arguments.h"
#include "report/calibrate_views.h"
#include "report/check_views.h"
#include "report/compare_views.h"
#include "report/explain_views.h"
#include "report/fix_views.h"
#include "report/html_views.h"
#include "report/words.h"

namespace tandem::python {
namespace {

using Views = std::vector<std::string>;

template <class Work>
nb::list views_from(const Work& work) {
  nb::list texts;
  for (const std::string& view : without_gil(work)) texts.append(to_text(view));
  return texts;
}

nb::list run_check(const Arguments& arguments) {
  return views_from([model = arguments.model(), options = arguments.prediction()]() -> Views {
    const CheckResult result = check(model, options);
    return {report::check_text(result, false), report::check_text(result, true), report::check_json(result),
            report::check_html(result, rules())};
  });
}

nb::list run_fix(const Arguments& arguments) {
  FixOptions options{.build = arguments.prediction(), .data = arguments.data(), .progress = arguments.progress()};
  arguments.read("output", options.output);
  arguments.read("keep_io", options.keep_io);
  arguments.read("nchw_io", options.nchw_io);
  arguments.read("split_head", options.split_head);
  arguments.read("approximate", options.approximate);
  arguments.read("save_calib", options.save_calib);
  arguments.read("tolerance", options.tolerance);
  return views_from([&, model = arguments.model()]() -> Views {
    const FixResult result = fix(model, options);
    return {report::fix_text(result, false), report::fix_text(result, true), report::fix_json(result),
            report::fix_html(result, rules())};
  });
}

CalibrationMethod method_of(const Arguments& arguments) {
  using enum CalibrationMethod::Kind;
  std::map<std::string, CalibrationMethod::Kind> kinds;
  for (const auto kind : {Entropy, MinMax, Percentile, Mse}) kinds.emplace(report::word_for(kind), kind);
  CalibrationMethod method;
  if (arguments.has("percentile")) method.kind = Percentile;
  arguments.choose("method", method.kind, kinds);
  arguments.read("percentile", method.percentile);
  return method;
}

nb::list run_calibrate(const Arguments& arguments) {
  CalibrateOptions options{.data = arguments.data(),
                           .method = method_of(arguments),
                           .target = arguments.target(),
                           .progress = arguments.progress()};
  arguments.read("output", options.output);
  arguments.read("save_onnx", options.save_onnx);
  arguments.read("calib", options.calib);
  arguments.read("shapes", options.shapes);
  return views_from([&, model = arguments.model()]() -> Views {
    const CalibrateResult result = calibrate(model, options);
    return {report::calibrate_text(result, false), report::calibrate_text(result, true),
            report::calibrate_json(result)};
  });
}

nb::list run_compare(const Arguments& arguments) {
  CompareOptions options{.build = arguments.prediction(), .data = arguments.data(), .progress = arguments.progress()};
  arguments.read("min_cosine", options.min_cosine);
  arguments.read("search", options.search);
  return views_from([&, model = arguments.model()]() -> Views {
    const CompareResult result = compare(model, options);
    return {report::compare_text(result, false), report::compare_text(result, true), report::compare_json(result),
            report::compare_html(result, rules())};
  });
}

nb::list run_explain(const Arguments& arguments) {
  const CheckOptions build = arguments.prediction();
  ExplainOptions options{.model = arguments.model(), .shapes = build.shapes, .target = build.target};
  if (arguments.has("precision")) options.precision = build.precision;
  return views_from([&, logs = arguments.get<std::vector<std::filesystem::path>>("logs")] {
    const ExplainResult result = explain(logs, options);
    Views views(3);
    report::write_explain_text(result, false, {}, [&](std::string_view piece) { views[0] += piece; });
    report::write_explain_text(result, true, {}, [&](std::string_view piece) { views[1] += piece; });
    report::write_explain_json(result, [&](std::string_view piece) { views[2] += piece; });
    return views;
  });
}

}  // namespace

void bind_commands(nb::module_& module) {
  const auto define = [&](const char* name, nb::list (*run)(const Arguments&)) {
    module.def(name, [run](nb::dict arguments) { return run(Arguments(std::move(arguments))); });
  };
  define("check", run_check);
  define("fix", run_fix);
  define("calibrate", run_calibrate);
  define("compare", run_compare);
  define("explain", run_explain);
}

}  // namespace tandem::python
