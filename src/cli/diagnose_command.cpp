#include "cli/diagnose_command.h"

#include <algorithm>

#include "base/error.h"
#include "cli/reports.h"
#include "report/finding_code.h"

namespace unskew {
namespace {

/// Prints the code for the worst skew of one application.
ExitStatus emit(const DiagnoseCommand& command, Language language, Console& console) {
  if (command.output.format != Format::text || command.logs.size() != 1)
    throw Error("--emit prints only the code for one application, so it takes one log and no --format");
  const Diagnosis diagnosis = diagnose_one(command.logs.front(), command.options.validated(),
                                           std::bind_front(&Console::warn, &console), console.progress());
  console.clear_progress();
  const auto finding = std::ranges::find_if(diagnosis.findings, [&](const Finding& each) {
    return is_data_skew(each.cause) && command.stage.value_or(each.stage) == each.stage;
  });
  if (finding == diagnosis.findings.end()) throw Error("there is no data skew, and so no code");
  const std::optional<std::string> code = code_of(*finding, language);
  if (!code && !finding->how_to_fix.empty())
    throw Error("the code needs the hot values, which this counts where the data is: {}", finding->how_to_fix);
  if (!code)
    throw Error("stage {} has no code in that language; without --emit, the report says what to do", finding->stage);
  for (const std::string& note : finding->code_notes) console.warn(note);
  command.output.write_code(*code);
  return gate(command.fail_on, finding->severity);
}

}  // namespace

ExitStatus DiagnoseCommand::run(Console& console) const {
  output.protect(logs);
  output.protect(options.files());
  if ((options.limit || !options.since.empty()) && std::ranges::none_of(logs, names_a_server))
    throw Error("--since and --limit choose among a History Server's applications, and no server is named");

  if (language) return emit(*this, *language, console);
  Reports reports(output, {.all = all, .stage = stage, .redacts = options.redact});
  bool has_stage = false;
  const auto report = [&](Diagnosis diagnosis) {
    if (stage) {
      if (!std::ranges::contains(diagnosis.application.stages, *stage, &Stage::id)) return;
      has_stage = true;
      std::erase_if(diagnosis.findings, [&](const Finding& finding) { return finding.stage != stage; });
    }
    reports.add(diagnosis);
  };
  const Fleet fleet =
      diagnose_logs(logs, options.validated(), {report, std::bind_front(&Console::warn, &console), console.progress()});
  if (stage && !has_stage) throw Error("stage {} never ran; --all lists the stages that did", *stage);
  console.clear_progress();
  stage ? reports.write_in_order() : reports.write_ranked(fleet);

  const ExitStatus status = gate(fail_on, reports.worst());
  if (fail_on && status == ExitStatus::done && fleet.lacks_a_log)
    throw Error("--fail-on cannot pass, because a log could not be read");
  return status;
}

}  // namespace unskew
