// The C API of matchbench/engine.h.
#include <tbb/global_control.h>

#include <atomic>
#include <bit>
#include <memory>
#include <new>
#include <span>

#include "engine/arguments.hpp"
#include "engine/engine.hpp"
#include "engine/eval.hpp"
#include "engine/eval_flags.hpp"
#include "matchbench/engine.h"
#include "report/output.hpp"
#include "report/page/page.hpp"
#include "report/results/results_json.hpp"
#include "report/tables.hpp"

struct mb_results {  // NOLINT(readability-identifier-naming): the C API's name
  matchbench::Results results;
};

namespace matchbench {
namespace {

void write_to(const mb_sink& sink, std::string_view text) {
  sink.write(sink.context, text.data(), text.size());
}

template <class Body>
mb_status with_status(const mb_sink* error, const Body& body) noexcept {
  const auto fail = [&](mb_status status, std::string_view text) {
    write_to(*error, text);
    return status;
  };
  try {
    body();
    return MB_OK;
  } catch (const InputError& fault) {
    return fail(MB_REFUSED, fault.what());
  } catch (const Cancelled& fault) {
    return fail(MB_CANCELLED, fault.what());
  } catch (const std::bad_alloc&) {
    return fail(MB_FAILED, "out of memory");
  } catch (const std::exception& fault) {
    return fail(MB_FAILED, fault.what());
  }
}

/// The pool's threads end with the last call that uses them, so that the caller may fork between calls.
void run_and_join(const Context& context, const std::function<void()>& body) {
  struct Pool {
    tbb::task_scheduler_handle handle{tbb::attach{}};
    ~Pool() { tbb::finalize(handle, std::nothrow); }
  } pool;
  run_within(context, body);
}

mb::Matrix matrix_of(const mb_array& array) {
  const bool text = array.kind == 'S' || array.kind == 'U';
  const bool number = array.kind == 'i' || array.kind == 'u' || (array.kind == 'f' && array.width > 1);
  if (text ? array.width == 0 : !number || array.width > sizeof(double) || !std::has_single_bit(array.width))
    throw InputError("an array's items are neither text, integers, nor floats of 16, 32 or 64 bits");
  return {.data = static_cast<const char*>(array.data),
          .rows = array.rows,
          .columns = array.columns,
          .flat = (array.flags & MB_ARRAY_FLAT) != 0,
          .kind = static_cast<char>(array.kind),
          .width = array.width,
          .swapped = (array.flags & MB_ARRAY_BYTE_SWAPPED) != 0,
          .column_major = (array.flags & MB_ARRAY_COLUMN_MAJOR) != 0};
}

Context context_of(const mb_request& request, const Arguments& arguments) {
  Context context{.machine = machine_from(arguments), .plugin_folders = arguments.all("--plugin-dir")};
  context.plugins = {request.plugins, request.plugins + request.plugin_count};
  for (const mb_input& input : std::span(request.inputs, request.input_count)) {
    Array& array = context.inputs[input.name].emplace_back(Array{input.column, matrix_of(input.values)});
    if (input.labels.data != nullptr) array.labels = matrix_of(input.labels);
  }
  context.log = [to = request.log](LogLevel level, std::string_view text) {
    if (to != nullptr) to(static_cast<std::uint32_t>(level), std::string(text).c_str());
  };
  if (request.progress != nullptr) {
    context.progress = [to = request.progress](const ProgressReport& report) {
      to(std::string(report.label).c_str(), report.share(), report.pace().c_str());
    };
  }
  if (request.cancel != nullptr)
    context.cancelled = [flag = request.cancel] { return std::atomic_ref(*flag).load() != 0; };
  return context;
}

Experiment experiment_of(const mb_request& request, const Arguments& arguments, Registry& registry) {
  const auto overrides = arguments.all("--set");
  if (!arguments.has("EXPERIMENT")) {
    const EvalRequest wanted = eval_request(arguments, [](const std::string& path) { return path; });
    arguments.refuse_unknown();
    return eval_experiment(wanted, overrides, registry);
  }
  arguments.refuse_unknown();
  const std::string file = arguments.text("EXPERIMENT");
  return request.experiment != nullptr ? parse_experiment(request.experiment, file, overrides, registry)
                                       : load_experiment(file, overrides, registry);
}

std::string part_of(const Results& results, const std::string& part) {
  if (part == "results.json") return results_to_json(results, AllRows::yes);
  if (part == "charts.json") return report_charts_json(results);
  if (part == "summary" || part == "details") return summary_table(results, part == "details");
  for (const auto tables : {figure_tables, further_tables}) {
    for (auto& [file, content] : tables(results)) {
      if (file == part) return std::move(content);
    }
  }
  return {};
}

}  // namespace

extern "C" {

const char* mb_version() { return MATCHBENCH_VERSION; }

mb_status mb_evaluate(const mb_request* request, mb_results** results, const mb_sink* error) {
  return with_status(error, [&] {
    Arguments arguments;
    for (const auto& [name, value] : std::span(request->arguments, request->argument_count))
      arguments.add(name, value);
    auto made = std::make_unique<mb_results>();
    run_and_join(context_of(*request, arguments), [&] {
      Registry registry(current_context().plugin_folders);
      made->results = evaluate(experiment_of(*request, arguments, registry), registry, current_context());
    });
    *results = made.release();
  });
}

mb_status mb_results_load(const char* folder, mb_results** results, const mb_sink* error) {
  return with_status(error, [&] { *results = new mb_results{read_results(folder)}; });
}

mb_status mb_results_parse(mb_bytes json, mb_results** results, const mb_sink* error) {
  return with_status(error, [&] {
    *results =
        new mb_results{results_from_json({static_cast<const char*>(json.data), json.size}, "results.json")};
  });
}

mb_status mb_results_write(const mb_results* results, const char* part, const mb_sink* out,
                           const mb_sink* error) {
  return with_status(error, [&] { write_to(*out, part_of(results->results, part)); });
}

mb_status mb_results_save(const mb_results* results, const char* folder, int32_t report,
                          const mb_sink* error) {
  return with_status(error, [&] {
    run_and_join({.machine = machine_from(Arguments())}, [&] {
      check_output_folder(folder, report != 0);
      write_results(results->results, folder, report != 0);
    });
  });
}

void mb_results_free(mb_results* results) { delete results; }

}  // extern "C"
}  // namespace matchbench
