#include "report/html_views.h"

#include "page_text.h"
#include "report/html_data.h"

namespace tandem::report {
namespace {

/// The data is all that a model adds to the page. With no `<` in it, no name can end its element or begin a comment.
std::string page_with(std::string_view data) {
  constexpr std::string_view kPlace = "{{data}}";
  const size_t place = kPageText.find(kPlace);
  std::string page(kPageText.substr(0, place));
  for (const char& c : data) page += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return page.append(kPageText.substr(place + kPlace.size()));
}

}  // namespace

std::string check_html(const CheckResult& result, std::span<const RuleDescription> rules) {
  return page_with(page_data(result, rules));
}

std::string fix_html(const FixResult& result, std::span<const RuleDescription> rules) {
  return page_with(page_data(result, rules));
}

std::string compare_html(const CompareResult& result, std::span<const RuleDescription> rules) {
  return page_with(page_data(result, rules));
}

}  // namespace tandem::report
