#include "pipeline/exports.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <ostream>
#include <utility>
#include <vector>

#include "base/log.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "dataset/mirrors.hpp"
#include "matching/templates.hpp"

namespace matchbench {
namespace {

/// Some columns of a CSV file. The header and each row end in a comma, unless there are none.
struct CsvColumns {
  std::string header;
  std::vector<std::string> rows;

  template <class Texts>
  void add(const std::string& name, const Texts& texts) {
    if (texts.empty()) return;
    header += csv_text(name) + ',';
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] += csv_text(texts[i]) + ',';
  }
};

CsvColumns sample_columns(const Samples& samples, const std::string& prefix) {
  CsvColumns columns{{}, std::vector<std::string>(samples.count)};
  columns.add(prefix + "id", samples.ids);
  columns.add(prefix + "subject", samples.subjects);
  for (const auto& [name, labels] : samples.attributes) columns.add(prefix + name, labels);
  return columns;
}

class ScoreTable {
 public:
  ScoreTable(const Roster& roster, const System& system, Role roles)
      : roster_(roster),
        roles_(roles),
        pairs_(roster.pairs()),
        system_(system),
        probes_(sample_columns(*pairs_.probes, "probe_")),
        references_(sample_columns(*pairs_.references, "reference_")),
        kinds_{{}, std::vector<std::string>(pairs_.kinds.count)} {
    for (const auto& [name, labels] : pairs_.kinds.attributes) {
      if (name != pairing_column) kinds_.add(name, labels);
    }
    if (!pairs_.has_sample_ids() && pairs_.pair_ids.empty()) return;
    kinds_.add(pairing_column, std::vector<std::string>(pairs_.kinds.count,
                                                        pairs_.one_set ? one_set_pairing : listed_pairing));
  }

  void write(std::ostream& out) const {
    constexpr std::uint64_t piece = 8192;
    out << (pairs_.pair_ids.empty() ? "" : "pair_id,") << probes_.header << references_.header
        << kinds_.header << (system_.sign < 0 ? "mated,distance\n" : "mated,score\n");
    const std::uint64_t cells = std::uint64_t{pairs_.rows()} * pairs_.columns();
    Progress progress(system_.name + ": saving scores", cells);
    std::vector<std::string> texts(32);
    for (std::uint64_t first = 0; first < cells && out; first += piece * texts.size()) {
      tbb::parallel_for(std::size_t{0}, texts.size(), [&](std::size_t i) {
        texts[i] = lines(first + i * piece, std::min(first + (i + 1) * piece, cells));
      });
      for (const std::string& text : texts) out << text;
      progress.advance(std::min(piece * texts.size(), cells - first));
    }
  }

 private:
  /// Of the cells from `first` to before `end`, counted row by row.
  std::string lines(std::uint64_t first, std::uint64_t end) const {
    std::vector<Cell> cells;
    for (std::uint64_t i = first; i < end; ++i) {
      const Cell cell{static_cast<std::uint32_t>(i / pairs_.columns()),
                      static_cast<std::uint32_t>(i % pairs_.columns())};
      if ((roster_.status(cell).role & roles_) != 0) cells.push_back(cell);
    }
    std::vector<double> scores(cells.size());
    system_.source->pick(cells, scores);
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Cell cell = cells[i];
      if (!pairs_.pair_ids.empty()) text.append(csv_text(pairs_.pair_ids[cell.column])).append(",");
      text.append(probes_.rows[pairs_.probe_of(cell)]).append(references_.rows[pairs_.reference_of(cell)]);
      text.append(kinds_.rows[pairs_.kind_of(cell)]).append(roster_.status(cell).mated ? "1," : "0,");
      text.append(csv_number(scores[i])).append("\n");
    }
    return text;
  }

  const Roster& roster_;
  Role roles_;
  const Pairs& pairs_;
  const System& system_;
  CsvColumns probes_, references_, kinds_;
};

/// With a row of NaN for each sample that has no embedding.
void write_npy(const matching::TemplateTable& table, std::ostream& out) {
  static_assert(std::endian::native == std::endian::little);
  using namespace std::string_view_literals;
  const auto& rows = table.all()[MB_ROLE_REFERENCE];
  const auto made = std::ranges::find_if(rows, &matching::Template::made);
  const std::vector<float> none(made != rows.end() ? made->bytes.size / sizeof(float) : 1, std::nanf(""));
  // Version 1, with a header of 118 bytes after these 10.
  out << "\x93NUMPY\x01\x00\x76\x00"sv
      << fmt::format("{:117}\n",
                     fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                 rows.size(), none.size()));
  for (const auto& row : rows) out << (row.made() ? view_of(row.bytes) : bytes_of(none));
}

void write_samples(const Samples& samples, std::ostream& out) {
  const CsvColumns columns = sample_columns(samples, "");
  const auto put = [&](std::string_view line) { out << line.substr(0, line.size() - 1) << '\n'; };
  put(columns.header);
  std::ranges::for_each(columns.rows, put);
}

}  // namespace

void export_scores(const Schedule& schedule, bool develops, Results& results) {
  for (const Group& group : schedule.groups) {
    if (group.cohorts->pairs().raters() != nullptr) continue;
    for (const System* scored : group.systems) {
      const auto save = [&](const std::string& folder, Role roles) {
        results.exports[folder + file_name(scored->name) + ".csv"] =
            [cohorts = group.cohorts, system = *scored, roles](std::ostream& out) {
              ScoreTable(cohorts->roster(), system, roles).write(out);
            };
      };
      save("scores/", evaluated);
      if (develops) save("scores-with-development/", any_role);
    }
  }
}

void export_embeddings(const std::map<std::string, std::unique_ptr<Matching>>& matchings, Results& results) {
  const std::string samples = "embeddings/samples.csv";
  for (const auto& [system, matching] : matchings) {
    const auto table = matching->embeddings();
    if (!table) continue;
    results.exports["embeddings/" + file_name(system) + ".npy"] = [table](std::ostream& out) {
      write_npy(*table, out);
    };
    results.exports[samples] = [table](std::ostream& out) { write_samples(table->samples(), out); };
  }
  if (!results.exports.contains(samples))
    log(LogLevel::warning, "no matcher extracted embeddings, so none are saved");
}

}  // namespace matchbench
