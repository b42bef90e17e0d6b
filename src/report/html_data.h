#pragma once

#include <span>
#include <string>

#include "tandem/compare.h"
#include "tandem/fix.h"
#include "tandem/rules.h"

// The JSON that the scripts under html/ read. Names are made printable, so all references go by index.
namespace tandem::report {

std::string page_data(const CheckResult& result, std::span<const RuleDescription> rules);
std::string page_data(const FixResult& result, std::span<const RuleDescription> rules);
std::string page_data(const CompareResult& result, std::span<const RuleDescription> rules);

}  // namespace tandem::report
