#pragma once

#include <span>
#include <string>

#include "tandem/compare.h"
#include "tandem/fix.h"
#include "tandem/rules.h"

// Each is the one self-contained page that docs/report.md describes. From `rules` it tells what each broken one
// requires, and links to its sources.
namespace tandem::report {

std::string check_html(const CheckResult& result, std::span<const RuleDescription> rules);
std::string fix_html(const FixResult& result, std::span<const RuleDescription> rules);
std::string compare_html(const CompareResult& result, std::span<const RuleDescription> rules);

}  // namespace tandem::report
