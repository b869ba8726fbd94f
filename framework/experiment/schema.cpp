#include "experiment/schema.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "experiment/sections/sections.hpp"
#include "experiment/values.hpp"

namespace matchbench {
namespace {

constexpr auto how_the_file_is_read =
    R"(An experiment says what is evaluated and how. It needs `systems` or `designs`; all else is optional.

- An unknown or repeated key, a key with no value and a second document are errors.
- A value is text unless its key takes a number, so the labels `NO` and `007` stay as typed. `null`, `NULL`
  and `~` need quotes. `1e6` is a whole number and `010` is ten.
- A single value may stand for a list of one. Anchors, aliases and `<<` work.
- Paths are relative to the file, even when given with `--set`. `${NAME}` in a path comes from the
  environment and needs quotes between braces; `$${` is the text `${`.
- Times are `500ms`, `10s`, `2min` or `1h`. Sizes need a unit: `4GiB` and `4G` are binary, `4GB` is decimal.
- The file may have 1 MiB, 32 levels, and 100,000 keys and values with its aliases expanded.)";

class SchemaWriter {
 public:
  using Json = nlohmann::ordered_json;

  explicit SchemaWriter(std::span<const PluginInfo> plugins) : plugins_(plugins) {}

  Json schema(const Shape& shape) const {
    switch (shape.type) {
      case Shape::Type::text:
        return {{"type", {"string", "number", "boolean"}}};
      case Shape::Type::flag:
        return {{"enum", {true, false, "true", "false", "yes", "no"}}};
      case Shape::Type::integer:
      case Shape::Type::number:
      case Shape::Type::rate:
        return numeric(shape);
      case Shape::Type::duration:
        return {{"type", Json::array({"string", "number"})}};
      case Shape::Type::choice:
        return {{"enum", shape.choices}};
      case Shape::Type::list:
        return list(shape);
      case Shape::Type::named:
        return named(shape);
      case Shape::Type::record:
        return record(shape);
      case Shape::Type::one_of:
        return alternatives(shape);
      default:
        return {{"type", "string"}};
    }
  }

 private:
  /// YAML 1.1 readers take `1e-3` for a string.
  static Json numeric(const Shape& shape) {
    Json made{{"type", Json::array({shape.type == Shape::Type::integer ? "integer" : "number", "string"})},
              {"pattern", "^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$"}};
    if (std::isfinite(shape.min)) made["minimum"] = shape.min;
    if (std::isfinite(shape.max)) made["maximum"] = shape.max;
    return made;
  }

  Json list(const Shape& shape) const {
    const Json item = schema(shape.parts[0]);
    Json many{{"type", "array"}, {"items", item}, {"minItems", static_cast<int>(shape.min)}};
    if (std::isfinite(shape.max)) many["maxItems"] = static_cast<int>(shape.max);
    if (shape.min > 1) return many;
    return {{"anyOf", Json::array({many, item})}};
  }

  Json named(const Shape& shape) const {
    Json made{{"type", "object"}, {"additionalProperties", schema(shape.parts[0])}};
    if (std::isfinite(shape.max)) made["maxProperties"] = static_cast<int>(shape.max);
    return made;
  }

  Json alternatives(const Shape& shape) const {
    Json made;
    for (const Shape& part : shape.parts) made["anyOf"].push_back(schema(part));
    return made;
  }

  Json record(const Shape& shape) const {
    Json made{{"type", "object"}, {"additionalProperties", false}};
    for (const shape::Key& key : shape.keys) {
      Json& property = made["properties"][key.name] = schema(key.shape);
      property["title"] = describe(key.shape);
      property["description"] = key.help;
      if (key.required) made["required"].push_back(key.name);
    }
    if (shape.plugin) add_plugins(made, *shape.plugin);
    return made;
  }

  void add_plugins(Json& record, PluginKind kind) const {
    const std::string key(kind_name(kind));
    record["properties"]["options"].erase("additionalProperties");
    for (const PluginInfo& plugin : plugins_) {
      if (plugin.kind != kind || !plugin.failure.empty()) continue;
      record["properties"][key]["examples"].push_back(plugin.name);
      Json rule;
      rule["if"]["properties"][key]["const"] = plugin.name;
      const Json& options = rule["then"]["properties"]["options"] = schema(shape::options_of(plugin));
      if (options.contains("required")) rule["then"]["required"].push_back("options");
      record["allOf"].push_back(rule);
    }
  }

  std::span<const PluginInfo> plugins_;
};

}  // namespace

std::string experiment_schema(std::span<const PluginInfo> plugins) {
  auto schema = SchemaWriter(plugins).schema(experiment_shape());
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "matchbench experiment";
  schema["description"] = how_the_file_is_read;
  return schema.dump(1, ' ', false, SchemaWriter::Json::error_handler_t::replace) + '\n';
}

}  // namespace matchbench
