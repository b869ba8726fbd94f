/* A matcher in plain C, against the ABI alone: the share of bits in which two binary codes differ, as for
 * iris codes. A sample's file is its code. */
#include <matchbench/abi.h>
#include <stdio.h>

static mb_status create(const mb_setup* setup, void** self, mb_message* message) {
  (void)setup, (void)message;
  *self = NULL; /* It has no options and no state. */
  return MB_OK;
}

static void destroy(void* self) { (void)self; }

static mb_status refuse(mb_message* message, const char* reason) {
  (void)snprintf(message->text, sizeof message->text, "%s", reason);
  return MB_REFUSED;
}

static mb_status extract(void* self, const mb_sample* sample, const mb_sink* out, mb_message* message) {
  (void)self;
  if (sample->content.size == 0) return refuse(message, "the code is empty");
  out->write(out->context, sample->content.data, sample->content.size);
  return MB_OK;
}

static double distance(mb_bytes probe, mb_bytes reference) {
  const unsigned char* a = probe.data;
  const unsigned char* b = reference.data;
  size_t differing = 0;
  for (size_t i = 0; i < probe.size; ++i) differing += __builtin_popcount(a[i] ^ b[i]);
  return (double)differing / (8 * (double)probe.size);
}

static mb_status compare(void* self, const mb_bytes* probes, size_t probe_count, const mb_bytes* references,
                         size_t reference_count, double* scores, mb_message* message) {
  (void)self;
  for (size_t i = 0; i < probe_count; ++i) {
    for (size_t j = 0; j < reference_count; ++j) {
      /* The host narrows a refused block down to the pairs concerned. */
      if (probes[i].size != references[j].size) return refuse(message, "the codes differ in length");
      *scores++ = distance(probes[i], references[j]);
    }
  }
  return MB_OK;
}

const mb_library* matchbench_library(void) {
  static const mb_matcher calls = {.size = sizeof calls,
                                   .extract = extract,
                                   .compare = compare,
                                   .flags = MB_MATCHER_DISTANCE | MB_MATCHER_ONE_TEMPLATE};
  static const mb_plugin plugin = {.size = sizeof plugin,
                                   .kind = MB_KIND_MATCHER,
                                   .name = "hamming",
                                   .version = "1.0",
                                   .help = "The fractional Hamming distance of two binary codes",
                                   .create = create,
                                   .destroy = destroy,
                                   .calls = &calls};
  static const mb_plugin* const plugins[] = {&plugin};
  static const mb_library library = {sizeof library, MB_ABI_VERSION, plugins, 1};
  return &library;
}
