#include "base/log.hpp"
#include "cli/commands.hpp"
#include "report/output.hpp"

namespace matchbench {
namespace {

int redraw(const Arguments& arguments) {
  const std::string folder = arguments.text("DIR");
  redraw_report(folder);
  log(LogLevel::info, "The new `report.html` is in the folder `" + folder + "`.");
  return exit_done;
}

}  // namespace

Command report_command() {
  return {"report",
          "Draw report.html and the figures again, from results.json alone",
          {{"DIR", "", "The output folder of an earlier run", Parameter::once}},
          {"matchbench report results"},
          redraw};
}

}  // namespace matchbench
