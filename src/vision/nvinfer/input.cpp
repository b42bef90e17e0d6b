#include "vision/nvinfer/input.h"

#include <fmt/ranges.h>

#include <sstream>

#include "system/files.h"
#include "vision/ppm.h"

namespace tandem::nvinfer {
namespace {

using enum Severity;
using vision::Frame;
using vision::Recipe;

/// In the config's order if the shape allows that, and otherwise in the other.
std::optional<Frame> frame_in(const Shape& shape, const Config& config) {
  if (shape.size() != 3 && shape.size() != 4) return std::nullopt;
  const std::span<const int64_t> last = std::span(shape).last(3);
  const int64_t channels = config.channels();
  const bool is_last = config.properties().flag("network-input-order");
  const Frame asked = is_last ? Frame{channels, last[0], last[1], true} : Frame{channels, last[1], last[2], false};
  const int64_t found = last[is_last ? 2 : 0];
  if (found == channels) return asked;
  const std::optional<Frame> other = vision::frame_of(shape);
  return !other && found == kDynamic ? asked : other;
}

void take_size(Frame& frame, const Config& config, Findings& findings) {
  if (config.dimensions.empty()) return;
  const Shape size{config.dimensions[1], config.dimensions[2]};
  if (!may_equal(size, {frame.height, frame.width})) {
    findings.add(Severity::Error, "input-shape", config.properties().line("infer-dims"),
                 "infer-dims says {}, and the model is fixed to {}, which tandem uses. Correct it, or take it out.",
                 to_string(size), to_string({frame.height, frame.width}));
  }
  if (frame.height == kDynamic) frame.height = size[0];
  if (frame.width == kDynamic) frame.width = size[1];
}

/// As in nvinfer, its channels are in the model's order, whatever PPM calls them.
std::vector<double> means_in(const std::filesystem::path& file, const Frame& frame) {
  constexpr size_t kLargestFile = size_t{1} << 28;
  std::istringstream stream(read_whole_file(file, kLargestFile));
  const vision::Image image = vision::read_ppm(stream);
  if (image.height != frame.height || image.width != frame.width) {
    invalid("the mean picture is {} wide and {} high, and the model's input {} and {}. Scale it to that.", image.width,
            image.height, frame.width, frame.height);
  }
  std::vector<double> means;
  for (size_t place = 0; place < image.samples.size(); place += frame.channels == 1 ? vision::Image::kChannels : 1)
    means.push_back(image.samples[place]);
  return means;
}

Recipe::Filter filter_of(const Section& properties, Findings& findings) {
  constexpr int kDefault = 6;
  const int filter = properties.number("scaling-filter", kDefault);
  if (filter == 0 || filter == kDefault) return Recipe::Filter::Nearest;
  if (filter > 1) findings.note("scaling-filter {} depends on the board's scaler. tandem scales bilinearly.", filter);
  return Recipe::Filter::Bilinear;
}

}  // namespace

Shape Input::shape(int64_t batch) const {
  Shape shape = frame.shape();
  if (has_batch_axis) shape.insert(shape.begin(), batch);
  return shape;
}

Input input_of(const Graph& model, const Config& config, Findings& findings) {
  if (model.inputs.size() != 1) {
    refuse(
        "it has {} inputs ('{}'), and a config feeds only one. Export it with the picture alone, or use `tandem exec`.",
        model.inputs.size(), fmt::join(model.inputs, "', '"));
  }
  const Section& properties = config.properties();
  const Value& value = model.value(model.inputs[0]);
  const Shape shape = value.shape.value_or(Shape(4, kDynamic));
  std::optional<Frame> frame = frame_in(shape, config);
  if (!frame)
    refuse("its input '{}' is {}, which is no picture. Run it with `tandem exec`.", model.inputs[0], to_string(shape));

  if ((frame->channels == 1) != (config.colours == ColourFormat::Grey)) {
    findings.add(Severity::Error, "input-shape", properties.line("model-color-format"),
                 "The model's input is {}, so model-color-format should be {}.", to_string(shape),
                 frame->channels == 1 ? "2" : "0 or 1");
  }
  if (frame->channels_last != properties.flag("network-input-order") && config.model.inputs.empty()) {
    findings.add(Warning, "input-order", properties.line("network-input-order"),
                 "The model's input is {}, which tandem follows. DeepStream needs network-input-order={:d}.",
                 to_string(shape), frame->channels_last);
  }
  take_size(*frame, config, findings);
  if (!is_static(frame->shape()) || element_count(frame->shape()) == 0)
    invalid("its input '{}' is {}. Give its size in the config, as in infer-dims=3;544;960.", model.inputs[0],
            to_string(shape));

  const Input input{model.inputs[0], value.type, *frame, shape.size() == 4, shape.size() == 4 ? shape[0] : 1};
  if (input.fixed_batch == 0) invalid("its input '{}' has a batch of 0. Export it with a dynamic batch.", input.name);
  if (input.fixed_batch != kDynamic && input.fixed_batch < config.batch) {
    findings.add(
        Warning, "fixed-batch", properties.line("batch-size"),
        "batch-size is {}, and the model is fixed to batch {}, which tandem runs. For DeepStream, export it with "
        "a dynamic batch.",
        config.batch, input.fixed_batch);
  }
  return input;
}

Recipe recipe_for(const Input& input, const Config& config, Findings& findings) {
  const Section& properties = config.properties();
  const double scale = properties.number("net-scale-factor", 1.0);
  Recipe recipe{.filter = filter_of(properties, findings),
                .scales_to_bytes = true,
                .bgr = config.colours == ColourFormat::Bgr,
                .gains = std::vector(input.frame.channels, static_cast<float>(scale)),
                .rounds = !is_floating(input.type)};
  if (properties.flag("maintain-aspect-ratio"))
    recipe.fit = properties.flag("symmetric-padding") ? Recipe::Fit::Centre : Recipe::Fit::TopLeft;

  std::vector<double> means = properties.numbers("offsets");
  means.resize(input.frame.channels, means.empty() ? 0 : means[0]);
  if (const std::filesystem::path file = config.settings.path("mean-file"); !file.empty())
    means = concerning("mean-file " + file.string(), [&] { return means_in(file, input.frame); });
  for (const double mean : means) recipe.offsets.push_back(static_cast<float>(-mean * scale));
  return recipe;
}

}  // namespace tandem::nvinfer
