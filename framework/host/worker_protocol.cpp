#include "host/worker_protocol.hpp"

namespace matchbench {
namespace {

void pack_plugin(Packer& out, const PluginInfo& plugin) {
  out.value(plugin.kind).text(plugin.name).text(plugin.version).text(plugin.help).text(plugin.library);
  out.value(plugin.flags).value(plugin.options.size());
  for (const auto& option : plugin.options) {
    out.text(option.name).text(option.help).value(option.type).texts(option.choices);
    out.value(option.min).value(option.max).value(option.fallback.has_value());
    if (option.fallback) out.text(*option.fallback);
  }
}

PluginInfo unpack_plugin(Unpacker& in) {
  PluginInfo plugin{in.value<PluginKind>()};
  for (auto* text : {&plugin.name, &plugin.version, &plugin.help, &plugin.library}) *text = in.text();
  plugin.flags = in.value<std::uint32_t>();
  plugin.options.resize(in.value<std::size_t>());
  for (auto& option : plugin.options) {
    option.name = in.text();
    option.help = in.text();
    option.type = in.value<std::uint32_t>();
    option.choices = in.texts();
    option.min = in.value<double>();
    option.max = in.value<double>();
    if (in.value<bool>()) option.fallback = in.text();
  }
  return plugin;
}

}  // namespace

void pack_reply(Packer& out, const Reply& reply) {
  out.value(reply.outcome).text(reply.content).value(reply.seconds);
}

Reply unpack_reply(Unpacker& in) { return {in.value<Outcome>(), std::string(in.text()), in.value<double>()}; }

void pack_sample(Packer& out, const SampleCall& sample) {
  out.text(sample.content).value(sample.index).value(sample.role);
}

SampleCall unpack_sample(Unpacker& in) {
  return {in.text(), in.value<std::uint64_t>(), in.value<std::uint32_t>()};
}

void pack_facts(Packer& out, const MatcherFacts& facts) {
  out.value(facts.flags).value(facts.sample_count).value(facts.batch).text(facts.measure).texts(facts.files);
}

MatcherFacts unpack_facts(Unpacker& in) {
  return {in.value<std::uint32_t>(), in.value<std::uint64_t>(), in.value<std::uint64_t>(),
          std::string(in.text()), in.texts()};
}

std::string pack_contents(const LibraryContents& contents) {
  Packer out;
  out.value(contents.fault).text(contents.cause);
  for (const auto& plugin : contents.plugins) pack_plugin(out, plugin);
  return out.take();
}

LibraryContents unpack_contents(std::string_view bytes) {
  Unpacker in(bytes);
  LibraryContents contents{{}, in.value<LibraryContents::Fault>(), std::string(in.text())};
  while (!in.done()) contents.plugins.push_back(unpack_plugin(in));
  return contents;
}

void pack_use(Packer& out, const PluginUse& use) {
  pack_plugin(out, use.plugin);
  out.value(use.options.size());
  for (const auto& [name, value] : use.options) out.text(name).text(value);
}

PluginUse unpack_use(Unpacker& in) {
  PluginUse use{unpack_plugin(in)};
  for (auto count = in.value<std::size_t>(); count > 0; --count) {
    const std::string name(in.text());
    use.options[name] = in.text();
  }
  return use;
}

}  // namespace matchbench
