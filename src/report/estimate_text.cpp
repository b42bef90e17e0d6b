#include "report/estimate_text.h"

#include <fmt/format.h>

#include <cmath>

#include "report/text.h"

namespace tandem::report {

std::string judgement(const Estimate& estimate, Precision precision) {
  constexpr double kSlower = 1.25;
  constexpr double kMuchSlower = 2;
  const double slowdown = estimate.dla_ms.value() / estimate.gpu_ms;
  std::string speed = fmt::format("The DLA is much slower, about {} times", rough(slowdown));
  if (slowdown < kMuchSlower)
    speed = slowdown < kSlower ? "The DLA keeps up with the GPU" : "The DLA is somewhat slower";
  if (estimate.gpu_busy_ms >= estimate.gpu_ms / 2) {
    return fmt::format(
        "{}, and not worth it as the model stands: its fallbacks and format changes keep the GPU busy for {} ms.",
        speed, rough(estimate.gpu_busy_ms));
  }
  std::string text = fmt::format("{}. It buys a GPU that is free for other work{}.", speed,
                                 precision == Precision::Int8 ? ", and less power" : "");
  if (estimate.dla_int8_ms)
    text +=
        fmt::format(" In INT8 it would take {} ms, and that is where it saves power.", rough(*estimate.dla_int8_ms));
  return text;
}

std::string rough(double value) {
  if (value <= 0) return "0";
  const double place = std::floor(std::log10(value)) - 1;
  const double unit = std::pow(10, place);
  return fmt::format("{:.{}f}", std::round(value / unit) * unit, static_cast<int>(std::max(-place, 0.0)));
}

std::string error_words(const Estimate& estimate) {
  return fmt::format("usually within a factor of {:.1f}", estimate.error_factor);
}

std::string estimate_text(const CheckResult& result) {
  if (!result.estimate) return "";
  const Estimate& estimate = *result.estimate;
  const std::string error = fmt::format("({})", error_words(estimate));
  if (!estimate.dla_ms) return fmt::format("Estimate: {} ms on the GPU {}\n", rough(estimate.gpu_ms), error);
  return fmt::format("Estimate: {} ms with the DLA, {} ms on the GPU alone {}\n{}", rough(*estimate.dla_ms),
                     rough(estimate.gpu_ms), error, wrapped(judgement(estimate, result.options.precision), "  "));
}

}  // namespace tandem::report
