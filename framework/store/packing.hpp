// Plain values as bytes, for cache entries and for messages between our own processes.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "store/hash.hpp"

namespace matchbench {

class Packer {
 public:
  template <class Value>
  requires std::is_trivially_copyable_v<Value> Packer& value(const Value& item) {
    bytes_ += bytes_of(std::span(&item, 1));
    return *this;
  }
  Packer& text(std::string_view bytes) {
    value<std::uint64_t>(bytes.size()).bytes_ += bytes;
    return *this;
  }
  template <class Range>
  Packer& array(const Range& items) {
    return text(bytes_of(items));
  }
  Packer& texts(const std::vector<std::string>& items) {
    value<std::uint64_t>(items.size());
    for (const auto& item : items) text(item);
    return *this;
  }

  const std::string& bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
};

/// The reverse of `bytes_of`.
template <class Value>
std::vector<Value> unpack_array(std::string_view bytes) {
  std::vector<Value> items(bytes.size() / sizeof(Value));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(Value));
  return items;
}

/// Reads what a Packer wrote, in the same order. It borrows the bytes, and throws if they run out.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <class Value>
  Value value() {
    Value item;
    std::memcpy(&item, take(sizeof item).data(), sizeof item);
    return item;
  }
  std::string_view text() { return take(value<std::uint64_t>()); }
  template <class Value>
  std::vector<Value> array() {
    return unpack_array<Value>(text());
  }
  std::vector<std::string> texts() {
    std::vector<std::string> items;
    for (auto count = value<std::uint64_t>(); count > 0; --count) items.emplace_back(text());
    return items;
  }
  bool done() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw std::runtime_error("a packed record is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
};

}  // namespace matchbench
