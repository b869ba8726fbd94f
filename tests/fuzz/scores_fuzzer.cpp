// Every format of scores and pairs. A file is either refused or gives pairs that keep their contract.
#include <bit>
#include <cmath>
#include <set>

#include "files.hpp"
#include "formats/first_look.hpp"
#include "formats/inputs.hpp"

namespace {

using fuzz::require;
namespace host = matchbench;

void check_side(const host::Samples& side) {
  require(side.ids.empty() || std::set(side.ids.begin(), side.ids.end()).size() == side.count);
  const auto check = [&](const host::Labels& labels) {
    require(labels.codes.size() == side.count && std::ranges::max(labels.codes) < labels.names.size());
  };
  if (!side.subjects.empty()) check(side.subjects);
  for (const auto& [name, labels] : side.attributes) check(labels);
}

void check_recorded(const host::Recorded& recorded, bool repeats) {
  const host::Pairs& pairs = *recorded.pairs;
  check_side(*pairs.probes);
  check_side(*pairs.references);
  require(pairs.has_subjects() || (pairs.listed && pairs.kinds.mated.size() == pairs.kinds.count));
  host::Scratch scratch;
  const host::Block block = recorded.scores->read({0, pairs.rows(), 0, pairs.columns()}, scratch);
  std::set<std::pair<std::string, std::string>> seen;
  for (std::uint32_t i = 0; i < pairs.rows() * pairs.columns(); ++i) {
    const host::Cell cell{i / pairs.columns(), i % pairs.columns()};
    double score = 0;
    recorded.scores->pick({&cell, 1}, {&score, 1});
    require(std::isnan(score) ? std::isnan(block.at(cell.row, cell.column))
                              : score == block.at(cell.row, cell.column));
    require(pairs.probe_of(cell) < pairs.probes->count && pairs.reference_of(cell) < pairs.references->count);
    require(pairs.kind_of(cell) < pairs.kinds.count);
    if (!pairs.listed || !pairs.has_sample_ids()) continue;
    std::pair ids(pairs.probes->ids[pairs.probe_of(cell)], pairs.references->ids[pairs.reference_of(cell)]);
    if (pairs.one_set && ids.first > ids.second) std::swap(ids.first, ids.second);
    require(ids.first != ids.second && (seen.insert(ids).second || repeats));
  }
}

enum Way {
  alone,
  with_samples,
  with_truth,
  with_list,
  with_tables,
  two_lists,
  ratings,
  templates,
  surveyed,
  named,
  ways
};

void read(const fuzz::Input& input) {
  const auto& [file, second, third] = input.paths;
  const unsigned way = input.choice % 16 % ways;
  host::InputContext context{.attributes = {"race"}};
  std::vector<host::ScoresRequest> requests{{.file = file, .keep_repeats = input.choice >= 128}};
  host::ScoresRequest& request = requests[0];
  if (way == surveyed)
    return static_cast<void>(host::first_look(request, {context.attributes, {}, false, true}));
  if (way == named) request.format = host::score_formats()[input.choice / 16 % host::score_formats().size()];
  if (way == with_truth || way == templates) request.truth = second;
  if (way == templates) request.templates = third;
  if (way == with_tables)
    request = {.file = file, .probes = second, .references = third, .failure = {"-1", "x"}};
  if (way == two_lists) request = {.mated = file, .non_mated = second};
  if (way == with_list)
    context.list = std::make_shared<host::Pairs>(host::read_pair_list({.file = second}, context));
  if (way == with_samples) {
    context.request = {.table = second, .subjects = third};
    context.samples = std::make_shared<host::Samples>(host::read_samples(context));
  }
  if (way == ratings) {
    request.scale = {"3", "2", "1"};
    if (!second.empty()) requests.push_back({.file = second});
  }
  for (const auto& recorded : host::read_recorded(requests, context)) {
    check_recorded(recorded, requests[0].keep_repeats || way == ratings);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, std::size_t size) {
  try {
    read(fuzz::Input(data, size));
  } catch (const host::InputError&) {
    return 0;
  }
  return 0;
}
