#include "spark/join_type.h"

#include <array>
#include <string>
#include <utility>

#include "base/text.h"

namespace unskew {
namespace {

struct Names {
  std::string_view argument, prose;
};

constexpr auto kNames = std::to_array<Names>({
    {"inner", "inner join"},
    {"left_outer", "left outer join"},
    {"right_outer", "right outer join"},
    {"full_outer", "full outer join"},
    {"left_semi", "left semi join"},
    {"left_anti", "left anti join"},
    {"existence", "existence join"},
});

constexpr auto kJoinSpellings = std::to_array<std::pair<std::string_view, JoinType>>({
    {"inner", JoinType::inner},
    {"cross", JoinType::inner},
    {"left", JoinType::left_outer},
    {"leftouter", JoinType::left_outer},
    {"right", JoinType::right_outer},
    {"rightouter", JoinType::right_outer},
    {"full", JoinType::full_outer},
    {"outer", JoinType::full_outer},
    {"fullouter", JoinType::full_outer},
    {"semi", JoinType::left_semi},
    {"leftsemi", JoinType::left_semi},
    {"anti", JoinType::left_anti},
    {"leftanti", JoinType::left_anti},
});

}  // namespace

std::optional<JoinType> parse_join_type(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  if (letters.starts_with("existencejoin")) return JoinType::existence;
  for (const auto& [spelling, type] : kJoinSpellings) {
    if (letters == spelling) return type;
  }
  return std::nullopt;
}

std::string_view name_of(JoinType type) { return kNames.at(std::to_underlying(type)).argument; }

std::string_view describe(JoinType type) { return kNames.at(std::to_underlying(type)).prose; }

std::string_view name_of(Side side) {
  constexpr auto kSides = std::to_array<std::string_view>({"left", "right", "both"});
  return kSides.at(std::to_underlying(side));
}

}  // namespace unskew
