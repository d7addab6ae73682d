// One event at a time, which is quick enough to search its fields deeply.
#include "eventlog/event_parser.h"
#include "eventlog/line_chunks.h"
#include "eventlog/usual_task_end.h"
#include "fuzz.h"

void unskew::fuzz(const std::string& input) {
  static_cast<void>(read_usual_task_end(input));
  const std::string padded = input + std::string(kChunkPadding, ' ');
  static_cast<void>(EventParser().parse(std::string_view(padded).substr(0, input.size())));
}
