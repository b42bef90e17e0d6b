// The shells' scripts only pass the words on, so that all three complete alike and none goes stale.

#include <fmt/ranges.h>

#include <memory>

#include "cli/command.h"
#include "cli/suggestions.h"
#include "tandem/rules.h"
#include "tandem/targets.h"

namespace tandem::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kBash = R"sh(_tandem() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2")
}
complete -o default -F _tandem tandem
)sh";

constexpr std::string_view kZsh = R"sh(#compdef tandem
_tandem() {
  local -a before=("${(@)words[2,CURRENT-1]}") found
  compset -P '--*=' && before+=("${IPREFIX%=}")
  found=(${(f)"$(${~words[1]} --complete "${(@)before}" "$PREFIX")"})
  if (($#found)); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _tandem ]]; then _tandem; else compdef _tandem tandem; fi
)sh";

constexpr std::string_view kFish = R"sh(function __tandem_words
    set -l before (commandline -opc)
    set -l word (commandline -ct)
    $before[1] --complete $before[2..] "$word"
end
complete -c tandem -n 'count (__tandem_words) >/dev/null' -f -a '(__tandem_words)'
)sh";

const std::map<std::string, std::string_view> kScripts{{"bash", kBash}, {"fish", kFish}, {"zsh", kZsh}};

/// Empty for a file or free text. CLI11 tells an option's choices only as "TEXT:{fp16,int8}".
Words values_of(const CLI::Option& option) {
  if (option.check_lname("board")) return known_boards();
  if (option.check_lname("jetpack")) return known_jetpacks();
  if (option.check_name("ID")) {
    Words ids;
    std::ranges::transform(rules(), std::back_inserter(ids), &RuleDescription::id);
    return ids;
  }
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  return open == std::string::npos ? Words()
                                   : CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
}

Words candidates_after(const CLI::App& program, const Words& before, bool wants_flag) {
  if (before.empty()) return listed_words(program);
  const CLI::App* command = program.get_subcommand_no_throw(before.front());
  if (!command) return {};
  if (wants_flag) return listed_words(*command);
  const CLI::Option* flag = before.back().starts_with('-') ? command->get_option_no_throw(before.back()) : nullptr;
  if (flag && flag->get_items_expected_max() > 0) return values_of(*flag);
  const auto arguments = command->get_options([](const CLI::Option* option) { return option->get_positional(); });
  return arguments.empty() ? Words() : values_of(*arguments.front());
}

/// The last word is the one being typed.
void print_candidates(const CLI::App& program, Words words) {
  std::string typed = words.back();
  words.pop_back();
  // bash makes a word of the sign in --board=nano, and fish leaves all three as one.
  std::erase(words, "=");
  std::string flag;
  if (const size_t sign = typed.find('='); typed.starts_with("--") && sign != std::string::npos) {
    words.push_back(typed.substr(0, sign));
    flag = typed.substr(0, sign + 1);
    typed.erase(0, sign + 1);
  }
  for (const std::string& word : candidates_after(program, words, typed.starts_with('-'))) {
    if (word.starts_with(typed) && word.starts_with('-') == typed.starts_with('-')) fmt::print("{}{}\n", flag, word);
  }
}

}  // namespace

Command add_completion(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("completion", "Print the script that completes commands in a shell");
  const auto script = std::make_shared<std::string_view>();
  const auto take = [script](const std::string& shell) { *script = kScripts.at(shell); };
  command.add_option_function<std::string>("SHELL", take, "Your shell")
      ->transform(CLI::IsMember(kScripts, CLI::ignore_case))
      ->required();
  return {&command, [script] {
            fmt::print("{}", *script);
            return ExitStatus::Done;
          }};
}

bool answer_shell(const CLI::App& program, std::span<char*> arguments) {
  if (arguments.size() < 2 || arguments[0] != std::string_view("--complete")) return false;
  print_candidates(program, {arguments.begin() + 1, arguments.end()});
  return true;
}

}  // namespace tandem::cli
