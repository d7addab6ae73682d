#include "expr/brackets.h"

#include "base/text.h"

namespace unskew {
namespace {

int depth_change(char c) {
  if (c == '(' || c == '[' || c == '{') return 1;
  return c == ')' || c == ']' || c == '}' ? -1 : 0;
}

}  // namespace

size_t find_outside_brackets(std::string_view text, std::string_view needle) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && text.substr(i).starts_with(needle)) return i;
    depth += depth_change(text[i]);
  }
  return kNowhere;
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> pieces;
  if (trim(text).empty()) return pieces;
  for (size_t comma = 0; comma != kNowhere; text.remove_prefix(comma + 1)) {
    comma = find_outside_brackets(text, ",");
    pieces.push_back(trim(text.substr(0, comma)));
  }
  return pieces;
}

size_t find_closing_bracket(std::string_view text, size_t open) {
  int depth = 0;
  for (size_t i = open; i < text.size(); ++i) {
    depth += depth_change(text[i]);
    if (depth == 0) return i;
  }
  return kNowhere;
}

std::string_view bracketed_after(std::string_view text, std::string_view opening) {
  const size_t found = text.find(opening);
  if (found == kNowhere) return {};
  const size_t start = found + opening.size();
  const size_t close = find_closing_bracket(text, start - 1);
  return close == kNowhere ? std::string_view{} : text.substr(start, close - start);
}

}  // namespace unskew
