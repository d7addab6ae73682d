// From an event log to each of its reports.
#include "diagnose/compare/compare.h"
#include "diagnose/fleet.h"
#include "eventlog/read_log.h"
#include "fuzz.h"
#include "memory_file.h"
#include "model/diagnosis_json.h"
#include "report/code.h"
#include "report/comparison_page.h"
#include "workflow/explain.h"

void unskew::fuzz(const std::string& input) {
  KeyTracer tracer({.reads_data = false}, ignore_progress);
  const LogFiles log{.source = "log", .parts = {memory_file("log", input)}};
  for (Application& app : read_log(log)) {
    const Diagnosis diagnosis = explain(std::move(app), tracer);
    static_cast<void>(summarize_run(diagnosis, 0));
    static_cast<void>(to_json(diagnosis, std::bind_back(write_code, Language::pyspark)));
    static_cast<void>(render_part(Medium::html, [&](Page& page) {
      write_diagnosis(diagnosis, {.all = true}, page);
      write_comparison(compare(diagnosis, diagnosis), {}, page);
    }));
  }
}
