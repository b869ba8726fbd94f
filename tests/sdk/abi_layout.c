/* ABI 1 on 64-bit Linux. Vendors' binaries rest on these numbers: add lines, never change one. */
#include <assert.h>

#include "matchbench/abi.h"

#define MEMBER(type, name, offset, bytes) \
  static_assert(offsetof(type, name) == (offset) && sizeof(((type*)0)->name) == (bytes), #type "." #name)
#define FROZEN(type, bytes) static_assert(sizeof(type) == (bytes), #type)
#define VALUE(name, value) static_assert((name) == (value), #name)

FROZEN(mb_message, 1024);
MEMBER(mb_message, text, 0, 1024);

FROZEN(mb_bytes, 16);
MEMBER(mb_bytes, data, 0, 8);
MEMBER(mb_bytes, size, 8, 8);

FROZEN(mb_sink, 16);
MEMBER(mb_sink, context, 0, 8);
MEMBER(mb_sink, write, 8, 8);

FROZEN(mb_option, 56);
MEMBER(mb_option, name, 0, 8);
MEMBER(mb_option, help, 8, 8);
MEMBER(mb_option, fallback, 16, 8);
MEMBER(mb_option, choices, 24, 8);
MEMBER(mb_option, min, 32, 8);
MEMBER(mb_option, max, 40, 8);
MEMBER(mb_option, type, 48, 4);

FROZEN(mb_setting, 16);
MEMBER(mb_setting, name, 0, 8);
MEMBER(mb_setting, value, 8, 8);

MEMBER(mb_setup, size, 0, 8);
MEMBER(mb_setup, settings, 8, 8);
MEMBER(mb_setup, setting_count, 16, 8);
MEMBER(mb_setup, seed, 24, 8);
MEMBER(mb_setup, log, 32, 8);
MEMBER(mb_setup, open_vectors, 40, 8);
MEMBER(mb_setup, host, 48, 8);

MEMBER(mb_vectors, size, 0, 8);
MEMBER(mb_vectors, count, 8, 8);
MEMBER(mb_vectors, dimensions, 16, 8);
MEMBER(mb_vectors, wide, 24, 8);
MEMBER(mb_vectors, context, 32, 8);
MEMBER(mb_vectors, read, 40, 8);
MEMBER(mb_vectors, row, 48, 8);

MEMBER(mb_plugin, size, 0, 8);
MEMBER(mb_plugin, kind, 8, 4);
MEMBER(mb_plugin, name, 16, 8);
MEMBER(mb_plugin, version, 24, 8);
MEMBER(mb_plugin, help, 32, 8);
MEMBER(mb_plugin, options, 40, 8);
MEMBER(mb_plugin, option_count, 48, 8);
MEMBER(mb_plugin, create, 56, 8);
MEMBER(mb_plugin, destroy, 64, 8);
MEMBER(mb_plugin, calls, 72, 8);

MEMBER(mb_library, size, 0, 8);
MEMBER(mb_library, abi_version, 8, 4);
MEMBER(mb_library, plugins, 16, 8);
MEMBER(mb_library, plugin_count, 24, 8);

MEMBER(mb_sample, size, 0, 8);
MEMBER(mb_sample, content, 8, 16);
MEMBER(mb_sample, index, 24, 8);
MEMBER(mb_sample, role, 32, 4);

MEMBER(mb_matcher_traits, size, 0, 8);
MEMBER(mb_matcher_traits, flags, 8, 4);
MEMBER(mb_matcher_traits, sample_count, 16, 8);
MEMBER(mb_matcher_traits, measure, 24, 8);
MEMBER(mb_matcher_traits, batch, 32, 8);
MEMBER(mb_matcher_traits, files, 40, 8);
MEMBER(mb_matcher_traits, file_count, 48, 8);
MEMBER(mb_matcher_traits, vectors, 56, 8);

FROZEN(mb_extraction, 1056);
MEMBER(mb_extraction, sample, 0, 8);
MEMBER(mb_extraction, out, 8, 16);
MEMBER(mb_extraction, status, 24, 4);
MEMBER(mb_extraction, message, 28, 1024);

FROZEN(mb_hit, 16);
MEMBER(mb_hit, probe, 0, 4);
MEMBER(mb_hit, reference, 4, 4);
MEMBER(mb_hit, score, 8, 8);

MEMBER(mb_matcher, size, 0, 8);
MEMBER(mb_matcher, traits, 8, 8);
MEMBER(mb_matcher, extract, 16, 8);
MEMBER(mb_matcher, compare, 24, 8);
MEMBER(mb_matcher, compare_pairs, 32, 8);
MEMBER(mb_matcher, compare_above, 40, 8);
MEMBER(mb_matcher, flags, 48, 4);
MEMBER(mb_matcher, extract_many, 56, 8);

MEMBER(mb_columns, size, 0, 8);
MEMBER(mb_columns, scores, 8, 8);
MEMBER(mb_columns, names, 16, 8);
MEMBER(mb_columns, input_count, 24, 8);
MEMBER(mb_columns, pair_count, 32, 8);
MEMBER(mb_columns, mated, 40, 8);
MEMBER(mb_columns, summaries, 48, 8);

MEMBER(mb_fusion, size, 0, 8);
MEMBER(mb_fusion, flags, 8, 4);
MEMBER(mb_fusion, fit, 16, 8);
MEMBER(mb_fusion, load, 24, 8);
MEMBER(mb_fusion, apply, 32, 8);
MEMBER(mb_fusion, summarize, 40, 8);
MEMBER(mb_fusion, summary_size, 48, 8);
MEMBER(mb_fusion, rises, 56, 8);
MEMBER(mb_fusion, summary_depth, 64, 8);

FROZEN(mb_rate, 16);
MEMBER(mb_rate, numerator, 0, 8);
MEMBER(mb_rate, denominator, 8, 8);

FROZEN(mb_errors, 16);
MEMBER(mb_errors, false_matches, 0, 8);
MEMBER(mb_errors, false_non_matches, 8, 8);

FROZEN(mb_error_rates, 16);
MEMBER(mb_error_rates, fmr, 0, 8);
MEMBER(mb_error_rates, fnmr, 8, 8);

FROZEN(mb_step, 32);
MEMBER(mb_step, threshold, 0, 8);
MEMBER(mb_step, mated, 8, 8);
MEMBER(mb_step, non_mated_above, 16, 8);
MEMBER(mb_step, non_mated_tied, 24, 8);

MEMBER(mb_roc, size, 0, 8);
MEMBER(mb_roc, mated, 8, 8);
MEMBER(mb_roc, non_mated, 16, 8);
MEMBER(mb_roc, failed_mated, 24, 8);
MEMBER(mb_roc, failed_non_mated, 32, 8);
MEMBER(mb_roc, context, 40, 8);
MEMBER(mb_roc, threshold_for, 48, 8);
MEMBER(mb_roc, at, 56, 8);
MEMBER(mb_roc, steps, 64, 8);

FROZEN(mb_search, 24);
MEMBER(mb_search, mate_score, 0, 8);
MEMBER(mb_search, non_mate_score, 8, 8);
MEMBER(mb_search, rank, 16, 4);
MEMBER(mb_search, weight, 20, 4);

FROZEN(mb_searches, 16);
MEMBER(mb_searches, items, 0, 8);
MEMBER(mb_searches, count, 8, 8);

MEMBER(mb_excerpt, size, 0, 8);
MEMBER(mb_excerpt, scores, 8, 8);
MEMBER(mb_excerpt, probe_count, 16, 8);
MEMBER(mb_excerpt, reference_count, 24, 8);
MEMBER(mb_excerpt, reference_cohorts, 32, 8);
MEMBER(mb_excerpt, probe_weights, 40, 8);

FROZEN(mb_ranking, 16);
MEMBER(mb_ranking, ranks, 0, 8);
MEMBER(mb_ranking, count, 8, 8);

FROZEN(mb_quality_step, 24);
MEMBER(mb_quality_step, quality, 0, 8);
MEMBER(mb_quality_step, mated, 8, 8);
MEMBER(mb_quality_step, false_non_matches, 16, 8);

FROZEN(mb_quality_steps, 16);
MEMBER(mb_quality_steps, items, 0, 8);
MEMBER(mb_quality_steps, count, 8, 8);

MEMBER(mb_evidence, size, 0, 8);
MEMBER(mb_evidence, roc, 8, 8);
MEMBER(mb_evidence, threshold_source, 16, 8);
MEMBER(mb_evidence, sign, 24, 8);
MEMBER(mb_evidence, decision_threshold, 32, 8);
MEMBER(mb_evidence, siblings, 40, 8);
MEMBER(mb_evidence, sibling_count, 48, 8);
MEMBER(mb_evidence, searches, 56, 16);
MEMBER(mb_evidence, threshold_searches, 72, 16);
MEMBER(mb_evidence, excerpt, 88, 8);
MEMBER(mb_evidence, series, 96, 8);
MEMBER(mb_evidence, series_context, 104, 8);
MEMBER(mb_evidence, mated_mean, 112, 8);
MEMBER(mb_evidence, non_mated_mean, 120, 8);
MEMBER(mb_evidence, rankings, 128, 8);
MEMBER(mb_evidence, qualities, 136, 16);
MEMBER(mb_evidence, threshold_qualities, 152, 16);

FROZEN(mb_output, 32);
MEMBER(mb_output, name, 0, 8);
MEMBER(mb_output, type, 8, 4);
MEMBER(mb_output, better, 12, 4);
MEMBER(mb_output, min, 16, 8);
MEMBER(mb_output, max, 24, 8);

MEMBER(mb_needs, size, 0, 8);
MEMBER(mb_needs, flags, 8, 4);
MEMBER(mb_needs, max_rank, 12, 4);
MEMBER(mb_needs, outputs, 16, 8);
MEMBER(mb_needs, output_count, 24, 8);
MEMBER(mb_needs, fmrs, 32, 8);
MEMBER(mb_needs, fmr_count, 40, 8);
MEMBER(mb_needs, thresholds, 48, 8);
MEMBER(mb_needs, threshold_count, 56, 8);

FROZEN(mb_figure, 16);
MEMBER(mb_figure, value, 0, 8);
MEMBER(mb_figure, note, 8, 8);

MEMBER(mb_output_description, size, 0, 8);
MEMBER(mb_output_description, name, 8, 8);
MEMBER(mb_output_description, label, 16, 8);
MEMBER(mb_output_description, long_label, 24, 8);
MEMBER(mb_output_description, meaning, 32, 8);
MEMBER(mb_output_description, events, 40, 8);
MEMBER(mb_output_description, trials, 48, 8);
MEMBER(mb_output_description, role, 56, 4);
MEMBER(mb_output_description, unit, 60, 4);
MEMBER(mb_output_description, flags, 64, 4);

FROZEN(mb_axis, 16);
MEMBER(mb_axis, label, 0, 8);
MEMBER(mb_axis, scale, 8, 4);
MEMBER(mb_axis, unit, 12, 4);

MEMBER(mb_series_description, size, 0, 8);
MEMBER(mb_series_description, name, 8, 8);
MEMBER(mb_series_description, title, 16, 8);
MEMBER(mb_series_description, heading, 24, 8);
MEMBER(mb_series_description, explanation, 32, 8);
MEMBER(mb_series_description, x, 40, 16);
MEMBER(mb_series_description, y, 56, 16);
MEMBER(mb_series_description, mark, 72, 4);

MEMBER(mb_describer, size, 0, 8);
MEMBER(mb_describer, context, 8, 8);
MEMBER(mb_describer, heading, 16, 8);
MEMBER(mb_describer, output, 24, 8);
MEMBER(mb_describer, series, 32, 8);

MEMBER(mb_metric, size, 0, 8);
MEMBER(mb_metric, needs, 8, 8);
MEMBER(mb_metric, evaluate, 16, 8);
MEMBER(mb_metric, describe, 24, 8);
MEMBER(mb_metric, transform, 32, 8);
MEMBER(mb_metric, from_rates, 40, 8);

FROZEN(mb_stratum, 64);
MEMBER(mb_stratum, name, 0, 8);
MEMBER(mb_stratum, share, 8, 8);
MEMBER(mb_stratum, size, 16, 8);
MEMBER(mb_stratum, mean, 24, 8);
MEMBER(mb_stratum, variance, 32, 8);
MEMBER(mb_stratum, pair_variance, 40, 8);
MEMBER(mb_stratum, cost, 48, 8);
MEMBER(mb_stratum, clusters, 56, 8);

MEMBER(mb_units, size, 0, 8);
MEMBER(mb_units, count, 8, 8);
MEMBER(mb_units, strata, 16, 8);
MEMBER(mb_units, values, 24, 8);
MEMBER(mb_units, clusters, 32, 8);
MEMBER(mb_units, stage_count, 40, 8);
MEMBER(mb_units, weights, 48, 8);
MEMBER(mb_units, drawn_from, 56, 8);
MEMBER(mb_units, domain, 64, 8);

MEMBER(mb_population, size, 0, 8);
MEMBER(mb_population, flags, 8, 4);
MEMBER(mb_population, strata, 16, 8);
MEMBER(mb_population, stratum_count, 24, 8);
MEMBER(mb_population, units, 32, 8);
MEMBER(mb_population, pilot, 40, 8);

FROZEN(mb_design_output, 24);
MEMBER(mb_design_output, name, 0, 8);
MEMBER(mb_design_output, label, 8, 8);
MEMBER(mb_design_output, unit, 16, 4);
MEMBER(mb_design_output, headline, 20, 4);

FROZEN(mb_chart_line, 16);
MEMBER(mb_chart_line, column, 0, 8);
MEMBER(mb_chart_line, label, 8, 8);

MEMBER(mb_design_chart, size, 0, 8);
MEMBER(mb_design_chart, name, 8, 8);
MEMBER(mb_design_chart, title, 16, 8);
MEMBER(mb_design_chart, table, 24, 8);
MEMBER(mb_design_chart, x_column, 32, 8);
MEMBER(mb_design_chart, lines, 40, 8);
MEMBER(mb_design_chart, line_count, 48, 8);
MEMBER(mb_design_chart, x, 56, 16);
MEMBER(mb_design_chart, y, 72, 16);

MEMBER(mb_findings, size, 0, 8);
MEMBER(mb_findings, context, 8, 8);
MEMBER(mb_findings, figure, 16, 8);
MEMBER(mb_findings, column, 24, 8);
MEMBER(mb_findings, chart, 32, 8);
MEMBER(mb_findings, aim, 40, 8);
MEMBER(mb_findings, warn, 48, 8);

FROZEN(mb_pick, 24);
MEMBER(mb_pick, unit, 0, 4);
MEMBER(mb_pick, list, 4, 4);
MEMBER(mb_pick, block, 8, 4);
MEMBER(mb_pick, weight, 16, 8);

FROZEN(mb_estimate, 24);
MEMBER(mb_estimate, value, 0, 8);
MEMBER(mb_estimate, standard_error, 8, 8);
MEMBER(mb_estimate, degrees_of_freedom, 16, 8);

MEMBER(mb_design, size, 0, 8);
MEMBER(mb_design, flags, 8, 4);
MEMBER(mb_design, allocate, 16, 8);
MEMBER(mb_design, select, 24, 8);
MEMBER(mb_design, estimate, 32, 8);
MEMBER(mb_design, outputs, 40, 8);
MEMBER(mb_design, output_count, 48, 8);

VALUE(MB_OK, 0);
VALUE(MB_REFUSED, 1);
VALUE(MB_FAILED, 2);
VALUE(MB_OPTION_TEXT, 0);
VALUE(MB_OPTION_NUMBER, 1);
VALUE(MB_OPTION_INTEGER, 2);
VALUE(MB_OPTION_FLAG, 3);
VALUE(MB_OPTION_RATE, 4);
VALUE(MB_OPTION_CHOICE, 5);
VALUE(MB_OPTION_PATH, 6);
VALUE(MB_OPTION_NUMBERS, 7);
VALUE(MB_OPTION_FOLDER, 8);
VALUE(MB_LOG_DEBUG, 0);
VALUE(MB_LOG_INFO, 1);
VALUE(MB_LOG_WARNING, 2);
VALUE(MB_KIND_MATCHER, 0);
VALUE(MB_KIND_FUSION, 1);
VALUE(MB_KIND_METRIC, 2);
VALUE(MB_KIND_DESIGN, 3);
VALUE(MB_ROLE_REFERENCE, 0);
VALUE(MB_ROLE_PROBE, 1);
VALUE(MB_MATCHER_DISTANCE, 1);
VALUE(MB_MATCHER_ONE_TEMPLATE, 2);
VALUE(MB_MATCHER_BY_INDEX, 4);
VALUE(MB_MATCHER_THREAD_SAFE, 8);
VALUE(MB_MATCHER_CHEAP, 16);
VALUE(MB_MATCHER_SIMULATED, 32);
VALUE(MB_MATCHER_UNSCREENED, 64);
VALUE(MB_FUSION_LEARNS_FROM_LABELS, 1);
VALUE(MB_FUSION_READS_RANKS, 2);
VALUE(MB_OUTPUT_COUNT, 0);
VALUE(MB_OUTPUT_NUMBER, 1);
VALUE(MB_OUTPUT_RATIO, 2);
VALUE(MB_OUTPUT_OF_MATED, 3);
VALUE(MB_OUTPUT_OF_NON_MATED, 4);
VALUE(MB_OUTPUT_OF_CURVE, 5);
VALUE(MB_OUTPUT_OF_MATED_SEARCHES, 6);
VALUE(MB_OUTPUT_OF_NON_MATED_SEARCHES, 7);
VALUE(MB_OUTPUT_ROLE_OTHER, 0);
VALUE(MB_OUTPUT_ROLE_ERROR_RATE, 1);
VALUE(MB_OUTPUT_ROLE_SUCCESS_RATE, 2);
VALUE(MB_OUTPUT_ROLE_THRESHOLD, 3);
VALUE(MB_UNIT_BY_TYPE, 0);
VALUE(MB_UNIT_PLAIN, 1);
VALUE(MB_UNIT_PERCENT, 2);
VALUE(MB_OUTPUT_BY_RANK, 1);
VALUE(MB_SCALE_LINEAR, 0);
VALUE(MB_SCALE_LOG, 1);
VALUE(MB_MARK_LINE, 0);
VALUE(MB_MARK_SCATTER, 1);
VALUE(MB_MARK_AGAINST_DIAGONAL, 2);
VALUE(MB_NEEDS_STEPS, 1);
VALUE(MB_NEEDS_SIBLINGS, 2);
VALUE(MB_NEEDS_SEARCHES, 4);
VALUE(MB_NEEDS_EXCERPT, 8);
VALUE(MB_NEEDS_DECISION_THRESHOLD, 16);
VALUE(MB_NEEDS_MEANS, 32);
VALUE(MB_NEEDS_RANKINGS, 64);
VALUE(MB_NEEDS_QUALITY, 128);
VALUE(MB_POPULATION_RATE, 1);
VALUE(MB_POPULATION_LISTED, 2);
VALUE(MB_POPULATION_TRIALS, 4);
VALUE(MB_DESIGN_UNIT_PLAIN, 0);
VALUE(MB_DESIGN_UNIT_COUNT, 1);
VALUE(MB_DESIGN_UNIT_PERCENT, 2);
VALUE(MB_DESIGN_UNIT_OUTCOME, 3);
VALUE(MB_DESIGN_UNIT_DIFFERENCE, 4);
VALUE(MB_DESIGN_STRATIFIED, 1);
VALUE(MB_DESIGN_STAGED, 2);
VALUE(MB_DESIGN_PER_STRATUM, 4);
VALUE(MB_ABI_VERSION, 1U);
VALUE(MB_RANK_NO_MATE, 0U);
VALUE(MB_RANK_MISSED, 4294967295U);
VALUE(MB_STRATUM_ALL, 4294967295U);
